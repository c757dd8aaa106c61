"""`memguard pre-commit` formats, indexes and checks in one run, and says each thing once."""

import re
import subprocess

import pytest

from memguard.markdown.document import Document
from memguard.stale import classifier
from tests.support import INDEX, STORE, entry, note, run, store

NOTE = f"{STORE}/oven.md"
AGENTS = ".claude/agent-memory"


@pytest.fixture
def parsed(monkeypatch):
    """The path and content of each document that is parsed from now on."""
    seen, parse = [], Document.__init__

    def spy(self, path, raw):
        seen.append((path, raw))
        parse(self, path, raw)

    monkeypatch.setattr(Document, "__init__", spy)
    return seen


def hook(repo, *flags):
    return repo.run("pre-commit", "--staged", *flags)


def test_what_was_fixed_is_not_also_reported(wired):
    wired.commit(store("tray"))
    wired.stage({NOTE: note("oven", description="Rule: bake first")})
    status, out, err = hook(wired)
    assert (status, err, out.count("git add"), "error" in out) == (1, "", 1, False)
    assert f"git add {INDEX} {NOTE}" in out
    assert wired.git("diff", "--name-only").split() == [INDEX, NOTE]
    status, out, _ = hook(wired)
    assert (status, "front-matter-invalid" in out, "note-unindexed" in out) == (1, True, True)
    wired.stage()
    assert hook(wired) == (0, "", "")


def test_what_no_fix_cures_is_reported_in_the_same_run(wired):
    wired.commit(store(tray="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    wired.stage(
        {NOTE: note("oven", "<<<<<<< a\nHot\n=======\nCold\n>>>>>>> b\n"), "src/bake.py": None}
    )
    status, out, _ = hook(wired)
    assert (status, "conflict-marker" in out, "stale-path" in out) == (1, True, True)
    assert "note-unindexed" not in out


def test_a_new_index_that_is_not_staged_is_named_once(wired):
    wired.stage({NOTE: note("oven")})
    assert hook(wired).status == 1
    status, out, _ = hook(wired)
    assert (status, out.count("\n"), f"git add {INDEX}" in out) == (1, 1, True)


def test_a_diff_applies_although_there_are_findings(wired):
    wired.commit(store(tray="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    wired.stage({NOTE: note("oven"), "src/bake.py": None})
    before = wired.contents()
    status, out, err = hook(wired, "--diff")
    assert (status, "stale-path" in err, wired.contents()) == (1, True, before)
    subprocess.run(["git", "apply", "--index"], cwd=wired.root, input=out.encode(), check=True)
    assert hook(wired).status == 0


def test_the_printed_command_leaves_out_an_unstaged_description_from_a_subfolder(wired):
    wired.commit(store("tray") | {"src/bake.py": "x"})
    wired.stage({NOTE: note("oven", description="Public words")})
    wired.write({NOTE: note("oven", description="Private words")})
    folder = wired.root / "src"
    out = run(folder, "pre-commit", "--staged").out
    [(ours, gits)] = re.findall(r"`memguard (.*) \| (git .*)`", out)
    diff = run(folder, *ours.split()).out
    subprocess.run(gits.split(), cwd=folder, input=diff.encode(), check=True)
    assert wired.git("show", f":{INDEX}").rstrip().endswith("Public words")
    assert hook(wired).status == 0


def test_the_scope_is_everything_outside_a_commit(wired, repo):
    wired.commit(store("tray") | {NOTE: note("oven")})
    assert hook(wired) == (0, "", "")
    assert (wired.run("pre-commit").status, "(oven.md)" in wired.read(INDEX)) == (1, True)


def test_a_repository_without_memory(repo):
    repo.stage({"a.py": "x = 1\n"})
    assert hook(repo) == repo.run("pre-commit") == (0, "", "")


def test_unstaged_settings_excuse_nothing(wired):
    wired.commit(store("tray") | {".memguard.toml": "\n"})
    wired.stage({NOTE: note("oven")})
    wired.write({".memguard.toml": '[rules]\nnote-unindexed = "off"\n'})
    assert hook(wired).status == 1


def test_only_the_store_that_changes_is_parsed_and_the_edited_note_once(wired, parsed):
    files = {}
    for agent in ("cook", "baker"):
        files[f"{AGENTS}/{agent}/MEMORY.md"] = entry("oven") + entry("tray")
        files |= {f"{AGENTS}/{agent}/{name}.md": note(name) for name in ("oven", "tray")}
    wired.commit(store("oven") | files)
    wired.run("check")
    wired.stage({f"{AGENTS}/cook/oven.md": note("oven", "It is hot.\n")})
    parsed.clear()
    assert hook(wired) == (0, "", "")
    notes = [found for found in parsed if found[0].endswith(("oven.md", "tray.md"))]
    assert {path.rpartition("/")[0] for path, _ in notes} == {f"{AGENTS}/cook"}
    assert len([raw for _, raw in notes if b"It is hot." in raw]) == 1


def test_older_stale_mentions_of_an_unchanged_note_are_not_classified(wired, monkeypatch):
    wired.commit(
        store(oven="See `a/old.py`.\n\nSee `a/new.py`.\n")
        | dict.fromkeys(["a/old.py", "a/new.py", "a/kept.py"], "x")
    )
    wired.commit({"a/old.py": None})
    wired.stage({"a/new.py": None})
    seen, observe = set(), classifier.observe

    def spy(repo, candidates):
        seen.update(candidate.path for candidate in candidates)
        return observe(repo, candidates)

    monkeypatch.setattr(classifier, "observe", spy)
    assert ("a/new.py" in hook(wired).out, seen) == (True, {"a/new.py"})


def test_a_note_about_another_person_is_no_rename(wired):
    def about(name, body):
        return {
            f"{STORE}/{name}.md": note(name, body, description="About the user", type="user"),
            INDEX: entry(name),
        }

    wired.commit(about("ann", "Ann bakes rye.\n"))
    wired.stage({f"{STORE}/ann.md": None} | about("bob", "Bob is on leave until May.\n"))
    assert "error[personal-note]" in hook(wired).out


def test_tracked_local_memory_is_scanned_and_gets_no_index(wired):
    wired.commit(store("tray"))
    path = ".claude/agent-memory-local/cook/keys.md"
    wired.stage({path: note("keys", "<<<<<<< a\nHot\n=======\nCold\n>>>>>>> b\n")})
    status, out, _ = hook(wired)
    assert (status, "conflict-marker" in out, "private-detail" in out) == (1, True, True)
    assert wired.git("status", "--short") == f"A  {path}"


@pytest.mark.parametrize(("name", "is_listed"), [("user-auth-flow", True), ("user_role", False)])
def test_only_a_name_that_is_about_a_person_keeps_a_note_local(wired, name, is_listed):
    wired.commit(store("tray"))
    wired.write({f"{STORE}/{name}.md": f"---\nname: {name}\ndescription: How it is\n---\n\nSo.\n"})
    wired.run("index")
    assert (name in wired.read(INDEX)) == is_listed


def test_an_index_that_stops_importing_another_store_is_told(wired):
    other = {"team/memory/MEMORY.md": entry("rye"), "team/memory/rye.md": note("rye")}
    wired.commit(
        store("oven") | other | {INDEX: entry("oven") + "\n@../../team/memory/MEMORY.md\n"}
    )
    wired.stage({INDEX: entry("oven")})
    new = [finding["rule"] for finding in wired.report("--staged")["findings"] if finding["new"]]
    assert (new, "not-loaded" in hook(wired, "--verbose").out) == (["not-loaded"], True)
