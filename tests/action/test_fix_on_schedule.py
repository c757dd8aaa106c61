"""The input `fix` on `schedule` and `workflow_dispatch`: one pull request of fixes."""

import pytest

from tests.action.hub import MOVE, NOT_PERMITTED
from tests.action.pull_request import SHOP
from tests.support import INDEX, STORE, note

BRANCH = "memguard/fixes-main"
OVEN = f"{STORE}/oven.md"
TRAY = f"{STORE}/tray.md"
ORPHAN = {f"{STORE}/ash.md": note("ash")}
FIXED_OVEN = SHOP[OVEN].replace("src/bake", "src/oven/bake")


@pytest.fixture
def nightly(hub, action):
    """Runs the Action on main, where a file has moved. The server refuses every forced push."""
    hub.bare.git("config", "receive.denyNonFastForwards", "true")
    hub.push("main", MOVE)

    def run(name="schedule", flags=("--depth=1",), **inputs):
        base = hub.tip("main")
        result = action(hub.checkout(base, flags), {}, name, fix="true", **inputs)
        assert (result.status, hub.tip("main")) == (0, base)
        return result

    return run


def proposed(hub):
    """The files that the pull request shows as changed."""
    return hub.changed(f"main...{BRANCH}")


def states(hub):
    return [pull["state"] for pull in hub.pulls]


def has_commit(hub, commit):
    return hub.bare.try_git("merge-base", "--is-ancestor", commit, BRANCH).status == 0


def test_it_opens_one_pull_request_and_then_leaves_it_alone(hub, nightly, api):
    hub.push("main", {TRAY: note("tray", "Counting is in `src/other.py`.\n")})
    hub.push("main", {"src/other.py": None})
    run = nightly()
    [pull] = hub.pulls
    assert (proposed(hub), hub.read(BRANCH, OVEN)) == ([OVEN], FIXED_OVEN.strip())
    assert (run.outputs["commit"], run.outputs["pull-request"]) == (hub.tip(BRANCH), "1")
    assert (run.outputs["stale"], "The sure fixes are in [#1]" in run.summary) == ("2", True)
    fixed, remaining = pull["body"].split("What remains")
    assert "followed `src/bake.py` to `src/oven/bake.py`" in fixed
    assert ("src/other.py" in remaining, "src/bake.py" in remaining) == (True, False)
    assert f"git switch {BRANCH} " in remaining

    again = nightly("workflow_dispatch")
    assert (again.outputs["commit"], again.outputs["pull-request"]) == ("", "1")
    assert (hub.tip(BRANCH), api.writes) == (run.outputs["commit"], ["POST"])


def test_with_nothing_to_fix_there_is_no_branch(hub, nightly):
    hub.push("main", {OVEN: FIXED_OVEN})
    assert "nothing to fix" in nightly().summary
    assert (list(hub.branches()), hub.pulls) == (["main"], [])


def test_a_base_that_moves_without_bearing_on_the_memory_brings_no_commit(hub, nightly, api):
    commit = nightly().outputs["commit"]
    hub.push("main", {"src/more.py": ""})
    nightly()
    assert (hub.tip(BRANCH), api.writes) == (commit, ["POST"])


@pytest.mark.parametrize("flags", [["--depth=1"], ["--depth=1", "--filter=tree:0"]])
def test_a_base_that_conflicts_with_our_fix_gets_the_fix_anew(hub, nightly, flags):
    first = nightly().outputs["commit"]
    hub.push("main", {"src/oven/bake.py": None, "lib/bake.py": SHOP["src/bake.py"]} | ORPHAN)
    nightly(flags=flags)
    assert (states(hub), has_commit(hub, first), proposed(hub)) == (["open"], True, [INDEX, OVEN])
    assert "`lib/bake.py`" in hub.read(BRANCH, OVEN)
    assert "src/oven" not in hub.pulls[0]["body"]


def test_the_base_is_taken_from_the_server_if_it_has_moved_since_the_checkout(hub, nightly, action):
    workspace = hub.checkout(hub.tip("main"))
    base = hub.push("main", ORPHAN)
    action(workspace, {}, "schedule", fix="true")
    assert (has_commit(hub, base), proposed(hub)) == (True, [INDEX, OVEN])


@pytest.mark.parametrize("flags", [["--depth=1"], ["--depth=1", "--filter=blob:none"]])
def test_a_branch_that_a_person_has_added_to_is_left_alone(hub, nightly, flags):
    nightly()
    theirs = hub.push(BRANCH, {OVEN: SHOP[OVEN] + "\nIt gets hot.\n", "src/other.py": None})
    hub.pulls[0]["body"] = f"Ready for review.\r\n\r\n{hub.pulls[0]['body']}"
    hub.push("main", ORPHAN)
    run = nightly(flags=flags)
    assert (run.outputs["commit"], run.outputs["pull-request"]) == ("", "1")
    assert (hub.tip(BRANCH), states(hub), "::warning title=" in run.log) == (theirs, ["open"], True)
    text = hub.pulls[0]["body"]
    assert text.startswith("Ready for review.\n\n<!--")
    assert (theirs[:7] in text, "src/bake.py" in text.partition("What remains")[2]) == (True, True)


def test_a_merge_that_a_person_has_settled_is_their_work(hub, nightly):
    nightly()
    hub.push("main", {OVEN: note("oven", "It bakes.\n")} | ORPHAN)
    hub.merge("main", BRANCH, "--strategy-option=ours")
    theirs = hub.tip(BRANCH)
    assert ("left alone" in nightly().summary, hub.tip(BRANCH)) == (True, theirs)


def test_the_update_button_does_not_make_our_fix_a_persons(hub, nightly):
    nightly()
    renamed = SHOP[OVEN].replace("name: oven", "name: stove")
    hub.push("main", {OVEN: renamed})
    hub.merge("main", BRANCH)
    hub.push("main", {OVEN: renamed.replace("Baking is in `src/bake.py`.", "It bakes.")})
    nightly()
    assert states(hub) == ["closed"]


@pytest.mark.parametrize("deletes_the_branch", [False, True])
@pytest.mark.parametrize("way", ["--no-ff", "--squash"])
def test_after_a_merge_the_next_pull_request_has_only_new_fixes(
    hub, nightly, way, deletes_the_branch
):
    nightly()
    hub.accept(hub.pulls[0], way)
    if deletes_the_branch:
        hub.bare.git("branch", "--delete", "--force", BRANCH)
    assert (nightly().outputs["commit"], states(hub)) == ("", ["closed"])
    hub.push("main", {TRAY: note("tray", "It is square.\n")} | ORPHAN)
    nightly()
    assert (states(hub), proposed(hub)) == (["closed", "open"], [INDEX])
    assert nightly().outputs["commit"] == ""


def test_a_commit_that_came_too_late_for_a_squash_stays_until_its_branch_is_deleted(hub, nightly):
    nightly()
    hub.accept(hub.pulls[0], "--squash")
    theirs = hub.push(BRANCH, {OVEN: FIXED_OVEN + "It gets hot.\n"})
    hub.push("main", ORPHAN)
    assert "delete the branch" in nightly().summary
    assert (hub.tip(BRANCH), states(hub)) == (theirs, ["closed"])
    hub.bare.git("branch", "--delete", "--force", BRANCH)
    nightly()
    assert (states(hub), proposed(hub)) == (["closed", "open"], [INDEX])


def test_a_person_who_closes_it_is_not_asked_again_until_the_fixes_differ(hub, nightly):
    commit = nightly().outputs["commit"]
    hub.pulls[0]["state"] = "closed"
    hub.push("main", {OVEN: SHOP[OVEN].replace("name: oven", "name: stove")})
    assert "which someone has closed" in nightly().summary
    assert (states(hub), hub.tip(BRANCH)) == (["closed"], commit)
    hub.push("main", ORPHAN)
    nightly()
    assert (states(hub), proposed(hub)) == (["closed", "open"], [INDEX, OVEN])


def test_it_is_closed_when_nothing_is_left_and_the_same_fix_can_come_again(hub, nightly):
    hub.push("main", {OVEN: FIXED_OVEN} | ORPHAN)
    nightly()
    hub.push("main", {f"{STORE}/ash.md": None})
    run = nightly()
    assert (states(hub), run.outputs["pull-request"]) == (["closed"], "")
    assert "nothing is left" in hub.pulls[0]["body"]
    hub.push("main", ORPHAN)
    nightly()
    assert (states(hub), proposed(hub)) == (["closed", "open"], [INDEX])


def test_it_is_closed_when_the_memory_is_gone(hub, nightly):
    nightly()
    hub.push("main", dict.fromkeys([OVEN, TRAY, INDEX, "CLAUDE.md"]))
    nightly()
    assert states(hub) == ["closed"]


def test_it_stays_open_for_a_persons_work_alone(hub, nightly):
    nightly()
    hub.push(BRANCH, {"NEWS": "Ovens have moved.\n"})
    hub.push("main", {OVEN: note("oven", "It bakes.\n")})
    nightly()
    assert (states(hub), "NEWS" in proposed(hub)) == (["open"], True)


def test_a_repository_that_does_not_let_actions_create_pull_requests(hub, nightly):
    hub.refusals["POST"] = NOT_PERMITTED
    run = nightly()
    assert "::warning title=memguard::The fixes are on the branch" in run.log
    assert '"Allow GitHub Actions to create and approve pull requests"' in run.summary
    assert f"https://github.example/o/r/compare/main...{BRANCH}" in run.summary
    hub.refusals.clear()
    nightly()
    assert (states(hub), hub.tip(BRANCH)) == (["open"], run.outputs["commit"])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_token_without_access_to_pull_requests(hub, nightly, method):
    hub.refusals[method] = None
    assert "needs `permissions: pull-requests: write`" in nightly().summary


def test_a_token_that_may_not_push(hub, nightly):
    hub.hook("pre-receive", "exit 1")
    assert ("needs `permissions: contents: write`" in nightly().summary, hub.pulls) == (True, [])


def test_a_request_that_only_seemed_to_fail_opens_no_second_pull_request(hub, nightly, api):
    api.mishaps = [("POST", 502, {}, True)]
    assert (nightly().outputs["pull-request"], api.writes) == ("1", ["POST"])


def test_a_person_whose_push_arrives_during_ours_keeps_their_commit(hub, nightly):
    ours = nightly().outputs["commit"]
    theirs = hub.push(BRANCH, {"NEWS": "Ovens have moved.\n"})
    hub.bare.git("branch", "--force", BRANCH, ours)
    hub.push("main", ORPHAN)
    move = f"env -u GIT_QUARANTINE_PATH git update-ref refs/heads/{BRANCH} {theirs} {ours}"
    hub.hook("pre-receive", f"{move} || true")
    nightly()
    assert hub.tip(BRANCH) == theirs


@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "rewound"])
def test_a_commit_that_is_dropped_just_before_the_push_stays_dropped(
    hub, nightly, just_before_the_push, is_deleted
):
    ours = nightly().outputs["commit"]
    hub.push("main", ORPHAN)
    dropped = nightly().outputs["commit"]
    hub.push("main", {f"{STORE}/soot.md": note("soot")})
    arguments = ("--delete", BRANCH) if is_deleted else (BRANCH, ours)
    just_before_the_push(lambda: hub.bare.git("branch", "--force", *arguments))
    nightly()
    assert (has_commit(hub, dropped), proposed(hub)) == (False, [INDEX, OVEN])


def test_a_forks_branch_of_the_same_name_is_not_ours(hub, nightly):
    theirs = hub.open(BRANCH, repository="o/fork", body="Mine")
    hub.refusals["PATCH"] = None
    hub.refusals["POST"] = NOT_PERMITTED
    assert ("have no pull request" in nightly().summary, theirs["body"]) == (True, "Mine")


def test_each_base_and_each_job_has_its_own_branch(hub, nightly, action):
    workspace = hub.checkout(hub.push("release/1.0", {}))
    workspace.git("switch", "--quiet", "--create", "release/1.0")
    action(workspace, {}, "schedule", fix="true")
    nightly(comment_id="team notes")
    assert [(pull["head"]["ref"], pull["base"]["ref"]) for pull in hub.pulls] == [
        ("memguard/fixes-release_2f1_2e0", "release/1.0"),
        ("memguard/fixes-main+team_20notes", "main"),
    ]


@pytest.mark.parametrize(
    ("ref", "reason"),
    [
        ("refs/tags/v1", "runs on no branch"),
        (f"refs/heads/{BRANCH}", "memguard's own branch"),
        ("refs/heads/gone", "has no branch `gone`"),
    ],
)
def test_a_ref_that_cannot_be_a_base(hub, nightly, ref, reason):
    assert (reason in nightly("workflow_dispatch", ref=ref).summary, hub.pulls) == (True, [])


def test_a_long_list_of_fixes_is_cut_in_the_text_only(hub, nightly):
    names = [f"note-{number}" for number in range(30)]
    hub.push("main", {f"{STORE}/{name}.md": note(name) for name in names})
    nightly()
    assert all(f"({name}.md)" in hub.read(BRANCH, INDEX) for name in names)
    assert "- … and 11 more" in hub.pulls[0]["body"]


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize("is_merged_in", [False, True])
def test_what_the_base_dropped_is_never_proposed(hub, nightly, state, is_merged_in):
    clean = hub.push("main", ORPHAN)
    if is_merged_in:
        nightly()
    hub.push("main", {"prod.key": "private\n"})
    if is_merged_in:
        hub.merge("main", BRANCH)
    tip = nightly().outputs["commit"] or hub.tip(BRANCH)
    hub.bare.git("update-ref", "refs/heads/main", f"{clean}~")
    hub.pulls[0]["state"] = state
    assert "delete the branch" in nightly().summary
    assert (hub.tip(BRANCH), states(hub)) == (tip, [state])
    assert ("delete the branch" in hub.pulls[0]["body"]) == (state == "open")
