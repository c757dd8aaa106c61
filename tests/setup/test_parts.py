"""`init` decides each part by what the repository really has of it."""

import pytest
import yaml

from tests.setup.test_init import CONFIG, SOURCE, init
from tests.support import store

WORKFLOW = ".github/workflows/memguard.yml"
BUILD = ".github/workflows/build.yml"
LEFTHOOK = "pre-commit:\n  commands:\n    notes:\n      run: {}\n"
SCRIPTS = '{"scripts": {"test": "jest", "lint:memory": "memguard check --staged"}}'


def hook(text):
    return f"repos:\n  - repo: local\n    hooks:\n      - {{{text}}}\n"


def step(text):
    return f"jobs:\n  build:\n    steps:\n      - {text}\n"


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: "repos: []  # TODO: try memguard\n"},
        {CONFIG: "exclude: ^vendor/memguard/\nrepos: []\n"},
        {CONFIG: hook("id: not-memguard, name: memguard check, entry: echo memguard check")},
        {BUILD: step("name: memguard check\n        run: go get github.com/awnumar/memguard")},
        {BUILD: step("uses: memguard/setup@v1  # example/memguard@v1")},
        {".github/workflows/old.yml.txt": step("uses: example/memguard@v1")},
        {".git/hooks/pre-commit": "#!/bin/sh\necho 'we prefer prek'\n"},
        {".gitattributes": "*.png binary\nother/MEMORY.md merge=memguard-old\n"},
    ],
)
def test_our_name_alone_is_no_set_up(wired, files):
    wired.commit(store("oven") | files)
    assert "id: memguard #" in wired.run("init", "--dry-run").out
    init(wired, *SOURCE)
    assert "id: memguard #" in wired.read(CONFIG)
    assert "uses: example/memguard@v0.1.0" in wired.read(WORKFLOW)
    hook = ".git/hooks/pre-commit"
    assert files.get(hook, "hook-impl") in wired.read(hook)
    assert "merge.memguard" not in wired.git("config", "--list", "--local")


@pytest.mark.parametrize(
    ("files", "is_configured"),
    [
        ({".husky/pre-commit": "uvx memguard check --staged\n"}, True),
        ({".husky/pre-commit": "npm test # memguard check\necho 'run memguard check'\n"}, False),
        ({".husky/pre-commit": "pre-commit run\n", CONFIG: hook("id: memguard-index")}, True),
        ({".husky/pre-commit": "npm test\n", CONFIG: hook("id: memguard-index")}, False),
        ({".husky/pre-commit": "memguard pre-commit --staged\n"}, True),
        ({".husky/pre-commit": "npm run -s lint:memory\n", "package.json": SCRIPTS}, True),
        ({".husky/pre-commit": "npm test\n", "package.json": SCRIPTS}, False),
        ({"lefthook.yml": LEFTHOOK.format("memguard check --staged")}, True),
        ({"lefthook.yml": LEFTHOOK.replace("commit", "push").format("memguard check")}, False),
        ({"lefthook.toml": '[[pre-commit.jobs]]\nrun = "memguard check --staged"\n'}, True),
    ],
)
def test_another_tools_hook_counts_if_it_runs_us(repo, files, is_configured):
    repo.write(files)
    assert ("is in charge of the hooks" not in init(repo)) == is_configured


@pytest.mark.parametrize("action", ["Someone/memguard@v1", "./tools/memguard", "example/fork@v1"])
def test_the_action_is_not_added_twice(repo, action):
    repo.commit({BUILD: step(f"uses: {action}")})
    init(repo, "--source", "https://github.com/example/fork@v2")
    assert WORKFLOW not in repo.contents()


def test_a_later_source_adds_the_action_and_swaps_the_local_hooks(repo):
    above = "repos:\r\n-   repo: meta\r\n    hooks:\r\n    -   id: identity\r\n"
    below = "# Ours.\r\n-   repo: meta\r\n    hooks: [{id: check-hooks-apply}]\r\n"
    repo.write({CONFIG: above})
    init(repo)
    repo.commit({CONFIG: repo.read(CONFIG) + below})
    init(repo, *SOURCE)
    config = repo.read(CONFIG)
    assert (config.startswith(above), config.endswith(below)) == (True, True)
    revisions = [repository.get("rev") for repository in yaml.safe_load(config)["repos"]]
    assert revisions == [None, "v0.1.0", None]
    assert "uses: example/memguard@v0.1.0" in repo.read(WORKFLOW)


@pytest.mark.parametrize("edit", ["always_run: false", "always_run: true  # Keep this."])
def test_local_hooks_that_someone_edited_stay(repo, edit):
    init(repo)
    config = repo.read(CONFIG).replace("always_run: true", edit, 1)
    repo.commit({CONFIG: config})
    assert "rev: v0.1.0" in init(repo, *SOURCE)
    assert (repo.read(CONFIG), WORKFLOW in repo.contents()) == (config, True)


def test_a_later_source_adds_the_hooks_beside_the_action(wired):
    wired.commit(store("oven") | {BUILD: step("uses: example/memguard@v1")})
    init(wired)
    assert wired.git("status", "--short") == ""
    init(wired, *SOURCE)
    assert wired.git("status", "--short") == f"?? {CONFIG}"


@pytest.mark.parametrize("files", [{}, {".husky/pre-commit": "npm test\n"}])
def test_a_teammate_whose_memguard_knows_a_source_shares_nothing(
    repo, tmp_path, monkeypatch, files
):
    repo.write(files)
    init(repo)
    repo.commit()
    clone = repo.clone(tmp_path / "teammate")
    monkeypatch.setenv("MEMGUARD_SOURCE", SOURCE[1])
    init(clone)
    assert clone.git("status", "--short") == ""


def test_the_separate_local_hooks_of_a_release_stay(repo):
    text = "repos:\n  - repo: local\n    hooks:\n"
    for name in ("format", "index"):
        text += f"""\
      - id: memguard-{name}
        name: memguard {name}
        entry: sh -c 'm=$(command -v memguard || git config memguard.path) && [ -x "$m" ] || \
{{ echo "memguard is not installed; skipped"; exit 0; }}; exec "$m" {name} --auto'
        language: system
        always_run: true
        pass_filenames: false
        stages: [pre-commit, pre-merge-commit, manual]
"""
    repo.commit({CONFIG: text})
    init(repo, ".claude/memory")
    assert repo.read(CONFIG) == text
    assert "rev: v0.1.0" in init(repo, *SOURCE)
    assert repo.read(CONFIG) == text
