"""Fetches objects for the Action. No ref moves, and a full clone never becomes shallow."""

import base64
import os
import subprocess
from collections.abc import MutableMapping, Sequence

from memguard.repo.git import Git, GitError

_SECONDS_FOR_A_FETCH = 180


def add_setting(env: MutableMapping[str, str], key: str, value: str) -> None:
    """Gives git a setting through its environment, so that no file or command line has it."""
    number = int(env.get("GIT_CONFIG_COUNT") or 0)
    env[f"GIT_CONFIG_KEY_{number}"] = key
    env[f"GIT_CONFIG_VALUE_{number}"] = value
    env["GIT_CONFIG_COUNT"] = str(number + 1)


class Remote:
    def __init__(self, git: Git, server_url: str, token: str) -> None:
        self.git = git
        self.failure = ""  # Why the last failed fetch failed.
        self._env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        if token:
            basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # The empty value drops the header that the checkout may have stored.
            for value in ("", f"Authorization: Basic {basic}"):
                add_setting(self._env, f"http.{server_url}/.extraheader", value)

    def has(self, commit: str) -> bool:
        return self.git.commit_id(commit) is not None

    def parents(self, commit: str) -> list[str]:
        """The parents that the commit itself lists, as a shallow clone's log shows none."""
        header = self.git.run("cat-file", "commit", commit).partition(b"\n\n")[0]
        fields = (line.partition(b" ") for line in header.split(b"\n"))
        return [value.decode() for key, _, value in fields if key == b"parent"]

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
        """Fetches the commit that a ref of the remote points at."""
        listing = self._run("ls-remote", "--", "origin", ref) or b""
        # Git also lists the refs that only end with this name.
        for line in os.fsdecode(listing).split("\n"):
            commit, _, name = line.partition("\t")
            if name == ref and self.get(commit):
                return commit
        return None

    def get_history(self, commits: Sequence[str]) -> None:
        if self.git.is_shallow:
            self._fetch("--unshallow", *commits)

    def get_blobs(self, blobs: Sequence[str]) -> None:
        """Fetches the contents that a partial clone lacks. A sparse checkout makes such a clone."""
        flags = ("--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin")
        listing = "".join(f"{blob}\n" for blob in blobs).encode()
        self._run("-c", "fetch.negotiationAlgorithm=noop", "fetch", *flags, "origin", stdin=listing)

    def _fetch(self, *args: str) -> bool:
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        has_worked = self._run("fetch", *quiet, "origin", *args) is not None
        self.git.is_shallow = self.git.run("rev-parse", "--is-shallow-repository") == b"true\n"
        return has_worked

    def _run(self, *args: str, stdin: bytes = b"") -> bytes | None:
        """The output of a git command that uses the network, or None if it fails."""
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            ["git", *args], cwd=self.git.root, env=self._env, stdin=pipe, stdout=pipe, stderr=pipe
        )
        try:
            output, errors = process.communicate(stdin, timeout=_SECONDS_FOR_A_FETCH)
        except subprocess.TimeoutExpired:
            process.terminate()  # If it were killed, it would leave its lock files behind.
            process.wait()
            self.failure = f"git got no complete answer in {_SECONDS_FOR_A_FETCH} seconds"
            return None
        if process.returncode:
            self.failure = str(GitError("fetch", errors))
            return None
        return output
