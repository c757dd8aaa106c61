"""The input `fix` on a pull request."""

import base64
import hashlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from memguard.edit.edits import Edit
from memguard.git.remote import Remote, RemoteError
from memguard.git.runner import Git
from memguard.github.fix_commits import Declined, Fixes, fixed_tree
from tests.action.hub import MOVE, SERVER_URL
from tests.action.pull_request import DELETION, SHOP
from tests.support import INDEX, STORE, entry, needs_file_modes, note, store

OVEN = f"{STORE}/oven.md"
ORPHAN = {f"{STORE}/ash.md": note("ash")}
COMMITTED = "**memguard committed the sure fixes** in"


@pytest.fixture
def fix(hub, action):
    """Runs the Action on the test merge of the first pull request, which it opens if need be."""

    def run(**inputs):
        pull = hub.pulls[0] if hub.pulls else hub.open()
        return action(hub.checkout(hub.test_merge(pull)), hub.event(pull), fix="true", **inputs)

    return run


def comment(api):
    [only] = api.comments
    return only["body"]


def state_of(workspace):
    files = [(workspace.root / ".git" / name).read_bytes() for name in ("index", "config", "HEAD")]
    return workspace.contents(), workspace.git("for-each-ref"), files


@pytest.mark.parametrize(
    ("of_head", "flags"),
    [
        (False, ["--depth=1"]),
        (True, ["--depth=1"]),
        (False, []),
        (False, ["--depth=1", "--filter=blob:none"]),
        (False, ["--depth=1", "--filter=tree:0"]),
        (True, ["--filter=tree:0"]),
    ],
    ids=["depth 1", "head at depth 1", "full", "sparse", "no trees", "head in full, no trees"],
)
def test_one_commit_goes_on_top_of_the_head_whatever_the_checkout(hub, action, api, of_head, flags):
    hub.push("main", {f"{STORE}/older.md": note("older")})
    head = hub.push("work", MOVE | ORPHAN)
    base = hub.push("main", {"src/later.py": "y = 2\n"})
    pull = hub.open()
    workspace = hub.checkout(head if of_head else hub.test_merge(pull), flags)
    before = state_of(workspace)

    run = action(workspace, hub.event(pull), fix="true", fail_on="warning")

    commit = run.outputs["commit"]
    assert hub.branches() == {"main": base, "work": commit}
    assert hub.bare.git("log", "-1", "--format=%P", commit) == head
    assert hub.changed(head, commit) == [INDEX, OVEN]
    assert "`src/oven/bake.py`" in hub.read(commit, OVEN)
    assert ("(ash.md)" in hub.read(commit, INDEX), "older" in hub.read(commit, INDEX)) == (
        True,
        False,
    )
    assert (run.status, run.outputs["errors"], run.outputs["stale"]) == (0, "0", "0")
    for text in (comment(api), run.summary):
        assert f"{COMMITTED} {commit}" in text
        assert "followed `src/bake.py` to `src/oven/bake.py`" in text
        assert set(re.findall(r"/blob/(\w+)/", text)) == {commit}
    assert "::error" not in run.log
    assert state_of(workspace) == before


def test_nothing_is_pushed_without_the_input(hub, action):
    head = hub.push("work", MOVE)
    run = action(hub.checkout(head), hub.event(hub.open()))
    assert (hub.tip("work"), run.outputs["commit"], run.outputs["stale"]) == (head, "", "1")


def test_a_mistyped_input_is_an_error(hub, action):
    run = action(hub.checkout(hub.push("work", MOVE)), hub.event(hub.open()), fix="yes")
    assert (run.status, "the input `fix` is `yes`" in run.log) == (2, True)


@pytest.mark.parametrize("change", [DELETION, {"src/other.py": "x = 2\n"}])
def test_without_a_sure_fix_nothing_is_pushed_or_asked(hub, fix, api, change):
    head = hub.push("work", change)
    run = fix()
    assert (hub.tip("work"), "committed" in run.summary) == (head, False)
    assert [path for _, path in api.requests if "/issues/" not in path] == []


def test_other_events_push_nothing(hub, action, api):
    before = hub.tip("main")
    head = hub.push("main", MOVE)
    action(hub.checkout(head), {"before": before}, "push", fix="true")
    assert (hub.branches(), api.requests) == ({"main": head}, [])


def test_what_remains_is_what_a_run_on_the_new_test_merge_finds(hub, fix, api):
    hub.push("work", MOVE | ORPHAN)
    # Only the base has this note, so no commit on the head can fix it.
    hub.push("main", {"AGENTS.md": "Baking is in `src/bake.py`.\n"})
    first = fix(fail_on="warning")
    assert (first.status, first.outputs["errors"], first.outputs["stale"]) == (1, "0", "1")
    second = fix(fail_on="warning")
    findings = [
        json.loads(Path(run.outputs["report"]).read_text())["findings"] for run in (first, second)
    ]
    assert findings[0] == findings[1]
    assert (hub.tip("work"), second.outputs["commit"]) == (first.outputs["commit"], "")
    assert f"{COMMITTED} {hub.tip('work')}" in comment(api)


@needs_file_modes
def test_modes_and_line_endings_stay(hub, fix):
    text = "\ufeff" + SHOP[OVEN].replace("\n", "\r\n")
    (hub.switch("main").root / OVEN).chmod(0o755)
    hub.person.commit({OVEN: text})
    hub.person.git("push", "--quiet", "origin", "main")
    hub.push("work", MOVE)
    hub.bare.git("config", "--global", "core.autocrlf", "input")
    fix()
    blob = subprocess.check_output(["git", "show", f"work:{OVEN}"], cwd=hub.bare.root)
    assert blob == text.replace("src/bake", "src/oven/bake").encode()
    assert hub.bare.git("ls-tree", "work", OVEN).startswith("100755")


def test_a_symlink_stays_one_and_its_target_is_fixed(hub, fix):
    (hub.switch("main").root / "GEMINI.md").symlink_to("AGENTS.md")
    hub.person.commit({"AGENTS.md": "Baking is in `src/bake.py`.\n"})
    hub.person.git("push", "--quiet", "origin", "main")
    head = hub.push("work", MOVE)
    fix()
    assert hub.changed(head, "work") == [OVEN, "AGENTS.md"]


def test_a_pointer_of_git_lfs_is_not_overwritten_with_its_content(hub, action, api):
    content = note("ash").replace("name: ash\n", "")
    name = hashlib.sha256(content.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 99\n"
    head = hub.push("work", {f"{STORE}/ash.md": pointer, INDEX: SHOP[INDEX] + entry("ash")})
    workspace = hub.checkout(head)
    workspace.write({f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": content})
    action(workspace, hub.event(hub.open()), fix="true")
    assert (hub.tip("work"), "Git LFS pointer" in comment(api)) == (head, True)


@pytest.mark.parametrize(
    ("path", "before", "is_memory"),
    [
        ("src/other.py", b"x = 1\n", False),
        ("link.md", b"CLAUDE.md", True),
        ("link.md/a.md", None, True),
        ("src", None, True),
        ("CLAUDE.md", b"Other text\n", True),
        (".github/workflows/a.md", None, True),
    ],
)
def test_the_mechanism_refuses_a_faulty_fix(repo, path, before, is_memory):
    (repo.root / "link.md").symlink_to("CLAUDE.md")
    commit = repo.commit(SHOP)
    fixes = Fixes(commit, [Edit(path, before, b"New\n")], [path] if is_memory else [], {})
    with pytest.raises(Declined, match="no plain memory file"):
        fixed_tree(Git.containing(repo.root), fixes)


def test_nothing_of_the_checkout_runs_and_the_token_is_in_no_command(
    hub, action, tmp_path, monkeypatch
):
    head = hub.push("work", MOVE | {".gitattributes": "* filter=spy merge=spy diff=spy\n"})
    hub.push("main", {OVEN: SHOP[OVEN].replace("name: oven", "name: stove")})
    pull = hub.open()
    workspace = hub.checkout(hub.test_merge(pull))
    workspace.git("tag", "--annotate", "--message=Tag", "v1")
    spy = f"#!/bin/sh\necho $0 >> {tmp_path}/ran\n"
    hooks = ("pre-push", "pre-commit", "post-commit", "reference-transaction", "post-index-change")
    for name in (*hooks, "spy"):
        workspace.write({f".git/hooks/{name}": spy})
        (workspace.root / ".git/hooks" / name).chmod(0o755)
    programs = "filter.spy.clean filter.spy.smudge merge.spy.driver diff.spy.textconv gpg.program"
    settings = dict.fromkeys(programs.split(), str(workspace.root / ".git/hooks/spy"))
    settings |= dict.fromkeys(["commit.gpgSign", "push.gpgSign", "push.followTags"], "true")
    settings |= {"remote.origin.pushUrl": str(tmp_path / "fork"), "remote.origin.mirror": "true"}
    for key, value in settings.items():
        workspace.git("config", key, value)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))

    run = action(workspace, hub.event(pull), fix="true")

    assert hub.changed(head, "work") == [OVEN]
    assert ((tmp_path / "ran").exists(), hub.bare.git("tag")) == (False, "")
    trace = (tmp_path / "trace").read_text()
    [push] = [line for line in trace.splitlines() if " git push " in line]
    assert (f"--force-with-lease=refs/heads/work:{head} " in push, "+" in push) == (True, False)
    everything = trace + run.log + run.summary + workspace.read(".git/config")
    assert "dummy-token" not in everything
    assert base64.b64encode(b"x-access-token:dummy-token").decode() not in everything


def test_the_commits_message_has_no_text_of_a_note(hub, fix):
    hub.push("work", {f"{STORE}/ash.md": note("ash", description="Closes 1, says @ann [skip ci]")})
    fix()
    assert "skip ci" in hub.read("work", INDEX)
    assert "skip ci" not in hub.bare.git("log", "-1", "work")


def in_a_fork(hub):
    hub.pulls[0]["head"]["repo"]["full_name"] = "fork/r"


def in_a_deleted_fork(hub):
    hub.pulls[0]["head"]["repo"] = None


def protected(hub):
    hub.protected.add("work")


def with_a_merged_pull_request(hub):
    hub.open("main", "work").update(state="closed", merged_at="2026-01-01T00:00:00Z")


def with_a_colleagues_pull_request(hub):
    hub.open("main", "work", author="bob")


def refused(hub):
    hub.hook("pre-receive", "! grep -q refs/heads/work || { echo 'Denied @all' >&2; exit 1; }")


@pytest.mark.parametrize(
    ("arrange", "reason"),
    [
        (in_a_fork, "never pushes to one"),
        (in_a_deleted_fork, "never pushes to one"),
        (protected, "`work` is protected"),
        (with_a_merged_pull_request, "`work` is shared"),
        (with_a_colleagues_pull_request, "`work` is shared"),
        (
            refused,
            "`Denied @all (pre-receive hook declined)`. The job needs `permissions: contents",
        ),
    ],
)
def test_a_branch_that_is_not_ours_to_push_to(hub, fix, api, arrange, reason):
    head = hub.push("work", MOVE)
    hub.open()
    arrange(hub)
    run = fix()
    assert (hub.tip("work"), run.status, run.outputs["stale"], run.outputs["commit"]) == (
        head,
        0,
        "1",
        "",
    )
    assert reason in comment(api)
    assert "::notice title=memguard::No fixes were committed" in run.log


def test_the_default_branch_as_the_head(hub, fix, api):
    hub.push("release", {})
    head = hub.push("main", ORPHAN)
    hub.open("main", "release")
    assert (fix().status, hub.tip("main")) == (1, head)
    assert "`main` is the default branch" in comment(api)


def test_the_authors_own_stack_is_not_shared(hub, fix):
    hub.push("work", MOVE)
    hub.open()
    hub.open("next", "work")
    assert fix().outputs["commit"] == hub.tip("work")


def test_nothing_is_pushed_if_the_api_refuses_to_say_whether_that_is_allowed(hub, fix):
    head = hub.push("work", MOVE)
    hub.refusals["GET"] = None
    run = fix(comment="never")
    assert (hub.tip("work"), "the API refused to say" in run.summary) == (head, True)


def test_nothing_is_pushed_while_the_api_cannot_say_whether_that_is_allowed(hub, fix, api):
    head = hub.push("work", MOVE)
    api.mishaps = [("GET", 429, {"Retry-After": "3600"}, False)]
    assert (fix().status, hub.tip("work"), "rate limit" in comment(api)) == (0, head, True)


def closed(hub):
    hub.pulls[0]["state"] = "closed"


def deleted(hub):
    hub.bare.git("branch", "--delete", "--force", "work")


def pushed_to(hub):
    hub.push("work", {"src/more.py": ""})


def rewound(hub):
    hub.bare.git("branch", "--force", "work", "work^")


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (closed, "is closed"),
        (deleted, "was deleted"),
        (pushed_to, "moved on"),
        (rewound, "moved on"),
    ],
)
def test_what_happens_after_the_event(hub, action, api, meanwhile, reason):
    hub.push("work", MOVE)
    pull = hub.open()
    workspace, event = hub.checkout(hub.test_merge(pull)), hub.event(pull)
    meanwhile(hub)
    branches = hub.branches()
    assert (action(workspace, event, fix="true").status, hub.branches()) == (0, branches)
    assert reason in comment(api)


@pytest.mark.parametrize(("meanwhile", "reason"), [(deleted, "was deleted"), (rewound, "moved on")])
def test_the_push_undoes_nothing_that_happens_just_before_it(
    hub, fix, api, just_before_the_push, meanwhile, reason
):
    hub.push("work", MOVE)
    left = just_before_the_push(lambda: meanwhile(hub))
    assert (fix().outputs["commit"], hub.branches()) == ("", left)
    assert reason in comment(api)


def test_no_push_drops_commits(hub):
    head = hub.push("work", MOVE)
    remote = Remote(Git.containing(str(hub.person.root)), SERVER_URL, "o/r", token="")
    with pytest.raises(RemoteError):
        remote.push(hub.tip("main"), "work", expected=head)
    assert hub.tip("work") == head


def test_a_person_whose_push_arrives_during_ours_wins(hub, fix, api):
    head = hub.push("work", MOVE)
    theirs = hub.push("work", {"src/more.py": ""})
    rewound(hub)
    move = f"env -u GIT_QUARANTINE_PATH git update-ref refs/heads/work {theirs} {head}"
    hub.hook("pre-receive", f"! grep -q refs/heads/work || {move}")
    assert (fix().outputs["commit"], hub.tip("work")) == ("", theirs)
    assert f"moved on to {theirs[:7]}" in comment(api)


def test_the_jobs_of_a_matrix_build_on_each_other_and_a_repeat_adds_nothing(hub, action):
    team = store("rack", folder="team/memory", fire="Baking is in `src/bake.py`.\n")
    hub.push("main", team)
    head = hub.push("work", MOVE)
    pull = hub.open()
    merge, event = hub.test_merge(pull), hub.event(pull)
    runs = [
        action(hub.checkout(merge), event, fix="true", stores=folder, comment_id=folder)
        for folder in (STORE, "team/memory", STORE)
    ]
    assert [run.outputs["stale"] for run in runs] == ["0", "0", "0"]
    pushed = hub.bare.git("rev-list", "--reverse", f"{head}..work").split()
    assert [run.outputs["commit"] for run in runs] == [*pushed, ""]
    assert hub.changed(head, "work") == [OVEN, "team/memory/fire.md"]


def test_a_late_run_leaves_the_comment_of_a_newer_one(hub, action, fix, api):
    hub.push("work", MOVE)
    pull = hub.open()
    workspace, event = hub.checkout(hub.test_merge(pull)), hub.event(pull)
    pushed_to(hub)
    commit = fix().outputs["commit"]
    assert "a later run has committed" in action(workspace, event, fix="true").log
    assert f"{COMMITTED} {commit}" in comment(api)


def test_a_run_that_our_commit_started_never_pushes(hub, fix, api):
    hub.push("main", store("rack", folder="team/memory", fire="Baking is in `src/bake.py`.\n"))
    hub.push("work", MOVE)
    commit = fix(stores=STORE).outputs["commit"]
    assert (fix().outputs["stale"], hub.tip("work")) == ("1", commit)
    assert "own commit started adds no other" in comment(api)


def test_a_fix_that_was_undone_is_not_made_again_but_a_new_one_is(hub, fix, api):
    hub.push("work", MOVE)
    fix()
    head = hub.push("work", {OVEN: SHOP[OVEN] + "\nIt gets hot.\n"} | ORPHAN)
    fix()
    assert hub.changed(head, "work") == [INDEX]
    assert f"`{OVEN}`: memguard made this fix before" in comment(api)


def test_another_bot_that_always_brings_a_new_fault_is_not_answered_for_ever(
    hub, fix, api, monkeypatch
):
    monkeypatch.setattr("memguard.github.pull_request_fixes._MOST_COMMITS", 2)
    commits = []
    for name in ("ash", "coal", "soot"):
        hub.push("work", {f"{STORE}/{name}.md": note(name)})
        commits.append(fix().outputs["commit"])
    assert list(map(bool, commits)) == [True, True, False]
    assert "2 commits by memguard already" in comment(api)


def test_a_fix_that_would_conflict_with_the_base_waits_for_a_merge(hub, fix, api):
    head = hub.push("work", MOVE | ORPHAN)
    hub.push("main", {f"{STORE}/coal.md": note("coal"), INDEX: SHOP[INDEX] + entry("coal")})
    assert (fix().status, hub.changed(head, "work")) == (1, [OVEN])
    assert f"`{INDEX}`: it would conflict with `main`" in comment(api)
    hub.merge("main", "work")
    assert (fix().status, "(ash.md)" in hub.read("work", INDEX)) == (0, True)


@pytest.mark.parametrize(("repository", "changed"), [("o/r", [OVEN]), ("fork/r", [])])
def test_pull_request_target_keeps_to_the_bases_settings_and_out_of_forks(
    hub, action, repository, changed
):
    base = hub.tip("main")
    head = hub.push("work", MOVE | {".memguard.toml": '[rules]\nstale-path = "off"\n'})
    event = hub.event(hub.open(repository=repository))
    action(hub.checkout(base), event, "pull_request_target", fix="true")
    assert (hub.changed(head, "work"), hub.tip("main")) == (changed, base)
