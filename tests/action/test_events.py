"""Every kind of checkout and event."""

import json
from pathlib import Path

import pytest

from tests.action.pull_request import DELETION, SHOP
from tests.support import INDEX, STORE, entry, note
from tests.tokens import TOKEN

ORPHAN = {f"{STORE}/ash.md": note("ash")}
STALE_ROW = "| `src/bake.py` was deleted in"


@pytest.mark.parametrize(
    ("of_head", "flags"),
    [
        (False, ["--depth=1"]),
        (True, ["--depth=1"]),
        (False, []),
        (True, []),
        (False, ["--depth=1", "--filter=blob:none"]),
        (False, ["--depth=1", "--filter=tree:0"]),
        (True, ["--filter=tree:0"]),
    ],
    ids=[
        "depth 1",
        "head at depth 1",
        "full",
        "head in full",
        "sparse",
        "no trees",
        "head in full, no trees",
    ],
)
def test_a_base_that_has_moved_on_is_not_blamed_on_the_pull_request(
    pull, action, api, of_head, flags
):
    pull.push(DELETION).push(ORPHAN, branch="main")
    workspace = pull.checkout(pull.head if of_head else None, flags)
    before = workspace.contents(), workspace.git("rev-parse", "HEAD"), workspace.git("for-each-ref")
    run = action(workspace, pull.event())
    assert (run.status, run.outputs["errors"], run.outputs["stale"]) == (0, "0", "1")
    assert f"{STALE_ROW} {pull.head[:7]}" in api.comments[0]["body"]
    assert (
        workspace.contents(),
        workspace.git("rev-parse", "HEAD"),
        workspace.git("for-each-ref"),
    ) == before
    assert workspace.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_pull_request_that_leaves_the_memory_alone_fetches_no_history_and_gets_no_comment(
    pull, action, api
):
    workspace = pull.push({"src/bake.py": "def bake(): return 1\n"}).checkout()
    run = action(workspace, pull.event())
    assert (run.status, api.writes, "1 note mentions" in run.summary) == (0, [], True)
    assert workspace.git("rev-list", "--count", "HEAD") == "3"


def test_a_branch_whose_name_ends_like_the_base_is_not_taken_for_it(pull, action):
    pull.push(DELETION)
    pull.origin.git("branch", "a/refs/heads/main", pull.head)
    run = action(pull.checkout(pull.head), pull.event())
    assert run.outputs["stale"] == "1"


def test_a_fetch_that_fails_says_so(pull, action):
    workspace = pull.push(DELETION).checkout()
    workspace.git("remote", "set-url", "origin", (workspace.root / "none").as_uri())
    run = action(workspace, pull.event())
    assert (run.status, "::error title=memguard::could not" in run.log) == (2, True)


def test_pull_request_target_reads_objects_and_takes_settings_from_the_base(pull, action, api):
    pull.push(ORPHAN | {".memguard.toml": '[rules]\nnote-unindexed = "off"\n'})
    workspace = pull.checkout(pull.base)
    before = workspace.contents()
    run = action(workspace, pull.event("fork/r"), "pull_request_target")
    assert (run.status, workspace.contents()) == (1, before)
    for part in (
        "**note-unindexed**",
        "`note-unindexed` goes from error to off",
        "git fetch https://github.example/o/r main",
    ):
        assert part in api.comments[0]["body"]


@pytest.mark.parametrize(
    ("name", "has_base"),
    [
        ("push", True),
        ("merge_group", True),
        ("push", False),
        ("schedule", False),
        ("workflow_dispatch", False),
    ],
)
def test_other_events(pull, action, api, name, has_base):
    pull.push(ORPHAN).push(DELETION)
    base = pull.base if has_base else "0" * 40
    event = {
        "before": base,
        "after": pull.head,
        "merge_group": {"base_sha": base, "head_sha": pull.head},
    }
    run = action(pull.checkout(pull.head), event, name)
    assert (run.status, run.outputs["errors"], api.requests) == (has_base, "1", [])
    assert STALE_ROW in run.summary
    assert f"::warning file={STORE}/oven.md,line=8,col=15,title=memguard%3A stale-path::" in run.log


def test_a_force_push_whose_old_tip_is_gone(pull, action):
    run = action(pull.push(ORPHAN).checkout(pull.head), {"before": "1" * 40}, "push")
    assert (run.status, run.outputs["errors"]) == (0, "1")


@pytest.mark.parametrize(
    ("change", "fail_on", "status"),
    [
        (ORPHAN, "", 1),
        (ORPHAN, "never", 0),
        (DELETION, "error", 0),
        (DELETION, "Warning", 1),
        (DELETION, "all", 2),
    ],
)
def test_fail_on(pull, action, change, fail_on, status):
    assert action(pull.push(change).checkout(), pull.event(), fail_on=fail_on).status == status


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"CLAUDE.md": f"{SHOP['CLAUDE.md']}\nDeploy with {TOKEN}\n"}, "secret"),
        (
            {f"{STORE}/me.md": note("me", type="user"), INDEX: SHOP[INDEX] + entry("me")},
            "personal-note",
        ),
    ],
    ids=["a token", "a personal note"],
)
def test_making_something_private_public_fails_by_default(pull, action, api, change, rule):
    run = action(pull.push(change).checkout(), pull.event())
    assert (run.status, run.outputs["errors"]) == (1, "1")
    assert f"**{rule}**" in api.comments[0]["body"]
    assert TOKEN not in run.log + run.summary + api.comments[0]["body"]


def test_stores_and_the_report_files(pull, action):
    workspace = pull.push(ORPHAN | {"team notes/MEMORY.md": "- A fact\n" * 100}).checkout()
    run = action(workspace, pull.event(), stores="team notes\n", sarif_file="out/a.sarif")
    assert (run.status, run.outputs["budget-percent"]) == (0, "50")
    assert json.loads(Path(run.outputs["report"]).read_text())["stores"][0]["path"] == "team notes"
    assert (
        json.loads(workspace.read("out/a.sarif"))["runs"][0]["results"][0]["ruleId"] == "not-loaded"
    )


def test_a_sarif_file_that_cannot_be_written_is_named(pull, action):
    run = action(pull.push(DELETION).checkout(), pull.event(), sarif_file="README.md/a.sarif")
    assert run.status == 2
    assert "::error title=memguard::the input `sarif-file` is `README.md/a.sarif`" in run.log


def test_no_store_is_a_notice(pull, action, api):
    run = action(pull.push(DELETION).checkout(), pull.event(), stores="nowhere")
    assert (run.status, run.outputs["errors"], api.writes) == (0, "0", [])
    assert run.log.startswith("::notice title=memguard::no memory directory")
