"""Seeded git repositories in which things have happened that give the fixes work to do."""

import random

from tests.edit.indexes import Author, Item
from tests.edit.oracle import Allowed
from tests.support import INDEX, STORE, note

TYPES = ["user", "feedback", "project", "project", "reference"]
OLD_SOURCE, NEW_SOURCE = "src/oven/timer.py", "src/kitchen/timer.py"
SOURCE = "".join(f"STEP_{number} = 'bake for {number} minutes'\n" for number in range(20))


def path_of(name):
    return f"{STORE}/{name}.md"


def build_history(repo, seed, settings=""):
    """Commits a store, and then what makes it stale. Returns what the fixes may change for that."""
    chance = random.Random(seed)
    author = Author(chance, "n")
    outline = author.outline(most_items=7)
    entries = [item for item in outline.items() if item.note]
    renamed, deleted, described, citing, twin = chance.sample(entries, 5)
    types = {item.note: chance.choice(TYPES) for item in entries}

    def note_for(item, description, body=""):
        body = f"All about {item.words}, as we found it.\n{body}"
        return note(item.note, body, description=description, type=types[item.note])

    files = {path_of(item.note): note_for(item, item.words) for item in entries}
    citation = f"\nThe timer is in `{OLD_SOURCE}`. See [more]({renamed.note}.md).\n"
    files[path_of(citing.note)] = note_for(citing, citing.words, citation)
    outline.sections[0].blocks[0].items.append(Item(twin.words, twin.note))
    files[INDEX] = outline.text()
    files[OLD_SOURCE] = SOURCE
    files["CLAUDE.md"] = f"@{INDEX}\n"
    files[".memguard.toml"] = settings
    repo.commit(files, "Write the memory")

    new_name, new_description = f"renamed_{seed}", author.words()
    unlisted = author.entry()
    changes = {
        path_of(renamed.note): None,
        path_of(new_name): files[path_of(renamed.note)],
        path_of(deleted.note): None,
        path_of(described.note): note_for(described, new_description),
        path_of(unlisted.note): note(unlisted.note, type=chance.choice(TYPES)),
        OLD_SOURCE: None,
        NEW_SOURCE: SOURCE,
    }
    repo.commit(changes, "Move on")
    replacements = {
        path_of(renamed.note): path_of(new_name),
        described.words: new_description,
        OLD_SOURCE: NEW_SOURCE,
    }
    return Allowed({path_of(deleted.note)}, replacements)
