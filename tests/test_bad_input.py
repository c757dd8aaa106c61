"""Limits, odd files and odd machines."""

import os
import subprocess
import sys

import pytest

from tests.support import INDEX, STORE, entry, findings_in, note, store

NOTE = f"{STORE}/oven.md"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and pipes")


def run_capped(repo, *args, env=None):
    """A quadratic step or a blow-up ends the process, far above what any of these inputs needs."""
    caps = "r.setrlimit(r.RLIMIT_CPU, (120,) * 2)"
    if sys.platform == "linux":  # macOS refuses a limit on memory.
        caps += "; r.setrlimit(r.RLIMIT_AS, (2**30,) * 2)"
    code = f"import resource as r, sys; {caps}; from memguard.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, *args]
    return subprocess.run(command, cwd=repo.root, env=env, capture_output=True, encoding="utf-8")


@posix
@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("x" * 2_000_001, "the limit is 2,000,000"),
        ("---\na: " + "[" * 30_000 + "\n---\n", "nests deeper"),
        ("---\na: {b: " + "[" * 30_000 + "\n---\n", "nests deeper"),
        ('---\n"a": ' + "[" * 30_000 + "\n---\n", "nests deeper"),
        ("---\na: &a [x]\nb: [*a, *a]\n---\n", "aliases"),
        ("---\n" + "a: b\n" * 20_000 + "---\n", "front matter has more than"),
        (note("oven", "café ").encode("cp1252"), "not UTF-8"),
        (note("oven").encode("utf-16"), "not UTF-8"),
        (note("oven").replace("\n", "\r"), "CR alone"),
    ],
    ids=[
        "size",
        "nesting",
        "in a map",
        "quoted key",
        "aliases",
        "front matter",
        "cp1252",
        "utf-16",
        "cr",
    ],
)
def test_an_unreadable_file_hides_no_other_and_is_never_rewritten(repo, content, why):
    repo.commit(store("oven", tray="[a](a.md)\n") | {NOTE: content})
    done = run_capped(repo, "fix")
    assert (done.returncode, why in done.stdout, "dead-link" in done.stdout) == (1, True, True)
    assert repo.git("status", "--short") == ""


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "[",
        "[a](",
        "a/",
        "`a_b` ",
        "a.",
        "<!--",
        "src/gone.py ",
        "See src/gone.py.\n",
        "> ",
        "ghp_",
        "password=",
        "*a",
        "字/",
    ],
)
@pytest.mark.parametrize("path", [NOTE, INDEX])
def test_one_huge_line_or_very_many(repo, path, unit):
    repo.commit(
        store("oven") | {"src/gone.py": "x"} | {path: entry("oven") + unit * (200_000 // len(unit))}
    )
    repo.commit({"src/gone.py": None})
    done = run_capped(repo, "check", "--advice")
    assert (done.returncode in (0, 1), done.stderr) == (True, "")


@pytest.mark.slow
def test_too_many_notes(repo):
    repo.write({f"{STORE}/{number}.md": "" for number in range(20_001)})
    assert "the limit is 20,000" in repo.findings("unreadable")[0]["message"]


def test_sub_indexes_in_a_cycle_and_too_deep(wired):
    wired.commit(
        store("oven")
        | {
            INDEX: entry("a"),
            f"{STORE}/a.md": entry("b"),
            f"{STORE}/b.md": entry("a") + entry("oven"),
        }
    )
    assert wired.rules() == {"index-duplicate"}
    wired.commit({f"{STORE}/s{n}.md": entry(f"s{n + 1}") for n in range(15)} | {INDEX: entry("s0")})
    assert "nest deeper than 10" in wired.findings("unreadable")[0]["message"]


@pytest.mark.parametrize("target", ["../../../outside.md", "oven.md"], ids=["outside", "loop"])
def test_a_symlink_that_leads_nowhere(repo, tmp_path, target):
    (tmp_path / "outside.md").write_text("Private ")
    repo.write(store("tray") | {INDEX: entry("tray") + entry("oven")})
    (repo.root / NOTE).symlink_to(target)
    repo.stage()
    assert repo.findings("unreadable")
    assert repo.findings("unreadable", "--staged")
    repo.run("fix")
    assert (tmp_path / "outside.md").read_text() == "Private "


def test_links_in_another_normal_form_or_case(wired):
    wired.commit(store("gro\u0308ße", "oven") | {INDEX: entry("größe") + entry("Oven")})
    [finding] = wired.report()["findings"]
    assert (finding["rule"], finding["path"], finding["line"]) == ("index-dead-link", INDEX, 2)
    assert "case" in finding["message"]


def test_bom_and_crlf_give_the_same_findings(wired):
    files = store("tray", oven="[a](a.md)\n") | {
        f"{STORE}/tray.md": note("tray", description="PR #12")
    }
    wired.commit(files)
    clean = wired.report("--advice")["findings"]
    wired.commit({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    assert wired.report("--advice")["findings"] == clean != []


@posix
def test_the_c_locale(repo):
    repo.write(store("oven") | {f"{STORE}/größe.md": note("größe")})
    env = os.environ | {"LC_ALL": "C", "LANG": "C"}
    assert "größe.md" in run_capped(repo, "fix", env=env).stdout
    assert not repo.rules() & {"note-unindexed", "index-dead-link"}


@posix
def test_no_git_on_path(repo):
    repo.commit(store("oven"))
    done = run_capped(repo, "check", env=os.environ | {"PATH": ""})
    assert (done.returncode, "(git is not on PATH)" in done.stdout) == (0, True)


@posix
def test_a_closed_pipe(repo):
    repo.commit(store("oven"))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["memguard", "check"], cwd=repo.root, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8(repo):
    repo.write(store("oven") | {os.fsdecode(STORE.encode() + b"/caf\xe9.md"): note("cafe")})
    done = run_capped(repo, "fix")
    assert (done.returncode, "its name is not UTF-8" in done.stdout) == (1, True)


@pytest.mark.parametrize("typed", ["description:\xa0", "description：", "\tdescription: "])
def test_odd_spacing_in_front_matter_is_named(typed):
    files = store("oven") | {NOTE: note("oven").replace("description: ", typed)}
    [finding] = findings_in(files, "front-matter-invalid")
    assert (finding["line"], "no-break space" in finding["message"]) == (3, True)


def test_an_entry_budget_that_leaves_no_room_for_a_hook(repo):
    repo.write({NOTE: "Preheat.\n", ".memguard.toml": "[budget]\nentry = 5"})
    assert (repo.run("index").status, repo.read(INDEX)) == (0, "# Memory\n\n- [Oven](oven.md)\n")


@pytest.mark.parametrize("separator", ["\r", "\x85", "\u2028", "\u2029"], ids=ascii)
def test_a_break_that_only_yaml_counts_shifts_no_line(separator):
    name = separator.join("abcd")
    text = f'---\nname: "{name}"\ntype: odd\ndescription: Preheat first\n---\n\nHot.\n'
    found = findings_in(store("oven") | {NOTE: text}, "type-unknown")
    assert [finding["line"] for finding in found] == [3]


def test_brackets_in_quotes_do_not_nest(repo):
    description = '"The parser chokes on: ' + "[" * 30 + '"'
    repo.write(store("oven") | {f"{STORE}/oven.md": note("oven", description=description)})
    assert not repo.findings("unreadable")
    assert "The parser chokes on" in repo.run("search", "chokes").out


@pytest.mark.parametrize(
    ("revision", "cause"),
    [("HEAD~..HEAD", "one commit"), ("HEAD~...", "one commit"), ("^HEAD", "knows no commit")],
)
def test_since_takes_one_commit(wired, revision, cause):
    wired.commit(store("oven"))
    wired.commit()
    result = wired.run("check", "--since", revision)
    assert (result.status, cause in result.err) == (2, True)


def test_a_git_command_that_fails_is_named_with_its_cause(repo, tmp_path):
    repo.commit(store("a"))
    repo.git("config", "core.excludesFile", str(tmp_path))  # Git cannot read a folder as a file.
    result = repo.run("check")
    assert result.status == 2
    assert "git ls-files failed: cannot use" in result.err
