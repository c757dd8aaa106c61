"""Fuzzes with atheris: fuzz.py parsers|fixers|merge [flags of libFuzzer]"""

import json
import re
import sys
import tempfile
from collections import Counter

import atheris

with atheris.instrument_imports(include=["memguard"]):
    from memguard.clients.claude.budget import Budget
    from memguard.edit.catalog import FIX, FOLD
    from memguard.edit.merge import NotMergedError, Sides, merged_index
    from memguard.edit.plan import INDEX, REBUILD, plan
    from memguard.edit.selection import Selection
    from memguard.engine import checking
    from memguard.errors import UnreadableError
    from memguard.git.scope import Scope
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document
    from memguard.memory.repository import Repository
    from memguard.memory.settings import Settings
    from memguard.secrets import scan as secrets
    from memguard.setup.client_settings import with_value
    from memguard.stale import commands, symbols
    from memguard.stale.catalog import KINDS
    from memguard.stale.context import MentionContext

PATHS = ("m/MEMORY.md", "m/a.md", "m/feedback_b.md", "m/c.md")
# Each byte from 128 up stands for a piece that chance would seldom spell.
PIECES = [
    *("\n", "\r\n", "\n\n", "---\n", "name: ", "description: ", "type: user\n", "metadata:\n  "),
    *("- [A](a.md)", "- [B](feedback_b.md)", "[C](c.md)", "`a.md`", "[[a]]", " — ", ": ", "- "),
    *(
        "## ",
        "## User\n",
        "```",
        "<!--",
        "-->",
        "**Why**",
        "| ",
        "  ",
        "\ufeff",
        "字",
        "🙂",
        "\u202e",
    ),
    *("memguard: ", "guard: {when: reply, forbid: ", "ghp_", "password=", "npm run ", "src/a.py"),
    *("\0", "\0", '{"a": ', "word " * 30, "\r", "\u2028"),
]
REBUILDING = (*INDEX, *REBUILD)
COMMANDS = (FIX, (*FIX, *FOLD), REBUILDING)
EMPTY_FOLDER = tempfile.mkdtemp()


def texts(data):
    text = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data)
    return text.split("\0")


def facts_of(files, order="keep"):
    snapshot = Snapshot(EMPTY_FOLDER, None).overlaid(files)
    settings = Settings(order=order, budget=Budget(lines=16, units=1500, entry=100))
    return Repository(Scope(snapshot, no_git="fuzzing"), settings, ["m"])


def words(contents):
    # In quotes, a break is written as an escape, whose letter is no part of the next word.
    text = re.sub(r"\\[rL]", " ", b"\n".join(contents).decode())
    return Counter(re.findall(r"[^\W_]+", text))


def parsers(data):
    parts = texts(data)
    repo = facts_of(dict(zip(PATHS, map(str.encode, parts), strict=False)))
    checking.check(repo, advice=True)
    for _, document in repo.documents():
        text = document.text
        assert secrets.mask(text).count("\n") == text.count("\n")
        for kind in KINDS:
            for mention in kind.mentions_in(document):
                assert text[mention.start : mention.end] == mention.text
                assert list(kind.triggers_of(mention))
                context = MentionContext(document, mention)
                assert mention.text in context.paragraph
        names = frozenset(mention.name for mention in symbols.mentions_in(document))
        assert symbols.declared("a.py", document.raw, names) <= names
        tasks = {mention.name for mention in commands.mentions_in(document)}
        for manifest in ("Makefile", "justfile", "package.json"):
            assert commands.declared(manifest, document.raw, tasks) <= tasks
    try:
        edited = with_value(parts[0], ["a", "b"], 1)
    except ValueError:
        return
    assert json.loads(edited.removeprefix("\ufeff"))["a"]["b"] == 1


def fixers(data):
    mode = data[0] if data else 0  # The first byte chooses the command and the order.
    files = dict(zip(PATHS, map(str.encode, texts(data[1:])), strict=False))
    steps = COMMANDS[mode % len(COMMANDS)]

    def edits_for(contents):
        repo = facts_of(contents, "sorted" if mode & 4 else "keep")
        return plan(repo, steps, Selection(repo, rebuilds=steps == REBUILDING)).edits

    edits = edits_for(files)
    fixed = files | {edit.path: edit.after for edit in edits}
    messages = [done for edit in edits for done in edit.messages]
    lost = (words(files.values()) - words(fixed.values())).keys()
    assert not lost or any(done.startswith("dropped") for done in messages), (files, fixed)
    again = edits_for(fixed)
    assert not again, (files, fixed, again)


def merge(data):
    versions = [*texts(data), "", ""][:3]
    try:
        sides = Sides(*(Document(PATHS[0], text.encode()) for text in versions))
        merged = merged_index(sides)
    except (UnreadableError, NotMergedError):
        return
    added = words([sides.ours.raw, sides.theirs.raw]).keys() - words([sides.base.raw]).keys()
    assert added <= words([merged]).keys(), (versions, merged)


if __name__ == "__main__":
    atheris.Setup(
        [sys.argv[0], *sys.argv[2:]],
        {"parsers": parsers, "fixers": fixers, "merge": merge}[sys.argv[1]],
    )
    atheris.Fuzz()
