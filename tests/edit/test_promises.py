"""In repositories with a history, no fix changes what the memory says."""

from collections import Counter

import pytest

from tests.edit.histories import NEW_SOURCE, build_history
from tests.edit.oracle import fix_faults
from tests.edit.reading import Page
from tests.support import INDEX, STORE, Repo

SEEDS = range(30)
INDEX_WORK = {"renamed", "pruned", "added", "new summary"}
# The command, its settings, and what it must have done in a good share of the repositories.
RUNS = {
    "fix": (["fix"], "", {*INDEX_WORK, "moved path"}),
    "sort": (["index"], 'order = "sorted"\n', {*INDEX_WORK, "reordered"}),
    "rebuild": (["index", "--rebuild"], "", {*INDEX_WORK, "reordered"}),
    "fold": (["fix", "--fold"], "[budget]\nlines = 30\n", {"renamed", "pruned", "folded"}),
}


def listed(files):
    """The paths that the index and its parts link to, in reading order."""
    pages = [Page(path, files[path]) for path in sorted(files) if "/MEMORY" in path]
    statements = [statement for page in pages for statement in page.statements]
    return list(dict.fromkeys(link for statement in statements for link in statement.links))


def work_done(before, after, allowed):
    """Read from the files, as a fix that always refuses would keep every promise."""
    old_links, new_links = listed(before), listed(after)
    old_name, description, _ = allowed.replacements
    new_name = allowed.replacements[old_name]
    added = set(new_links) - set(old_links) - {new_name}
    signs = {
        "renamed": new_name in new_links,
        "pruned": not allowed.deleted_notes & set(new_links),
        "added": bool(added & before.keys()),
        "new summary": allowed.replacements[description].encode() in after[INDEX],
        "moved path": any(NEW_SOURCE.encode() in content for content in after.values()),
        "reordered": [link for link in old_links if link in new_links]
        != [link for link in new_links if link in old_links],
        "folded": bool(after.keys() - before.keys()),
    }
    return {name for name, is_seen in signs.items() if is_seen}


def unannounced(before, after, allowed, output):
    """The names and words that went from the store without being printed."""
    old, new = (b"\n".join(files.values()).decode() for files in (before, after))
    texts = [
        text.removeprefix(f"{STORE}/") for text in (*allowed.deleted_notes, *allowed.replacements)
    ]
    return [text for text in texts if text in old and text not in new and text not in output]


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_fix_does_its_work_and_keeps_the_meaning(tmp_path, name):
    command, settings, expected_work = RUNS[name]
    reached = Counter()
    for seed in SEEDS:
        repo = Repo.create(tmp_path / str(seed))
        allowed = build_history(repo, seed, settings)
        before = repo.contents()
        result = repo.run(*command)
        assert result.status in (0, 1), (seed, result)
        after = repo.contents()
        assert fix_faults(before, after, allowed) == [], seed
        assert unannounced(before, after, allowed, result.out) == [], seed
        repo.run(*command)
        assert repo.contents() == after, f"with seed {seed}, a second run wrote"
        reached.update(work_done(before, after, allowed))
    seldom = {work for work in expected_work if reached[work] < len(SEEDS) / 3}
    assert not seldom, reached
