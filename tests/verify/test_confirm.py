"""What `verify --confirm` records, keeps and refuses."""

import pytest

from tests.support import STORE, needs_file_modes, note, run
from tests.tokens import TOKEN
from tests.verify.shop import (
    CITES,
    CLIENT,
    CODE,
    NOTE,
    POLITE,
    SUCCESS,
    TIMEOUT,
    confirm,
    due,
    edit,
    records,
)


def test_a_record_has_no_text_and_is_stable(shop):
    (raw,) = records(shop).values()
    assert b"timeout" not in raw
    assert b"seconds" not in raw
    assert "up to date" in confirm(shop, *CITES).out
    assert "up to date" in run(shop.root / STORE, "verify", "--confirm", "pay.md").out
    assert shop.git("status", "--porcelain") == ""


def test_other_lines_keep_their_citations(shop):
    edit(shop, NOTE, "Be polite.", "Be brief.")
    assert due(shop) == {NOTE: ("edited", [POLITE])}
    assert "2 with evidence to watch" in confirm(shop).out
    assert due(shop) == {}
    edit(shop, CODE, "15", "60")
    assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT])}


def test_a_corrected_statement_stays_watched_and_a_deleted_one_is_reported(shop):
    edit(shop, NOTE, "15", "60")
    edit(shop, CODE, "15", "60")
    assert "timeout=60" in confirm(shop).out
    assert due(shop) == {}
    edit(shop, CODE, "60", "90")
    assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT])}
    edit(shop, NOTE, "A charge gives up after 60 seconds.\n", "")
    assert "dropped 1 citation" in confirm(shop).out


@pytest.mark.parametrize("new", ["    send_mail(user)\n", "<<<<<<< a\n    x\n=======\n>>>>>>> b\n"])
def test_unrelated_lines_do_not_become_evidence(shop, new):
    edit(shop, CODE, "    return post(card, timeout=15)\n", new)
    assert "cite it anew" in confirm(shop).err


def test_an_unchecked_line_stays_so_until_it_is_named(shop):
    confirm(shop, f"{TIMEOUT}-{TIMEOUT}={CODE}:5", flags=["--unchecked", f"{TIMEOUT}-{TIMEOUT}"])
    assert f"line {TIMEOUT} stays unchecked" in confirm(shop).out
    assert f"{NOTE}: unchecked: line {TIMEOUT}" in shop.run("verify").out
    edit(shop, CODE, "15", "60")
    assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT])}
    confirm(shop, f"{TIMEOUT}=none")
    assert due(shop) == {}


def test_a_file_where_the_records_belong(repo):
    repo.commit({"AGENTS.md": "Be brief.\n", ".memguard": ""})
    assert "is a file; remove that" in confirm(repo, path="AGENTS.md").err


def test_changed_evidence_stays_watched(shop):
    edit(shop, CODE, "post(", "send(")
    assert f"line {TIMEOUT} now rests on `{CODE}:5-5`" in confirm(shop).out
    assert due(shop) == {}
    edit(shop, CODE, "15", "60")
    assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT])}


def test_deleted_evidence_needs_a_decision(shop):
    edit(shop, CODE, "    return True\n", "")
    assert f"--cite {SUCCESS}=none" in confirm(shop).err
    assert confirm(shop, flags=["--unchecked", SUCCESS]).status == 0
    assert due(shop) == {NOTE: ("evidence-changed", [SUCCESS])}
    assert confirm(shop, f"{SUCCESS}=none").status == 0
    assert due(shop) == {}


def test_a_citation_takes_the_new_name_of_its_file(shop):
    shop.commit({CODE: None, "bank.py": CLIENT})
    confirm(shop)
    (raw,) = records(shop).values()
    assert raw.count(b'"bank.py"') == 2


def test_an_unchecked_line_stays_due_but_comes_last(shop):
    shop.write({f"{STORE}/z.md": note("z")})
    assert "1 unchecked" in confirm(shop, flags=["--unchecked", POLITE]).out
    assert list(due(shop).items())[-1] == (NOTE, ("edited", [POLITE]))
    edit(shop, NOTE, "always", "never")
    assert f"could not check line {POLITE}" in shop.run("verify").out


@pytest.mark.parametrize(
    ("cite", "reason"),
    [
        (f"8={CODE}:30-31", "has no lines 30-31"),
        (f"8={CODE}:5-4", "has no lines 5-4"),
        (f"8={CODE}:0", "has no lines"),
        (f"8={CODE}:2-3", "lines 2-3 have no text to watch"),
        (f"8={CODE}", "LINE=PATH:START-END"),
        (f"9={CODE}:5", "line 9"),
        (f"99={CODE}:5", "line 99"),
        ("8=gone.py:1", "no tracked file"),
        ("8=../outside:1", "no tracked file"),
        ("8=pay:1", "no tracked file"),
        ("8=.env:1", "no tracked file"),
        ("8=new.py:1", "git add new.py"),
        (f"8={NOTE}:8", "the document itself"),
        ("8=logo.png:1", "not text"),
        ("8=long.txt:1-61", "at most 60 lines"),
        ("8=huge.txt:1", "the limit is"),
        ("8=keys.py:1", "hold a secret"),
        ("8=vault.yml:1", "filter"),
    ],
)
def test_a_bad_citation_records_nothing(shop, cite, reason):
    files = {
        ".gitignore": ".env\n",
        ".env": "A=1\n",
        ".gitattributes": "vault.yml filter=crypt\n",
        "vault.yml": "pin: 1\n",
        "logo.png": b"\x89PNG\0",
        "long.txt": "line\n" * 70,
        "huge.txt": "line\n" * (500_000 if "huge" in cite else 1),
        "keys.py": f"KEY = '{TOKEN}'\n",
    }
    shop.stage(files)
    shop.write({"new.py": "x = 1\n"})
    before = records(shop)
    result = confirm(shop, f"{POLITE}={CODE}:1", cite)
    assert result.status == 2
    assert reason in result.err
    assert records(shop) == before


def test_a_secret_next_to_cited_lines_is_not_hashed(shop):
    shop.stage({"keys.py": f"KEY = '{TOKEN}'\nPORT = 80\n"})
    confirm(shop, f"{POLITE}=keys.py:2")
    edit(shop, "keys.py", TOKEN, TOKEN[:-4] + "Zq7x")
    assert "up to date" in confirm(shop, f"{POLITE}=keys.py:2").out


@needs_file_modes
def test_symlinks(shop, tmp_path):
    (tmp_path / "outside.py").write_text("x = 1\n")
    (shop.root / "out.py").symlink_to(tmp_path / "outside.py")
    (shop.root / "in.py").symlink_to(CODE)
    shop.stage()
    assert confirm(shop, "8=out.py:1").status == 2
    assert "up to date" in confirm(shop, "8=in.py:5").out


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"x.md": note("x", type="user")}, "personal"),
        ({"x.md": note("x"), ".gitignore": "x.md\n"}, "git ignores it"),
        ({"x.md": note("x"), ".gitattributes": "x.md filter=crypt\n"}, "filter=crypt"),
        ({"x.md": note("x", f"Use {TOKEN}.\n")}, "secret"),
        ({"x.md": note("x", "<!-- memguard: record -->\nIt was.\n")}, "historical"),
        ({"x.md": note("x", "<<<<<<< a\nA\n=======\nB\n>>>>>>> b\n")}, "conflict"),
        ({"x.md": b"\xff\xfe"}, "can be read"),
        ({"x.md": note("x"), "../../.gitignore": ".memguard\n"}, "!/.memguard/"),
    ],
)
def test_a_document_that_gets_no_record(shop, files, reason):
    shop.write({f"{STORE}/{name}": text for name, text in files.items()})
    before = records(shop)
    result = confirm(shop, path=f"{STORE}/x.md")
    assert result.status == 2
    assert reason in result.err
    assert records(shop) == before


@pytest.mark.parametrize(
    "args",
    [
        ["--cite", "1=a:1"],
        ["--limit", "0"],
        ["--confirm", NOTE, "--staged"],
        ["--confirm", NOTE, "--unchecked", "12-8"],
        ["--confirm", NOTE, *["--cite=8=none"] * 2001],
    ],
    ids=range(5),
)
def test_flags_that_do_not_go_together(shop, args):
    assert shop.run("verify", *args).status == 2


def test_outside_git(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Be brief.\n")
    assert "never-verified" in run(tmp_path, "verify").out
    assert "kept in git" in run(tmp_path, "verify", "--confirm", "AGENTS.md").err


def test_any_markdown_file_that_is_named(repo):
    repo.commit({"README.md": "It sells.\n"})
    assert confirm(repo, path="README.md").status == 0
    assert due(repo, "README.md") == {}
