import re
from collections import Counter

import pytest

from tests.support import INDEX, STORE, entry, note, store

NAMES = [f"n{number}" for number in range(240)]
BUDGET_OR_INDEX = {
    "budget-exceeded",
    "budget-near",
    "note-unindexed",
    "note-delisted",
    "index-dead-link",
    "index-duplicate",
}


def lines(repo):
    texts = (text.decode() for path, text in repo.contents().items() if path.startswith(STORE))
    return Counter(line for text in texts for line in text.splitlines() if line.strip())


def folded(repo):
    """Folds, checks every promise, and gives the notes that the top index still links."""
    before = lines(repo)
    assert repo.run("fix", "--fold").status == 0
    assert not before - lines(repo)
    assert not repo.rules() & BUDGET_OR_INDEX
    index = repo.report()["stores"][0]["index"]
    assert max(index["lines"] / index["max_lines"], index["units"] / index["max_units"]) <= 0.7
    for path, text in repo.contents().items():
        if "MEMORY-" in path:
            assert text.count(b"\n") <= index["max_lines"]
    once = repo.contents()
    repo.run("fix", "--fold")
    assert repo.contents() == once
    return set(re.findall(r"\]\((?!MEMORY-)(.*?)\.md\)", repo.read(INDEX)))


def test_nothing_folds_without_the_flag(repo):
    repo.commit(store(*NAMES))
    assert "fix --fold" in repo.run("fix").out
    assert repo.git("status", "--short") == ""


def test_no_entry_leaves_for_an_ignored_file_and_folding_is_not_advised_again(repo):
    repo.commit(
        store(*NAMES) | {".gitignore": f"{STORE}/MEMORY-*\n", f"{STORE}/pan.md": note("pan")}
    )
    status, out, _ = repo.run("fix", "--fold")
    assert (status, "git would ignore" in out, "--fold" in out) == (1, True, False)
    assert repo.git("status", "--short", "--ignored") == ""


def test_pinned_then_conduct_then_recent_notes_stay_on_top(repo):
    files = store(*NAMES)
    files[f"{STORE}/n0.md"] = note("n0").replace("  type:", "  memguard: {pin: true}\n  type:")
    files[f"{STORE}/n1.md"] = note("n1", type="user")
    files[f"{STORE}/n3.md"] = note("n3").replace(
        "  type:", "  modified: 2025-06-01T00:00:00Z\n  type:"
    )
    repo.commit(files, date="2025-01-01T00:00:00Z")
    repo.commit({f"{STORE}/n2.md": note("n2", "Edited.\n")}, date="2025-02-01T00:00:00Z")
    top = folded(repo)
    assert {"n0", "n1", "n2", "n3", "n239"} <= top
    assert "n4" not in top


def test_one_more_note_moves_one_entry_to_the_same_sub_index(repo):
    repo.commit(store(*NAMES))
    top, files = folded(repo), set(repo.contents())
    repo.commit()
    repo.write({f"{STORE}/new.md": note("new")})
    assert len(top ^ folded(repo)) == 2
    assert set(repo.contents()) - files == {f"{STORE}/new.md"}


def test_each_section_ends_with_a_line_that_says_what_its_sub_index_holds(repo):
    names = {
        "Cache": [f"redis-{n}" for n in range(120)],
        "Release": [f"deploy-{n}" for n in range(120)],
    }
    index = "".join(
        f"## {title}\n\n{''.join(map(entry, group))}\n" for title, group in names.items()
    )
    repo.commit(store(*names["Cache"], *names["Release"]) | {INDEX: index})
    folded(repo)
    cache = repo.read(INDEX).partition("\n\n## Release")[0].splitlines()[-1]
    assert cache.startswith("- [More: Cache](MEMORY-cache.md) — Includes “Redis 0”, ")


def test_the_link_to_a_small_sub_index_names_all_its_entries(repo):
    repo.commit(store(*NAMES[:8]) | {".memguard.toml": "[budget]\nlines = 10\n"})
    repo.run("fix", "--fold")
    assert repo.read(INDEX).endswith("Includes “N0” and “N1”\n")


def test_an_index_with_too_many_characters_loses_no_more_than_it_must(repo):
    index = "".join(entry(name, "the fuse blows " * 7 + name) for name in NAMES[:30])
    repo.commit(store(*NAMES[:30]) | {INDEX: index, ".memguard.toml": "[budget]\nunits = 3000\n"})
    assert len(folded(repo)) >= 12


def test_prose_and_long_bullets_become_notes(repo):
    essays = "".join(
        f"- Lesson {n}: {'the fuse blows when both ovens run; ' * 20}\n" for n in range(50)
    )
    prose = "See [the tray](tray.md) before you bake.\n" + "More prose.\n" * 120
    repo.commit(
        store("oven", "tray")
        | {INDEX: f"# Memory\n\n{entry('oven')}{essays}\n## Prose\n\n{prose}".replace("; \n", "\n")}
    )
    folded(repo)
    assert "description: " in repo.read(f"{STORE}/lesson-10.md")
    assert not repo.rules() & {"field-missing", "front-matter-invalid"}


def test_it_lists_the_notes_that_did_not_fit(repo):
    repo.commit(store(*NAMES) | {INDEX: "".join(map(entry, NAMES[:200]))})
    folded(repo)
    assert sum(count for line, count in lines(repo).items() if "(n239.md)" in line) == 1


def test_crlf_and_japanese(repo):
    index = "".join(entry(name, "予熱" * 100) for name in NAMES).replace("\n", "\r\n")
    repo.commit(store(*NAMES) | {INDEX: index})
    folded(repo)
    sub_indexes = [text for path, text in repo.contents().items() if "MEMORY-" in path]
    assert sub_indexes
    assert all(text.count(b"\n") == text.count(b"\r\n") for text in sub_indexes)


def test_very_many_sections_go_whole(repo):
    index = "# Memory\n\n" + "".join(f"## Topic {name}\n\n{entry(name)}\n" for name in NAMES)
    repo.commit(store(*NAMES) | {INDEX: index})
    folded(repo)
    assert f"## Topic n0\n\n{entry('n0')}" in repo.read(f"{STORE}/MEMORY-more.md")


@pytest.mark.parametrize(("budget", "nests"), [(60, False), (14, True)])
def test_sub_indexes_nest_only_when_they_must(repo, budget, nests):
    repo.commit(store(*NAMES) | {".memguard.toml": f"[budget]\nlines = {budget}\n"})
    folded(repo)
    below = (text for path, text in repo.contents().items() if "MEMORY-" in path)
    assert any(b"](MEMORY-" in text for text in below) == nests


def test_an_index_of_pinned_notes_says_why_it_stays(repo):
    pinned = {
        path: text.replace("  type:", "  memguard: {pin: true}\n  type:")
        for path, text in store(*NAMES).items()
    }
    repo.commit(pinned)
    assert "stays over budget" in repo.run("fix", "--fold").out
    assert repo.git("status", "--short") == ""


def test_sections_below_blank_first_lines(repo):
    index = "\n" + "".join(f"## Topic {name}\n{entry(name)}" for name in NAMES)
    repo.commit(store(*NAMES) | {INDEX: index})
    assert folded(repo)


FEW = NAMES[:30]
SMALL_BUDGET = {".memguard.toml": "[budget]\nlines = 30\n"}
FEW_ENTRIES = "".join(map(entry, FEW))


def sub_indexes(repo):
    return [text.decode() for path, text in repo.contents().items() if "MEMORY-" in path]


@pytest.mark.parametrize(
    ("above", "line", "below"),
    [
        ("Do not follow these:\n\n", "- [{0}]({0}.md)\n", ""),
        ("## Staging\n\n### Ovens\n\n**At night**\n\n", "- [{0}]({0}.md)\n", ""),
        ("<details><summary>Old</summary>\n\n", "- [{0}]({0}.md)\n", "\n</details>\n"),
        ("| Note | About |\n|---|---|\n", "| [{0}]({0}.md) | it |\n", ""),
        ("- Only on staging\n", "  - [{0}]({0}.md)\n", ""),
    ],
)
def test_entries_take_their_context_along(repo, above, line, below):
    index = "# Memory\n\n" + above + "".join(map(line.format, FEW)) + below
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: index})
    folded(repo)
    [text] = sub_indexes(repo)
    assert above + line.format("n0") in text
    assert text.endswith(below)
    assert above in repo.read(INDEX).partition("MEMORY-")[0]


def test_numbered_steps_move_whole_or_stay(repo):
    steps = [f"{number}. {entry(name)[2:]}" for number, name in enumerate(FEW, 1)]
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: "# Steps\n\n" + "".join(steps)})
    assert "stays over budget" in repo.run("fix", "--fold").out
    assert "".join(steps) in repo.read(INDEX)
    repo.commit({INDEX: "".join([*steps[:12], "\n## Rest\n", *map(entry, FEW[12:])])})
    folded(repo)
    assert "".join(steps[:12]) in "".join(sub_indexes(repo))


def test_a_link_definition_goes_where_it_is_used(repo):
    index = "".join(f"- [{name}][{name}] — see [manual]\n" for name in FEW) + "\n"
    index += "".join(f"[{name}]: {name}.md\n" for name in FEW) + "[manual]: https://example.com\n"
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: index})
    folded(repo)
    for text in (repo.read(INDEX), *sub_indexes(repo)):
        defined = set(re.findall(r"(?m)^\[(\w+)\]:", text))
        assert defined == {"manual", *re.findall(r"\]\[(\w+)\]", text)}


@pytest.mark.parametrize("text", ["", "\n## Baking\n\n" + "Some prose.\n" * 12])
def test_a_fold_that_was_killed_can_be_run_again(repo, text):
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: FEW_ENTRIES + text})
    folded(repo)
    files = repo.contents().keys()
    repo.write({INDEX: FEW_ENTRIES + text})
    repo.run("fix", "--fold")
    assert repo.contents().keys() == files
    assert not repo.rules() & BUDGET_OR_INDEX


@pytest.mark.parametrize("text", ["Ovens", "Always let the dough rest for an hour"])
def test_the_files_of_a_fold_bring_no_findings(wired, text):
    index = f"{FEW_ENTRIES}\n## Feedback\n\n" + f"{text}\n\n" * 8
    instructions = wired.read("CLAUDE.md") + f"## Feedback\n\n{text}\n{text}\n"
    wired.commit(store(*FEW) | SMALL_BUDGET | {INDEX: index, "CLAUDE.md": instructions})
    before = wired.contents().keys()
    folded(wired)
    wired.commit()
    assert len(wired.contents().keys() - before) == 2
    assert {finding["path"] for finding in wired.report()["findings"]} <= before


def test_a_sub_index_with_a_title_of_its_own_is_extended(repo):
    mark = "<!-- Part of MEMORY.md, moved here by memguard. -->"
    index = f"# Memory\n\n## Cache\n\n{FEW_ENTRIES}- [More: Cache](MEMORY-cache.md) — oven\n"
    files = {INDEX: index, f"{STORE}/MEMORY-cache.md": f"{mark}\n# Cache\n\n{entry('oven')}"}
    repo.commit(store(*FEW, "oven") | SMALL_BUDGET | files)
    folded(repo)
    [text] = sub_indexes(repo)
    assert entry("oven") + entry("n0") in text


def test_an_import_stays_where_the_client_follows_it(wired):
    text = "".join(f"Paragraph {number} says a thing.\n\n" for number in range(120))
    index = f"{entry('oven')}\n@../../docs/style.md\n\n{text}"
    wired.commit(store("oven") | {"docs/style.md": "Be brief.\n", INDEX: index})
    folded(wired)
    assert "\n@../../docs/style.md\n" in wired.read(INDEX)


def test_a_name_that_is_gone_is_no_news_in_the_files_of_a_fold(wired):
    facts = [f"- Part {word}: `bake_bread()` {'takes a while, ' * 30}really.\n" for word in "AB"]
    budget = {".memguard.toml": "[budget]\nunits = 1000\n"}
    source = {"oven.py": "def bake_bread():\n    pass\n"}
    wired.commit(store("oven") | budget | source | {INDEX: entry("oven") + "".join(facts)})
    wired.commit({"oven.py": "pass\n"})
    assert len(wired.findings("stale-symbol")) == 1
    folded(wired)
    wired.stage()
    places = [finding["path"] for finding in wired.findings("stale-symbol")]
    assert places == [INDEX, f"{STORE}/part-a.md", f"{STORE}/part-b.md"]
    assert not wired.rules("--staged")


def test_a_fold_says_why_it_leaves_an_index_alone(repo):
    files = store(*NAMES)
    files[INDEX] += "<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n"
    repo.commit(files)
    assert "not folded, as it has a merge conflict" in repo.run("fix", "--fold").out


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("- **[Top priority]** [Oven](oven.md)\n", True),
        ("- **[최우선]** [Oven](oven.md)\n", True),
        ("- ⭐ [Oven](oven.md)\n", True),
        ("- [Oven](oven.md) — IMPORTANT: preheat it\n", True),
        ("- [Oven](oven.md) — an important client asked for it\n", False),
        ("- ⭐ ~~[Oven](oven.md)~~\n", False),
    ],
)
def test_an_entry_that_the_index_stresses_stays_on_top(repo, line, stays):
    repo.commit(store("oven", *FEW) | SMALL_BUDGET | {INDEX: line + FEW_ENTRIES})
    assert ("oven" in folded(repo)) == stays


def bullets(word, count):
    return "".join(f"- {word} number {number} holds\n" for number in range(count))


@pytest.mark.parametrize(
    ("heading", "stays"),
    [
        ("Standing rules", True),
        ("Gotchas (read before editing)", True),
        ("Kitchen rules", True),
        ("★ This week", True),
        ("Kitchen", False),
        ("Promoted to .claude/rules/", False),
        ("Obsolete rules", False),
    ],
)
def test_rules_stay_while_other_lines_can_make_room(repo, heading, stays):
    index = f"## {heading}\n{bullets('Point', 10)}\n## Notes\n{FEW_ENTRIES}"
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: index})
    folded(repo)
    assert (bullets("Point", 10) in repo.read(INDEX)) == stays


def test_of_two_stressed_texts_the_larger_goes_first(repo):
    index = f"## ★ Today\n{bullets('Task', 14)}\n## ★ Last week\n{bullets('Fact', 10)}"
    repo.commit(store("oven") | SMALL_BUDGET | {INDEX: f"{entry('oven')}\n{index}"})
    assert "oven" in folded(repo)
    assert bullets("Fact", 10) in repo.read(INDEX)


def test_a_little_text_stays_while_entries_can_make_room(repo):
    index = f"## Kitchen\n{bullets('Point', 4)}\n## Notes\n{FEW_ENTRIES}"
    repo.commit(store(*FEW) | SMALL_BUDGET | {INDEX: index})
    folded(repo)
    assert bullets("Point", 4) in repo.read(INDEX)


def test_where_entries_cannot_make_room_the_text_goes_and_they_stay(repo):
    text = "".join(f"## Topic {word}\n{bullets(word, 5)}" for word in ("Rye", "Oat", "Nut", "Fig"))
    repo.commit(store(*FEW[:6]) | SMALL_BUDGET | {INDEX: "".join(map(entry, FEW[:6])) + text})
    assert folded(repo) >= set(FEW[:6])


def test_rules_that_cannot_fit_push_no_entry_out(repo):
    index = f"## Notes\n{''.join(map(entry, FEW[:5]))}\n## Hard rules\n{bullets('Point', 40)}"
    repo.commit(store(*FEW[:5]) | SMALL_BUDGET | {INDEX: index})
    assert folded(repo) >= set(FEW[:5])


def test_the_name_of_an_ignored_symlink_is_taken(repo):
    repo.commit(store(*NAMES))
    name = re.search(r"\+\+\+ b/(.*MEMORY-.*)", repo.run("fix", "--fold", "--diff").out)[1]
    repo.commit({".gitignore": f"{name}\n"})
    (repo.root / name).symlink_to("n0.md")
    assert repo.run("fix", "--fold").status == 0
    assert (repo.read(name), repo.rules() & BUDGET_OR_INDEX) == (note("n0"), set())


def test_a_sub_index_with_other_labels_is_not_extended(repo):
    mark = "<!-- Part of MEMORY.md, moved here by memguard. -->"
    index = f"{FEW_ENTRIES}- [More: Cache](MEMORY-cache.md) — oven\n"
    cache = f"{mark}\n## Only for the cache\n\n{entry('oven')}"
    files = {INDEX: index, f"{STORE}/MEMORY-cache.md": cache}
    repo.commit(store(*FEW, "oven") | SMALL_BUDGET | files)
    assert "n0" not in folded(repo)
    assert repo.read(f"{STORE}/MEMORY-cache.md") == cache


def test_a_sub_index_that_has_lost_its_entries_does_not_stop_a_fold(repo):
    mark = "<!-- Part of MEMORY.md, moved here by memguard. -->"
    index = f"{FEW_ENTRIES}- [More: Cache](MEMORY-cache.md) — oven\n"
    files = {INDEX: index, f"{STORE}/MEMORY-cache.md": f"{mark}\n# Cache\n"}
    repo.commit(store(*FEW) | SMALL_BUDGET | files)
    assert "n0" not in folded(repo)


def test_one_very_long_entry_is_worth_a_sub_index(repo):
    index = "## Kilns\n\n" + entry("kiln", "it burns gas " * 100 + "and wood")
    index += "\n## Ovens\n\n" + entry("oven")
    files = {INDEX: index, ".memguard.toml": "[budget]\nunits = 1000\n"}
    repo.commit(store("kiln", "oven") | files)
    assert folded(repo) == {"oven"}
