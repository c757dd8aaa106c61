"""What `init` takes for memguard's address, however memguard was built."""

import json
import os
import shlex
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml

from memguard.git.origin import origin_of, shared_address
from tests.support import Repo

ADDRESS = "https://github.com/example/memguard.git"
WORKFLOW = ".github/workflows/memguard.yml"


@pytest.fixture
def clone(release, tmp_path):
    """A clone of memguard, made with a token."""
    clone = Repo(release).clone(tmp_path / "clone")
    clone.git("remote", "set-url", "origin", ADDRESS.replace("//", "//me:made-up-token@"))
    return clone


def build(folder, target, output, env=None):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", output]
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    [built] = output.iterdir()
    return built


def init_with(package_folder, repo, *arguments):
    """Runs the `init` of the memguard in that folder. Gives its output and its item of `repos`."""
    env = os.environ | {"PYTHONPATH": str(package_folder), "MEMGUARD_SOURCE": ""}
    command = [sys.executable, "-m", "memguard", "init", *arguments]
    done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    [item] = yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"]
    return done.stdout, item


def test_the_origin_passes_through_an_sdist_into_a_wheel_and_nothing_else_does(
    clone, repo, tmp_path
):
    clone.write({"tests/test_a.py": "", "notes.txt": "", "memguard/__pycache__/cli.pyc": ""})
    package = {*clone.git("ls-files", "memguard").splitlines(), "memguard/origin.json"}
    package.add("memguard/build-id")
    sdist = build(clone.root, "sdist", tmp_path / "sdist")
    with tarfile.open(sdist) as archive:
        in_sdist = {name.partition("/")[2] for name in archive.getnames()}
        archive.extractall(tmp_path / "unpacked", filter="data")
    for_building = {"pyproject.toml", "hatch_build.py", ".gitignore", "README.md", "LICENSE"}
    assert in_sdist == package | for_building | {"PKG-INFO"}

    [unpacked] = (tmp_path / "unpacked").iterdir()
    with zipfile.ZipFile(build(unpacked, "wheel", tmp_path / "wheel")) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == package
        assert b"made-up-token" not in wheel.read("memguard/origin.json")
        wheel.extractall(tmp_path / "installed")

    out, item = init_with(tmp_path / "installed", repo)
    commit = clone.git("rev-parse", "HEAD")
    assert (item["repo"], item["rev"]) == (ADDRESS, commit)
    assert f"uses: example/memguard@{commit}\n" in repo.read(WORKFLOW)
    assert "the clone in which this memguard was built" in out


def test_a_build_without_git(clone, tmp_path):
    built = build(clone.root, "wheel", tmp_path / "wheel", os.environ | {"PATH": str(tmp_path)})
    with zipfile.ZipFile(built) as wheel:
        record = json.loads(wheel.read("memguard/origin.json"))
    assert record == {"url": "", "commit": "", "obstacle": "a clone that git could not read"}


def test_an_editable_install_follows_its_clone(clone, repo, tmp_path):
    assert init_with(clone.root, repo)[1]["rev"] == clone.git("rev-parse", "HEAD")

    clone.commit({"README.md": "Mine.\n"})
    other = Repo.create(tmp_path / "other")
    out, item = init_with(clone.root, other)
    assert item["repo"] == "local"
    assert "came from a commit that is on no branch of its clone's origin" in out
    assert WORKFLOW not in other.contents()


@pytest.mark.parametrize(
    ("files", "command", "obstacle"),
    [
        ({"scratch.txt": ""}, ["checkout", "--detach", "v0.1.0"], ""),
        ({}, ["remote", "rename", "origin", "upstream"], ""),
        ({}, ["remote", "add", "fork", "/srv/fork"], ""),
        ({}, ["remote", "remove", "origin"], "no origin"),
        ({}, ["remote", "set-url", "origin", "/srv/memguard"], "local path"),
        ({"README.md": "Mine.\n"}, ["status"], "uncommitted"),
        ({"memguard/mine.py": ""}, ["status"], "uncommitted"),
        ({}, ["commit", "--allow-empty", "-m", "Mine"], "on no branch"),
    ],
)
def test_the_states_of_a_clone(clone, files, command, obstacle):
    clone.write(files)
    clone.git(*command)
    origin = origin_of(clone.root)
    assert obstacle in origin.obstacle
    assert origin.url == ("" if obstacle else ADDRESS)


def test_a_shallow_clone_as_pre_commit_makes_it_within_a_hook(release, repo, tmp_path, monkeypatch):
    shallow = Repo.create(tmp_path / "shallow")
    shallow.git("remote", "add", "origin", "hub:example/memguard.git")
    shallow.git("config", "url.https://github.com/.insteadOf", "hub:")
    shallow.git("fetch", "--depth=1", release.as_uri(), "v0.1.0")
    shallow.git("checkout", "FETCH_HEAD")
    commit = shallow.git("rev-parse", "HEAD")
    monkeypatch.setenv("GIT_DIR", str(repo.root / ".git"))
    assert origin_of(shallow.root) == (ADDRESS, commit, "")


def test_the_repository_around_a_copy_is_not_its_origin(clone):
    assert "not a git clone" in origin_of(clone.root / "action").obstacle


@pytest.mark.parametrize(
    ("url", "shared"),
    [
        ("git@github.com:example/memguard.git", ADDRESS),
        ("ssh://git@ssh.github.com:443/example/memguard.git", ADDRESS),
        ("https://me:p@ss@github.com/example/memguard.git?token=made-up", ADDRESS),
        ("git@gitlab.com:a/b/memguard", "https://gitlab.com/a/b/memguard"),
        ("git@git.example.com:a/memguard", "git@git.example.com:a/memguard"),
        ("ssh://git@example.com:2222/a/memguard", "ssh://git@example.com:2222/a/memguard"),
        ("git@notgithub.com:a/memguard", "git@notgithub.com:a/memguard"),
        ("git@github.com-work:example/memguard.git", None),
        ("work:example/memguard.git", None),
        ("alice@example.com:src/memguard", None),
        ("ssh://git:made-up@example.com/a/memguard", "ssh://git@example.com/a/memguard"),
        ("file:///srv/memguard", None),
        ("../memguard", None),
        ("C:/src/memguard", None),
        (r"\\server\share\memguard", None),
    ],
)
def test_addresses(url, shared):
    assert shared_address(url) == shared


def test_the_flag_beats_the_variable_and_only_a_new_set_up_is_explained(repo, monkeypatch):
    monkeypatch.setenv("MEMGUARD_SOURCE", f"{ADDRESS}@v1.0.0")
    assert "@v1.0.0, as MEMGUARD_SOURCE asks" in repo.run("init", "--dry-run").out
    assert "has installed, as --source asks" in repo.run("init", "--source", "local").out
    assert "repo: local" in repo.read(".pre-commit-config.yaml")
    assert "asks" not in repo.run("init").out


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("git@github.com:team/memguard", None),
        ("ssh://git@ssh.github.com:443/team/memguard.git", None),
        ("https://GitHub.com/team/memguard/", "https://git.corp.example/o/r"),
        ("https://git.corp.example/team/memguard", "git@git.corp.example:o/r.git"),
        ("ssh://git@git.corp.example:2222/team/memguard", "https://me@git.corp.example/o/r"),
        ("http://127.0.0.1:3000/team/memguard", "http://127.0.0.1:3000/o/r.git"),
    ],
)
def test_a_workflow_names_a_source_on_github_or_on_the_origins_host(repo, url, origin):
    if origin:
        repo.git("remote", "add", "origin", origin)
    assert "No workflow" not in repo.run("init", "--source", f"{url}@release/v1").out
    assert "uses: team/memguard@release/v1\n" in repo.read(WORKFLOW)


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://gitlab.com/team/memguard", None),
        ("ssh://git@gitlab.com/team/memguard", None),
        ("git@gitlab.com:team/memguard", "git@gitlab.com:o/r"),
        ("https://git.corp.example/team/memguard", None),
        ("git@git.corp.example:team/memguard", "https://github.com/o/r"),
        ("https://github.com.corp.example/team/memguard", "/srv/r"),
        ("https://git.corp.example/a/b/memguard", "https://git.corp.example/o/r"),
        ("/srv/memguard", None),
        ("file:///team/memguard", None),
    ],
)
def test_no_workflow_names_a_repository_of_another_site(repo, monkeypatch, url, origin):
    if origin:
        repo.git("remote", "add", "origin", origin)
    out = repo.run("init", "--source", f"{url}@v1.0.0").out
    assert ("No workflow is written" in out, WORKFLOW in repo.contents()) == (True, False)
    assert yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"][0]["repo"] == url
    monkeypatch.setenv("MEMGUARD_SOURCE", f"{url}@v1.0.0")
    assert "workflow" not in repo.run("init").out


@pytest.mark.parametrize(
    ("origin", "ci_file", "runner"),
    [
        (None, None, "ubuntu-latest"),
        ("git@github.com:o/r.git", ".gitlab-ci.yml", "ubuntu-latest"),
        ("git@github.com-work:o/r.git", None, "ubuntu-latest"),
        ("https://corp.ghe.com/o/r", None, "ubuntu-latest"),
        ("https://github.corp.example/o/r", None, "self-hosted"),
        ("git@git.corp.example:o/r.git", None, "self-hosted"),
        ("git@gitlab.com:o/r.git", None, None),
        ("https://gitlab.corp.example/o/r", None, None),
        ("https://git.corp.example/o/r", ".gitlab-ci.yml", None),
        ("https://git.corp.example/o/r", ".forgejo/workflows/ci.yml", None),
        (None, "bitbucket-pipelines.yml", None),
        ("git@ssh.dev.azure.com:v3/o/p/r", None, None),
        ("https://codeberg.org/o/r", None, None),
    ],
)
def test_the_workflow_suits_the_forge(repo, origin, ci_file, runner):
    if origin:
        repo.git("remote", "add", "origin", origin)
    if ci_file:
        repo.commit({ci_file: "{}\n"})
    out = repo.run("init", "--source", f"{ADDRESS}@v1").out
    has_line = f"pipx run --spec git+{ADDRESS}@v1 memguard check --since " in out
    assert (has_line, WORKFLOW in repo.contents()) == (runner != "ubuntu-latest", bool(runner))
    if runner:
        workflow = yaml.load(repo.read(WORKFLOW), yaml.BaseLoader)
        assert workflow["on"] == ["pull_request", "merge_group"]
        assert workflow["jobs"]["memory"]["runs-on"] == runner
        assert "Settings > Actions > General > Access" in out


def test_the_line_for_gitlab_runs_and_is_given_only_until_it_is_used(repo):
    repo.git("remote", "add", "origin", "git@gitlab.com:o/r.git")
    base = repo.commit({"AGENTS.md": "Baking is in `src/bake.py`.\n", "src/bake.py": ""})
    repo.commit({"src/bake.py": None})
    init = ("init", "--dry-run", "--source", "git@gitlab.com:team/memguard@v1")
    [line] = [line.strip() for line in repo.run(*init).out.splitlines() if "--since" in line]
    command = line.removeprefix("pipx run --spec git+ssh://git@gitlab.com/team/memguard@v1 ")
    # The variable is set only in a merge request's pipeline.
    arguments = shlex.split(command.replace("${CI_MERGE_REQUEST_DIFF_BASE_SHA:-origin/main}", base))
    assert (arguments[0], "stale-path" in repo.run(*arguments[1:]).out) == ("memguard", True)
    repo.commit({".gitlab-ci.yml": f"memory:\n  script: {line}\n"})
    assert "--since" not in repo.run(*init).out


@pytest.mark.parametrize(
    ("ref", "is_written"),
    [
        ("501ebab", False),
        ("1234567", False),
        ("F" * 39, False),
        ("f" * 40, True),
        ("20260131", True),
    ],
)
def test_no_workflow_names_a_short_commit(repo, ref, is_written):
    out = repo.run("init", "--source", f"{ADDRESS}@{ref}").out
    assert (WORKFLOW in repo.contents(), "40 characters" in out) == (is_written, not is_written)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("http://ann:s3cr3t@h.example/team/memguard", "http://h.example/team/memguard"),
        ("git+https://s3cr3t@h.example/team/memguard", "https://h.example/team/memguard"),
        ("HTTPS://ann:p@s3cr3t@h.example:8443/memguard", "HTTPS://h.example:8443/memguard"),
        ("https://h.example/team/memguard?private_token=s3cr3t", "https://h.example/team/memguard"),
        ("ssh://ann:s3cr3t@h.example/team/memguard", "ssh://ann@h.example/team/memguard"),
    ],
)
def test_no_secret_of_a_source_is_written_or_shown(repo, typed, written):
    result = repo.run("init", "--source", f"{typed}@v1.0.0")
    [item] = yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"]
    assert (item["repo"], item["rev"], "s3cr3t" in result.out) == (written, "v1.0.0", False)


@pytest.mark.parametrize(
    "typed",
    [
        "http://ann:s3cr3t@h.example/team/memguard",
        "https://ann:s3cr3t/x@h.example/team/memguard",
        "https://ann:s3cr3t/x@h.example/team/memguard@v1.0.0",
        "ann:s3cr3t@h.example/team/memguard@v1.0.0",
        "https://h.example/team/memguard@v1.0.0?private_token=s3cr3t",
        "ssh://git@github.com/team/memguard",
        "https://github.com/team/memguard",
        "https://github.com@v1.0.0",
    ],
)
def test_a_source_without_a_clear_address_and_ref_is_refused(repo, typed):
    result = repo.run("init", "--source", typed)
    assert (result.status, "takes URL@REF" in result.err, repo.contents()) == (2, True, {})
    assert "s3cr3t" not in result.err


@pytest.mark.parametrize("url", ["codecommit://memguard", "https://h.example/o/My Project/_git/mg"])
def test_an_unusual_address_is_written_as_it_was_typed(repo, url):
    assert repo.run("init", "--source", f"{url}@v1").status == 0
    assert f"repo: {url}\n" in repo.read(".pre-commit-config.yaml")
