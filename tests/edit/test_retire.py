import re

import pytest

from memguard.memory.index import FOLD_MARK
from tests.support import INDEX, STORE, Repo, entry, guarded_store, note, run, store

PAN = f"{STORE}/pan.md"
ARCHIVED = f"{STORE}/archive/pan.md"


def retire(repo, *args):
    """Retires, and holds the result to what every retirement promises."""
    result = repo.run("retire", *args)
    assert result.status == 0, result
    written = repo.contents()
    assert repo.run("retire", *args).status == 0
    assert repo.rules("--since", "HEAD") == set()
    repo.stage()
    assert repo.rules("--staged") == set()
    for hook in ("format", "index", "check"):
        assert repo.run(hook, "--staged").status == 0
    assert repo.contents() == written
    return result.out


@pytest.mark.parametrize("named", [PAN, "pan", "pan.md", "Pan"])
def test_a_note_moves_to_the_archive_and_leaves_the_index(wired, named):
    wired.commit(store("tray", "pan"))
    out = retire(wired, named)
    assert wired.read(ARCHIVED) == note("pan")
    assert PAN not in wired.contents()
    assert wired.read(INDEX) == entry("tray")
    assert entry("pan").strip() in out


@pytest.mark.parametrize(
    ("before", "to_archive", "to_newer"),
    [
        ("[its use](pan.md#a)", "[its use](archive/pan.md#a)", "[its use](archive/pan.md#a)"),
        ("[more](pan.md)", "[more](archive/pan.md)", "[more](wok.md)"),
        ("[[pan]] and [[pan|it]]", "[[pan]] and [[pan|it]]", "[[wok]] and [[wok|it]]"),
        ("[it][p]\n\n[p]: pan.md", "[it][p]\n\n[p]: archive/pan.md", "[it][p]\n\n[p]: wok.md"),
        (f"`{PAN}`", f"`{ARCHIVED}`", f"`{ARCHIVED}`"),
        ("pan.md.", "archive/pan.md.", "archive/pan.md."),
    ],
)
@pytest.mark.parametrize("has_newer", [False, True])
def test_links_follow(wired, before, to_archive, to_newer, has_newer):
    wired.commit(store("pan", "wok", tray=f"See {before}\n"))
    retire(wired, "pan", *(["--for", "wok"] if has_newer else []))
    after = to_newer if has_newer else to_archive
    assert wired.read(f"{STORE}/tray.md") == note("tray", f"See {after}\n")


@pytest.mark.parametrize("command", ["retire", "fix"])
def test_a_wiki_link_in_a_table_keeps_its_backslash(wired, command):
    table = "| see | also |\n|-|-|\n| [[pan\\|this note]] | |\n"
    wired.commit(store("pan", tray=table))
    if command == "retire":
        wired.commit(store("pan", "wok", tray=table))
        retire(wired, "pan", "--for", "wok")
    else:
        wired.commit({PAN: None, f"{STORE}/wok.md": note("pan").replace("name: pan", "name: wok")})
        wired.run("fix")
    assert wired.read(f"{STORE}/tray.md") == note("tray", table.replace("[[pan", "[[wok"))


def test_a_note_is_named_from_the_current_folder(wired):
    wired.commit(store("tray", "pan"))
    assert run(wired.root / ".claude", "retire", "memory/pan.md").status == 0
    assert wired.read(ARCHIVED) == note("pan")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [Pan](pan.md) — hot\n  and heavy\n", ""),
        ("- **[Pan](./pan.md)**: hot, see [the tray](tray.md)\n", ""),
        ("- `pan.md` — hot\n", ""),
        ("- [[pan]] — hot\n", ""),
        (
            "- [Pan][p] — hot\n\n[p]: pan.md\n",
            "- [Pan][p] (retired) — hot\n\n[p]: archive/pan.md\n",
        ),
        ("\n| Note | Use |\n|-|-|\n| [Pan](pan.md) | hot |\n", "\n| Note | Use |\n|-|-|\n"),
        (
            "- Always heat the oil first, see [why](pan.md).\n",
            "- Always heat the oil first, see [why](archive/pan.md) (retired).\n",
        ),
        ("\nRead `pan.md` first.\n", "\nRead `archive/pan.md` (retired) first.\n"),
        ("\n## Archive\n- [Pan](pan.md)\n", "\n## Archive\n- [Pan](archive/pan.md)\n"),
    ],
)
def test_only_the_entry_leaves_the_index(wired, before, after):
    wired.commit(store("tray", "pan") | {INDEX: entry("tray") + before})
    retire(wired, "pan")
    assert wired.read(INDEX) == entry("tray") + after


@pytest.mark.parametrize(
    "text",
    [
        "- {} — hot\n  - never in the oven\n",
        "- {}\n  " + entry("wok"),
        "- {} — hot\n- Never do this\n",
        "- Tools: {}, [Wok](wok.md) — both\n",
        "- Tools: [Wok](wok.md) · {}\n",
    ],
)
def test_an_entry_that_other_text_needs_is_marked_as_retired(wired, text):
    above = entry("tray") if "wok" in text else entry("tray") + entry("wok")
    wired.commit(store("tray", "pan", "wok") | {INDEX: above + text.format("[Pan](pan.md)")})
    retire(wired, "pan", "--for", "tray")
    assert wired.read(INDEX) == above + text.format("[Pan](archive/pan.md) (retired)")


def test_an_ignore_comment_does_not_pass_to_the_next_entry(wired):
    above = "<!-- memguard: ignore stale-path -->\n- [Pan]"
    wired.commit(store("tray", "pan") | {INDEX: f"{above}(pan.md)\n{entry('tray')}"})
    assert wired.run("retire", "pan").status == 0
    assert wired.read(INDEX) == f"{above}(archive/pan.md) (retired)\n{entry('tray')}"


def test_a_parent_goes_with_its_last_child(wired):
    index = entry("wok") + entry("pan") + "  " + entry("tray")
    wired.commit(store("wok", "pan", tray="See [it](pan.md).\n") | {INDEX: index})
    retire(wired, "pan", "tray", "--for", "wok")
    assert wired.read(INDEX) == entry("wok")
    assert wired.read(f"{STORE}/archive/tray.md") == note("tray", "See [it](pan.md).\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" — Includes “Tray”, “Pan” and “Wok”", " — Includes “Tray” and “Wok”"),
        (" — Includes “Pan” and others", ""),
    ],
)
def test_a_folded_entry_goes_with_its_title_in_the_top_index(wired, before, after):
    part = f"{STORE}/MEMORY-tools.md"
    heading = f"{FOLD_MARK}\n# Tools\n\n"
    files = {part: heading + entry("tray") + entry("pan") + entry("wok")}
    pointer = "- [More: Tools](MEMORY-tools.md)"
    wired.commit(store("tray", "pan", "wok") | files | {INDEX: f"{pointer}{before}\n"})
    retire(wired, "pan")
    assert wired.read(part) == heading + entry("tray") + entry("wok")
    assert wired.read(INDEX) == f"{pointer}{after}\n"


def test_the_notes_own_links_are_fixed(wired):
    body = (
        "[a]({0}tray.md#x) ![b]({0}pan.png) [c]({0}../../src/) [d](src/a.py) [e](pan.md) [[tray]]\n"
    )
    body += '[f](https://example.com/a.md) [g](#top) <img src="{0}pan.png"> `[h](tray.md)`\n'
    files = {f"{STORE}/pan.png": "x", "src/a.py": "x"}
    wired.commit(store("tray", pan=body.format("")) | files)
    retire(wired, "pan")
    assert wired.read(ARCHIVED) == note("pan", body.format("../").replace("src/)", "src)"))


def test_the_newer_note_and_records_keep_speaking_of_the_old_one(wired):
    record = f"{STORE}/archive/pot.md"
    files = store("pan", wok="Replaces [it](pan.md).\n")
    wired.commit(files | {record: note("pot", "See [it](../pan.md).\n")})
    retire(wired, "pan", "--for", "wok")
    assert wired.read(f"{STORE}/wok.md") == note("wok", "Replaces [it](archive/pan.md).\n")
    assert wired.read(record) == note("pot", "See [it](pan.md).\n")


def test_other_files_of_that_name_are_left_alone(wired):
    body = f"`docs/pan.md`, saucepan.md, ~/{PAN}, https://example.com/{PAN}, pan.md.bak\n"
    wired.commit(store("pan", tray=body) | {"docs/pan.md": "x"})
    retire(wired, "pan")
    assert wired.read(f"{STORE}/tray.md") == note("tray", body)


def test_instructions_are_repointed_and_other_files_are_reported(wired):
    readme = f"# Us\n\nSee [it]({PAN}).\n"
    wired.commit(store("pan", "wok") | {"AGENTS.md": f"@{PAN}\n", "README.md": readme})
    out = retire(wired, "pan", "--for", "wok")
    assert wired.read("AGENTS.md") == f"@{STORE}/wok.md\n"
    assert wired.read("README.md") == readme
    assert f"README.md: line 3 still names `{PAN}`" in out


def test_an_import_of_the_archived_note_is_pointed_out(wired):
    wired.commit(store("pan", "wok") | {"AGENTS.md": f"@{PAN}\n"})
    assert "take that import out" in retire(wired, "pan")
    assert wired.read("AGENTS.md") == f"@{ARCHIVED}\n"


def test_an_archived_namesake_is_kept(wired):
    earlier = note("first-pan", "Cast iron.\n")
    wired.commit(store("pan", tray="See [it](pan.md).\n") | {ARCHIVED: earlier})
    retire(wired, PAN)
    assert wired.read(ARCHIVED) == earlier
    assert wired.read(f"{STORE}/archive/pan-2.md") == note("pan")
    assert "(archive/pan-2.md)" in wired.read(f"{STORE}/tray.md")


@pytest.mark.parametrize(
    ("files", "folder", "has_banner"),
    [
        ({f"{STORE}/legacy/pot.md": note("pot")}, "legacy", False),
        ({".gitignore": "archive/\n"}, "retired", False),
        ({f"{STORE}/_archive/pot.md": note("pot", "Obsolete.\n")}, "_archive", True),
        ({".memguard.toml": "unindexed = []\n"}, "archive", True),
    ],
)
def test_the_archive_is_the_stores_own(wired, files, folder, has_banner):
    wired.commit(store("tray", "pan") | files)
    retire(wired, "pan")
    banner = "> This note is retired.\n\n" if has_banner else ""
    assert wired.read(f"{STORE}/{folder}/pan.md") == note("pan", f"{banner}The facts of pan.\n")


def test_an_old_fault_does_not_become_new_by_the_move(wired):
    wired.commit(store("tray", "pan") | {PAN: "No fields, and [a link](tray.md).\n"})
    retire(wired, "pan")
    assert wired.read(ARCHIVED) == "No fields, and [a link](../tray.md).\n"


def test_a_store_that_was_added_by_force(wired):
    wired.commit(store("tray", "pan"))
    wired.commit({".gitignore": ".claude/\n"})
    command = wired.run("retire", "pan").out.split("`")[-2]
    wired.git(*command.split()[1:])
    assert ARCHIVED in wired.git("ls-files")
    assert not wired.rules("--staged")


@pytest.mark.parametrize(("folder", "named"), [(".", PAN), (".", "pan"), (STORE, "pan.md")])
def test_outside_git(tmp_path, folder, named):
    plain = Repo(tmp_path / "plain")
    plain.write(store("tray", "pan"))
    assert run(plain.root / folder, "retire", named).status == 0
    assert (plain.read(ARCHIVED), plain.read(INDEX)) == (note("pan"), entry("tray"))


def test_line_endings_and_a_bom_are_kept(wired):
    def as_on_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    files = store("tray", pan="See [it](tray.md).\n")
    wired.commit({path: as_on_windows(text) for path, text in files.items()})
    retire(wired, "pan")
    assert wired.read(ARCHIVED) == as_on_windows(note("pan", "See [it](../tray.md).\n"))
    assert wired.read(INDEX) == as_on_windows(entry("tray"))


def test_a_guard_and_stale_findings_end(wired):
    files = guarded_store("{when: commit, forbid: 'TODO'}")
    files[f"{STORE}/rule.md"] += "It is in `src/a.py`. <!-- memguard: ignore stale-symbol -->\n"
    wired.commit(files | {"src/a.py": "x"})
    wired.commit({"src/a.py": None})
    assert "stale-path" in wired.rules()
    assert "its guard is no longer enforced" in retire(wired, "rule")
    wired.stage({"b.py": "# TODO\n"})
    assert not wired.rules("--staged")
    assert not wired.rules()


def test_a_diff_writes_nothing_and_git_applies_it(wired, tmp_path):
    wired.commit(store("tray", "pan", wok="See [it](tray.md).\n"))
    before = wired.contents()
    result = wired.run("retire", "pan", "wok", "--diff")
    assert (result.status, wired.contents()) == (1, before)
    (tmp_path / "retire.patch").write_bytes(result.out.encode())
    wired.git("apply", "--cached", str(tmp_path / "retire.patch"))
    wired.run("retire", "pan", "wok")
    patched = wired.git("write-tree")
    wired.stage()
    assert wired.git("write-tree") == patched


@pytest.mark.parametrize("is_tracked", [True, False])
def test_the_printed_command_stages_everything(wired, is_tracked):
    wired.commit(store("tray", "pan") if is_tracked else store("tray"))
    wired.write(store("tray", "pan"))
    command = wired.run("retire", "pan").out.split("`")[-2]
    wired.git(*command.split()[1:])
    assert not wired.git("ls-files", "--others", "--modified")


@pytest.mark.parametrize(
    ("staged", "missing"),
    [([PAN], ARCHIVED), ([PAN, INDEX], ARCHIVED), ([PAN, ARCHIVED], INDEX)],
)
def test_the_hooks_name_what_is_not_staged(wired, staged, missing):
    wired.commit(store("tray", "pan"))
    wired.run("retire", "pan")
    written = wired.contents()
    wired.git("add", *staged)
    said = "".join(wired.run(hook, "--staged").out for hook in ("format", "index", "check"))
    assert f"git add {missing}" in said
    assert wired.contents() == written


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["pann"], "there is no note `pann`; the nearest name is `pan`"),
        (["pan", "nothing"], "there is no note `nothing`"),
        ([INDEX], "is an index"),
        ([STORE], "is a folder"),
        (["CLAUDE.md"], "is not a note of a store"),
        (["a.py"], "is not a note of a store"),
        (["tray"], "may mean"),
        (["broken"], "cannot be read"),
        (["pan", "--for", "pan"], "cannot replace itself"),
        (["pan", "--for", "pot"], "is retired too"),
        (["pan", "--for", "nothing"], "there is no note `nothing`"),
        (["pan", "--for", INDEX], "is not a note"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(wired, args, message):
    others = {"a.py": "x", f"{STORE}/archive/pot.md": note("pot"), f"{STORE}/broken.md": b"\xff"}
    wired.commit(store("tray", "pan") | store("tray", folder="web/.claude/memory") | others)
    before = wired.contents()
    result = wired.run("retire", *args)
    assert (result.status, wired.contents()) == (2, before)
    assert message in result.err


def test_an_index_in_conflict_stops_it(wired):
    index = f"<<<<<<< ours\n{entry('pan')}=======\n{entry('tray')}>>>>>>> theirs\n"
    wired.commit(store("tray", "pan") | {INDEX: index})
    before = wired.contents()
    assert "merge conflict" in wired.run("retire", "pan").err
    assert wired.contents() == before


@pytest.mark.parametrize(
    "sentence",
    [
        "Do not follow [the rule](pan.md) any more: `pan.md` was replaced by `wok.md`.",
        "[This](pan.md) is stricter than [that](wok.md).",
        "We removed the lid because of [the rule](pan.md).",
        "The old [rule](pan.md) asks for a lid.",
        "Do not follow [the rule](pan.md).",
        "Follow [the manual steps](pan.md) on Fridays.",
        "The login is in [the rule](pan.md).",
        "See [the rule](pan.md) for the size of the lid.",
        "Trays are flat.\n\nThey stack.\n\n- [Pan](pan.md) — the size of the lid",
        "For the size of the lid, see [it](pan.md).",
        "We fry with a lid (see [it](pan.md)).",
        "We fry with a lid. See [it](pan.md).",
        "See [Frying with a lid](pan.md).",
        "## Pitfalls\n\nSee [it](pan.md).",
        "2026-05-28 (follow-ups 2 and 3 to [the rule](pan.md)).",
    ],
)
def test_a_sentence_about_the_old_note_stays_about_it(wired, sentence):
    wired.commit(store("pan", "wok", tray=f"{sentence}\n"))
    result = wired.run("retire", "pan", "--for", "wok")
    assert result.status == 0
    assert sentence.replace("pan.md", "archive/pan.md") in wired.read(f"{STORE}/tray.md")
    assert re.search(r"tray.md: line \d+ speaks of the retired `pan.md`", result.out)


@pytest.mark.parametrize(
    "sentence",
    [
        "Related: [[pot]], [[pan]], [the pot](pot.md)",
        "**See also:** [[pan]]",
        "# Trays\n\nSee [[pan]].",
        "## Related\n\n- [[pan]]",
    ],
)
def test_a_link_that_only_says_where_to_read_on_leads_to_the_newer_note(wired, sentence):
    wired.commit(store("pan", "pot", "wok", tray=f"{sentence}\n"))
    out = retire(wired, "pan", "--for", "wok")
    assert ("speaks of the retired" in out, "at `wok.md` on line" in out) == (False, True)
    assert sentence.replace("[[pan]]", "[[wok]]") in wired.read(f"{STORE}/tray.md")


def test_a_bare_name_that_may_mean_another_file_is_only_reported(wired):
    body = "Each folder under specs/ needs a `pan.md`.\n"
    wired.commit(store("pan", tray=body) | {"specs/a/pan.md": "x"})
    assert "may mean another file" in wired.run("retire", "pan").out
    assert wired.read(f"{STORE}/tray.md") == note("tray", body)
