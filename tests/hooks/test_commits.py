"""The hooks of the manifest, through real `pre-commit install` and `git commit`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from memguard.commands.running import FORMATS
from tests.support import INDEX, PROJECT, STORE, Repo, entry, guarded_store, note, store

NOTE = f"{STORE}/oven.md"
HOOKS = ("format", "index", "validate", "fix")
pytestmark = pytest.mark.xdist_group("hooks")  # they share one installed environment


@pytest.fixture
def runner():
    return "pre-commit"


@pytest.fixture
def ids():
    return ["memguard", "memguard-fix"]


@pytest.fixture
def hooked(wired, release, wheels, monkeypatch, runner, ids):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(release.parent / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(release.parent / "prek"))
    hooks = [{"id": name} for name in ids]
    config = {"repos": [{"repo": release.as_uri(), "rev": "v0.1.0", "hooks": hooks}]}
    # The wheels are for this version, and prek takes no Python from a virtual environment.
    monkeypatch.setenv(
        "PATH", f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).resolve().parent}"
    )
    config["default_language_version"] = {"python": f"python3.{sys.version_info.minor}"}
    wired.stage({".pre-commit-config.yaml": yaml.safe_dump(config)})
    call(wired, runner, "install", "-t", "pre-commit", "-t", "pre-merge-commit")
    return wired


both_runners = pytest.mark.parametrize("runner", ["pre-commit", "prek"])
separate_hooks = pytest.mark.parametrize(
    "ids", [[f"memguard-{name}" for name in HOOKS]], ids=["separate"]
)


def call(repo, *command):
    done = subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


def commit(repo, *flags):
    return call(repo, "git", "commit", "--quiet", "-m", "Change", *flags)


def said(output):
    """What the hooks printed, less the runner's own lines."""
    return [line for line in output.splitlines() if STORE in line or "finding" in line]


@both_runners
def test_one_hook_fixes_a_note_lists_it_and_says_so_once(hooked):
    hooked.commit(store("tray"))
    hooked.stage({NOTE: note("oven", description="Rule: bake first")})
    status, output = commit(hooked)
    assert (status, output.count("git add"), "error[" in output) == (1, 1, False)
    hooked.git("add", INDEX, NOTE)
    status, output = commit(hooked)
    assert (status, said(output)) == (0, [])


@separate_hooks
def test_the_first_commit_fails_until_its_new_index_is_staged(hooked):
    hooked.stage({NOTE: note("oven", description="Rule: bake first")})
    status, output = commit(hooked)
    assert (status, f"git add {NOTE}" in output, f"git add {INDEX}" in output) == (1, True, True)
    assert "if the file's unstaged edits fix this" in output
    assert hooked.git("diff", "--name-only") == NOTE  # a hook never stages
    hooked.git("add", NOTE)
    status, output = commit(hooked)
    assert (status, "the commit would lack this index" in output) == (1, True)
    hooked.git("add", INDEX)
    status, output = commit(hooked)
    assert (status, said(output)) == (0, [])
    assert hooked.git("show", f"HEAD:{INDEX}").endswith("— Rule: bake first")


@both_runners
def test_a_commit_that_only_deletes_code_warns_and_passes(hooked):
    hooked.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    hooked.git("rm", "--quiet", "src/bake.py")
    status, output = commit(hooked)
    assert (status, "`src/bake.py` was deleted in this change" in output) == (0, True)


def test_a_neglected_store_does_not_stop_a_good_commit_or_an_amend(hooked):
    orphans = {f"{STORE}/old{number}.md": "Untidy " for number in range(28)}
    hooked.commit(store("tray") | orphans)
    hooked.stage(store("tray", "oven"))
    assert commit(hooked)[0] == 0
    status, output = commit(hooked, "--amend")
    assert (status, said(output), hooked.git("status", "--short")) == (0, [], "")


def test_commit_all_and_commit_path(hooked):
    hooked.commit(store("oven") | {"a.txt": "a"})
    hooked.stage({f"{STORE}/tray.md": note("tray"), "a.txt": "b"})
    assert commit(hooked, "a.txt")[0] == 0
    assert hooked.read(INDEX) == entry("oven")
    hooked.write({NOTE: note("oven", "Untidy ")})
    assert commit(hooked, "--all")[0] == 1
    assert commit(hooked, "--all")[0] == 0
    assert "(tray.md)" in hooked.git("show", f"HEAD:{INDEX}")


def test_a_partly_staged_note_is_judged_as_staged_and_keeps_its_other_edit(hooked):
    hooked.commit(store("oven"))
    hooked.stage({NOTE: note("oven", "Staged.\n")})
    hooked.write({NOTE: (unstaged := note("oven", "Staged.\nNot yet ", description="a: b"))})
    assert commit(hooked)[0] == 0
    assert hooked.read(NOTE) == unstaged


@both_runners
@pytest.mark.parametrize(("staged", "wanted"), [(NOTE, INDEX), (INDEX, NOTE)])
def test_half_of_a_new_note_gets_one_message_and_no_endless_retry(hooked, staged, wanted):
    hooked.commit(store("tray"))
    hooked.write(store("tray", "oven"))
    hooked.git("add", staged)
    status, output = commit(hooked)
    assert (status, output.count("git add"), f"git add {wanted}" in output) == (1, 1, True)
    assert hooked.read(INDEX) == entry("tray") + entry("oven")
    hooked.git("add", wanted)
    assert commit(hooked)[0] == 0


def test_a_linked_worktree(hooked, tmp_path):
    hooked.commit(store("tray"))
    hooked.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    linked.stage({NOTE: note("oven")})
    assert commit(linked)[0] == 1
    assert ("(oven.md)" in linked.read(INDEX), hooked.read(INDEX)) == (True, entry("tray"))


def test_a_merge_answers_only_for_what_neither_side_had(hooked):
    hooked.commit(store("tray") | {"src/bake.py": "x"})
    hooked.git("switch", "--quiet", "--create", "side")
    hooked.commit({NOTE: note("oven", "See `src/bake.py`. ", description="a: b")})
    hooked.git("switch", "--quiet", "main")
    hooked.commit({"src/bake.py": None})
    status, output = call(hooked, "git", "merge", "--no-edit", "side")
    assert (status, "stale-path" in output, "front-matter" in output) == (0, True, False)
    assert hooked.git("status", "--short") == ""


@both_runners
@separate_hooks
def test_all_files_a_range_and_the_manual_hook(hooked, runner):
    hooked.commit(store("tray") | {NOTE: note("oven")})
    hooked.commit({"a.txt": "a"})
    assert call(hooked, runner, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD")[0] == 0
    status, output = call(hooked, runner, "run", "memguard-validate", "--all-files")
    assert (status, "note-unindexed" in output) == (1, True)
    call(hooked, runner, "run", "memguard-fix", "--hook-stage", "manual", "--all-files")
    assert "(oven.md)" in hooked.read(INDEX)


def test_a_plain_run_holds_what_is_staged_to_the_guards(hooked):
    hooked.commit(guarded_store("{when: commit, forbid: 'print'}") | {"old.py": "print(1)\n"})
    assert hooked.run("check", "--auto").status == 0
    hooked.stage({"new.py": "print(2)\n"})
    status, output = call(hooked, "pre-commit", "run", "memguard")
    assert (status, "new.py:1" in output, "old.py" in output) == (1, True, False)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_of_a_plain_run_has_the_staged_violation(wired, form):
    wired.commit(guarded_store("{when: commit, forbid: 'print'}") | {"old.py": "print(1)\n"})
    wired.stage({"new.py": "x = 2\n"})
    assert wired.run("check", "--auto", "--format", form).status == 0
    wired.stage({"new.py": "print(2)\n"})
    result = wired.run("check", "--auto", "--format", form)
    assert (result.status, "new.py" in result.out, "old.py" in result.out) == (1, True, False)
    if form in ("json", "sarif"):
        assert json.loads(result.out)
    assert wired.run("check", "--auto", "--format", form, "--rule", "secret").status == 0


def test_a_plain_run_has_one_tally(wired):
    wired.commit(guarded_store("{when: commit, forbid: 'print'}") | {NOTE: note("oven")})
    wired.stage({"new.py": "print(2)\n"})
    out = wired.run("check", "--auto").out
    assert re.findall(r"(?m)^\d+ .*errors?", out) == ["2 errors"]


@pytest.mark.skipif(os.name == "nt", reason="the command is quoted for a POSIX shell")
def test_the_command_that_a_hook_names_works_without_memguard_on_path(hooked, monkeypatch):
    hooked.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    hooked.git("mv", "src/bake.py", "src/roast.py")
    monkeypatch.setenv(
        "PATH", os.environ["PATH"].replace(str(Path(sys.executable).parent), "/none")
    )
    command = commit(hooked)[1].partition("or run `")[2].partition("`")[0]
    assert call(hooked, "sh", "-c", command)[0] == 0
    assert "src/roast.py" in hooked.read(NOTE)


def test_the_manifest_has_the_keys_that_a_misspelling_would_lose():
    manifest = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert [hook["id"] for hook in manifest] == [
        "memguard",
        *(f"memguard-{name}" for name in HOOKS),
    ]
    assert all(hook["always_run"] and hook["pass_filenames"] is False for hook in manifest)


def test_an_agents_file_alone_is_told_of_a_deletion(hooked):
    (hooked.root / "CLAUDE.md").unlink()
    hooked.commit({"AGENTS.md": "Baking is in `src/bake.py`.\n", "src/bake.py": "HEAT = 240\n"})
    hooked.stage({"src/bake.py": None})
    status, output = commit(hooked)
    assert (status, "AGENTS.md:1:15: warning[stale-path]" in output) == (0, True)


def follow_advice(repo, output):
    for command in re.findall("`(.*?)`", re.search("these edits alone: (.*)", output)[1]):
        call(repo, "sh", "-c", command)


@both_runners
def test_the_advice_for_a_partly_staged_note_outlasts_a_rollback(hooked):
    hooked.commit(store("oven"))
    hooked.stage({NOTE: note("oven", "Staged. \n", description="a: b")})
    hooked.write({NOTE: note("oven", "Staged. \nDraft.\n", description="a: b")})
    status, output = commit(hooked)
    assert (status, "git add" in output) == (1, False)
    follow_advice(hooked, output)
    assert commit(hooked)[0] == 0
    assert hooked.git("show", f"HEAD:{NOTE}").endswith("\nStaged.")
    assert hooked.read(NOTE) == note("oven", "Staged.\nDraft.\n", description='"a: b"')


@pytest.mark.parametrize("command", ["format", "index", "fix"])
def test_without_a_runner_unstaged_text_stops_nothing(wired, command):
    wired.commit(store("oven"))
    wired.stage({NOTE: note("oven", "Staged.\n")})
    wired.write({NOTE: note("oven", "Staged.\nDraft ", description="a: b")})
    wired.write({INDEX: entry("oven") + entry("oven")})
    before = wired.contents()
    assert (wired.run(command, "--staged"), wired.contents()) == ((0, "", ""), before)


def test_without_a_runner_the_advice_stages_the_fix_and_not_the_draft(wired):
    wired.commit(store("oven"))
    wired.stage({f"{STORE}/tray.md": note("tray")})
    wired.write({INDEX: entry("oven") + "- A draft\n"})
    follow_advice(wired, wired.run("index", "--staged").out)
    staged = wired.git("show", f":{INDEX}")
    assert ("(tray.md)" in staged, "draft" in staged) == (True, False)
    assert ("(tray.md)" in wired.read(INDEX), "draft" in wired.read(INDEX)) == (True, True)


def test_no_hook_advises_staging_a_draft_of_the_index(hooked):
    hooked.commit(store("tray"))
    hooked.stage({NOTE: note("oven")})
    hooked.write({INDEX: entry("tray") + "- A draft\n"})
    status, output = commit(hooked)
    assert (status, "git add" in output) == (1, False)
    follow_advice(hooked, output)
    assert commit(hooked)[0] == 0
    assert "draft" not in hooked.git("show", f"HEAD:{INDEX}")
    assert ("(oven.md)" in hooked.read(INDEX), "draft" in hooked.read(INDEX)) == (True, True)
