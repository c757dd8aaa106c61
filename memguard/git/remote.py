"""Fetches and pushes for the Action. No local ref moves, and a full clone never becomes shallow."""

import base64
import os
from collections.abc import Iterable, Mapping, MutableMapping, Sequence

from memguard.errors import MemguardError
from memguard.git.objects import is_ancestor, read_commit
from memguard.git.runner import Git, GitError, Runner, as_input
from memguard.system import from_git

_SECONDS_FOR_A_TRANSFER = 180
# Branches are read and pushed through this, as `origin` may be a fork or have a push address. With
# a bare address, newer versions of git would also move the checkout's `origin/BRANCH`.
_OWN_REMOTE = "memguard-workflow-repository"
_SETTINGS = {
    # An earlier step, such as `npm install`, may have turned on the checkout's own programs.
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",
}


class RemoteError(MemguardError):
    """The server refused, or gave no answer."""


def add_setting(env: MutableMapping[str, str], key: str, value: str) -> None:
    """Gives git a setting through its environment, so that no file or command line has it."""
    number = int(env.get("GIT_CONFIG_COUNT") or 0)
    env[f"GIT_CONFIG_KEY_{number}"] = key
    env[f"GIT_CONFIG_VALUE_{number}"] = value
    env["GIT_CONFIG_COUNT"] = str(number + 1)


class Remote:
    """The server of the workflow's repository. The token is only ever in git's environment."""

    def __init__(self, git: Git, server_url: str, repository: str, token: str) -> None:
        self.git = git
        self.is_partial = bool(git.setting("remote.origin.promisor"))
        self.failure = ""  # Why the last failed command failed.
        self._env = os.environ | git.location | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        for key, value in _SETTINGS.items():
            add_setting(self._env, key, value)
        add_setting(self._env, f"remote.{_OWN_REMOTE}.url", f"{server_url}/{repository}.git")
        if token:
            basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # The empty value drops the header that the checkout may have stored.
            for value in ("", f"Authorization: Basic {basic}"):
                add_setting(self._env, f"http.{server_url}/.extraheader", value)

    def has(self, commit: str) -> bool:
        return self.git.commit_id(commit) is not None

    def parents(self, commit: str) -> list[str]:
        """The parents that the commit itself lists, as a shallow clone's log shows none."""
        return read_commit(self.git, commit).parents

    def get(self, commit: str) -> bool:
        """Fetches a commit if it is missing, and tells whether it is here."""
        if self.has(commit):
            return True
        depth = ["--depth=1"] if self.git.is_shallow else []
        return self._fetch(*depth, commit) and self.has(commit)

    def get_parents(self, commit: str) -> bool:
        """Fetches a commit's parents, and tells whether the first is here."""
        parents = self.parents(commit)
        if not all(map(self.has, parents)):
            self._fetch("--deepen=1", commit)
        return self.get(parents[0])

    def tip(self, ref: str) -> str | None:
        """Fetches the commit that a ref of `origin` points at."""
        commit = _commit_in(self._run("ls-remote", "--", "origin", ref) or b"", ref)
        return commit if commit and self.get(commit) else None

    def branch(self, name: str) -> str | None:
        """The tip of a branch of the workflow's repository, or None if there is no such branch."""
        ref = f"refs/heads/{name}"
        listing = self._run("ls-remote", "--", _OWN_REMOTE, ref)
        if listing is None:
            raise RemoteError(self.failure)
        return _commit_in(listing, ref)

    def get_history(self, commits: Sequence[str]) -> None:
        """Fetches earlier commits and their trees. A partial clone still lacks their files."""
        if self.git.is_shallow:
            self._fetch("--unshallow", *commits)
        self._get_absent(commits, "--filter=blob:none")

    def require_history(self, commits: Sequence[str]) -> None:
        """Fetches commits with all that came before them. Raises RemoteError."""
        if not all(map(self.get, commits)):
            raise RemoteError(self.failure)
        self.get_history(commits)
        if self.git.is_shallow:
            raise RemoteError(self.failure or "the server has only a part of the history")
        if not self.get_all_objects(commits):
            raise RemoteError(self.failure)

    def get_trees(self, commits: Sequence[str]) -> None:
        """Fetches the lists of these commits' files, which `filter: tree:0` leaves out."""
        self._get_absent(commits, "--filter=blob:none", "--no-walk")

    def get_all_objects(self, commits: Sequence[str]) -> bool:
        """Fetches all that a partial clone lacks of a history, and tells whether that worked."""
        return self._get_absent(commits, "--filter=blob:none") and self._get_absent(commits)

    def get_objects(self, objects: Iterable[str]) -> bool:
        """Fetches blobs, or trees with the trees below them, and tells whether that worked."""
        flags = ("--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin")
        env = dict(self._env)
        add_setting(env, "fetch.negotiationAlgorithm", "noop")
        return self._run("fetch", *flags, "origin", stdin=as_input(objects), env=env) is not None

    def push(self, commit: str, branch: str, expected: str | None) -> None:
        """Moves a branch forward from `expected`, or starts it if that is None. Raises RemoteError.

        A plain push would bring back a branch that was just deleted, or commits just taken off it.
        """
        # With a lease, git no longer refuses to drop commits.
        if expected and not is_ancestor(self.git, expected, commit):
            raise RemoteError("the push would drop commits of the branch")
        lease = f"--force-with-lease=refs/heads/{branch}:{expected or ''}"
        # Each flag overrides a setting with which the job could push more, or run a program.
        flags = ("--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        refspec = f"{commit}:refs/heads/{branch}"
        if self._run("push", "--no-thin", lease, *flags, "--", _OWN_REMOTE, refspec) is None:
            raise RemoteError(self.failure)

    def _get_absent(self, commits: Sequence[str], *narrowing: str) -> bool:
        if not self.is_partial:
            return True
        flags = ("--objects", "--quiet", "--missing=print", *narrowing)
        output = self.git.call("rev-list", *flags, "--stdin", stdin=as_input(commits))
        listing = output.decode().split()
        absent = [line.removeprefix("?") for line in listing]
        return not absent or self.get_objects(absent)

    def _fetch(self, *args: str) -> bool:
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        has_worked = self._run("fetch", *quiet, "origin", *args) is not None
        self.git.is_shallow = self.git.call("rev-parse", "--is-shallow-repository") == b"true\n"
        return has_worked

    def _run(
        self, command: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes | None:
        """The output of a git command that uses the network, or None if it fails."""
        runner = Runner(self.git.root, env or self._env)
        try:
            return runner.call(command, *args, stdin=stdin, timeout=_SECONDS_FOR_A_TRANSFER)
        except GitError as error:
            self.failure = _why_not_pushed(error) if command == "push" else str(error)
            return None


def _commit_in(listing: bytes, ref: str) -> str | None:
    # Git also lists the refs that only end with this name.
    for line in from_git(listing).split("\n"):
        commit, _, name = line.partition("\t")
        if name == ref:
            return commit
    return None


def _why_not_pushed(error: GitError) -> str:
    """The server's own words. Git's last line says only that the push failed."""
    reasons = []
    for line in error.stderr.splitlines():
        if line.startswith("remote:"):
            reasons.append(line.removeprefix("remote:").strip())
        elif line.startswith(" ! "):
            reasons.append(line[line.find("(") :])
    return " ".join(filter(None, reasons)) or str(error)
