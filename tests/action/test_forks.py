"""Comments on forks, from a workflow that follows the pull request's own."""

import pytest

from tests.action.hub import MOVE, workflow_run
from tests.action.pull_request import DELETION, SHOP
from tests.support import STORE, note

ORPHAN = {f"{STORE}/ash.md": note("ash")}
STALE_ROW = "| `src/bake.py` was deleted in"


@pytest.fixture
def follow(hub, action):
    """Runs the second workflow, which checks out the default branch."""

    def run(event, **inputs):
        return action(hub.checkout(hub.tip("main")), event, "workflow_run", **inputs)

    return run


def commented(api):
    return [comment["number"] for comment in api.comments]


def test_the_comment_is_posted_left_alone_then_cleared(hub, follow, api):
    pull = hub.open_from_fork(DELETION)
    hub.push("main", ORPHAN)
    for _ in range(2):
        run = follow(workflow_run(pull))
    assert (run.status, api.writes, commented(api)) == (0, ["POST"], [1])
    assert [run.outputs[name] for name in ("errors", "stale", "pull-request")] == ["0", "1", "1"]
    assert STALE_ROW in run.summary
    assert STALE_ROW in api.comments[0]["body"]
    assert "git fetch https://github.example/o/r main" in api.comments[0]["body"]
    hub.push_to_fork(pull, SHOP)
    follow(workflow_run(pull))
    assert api.comments[0]["body"].startswith("<!-- memguard -->\n### ✅ Memory: all clear\n")


def test_a_fork_sets_no_rule_and_leaves_no_mark_on_the_default_branch(hub, action, api):
    pull = hub.open_from_fork(ORPHAN | {".memguard.toml": '[rules]\nnote-unindexed = "off"\n'})
    workspace = hub.checkout(hub.tip("main"))
    before = workspace.contents()
    run = action(workspace, workflow_run(pull), "workflow_run", fail_on="warning")
    assert (run.status, run.outputs["errors"], workspace.contents()) == (0, "1", before)
    assert "::error" not in run.log
    assert "**note-unindexed**" in api.comments[0]["body"]


def test_settings_that_the_fork_has_broken_do_not_stop_the_comment(hub, follow, api):
    pull = hub.open_from_fork(DELETION | {".memguard.toml": "[rules\n"})
    assert (follow(workflow_run(pull)).status, commented(api)) == (0, [1])


def test_fix_pushes_nothing_even_where_a_branch_has_the_same_name(hub, follow, api):
    hub.push("work", MOVE)
    pull = hub.open("work", repository="fork/r")
    before = hub.branches()
    run = follow(workflow_run(pull), fix="true")
    assert (hub.branches(), run.outputs["commit"], api.writes) == (before, "", ["POST"])


def test_the_first_run_chooses_neither_the_pull_request_nor_any_text(hub, follow, api):
    hub.open_from_fork(ORPHAN, branch="other")
    pull = hub.open_from_fork(DELETION, branch="<b>@ann</b>")
    texts = dict.fromkeys(["name", "display_title", "path"], "@ann")
    follow(workflow_run(pull, pull_requests=[{"number": 1}], **texts))
    assert commented(api) == [2]
    assert "@ann" not in api.comments[0]["body"]
    assert not any("/actions/" in path for _, path in api.requests)


@pytest.mark.parametrize(
    ("repository", "branch"), [("stranger/r", "work"), ("fork/copy", "work"), ("fork/r", "copy")]
)
def test_the_same_commit_elsewhere_is_another_head(hub, follow, api, repository, branch):
    pull = hub.open_from_fork(DELETION)
    event = workflow_run(pull, head_repository={"full_name": repository}, head_branch=branch)
    run = follow(event)
    assert (run.status, api.writes) == (0, [])
    assert f"`{repository}:{branch}` has no open pull request" in run.log


def test_a_fork_that_the_filter_misses_is_found_among_the_open_ones(hub, follow, api, monkeypatch):
    pull = hub.open_from_fork(DELETION)
    answer = hub.answer

    def without_filter(method, path, query, body):
        return (200, []) if "head" in query else answer(method, path, query, body)

    monkeypatch.setattr(hub, "answer", without_filter)
    follow(workflow_run(pull))
    assert commented(api) == [1]


def open_also_into(hub, pull, base):
    other = hub.open(base=base)
    other["head"] = pull["head"]
    return other


def test_each_pull_request_of_one_head_is_compared_with_its_own_base(hub, follow, api):
    hub.push("stable", {"README.md": "Stable\n"})
    hub.push("main", ORPHAN)
    pull = hub.open_from_fork(DELETION)
    open_also_into(hub, pull, "stable")
    open_also_into(hub, pull, "main")["state"] = "closed"
    run = follow(workflow_run(pull))
    assert commented(api) == [1, 2]
    assert (run.outputs["pull-request"], run.outputs["errors"]) == ("1", "0")
    assert ["**note-unindexed**" in comment["body"] for comment in api.comments] == [False, True]
    assert "## Pull request #2" in run.summary


def test_one_that_cannot_be_compared_does_not_keep_the_comment_from_another(hub, follow, api):
    hub.person.git("switch", "--quiet", "--orphan", "pages")
    hub.person.commit({"index.html": "Shop\n"})
    hub.person.git("push", "--quiet", "origin", "pages")
    unrelated = hub.open(base="pages")
    pull = hub.open_from_fork(DELETION)
    unrelated["head"] = pull["head"]
    run = follow(workflow_run(pull))
    assert (run.status, commented(api), "share no history" in run.log) == (2, [2], True)


def test_an_older_run_leaves_the_newer_comment(hub, follow, api):
    pull = hub.open_from_fork(DELETION)
    older = workflow_run(pull)
    hub.push_to_fork(pull, ORPHAN)
    follow(workflow_run(pull))
    run = follow(older)
    assert (run.status, api.writes, "has a newer commit" in run.log) == (0, ["POST"], True)


@pytest.mark.parametrize("change", [{"state": "closed"}, {"head": {"sha": "1" * 40}}])
def test_a_change_during_the_check_stops_the_comment(hub, follow, api, monkeypatch, change):
    pull = hub.open_from_fork(DELETION)
    later = pull | change | {"head": pull["head"] | change.get("head", {})}
    answer = hub.answer

    def changed_after_the_listing(method, path, query, body):
        return (200, later) if path == "pulls/1" else answer(method, path, query, body)

    monkeypatch.setattr(hub, "answer", changed_after_the_listing)
    run = follow(workflow_run(pull))
    assert (run.status, api.writes, "moved on, or was closed" in run.log) == (0, [], True)


@pytest.mark.parametrize("conclusion", ["failure", "cancelled"])
def test_the_first_run_need_not_have_passed(hub, follow, api, conclusion):
    follow(workflow_run(hub.open_from_fork(DELETION), conclusion=conclusion))
    assert commented(api) == [1]


@pytest.mark.parametrize(
    ("state", "fields", "why"),
    [
        ("closed", {}, "has no open pull request"),
        ("open", {"conclusion": "action_required"}, "waiting for approval"),
        ("open", {"head_repository": None}, "names no fork"),
    ],
)
def test_no_comment_is_due(hub, follow, api, state, fields, why):
    pull = hub.open_from_fork(DELETION)
    pull["state"] = state
    hub.push("main", ORPHAN)
    run = follow(workflow_run(pull, **fields))
    assert (run.status, api.writes, run.outputs["errors"], run.outputs["stale"]) == (
        0,
        [],
        "1",
        "0",
    )
    assert (why in run.log, why in run.summary) == (True, True)


def test_a_branch_of_the_repository_is_left_to_the_first_run(hub, follow, api):
    hub.push("work", MOVE)
    run = follow(workflow_run(hub.open()), fix="true")
    assert (run.status, api.requests, run.outputs["commit"]) == (0, [], "")
    assert "the first run comments by itself" in run.log


@pytest.mark.parametrize(
    ("is_fork", "comment", "counts"),
    [(False, "auto", ["1", "0"]), (True, "never", ["1", "0"]), (True, "auto", ["0", "1"])],
)
def test_a_second_run_writes_no_sarif(hub, follow, tmp_path, is_fork, comment, counts):
    hub.push("work", MOVE)
    pull = hub.open_from_fork(DELETION, "other") if is_fork else hub.open()
    hub.push("main", ORPHAN)
    run = follow(workflow_run(pull), sarif_file=tmp_path / "a.sarif", comment=comment)
    assert (run.status, [run.outputs["errors"], run.outputs["stale"]]) == (0, counts)
    assert ((tmp_path / "a.sarif").exists(), "No SARIF file" in run.log) == (False, True)


@pytest.mark.parametrize("state", ["open", "closed"])
def test_no_sarif_is_written_of_a_fork_that_was_checked_out(hub, action, tmp_path, state):
    pull = hub.open_from_fork(ORPHAN)
    pull["state"] = state
    file = tmp_path / "a.sarif"
    for commit in (pull["head"]["sha"], hub.test_merge(pull)):
        run = action(hub.checkout(commit), workflow_run(pull), "workflow_run", sarif_file=file)
        assert (run.status, file.exists(), "No SARIF file" in run.log) == (0, False, True)


def test_after_any_other_event_it_reports_on_the_checkout(hub, follow, api):
    hub.push("main", ORPHAN)
    run = follow(workflow_run(hub.open_from_fork(DELETION), event="push"), fix="true")
    assert (run.status, api.requests) == (0, [])
    assert [run.outputs[name] for name in ("errors", "stale", "commit")] == ["1", "0", ""]


def test_a_repository_without_memory(hub, follow, api):
    run = follow(workflow_run(hub.open_from_fork(DELETION)), stores="nowhere")
    assert (run.status, api.writes, "no memory directory" in run.summary) == (0, [], True)


def test_missing_permissions_are_named(hub, follow, api):
    event = workflow_run(hub.open_from_fork(DELETION))
    api.may_write = False
    run = follow(event)
    warning = run.log.partition("::warning title=memguard::")[2]
    assert (run.status, "pull-requests: write" in warning) == (0, True)
    hub.refusals["GET"] = None
    run = follow(event)
    assert (run.status, "pull-requests: write" in run.log) == (2, True)


@pytest.mark.parametrize(("repository", "is_told"), [("fork/r", True), ("o/r", False)])
def test_only_a_forks_refusal_points_to_this_route(pull, action, api, repository, is_told):
    api.may_write = False
    run = action(pull.push(DELETION).checkout(), pull.event(repository))
    assert ("`workflow_run`" in run.log) == is_told
    assert ("pull-requests: write" in run.log) != is_told
