"""The front matter, from which the client takes a note's name, description and type."""

from collections.abc import Iterator

from memguard.display.quoting import listed, quoted
from memguard.markdown.front_matter import scalar
from memguard.memory.fields import has_misplaced_front_matter, is_unclosed, missing_fields
from memguard.memory.note import Note
from memguard.memory.repository import Focus, Repository
from memguard.memory.settings import Settings, unknown
from memguard.model import Finding, Severity
from memguard.rules.rule import Fixes, rule
from memguard.rules.template import level_in


def _repairing() -> Fixes:
    from memguard.edit import fields

    return [fields.repair]


@rule("front-matter-invalid", "error", fixes=_repairing, blocks_edits=True, can_be_ignored=False)
def front_matter_invalid(repo: Repository, focus: Focus) -> Iterator[Finding]:
    cost = "the client reads none of the note's fields"
    for _, note in focus.notes():
        if note.document.conflict_lines:
            continue
        matter = note.document.front_matter
        problem = matter.problem if matter else None
        if is_unclosed(note.document):
            message = f"the front matter is never closed, so {cost}"
            yield Finding(note.path, 1, message, "end it with a line of `---`")
        elif problem and problem.key:
            message = f"the value of {quoted(problem.key)} {problem.message}, so {cost}"
            yield Finding(note.path, problem.line, message, "put the value in quotes")
        elif problem:
            cause = quoted(problem.message.replace("`", ""))
            message = f"the front matter is not valid YAML ({cause}), so {cost}"
            remedy = "write each field once, as `key: value`"
            yield Finding(note.path, problem.line, message, remedy)


@rule("front-matter-cut", "error", fixes=_repairing, blocks_edits=True)
def front_matter_cut(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in focus.notes():
        matter = note.document.front_matter
        if matter is None:
            continue
        for field in matter.cut:
            key = field.path[0]
            cause = "`#` starts a YAML comment"
            if field.typed[0] in "&!":
                cause = f"`{field.typed[0]}` starts a YAML anchor or tag"
            value = scalar(field.typed)
            reading = quoted(value) if value else "empty"
            message = f"{cause}, so the client reads the {key} as {reading}"
            yield Finding(note.path, field.line, message, "put the value in quotes", subject=key)


@rule("field-missing", "warning", fixes=_repairing)
def field_missing(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        missing = {note: missing_fields(store, note) for note in store.notes.values()}
        if not any(missing.values()):
            continue
        current = [note for note in missing if not store.may_stay_out(note.path)]
        level = level_in(repo, store, [not missing[note] for note in current])
        for note, keys in missing.items():
            if keys:
                yield _lack_of(keys, note, "advice" if store.may_stay_out(note.path) else level)


def _lack_of(keys: list[str], note: Note, level: Severity) -> Finding:
    if has_misplaced_front_matter(note.document):
        message = "the front matter does not start on the first line, so the client misses it"
        return Finding(note.path, 1, message, "move it to the very top")
    cost = "the agent picks the notes to read by these fields"
    wanted = listed([f"`{key}`" for key in keys])
    if note.document.front_matter:
        message, remedy = f"no {wanted}; {cost}", "add what is missing to the front matter"
    else:
        message, remedy = f"no front matter; {cost}", f"add {wanted} between two `---` lines"
    return Finding(note.path, 1, message, remedy, by_default=level, is_minor=True)


@rule("type-unknown", "warning")
def type_unknown(repo: Repository, focus: Focus) -> Iterator[Finding]:
    types = repo.settings.types
    for store in focus.stores if types else ():
        typed = [note for note in store.notes.values() if note.type]
        typed = [note for note in typed if not store.is_guide(note.path)]
        level = level_in(repo, store, [note.type in types for note in typed])
        for note in typed:
            if note.type not in types:
                yield Finding(
                    note.path,
                    note.line_of("metadata", "type") or note.line_of("type"),
                    unknown("type", note.type, types),
                    f"use one of {', '.join(map(quoted, types))}, or add it to the `types` setting",
                    subject=note.type,
                    # A team that has listed its own types has chosen this template.
                    by_default=level if types == Settings().types else "warning",
                    is_minor=True,
                )
