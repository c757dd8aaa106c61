"""No command uncovers an ignored file, drops a filter, or makes a name that clashes in case."""

import pytest

from tests.setup.test_init import init
from tests.support import INDEX, STORE, entry, note, store

NEW = ".agents/memory"
MOVE = ("init", "--everywhere", "--move")
RETIRE = ("retire", "oven")
MINE = f"{STORE}/mine.md"


def refusal(repo, *command):
    """The message of a command that fails, and changes neither a file nor what is staged."""
    before = repo.contents(), repo.git("status", "--short", "--ignored")
    result = repo.run(*command)
    assert result.status == 2, result
    assert (repo.contents(), repo.git("status", "--short", "--ignored")) == before
    return result.err


def in_view(repo, folder):
    return set(repo.git("ls-files", "-co", "--exclude-standard", folder).split())


@pytest.mark.parametrize(
    ("rules", "commands", "attribute"),
    [
        ({".claude/.gitattributes": "memory/oven.md filter=crypt\n"}, [RETIRE, MOVE], "filter"),
        ({".git/info/attributes": f"{STORE}/*.md filter=crypt\n"}, [RETIRE, MOVE], "filter"),
        ({".gitattributes": ".claude/** filter=crypt\n"}, [MOVE], "filter"),
        ({".gitattributes": "/.claude/ export-ignore\n"}, [MOVE], "export-ignore"),
        ({".gitattributes": f"{STORE}/oven.md export-ignore\n"}, [RETIRE], "export-ignore"),
    ],
)
def test_a_note_does_not_move_out_of_its_attributes(repo, rules, commands, attribute):
    repo.commit(store("oven", "stove") | rules)
    for command in commands:
        for flags in ([], ["--diff" if command == RETIRE else "--dry-run"]):
            message = refusal(repo, *command, *flags)
            assert attribute in message
            assert ".gitattributes" in message


@pytest.mark.parametrize(
    "rules",
    [
        {".gitattributes": f"{STORE}/** filter=crypt\n"},
        {".gitattributes": f"/{STORE} export-ignore\n"},
        {f"{STORE}/.gitattributes": "oven.md filter=crypt\n"},
        {".gitattributes": ".claude/** text linguist-generated\n"},
    ],
)
def test_attributes_that_follow_or_protect_nothing_stop_no_command(repo, rules):
    repo.commit(store("oven", "stove") | rules)
    assert repo.run(*RETIRE).status == 0
    repo.commit()
    assert repo.run(*MOVE).status == 0
    assert repo.read(f"{NEW}/archive/oven.md")


def test_a_filtered_index_is_not_folded_into_plain_files(repo):
    notes = store(*(f"n{number}" for number in range(210)))
    repo.commit(notes | {".gitattributes": f"{INDEX} filter=crypt\n"})
    assert "filter=crypt" in refusal(repo, "fix", "--fold")
    repo.commit({".gitattributes": f"{STORE}/** filter=crypt\n"})
    assert repo.run("fix", "--fold").status == 0


def test_a_move_waits_for_a_rule_that_covers_the_private_file(repo):
    rules, private = ".claude/*/personal/\n", f"{STORE}/personal/me.md"
    repo.commit(store("oven") | {".gitignore": rules, private: "Private.\n"})
    assert private in refusal(repo, *MOVE)
    repo.commit({".gitignore": rules + private.replace(STORE, NEW) + "\n"})
    assert repo.run(*MOVE).status == 0
    assert in_view(repo, NEW) == {f"{NEW}/MEMORY.md", f"{NEW}/oven.md"}


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": f".claude/\n{STORE}/mi*.md\n"},
        {".gitignore": f"\ufeffmi*\r\n{STORE}/\r\n"},
        {".gitignore": ".claude/\n", ".git/info/exclude": "**/memory/mi*.md\n"},
        {".claude/.gitignore": "memory/mi*.md\nmemory/\n"},
    ],
)
def test_a_note_with_its_own_rule_stays_ignored_when_the_store_is_shared(repo, rules):
    repo.write(store("oven") | rules | {MINE: note("mine")})
    init(repo)
    repo.git("add", "--force", INDEX, f"{STORE}/oven.md")
    repo.write({f"{STORE}/mine-too.md": note("mine-too")})
    assert in_view(repo, STORE) == {INDEX, f"{STORE}/oven.md"}
    repo.commit()
    init(repo, *MOVE[1:])
    assert in_view(repo, NEW) == {f"{NEW}/MEMORY.md", f"{NEW}/oven.md"}


def test_an_exception_that_would_wake_another_is_refused(repo):
    asleep = {".claude/.gitignore": "!keys.json\n", ".claude/keys.json": "{}\n"}
    repo.write(store("oven") | asleep | {".gitignore": ".claude/\n"})
    assert ".claude/keys.json" in refusal(repo, "init")


@pytest.mark.parametrize(
    ("files", "command", "twin"),
    [
        (
            {f"{STORE}/Memory.md": entry("oven"), f"{STORE}/oven.md": note("oven")},
            ["fix"],
            "Memory",
        ),
        (store("oven") | {"claude.md": "# Rules\n"}, ["init"], "claude.md"),
        (store("oven") | {".GitHub/x": "", ".Agents/x": ""}, MOVE, ".Agents"),
    ],
)
def test_no_name_differs_from_another_only_in_case(repo, files, command, twin):
    repo.commit(files)
    if (repo.root / ".GIT").exists():
        pytest.skip("this file system takes the two names for one")
    message = refusal(repo, *command)
    assert twin in message
    assert "git mv" in message


@pytest.mark.parametrize(
    ("line", "is_pointed_out"), [(".claude", True), ("**/*.md", False), ("dist/", False)]
)
def test_a_move_says_what_other_ignore_files_no_longer_cover(repo, line, is_pointed_out):
    names = (".npmignore", ".dockerignore", ".vscodeignore")
    repo.commit(store("oven") | dict.fromkeys(names, f"{line}\n") | {"sync.sh": f"ls {STORE}\n"})
    repo.git("config", "color.ui", "always")
    out = init(repo, *MOVE[1:])
    assert [name in out for name in names] == [is_pointed_out] * len(names)
    assert "is still named in sync.sh" in out


def test_the_description_of_a_filtered_note_stays_out_of_a_plain_index(repo):
    repo.commit(store("oven") | {".gitattributes": f"{MINE} filter=crypt\n", MINE: note("mine")})
    repo.write({f"{STORE}/tray.md": note("tray")})
    assert repo.run("index").status == 0
    assert ("tray.md" in repo.read(INDEX), "mine" in repo.read(INDEX)) == (True, False)


def test_a_filtered_note_without_an_entry_is_reported_but_not_quoted(repo):
    repo.commit(store("oven") | {".gitattributes": f"{MINE} filter=crypt\n"})
    repo.write({MINE: note("mine", description="The safe is behind the painting")})
    repo.git("add", MINE)
    formats = ("json", "github", "sarif", "markdown", "prompt")
    for command in (["pre-commit", "--staged"], *(["check", "--format", one] for one in formats)):
        result = repo.run(*command)
        assert (result.status, "mine.md" in result.out, "painting" in result.out) == (
            0,
            True,
            False,
        )
    repo.commit()
    assert "note-unindexed" in repo.run("check").out
    repo.write({"notes.txt": "Unrelated.\n", f"{STORE}/tray.md": note("tray")})
    repo.git("add", ".")
    assert "mine.md" not in repo.run("pre-commit", "--staged").out


def test_retire_neither_offers_nor_links_an_uncommitted_personal_note(repo):
    repo.commit(store("oven"))
    repo.write({MINE: note("mine", type="user")})
    assert MINE in refusal(repo, *RETIRE, "--for", "mine")
    out = repo.run("retire", "mine", "oven").out
    command = out.partition("git add")[2]
    assert ("oven.md" in command, "mine.md" in command) == (True, False)
