"""A password that only its surroundings give away is neither printed nor copied."""

import pytest

from tests.support import INDEX, STORE, entry, note, store

PASSWORD = "Xk9mP" + "2vL7qZ4w"
HEADER = "| Note | Password |\n|---|---|\n"


@pytest.mark.parametrize("style", ["text", "json", "markdown"])
@pytest.mark.parametrize("host", ["db", "d" * 47], ids=["whole", "cut short"])
def test_in_a_finding(repo, style, host):
    index = entry("oven") + "- A fact\n" * 196 + f"\n{HEADER}| {host} | {PASSWORD} |\n"
    repo.commit(store("oven"))
    repo.stage({INDEX: index})
    out = repo.run("check", "--staged", "--format", style).out
    assert f"{host} " in out
    assert PASSWORD[:5] not in out


def test_in_an_entry_that_is_dropped(repo):
    rows = f"| [Oven](oven.md) | none |\n| [Tray](tray.md) | {PASSWORD} |\n"
    repo.commit(store("oven", "tray") | {INDEX: HEADER + rows})
    repo.commit({f"{STORE}/tray.md": None})
    assert "`| [Tray](tray.md) | …[masked] |`" in repo.run("index").out


def test_in_a_description(repo):
    text = note("db", f"password: {PASSWORD}\n", description=f"Log in to staging with {PASSWORD}")
    repo.commit(store("oven") | {f"{STORE}/db.md": text})
    assert "its description holds a secret" in repo.run("index").out
    assert repo.read(INDEX) == entry("oven") + "- [Db](db.md)\n"


def test_in_the_reason_for_a_conflict(repo):
    for side in ("base", "ours", "theirs"):
        repo.write({side: f"{HEADER}| [Db](db.md) | {PASSWORD} | {side} |\n"})
    result = repo.run("merge", "base", "ours", "theirs")
    assert "both sides changed `| [Db](db.md) | …[masked] |" in result.err
