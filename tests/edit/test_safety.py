"""The safety check, given fixes that are wrong on purpose."""

from contextlib import nullcontext

import pytest

from memguard.edit.edits import Declared, Edit
from memguard.edit.merge import NotMergedError, Sides, check_merge
from memguard.edit.plan import plan
from memguard.edit.selection import Selection
from memguard.engine.saving import open_store
from memguard.markdown.document import Document
from memguard.secrets.scan import MASK
from tests.support import INDEX, STORE, entry, note, store

OVEN, TRAY = entry("oven"), entry("tray")
OVEN_NOTE = f"{STORE}/oven.md"
TOKEN = "ghp_" + "q7Xw2LmZ9pRt4VbN" + "8cKd3HsY6fJa1GeU" + "5oTi"
PASSWORD = "Xk9mP" + "2vL7qZ4w"


def planned(repo, *edits):
    facts, _ = open_store(None, str(repo.root))
    return plan(facts, [lambda now, _: edits if now is facts else ()], Selection(facts))


def objection(repo, before, after, declared=None, path=INDEX):
    repo.write(store("oven", "tray") | {path: before})
    result = planned(repo, Edit(path, before.encode(), after.encode(), (), declared or Declared()))
    assert bool(result.edits) != bool(result.notices)
    return "".join(notice.message for notice in result.notices)


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (f"{OVEN}- A fact\n", OVEN, "`- A fact` would be lost"),
        ("- Twice\n- Twice\n", "- Twice\n", "would be lost"),
        (OVEN, OVEN + OVEN, "would add the line"),
        (f"## A\n{OVEN}## B\n{TRAY}", f"## A\n## B\n{OVEN}{TRAY}", "no longer stand under `## A`"),
        (f"{OVEN}\nNever:\n{TRAY}", f"Never:\n{OVEN}{TRAY}", "come to stand under `Never:`"),
        (f"{OVEN}**Old**\n{TRAY}", f"{OVEN}{TRAY}**Old**\n", "no longer stand under `**Old**`"),
        (f"{OVEN}  - hot\n{TRAY}", f"{OVEN}{TRAY}  - hot\n", "`- hot` would no longer stand"),
        (f"{OVEN}  and hot\n{TRAY}", f"{OVEN}{TRAY}  and hot\n", "`and hot` would no longer stand"),
        (f"{OVEN}\t- hot\n", f"{OVEN}- hot\n", "`- hot` would no longer stand"),
        (
            f"<details><summary>Old</summary>\n{OVEN}</details>\n",
            f"<details><summary>Old</summary>\n</details>\n\n{OVEN}",
            "no longer stand under `<details>",
        ),
        ("| A |\n|---|\n| b |\n", "| b |\n\n| A |\n|---|\n", "`| b |` would no longer stand"),
        ("1. Stop\n1. Start\n", "1. Start\n1. Stop\n", "out of order"),
        (f"{OVEN}```\n", f"```\n{OVEN}", "fence or comment would hide"),
    ],
)
def test_a_change_that_was_not_declared_is_refused(repo, before, after, reason):
    assert reason in objection(repo, before, after)


@pytest.mark.parametrize(
    ("before", "after", "declared"),
    [
        ("1. Stop\n2. Start\n", "1. Stop\n2. Start\n\n", Declared()),
        (OVEN + TRAY, TRAY + OVEN, Declared()),
        (f"{OVEN}\n\n\n{TRAY.rstrip()} ", f"{OVEN}\n{TRAY}", Declared()),
        (f"{OVEN}- A fact\n", OVEN, Declared(removed=["- A fact"])),
        (f"## Old name\n{OVEN}", f"## New\n{OVEN}", Declared(["## Old name"], ["## New"])),
        (f"## A\n{OVEN}## B\n", f"## A\n## B\n{OVEN}", Declared(neutral=["## A", "## B"])),
    ],
)
def test_a_declared_or_harmless_change_passes(repo, before, after, declared):
    assert objection(repo, before, after, declared) == ""


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("- [Oven][o]\n\n[o]: oven.md\n", "- [Oven][o]\n", "no index would list `oven.md`"),
        (OVEN, OVEN + entry("pan"), "`pan.md` would be dead"),
        (OVEN, OVEN + "- A fact\n" * 200, "a new `budget-exceeded` error"),
        (OVEN, f"{OVEN}- The key is ghp_{MASK}\n", "the mask of a secret"),
        (OVEN, f"{OVEN}- The key is {TOKEN}\n", "copy a secret"),
        (f"- {TOKEN} <!-- memguard: ignore secret -->\n", f"- {TOKEN}\n", "judged differently"),
        (f"- {TOKEN}\n", f"- {TOKEN} <!-- memguard: ignore secret -->\n", "no longer be reported"),
    ],
)
def test_some_changes_are_refused_even_if_declared(repo, before, after, reason):
    old, new = before.splitlines(), after.splitlines()
    declared = Declared(
        [line for line in old if line not in new], [line for line in new if line not in old]
    )
    assert reason in objection(repo, before, after, declared)


def test_only_a_merge_may_edit_a_file_in_conflict(repo):
    before = f"<<<<<<< ours\n{OVEN}=======\n{TRAY}>>>>>>> theirs\n"
    assert "it has a merge conflict" in objection(repo, before, OVEN)


def test_an_import_must_stay_in_its_file(repo):
    reason = objection(repo, f"{OVEN}\n@tray.md\n", OVEN, Declared(removed=["@tray.md"]))
    assert "would no longer import" in reason


def test_a_secret_is_not_copied_from_the_note_that_an_entry_links(repo):
    line = entry("pan", f"log in with {PASSWORD}")
    repo.write({f"{STORE}/pan.md": note("pan", f"password: {PASSWORD}\n")})
    assert "copy a secret" in objection(repo, OVEN, OVEN + line, Declared(written=[line]))


@pytest.mark.parametrize("step", [1, -1])
def test_a_secret_stays_an_error_or_a_warning(repo, step):
    password, sample = "- password: Summer2024!x\n", "- A sample\n"
    other = f"- {'Far away. ' * 30}\n"
    before, after = [password + sample + other, password + other + sample][::step]
    assert "judged differently" in objection(repo, before, after)


def test_a_refusal_masks_what_only_the_table_shows_to_be_a_password(repo):
    header = "| Host | Password |\n|---|---|\n"
    reason = objection(repo, f"{header}| db | {PASSWORD} |\n", header)
    assert f"`| db | {MASK} |` would be lost" in reason


def test_front_matter_must_still_parse(repo):
    before, after = note("oven", description="Hot"), note("oven", description="Hot: very")
    declared = Declared(["description: Hot"], ["description: Hot: very"])
    assert "front-matter-invalid" in objection(repo, before, after, declared, OVEN_NOTE)


@pytest.mark.parametrize(("group", "written"), [("", [OVEN_NOTE]), ("both", [])])
def test_an_edit_falls_alone_or_with_its_group(repo, group, written):
    repo.write(store("oven", "tray"))
    text = note("oven").encode()
    harmless = Edit(OVEN_NOTE, text, text + b"\n", group=group)
    losing = Edit(INDEX, (OVEN + TRAY).encode(), OVEN.encode(), group=group)
    assert [edit.path for edit in planned(repo, harmless, losing).edits] == written


def test_the_steps_run_until_none_has_work(repo):
    def drop_a_blank_line(now, _):
        raw = now.snapshot.read(INDEX)
        return [Edit(INDEX, raw, raw[:-1])] if raw.endswith(b"\n\n") else []

    repo.write(store("oven") | {INDEX: f"{OVEN}\n\n\n"})
    facts, _ = open_store(None, str(repo.root))
    [edit] = plan(facts, [drop_a_blank_line], Selection(facts)).edits
    assert edit.after == OVEN.encode()


def test_a_line_must_not_leave_its_link_definition_behind(repo):
    line, rest = "- See [the manual][m]\n", f"{OVEN}\n[m]: https://example.com/\n"
    repo.write(store("oven") | {INDEX: line + rest})
    top = Edit(INDEX, (line + rest).encode(), rest.encode(), group="move")
    result = planned(repo, top, Edit(f"{STORE}/manual.md", None, line.encode(), group="move"))
    assert not result.edits
    assert "`https://example.com/` would no longer lead there" in result.notices[0].message


def test_new_keeps_the_note_where_its_entry_is_refused(repo):
    repo.commit({INDEX: "# Memory\n\n<!--\n"})
    result = repo.run("new", "reference", "Ovens need ten minutes")
    assert "comment would hide" in result.out + result.err
    assert repo.read(INDEX) == "# Memory\n\n<!--\n"
    assert len(repo.contents()) == 2


@pytest.mark.parametrize(
    ("ours", "theirs", "result", "reason"),
    [
        ("- a\n- b\n- c\n", "- b\n", "- b\n- c\n", None),
        ("- a\n- b\n- c\n", "- a\n- b\n- c\n", "- a\n- b\n- c\n", None),
        ("- a\n- b\n- c\n", "- a\n- b\n- d\n", "- a\n- b\n- c\n", "`- d` would be lost"),
        ("- a\n- b\n- c\n", "- b\n", "- a\n- b\n- c\n", "neither side wants"),
        ("- a\n- b\n  - x\n", "- a\n- b\n- c\n", "- a\n- b\n- c\n  - x\n", "stand under `- b`"),
        ("- b\n# X\n- a\n", "- b\n# Y\n- a\n", "- b\n# X\n- a\n# Y\n- a\n", "too often"),
    ],
)
def test_a_merge_is_compared_with_both_sides(ours, theirs, result, reason):
    sides = Sides(*(Document(INDEX, text.encode()) for text in ("- a\n- b\n", ours, theirs)))
    with pytest.raises(NotMergedError, match=reason) if reason else nullcontext():
        check_merge(sides, result.encode())
