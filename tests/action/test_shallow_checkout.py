"""A checkout of one commit reports what a full clone reports, and fetches history only for that.

`SEEDS=100 pytest tests/action/test_shallow_checkout.py` searches further.
"""

import json
import os
import random
from pathlib import Path

import pytest

from tests.action.hub import workflow_run
from tests.action.pull_request import PullRequest
from tests.engine.histories import Author
from tests.support import sample_size, store

EVENTS = ("pull_request", "merge_group", "push", "pull_request_target", "workflow_run", "schedule")
CODE = {
    "package.json": '{"scripts": {"seed": "node seed.js"}}\n',
    "pay.py": "def charge_card_once():\n    pass\n",
    "limits.py": "MAX_TRIES = 3\n",
    ".claude/commands/ship.md": "Tag it.\n",
    "old.py": "def refund_card(): ...\n",
}
NOTES = store(
    seeding="Run `npm run seed` first.\n",
    paying="Call `charge_card_once()`, or `refund_card()`.\n",
    shipping="Release with `/ship`.\n",
    retries="`MAX_TRIES` is 3.\n",
)


def new_findings(run):
    findings = json.loads(Path(run.outputs["report"]).read_text("utf-8"))["findings"]
    return [finding for finding in findings if finding["new"] is not False]


def is_shallow(clone):
    return clone.git("rev-parse", "--is-shallow-repository") == "true"


def commit_and_event(hub, name):
    """What GitHub checks out for the pull request of the branch `work`, and the event."""
    pull = hub.open()
    base, merge = hub.tip("main"), hub.test_merge(pull)
    from_a_fork = pull | {"head": pull["head"] | {"repo": {"full_name": "fork/r"}}}
    if name == "workflow_run":
        hub.pulls[0] = from_a_fork
    return {
        "pull_request": (merge, hub.event(pull)),
        "merge_group": (merge, {"merge_group": {"base_sha": base, "head_sha": merge}}),
        "push": (merge, {"before": base}),
        "pull_request_target": (base, hub.event(pull)),
        "workflow_run": (base, workflow_run(from_a_fork)),
        "schedule": (merge, {}),
    }[name]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", sample_size(12)))))
def test_a_generated_pull_request(hub, action, api, seed):
    chance, person = random.Random(seed), hub.person
    author = Author(person, chance)
    author.start()
    for _ in range(2):
        author.work()
        person.commit()
    person.git("checkout", "--quiet", "-b", "work")
    # Only history shows what most of these break.
    edits = [author.remove_function, author.remove_script, author.set_constant, author.work]
    edits += [author.undeclare, author.comment_out_function, author.switch_manager]
    for edit in chance.choices(edits, k=chance.randint(1, 3)):
        edit()
        person.commit()
    person.git("push", "--quiet", "origin", "main", "work")
    if chance.random() < 0.5:
        hub.push("main", {"README.md": "The base has moved on.\n"})
    name = EVENTS[seed % len(EVENTS)]
    commit, event = commit_and_event(hub, name)

    def outcome(flags):
        api.comments.clear()
        run = action(hub.checkout(commit, flags), event, name)
        assert run.status in (0, 1), run.log
        return run.status, new_findings(run), [comment["body"] for comment in api.comments]

    assert outcome(["--depth=1"]) == outcome([])


@pytest.fixture
def pull(repo):
    """`refund_card()` is stale before the pull request."""
    pull = PullRequest(repo, CODE | NOTES)
    pull.base = repo.commit({"old.py": ""})
    repo.git("branch", "--force", "work")
    return pull


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"package.json": "{}\n"}, "stale-command"),
        ({".claude/commands/ship.md": None}, "stale-command"),
        ({"pay.py": "\n"}, "stale-symbol"),
        ({"limits.py": "MAX_TRIES = 5\n"}, "stale-value"),
    ],
)
def test_a_change_of_code_alone(pull, action, api, change, rule):
    run = action(pull.push(change).push({"NEWS": "Tidied.\n"}).checkout(), pull.event())
    assert ([finding["rule"] for finding in new_findings(run)], api.writes) == ([rule], ["POST"])


def test_a_copy_that_is_left_behind(repo, action):
    text = "Keep commits small.\nAmounts are whole cents.\n"
    pull = PullRequest(repo, {"AGENTS.md": text, "CLAUDE.md": text})
    run = action(pull.push({"CLAUDE.md": f"{text}Ask first.\n"}).checkout(), pull.event())
    assert [finding["rule"] for finding in new_findings(run)] == ["copies-differ"]


@pytest.mark.parametrize("name", EVENTS[:3])
def test_a_change_that_can_break_no_mention_fetches_no_history(pull, action, name):
    pull.push({"pay.py": "def charge_card_once():\n    return 1\n"}).push({"NEWS": "Paid.\n"})
    event = pull.event() | {"before": pull.base}
    event["merge_group"] = {"base_sha": pull.base, "head_sha": pull.merge}
    workspace = pull.checkout()
    assert (action(workspace, event, name).status, is_shallow(workspace)) == (0, True)


def test_a_sarif_file_has_the_older_findings_whatever_the_change(pull, action):
    workspace = pull.push({"NEWS": "Paid.\n"}).checkout()
    action(workspace, pull.event(), sarif_file="a.sarif")
    results = json.loads(workspace.read("a.sarif"))["runs"][0]["results"]
    assert "stale-symbol" in [result["ruleId"] for result in results]


def test_history_that_cannot_be_fetched_is_a_warning(pull, action):
    workspace = pull.push({"package.json": "{}\n"}).checkout(flags=["--depth=2"])
    workspace.git("remote", "set-url", "origin", (workspace.root / "none").as_uri())
    run = action(workspace, pull.event())
    assert (run.status, "::warning title=memguard::" in run.log) == (0, True)
