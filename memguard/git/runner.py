"""Runs git, always from the top of the work tree and never over the network.

Only plumbing commands are run, because git keeps a user's settings out of their output. The reflog
is the exception, as none of them prints it.
"""

import os
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import IO, TYPE_CHECKING, NamedTuple, TypeVar

from memguard.errors import MemguardError
from memguard.git.cache import Cache
from memguard.system import for_git, from_git

if TYPE_CHECKING:
    import git

Result = TypeVar("Result")

_ENVIRONMENT = {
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
_LONGEST_COMMAND_LINE = 30_000  # Windows takes 32,767 characters in all.
_LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(MemguardError):
    def __init__(self, command: str, stderr: bytes) -> None:
        lines = stderr.decode(errors="replace").strip().splitlines() or ["no message"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        super().__init__(f"git {command} failed: {cause.removeprefix('fatal: ')}")


class IgnoreRule(NamedTuple):
    source: str
    pattern: str

    @property
    def is_shared(self) -> bool:
        """True if it stands in a `.gitignore` of the repository, not in one person's settings."""
        return os.path.basename(self.source) == ".gitignore" and not os.path.isabs(self.source)


class Git:
    def __init__(self, root: str, git_dir: str, common_dir: str, is_shallow: bool) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir  # Linked worktrees share this folder.
        self.is_shallow = is_shallow
        self.cache = Cache(os.path.join(common_dir, "memguard", "cache.sqlite"))
        # These may be relative to the folder in which we were started, and git runs in the root.
        places = {"GIT_DIR": git_dir, "GIT_COMMON_DIR": common_dir, "GIT_WORK_TREE": root}
        self.location = {name: place for name, place in places.items() if name in os.environ}

    @classmethod
    def apart(cls, root: str, git_dir: str) -> "Git":
        """A work tree with a git folder that git would not find from it."""
        git = cls(root, git_dir, git_dir, os.path.exists(os.path.join(git_dir, "shallow")))
        git.location = {"GIT_DIR": git_dir, "GIT_WORK_TREE": root}
        return git

    @property
    def _variables(self) -> dict[str, str]:
        return _ENVIRONMENT | self.location

    @classmethod
    def containing(cls, folder: str) -> "Git | None":
        """The repository around a folder. Raises FileNotFoundError if git is not installed."""
        asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
        done = subprocess.run(
            ["git", "rev-parse", "--path-format=absolute", *asked],
            cwd=folder,
            env=os.environ | _ENVIRONMENT,
            # On Windows, a child hangs on an input that we are reading, as the MCP server is.
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if b"not a git repository" in done.stderr:
            return None
        if done.returncode:
            raise GitError("rev-parse", done.stderr)
        if done.stdout.startswith(b"--path-format"):  # Git repeats an option that it does not know.
            raise MemguardError("this git is too old; memguard needs git 2.31 or newer")
        *places, shallow = from_git(done.stdout).rstrip("\n").split("\n")
        if len(places) != 3:
            raise MemguardError("the path of this repository has a line break; rename its folder")
        root, git_dir, common_dir = map(os.path.realpath, places)
        return cls(root, git_dir, common_dir, shallow == "true")

    def run(self, *args: str, stdin: bytes = b"", allow: Collection[int] = (0,)) -> bytes:
        """Runs one of the listings that every commit needs.

        These bypass GitPython, because its import alone would double the time of a hook.
        """
        done = subprocess.run(
            ["git", *args],
            cwd=self.root,
            env=os.environ | self._variables,
            input=stdin,
            capture_output=True,
        )
        if done.returncode not in allow:
            raise GitError(args[0], done.stderr)
        return done.stdout

    def call(
        self, command: str, *args: str, stdin: bytes = b"", allow: Collection[int] = (0,)
    ) -> bytes:
        """Runs a command through GitPython, and returns its output. Raises GitError."""
        method = getattr(_git_python(self.root), command)
        started = method(*args, env=self._variables, istream=subprocess.PIPE, as_process=True)
        output, errors = started.proc.communicate(stdin)
        if started.proc.returncode not in allow:
            raise GitError(command, errors)
        return bytes(output)

    def run_beside(self, args: Sequence[str], work: Callable[[], Result]) -> tuple[bytes, Result]:
        """Like `run`, and does some other work while git does its own."""
        pipe, variables = subprocess.PIPE, os.environ | self._variables
        with subprocess.Popen(
            ["git", *args], cwd=self.root, env=variables, stdin=pipe, stdout=pipe, stderr=pipe
        ) as process:
            result = work()
            output, errors = process.communicate()
        if process.returncode:
            raise GitError(args[0], errors)
        return output, result

    def query(self, *args: str, lines: Iterable[str] = ()) -> str:
        """Reads history or a diff through GitPython. `lines` go to git's standard input."""
        with self.stream(*args, lines=lines) as output:
            return from_git(output.read())

    @contextmanager
    def stream(self, *args: str, lines: Iterable[str]) -> Iterator[IO[bytes]]:
        """Like `query`, for more output than we want to hold. The caller must read all of it."""
        import tempfile
        from concurrent.futures import ThreadPoolExecutor

        with tempfile.TemporaryFile() as standard_input:
            standard_input.write(as_input(lines))
            standard_input.seek(0)
            process = _git_python(self.root).execute(
                ["git", *args], istream=standard_input, env=self._variables, as_process=True
            )
            assert process.proc is not None
            with ThreadPoolExecutor(1) as pool, process.proc:
                # Git would stop and wait once its warnings or traces had filled their pipe.
                reading_errors = pool.submit(process.stderr.read)
                yield process.stdout
                process.stdout.read()
                errors = reading_errors.result()
            if process.returncode:
                raise GitError(args[0], errors)

    def commit_id(self, revision: str) -> str | None:
        asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        answer = self.run("rev-parse", *asked, allow=(0, 1, 128)).decode().strip()
        # For a range, git prints both ends although it fails. For `^main` it keeps the caret.
        return answer if answer.isalnum() else None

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
        commits = [self.commit_id(revision) for revision in ["HEAD", *others]]
        return tuple(dict.fromkeys(commit for commit in commits if commit))

    def setting(self, key: str) -> str:
        return from_git(self.run("config", "--get", key, allow=(0, 1))).removesuffix("\n")

    def path_of(self, name: str) -> str:
        """The full path of one of git's own files, such as `hooks/pre-commit`."""
        answer = self.run("rev-parse", "--git-path", name)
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
        """The top of each checkout that git knows of, even if its folder is gone."""
        lines = from_git(self.run("worktree", "list", "--porcelain")).split("\n")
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


def _git_python(root: str) -> "git.Git":
    # GitPython reads these as it is imported. They could make it run another git, or print.
    for name in ("GIT_PYTHON_GIT_EXECUTABLE", "GIT_PYTHON_TRACE"):
        os.environ.pop(name, None)
    import git

    return git.Git(root)


def split_paths(output: bytes) -> list[str]:
    """The fields of git's NUL-separated output."""
    return from_git(output).split("\0")[:-1]


def as_input(lines: Iterable[str]) -> bytes:
    return for_git("".join(f"{line}\n" for line in lines))


def in_batches(arguments: Iterable[str]) -> Iterator[list[str]]:
    """Each batch fits on one command line."""
    batch: list[str] = []
    length = 0
    for argument in arguments:
        if batch and length + len(argument) > _LONGEST_COMMAND_LINE:
            yield batch
            batch, length = [], 0
        batch.append(argument)
        length += len(f' "{argument}"')
    if batch:
        yield batch


def forget_hook_variables() -> None:
    """Inside a hook, git's variables point every git command at the hook's repository."""
    for name in _LOCATING_VARIABLES:
        os.environ.pop(name, None)


def merge_text(ours: str, base: str, theirs: str, marker_size: int) -> bool:
    """Git's own merge of three files into the first. False if it leaves a conflict."""
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    flags = (f"--marker-size={marker_size}", *labels)
    return subprocess.run(["git", "merge-file", *flags, "--", ours, base, theirs]).returncode == 0
