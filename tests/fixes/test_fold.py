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
