"""The front matter, from which the client takes a note's name, description and type."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.display.quoting import listed, quoted
from memguard.markdown.front_matter import scalar
from memguard.memory.facts import Facts, Focus
from memguard.memory.fields import has_misplaced_front_matter, is_unclosed, missing_fields
from memguard.memory.guides import describes_the_store
from memguard.memory.settings import unknown


def invalid(facts: Facts, focus: Focus) -> Iterator[Finding]:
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


def cut(facts: Facts, focus: Focus) -> Iterator[Finding]:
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


def field_missing(facts: Facts, focus: Focus) -> Iterator[Finding]:
    cost = "the agent picks the notes to read by these fields"
    for store, note in focus.notes():
        missing = missing_fields(store, note)
        if not missing:
            continue
        wanted = listed([f"`{key}`" for key in missing])
        if note.document.front_matter:
            message, remedy = f"no {wanted}; {cost}", "add what is missing to the front matter"
        elif has_misplaced_front_matter(note.document):
            message = "the front matter does not start on the first line, so the client misses it"
            remedy = "move it to the very top"
        else:
            message, remedy = f"no front matter; {cost}", f"add {wanted} between two `---` lines"
        is_minor = not has_misplaced_front_matter(note.document)
        yield Finding(note.path, 1, message, remedy, is_minor=is_minor)


def type_unknown(facts: Facts, focus: Focus) -> Iterator[Finding]:
    types = facts.settings.types
    for _, note in focus.notes():
        if types and note.type and note.type not in types and not describes_the_store(note):
            yield Finding(
                note.path,
                note.line_of("metadata", "type") or note.line_of("type"),
                unknown("type", note.type, types),
                f"use one of {', '.join(map(quoted, types))}, or add it to the `types` setting",
                subject=note.type,
                is_minor=True,
            )
