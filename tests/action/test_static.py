"""action.yml, its script, its lock file and the workflows, under the usual linters."""

import re
import subprocess
import tomllib

import pytest
import yaml

from tests.action.examples import example_workflows
from tests.support import PROJECT, tool

WORKFLOW = ".github/workflows/ci.yml"
RELEASE = ".github/workflows/release.yml"


def passes(*command, folder=PROJECT, stdin=None):
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return True


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schema", "path"),
    [
        ("github-actions", "action.yml"),
        ("github-workflows", WORKFLOW),
        ("github-workflows", RELEASE),
    ],
)
def test_schema_and_zizmor(schema, path):
    assert passes("check-jsonschema", "--builtin-schema", f"vendor.{schema}", path)
    assert passes("zizmor", "--offline", path)


def test_shellcheck():
    shellcheck = tool("bin/shellcheck")
    assert passes(shellcheck, "action/start.sh", ".ci/run", ".ci/install-tools")
    for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]:
        assert passes(shellcheck, "-s", "bash", "-", stdin=step["run"])


def test_actionlint_and_the_workflow_that_init_writes(repo):
    repo.run("init", "--source", f"https://github.com/example/memguard@{'a' * 40}")
    assert passes(tool("bin/actionlint"), WORKFLOW, RELEASE)
    assert passes(tool("bin/actionlint"), folder=repo.root)
    assert passes("zizmor", "--offline", ".github/workflows/memguard.yml", folder=repo.root)


def test_the_workflows_of_the_manual(repo):
    workflows = example_workflows(f"example/memguard@{'a' * 40}")
    assert len(workflows) == 2
    for number, workflow in enumerate(workflows):
        repo.write({f".github/workflows/{number}.yml": workflow})
    assert passes(tool("bin/actionlint"), folder=repo.root)
    assert passes("zizmor", "--offline", ".github/workflows", folder=repo.root)


def test_the_workflow_for_forks_follows_the_one_that_init_writes(repo):
    repo.run("init", "--source", "https://github.com/example/memguard@v0.1.0")
    name = yaml.safe_load(repo.read(".github/workflows/memguard.yml"))["name"]
    [second] = [text for text in example_workflows("") if "workflow_run:" in text]
    assert f"workflows: [{name}]" in second


def test_the_lock_file_has_every_dependency_that_the_action_imports():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    wanted = {
        re.match(r"[\w.-]+", requirement)[0].lower().replace(".", "-")
        for requirement in project["dependencies"]
    }
    locked = re.findall(
        r"(?m)^([\w-]+)==.* \\\n +--hash", (PROJECT / "action/requirements.txt").read_text()
    )
    assert wanted - set(locked) == {"pre-commit", "prompt_toolkit", "psutil", "snowballstemmer"}
