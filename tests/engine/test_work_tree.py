"""A check reads the work tree as it is, also where a file has become another kind of thing."""

import os

import pytest

from tests.support import INDEX, STORE, Repo, entry, needs_any_file_name, note, store

STALE = "Bake with `src/oven.py`.\n"


def without_the_oven(repo, files):
    repo.commit(files | {"src/oven.py": "x = 1\n", "src/mill.py": "y = 1\n"})
    repo.commit({"src/oven.py": None})


def same_before_and_after_staging(repo):
    before = repo.report()
    repo.stage()
    assert before == repo.report()
    return [(finding["rule"], finding["path"]) for finding in before["findings"]]


def test_a_file_that_has_become_a_symlink(repo):
    without_the_oven(repo, {"AGENTS.md": STALE, "CLAUDE.md": STALE})
    (repo.root / "CLAUDE.md").unlink()
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert same_before_and_after_staging(repo) == [("stale-path", "AGENTS.md")]


def test_a_symlink_that_has_become_a_file(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit({"AGENTS.md": "Bake well.\n"})
    repo.write({"CLAUDE.md": None})
    repo.write({"CLAUDE.md": "<<<<<<< ours\nBake well.\n=======\nBake.\n>>>>>>> theirs\n"})
    assert {path for _, path in same_before_and_after_staging(repo)} == {"CLAUDE.md"}


def test_a_file_that_has_become_a_folder(repo):
    repo.commit({".clinerules": "Bake well.\n"})
    repo.write({".clinerules": None, ".clinerules/bread.md": "Bake well.\n"})
    assert same_before_and_after_staging(repo) == []


def test_a_folder_that_has_become_a_symlink(wired):
    wired.commit(store("bread") | {f"{STORE}/cake.md": note("cake")})
    (wired.root / ".agents").mkdir()
    (wired.root / STORE).rename(wired.root / ".agents/memory")
    (wired.root / STORE).symlink_to("../.agents/memory")
    [finding] = wired.findings("note-unindexed")
    assert finding["path"] == ".agents/memory/cake.md"


def test_a_rule_that_is_only_announced_is_no_part_of_the_commit(wired):
    wired.commit(store("bread"))
    wired.write({".cursor/rules/bread.mdc": "Bake well.\n"})
    wired.git("add", "--intent-to-add", ".cursor")
    assert [file["path"] for file in wired.report("--staged")["files"]] == ["CLAUDE.md"]


def test_a_staged_index_that_is_a_symlink_in_the_work_tree(wired):
    wired.commit(store("bread"))
    wired.stage({INDEX: entry("bread") * 2})
    (wired.root / INDEX).rename(wired.root / "index.txt")
    (wired.root / INDEX).symlink_to("../../index.txt")
    result = wired.run("check", "--staged")
    assert "duplicate" in result.out, result


def test_an_untracked_index_that_cannot_be_read_is_named(wired):
    wired.commit(store("bread"))
    wired.git("rm", "--cached", INDEX)
    (wired.root / INDEX).rename(wired.root / "index.txt")
    (wired.root / INDEX).symlink_to("../../index.txt")
    result = wired.run("index", "--staged")
    assert result.status == 2
    assert f"{INDEX} is not staged, and cannot be read" in result.err


@needs_any_file_name
def test_a_line_break_in_the_path_of_the_repository_is_named(tmp_path):
    result = Repo.create(tmp_path / "two\nlines").run("check")
    assert result.status == 2
    assert "has a line break" in result.err


def test_a_commit_beside_an_index_that_is_a_symlink(wired):
    wired.write(store("bread"))
    (wired.root / INDEX).rename(wired.root / "index.txt")
    (wired.root / INDEX).symlink_to("../../index.txt")
    wired.commit()
    wired.stage({f"{STORE}/cake.md": note("cake")})
    assert wired.rules("--staged") == {"note-unindexed"}


@pytest.mark.parametrize(
    "folder",
    ["memory", "my notes", "mémoire", pytest.param('mé "old" notes', marks=needs_any_file_name)],
)
def test_an_entry_that_the_hook_runner_has_set_aside(repo, tmp_path, monkeypatch, folder):
    repo.commit(store("bread", folder=folder))
    repo.write(store("bread", "cake", folder=folder))
    repo.git("add", f"{folder}/cake.md")
    patch = repo.git("diff-index", "--binary", repo.git("write-tree"))
    (tmp_path / f"patch1-{os.getppid()}").write_text(patch + "\n", "utf-8", newline="\n")
    repo.git("checkout", "--", ".")
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path))
    [finding] = repo.findings("note-unindexed", "--staged", folder)
    assert "git add" in finding["help"]


def test_the_first_line_that_is_not_utf_8_after_a_byte_order_mark(wired):
    wired.commit(store("bread") | {f"{STORE}/bread.md": b"\xef\xbb\xbfBread\n\xe9t\xe9\n"})
    [finding] = wired.findings("unreadable")
    assert "line 2" in finding["message"]
