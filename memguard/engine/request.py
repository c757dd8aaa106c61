"""What a command asks of the engine."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from memguard.engine.opening import open_repository
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import open_scope
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings, unknown
from memguard.rules.catalog import rule_names


class Request(NamedTuple):
    """The flags of one run. A command that lacks a flag leaves it at its default."""

    folders: Sequence[str] = ()
    staged: bool = False
    since: str | None = None
    auto: bool = False
    rules: Sequence[str] | None = None

    checks: bool = True
    format: str = "text"
    advice: bool = False
    verbose: bool = False
    strict: bool = False

    fixes: Literal["", "format", "index", "format and index", "all"] = ""
    diff: bool = False
    suggested: bool = False
    fold: bool = False
    relist: bool = False
    rebuild: bool = False

    @property
    def is_hook(self) -> bool:
        return self.auto or self.staged

    @property
    def is_for_people(self) -> bool:
        """Whether the report is text. The other formats also list findings older than a change."""
        return self.format == "text"

    @property
    def fixes_only_stores(self) -> bool:
        return self.fixes not in ("", "all")

    def open(self) -> Repository:
        """Returns the repository that the flags select. For a hook, it may have no memory."""
        for rule in self.rules or ():
            if rule not in rule_names():
                raise MemguardError(unknown("rule", rule, rule_names()))
        scope = open_scope(self.folders, is_staged=self.staged, since=self.since, auto=self.auto)
        try:
            return open_repository(scope)
        except NoStoreError:
            if not self.is_hook:
                raise
        return Repository(scope, Settings(kinds=()), [])
