"""`init --everywhere` in a repository without a store, and `init` in a linked worktree."""

import json
import os
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from memguard.setup.client_settings import allow_rule
from tests.client import converse
from tests.setup.test_init import LOCAL, init
from tests.situations import SITUATIONS, Observed, observe, situation
from tests.support import Repo, needs_shared_settings, note, store

STORE = ".agents/memory"
INDEX = f"{STORE}/MEMORY.md"
LINK = ".claude/CLAUDE.md"
WHERE_TO_SAVE = "Save every note in `.agents/memory/`"


def local_settings(repo):
    return json.loads(repo.read(LOCAL))


def allowing(*checkouts):
    roots = [checkout.root.resolve().as_posix() for checkout in checkouts]
    roots = [f"/{root[0].lower()}{root[2:]}" if root[1] == ":" else root for root in roots]
    rules = [f"Edit(/{root}/{STORE}/**)" for root in roots]
    return {"permissions": {"allow": rules}}


def linked_worktree(repo):
    return Repo(situation("git worktree", repo).checkout)


def test_the_client_loads_the_index_once_and_saves_in_every_situation(tmp_path, offline):
    repo = Repo.create(tmp_path / "a [shop]* (new)?" / "repo")
    repo.write({".gitignore": ".claude/\n.agents/\n"})
    init(repo, "--everywhere")
    repo.commit(store("oven", folder=STORE))
    observed = {name: observe(situation(name, repo), STORE, "about oven") for name in SITUATIONS}
    assert observed == dict.fromkeys(SITUATIONS, Observed(times_loaded=1, is_saved=True))

    worktree = Repo(repo.root.with_name("worktree"))
    init(worktree)
    assert observe(situation("subfolder", worktree), STORE, "about oven") == (1, True)


def test_the_client_still_loads_an_agents_file(repo, tmp_path, offline):
    repo.write({"AGENTS.md": "Tabs, never spaces.\n"})
    init(repo, "--everywhere")
    repo.commit(store("oven", folder=STORE))
    without_symlinks = repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")
    for folder in (repo.root, situation("subfolder", repo).folder, without_symlinks.root):
        heard = converse(folder).heard(0)
        counts = [heard.count(words) for words in ("Tabs, never", "about oven", WHERE_TO_SAVE)]
        assert counts == [1, 1, 1], folder


def test_a_new_repository(repo):
    out = init(repo, "--everywhere")
    assert f"@{INDEX}\n" in repo.read("CLAUDE.md")
    assert repo.read("CLAUDE.md").count(WHERE_TO_SAVE) == 1
    assert (repo.root / LINK).readlink().as_posix() == f"../{INDEX}"
    assert local_settings(repo) == allowing(repo)
    assert "still names the home folder" in out
    repo.git(*out.partition("`git ")[2].partition("`")[0].split())
    assert "??" not in repo.git("status", "--short")
    assert repo.try_git("commit", "-m", "Set up").status == 0
    assert repo.rules("--advice") == set()


def test_dry_run(repo):
    out = repo.run("init", "--everywhere", "--dry-run").out
    assert f"would make {LINK} a symlink to ../{INDEX}" in out
    assert os.listdir(repo.root) == [".git"]


@pytest.mark.parametrize(
    ("files", "flags", "folder"),
    [
        ({}, (), ".agents/memory"),
        ({}, (".claude/memory",), ".claude/memory"),
        ({".claude/memory/MEMORY.md": ""}, (), ".claude/memory"),
        ({".claude/memory/MEMORY.md": "", ".gitignore": ".claude/\n"}, (), ".claude/memory"),
    ],
    ids=["new", "named", "existing", "ignored"],
)
def test_only_a_new_store_goes_everywhere_where_worktrees_are_used(
    repo, tmp_path, files, flags, folder
):
    repo.commit(files)
    repo.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "task"))
    init(repo, *flags)
    assert f"@{folder}/MEMORY.md" in repo.read("CLAUDE.md")
    assert ("Save every note" in repo.read("CLAUDE.md")) == (folder == ".agents/memory")


def test_plain_init_keeps_its_wiring_for_a_store_of_that_name(repo):
    init(repo, STORE)
    assert list(local_settings(repo)) == ["autoMemoryDirectory"]
    init(repo, "--everywhere")
    assert local_settings(repo) == allowing(repo)
    assert repo.read("CLAUDE.md").count(WHERE_TO_SAVE) == repo.read("CLAUDE.md").count("@") == 1


@pytest.mark.parametrize("symlinks", ["true", "false"])
def test_the_index_is_one_file_to_every_command(repo, tmp_path, symlinks):
    init(repo, "--everywhere")
    repo.commit(store("oven", "stove", folder=STORE))
    clone = repo.clone(tmp_path / "clone", "-c", f"core.symlinks={symlinks}")
    init(clone)
    assert (local_settings(clone), clone.git("status", "--short")) == (allowing(clone), "")
    assert clone.rules("--advice") == set()
    assert [file["path"] for file in clone.report()["files"]] == ["CLAUDE.md"]

    clone.stage({f"{STORE}/stove.md": None, f"{STORE}/tin.md": note("tin", "Grease it well.\n")})
    for scope in ((), ("--staged",)):
        assert LINK not in {finding["path"] for finding in clone.report(*scope)["findings"]}
    assert len(clone.findings("index-dead-link")) == 1
    clone.run("fix")
    assert clone.run("new", "project", "Staging resets on Mondays").status == 0
    assert [clone.read(INDEX).count(name) for name in ("stove.md", "tin.md", "mondays.md")] == [
        0,
        1,
        1,
    ]
    clone.stage()
    assert clone.try_git("commit", "-m", "Notes").status == 0
    assert clone.git("cat-file", "-p", f"HEAD:{LINK}") == f"../{INDEX}"


def test_an_existing_file_in_the_place_of_the_symlink_stays(repo):
    repo.commit({LINK: "Tabs, never spaces.\n"})
    assert "move its text into CLAUDE.md" in init(repo, "--everywhere")
    assert repo.read(LINK) == "Tabs, never spaces.\n"
    repo.commit({LINK: None, "CLAUDE.md": "Tabs, never spaces.\n" + repo.read("CLAUDE.md")})
    init(repo, "--everywhere")
    assert (repo.root / LINK).is_symlink()


@pytest.mark.parametrize("flags", [(), ("--everywhere",)])
@pytest.mark.parametrize("path", ["CLAUDE.md", LINK])
def test_nothing_is_written_through_a_symlink_to_the_index(repo, path, flags):
    folder = STORE if flags else ".claude/memory"
    files = store("oven", folder=folder) | {".claude/keep": ""}
    repo.write(files)
    link, index = repo.root / path, f"{folder}/MEMORY.md"
    link.symlink_to(os.path.relpath(repo.root / index, link.parent))
    repo.commit()
    init(repo, *flags)
    assert repo.read(index) == files[index]


def test_a_teammate_gets_this_wiring_even_without_the_symlink(repo, tmp_path):
    repo.write({LINK: "Tabs, never spaces.\n"})
    init(repo, "--everywhere")
    repo.commit()
    clone = repo.clone(tmp_path / "teammate")
    init(clone)
    assert (local_settings(clone), clone.git("status", "--short")) == (allowing(clone), "")


def test_where_git_writes_no_symlinks_the_other_clones_still_get_one(repo, tmp_path):
    repo.git("config", "core.symlinks", "false")
    init(repo, "--everywhere")
    assert not (repo.root / LINK).is_symlink()
    repo.commit()
    assert (repo.clone(tmp_path / "teammate").root / LINK).readlink().as_posix() == f"../{INDEX}"


def test_a_system_that_refuses_symlinks_gets_the_rest(repo, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    result = repo.run("init", "--everywhere")
    assert (result.status, "git config core.symlinks false" in result.out) == (0, True)
    assert LINK not in result.out.partition("Next:")[2]
    assert (os.listdir(repo.root / ".claude"), local_settings(repo)) == (
        ["settings.local.json"],
        allowing(repo),
    )


def test_a_claude_folder_that_is_a_symlink(repo):
    repo.write({"tools/claude/keep": ""})
    (repo.root / ".claude").symlink_to("tools/claude")
    init(repo, "--everywhere")
    assert (repo.root / LINK).samefile(repo.root / INDEX)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"autoMemoryDirectory": "/a", "n": 1.10}', '{"n": 1.10}'),
        ('{\r\n\t"n": 1.10,\r\n\t"autoMemoryDirectory": "/a"\r\n}', '{\r\n\t"n": 1.10\r\n}'),
        ('\ufeff{\n  "autoMemoryDirectory": "/a"\n}\n', "\ufeff{}\n"),
    ],
)
def test_a_committed_memory_folder_goes_and_nothing_else_does(repo, before, after):
    repo.commit({".claude/settings.json": before})
    assert "which was `/a`" in init(repo, "--everywhere")
    assert repo.read(".claude/settings.json") == after


@pytest.mark.parametrize(
    ("folder", "rule"),
    [
        (PureWindowsPath(r"C:\Users\Ann Lee\shop"), "Edit(//c/Users/Ann Lee/shop/**)"),
        (PurePosixPath("/srv/[old]*/a?"), r"Edit(//srv/\[old\]\*/a?/**)"),
        (PurePosixPath(r"/srv/a\b"), r"Edit(//srv/a\\\\b/**)"),
    ],
)
def test_the_spelling_of_the_rule(folder, rule):
    assert allow_rule(folder) == rule


@needs_shared_settings
def test_in_a_linked_worktree_the_rules_go_where_the_client_reads_them(repo):
    init(repo, "--everywhere")
    repo.commit()
    worktree = linked_worktree(repo)
    init(worktree)
    assert local_settings(repo) == allowing(repo, worktree)
    assert repo.git("status", "--short") == worktree.git("status", "--short") == ""


@needs_shared_settings
def test_plain_init_in_a_linked_worktree_points_at_the_main_checkouts_store(repo, tmp_path):
    init(repo)
    repo.commit()
    clone = repo.clone(tmp_path / "teammate")
    worktree = linked_worktree(clone)
    assert f"+++ b/{LOCAL}" in worktree.run("init", "--dry-run").out
    assert LOCAL not in clone.contents()
    init(worktree)
    assert local_settings(clone) == {"autoMemoryDirectory": str(clone.root / ".claude/memory")}
    assert LOCAL not in worktree.contents()


@needs_shared_settings
def test_a_first_plain_init_in_a_linked_worktree_leaves_the_main_checkout_alone(repo):
    repo.commit()
    worktree = linked_worktree(repo)
    assert f"run `memguard init` in {repo.root}" in init(worktree, ".claude/memory")
    assert (repo.contents(), LOCAL in worktree.contents()) == ({}, False)


def test_the_way_back_in_the_manual(repo):
    init(repo, "--everywhere")
    repo.commit()
    lines = repo.read("CLAUDE.md").splitlines(keepends=True)
    kept = "".join(line for line in lines if WHERE_TO_SAVE not in line)
    repo.commit({LINK: None, "CLAUDE.md": kept})
    init(repo)
    assert local_settings(repo)["autoMemoryDirectory"] == str(repo.root / STORE)
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("is_wired", [True, False])
def test_a_stray_note_in_the_old_folder_is_to_be_moved(repo, is_wired):
    repo.write(store("oven", folder=STORE))
    if is_wired:
        init(repo, "--everywhere")
    repo.commit()
    repo.write({".claude/memory/rye.md": note("rye")})
    command = "memguard init .claude/memory --everywhere --move"
    assert (command in repo.run("check").out) == is_wired
    if is_wired:
        assert command in init(repo)
        repo.run(*command.split()[1:])
        repo.run("index")
        repo.commit()
        assert (repo.rules(), "rye.md" in repo.read(INDEX)) == (set(), True)
