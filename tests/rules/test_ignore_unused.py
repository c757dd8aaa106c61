import pytest

from tests.support import INDEX, STORE, entry, note, run, store

RULE = "ignore-unused"
STALE = "It is in `src/gone.py`."
OVEN = f"{STORE}/oven.md"


def ignore(names):
    return f"<!-- memguard: ignore {names} -->"


@pytest.fixture
def kitchen(wired):
    """A repository from which a file and a constant have gone."""
    wired.commit(store("oven") | {"src/gone.py": "OVEN_HEAT_LIMIT = 1\n", "src/kept.py": "x\n"})
    return wired


def commit_note(repo, text):
    repo.commit({OVEN: text})
    repo.commit({"src/gone.py": None})


def said(repo, *args):
    found = repo.findings(RULE, "--advice", *args)
    return [f"{finding['message']}; {finding['help']}" for finding in found]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"{STALE} {ignore('stale-pth')}", "did you mean `stale-path`?"),
        (f"{STALE} {ignore('stale_path')}", "did you mean `stale-path`?"),
        (f"{STALE} {ignore('stale path')}", "did you mean `stale-path`?"),
        (f"{STALE} {ignore('stale-path, nonsense')}", "`nonsense` is not a rule"),
        (f"{STALE} {ignore('it is generated')}", "a reason goes after ` -- `"),
        (f"{STALE} {ignore('stale-path, secret')}", "`secret` finds nothing on line 8"),
        (f"Fine. {ignore('stale-path')}", "`stale-path` finds nothing on line 8"),
        (f"{ignore('stale-path')}\nFine.\n\n{STALE}", "finds nothing on line 9"),
        ("Fine. <!-- memguard: ignore -->", "no rule finds anything"),
    ],
)
def test_flagged(kitchen, body, message):
    commit_note(kitchen, note("oven", body + "\n"))
    [finding] = said(kitchen)
    assert message in finding


@pytest.mark.parametrize(
    "body",
    [
        f"{STALE} {ignore('stale-path -- it is auto-generated')}",
        f"{STALE} {ignore('stale-path because it is auto-generated')}",
        f"{STALE} <!-- memguard: ignore -->",
        f"Set `OVEN_HEAT_LIMIT`.\n\nRead `OVEN_HEAT_LIMIT`. {ignore('stale-symbol')}",
        f"In /home/maria/a.\n\nIn /home/maria/b. {ignore('private-detail')}",
        f"We met yesterday. {ignore('relative-date')}",
        f"Fine. {ignore('guard-violated')}",
        f"Write `{ignore('stale-pth')}`.\n\n```\n{ignore('secret')}\n```",
        f"This note is obsolete.\n\n{STALE} {ignore('stale-path')}",
    ],
)
def test_left_alone(kitchen, body):
    commit_note(kitchen, note("oven", body + "\n"))
    assert not said(kitchen)


def test_names_in_the_front_matter(kitchen):
    options = "  memguard:\n    ignore: [stale-path, secrets, expired]\n  type:"
    commit_note(kitchen, note("oven", STALE + "\n").replace("  type:", options))
    misspelt, unused = said(kitchen)
    assert "did you mean `secret`?" in misspelt
    assert "`expired` finds nothing in this file" in unused


def test_a_rule_that_is_off_or_cannot_run_is_not_judged(kitchen, tmp_path):
    commit_note(kitchen, note("oven", f"Fine. {ignore('stale-path')}\n"))
    assert said(kitchen)
    assert not said(kitchen.clone(tmp_path / "shallow", "--depth", "1"))
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/AGENTS.md").write_text(kitchen.read(OVEN))
    assert RULE not in run(tmp_path / "plain", "check", "--advice", "AGENTS.md").out
    kitchen.write({".memguard.toml": '[rules]\nstale-path = "off"\n'})
    assert not said(kitchen)


@pytest.mark.parametrize("args", [[OVEN], ["--rule", RULE]])
def test_a_narrowed_check_gives_the_same_answer(kitchen, args):
    body = f"{STALE} {ignore('stale-path')}\n\nFine. {ignore('stale-path')}\n"
    commit_note(kitchen, note("oven", body))
    assert [finding["line"] for finding in kitchen.findings(RULE, "--advice", *args)] == [10]


def test_only_a_new_one_is_shown_unasked(kitchen):
    old = f"Fine. {ignore('secret')}\n"
    commit_note(kitchen, note("oven", old))
    assert not kitchen.rules()
    kitchen.stage({OVEN: note("oven", f"Also fine. {ignore('secret')}\n\n{old}")})
    result = kitchen.run("check", "--staged")
    assert (result.status, result.out.count(RULE)) == (0, 1)
    assert f"{OVEN}:8:" in result.out


def test_the_commit_that_restores_a_file_is_told(kitchen):
    commit_note(kitchen, note("oven", f"{STALE} {ignore('stale-path')}\n"))
    kitchen.stage({"src/gone.py": "y\n"})
    assert kitchen.findings(RULE, "--staged")
    assert RULE in kitchen.run("check", "--staged").out


def test_a_commit_that_touches_neither_the_note_nor_what_it_names_is_not_told(kitchen):
    kitchen.commit({f"{STORE}/tray.md": note("tray", f"{ignore('note-unindexed')}\n")})
    assert not kitchen.findings(RULE, "--advice")
    kitchen.stage({INDEX: entry("oven") + entry("tray")})
    assert kitchen.findings(RULE, "--advice")
    assert not kitchen.findings(RULE, "--advice", "--staged")
