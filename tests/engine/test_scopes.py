"""What a scope counts as new, and what `check` promises of a fix."""

import hashlib
import json

import pytest

from tests.engine.outputs import new_in, places_in_json, places_in_text
from tests.support import INDEX, STORE, Repo, entry, guarded_store, note, store

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 120\n"


def new_rules(repo, *scope):
    """The rules with new findings, on which the narrowed text and the whole JSON must agree."""
    new = new_in(repo.report(*scope))
    assert places_in_text(repo.run("check", "--verbose", *scope).out) == places_in_json(new)
    return {finding["rule"] for finding in new}


@pytest.mark.parametrize(
    "mention",
    ["src/oven/{gas,wood}.py", "oven/gas", "./src/oven/gas.py", "src/oven/gas.py:12", "gas.py"],
)
def test_each_spelling_of_a_deleted_path_is_within_reach(wired, mention):
    code = {"src/oven/gas.py": "gas = 1\n", "src/oven/wood.py": "wood = 1\n"}
    wired.commit(code | store(bread=f"The heat comes from `{mention}`.\n"))
    wired.stage({"src/oven/gas.py": None})
    assert new_rules(wired, "--staged") == {"stale-path"}


def test_a_path_in_a_submodule_that_is_removed(wired, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"grain/rye.py": "rye = 1\n"})
    add = ("submodule", "--quiet", "add", library.root.as_uri(), "outside/mill")
    wired.git("-c", "protocol.file.allow=always", *add)
    wired.commit(store(bread="Rye is ground in `outside/mill/grain/rye.py`.\n"))
    assert wired.rules() == set()
    wired.git("rm", "--quiet", "outside/mill")
    assert new_rules(wired, "--staged") == {"stale-path"}
    wired.commit()
    assert wired.rules() == {"stale-path"}


def test_a_file_that_came_and_went_within_a_branch(wired):
    base = wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/mill.py": "x = 1\n"})
    wired.commit({"src/oven.py": "heat = 1\n"})
    wired.commit({"src/oven.py": None})
    assert new_rules(wired, "--since", base) == {"stale-path"}


def test_a_name_that_came_and_went_within_a_branch(wired):
    base = wired.commit(store("salt") | {"mill.py": "x = 1\n"})
    mill = {"mill.py": "def knead_dough():\n    pass\n"}
    wired.commit(mill | store("salt", bread="Call `knead_dough()`.\n"))
    wired.commit({"mill.py": "x = 1\n"})
    assert new_rules(wired, "--since", base) == {"stale-symbol"}


def test_a_name_whose_last_use_goes_after_its_declaration(wired):
    code = {"mill.py": "def knead_dough():\n    pass\n", "shop.py": "knead_dough()\n"}
    wired.commit(code | store(bread="Call `knead_dough()`.\n"))
    wired.commit({"mill.py": "x = 1\n"})
    wired.stage({"shop.py": "y = 1\n"})
    assert new_rules(wired, "--staged") == {"stale-symbol"}


def test_a_constant_that_comes_back_with_another_value(wired):
    wired.commit(store(bread="`MOST_TRAYS` is 3.\n") | {"oven.py": "MOST_TRAYS = 3\n"})
    wired.commit({"oven.py": "x = 1\n"})
    wired.stage({"oven.py": "x = 1\nMOST_TRAYS = 5\n"})
    assert new_rules(wired, "--staged") == {"stale-value"}


def test_both_sides_are_judged_under_the_settings_of_today(wired):
    files = store(bread="See [salt](salt.md).\n")
    wired.commit(files | {".memguard.toml": '[rules]\ndead-link = "off"\n'})
    wired.stage({".memguard.toml": None})
    assert new_rules(wired, "--staged") == set()
    assert wired.rules() == {"dead-link"}


def test_a_finding_that_moves_with_its_line_in_a_fold_is_not_new(wired):
    names = [f"loaf{number}" for number in range(210)]
    entries = [entry(name, f"about {name}, baked by `src/oven.py`") for name in names]
    wired.commit(store(*names) | {INDEX: "".join(entries), "src/oven.py": "heat = 1\n"})
    wired.commit({"src/oven.py": None})
    wired.run("fix", "--fold")
    wired.stage()
    findings = wired.report("--staged")["findings"]
    assert [finding for finding in findings if finding["path"] != INDEX]
    assert new_rules(wired, "--staged") == set()


def test_a_renamed_note_keeps_its_old_findings_old(wired):
    body = "See [salt](salt.md).\n"
    wired.commit(store(bread=body))
    moved = {f"{STORE}/bread.md": None, f"{STORE}/loaf.md": note("bread", body)}
    wired.stage(moved | {INDEX: entry("loaf")})
    assert new_rules(wired, "--staged") == set()
    wired.stage({f"{STORE}/loaf.md": note("bread", body + "And [rye](rye.md).\n")})
    assert [finding["reference"] for finding in wired.findings("dead-link", "--staged")] == [
        "rye.md"
    ]


def test_a_note_in_git_lfs_is_read_from_disk_or_said_to_be_unread(wired):
    wired.commit(store("bread") | {f"{STORE}/bread.md": POINTER})
    report = wired.report()
    assert report["findings"] == []
    assert "unreadable" in [gap["rule"] for gap in report["not_checked"]]
    wired.run("fix")
    assert wired.read(f"{STORE}/bread.md") == POINTER
    wired.write({f"{STORE}/bread.md": note("bread", "See [salt](salt.md).\n")})
    assert wired.rules() == {"dead-link"}


def test_a_commit_of_a_note_in_git_lfs_is_judged_by_its_content(wired):
    def stage_as_lfs_does(text):
        digest, size = hashlib.sha256(text.encode()).hexdigest(), len(text.encode())
        pointer = POINTER.replace("ab" * 32, digest).replace("size 120", f"size {size}")
        wired.stage({f"{STORE}/bread.md": pointer})
        stored = f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}"
        wired.write({stored: text, f"{STORE}/bread.md": text})

    wired.write(store("bread"))
    stage_as_lfs_does(note("bread"))
    assert new_rules(wired, "--staged") == set()
    wired.git("commit", "-m", "Add a note")
    stage_as_lfs_does(note("bread", "See [salt](salt.md).\n"))
    assert new_rules(wired, "--staged") == {"dead-link"}


def test_a_note_that_fix_cannot_write_is_not_called_fixable(wired):
    wired.write(store("bread") | {f"{STORE}/salt.md": note("salt"), "src/oven.py": "heat = 1\n"})
    wired.write({f"{STORE}/bread.md": None, "docs/bread.md": note("bread", "See `src/oven.py`.\n")})
    (wired.root / STORE / "bread.md").symlink_to("../../docs/bread.md")
    wired.commit()
    wired.commit({"src/oven.py": None, "src/stove.py": "heat = 1\n"})
    fixable = {finding["rule"]: finding["fixable"] for finding in wired.report()["findings"]}
    assert fixable == {"stale-path": False, "note-unindexed": True}
    assert "fixable with" not in wired.run("fix").out


def test_the_agents_hook_sees_a_store_that_is_not_committed_yet(repo):
    repo.commit({"mill.py": "x = 1\n"})
    files = guarded_store("{when: command, forbid: 'rm -rf'}")
    repo.write({path.replace(STORE, "team/notes"): text for path, text in files.items()})
    call = {"hook_event_name": "PreToolUse", "tool_input": {"command": "rm -rf build"}}
    assert '"deny"' in repo.run_apart("hook", stdin=json.dumps(call)).out


def test_a_change_that_deletes_the_index_still_has_its_findings(wired):
    wired.commit(store("oven"))
    conflict = "<<<<<<< ours\nGas\n=======\nWood\n>>>>>>> theirs\n"
    wired.stage(store(oven=conflict) | {INDEX: None})
    assert "conflict-marker" in wired.rules("--staged")


def test_a_note_that_was_staged_and_edited_again_is_part_of_the_change(wired):
    wired.commit(store("oven"))
    wired.stage(store(oven="Preheat it.\n"))
    wired.write(store(oven="Preheat it well. \n"))
    wired.run("fix", "--since", "HEAD")
    assert wired.read(f"{STORE}/oven.md") == note("oven", "Preheat it well.\n")
