"""What `verify` lists, for people and for programs."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from memguard.display.quoting import counted, listed_up_to, printable, quoted
from memguard.display.terminal import paint, runnable
from memguard.memory.repository import Repository
from memguard.secrets.scan import mask
from memguard.verify.due import Due

_MOST_NAMED = 6


def as_json(due: Sequence[Due]) -> str:
    listed = [{"path": mask(one.path), "reason": one.reason, "lines": one.lines} for one in due]
    return json.dumps({"version": 1, "due": listed}, indent=2, ensure_ascii=False) + "\n"


def as_text(repo: Repository, due: Sequence[Due], limit: int) -> str:
    """Returns the first `limit` documents, each with why it is worth reading, and a summary."""
    if not due:
        return f"Nothing is due{' for this change' if repo.change else ''}.\n"
    lines = [line for one in due[:limit] for line in _described(one)]
    more = f"; `--limit {len(due)}` lists them all" if len(due) > limit else ""
    lines += [
        f"{counted(len(due), 'document')} to read{more}.",
        runnable(
            f"{paint('next:', 'dim')} `memguard verify --format prompt` prints a prompt for an "
            "agent, and `memguard verify --confirm FILE --cite LINE=PATH:START-END` records a "
            "file that you have read"
        ),
    ]
    return "\n".join(lines) + "\n"


def _described(one: Due) -> Iterator[str]:
    which = counted(len(one.lines), "line") if one.reason == "never-verified" else _named(one.lines)
    yield f"{paint(printable(one.path), 'bold')}: {one.label}: {which}"
    for line, path in dict.fromkeys(
        (line, cited.path) for line, cited in one.changed[:_MOST_NAMED]
    ):
        yield f"  line {line}: {quoted(path)} has changed"
    if one.unchecked and not one.is_only_unchecked:
        yield f"  the last reader could not check {_named(one.unchecked)}"


def _named(lines: Sequence[int]) -> str:
    """Names lines, as in "lines 3-5 and 9"."""
    runs = groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0])
    spans = [[line for _, line in run] for _, run in runs]
    names = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    return f"{'line' if len(lines) == 1 else 'lines'} {listed_up_to(_MOST_NAMED, names)}"
