import json
from typing import NamedTuple

import pytest

from memguard.git.remote import Remote
from tests.action.fake_api import serving
from tests.action.hub import SERVER_URL, Hub
from tests.action.pull_request import PullRequest
from tests.action.under_act import act  # noqa: F401 (a fixture)


class Run(NamedTuple):
    status: int
    log: str
    summary: str
    outputs: dict


@pytest.fixture
def pull(repo):
    return PullRequest(repo)


@pytest.fixture
def api():
    with serving() as api:
        yield api


@pytest.fixture
def hub(api, tmp_path):
    api.hub = Hub(tmp_path)
    return api.hub


@pytest.fixture
def just_before_the_push(hub, monkeypatch):
    """Has something happen once, after the Action's last look at the branch.

    The dictionary that it returns is then filled with the server's branches.
    """

    def arrange(happen):
        push, branches = Remote.push, {}

        def late_push(*arguments):
            if not branches:
                happen()
                branches.update(hub.branches())
            push(*arguments)

        monkeypatch.setattr(Remote, "push", late_push)
        return branches

    return arrange


@pytest.fixture
def action(api, tmp_path, monkeypatch):
    """Runs `memguard action` with the variables that the runner and action.yml give it."""

    def run(workspace, event, name="pull_request", ref="refs/heads/main", **inputs):
        files = {key: tmp_path / key for key in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for key, path in files.items():
            path.write_text(json.dumps(event) if key == "EVENT_PATH" else "")
        github = files | {"EVENT_NAME": name, "WORKSPACE": workspace.root, "REPOSITORY": "o/r"}
        github |= {"API_URL": api.url, "SERVER_URL": SERVER_URL, "REF": ref}
        inputs |= {
            "token": "dummy-token",
            "action_repository": "example/memguard",
            "action_ref": "v0.1.0",
        }
        with monkeypatch.context() as patch:
            patch.setenv("GIT_CONFIG_COUNT", "0")
            patch.setenv("RUNNER_TEMP", str(tmp_path))
            for prefix, values in (("GITHUB", github), ("MEMGUARD", inputs)):
                for key, value in values.items():
                    patch.setenv(f"{prefix}_{key.upper()}", str(value))
            result = workspace.run("action")
        assert result.err == ""
        outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        return Run(result.status, result.out, files["STEP_SUMMARY"].read_text("utf-8"), outputs)

    return run
