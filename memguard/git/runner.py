"""Starts every git process, and knows where a repository lies.

There are two ways to run a command. `call` goes through GitPython, and is the usual one. `run`,
`start` and `stream` are for what a commit hook or the agent's hook needs: they start git directly,
because importing GitPython takes longer than the rest of a typical hook.

Plumbing commands are used wherever one exists, as git keeps a user's settings out of their output.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from threading import Thread
from typing import IO, NamedTuple

from memguard.errors import MemguardError
from memguard.git.cache import Cache
from memguard.system import for_git, from_git

_OFFLINE = {
    # Nothing is fetched, asked or written.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # This is for versions of git that ignore the line above.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # With other values, these would change what git answers.
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_DIFF_OPTS": "",
    "LC_ALL": "C",
}
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(MemguardError):
    """A git command failed. The message has git's reason, without the login of any address."""

    def __init__(self, command: str, stderr: bytes, output: bytes = b"") -> None:
        self.output = output
        self.stderr = re.sub(r"://[^/\s]*@", "://", stderr.decode(errors="replace"))
        lines = self.stderr.strip().splitlines() or ["no message"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        super().__init__(f"git {command} failed: {cause.removeprefix('fatal: ')}")


class Runner:
    """Runs git in one folder. With the default variables, git never uses the network.

    Each method raises GitError for an exit status that is not allowed, and FileNotFoundError if
    git is not installed.
    """

    def __init__(self, root: str, variables: Mapping[str, str] = _OFFLINE) -> None:
        self.root = root
        self._variables = dict(variables)

    def call(
        self,
        command: str,
        *args: str,
        stdin: bytes = b"",
        allow: Collection[int] = (0,),
        timeout: float | None = None,
    ) -> bytes:
        """Runs a command through GitPython, and returns its output."""
        # GitPython reads these as it is imported. They could make it run another git, or print.
        for name in ("GIT_PYTHON_GIT_EXECUTABLE", "GIT_PYTHON_TRACE"):
            os.environ.pop(name, None)
        try:
            import git
        except ImportError as error:  # This is how GitPython says that it finds no git.
            raise FileNotFoundError("git is not on PATH") from error

        # As a working directory, GitPython would expand a `$NAME` in the folder's path.
        method = getattr(git.Git()(C=self.root), command)
        started = method(*args, env=self._variables, istream=subprocess.PIPE, as_process=True)
        return _finish(started.proc, command, stdin, allow, timeout)

    def run(self, *args: str, stdin: bytes = b"", allow: Collection[int] = (0,)) -> bytes:
        """Runs a command without GitPython, and returns its output."""
        with self._process(args) as process:
            return _finish(process, args[0], stdin, allow)

    def start(self, *args: str, stdin: bytes = b"") -> Callable[[], bytes]:
        """Starts a command in the background, and returns a function that waits for its output."""
        process = self._process(args)
        return _in_background(lambda: _finish(process, args[0], stdin))

    @contextlib.contextmanager
    def stream(self, *args: str, stdin: bytes) -> Iterator[IO[bytes]]:
        """Yields a command's output as it comes. Its end is the only sign of a failure."""
        process = self._process(args, stderr=subprocess.DEVNULL)
        assert process.stdout
        wait = _in_background(lambda: _feed(process, stdin))
        try:
            with process.stdout:  # Closing it ends a git that has more to write.
                yield process.stdout
        finally:
            wait()

    def run_in_terminal(self, *args: str) -> int:
        """Runs a command with the user's own terminal and variables, and returns its status."""
        return subprocess.run(["git", *args], cwd=self.root).returncode

    def _environment(self) -> dict[str, str]:
        return os.environ | self._variables

    def _process(
        self, args: Sequence[str], stderr: int = subprocess.PIPE
    ) -> "subprocess.Popen[bytes]":
        # Git never gets our own input: on Windows it would hang while the MCP server reads that.
        pipe, env = subprocess.PIPE, self._environment()
        command = ["git", *args]
        return subprocess.Popen(
            command, cwd=self.root, env=env, stdin=pipe, stdout=pipe, stderr=stderr
        )


def _finish(
    process: "subprocess.Popen[bytes]",
    command: str,
    stdin: bytes,
    allow: Collection[int] = (0,),
    timeout: float | None = None,
) -> bytes:
    try:
        output, errors = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        process.terminate()  # If it were killed, it would leave its lock files behind.
        process.wait()
        raise GitError(command, f"no complete answer in {timeout} seconds".encode()) from None
    if process.returncode not in allow:
        raise GitError(command, errors, output)
    return output


def _feed(process: "subprocess.Popen[bytes]", stdin: bytes) -> bytes:
    """Writes a process's input, and waits for its end. Git may stop reading early."""
    assert process.stdin
    with contextlib.suppress(OSError), process.stdin:
        process.stdin.write(stdin)
    process.wait()
    return b""


def _in_background(work: Callable[[], bytes]) -> Callable[[], bytes]:
    """Starts work in a thread. `concurrent.futures` would do, but takes a hook long to import."""
    outcome: list[bytes | Exception] = []

    def record() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    def wait() -> bytes:
        thread.join()
        result = outcome.pop()
        if isinstance(result, Exception):
            raise result
        return result

    thread = Thread(target=record, daemon=True)
    thread.start()
    return wait


class IgnoreRule(NamedTuple):
    """A line of an ignore file, and the path of that file."""

    source: str
    pattern: str

    @property
    def is_shared(self) -> bool:
        """True if it stands in a `.gitignore` of the repository, not in one person's settings."""
        return os.path.basename(self.source) == ".gitignore" and not os.path.isabs(self.source)


class Git(Runner):
    """One work tree of a repository. Its commands run in the repository root."""

    def __init__(
        self, root: str, git_dir: str, common_dir: str, is_shallow: bool, is_apart: bool = False
    ) -> None:
        self.git_dir = git_dir
        self.common_dir = common_dir  # Linked worktrees share this folder.
        self.is_shallow = is_shallow
        self.cache = Cache(os.path.join(common_dir, "memguard", "cache.sqlite"))
        self.markdown_blobs: dict[str, bytes] = {}  # Those that a snapshot has read, by id.
        # Inherited values may be relative to the folder in which we were started.
        places = {"GIT_DIR": git_dir, "GIT_COMMON_DIR": common_dir, "GIT_WORK_TREE": root}
        names = ("GIT_DIR", "GIT_WORK_TREE") if is_apart else places.keys() & os.environ.keys()
        self.location = {name: places[name] for name in names}
        super().__init__(root, _OFFLINE | self.location)

    @classmethod
    def apart(cls, root: str, git_dir: str) -> "Git":
        """Opens a work tree with a git folder that git would not find from it."""
        is_shallow = os.path.exists(os.path.join(git_dir, "shallow"))
        return cls(root, git_dir, git_dir, is_shallow, is_apart=True)

    @classmethod
    def containing(cls, folder: str) -> "Git | None":
        """Finds the repository around a folder, and its HEAD, with one process."""
        asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
        head = ("--verify", "--quiet", "HEAD^{commit}")
        try:
            output = Runner(folder).run("rev-parse", "--path-format=absolute", *asked, *head)
        except GitError as error:
            if "not a git repository" in error.stderr:
                return None
            if not error.output.endswith((b"\ntrue\n", b"\nfalse\n")):
                raise
            output = error.output + b"\n"  # There is no commit yet.
        if output.startswith(b"--path-format"):  # Git repeats an option that it does not know.
            raise MemguardError("this git is too old; memguard needs git 2.31 or newer")
        *places, shallow, commit = from_git(output).removesuffix("\n").split("\n")
        if len(places) != 3:
            raise MemguardError("the path of this repository has a line break; rename its folder")
        root, git_dir, common_dir = map(os.path.realpath, places)
        git = cls(root, git_dir, common_dir, shallow == "true")
        git.head = commit or None
        return git

    def commit_id(self, revision: str) -> str | None:
        """The id of the commit that a revision names, or None if this clone has no such commit."""
        asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        answer = self.run("rev-parse", *asked, allow=(0, 1, 128)).decode().strip()
        # For a range, git prints both ends although it fails. For `^main` it keeps the caret.
        return answer if answer.isalnum() else None

    @cached_property
    def head(self) -> str | None:
        """The commit that is checked out, or None before the first commit."""
        return self.commit_id("HEAD")

    @cached_property
    def heads(self) -> tuple[str, ...]:
        """The parents of the next commit: HEAD, if there is one, and the other sides of a merge."""
        # A merge without conflicts writes no MERGE_HEAD before its hook runs.
        variables = [name for name in os.environ if name.startswith("GITHEAD_")]
        others = [name.removeprefix("GITHEAD_") for name in variables]
        merge_head = os.path.join(self.git_dir, "MERGE_HEAD")
        if os.path.exists(merge_head):
            with open(merge_head, encoding="ascii") as file:
                others += file.read().split()
        commits = [self.head, *map(self.commit_id, others)]
        return tuple(dict.fromkeys(commit for commit in commits if commit))

    def setting(self, key: str) -> str:
        """The value of a key in git's configuration, or ""."""
        return from_git(self.run("config", "--get", key, allow=(0, 1))).removesuffix("\n")

    def path_of(self, name: str) -> str:
        """The full path of one of git's own files, such as `hooks/pre-commit`."""
        answer = self.call("rev-parse", "--git-path", name)
        return os.path.join(self.root, from_git(answer).removesuffix("\n"))

    def main_checkout(self) -> "Git | None":
        """The checkout that has the git folder. A worktree of a bare repository has none."""
        if self.git_dir == self.common_dir:
            return self
        if os.path.basename(self.common_dir) != ".git":
            return None
        main = Git.apart(os.path.dirname(self.common_dir), self.common_dir)
        return None if main.setting("core.bare") == "true" else main

    def worktrees(self) -> list[str]:
        """The root of each checkout that git knows of, even if its folder was deleted."""
        lines = from_git(self.call("worktree", "list", "--porcelain")).split("\n")
        paths = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
        return list(map(os.path.normpath, paths))

    @property
    def exclude_file(self) -> str:
        """The file with this clone's own ignore rules."""
        return f"{self.common_dir}/info/exclude"

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """The paths that every clone ignores. One person's own rules must not change a finding."""
        # A personal rule for a folder would keep git from looking at the rules for its files.
        # The value is empty because Git for Windows may refuse the name of its null device.
        rules = self.ignore_rules(paths, settings=("-c", "core.excludesFile="))
        return {path for path, rule in rules.items() if rule.is_shared}

    def ignore_rules(
        self, paths: Iterable[str], settings: Sequence[str] = ()
    ) -> dict[str, IgnoreRule]:
        """The rule that ignores each path, whether or not the path exists or is tracked."""
        # With "./" in front, a leading colon is not read as pathspec magic.
        waiting = ["./" + path for path in paths if "\0" not in path]
        flags = ("-z", "--stdin", "--no-index", "--verbose", "--non-matching")
        rules: dict[str, IgnoreRule] = {}
        while waiting:
            listed = for_git("\0".join(waiting) + "\0")
            output = self.run(*settings, "check-ignore", *flags, stdin=listed, allow=(0, 1, 128))
            fields = split_paths(output)
            # Each answer has four fields: the source, its line, the pattern and the path.
            answers = list(zip(fields[::4], fields[2::4], fields[3::4], strict=False))
            for source, pattern, path in answers:
                if pattern and not pattern.startswith("!"):
                    rules[path.removeprefix("./")] = IgnoreRule(source.removeprefix("./"), pattern)
            # Git stops at a path that is beyond a symlink or outside the repository.
            waiting = waiting[len(answers) + 1 :]
        return rules


def split_paths(output: bytes) -> list[str]:
    """The fields of git's NUL-separated output."""
    return from_git(output).split("\0")[:-1]


def as_input(lines: Iterable[str]) -> bytes:
    """Joins lines for git's standard input."""
    return for_git("".join(f"{line}\n" for line in lines))


def forget_hook_variables() -> None:
    """Removes the variables with which a hook points every git command at its own repository."""
    for name in _LOCATING_VARIABLES:
        os.environ.pop(name, None)


def merge_text(ours: str, base: str, theirs: str, marker_size: int) -> bool:
    """Merges three files into the first as git does. Returns False if that leaves a conflict."""
    flags = (f"--marker-size={marker_size}", "-L", "ours", "-L", "base", "-L", "theirs")
    try:
        Runner(".").call("merge-file", *flags, "--", ours, base, theirs)
    except GitError:
        return False
    return True
