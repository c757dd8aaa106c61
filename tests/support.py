"""Real git repositories, memguard run through its front door, and checks of files in memory."""

import contextlib
import functools
import io
import json
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from memguard.cli import main
from memguard.engine.checking import check
from memguard.engine.opening import open_repository
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot
from memguard.report import json as json_report

PROJECT = Path(__file__).parent.parent
STORE = ".claude/memory"
INDEX = f"{STORE}/MEMORY.md"
WIRED = {"CLAUDE.md": f"@{INDEX}\n"}


def not_on_windows(reason):
    """Skips a test there. The reason says what Windows lacks or does differently."""
    return pytest.mark.skipif(os.name == "nt", reason=f"on Windows, {reason}")


needs_shell_scripts = not_on_windows("a shell script is no program")
needs_file_modes = not_on_windows("files have no executable bit")
needs_any_file_name = not_on_windows("file names cannot have these characters")
needs_terminal = not_on_windows("there is no pseudo-terminal")
needs_shared_settings = not_on_windows("Claude Code reads local settings only where it starts")


class Result(NamedTuple):
    status: int
    out: str
    err: str


def tool(name):
    """A program or file that `.ci/install-tools` provides. Without it, the test is skipped."""
    path = PROJECT / ".tools" / name
    if not path.exists():
        pytest.skip(f".tools/{name} is missing; run .ci/install-tools")
    return path


def sample_size(full):
    """How many generated cases a test tries: all with `--slow`, and otherwise a tenth."""
    return full if settings.get_current_profile_name() == "full" else max(full // 10, 1)


def publish(repository, address="https://github.com/example/memguard"):
    """Has git reach a local repository under a public address, in the test's home folder."""
    key = f"url.{repository.as_uri()}.insteadOf"
    subprocess.run(["git", "config", "--global", "--add", key, address], check=True)
    return address


def note(name, body=None, *, description=None, type="reference"):
    """A well-formed note, in the client's layout."""
    description = description or f"What we know about {name} and its use"
    body = f"The facts of {name}.\n" if body is None else body
    return (
        f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {type}\n---\n\n{body}"
    )


def entry(name, hook=None):
    return f"- [{name.capitalize()}]({name}.md) — {hook or f'about {name}'}\n"


def store(*names, folder=STORE, **bodies):
    """The files of a store with these notes, all indexed. A keyword gives a note its body."""
    bodies = dict.fromkeys(names) | bodies
    files = {f"{folder}/{name}.md": note(name, body) for name, body in bodies.items()}
    return files | {f"{folder}/MEMORY.md": "".join(map(entry, bodies))}


def guarded_store(guard):
    """A store whose one note has this guard, given as YAML on one line."""
    body = "Mind it.\n\n**Why:** it cost us a day.\n**How to apply:** always.\n"
    text = note("rule", body, description="Always mind the rule", type="feedback")
    guarded = text.replace("  type:", f"  memguard:\n    guard: {guard}\n  type:")
    return store("rule") | {f"{STORE}/rule.md": guarded}


def report_on(files, *rules):
    """What `check --advice --format json` says of these files, by the same engine but in memory.

    It starts no process, so it suits tables. It is as outside git: nothing is ignored, and a
    rule that needs history or the whole repository stays silent.
    """
    contents = {path: as_bytes(content) for path, content in files.items()}
    snapshot = Snapshot(os.devnull, git=None).overlaid(contents)
    report = check(open_repository(Scope(snapshot)), advice=True, only=rules or None)
    return json.loads(json_report.render(report))


def findings_in(files, rule):
    return report_on(files, rule)["findings"]


def rules_in(files):
    """The rules that have findings in these files, advice included."""
    return {finding["rule"] for finding in report_on(files)["findings"]}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def run(folder, *args):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(list(map(str, args)))
    return Result(status, out.getvalue(), err.getvalue())


@functools.cache
def _empty_repository(*init_flags):
    """The folders and files that `git init` makes, which are cheaper to write than to ask for."""
    with tempfile.TemporaryDirectory() as scratch:
        Repo(scratch).git("init", "--quiet", "--initial-branch=main", *init_flags)
        paths = {path.relative_to(scratch): path for path in sorted(Path(scratch).rglob("*"))}
        folders = [name for name, path in paths.items() if path.is_dir()]
        return folders, {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def built_once(build):
    """Decorates a costly set-up, whose first argument and result are a `Repo`.

    It runs for the first test. A later one with the same files and arguments gets a copy of what
    it did to the repository and the home folder. It must do nothing else, such as set a variable.
    """
    built = {}

    @functools.wraps(build)
    def build_or_copy(*args, **fixtures):
        repo, *others = *args, *fixtures.values()
        folders = [repo.root, Path.home()]
        before = list(map(_entries, folders))
        key = repr((others, before))
        if key not in built:
            build(*args, **fixtures)
            built[key] = folders, list(map(_entries, folders))
            return repo
        first_folders, after = built[key]
        for folder, old, new in zip(folders, before, after, strict=True):
            for path in sorted(old.keys() - new.keys(), reverse=True):
                (os.rmdir if stat.S_ISDIR(old[path][0]) else os.unlink)(folder / path)
            for path, (mode, content) in sorted(new.items() - old.items()):
                for first, own in zip(first_folders, folders, strict=True):
                    content = content.replace(bytes(first), bytes(own))
                _restore(folder / path, mode, content)
        repo.git("update-index", "-q", "--refresh")  # The copies have other times and inodes.
        return repo

    # Windows spells a path in several ways, so a copy could still name the first test's folder.
    return build if os.name == "nt" else build_or_copy


def _entries(folder):
    """The mode and content of everything in a folder."""
    entries = {}
    for path in sorted(folder.rglob("*")):
        mode, content = path.lstat().st_mode, b""
        if not stat.S_ISDIR(mode):
            content = bytes(path.readlink()) if stat.S_ISLNK(mode) else path.read_bytes()
        entries[path.relative_to(folder)] = mode, content
    return entries


def _restore(path, mode, content):
    if stat.S_ISDIR(mode):
        path.mkdir(exist_ok=True)
    elif stat.S_ISLNK(mode):
        os.symlink(content, path)
    else:
        path.write_bytes(content)
        path.chmod(mode)


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_flags):
        repo = cls(root)
        folders, files = _empty_repository(*init_flags)
        for folder in (".", *folders):
            (repo.root / folder).mkdir(parents=True)
        repo.write(files)
        return repo

    def clone(self, root, *flags):
        self.git("clone", "--quiet", *flags, self.root.as_uri(), str(root))
        return Repo(root)

    def try_git(self, *args, env=None):
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=env, capture_output=True, encoding="utf-8"
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *args, env=None):
        result = self.try_git(*args, env=env)
        assert result.status == 0, result
        return result.out.strip()

    def write(self, files):
        """Writes text or bytes by path; None deletes."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(as_bytes(content))

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "--all")

    def commit(self, files=None, message="Change", date=None):
        """Commits everything, and returns the commit's id."""
        self.stage(files)
        dated = ["--date", date] if date else []
        self.git("commit", "--quiet", "--allow-empty", "--no-verify", "-m", message, *dated)
        return self.head()

    def head(self, branch=None):
        """The commit that is checked out, or that of a branch. Most often this needs no git."""
        try:
            value = f"ref: refs/heads/{branch}" if branch else self.read(".git/HEAD").strip()
            return self.read(f".git/{value[5:]}").strip() if value.startswith("ref: ") else value
        except OSError:  # A worktree, or refs that are not files.
            return self.git("rev-parse", branch or "HEAD")

    def contents(self):
        """Every file of the work tree."""
        files = (file for file in self.root.rglob("*") if file.is_file())
        paths = {file.relative_to(self.root).as_posix(): file for file in files}
        return {path: file.read_bytes() for path, file in paths.items() if path[:5] != ".git/"}

    def run(self, *args):
        return run(self.root, *args)

    def run_apart(self, *args, stdin=""):
        """Like `run`, in a process of its own."""
        command = [sys.executable, "-m", "memguard", *args]
        done = subprocess.run(
            command, cwd=self.root, input=stdin, capture_output=True, encoding="utf-8"
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def report(self, *args):
        result = self.run("check", "--format", "json", *args)
        assert result.status in (0, 1), result
        return json.loads(result.out)

    def findings(self, rule, *args):
        """The findings of one rule; with a scope, the new ones."""
        found = self.report(*args)["findings"]
        return [
            finding for finding in found if finding["rule"] == rule and finding["new"] is not False
        ]

    def rules(self, *args):
        """The rules that have findings; with a scope, new ones."""
        return {
            finding["rule"]
            for finding in self.report(*args)["findings"]
            if finding["new"] is not False
        }
