"""No setting or variable of one person's git changes a result."""

import subprocess
import sys

import pytest

from tests.engine.caches import without_cache
from tests.support import STORE, built_once, note, run, store

FILLER = "".join(f"value_{number} = {number}\n" for number in range(40))
SETTINGS = {
    "colours": {"color.ui": "always", "color.diff": "always", "core.pager": "false"},
    "diffs": {
        "diff.renames": "copies",
        "diff.renameLimit": "1",
        "diff.noprefix": "true",
        "diff.orderFile": "absent",
        "diff.external": "false",
        "diff.algorithm": "patience",
        "diff.context": "9",
        "diff.relative": "true",
        "diff.ignoreSubmodules": "all",
        "diff.suppressBlankEmpty": "true",
    },
    "logs": {
        "log.diffMerges": "off",
        "log.showRoot": "false",
        "log.showSignature": "true",
        "log.follow": "true",
        "log.decorate": "full",
        "log.date": "relative",
        "format.pretty": "oneline",
    },
    "encodings": {
        "i18n.logOutputEncoding": "UTF-16",
        "i18n.commitEncoding": "ISO-8859-1",
        "core.quotePath": "true",
        "core.abbrev": "12",
    },
    "sizes": {"core.bigFileThreshold": "1", "status.showUntrackedFiles": "no"},
}
VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "1",
    "GIT_NOGLOB_PATHSPECS": "1",
    "GIT_ICASE_PATHSPECS": "1",
    "GIT_DIFF_OPTS": "--unified=30",
    "GIT_EXTERNAL_DIFF": "false",
    "GIT_TRACE": "1",
    "GIT_FLUSH": "0",
    "GIT_PYTHON_GIT_EXECUTABLE": "no-such-git",
    "GIT_PYTHON_TRACE": "full",
    "LANGUAGE": "de",
}


@pytest.fixture
@built_once
def eventful(wired):
    """It has a rename with an edit, a deletion in a merge, and a staged loss of a symbol."""
    body = "See `src/café.py`.\n\nSee `src/oven.py`.\n\nCall `knead_dough()`.\n"
    mill = "def knead_dough():\n    pass\n"
    wired.commit({"src/café.py": "x = 1\n", "src/oven.py": FILLER, "mill.py": mill + "y = 1\n"})
    wired.commit(store(bread=body))
    wired.git("checkout", "--quiet", "-b", "side")
    wired.commit({"src/oven.py": None, "src/stove.py": FILLER + "hot = 1\n"})
    wired.git("checkout", "--quiet", "main")
    wired.git("merge", "--quiet", "--no-ff", "--no-commit", "side")
    wired.commit({"src/café.py": None})
    wired.stage({"mill.py": "y = 1\n"})
    return wired


def results(repo):
    with without_cache(repo):
        outputs = [repo.run("check", "--verbose", *scope) for scope in ([], ["--staged"])]
    assert "renamed to `src/stove.py`" in outputs[0].out
    assert "`src/café.py` was deleted" in outputs[0].out
    assert "stale-symbol" in outputs[1].out
    return outputs


def test_settings(eventful, subtests):
    expected = results(eventful)
    for group, settings in SETTINGS.items():
        for key, value in settings.items():
            eventful.git("config", key, value)
        with subtests.test(group):
            assert results(eventful) == expected


def test_variables(eventful, monkeypatch):
    expected = results(eventful)
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    with without_cache(eventful):
        # GitPython reads its variables when it is imported, so that takes a new process.
        assert eventful.run_apart("check", "--verbose") == expected[0]
    assert results(eventful) == expected


def test_personal_ignore_rules_and_attributes(eventful, tmp_path):
    expected = results(eventful)
    (tmp_path / "ignore").write_text("src/\n*.py\n")
    (tmp_path / "attributes").write_text("* -diff\n")
    eventful.git("config", "--global", "core.excludesFile", str(tmp_path / "ignore"))
    eventful.git("config", "--global", "core.attributesFile", str(tmp_path / "attributes"))
    eventful.write({".git/info/exclude": "café.py\n"})
    assert results(eventful) == expected


def test_replaced_commits_and_grafts(eventful):
    expected = results(eventful)
    eventful.git("replace", "--graft", "HEAD")
    assert results(eventful) == expected
    eventful.write({".git/info/grafts": eventful.git("rev-parse", "HEAD") + "\n"})
    assert results(eventful) == expected


def test_check_leaves_the_index_of_git_and_the_work_tree_alone(eventful):
    """A file that is saved again unchanged tempts git to refresh its index."""
    eventful.write({"CLAUDE.md": eventful.read("CLAUDE.md"), f"{STORE}/new.md": note("new")})
    eventful.write({"src/stove.py": None, "src/range.py": FILLER})

    def state():
        files = [file for file in eventful.root.rglob("*") if file.is_file()]
        cache = eventful.root / ".git/memguard"
        return {file: file.stat().st_mtime_ns for file in files if file.parent != cache}

    before = state()
    for scope in ([], ["--staged"], ["--since", "HEAD~2"]):
        assert "stale-" in eventful.run("check", *scope).out
        assert eventful.report(*scope)["findings"]
    assert state() == before


def test_a_personal_rule_for_a_folder_does_not_hide_a_shared_rule_for_its_file(wired, tmp_path):
    files = {"out/oven.py": FILLER, "out/mill.py": "x = 1\n"}
    wired.commit(store(bread="Bake with `out/oven.py`.\n") | files)
    wired.commit({"out/oven.py": None, ".gitignore": "oven.py\n"})
    expected = wired.report()
    (tmp_path / "ignore").write_text("out/\n")
    wired.git("config", "--global", "core.excludesFile", str(tmp_path / "ignore"))
    assert wired.report() == expected


def test_a_repository_that_is_named_by_relative_variables(eventful, monkeypatch):
    expected = run(eventful.root / "src", "check")
    assert "stale-path" in expected.out
    monkeypatch.setenv("GIT_DIR", "../.git")
    monkeypatch.setenv("GIT_WORK_TREE", "..")
    assert run(eventful.root / "src", "check") == expected


def test_git_may_say_more_on_standard_error_than_a_pipe_holds(wired, monkeypatch):
    folders = {f"src/{number}/a.py": f"x = {number}\n" for number in range(700)}
    wired.commit(store(bread="Bake with `src/oven.py`.\n") | folders | {"src/oven.py": FILLER})
    wired.commit({"src/oven.py": None})
    wired.git("repack", "-a", "-d", "--quiet")
    monkeypatch.setenv("GIT_TRACE_PACK_ACCESS", "1")
    command = [sys.executable, "-m", "memguard", "check"]
    done = subprocess.run(command, cwd=wired.root, capture_output=True, timeout=60)
    assert b"stale-path" in done.stdout
