"""Verified statements whose cited lines have changed."""

from collections.abc import Iterator

from memguard.display.quoting import listed, memguard_command, quoted
from memguard.memory.repository import Focus, Repository
from memguard.model import Action, Finding, Remedy
from memguard.rules.rule import rule


@rule("evidence-changed", "advice", shown_when_new=True, reads_history=True, retiring_helps=True)
def evidence_changed(repo: Repository, focus: Focus) -> Iterator[Finding]:
    if not repo.has_records:
        return
    from memguard.verify.due import changed_in, is_current, records_of
    from memguard.verify.evidence import compare, trace

    documents = [document for document in focus.documents if is_current(repo, document)]
    for document, changed in changed_in(repo, documents, focus.cited).items():
        entries = records_of(repo).entries_of(document)
        for line in dict.fromkeys(one.line for one in changed):
            evidence = tuple(compare(repo, one.citation) for one in changed if one.line == line)
            paths = list(dict.fromkeys((one.now or one.before or one).path for one in evidence))
            # Citing a line replaces all its citations, so those that hold are repeated.
            places = (trace(repo, citation).now for citation in entries[line].citations)
            labels = dict.fromkeys(place.label if place else "PATH:START-END" for place in places)
            cites = (word for label in labels for word in ("--cite", f"{line}={label}"))
            command = memguard_command("verify", "--confirm", document.path, "--only", *cites)
            yield Finding(
                document.path,
                line,
                f"this rests on lines of {listed(list(map(quoted, paths)))} that have changed",
                Remedy(f"correct it if it no longer holds; then run {command}", Action.VERIFY),
                # The statement's own hash would change when a fix rewrites it.
                subject=entries[line].citations[0].text,
                source=paths[0],
                evidence=evidence,
            )
