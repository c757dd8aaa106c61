"""A fork's pull request gets the same findings on each event, wherever its base has moved."""

import json
from pathlib import Path

import pytest

from memguard.git.remote import Remote
from tests.action.hub import MOVE, workflow_run
from tests.action.pull_request import DELETION, SHOP
from tests.support import INDEX, STORE, entry, guarded_store, note

ORPHAN = {f"{STORE}/ash.md": note("ash")}
RULE_OFF = {".memguard.toml": '[rules]\nnote-unindexed = "off"\n'}
NO_SETTINGS = {".memguard.toml": None}
GUARD = guarded_store("{when: commit, forbid: 'print'}") | {INDEX: SHOP[INDEX] + entry("rule")}
PRINTING = {"src/new.py": "print(1)\n"}
NOTE = {f"{STORE}/x.md": note("x", "See `src/other.py`.\n"), INDEX: SHOP[INDEX] + entry("x")}
EVENTS = ("pull_request", "pull_request_target", "workflow_run")
on_events_of_the_base = pytest.mark.parametrize("name", EVENTS[1:])


@pytest.fixture
def run_on(hub, action):
    """Runs an event with the checkout that GitHub gives it."""

    def run(name, pull, flags=("--depth=1",)):
        commit = hub.tip("refs/pull/1/merge" if name == "pull_request" else "main")
        event = workflow_run(pull) if name == "workflow_run" else {"pull_request": pull}
        return action(hub.checkout(commit, flags), event, name)

    return run


def new_rules(run):
    findings = json.loads(Path(run.outputs["report"]).read_text("utf-8"))["findings"]
    return [finding["rule"] for finding in findings if finding["new"]]


@pytest.mark.parametrize(
    ("before", "in_fork", "since", "rules"),
    [
        pytest.param({}, PRINTING, GUARD, ["guard-violated"], id="a guard came"),
        pytest.param(GUARD, PRINTING, SHOP | {f"{STORE}/rule.md": None}, [], id="a guard went"),
        pytest.param({}, {"src/other.py": None}, NOTE, ["stale-path"], id="a note came"),
        pytest.param(RULE_OFF, ORPHAN, NO_SETTINGS, ["note-unindexed"], id="a rule came"),
        pytest.param({}, ORPHAN, RULE_OFF, [], id="a rule went"),
        pytest.param({}, PRINTING, ORPHAN, [], id="the fault is the base's"),
        pytest.param(
            {".memguard.toml": "[rules\n"}, DELETION, NO_SETTINGS, ["stale-path"], id="fixed"
        ),
    ],
)
def test_after_the_base_has_moved(hub, run_on, api, before, in_fork, since, rules):
    if before:
        hub.push("main", before)
    pull = hub.open_from_fork(in_fork)
    hub.push("main", since)
    hub.test_merge(pull)
    assert [new_rules(run_on(name, pull)) for name in EVENTS] == [rules] * 3
    assert api.writes in ([], ["POST"])  # Each later run had the same to say.


@pytest.mark.parametrize("flags", [(), ("--depth=1", "--filter=tree:0"), ("--filter=blob:none",)])
def test_a_test_merge_that_lags_behind_the_base_takes_the_tips_settings(hub, run_on, flags):
    pull = hub.open_from_fork(PRINTING | ORPHAN)
    hub.push("main", GUARD)
    hub.test_merge(pull)
    hub.push("main", RULE_OFF)
    assert new_rules(run_on("workflow_run", pull, flags)) == ["guard-violated"]


@on_events_of_the_base
def test_without_a_merge_of_this_head_the_tips_settings_still_hold(hub, run_on, name):
    hub.push("main", RULE_OFF)
    pull = hub.open_from_fork(DELETION)
    hub.test_merge(pull)
    hub.push_to_fork(pull, SHOP | ORPHAN)
    hub.push("main", NO_SETTINGS)
    assert new_rules(run_on(name, pull)) == ["note-unindexed"]


@on_events_of_the_base
def test_a_merge_into_an_earlier_base_is_not_used(hub, run_on, name):
    hub.push("stable", GUARD)
    pull = hub.open_from_fork(PRINTING)
    hub.test_merge(pull | {"base": {"ref": "stable"}})
    assert new_rules(run_on(name, pull)) == []


@pytest.mark.parametrize(("asks_needed", "rules"), [(2, ["guard-violated"]), (99, [])])
def test_it_waits_a_while_for_the_test_merge(hub, run_on, monkeypatch, asks_needed, rules):
    pull = hub.open_from_fork(PRINTING)
    hub.push("main", GUARD)
    asks = []

    def merging_slowly(method, path, query, body):
        asks.append(path)
        if len(asks) < asks_needed:
            return 200, pull | {"mergeable": None}
        hub.test_merge(pull)
        return 200, pull | {"mergeable": True}

    monkeypatch.setattr(hub, "answer", merging_slowly)
    monkeypatch.setattr("memguard.github.checking._WAITS_FOR_A_TEST_MERGE", (0, 0, 0))
    assert new_rules(run_on("pull_request_target", pull)) == rules


def test_fixes_on_pull_request_target_follow_the_tips_settings(hub, action):
    head = hub.push("work", MOVE | ORPHAN)
    pull = hub.open()
    hub.push("main", RULE_OFF)
    hub.test_merge(pull)
    run = action(hub.checkout(hub.tip("main")), hub.event(pull), "pull_request_target", fix="true")
    assert (run.status, new_rules(run), hub.tip("work^")) == (0, [], head)
    assert hub.changed(head, "work") == [f"{STORE}/oven.md"]


def test_the_check_and_the_fixes_read_the_settings_at_one_tip(hub, action, monkeypatch):
    head = hub.push("work", MOVE | ORPHAN)
    pull = hub.open()
    hub.test_merge(pull)
    tip = Remote.tip

    def tip_that_moves_on(remote, ref):
        commit = tip(remote, ref)
        if ref == "refs/heads/main":
            hub.push("main", RULE_OFF)
        return commit

    monkeypatch.setattr(Remote, "tip", tip_that_moves_on)
    action(hub.checkout(hub.tip("main")), hub.event(pull), "pull_request_target", fix="true")
    assert hub.changed(head, "work") == [INDEX, f"{STORE}/oven.md"]


@pytest.mark.parametrize("name", EVENTS)
def test_removing_all_memory_is_news(hub, run_on, api, name):
    pull = hub.open_from_fork({path: None for path in SHOP if not path.startswith("src/")})
    hub.test_merge(pull)
    run = run_on(name, pull)
    assert (run.status, "memguard init" in run.log) == (0, False)
    assert "this change removes all memory" in api.comments[0]["body"]
    assert f"**removed** `{STORE}/oven.md`" in api.comments[0]["body"]
    api.comments[0]["body"] = "<!-- memguard -->\nAn older fault"
    run_on(name, pull)
    assert (api.writes, "removes all" in api.comments[0]["body"]) == (["POST", "PATCH"], True)


def test_removing_the_named_store_is_news_and_removing_a_part_is_not_all(pull, action, api):
    pull.push({path: None for path in SHOP if path.startswith(STORE)})
    assert "removes all memory" in action(pull.checkout(), pull.event(), stores=STORE).summary
    assert "removes all memory" not in action(pull.checkout(), pull.event()).summary


def test_settings_that_hide_all_memory_are_news(pull, action, api):
    pull.push({".memguard.toml": 'exclude = ["*"]\n'})
    assert action(pull.checkout(), pull.event()).status == 0
    assert "`exclude` gains `*`" in api.comments[0]["body"]
