"""Each piece of evidence decides some verdict, and the weights are those that the labels give."""

import subprocess
import sys

import pytest

from memguard.stale import classifier
from tests.support import PROJECT, STORE, note

CODE = "".join(f"def step_{number}():\n    return {number}\n" for number in range(30))
PLAIN = "Two retries in `src/fax.py`."
STORY = "We added it, fixed it, changed it, and checked it.\n\n"


def build(repo, text=PLAIN, *, path="src/fax.py", written="before", document=None, **options):
    """A history in which `path` is deleted, and a document is written at some point of it."""
    document = document or f"{STORE}/pay.md"
    mention = {document: note("pay", f"{text}\n", description=options.get("description"))}
    others = {f"{STORE}/other{number}.md": note(f"other{number}") for number in range(5)}
    steps = {
        "before": [{path: CODE} | mention, {path: None}],
        "prematurely": [mention, {path: CODE}, {path: None}],
        "with the removal": [{path: CODE}, {path: None} | mention],
        "after": [{path: CODE}, {path: None}, mention],
        "in bulk": [{path: CODE}, {path: None}, mention | others],
    }[written]
    if rewording := options.get("rewording"):
        steps.append({document: note("pay", f"{rewording}\n")})
    repo.commit(options.get("files", {}), date="2026-03-01T12:00:00")
    for step in steps:
        is_removal = step.get(path, "") is None
        date = options.get("date", "2026-03-01") if step is steps[-1] else "2026-03-01"
        subject = options.get("subject", "Change") if is_removal else "Change"
        repo.commit(step, subject, date=f"{date}T12:00:00")
    if ignored := options.get("ignored"):
        repo.commit({".gitignore": ignored})


def verdict(repo):
    findings = repo.findings("stale-path")
    return findings[0]["confidence"] if findings else None


LATE = {"text": "Retries are in `src/fax.py`.", "written": "after"}
CASES = {
    "written_too_late": ({"written": "with the removal"}, "likely"),
    "written_in_a_later_commit": ({"written": "after"}, None),
    "written_long_after": (LATE | {"date": "2026-05-01"}, None),
    "present_tense_all_the_same": (LATE, "likely"),
    "imported_in_bulk": (
        {"text": "Two retries in `src/fax.py`.", "written": "in bulk", "date": "2026-05-01"},
        "likely",
    ),
    "written_before_it_existed": ({"written": "prematurely"}, "likely"),
    "reworded_since": ({"rewording": "Three retries in `src/fax.py`."}, "likely"),
    "ignored_by_git": ({"text": "See `a/b.ini`.", "path": "a/b.ini", "ignored": "*.ini"}, None),
    "ignored_source": ({"ignored": "src/"}, "likely"),
    "only_untracked": ({"subject": "Stop tracking the fax script"}, "likely"),
    "shadowed": ({"files": {"web/src/fax.py": "other"}}, "likely"),
    "may_be_chance": ({"text": "Open shop/orders.", "path": "app/shop/orders/page.tsx"}, "likely"),
    "bare_name_of_no_source": ({"text": "See `app.ini`.", "path": "conf/app.ini"}, "likely"),
    "bare_name_written_late": ({"text": "It is in `fax.py`.", "written": "after"}, None),
    "data_file": ({"text": "See `a/rates.csv`.", "path": "a/rates.csv"}, "likely"),
    "made_by_a_run": ({"text": "It generates `a/b.ini`.", "path": "a/b.ini"}, "likely"),
    "name_in_a_rule_file": ({"text": "As `fax.py`.", "document": ".claude/rules/a.md"}, "likely"),
    "called_gone": ({"text": "We removed `src/fax.py`."}, None),
    "frowned_on_beforehand": ({"text": "The legacy `src/fax.py` is slow."}, "likely"),
    "removal_nearby": (
        {"text": "| `src/fax.py` | our queue, gone for good |", "written": "with the removal"},
        None,
    ),
    "removal_told_in_the_document": (
        {"rewording": f"{PLAIN}\n\nAll that `src/fax.py` needs is gone."},
        "likely",
    ),
    "past_tense": ({"text": "We fixed a bug in `src/fax.py`."}, "likely"),
    "gives_the_reason": ({"text": "**Why:** a bug in `src/fax.py`."}, "likely"),
    "cites_a_commit": ({"text": "Two retries in `src/fax.py` (3f2a91c)."}, "likely"),
    "defined_in_a_list": ({"text": "- `src/fax.py`: two retries", "written": "after"}, "likely"),
    "in_a_log": ({"text": f"## 2026-03-02\n\n{PLAIN}"}, None),
    "record_heading": ({"text": f"## Phase 2\n\n{PLAIN}"}, "likely"),
    "removal_in_a_heading": ({"text": f"## How the old fax queue works\n\n{PLAIN}"}, "likely"),
    "past_tense_document": ({"text": STORY + PLAIN}, "likely"),
    "past_tense_description": ({"description": "We fixed the faxes"}, "likely"),
    "record_title": ({"document": f"{STORE}/fax-plan.md"}, "likely"),
    "guidance_title": ({"document": f"{STORE}/architecture.md", "written": "after"}, "likely"),
    "reviewers_memory": ({"document": ".claude/agent-memory/reviewer/pay.md"}, "likely"),
}


def test_a_plain_sentence_from_before_the_deletion_is_sure(repo):
    build(repo)
    assert verdict(repo) == "sure"


WEIGHTS = classifier.load_weights()


@pytest.mark.parametrize("piece", [*WEIGHTS.points, *WEIGHTS.rules_out])
def test_each_piece_of_evidence_decides_a_verdict(repo, monkeypatch, piece):
    options, expected = CASES[piece]
    build(repo, **options)
    assert verdict(repo) == expected
    evidence_for = classifier.evidence_for
    monkeypatch.setattr(classifier, "evidence_for", lambda seen: set(evidence_for(seen)) - {piece})
    assert verdict(repo) != expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Antigravity settings are in `src/fax.py`.", "sure"),
        ("`src/fax.py` fails if the queue does not exist.", "sure"),
        ("## Soft delete\n\nAlways edit `src/fax.py`.", "sure"),
        ("Это стартовый скрипт `src/fax.py`.", "sure"),
        ("Это старый `src/fax.py`.", "likely"),
        # "no" is Portuguese for "in the", and "was" is German for "what".
        ("A fila do fax, com os limites para envio, fica no `src/fax.py`.", "sure"),
        ("There is no `src/fax.py`.", None),
        ("Für die Frage, was mit der Warteschlange passiert, gilt `src/fax.py`.", "sure"),
        ("Die Datei `src/fax.py` wurde entfernt, und das ist gut.", None),
        ("`src/fax.py` 读一个不存在的文件。", "sure"),
        ("`src/fax.py` 已删除。", None),
    ],
)
def test_a_cue_is_a_whole_word_of_the_texts_own_language(repo, text, expected):
    build(repo, text)
    assert verdict(repo) == expected


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Retries are capped in `src/fax.py`.", "before", "sure"),
        ("Do not delete `src/fax.py`.", "before", "sure"),
        ("We fixed a bug in `src/fax.py`.", "before", "likely"),
        ("We fixed a bug in `src/fax.py` (3f2a91c).", "before", None),
        ("## Phase 2\n\nRetries are capped in `src/fax.py`.", "before", "likely"),
        ("## 2026-03-02\n\nTwo retries in `src/fax.py`.", "before", None),
        ("## 2026-03-02\n\nAlways use `src/fax.py`.", "before", "likely"),
        ("The legacy `src/fax.py` is slow.", "before", "likely"),
        ("We removed `src/fax.py`.", "before", None),
        ("Never create `src/fax.py`.", "before", None),
        ("`src/fax.py` → `src/mail.py`", "before", None),
        ("`src/fax.py` → `send_fax`", "before", "sure"),
        ("Faxes go out by mail, not `src/fax.py`.", "before", "likely"),
        ("## Legacy\n\nFaxes go through `src/fax.py`.", "before", None),
        ("Retries are capped in `src/fax.py`.", "after", "likely"),
        ("We fixed a bug in `src/fax.py`.", "after", None),
    ],
)
def test_typical_sentences(repo, text, written, expected):
    build(repo, text, written=written)
    assert verdict(repo) == expected


def test_the_weights_are_those_that_the_labels_give():
    command = [sys.executable, PROJECT / "benchmarks/classifier/fit.py", "--weights"]
    fitted = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert fitted == (PROJECT / "memguard/stale/weights.toml").read_text()
