"""A fix that is killed, meets a full disk or a read-only file, or loses a race, loses no text."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from memguard.cli import main
from tests.support import INDEX, STORE, note, store

NOTE = f"{STORE}/oven.md"
COMMANDS_THAT_MOVE = [("retire", "old", "--for", "new"), ("init", "--everywhere", "--move")]
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits and modes")


def run_with(repo, prelude, *args):
    code = f"import os, sys\n{prelude}\nfrom memguard.cli import main\nsys.exit(main())"
    return subprocess.run(
        [sys.executable, "-B", "-c", code, *args], cwd=repo.root, capture_output=True, text=True
    )


def all_lines(repo):
    files = (text for path, text in repo.contents().items() if path.endswith(".md"))
    return {line for text in files for line in text.splitlines()}


@posix
@pytest.mark.parametrize("moment", range(1, 4))
@pytest.mark.slow
def test_a_fold_that_is_killed_before_any_of_its_writes(repo, moment):
    repo.commit(store(*(f"n{number}" for number in range(400))))
    before = all_lines(repo)
    killer = (
        "seen = []\nsys.addaudithook(lambda event, _: event == 'os.rename' and "
        f"(seen.append(1) or len(seen) == {moment}) and os.kill(os.getpid(), 9))"
    )
    assert run_with(repo, killer, "fix", "--fold").returncode == -signal.SIGKILL
    assert before <= all_lines(repo)
    assert repo.run("fix", "--fold").status == 0
    assert before <= all_lines(repo)
    assert not repo.rules() & {"budget-exceeded", "note-unindexed", "index-duplicate"}
    assert all(path.endswith(".md") for path in repo.contents())


@posix
def test_a_full_disk(repo):
    repo.commit(store(oven="Text " * 2000))
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    done = run_with(repo, limit, "format")
    assert (done.returncode, "oven.md was not written" in done.stderr) == (2, True)
    assert repo.git("status", "--short") == ""


@posix
@pytest.mark.parametrize("command", COMMANDS_THAT_MOVE)
def test_a_full_disk_stops_a_move_before_anything_changes(repo, command):
    repo.commit(store("old", "new", big=f"See [it](old.md) in `{STORE}`." + " Text" * 2000))
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    before = sorted(repo.root.glob(".[ac]*/**/*"))
    assert run_with(repo, limit, *command).returncode == 2
    assert repo.git("status", "--short") == ""
    assert sorted(repo.root.glob(".[ac]*/**/*")) == before


@posix
@pytest.mark.parametrize("command", COMMANDS_THAT_MOVE)
@pytest.mark.parametrize("victim", ["big.md", "old.md", "MEMORY.md"])
@pytest.mark.slow
def test_a_second_run_finishes_a_move_that_was_killed(repo, tmp_path, command, victim):
    repo.commit(store("old", "new", big=f"See [it](old.md) in `{STORE}`.\n") | {"lefthook.yml": ""})
    undisturbed = repo.clone(tmp_path / "undisturbed")
    undisturbed.run(*command)
    killer = (
        "sys.addaudithook(lambda event, args: event == 'os.rename' and "
        f"str(args[1]).endswith('{victim}') and os.kill(os.getpid(), 9))"
    )
    assert run_with(repo, killer, *command).returncode == -signal.SIGKILL
    assert repo.run(*command).status == 0
    finished, wanted = (
        {path: raw for path, raw in each.contents().items() if "/memory/" in path}
        for each in (repo, undisturbed)
    )
    assert finished == wanted


@posix
def test_a_diff_sends_no_escape_sequence_to_the_terminal(repo, monkeypatch, capsys):
    name = f"{STORE}/a\x1b[31m.md"
    repo.commit(store("oven") | {name: note("a", "Red \x1b[31m text ")})
    assert "\x1b" not in repo.run("init", "--everywhere", "--move", "--dry-run").out
    patch = repo.run("format", "--diff").out
    subprocess.run(["git", "apply"], cwd=repo.root, input=patch.encode(), check=True)
    assert repo.read(name).endswith("Red \x1b[31m text\n")
    repo.git("checkout", ".")
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["format", "--diff"])
    shown = capsys.readouterr().out
    assert ("\x1b" in shown, "Red <U+001B>[31m" in shown) == (False, True)


def test_the_agent_writes_while_the_fix_does(repo):
    repo.commit(store(oven="Text ", ash="Text "))
    racer = (
        "sys.addaudithook(lambda event, args: event == 'open' and '.memguard-' in str(args[0]) "
        f"and open('{NOTE}', 'a').write('The agent wrote this.'))"
    )
    done = run_with(repo, racer, "format")
    assert (done.returncode, "changed while memguard ran" in done.stderr) == (2, True)
    assert "Traceback" not in done.stderr
    assert repo.read(NOTE).endswith("The agent wrote this.")
    assert repo.git("diff", "--name-only") == NOTE


def test_a_read_only_file_is_refused_before_anything_is_written(repo):
    repo.commit(store(oven="Text ", ash="Text "))
    (repo.root / NOTE).chmod(0o444)
    result = repo.run("format")
    assert (result.status, "read-only" in result.err) == (2, True)
    assert repo.git("status", "--short") == ""


@posix
def test_the_mode_and_a_symlinked_note_stay(repo):
    repo.write(store("link", oven="Text ") | {"docs/real.md": note("link", "Text ")})
    (repo.root / NOTE).chmod(0o640)
    (repo.root / STORE / "link.md").unlink()
    (repo.root / STORE / "link.md").symlink_to("../../docs/real.md")
    repo.run("format")
    assert stat.S_IMODE((repo.root / NOTE).stat().st_mode) == 0o640
    assert repo.read(NOTE).endswith("Text\n")
    assert repo.read("docs/real.md").endswith("Text ")
    assert (repo.root / STORE / "link.md").is_symlink()
    assert "link.md" in repo.read(INDEX)


def test_a_draft_that_a_killed_run_left_under_our_own_process_id(repo):
    """In a container, each run may get the same id."""
    repo.commit(store(oven="Text "))
    repo.write({f"{STORE}/.memguard-{os.getpid()}.tmp": "Half a no"})
    repo.run("format")
    assert repo.read(NOTE).endswith("\nText\n")
    assert all(path.endswith(".md") for path in repo.contents())
