"""Runs git, always from the top of the work tree and never over the network."""

import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, NamedTuple

from memguard.basics.errors import MemguardError

_OFFLINE = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for versions of git that lack the line above
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Users' settings that would change the output that we parse.
_PLAIN_OUTPUT = (
    *("-c", "core.quotePath=false"),
    *("-c", "color.ui=false"),
    *("-c", "log.showSignature=false"),
    *("-c", "log.follow=false"),
    *("-c", "log.showRoot=true"),
    *("-c", "i18n.logOutputEncoding=UTF-8"),
    *("-c", "diff.autoRefreshIndex=true"),
)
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
        """It stands in a `.gitignore` of the repository, not in one person's settings."""
        return os.path.basename(self.source) == ".gitignore" and not os.path.isabs(self.source)


def split_paths(output: bytes) -> list[str]:
    """The fields of git's NUL-separated output."""
    return os.fsdecode(output).split("\0")[:-1]


def forget_hook_variables() -> None:
    """Inside a hook, git's variables point every git command at the hook's repository."""
    for name in _LOCATING_VARIABLES:
        os.environ.pop(name, None)


def merge_text(ours: str, base: str, theirs: str, marker_size: int) -> bool:
    """Git's own merge of three files into the first. False if it leaves a conflict."""
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    command = [
        "git",
        "merge-file",
        f"--marker-size={marker_size}",
        *labels,
        "--",
        ours,
        base,
        theirs,
    ]
    return subprocess.run(command).returncode == 0


class Git:
    def __init__(self, root: str, git_dir: str, common_dir: str, is_shallow: bool) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir  # shared by linked worktrees
        self.is_shallow = is_shallow

    @classmethod
    def containing(cls, folder: str) -> "Git | None":
        """The repository around a folder. Raises FileNotFoundError if git is not installed."""
        asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
        done = subprocess.run(
            ["git", "rev-parse", *asked], cwd=folder, env=os.environ | _OFFLINE, capture_output=True
        )
        if b"not a git repository" in done.stderr:
            return None
        if done.returncode:
            raise GitError("rev-parse", done.stderr)
        *places, shallow = os.fsdecode(done.stdout).rstrip("\n").split("\n")
        root, git_dir, common_dir = (os.path.realpath(os.path.join(folder, one)) for one in places)
        return cls(root, git_dir, common_dir, shallow == "true")

    def run(self, *args: str, stdin: bytes = b"", allow: Collection[int] = (0,)) -> bytes:
        """A listing or look-up. It bypasses GitPython, whose import would double a hook's time."""
        done = subprocess.run(
            ["git", *_PLAIN_OUTPUT, *args],
            cwd=self.root,
            env=os.environ | _OFFLINE,
            input=stdin,
            capture_output=True,
        )
        if done.returncode not in allow:
            raise GitError(args[0], done.stderr)
        return done.stdout

    @contextmanager
    def stream(self, *args: str, stdin: bytes) -> Iterator[IO[bytes]]:
        """The output of a look-up as it comes, for more data than we want to hold."""
        with (
            _as_file(stdin) as source,
            subprocess.Popen(
                ["git", *args],
                cwd=self.root,
                env=os.environ | _OFFLINE,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as process,
        ):
            assert process.stdout is not None
            yield process.stdout

    def query(self, *args: str, stdin: bytes = b"", globs: bool = False) -> bytes:
        """History or a diff, through GitPython. Paths are taken literally, unless `globs`."""
        import git

        literal = () if globs else ("--literal-pathspecs",)
        with _as_file(stdin) as source:
            status, output, stderr = git.Git(self.root).execute(  # type: ignore[call-overload]
                ["git", *literal, *_PLAIN_OUTPUT, *args],
                istream=source,
                env=_OFFLINE,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            raise GitError(args[0], stderr.encode(errors="replace"))
        return bytes(output)

    def commit_id(self, revision: str) -> str | None:
        asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self.run("rev-parse", *asked, allow=(0, 1, 128)).decode().strip() or None

    @cached_property
    def heads(self) -> tuple[str, ...]:
        """The parents of the next commit: HEAD, if there is one, and the other sides of a merge."""
        # A merge without conflicts writes no MERGE_HEAD before its hook runs.
        others = [name.removeprefix("GITHEAD_") for name in os.environ if name[:8] == "GITHEAD_"]
        merge_head = os.path.join(self.git_dir, "MERGE_HEAD")
        if os.path.exists(merge_head):
            with open(merge_head, encoding="ascii") as file:
                others += file.read().split()
        return tuple(dict.fromkeys(filter(None, map(self.commit_id, ["HEAD", *others]))))

    def setting(self, key: str) -> str:
        return os.fsdecode(self.run("config", "--get", key, allow=(0, 1))).removesuffix("\n")

    def ignored(self, paths: Iterable[str]) -> set[str]:
        return set(self.ignore_rules(paths))

    def ignore_rules(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        """The rule that ignores each path, whether or not the path exists or is tracked."""
        # With "./" in front, a leading colon is not read as pathspec magic.
        waiting = ["./" + path for path in paths if "\0" not in path]
        rules: dict[str, IgnoreRule] = {}
        while waiting:
            listed = os.fsencode("\0".join(waiting) + "\0")
            flags = ("-z", "--stdin", "--no-index", "--verbose", "--non-matching")
            fields = split_paths(self.run("check-ignore", *flags, stdin=listed, allow=(0, 1, 128)))
            answers = list(zip(fields[::4], fields[2::4], fields[3::4], strict=False))
            for source, pattern, path in answers:
                if pattern and pattern[0] != "!":
                    rules[path[2:]] = IgnoreRule(source.removeprefix("./"), pattern)
            # git stops at a path that is beyond a symlink or outside the repository.
            waiting = waiting[len(answers) + 1 :]
        return rules


@contextmanager
def _as_file(content: bytes) -> Iterator[IO[bytes]]:
    import tempfile

    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file
