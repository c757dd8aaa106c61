"""The real action.yml, run by act in a network namespace that has only loopback."""

import json
import sys
from pathlib import Path

from tests.action.examples import example_workflows
from tests.action.fake_api import serving
from tests.action.gitea import gitea
from tests.action.hub import MOVE, workflow_run
from tests.action.pull_request import DELETION, PullRequest
from tests.support import INDEX, STORE, Repo, note, store, tool

# Python would import these from the checkout, given the chance.
DECOYS = dict.fromkeys(
    ["json.py", "pip.py", "venv.py", "yaml.py", "memguard/__init__.py"], "raise SystemExit('ran')\n"
)


def test_no_inputs_and_a_plain_checkout(act, pull):
    tool("github-api.json")
    with serving() as api:
        status, log = act(pull.push(DELETION | DECOYS).checkout(), pull.event(), api.url)
        assert (status, "outputs=0,1,1,1 dirty=\n" in log) == (0, True), log
        assert "Summary - ### " in log
        assert "example/memguard@v0.1.0 memguard review" in api.comments[0]["body"]
        assert "| `src/bake.py` was deleted in" in api.comments[0]["body"]
        status, log = act(
            pull.push({f"{STORE}/ash.md": note("ash")}).checkout(), pull.event(), api.url
        )
        assert (status, "outputs=1,1,1,1" in log, api.writes) == (1, True, ["POST", "PATCH"])
        assert "ash.md" in api.comments[0]["body"]
        assert "@v0.1.0 memguard check --format prompt" in api.comments[0]["body"]


def test_the_workflow_that_init_writes_on_a_checkout_of_one_commit(act, repo, tmp_path):
    other = Repo.create(tmp_path / "other")  # The hooks that `init` installs are not under test.
    other.run("init", "--source", "https://github.com/example/memguard@v0.1.0")
    workflow = other.read(".github/workflows/memguard.yml")
    base = {"package.json": '{"scripts": {"seed": "node seed.js"}}\n'}
    base |= store(seeding="Run `npm run seed` first.\n")
    pull = PullRequest(repo, base).push({"package.json": "{}\n"})
    workspace = pull.checkout()
    assert workspace.git("rev-list", "--count", "HEAD") == "1"
    with serving() as api:
        status, log = act(workspace, pull.event(), api.url, workflow=workflow)
        assert status == 0, log
        [comment] = api.comments
        assert "`npm run seed` was removed from `package.json`" in comment["body"]

        pull.push({f"{STORE}/ash.md": note("ash")})
        event = {"merge_group": {"base_sha": pull.base, "head_sha": pull.merge}}
        status, log = act(pull.checkout(), event, api.url, name="merge_group", workflow=workflow)
        assert (status, "note-unindexed" in log, "stale-command" in log) == (1, True, True), log
        assert api.writes == ["POST"]


def test_every_input(act, pull, tmp_path):
    inputs = {
        "path": ".",
        "stores": STORE,
        "fail-on": "warning",
        "comment": "always",
        "comment-id": "$(id)",
        "command": "uv run memguard",
    }
    inputs |= {"sarif-file": str(tmp_path / "a.sarif"), "python": sys.executable}
    with serving() as api:
        status, _ = act(
            pull.push(DELETION).checkout(),
            pull.event(),
            api.url,
            search_path="/usr/bin:/bin",
            **inputs,
        )
        assert (status, api.comments[0]["body"].split("\n")[0]) == (
            1,
            "<!-- memguard:%24%28id%29 -->",
        )
    assert "\nuv run memguard review" in api.comments[0]["body"]
    assert "stale-path" in (tmp_path / "a.sarif").read_text()


def test_an_old_python_on_path(act, pull, tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("python", "python3", *(f"python3.{minor}" for minor in range(11, 16))):
        (folder / name).write_text("#!/bin/sh\nexit 1\n")
        (folder / name).chmod(0o755)
    cached = Path.home() / ".cache/act/tool_cache/Python/3.99.0/x64/bin/python"
    cached.parent.mkdir(parents=True)
    with serving() as api:
        arguments = pull.push(DELETION).checkout(), pull.event(), api.url
        path = f"{folder}:/usr/bin:/bin"

        status, log = act(*arguments, search_path=path)
        assert (status, "actions/setup-python" in log) == (1, True)
        cached.write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
        cached.chmod(0o755)
        assert (act(*arguments, search_path=path)[0], api.writes) == (0, ["POST"])


def test_against_gitea_with_a_private_repository_and_no_stored_credentials(act, pull):
    pull.push(DELETION | {f"{STORE}/tray.md": note("tray", description="Ask @o about it")})
    with gitea() as server:
        server.publish(pull.origin, "main", "work")
        server.call("POST", "/repos/o/r/pulls", {"title": "Work", "base": "main", "head": "work"})
        for token in (server.reader, server.owner, server.owner):
            workspace = checkout_from(server, pull, pull.head)
            status, log = act(workspace, pull.event(number=1), f"{server.url}/api/v1", token)
            assert (status, "may not write" in log) == (0, token == server.reader), log
        [comment] = json.loads(server.call("GET", "/repos/o/r/issues/1/comments"))
        html = server.call(
            "POST",
            "/repos/o/r/markdown",
            {
                "Text": f"{comment['body']}\n\nA real mention: @o",
                "Mode": "comment",
                "Context": "/o/r",
            },
        )
    assert "| `src/bake.py` was deleted in" in comment["body"]
    assert ("Ask @o about it</code>" in html, html.count(">@o</a>")) == (True, 1)


def checkout_from(server, pull, commit):
    """What actions/checkout leaves with `persist-credentials: false`."""
    workspace = pull.checkout(commit)
    workspace.git("remote", "set-url", "origin", f"{server.url}/o/r.git")
    return workspace


def test_the_manuals_workflow_comments_on_a_fork_on_gitea_from_inside_another_action(act, pull):
    origin = pull.push(MOVE | DECOYS | {f"{STORE}/ash.md": note("ash")}).origin
    [workflow] = [text for text in example_workflows("team/checks@v3") if "workflow_run:" in text]
    with gitea() as server:
        server.publish(origin, "main")
        server.call("POST", "/orgs", {"username": "fork"})
        server.call("POST", "/repos/o/r/forks", {"organization": "fork"})
        origin.git("push", "--quiet", server.push_url.replace("/o/r.git", "/fork/r.git"), "work")
        server.wait_for("/repos/fork/r/branches/work")
        fields = {"title": "Work", "base": "main", "head": "fork:work"}
        opened = json.loads(server.call("POST", "/repos/o/r/pulls", fields))
        status, log = act(
            checkout_from(server, pull, pull.base),
            workflow_run(opened, conclusion="failure"),
            f"{server.url}/api/v1",
            server.owner,
            name="workflow_run",
            workflow=workflow,
        )
        assert (status, "Posted the comment." in log) == (0, True), log
        [comment] = json.loads(server.call("GET", "/repos/o/r/issues/1/comments"))
        assert server.tip(origin, "refs/pull/1/head") == pull.head
    assert "**note-unindexed**" in comment["body"]
    assert f"git+{server.url}/example/memguard@v0.1.0 memguard fix" in comment["body"]


def test_fix_commits_to_a_pull_request_on_gitea(act, pull):
    origin = pull.push(MOVE | DECOYS | {f"{STORE}/ash.md": note("ash")}).origin
    with gitea() as server:
        server.publish(origin, "main", "work")
        server.call("POST", "/repos/o/r/pulls", {"title": "Work", "base": "main", "head": "work"})

        def run(token):
            workspace = checkout_from(server, pull, pull.merge)
            return act(workspace, pull.event(number=1), f"{server.url}/api/v1", token, fix=True)

        # Gitea makes no test merge, so the one that GitHub would make is put there.
        origin.git("push", "--quiet", server.push_url, f"{pull.merge}:refs/heads/test-merge")
        status, log = run(server.reader)
        assert (status, "contents: write" in log, server.tip(origin, "work")) == (
            1,
            True,
            pull.head,
        ), log

        status, log = run(server.owner)
        commit = server.tip(origin, "work")
        assert (status, "outputs=0,0,0,1 dirty=\n" in log, f"commit={commit} " in log) == (
            0,
            True,
            True,
        ), log
        assert server.owner not in log
        [comment] = json.loads(server.call("GET", "/repos/o/r/issues/1/comments"))
    assert f"committed the sure fixes** in {commit}" in comment["body"]
    assert origin.git("log", "-1", "--format=%P", commit) == pull.head
    assert origin.git("diff", "--name-only", pull.head, commit).split() == [
        INDEX,
        f"{STORE}/oven.md",
    ]


def test_fix_keeps_one_pull_request_on_gitea(act, pull):
    origin = pull.origin
    origin.commit(MOVE)
    branch = "memguard/fixes-main"
    with gitea() as server:
        server.publish(origin, "main")

        def run(name, change=None):
            if change:
                origin.git("pull", "--quiet", "--ff-only", server.push_url, "main")
                origin.commit(change)
                origin.git("push", "--quiet", server.push_url, "main")
            workspace = checkout_from(server, pull, origin.git("rev-parse", "main"))
            workspace.git("switch", "--quiet", "--create", "main")
            status, log = act(
                workspace, {}, f"{server.url}/api/v1", server.owner, name=name, fix=True
            )
            assert (status, "title=memguard::" in log) == (0, False), log
            pulls = json.loads(server.call("GET", "/repos/o/r/pulls?state=all"))
            return {pull["number"]: pull["state"] for pull in pulls}, log

        states, log = run("schedule")
        first = server.tip(origin, branch)
        assert (states, f"commit={first} pull-request=1." in log) == ({1: "open"}, True), log
        states, log = run("workflow_dispatch")
        assert (states, "commit= pull-request=1." in log) == ({1: "open"}, True), log

        server.wait_for("/repos/o/r/pulls/1/merge", "POST", {"Do": "squash"})
        states, log = run("schedule", {f"{STORE}/ash.md": note("ash")})
        second = server.tip(origin, branch)
        assert states == {1: "closed", 2: "open"}, log
        assert origin.git("diff", "--name-only", f"main...{second}") == INDEX
        assert origin.git("rev-parse", f"{second}^") == first

        states, log = run("schedule", {f"{STORE}/ash.md": None})
        assert states == {1: "closed", 2: "closed"}, log


def test_a_repository_with_only_an_agents_file(act, repo):
    base = {"AGENTS.md": "Baking is in `src/bake.py`.\n", "src/bake.py": "def bake(): ...\n"}
    pull = PullRequest(repo, base).push(DELETION)
    with serving() as api:
        status, log = act(pull.checkout(), pull.event(), api.url)
        assert (status, "outputs=0,1,1,0" in log) == (0, True), log
        assert "this change makes 1 file stale" in api.comments[0]["body"]
        assert "| `src/bake.py` was deleted in" in api.comments[0]["body"]
