import pytest

from tests.support import INDEX, STORE, entry, note, store

OVEN = {f"{STORE}/oven.md": note("oven", description="Preheat first")}


def indexed(repo, files, *flags):
    repo.write(files)
    result = repo.run("index", *flags)
    assert result.status == 0, result
    once = repo.contents()
    repo.run("index", *flags)
    assert repo.contents() == once
    return repo.read(INDEX)


@pytest.mark.parametrize(
    ("index", "added"),
    [
        ("- [Tray](tray.md) — hot\n", "- [Oven](oven.md) — Preheat first\n"),
        ("* **[Tray](./tray.md)**: hot\n", "* **[Oven](./oven.md)**: Preheat first\n"),
        ("- [tray.md](tray.md) - hot\n", "- [oven.md](oven.md) - Preheat first\n"),
        ("- `tray.md` — hot\n", "- `oven.md` — Preheat first\n"),
        ("- [Tray](tray.md) — hot\r\n", "- [Oven](oven.md) — Preheat first\r\n"),
        (
            "- [Tray](tray.md) — hot\n  and wrapped\n  - child\n",
            "- [Oven](oven.md) — Preheat first\n",
        ),
        (
            "| File | Type | About |\n|---|---|---|\n| [tray.md](tray.md) | reference | hot |\n",
            "| [oven.md](oven.md) | reference | Preheat first |\n",
        ),
    ],
)
def test_a_new_line_looks_like_its_neighbours(repo, index, added):
    assert indexed(repo, store("tray") | OVEN | {INDEX: index}) == index + added


def test_a_loose_list_stays_loose(repo):
    index = f"{entry('tray')}\n{entry('pan')}"
    added = "\n- [Oven](oven.md) — Preheat first\n"
    assert indexed(repo, store("tray", "pan") | OVEN | {INDEX: index}) == index + added


def test_a_new_line_looks_like_those_of_its_own_section(repo):
    feedback = {f"{STORE}/{name}.md": note(name, type="feedback") for name in ("ask", "wait")}
    index = f"## Feedback\n{entry('ask')}{entry('wait')}\n## References\n* [Tray](tray.md) — hot\n"
    added = "* [Oven](oven.md) — Preheat first\n"
    assert indexed(repo, store("tray") | feedback | OVEN | {INDEX: index}) == index + added


def test_an_index_is_created(repo):
    assert indexed(repo, OVEN) == "# Memory\n\n- [Oven](oven.md) — Preheat first\n"


def test_a_note_goes_to_the_section_of_its_type(repo):
    files = store("tray") | OVEN | {f"{STORE}/ask.md": note("ask", type="feedback")}
    files[f"{STORE}/rye.md"] = note("rye", description="We sell rye", type="project")
    files[INDEX] = f"## References\n{entry('tray')}\n## Feedback\n{entry('ask')}"
    assert indexed(repo, files) == (
        f"## References\n{entry('tray')}- [Oven](oven.md) — Preheat first\n\n"
        f"## Feedback\n{entry('ask')}\n## Project\n\n- [Rye](rye.md) — We sell rye\n"
    )


def test_a_note_goes_to_the_section_of_its_topic_and_never_to_the_archive(repo):
    files = store("deploy-keys", "redis-port", "redis-old") | {
        f"{STORE}/redis-ttl.md": note("redis-ttl")
    }
    files[INDEX] = (
        f"## Archive\n{entry('redis-old')}\n## Cache\n{entry('redis-port')}\n## "
        f"Ops\n{entry('deploy-keys')}"
    )
    assert "about redis-port\n- [Redis ttl](redis-ttl.md)" in indexed(repo, files)


def test_a_type_in_the_title_draws_no_note_away_from_its_topic(repo):
    files = store("redis-port") | {f"{STORE}/redis-ttl.md": note("redis-ttl", type="project")}
    files[INDEX] = f"# Project Memory\n\n## Redis\n{entry('redis-port')}"
    assert indexed(repo, files).startswith(f"{files[INDEX]}- [Redis ttl]")


@pytest.mark.parametrize(
    "name", ["my note", "100%", "a#b", "[draft] (1)", "-rf", "größe", "gro\u0308sse", "a&b"]
)
def test_any_file_name_gets_a_link_that_works(wired, name):
    indexed(wired, store("tray") | {f"{STORE}/{name}.md": note("odd")})
    assert wired.rules() == {"note-untracked"}


def test_a_hook_fits_the_entry_budget_and_lists_no_other_note(repo):
    description = "See [tray](tray.md), `tray.md` and [[tray]]. " + "Preheat it well " * 30
    files = {f"{STORE}/oven.md": note("oven", description=description.strip())}
    line = indexed(repo, store("tray") | files).splitlines()[-1]
    assert line.startswith("- [Oven](oven.md) — See tray, tray.md and tray. Preheat")
    assert line.endswith("…")
    assert 180 < len(line) <= 200


def test_a_full_index_takes_rules_of_conduct_first_and_says_what_did_not_fit(repo):
    repo.write(store(*(f"n{number}" for number in range(199))) | OVEN)
    repo.write({f"{STORE}/zeal.md": note("zeal", type="feedback")})
    assert [finding["fixable"] for finding in repo.findings("note-unindexed")] == [False, True]
    result = repo.run("index")
    assert "did not fit: `oven.md`" in result.out
    assert "(zeal.md)" in repo.read(INDEX)
    assert repo.report()["stores"][0]["index"]["lines"] == 200


@pytest.mark.parametrize("command", [["index"], ["index", "--rebuild"], ["fix"]])
def test_prose_survives(repo, command):
    repo.write(OVEN | {INDEX: "- Staging resets on Mondays\n"})
    result = repo.run(*command)
    assert repo.read(INDEX).startswith("- Staging resets on Mondays\n")
    assert ("oven.md" in repo.read(INDEX)) == ("--rebuild" in command)
    assert ("index --rebuild" in result.out) != ("--rebuild" in command)


def test_delisted_notes_come_back_only_with_all(wired):
    names = [f"n{number}" for number in range(31)]
    wired.commit(store(*names))
    wired.commit({INDEX: entry("n0")})
    assert len(wired.findings("note-delisted")) == 30
    assert indexed(wired, {}) == entry("n0")
    assert indexed(wired, {}, "--all").count("\n") == 31


def test_ignored_and_archived_notes_stay_out(repo):
    files = (
        store("tray") | OVEN | {".gitignore": "oven.md\n", f"{STORE}/archive/old.md": note("old")}
    )
    assert indexed(repo, files, "--all") == entry("tray")


def test_a_renamed_note_is_followed_everywhere(repo):
    links = "See [it](./oven.md#heat), [oven.md](oven.md) and [ref].\n\n[ref]: oven.md\n"
    repo.commit(store("oven", tray=links))
    repo.git("mv", f"{STORE}/oven.md", f"{STORE}/stove.md")
    repo.commit()
    repo.git("mv", f"{STORE}/stove.md", f"{STORE}/the range.md")
    assert indexed(repo, {}) == entry("oven").replace("oven.md", "the%20range.md") + entry("tray")
    assert repo.read(f"{STORE}/tray.md").endswith(
        "[it](./the%20range.md#heat), [the range.md](the%20range.md) and [ref].\n\n[ref]: "
        "the%20range.md\n"
    )


def test_an_opposite_note_is_no_rename(repo):
    body = "Install every package of this repository with {}, as the lock file asks.\n" * 5
    repo.commit(store("tray", **{"use-npm": body.format(*["npm"] * 5)}))
    repo.stage(
        {
            f"{STORE}/use-npm.md": None,
            f"{STORE}/use-pnpm.md": note("use-pnpm", body.format(*["pnpm"] * 5)),
        }
    )
    result = repo.run("index", "--staged")
    assert "about use-npm" in result.out
    assert "use-npm" not in repo.read(INDEX)
    assert "(use-pnpm.md) — What we know about use-pnpm" in repo.read(INDEX)


@pytest.mark.parametrize(
    "line",
    [
        "- [Oven](oven.md) · [Tray](tray.md)\n",
        "- The fuse blows when both ovens run, see [why](oven.md)\n",
        "- [Oven](oven.md) — manual at https://example.com/oven\n",
        "- [Oven](oven.md) — hot\n  - and the fuse is in the hall\n",
    ],
)
def test_a_line_that_says_more_than_its_deleted_note_stays(repo, line):
    repo.commit(store("oven", "tray") | {INDEX: entry("tray") + line})
    assert indexed(repo, {f"{STORE}/oven.md": None}) == entry("tray") + line


def test_an_entry_whose_note_was_never_committed_stays_and_is_never_repointed(repo):
    repo.commit(store("ovens") | {INDEX: entry("ovens") + entry("oven")})
    assert indexed(repo, {}) == entry("ovens") + entry("oven")
    assert "never committed" in repo.findings("index-dead-link")[0]["message"]


def test_a_namesake_in_another_folder_is_suggested(repo):
    repo.commit({INDEX: entry("oven"), f"{STORE}/kitchen/oven.md": note("oven")})
    [finding] = repo.findings("index-dead-link")
    assert finding["message"] == "`oven.md` is not there, but `kitchen/oven.md` is"
    assert entry("oven") in indexed(repo, {})


def test_only_exact_twins_go(repo):
    index = f"## A\n\n{entry('oven')}\n## B\n\n{entry('oven')}{entry('oven', 'other words')}"
    assert indexed(repo, store("oven") | {INDEX: index}) == index.replace(
        "B\n\n" + entry("oven"), "B\n\n"
    )
    assert [finding["fixable"] for finding in repo.findings("index-duplicate")] == [False]


@pytest.mark.parametrize("is_committed", [False, True])
def test_only_a_hook_that_was_the_description_is_refreshed(repo, is_committed):
    repo.commit(store("tray") | OVEN | {INDEX: entry("oven", "Preheat first") + entry("tray")})
    repo.write(
        {f"{STORE}/{name}.md": note(name, description="New words") for name in ("oven", "tray")}
    )
    if is_committed:
        repo.commit()
    assert "`Preheat first`" in repo.run("index").out
    assert repo.read(INDEX) == entry("oven", "New words") + entry("tray")


def test_rebuild_groups_by_type_and_keeps_all_text(repo):
    files = store("tray", "oven") | {f"{STORE}/ask.md": note("ask", type="feedback")}
    files[INDEX] = (
        f"# Memory\n\nRead me.\n\n{entry('tray')}  - child\n{entry('ask')}- A fact\n{entry('oven')}"
    )
    assert indexed(repo, files, "--rebuild") == (
        f"# Memory\n\nRead me.\n\n- A fact\n\n## Feedback\n\n{entry('ask')}\n"
        f"## Reference\n\n{entry('oven')}{entry('tray')}  - child\n"
    )


@pytest.mark.parametrize(
    ("heading", "stays"),
    [("User & Preferences", True), ("User preferences", True), ("User", False)],
)
def test_rebuild_leaves_feedback_under_a_heading_of_preferences(repo, heading, stays):
    files = store("tray") | {f"{STORE}/ask.md": note("ask", type="feedback")}
    files[INDEX] = f"## {heading}\n{entry('ask')}{entry('tray')}"
    text = indexed(repo, files, "--rebuild")
    assert (text == files[INDEX]) == stays
    assert text.endswith(f"## Reference\n\n{entry('tray')}") != stays


def test_sorted_order_moves_only_new_lines_in_a_scope(repo):
    repo.commit(store("pan", "tray", "ash") | {".memguard.toml": 'order = "sorted"\n'})
    repo.stage(OVEN)
    repo.run("index", "--staged")
    assert [line[3:6] for line in repo.read(INDEX).splitlines()] == ["Ove", "Pan", "Tra", "Ash"]
    assert [line[3:6] for line in indexed(repo, {}).splitlines()] == ["Ash", "Ove", "Pan", "Tra"]


def test_a_note_in_a_sub_index_is_not_listed_again(repo):
    files = store("tray") | OVEN | {f"{STORE}/kitchen.md": f"# Kitchen\n\n{entry('oven')}"}
    files[INDEX] = entry("tray") + "\n## [Kitchen](kitchen.md)\n"
    assert indexed(repo, files) == files[INDEX]


def test_an_open_fence_gets_no_entries(repo):
    repo.write(OVEN | {INDEX: "# Memory\n\n```\n"})
    assert "open code fence" in repo.run("index").out
    assert repo.read(INDEX) == "# Memory\n\n```\n"


def test_fix_takes_only_the_named_rule(repo):
    repo.write(store("tray") | {f"{STORE}/oven.md": note("oven", "Text ", description="a: b")})
    repo.run("fix", "--rule", "note-unindexed")
    assert "oven.md" in repo.read(INDEX)
    assert repo.read(f"{STORE}/oven.md") == note("oven", "Text ", description="a: b")


def test_an_entry_that_names_its_note_in_code(wired):
    index = "- `oven.md` — hot\n- `tray.md` — flat\n- `CONTRIBUTING.md` — was never a note\n"
    wired.commit(store("oven", "tray") | {INDEX: index})
    wired.git("mv", f"{STORE}/tray.md", f"{STORE}/pan.md")
    wired.commit({f"{STORE}/oven.md": None})
    assert [finding["reference"] for finding in wired.findings("index-dead-link")] == [
        "oven.md",
        "tray.md",
    ]
    assert not wired.findings("stale-path")
    assert indexed(wired, {}) == index.partition("\n")[2].replace("tray", "pan")


TRAY, PAN, NEW = entry("tray"), entry("pan"), entry("oven", "Preheat first")


@pytest.mark.parametrize(
    "expected",
    [
        f"## Given up (do not do)\n{PAN}\n## Kitchen\n{TRAY}{NEW}",
        f"{TRAY}{NEW}\n<details>\n<summary>Old</summary>\n{PAN}</details>\n",
        f"{TRAY}{NEW}\nOnly in the summer:\n\n{PAN}",
        f"{TRAY}{NEW}**Obsolete**\n{PAN}",
        f"{TRAY}- Obsolete\n  {PAN}{NEW}",
        f"## Archive\n### Reference\n{PAN}\n## Kitchen\n{TRAY}{NEW}",
        f"## Legacy oven rules\n{PAN}{NEW}\n## Kitchen\n{TRAY}",
    ],
)
def test_a_new_entry_comes_under_no_words_that_were_not_meant_for_it(repo, expected):
    files = store("tray", "pan") | OVEN | {INDEX: expected.replace(NEW, "")}
    assert indexed(repo, files) == expected


@pytest.mark.parametrize(
    ("index", "heading"),
    [
        (f"# Memory\n\n## Obsolete\n\n{TRAY}", "## Notes"),
        (f"# Memory\n\n# Archive\n\n{TRAY}", "# Notes"),
        (f"Do not follow these:\n\n{TRAY}", "## Notes"),
        (f"Only in the summer:\n\n{TRAY}", "## Notes"),
        (f"# To bake\n\n1. {TRAY[2:]}", "## Notes"),
    ],
)
def test_a_new_section_takes_what_no_other_may(repo, index, heading):
    assert indexed(repo, store("tray") | OVEN | {INDEX: index}) == f"{index}\n{heading}\n\n{NEW}"


def test_the_first_entry_goes_below_an_introduction_and_its_comment(repo):
    index = "# Memory\n\nSee [the guide](guide.md).\n\n<!-- Entries go here. -->\n"
    assert indexed(repo, store("guide") | OVEN | {INDEX: index}) == f"{index}\n{NEW}"


@pytest.mark.parametrize("command", [["index"], ["fix", "--fold"]])
def test_an_index_that_calls_itself_retired_gets_no_entry(repo, command):
    repo.write(store("tray") | OVEN | {INDEX: f"# Memory (retired)\n\n{TRAY}"})
    assert "title says that it is retired" in repo.run(*command).out
    assert "oven" not in repo.read(INDEX)


def test_a_note_without_a_type_is_not_filed_under_one(repo):
    files = store("tray") | {INDEX: f"## Reference\n{TRAY}", f"{STORE}/oven.md": "Hot.\n"}
    assert indexed(repo, files).startswith(f"## Reference\n{TRAY}\n## Other\n\n- [Oven]")


def test_a_sub_index_that_is_linked_as_retired_gets_no_entry(repo):
    index = f"{TRAY}\n## Obsolete\n\n- [Ovens](ovens.md)\n"
    files = store("tray", "pan") | OVEN | {INDEX: index, f"{STORE}/ovens.md": f"# Oven\n\n{PAN}"}
    assert indexed(repo, files).startswith(TRAY + NEW)


@pytest.mark.parametrize(
    "index",
    [
        f"1. {TRAY[2:]}2. {PAN[2:]}",
        f"{TRAY}Never:\n{PAN}",
        f"{TRAY}- Then, later\n{PAN}",
        f"<!-- memguard: ignore entry-long -->\n{TRAY}{PAN}",
    ],
)
def test_sorting_moves_no_step_and_passes_no_text(repo, index):
    files = store("tray", "pan") | {INDEX: index, ".memguard.toml": 'order = "sorted"\n'}
    assert indexed(repo, files) == index


@pytest.mark.parametrize(
    "label", ["## Obsolete\n\n", "## Staging only\n\n", "Never:\n", "## Old\n\n### Reference\n\n"]
)
def test_rebuild_sorts_labelled_entries_where_they_are(repo, label):
    files = store("tray", "pan") | {INDEX: f"# Memory\n\n{label}{TRAY}{PAN}"}
    assert indexed(repo, files, "--rebuild") == f"# Memory\n\n{label}{PAN}{TRAY}"


@pytest.mark.parametrize(
    "index",
    [
        f"## Obsolete\n{TRAY}## Kitchen\n{TRAY}",
        f"On Mondays:\n{TRAY}\nOn Fridays:\n{TRAY}",
        f"1. {TRAY[2:]}2. Wait\n3. {TRAY[2:]}",
    ],
)
def test_the_same_words_in_another_context_are_no_twin(repo, index):
    assert indexed(repo, store("tray") | {INDEX: index}) == index


def test_the_last_entry_under_a_lead_in_can_be_dropped(repo):
    repo.commit(store("tray", "pan") | {INDEX: f"Mondays:\n\n{PAN}\nFridays:\n\n{TRAY}"})
    assert indexed(repo, {f"{STORE}/pan.md": None}) == f"Mondays:\n\nFridays:\n\n{TRAY}"


@pytest.mark.parametrize(
    ("index", "reason"),
    [
        (f"{PAN}  - Never on Fridays\n{TRAY}", "more lines belong to it"),
        (f"<!-- memguard: ignore stale-path -->\n{PAN}{TRAY}", "would pass to the next line"),
    ],
)
def test_an_entry_that_cannot_go_alone_stays_and_is_told(repo, index, reason):
    repo.commit(store("tray", "pan") | {INDEX: index})
    repo.commit({f"{STORE}/pan.md": None})
    assert reason in repo.run("index").out
    assert repo.read(INDEX) == index


def test_it_is_told_that_an_index_in_conflict_got_no_entry(repo):
    repo.write(store("tray", "pan") | {INDEX: f"<<<<<<< a\n{TRAY}=======\n>>>>>>> b\n"})
    assert "got no entries, as it has a merge conflict" in repo.run("index").out


@pytest.mark.parametrize(
    ("heading", "notes"),
    [("# Always install with pnpm", 2), ("# Backend", 1), ("# Build system index", 1)],
)
def test_a_heading_alone_is_a_note_if_it_makes_a_claim(repo, heading, notes):
    repo.commit(store("tray", "pan") | {f"{STORE}/pan.md": f"{heading}\n"})
    assert repo.report()["stores"][0]["notes"] == notes


def test_an_error_that_the_index_had_already_does_not_stop_an_edit(repo):
    index = entry("oven").replace("\n", " \n") + entry("tray")
    repo.commit(store("oven", "tray") | {INDEX: index, ".memguard.toml": "[budget]\nlines = 1\n"})
    assert "budget-exceeded" in repo.rules()
    repo.run("format")
    assert repo.read(INDEX) == entry("oven") + entry("tray")


@pytest.mark.parametrize("start", ["", "# Memory\n", "# Memory\n\n## Notes\n"])
def test_the_first_entries_of_an_index_take_one_line_each(wired, start):
    wired.commit(store("oven", "pan", "tray") | {INDEX: start})
    assert wired.run("index").status == 0
    entries = wired.read(INDEX).removeprefix(start).lstrip("\n").splitlines()
    assert [line[:3] for line in entries] == ["- ["] * 3
