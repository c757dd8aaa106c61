"""Asks whoever has just written about the code to cite it."""

from memguard.display.quoting import memguard_command
from memguard.memory.note import is_personal
from memguard.memory.repository import Repository
from memguard.stale.catalog import KINDS
from memguard.stale.pipeline import mentions_in
from memguard.verify.due import find_due


def request_to_cite(repo: Repository, path: str) -> str:
    """Returns the request if a line that nobody has verified names code, and otherwise ""."""
    document = repo.documents_by_path.get(path)
    if document is None or is_personal(document.raw, path):
        return ""
    due = {line for one in find_due(repo, [path]) if one.path == path for line in one.lines}
    mentions = (one for kind in KINDS for one in mentions_in(kind, repo, [document])[document])
    if due.isdisjoint(document.position(mention.start)[0] for mention in mentions):
        return ""
    command = memguard_command("verify", "--confirm", path, "--cite", "LINE=PATH:START-END")
    return (
        f"check what it says against the code, and run {command}, with a `--cite` of the fewest "
        "lines that show each statement. That confirms the whole file, so give `--unchecked LINE` "
        "for a line that you have not checked"
    )
