"""What Windows and macOS do differently, imitated wherever the suite runs."""

import io
import json
import ntpath
import os
import subprocess
import sys
import unicodedata
from types import SimpleNamespace

import psutil
import pytest

from memguard import system
from memguard.agent import answers
from memguard.cli import main
from memguard.display.terminal import paint
from memguard.markdown.document import Document
from memguard.memory.guards import guards_of
from memguard.memory.note import Note
from tests.support import INDEX, STORE, entry, guarded_store, note, store

NOTE = f"{STORE}/oven.md"
imitated = pytest.mark.skipif(sys.platform != "linux", reason="the imitation needs Linux")


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    monkeypatch.setenv("NODEFAULTCURRENTDIRECTORYINEXEPATH", "")  # So that it is taken back.


@pytest.fixture
def drives(windows, monkeypatch):
    """The modules that work with typed paths get the path functions of Windows."""
    for module in (system, answers):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, sep="\\"))


@pytest.mark.parametrize(
    ("place", "path"),
    [
        (r"C:\work\shop\src\a.py", "src/a.py"),
        ("c:/Work/SHOP/src/a.py", "src/a.py"),
        (r"C:\work\shop2\a.py", "../shop2/a.py"),
        (r"D:\work\shop\a.py", "../D:/work/shop/a.py"),
        (r"\\server\share\a.py", "..///server/share/a.py"),
    ],
)
def test_drive_letters(drives, place, path):
    assert system.path_from(r"C:\work\shop", place) == path


@pytest.mark.parametrize(
    ("folder", "command", "is_refused"),
    [
        ("", r"cd D:\other; npm install", True),
        ("web/", r"cd D:\work\shop\web; npm install", False),
        ("web/", r"Set-Location -Path .\web; npm install", True),
        ("web/", "cd /c/work/shop/web && npm install", True),
        ("web/", "cd /c/work/shop/api && npm install", False),
    ],
)
def test_a_guard_follows_a_command_on_windows(drives, folder, command, is_refused):
    path = f"{STORE}/rule.md"
    text = guarded_store("{when: command, forbid: npm}")[path]
    guards = guards_of(Note(Document(folder + path, text.encode())))
    call = {"hook_event_name": "PreToolUse", "tool_input": {"command": command}}
    assert bool(answers.objection(guards, call, r"C:\work\shop")) == is_refused


@imitated
def test_paths_typed_in_another_case_or_form_as_on_macos(repo, monkeypatch):
    repo.commit(store("tray", folder="mémoire") | {"mémoire/oven.md": note("oven")})
    # These links stand for the other spellings, which `realpath` leaves as they are on macOS.
    typed = unicodedata.normalize("NFD", "Mémoire")
    repo.write({".git/info/exclude": "[Mm]*\n!mémoire\n"})
    for spelling in (typed, typed.swapcase()):
        (repo.root / spelling).symlink_to("mémoire")
    (repo.root.parent / "REPO").symlink_to("repo")
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))
    [finding] = repo.findings("note-unindexed", repo.root.parent / "REPO" / typed)
    assert finding["path"] == "mémoire/oven.md"


@imitated
def test_a_locale_that_is_not_utf_8(wired, monkeypatch):
    wired.commit(store("crème", "日本") | {f"{STORE}/thé.md": note("thé")})
    wired.write(guarded_store("{when: command, forbid: 'café'}") | {INDEX: wired.read(INDEX)})
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "thé.md" in wired.run_apart("fix").out
    index = wired.read(INDEX)
    assert index.startswith(entry("crème") + entry("日本"))
    assert "(thé.md)" in index
    assert "日本" in wired.run_apart("search", "日本").out
    call = {"hook_event_name": "PreToolUse", "tool_input": {"command": "echo CAFÉ"}, "cwd": "."}
    assert "deny" in wired.run_apart("hook", stdin=json.dumps(call, ensure_ascii=False)).out


@imitated
def test_history_that_is_not_utf_8(wired, monkeypatch):
    wired.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    blob = wired.git("hash-object", "src/bake.py")
    listing = f"100644 {blob}\t".encode() + b"caf\xe9.txt\n"
    subprocess.run(["git", "update-index", "--index-info"], cwd=wired.root, input=listing)
    wired.git("commit", "--quiet", "-m", "Add a name in Latin-1")
    wired.git("read-tree", "HEAD~")
    wired.commit({"src/bake.py": None})

    def as_on_windows(name):
        return name.decode(errors="surrogatepass") if isinstance(name, bytes) else os.fspath(name)

    monkeypatch.setattr(os, "fsdecode", as_on_windows)
    assert len(wired.findings("stale-path")) == 1


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_a_diff_applies_although_the_output_would_add_crs(wired, tmp_path, monkeypatch, autocrlf):
    wired.commit(store("tray"))
    clone = wired.clone(tmp_path / "clone", "-c", f"core.autocrlf={autocrlf}")
    ending = "\r\n" if autocrlf == "true" else "\n"
    clone.stage({NOTE: note("oven").replace("\n", ending)})
    output = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output, "cp1252", newline="\r\n"))
    monkeypatch.chdir(clone.root)
    assert main(["index", "--staged", "--diff"]) == 1
    subprocess.run(["git", "apply", "--cached"], input=output.getvalue(), check=True)
    assert clone.run("index").status == 0
    assert clone.read(INDEX).count(ending) == clone.read(INDEX).count("\n") == 2
    assert clone.git("diff", "--name-only") == ""
    assert clone.run("check", "--staged").status == 0


@pytest.mark.parametrize(
    ("refusals", "is_edited", "outcome"),
    [(2, False, "(oven.md)"), (99, False, "access is denied"), (2, True, "it changed while")],
)
def test_replacing_a_file_that_is_open(wired, windows, monkeypatch, refusals, is_edited, outcome):
    wired.commit(store("tray") | {NOTE: note("oven")})
    replace, tries = os.replace, []

    def refusing(source, target):
        tries.append(target)
        if len(tries) > refusals:
            return replace(source, target)
        if is_edited:
            wired.write({INDEX: "The agent's own.\n"})
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(system, "time", SimpleNamespace(sleep=lambda _: None))
    result = wired.run("index")
    assert outcome in result.err + wired.read(INDEX)
    assert not list((wired.root / STORE).glob("*.tmp"))


@pytest.mark.parametrize(("is_ours", "runner"), [(True, "prek"), (True, "pre"), (False, "pre")])
def test_a_launcher_between_the_runner_and_memguard(
    wired, windows, tmp_path, monkeypatch, is_ours, runner
):
    wired.commit(store("tray"))
    wired.write(store("tray", "oven"))
    wired.git("add", NOTE)
    patch = wired.git("diff-index", "--binary", wired.git("write-tree"))
    wired.git("checkout", "--", ".")
    runner_id = psutil.Process().parents()[-1].pid if is_ours else 999_999_999
    names = {"prek": f"prek/patches/1-{runner_id}.patch", "pre": f"pre/patch1-{runner_id}"}
    (tmp_path / names[runner]).parent.mkdir(parents=True)
    (tmp_path / names[runner]).write_text(patch + "\n", "utf-8", newline="\n")
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    [finding] = wired.findings("note-unindexed", "--staged")
    assert ("git add" in finding["help"]) == is_ours


@imitated
def test_no_command_line_is_too_long_for_windows(wired, monkeypatch):
    files = [f"src/{'long' * 50}/{number}.py" for number in range(190)]
    old = dict.fromkeys(files, "x = 1\n") | {files[-1]: "def bake_bread():\n    pass\n"}
    wired.commit(store(oven="Call `bake_bread()`.\n") | old)
    wired.stage(dict.fromkeys(files, "x = 2\n"))
    start, lengths = subprocess.Popen, []

    def measuring(command, **options):
        lengths.append(len(subprocess.list2cmdline(command)))
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", measuring)
    assert "stale-symbol" in wired.run("check", "--staged").out
    assert max(lengths) < 32_767


@pytest.mark.parametrize(
    ("folder", "spelt"),
    [
        ("mémoire", "mémoire/MEMORY.md"),
        ("Ann's notes", '"Ann\'s notes/MEMORY.md"'),
        ("@a,b", '"@a,b/MEMORY.md"'),
        ("$notes", "'$notes/MEMORY.md'"),
    ],
)
def test_a_command_for_cmd_and_powershell(repo, windows, folder, spelt):
    repo.commit(store("tray", folder=folder))
    repo.stage({f"{folder}/oven.md": note("oven")})
    assert f"`git add {spelt}`" in repo.run("index", "--staged", folder).out


def test_only_a_terminal_that_names_itself_gets_colour_on_windows(windows, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name in ("TERM", "TERM_PROGRAM", "WT_SESSION", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    assert paint("error", "error") == "error"
    monkeypatch.setenv("WT_SESSION", "1")
    assert "\x1b[" in paint("error", "error")
