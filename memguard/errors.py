"""Failures that the user can act on."""


class MemguardError(Exception):
    """The command could not run. The message says why; the exit status is 2."""


class NoStoreError(MemguardError):
    """There is no memory directory to look at."""


class UnreadableError(Exception):
    """One file cannot be read. It becomes a finding, and the run goes on."""


class AbsentError(UnreadableError):
    """The file's content is not at hand: a partial clone, the work tree or Git LFS lacks it."""
