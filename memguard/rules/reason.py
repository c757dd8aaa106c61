"""A rule without its reason cannot be applied to a case that it did not foresee."""

import re
from collections.abc import Iterator
from functools import cache

from memguard.memory.note import Note
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding
from memguard.rules.rule import rule
from memguard.rules.template import level_in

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


@cache
def _label(words: str) -> re.Pattern[str]:
    """The words in bold, as a heading, or with a colon at the start of a line or sentence."""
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
        lacking = [note for note in notes if note.document in documents and _absent_labels(note)]
        if not lacking:
            continue
        # Many stores give reasons in their feedback notes alone, so a bare project note shows
        # nothing.
        complete = {note: not _absent_labels(note) for note in notes}
        telling = [complete[note] for note in notes if complete[note] or note.type == "feedback"]
        level = level_in(repo, store, telling)
        for note in lacking:
            yield Finding(
                note.path,
                None,
                f"this {note.type} note has no {' and no '.join(_absent_labels(note))}, "
                "so the agent must guess where it holds",
                "add a line for each: what went wrong without it, and when it applies",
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
