"""What a hook and a full check leave unsaid, and how a reader gets to see it."""

import re
import shlex

import pytest

from tests.support import INDEX, STORE, note, store

HOOKS = ("format", "index", "check", "fix")


def named_command(output):
    """The arguments of the one command that the output gives for seeing what it left out."""
    [command] = set(re.findall(r"`([^`]+)` lists them", output))
    words = shlex.split(command)
    return words[words.index("check") :]


def test_a_planned_path_and_a_home_path_are_not_for_the_committer(wired):
    wired.commit(store("oat") | {"docs/plan.md": "A plan.\n"})
    wired.stage(store("oat", rye="Read `docs/rye.md`.\n\nIt is in /home/mirela/shop/bin.\n"))
    for command in HOOKS:
        assert wired.run(command, "--staged") == (0, "", "")
    assert wired.rules("--staged") == {"unknown-path", "private-detail"}
    assert "[unknown-path]" in wired.run("check", "--staged", "--verbose").out
    wired.stage({".memguard.toml": '[rules]\nunknown-path = "warning"\n'})
    assert "[unknown-path]" in wired.run("check", "--staged").out


def test_a_commit_hears_only_of_the_gaps_that_it_brings(wired, tmp_path):
    old = "See `src/fax.py`.\n"
    wired.commit(store(oat=old) | {"src/app.py": ""})
    clone = wired.clone(tmp_path / "shallow", "--depth=1")
    clone.stage(store(oat=f"{old}\nOats are soft.\n"))
    for command in HOOKS:
        assert clone.run(command, "--staged") == (0, "", "")
    assert clone.report("--staged")["not_checked"]
    clone.stage(store(oat=f"{old}\nSee `src/telex.py`.\n"))
    assert clone.run("check", "--staged").out == "not checked: stale-path (shallow clone)\n"


def test_a_commit_is_not_told_what_a_partial_clone_lacks(wired, tmp_path):
    wired.commit(store("oat") | {"src/oven.py": "OVEN_HEAT_LIMIT = 1\n", "src/app.py": "a = 1\n"})
    wired.commit(store(oat="Oats are soft.\n", rye="Read `OVEN_HEAT_LIMIT`.\n"))
    wired.commit(store("oat", "rye") | {"src/oven.py": None})
    wired.git("config", "uploadpack.allowFilter", "true")
    clone = wired.clone(tmp_path / "partial", "--filter=blob:none")
    clone.stage(store("oat", rye="Read `OVEN_HEAT_LIMIT`.\n"))
    assert clone.report("--staged")["not_checked"]
    assert clone.run("check", "--staged") == (0, "", "")


@pytest.fixture
def likely(wired):
    wired.commit(store("oat", oven="We added `src/oven.py` last week.\n") | {"src/oven.py": "a\n"})
    wired.commit({"src/oven.py": None, "src/app.py": ""})
    return wired


def test_a_full_check_only_counts_what_is_likely(likely):
    for arguments in (["check"], ["fix"], ["check", STORE]):
        status, output, _ = likely.run(*arguments)
        count, summary = output.splitlines()
        assert (status, "1 likely" in count, summary[:16]) == (0, True, "No sure findings")
        assert named_command(output) == ["check", "--verbose", *arguments[1:]]
    assert "oven.md:8" in likely.run(*named_command(output)).out
    assert [finding["confidence"] for finding in likely.findings("stale-path")] == ["likely"]
    assert "1 warning (1 only likely)" in likely.run("status").out


def test_nobody_fails_for_what_they_cannot_see(likely):
    strict = likely.run("check", "--strict")
    likely.write({".memguard.toml": '[rules]\nstale-path = "error"\n'})
    for status, output, _ in (strict, likely.run("check")):
        assert (status, "oven.md:8" in output) == (1, True)


def test_the_command_that_a_hook_names_works_after_the_commit(wired):
    names = [f"grain{number}" for number in range(8)]
    code = {f"src/{name}.py": f"{name} = 1\n" for name in names}
    wired.commit(store(**{name: f"It is in `src/{name}.py`.\n" for name in names}) | code)
    wired.stage(dict.fromkeys(code) | {"src/app.py": ""})
    output = wired.run("check", "--staged").out
    wired.commit()
    again = wired.run(*named_command(output)).out
    assert (output.count("[stale-path]"), again.count("[stale-path]")) == (5, 8)


def test_fix_with_a_rule_edits_reports_and_fails_for_that_rule_alone(wired):
    wired.commit(store(oven="It is in `src/oven.py`.\n") | {"src/oven.py": "heat = 1\n"})
    unlisted = {f"{STORE}/rye.md": note("rye", "Slow.  \n\n\n")}
    wired.commit(unlisted | {"src/oven.py": None, "lib/oven.py": "heat = 1\n"})
    status, output, _ = wired.run("fix", "--rule", "stale-path")
    assert (status, "rye" in output) == (0, False)
    assert wired.git("diff", "--name-only") == f"{STORE}/oven.md"
    assert wired.rules() == {"note-unindexed"}


@pytest.mark.parametrize(
    ("importer", "is_whole"), [("CLAUDE.md", True), ("CLAUDE.local.md", False)]
)
def test_an_index_either_loads_whole_or_loses_entries(repo, importer, is_whole):
    settings = {".memguard.toml": "[budget]\nlines = 1\n", ".gitignore": "CLAUDE.local.md\n"}
    repo.commit(store("oat", "rye") | settings | {importer: f"@{INDEX}\n"})
    comment = repo.run("check", "--format", "markdown").out
    assert ("is over budget" in comment, "will not see" in comment) == (is_whole, not is_whole)
