"""What rules report."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "advice"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "advice")
Confidence = Literal["sure", "likely"]


class Identity(NamedTuple):
    """What tells an old finding from a new one. A line number does not, as lines move."""

    rule: str
    path: str
    subject: str


class Finding(NamedTuple):
    """One fault. `message` and `help` hold users' text only inside `quoting.quoted`."""

    path: str
    line: int | None
    message: str
    help: str = ""
    column: int | None = None
    subject: str = ""  # With the rule and the path, it tells an old finding from a new one.
    reference: str | None = None
    happened: str = ""  # What became of a stale reference, such as "was deleted in 3f2a91c".
    title: str = ""  # The title of an index's entry that the client does not load.
    confidence: Confidence | None = None  # Only a stale reference has one.
    fixable: bool = False
    at_most: Severity = "error"  # It caps the cases of a rule that matter less, or are less sure.
    is_minor: bool = False  # In files that nobody is working on, a rule's minor cases share a line.
    origin: str = ""  # The note that asks for this, where the fault is in another file.
    # The engine fills in the rest.
    rule: str = ""
    severity: Severity = "error"
    store: str = ""
    new: bool | None = None

    @property
    def identity(self) -> Identity:
        return Identity(self.rule, self.path, self.subject)

    @property
    def is_stale(self) -> bool:
        return self.rule.startswith("stale-")

    @property
    def is_only_likely(self) -> bool:
        return self.confidence == "likely"


class NotChecked(NamedTuple):
    """A rule could not decide. With `path` and `subject`, it names the finding in doubt."""

    reason: str
    path: str = ""
    subject: str = ""
    rule: str = ""
