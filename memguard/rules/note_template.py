"""Whether a note has the form that the client expects: front matter, and its reasons."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from memguard.display.quoting import listed, quoted
from memguard.markdown.front_matter import scalar
from memguard.memory.note import Note
from memguard.memory.repository import Focus, Repository
from memguard.memory.settings import Settings, unknown
from memguard.memory.store import Store
from memguard.model import Finding, Remedy, Severity
from memguard.rules.rule import notes_in, rule

_WHY = (
    "why|reasons?|rationale|motivation|because|(?:root )?causes?|causa|warum|grund|ursache"
    "|pourquoi|raison|por ?qu[éeê]"
    "|raz[óã][no]|motivo|perch[ée]|waarom|dlaczego|pow[óo]d|pro[čc]|neden|miért|varför|hvorfor"
    "|tại sao|vì sao|lý do|почему|зачем|причина|чому|защо"
    "|为什么|為什麼|为何|為何|原因|理由|なぜ|왜|이유"
)
_HOW = (
    "how to (?:apply|use|avoid)|how|apply|application|when to (?:apply|use)|what to do|anwendung"
    "|remed(?:y|ies)|fix|solution|workaround|prevention|lösung|soluci[óo]n|solução"
    "|wie anwenden|comment l?'?appliquer|c[óo]mo (?:se )?aplica\\w*|come (?:si )?applica\\w*"
    "|hoe toe te passen|jak (?:za)?stosowa[ćc]|jak (?:aplikovat|použít)|nasıl uygula\\w*"
    "|(?:cách )?áp dụng|как (?:это )?примен\\w+|применение"
    "|як (?:це )?застос\\w+|как да (?:се )?прил\\w+"
    "|(?:如何|怎么|怎麼|怎样|怎樣)(?:应用|應用|使用|套用|执行|執行|做|用)"
    "|[应應]用方[式法]|適用|使い方|적용|어떻게"
)

_ENOUGH_TO_TELL = 3  # A store with fewer notes has no habits of its own yet.


@rule(
    "front-matter-invalid", "error", fixed_by=("repair",), blocks_edits=True, can_be_ignored=False
)
def front_matter_invalid(repo: Repository, focus: Focus) -> Iterator[Finding]:
    cost = "the client reads none of the note's fields"
    for _, note in notes_in(focus):
        if note.document.conflict_lines:
            continue
        matter = note.document.front_matter
        problem = matter.problem if matter else None
        if note.document.is_unclosed:
            message = f"the front matter is never closed, so {cost}"
            yield Finding(note.path, 1, message, Remedy("end it with a line of `---`"))
        elif problem and problem.key:
            message = f"the value of {quoted(problem.key)} {problem.message}, so {cost}"
            yield Finding(note.path, problem.line, message, Remedy("put the value in quotes"))
        elif problem:
            cause = quoted(problem.message.replace("`", ""))
            message = f"the front matter is not valid YAML ({cause}), so {cost}"
            remedy = "write each field once, as `key: value`"
            yield Finding(note.path, problem.line, message, Remedy(remedy))


@rule("front-matter-cut", "error", fixed_by=("repair",), blocks_edits=True)
def front_matter_cut(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in notes_in(focus):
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
            yield Finding(
                note.path, field.line, message, Remedy("put the value in quotes"), subject=key
            )


@rule("field-missing", "warning", fixed_by=("repair",))
def field_missing(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        missing = {note: store.missing_fields(note) for note in store.notes.values()}
        if not any(missing.values()):
            continue
        current = [note for note in missing if not store.may_stay_out(note.path)]
        complete = [not missing[note] for note in current]
        level, is_usual = _level_in(repo, store, complete), _is_usual(complete)
        for note, keys in missing.items():
            if keys:
                may_lack_them = store.may_stay_out(note.path) or (
                    _is_described(store, note) and not is_usual
                )
                yield _lack_of(keys, note, "advice" if may_lack_them else level)


def _is_described(store: Store, note: Note) -> bool:
    """Whether a note is a plain Markdown file that the index already describes."""
    is_listed = note.path in store.indexed or note.path in store.named_in_prose
    return is_listed and note.document.front_matter is None


def _lack_of(keys: list[str], note: Note, level: Severity) -> Finding:
    if note.document.stray_front_matter:
        message = "the front matter does not start on the first line, so the client misses it"
        return Finding(note.path, 1, message, Remedy("move it to the very top"))
    cost = "the agent picks the notes to read by these fields"
    wanted = listed([f"`{key}`" for key in keys])
    if note.document.front_matter:
        message, remedy = f"no {wanted}; {cost}", "add what is missing to the front matter"
    else:
        message, remedy = f"no front matter; {cost}", f"add {wanted} between two `---` lines"
    return Finding(note.path, 1, message, Remedy(remedy), by_default=level, is_minor=True)


@rule("type-unknown", "warning")
def type_unknown(repo: Repository, focus: Focus) -> Iterator[Finding]:
    types = repo.settings.types
    for store in focus.stores if types else ():
        typed = [note for note in store.notes.values() if note.type]
        typed = [note for note in typed if not store.is_guide(note.path)]
        level = _level_in(repo, store, [note.type in types for note in typed])
        for note in typed:
            if note.type not in types:
                yield Finding(
                    note.path,
                    note.line_of("metadata", "type") or note.line_of("type"),
                    unknown("type", note.type, types),
                    Remedy(
                        f"use one of {', '.join(map(quoted, types))}",
                        for_people=", or add it to the `types` setting",
                    ),
                    subject=note.type,
                    # A team that has listed its own types has chosen this template.
                    by_default=level if types == Settings().types else "warning",
                    is_minor=True,
                )


@cache
def _label(words: str) -> re.Pattern[str]:
    """Returns a pattern for the words in bold, as a heading, or first and before a colon."""
    word = f"(?:{words})(?![a-z])"
    return re.compile(
        rf"(?:\*\*|__|^#{{1,6}} )[^\w\n]{{0,4}}(?:the )?{word}"
        rf"|(?:^[ \t>*_+-]{{0,12}}|[.。!?] ){word}[^:：\n.]{{0,40}}[:：?？]",
        re.IGNORECASE | re.MULTILINE,
    )


@rule("reason-missing", "warning", judges_new_notes=True)
def reason_missing(repo: Repository, focus: Focus) -> Iterator[Finding]:
    documents = set(focus.documents)
    for store in focus.stores:
        notes = [note for note in store.notes.values() if note.type in ("feedback", "project")]
        absent_labels = cache(_absent_labels)
        lacking = [note for note in notes if note.document in documents and absent_labels(note)]
        if not lacking:
            continue
        # Many stores give reasons in their feedback notes alone, so a bare project note shows
        # nothing.
        complete = {note: not absent_labels(note) for note in notes}
        telling = [complete[note] for note in notes if complete[note] or note.type == "feedback"]
        level = _level_in(repo, store, telling)
        for note in lacking:
            yield Finding(
                note.path,
                None,
                f"this {note.type} note has no {' and no '.join(absent_labels(note))}, "
                "so the agent must guess where it holds",
                Remedy("add a line for each: what went wrong without it, and when it applies"),
                at_most="error" if note.type == "feedback" else "advice",
                by_default=level,
                is_minor=True,
            )


def _absent_labels(note: Note) -> list[str]:
    body = note.document.body
    return [
        f"`**{label}:**`"
        for label, words in (("Why", _WHY), ("How to apply", _HOW))
        # Most notes have the usual label, which spares compiling the pattern.
        if f"**{label}" not in body and not _label(words).search(body)
    ]


def _level_in(repo: Repository, store: Store, follows: Sequence[bool]) -> Severity:
    """Returns the default level of a departure from one part of the template.

    `follows` says of each note that the part applies to whether it keeps to it.
    """
    is_added = repo.change is not None and repo.change.added >= store.notes.keys()
    is_new = is_added or len(store.notes) < _ENOUGH_TO_TELL
    return "warning" if is_new or _is_usual(follows) else "advice"


def _is_usual(follows: Sequence[bool]) -> bool:
    return sum(follows) * 3 >= len(follows) * 2
