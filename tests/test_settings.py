import pytest

from tests.support import STORE, note, store

ORPHAN = store("oven") | {f"{STORE}/journal/day.md": note("day", type="log")}
BOTH = {"note-unindexed", "type-unknown"}


@pytest.mark.parametrize(
    ("settings", "rules"),
    [
        ("", BOTH),
        (f'exclude = ["{STORE}/journal/"]', set()),
        ('unindexed = ["journal/"]', {"type-unknown"}),
        ('types = ["log", "reference"]', {"note-unindexed"}),
        (
            '\ufeff[rules]\r\ntype-unknown = "off"\r\nnested-note = "error"',
            {"note-unindexed", "nested-note"},
        ),
        ("[budget]\nunits = 10", BOTH | {"budget-imported"}),
    ],
)
@pytest.mark.parametrize("path", [".memguard.toml", "pyproject.toml"])
def test_settings(wired, path, settings, rules):
    if path == "pyproject.toml":
        settings = "[tool.memguard]\n" + settings.lstrip("\ufeff").replace(
            "[rules", "[tool.memguard.rules"
        ).replace("[budget", "[tool.memguard.budget")
    wired.commit(ORPHAN | {path: settings})
    assert wired.rules() == rules


def test_stores_replaces_discovery(repo):
    repo.write(store("oven") | {"notes/a.md": note("a"), ".memguard.toml": "stores = ['notes\\']"})
    assert [store["path"] for store in repo.report()["stores"]] == ["notes"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("exlude = []", "nearest known one is `exclude`"),
        ('[rules]\nstale-paths = "off"', "nearest known one is `stale-path`"),
        ('[rules]\nstale-path = "warn"', "must be one of"),
        ("[budget]\nlines = 300", "can only be lowered"),
        ('[budget]\nlines = "100"', "whole number"),
        ('stores = "notes"', "list of strings"),
        ('stores = ["../notes"]', "inside the repository"),
        ("[tool.memguard]\norder = 'sorted'", "is for pyproject.toml"),
        ("order = sorted", "line 1"),
        ('order =\xa0"sorted"', "no-break spaces"),
        ("order = 'keep'".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_fault_is_named(repo, settings, message):
    repo.write(store("oven") | {".memguard.toml": settings})
    result = repo.run("check")
    assert (result.status, result.err.startswith("memguard: .memguard.toml: ")) == (2, True)
    assert message in result.err
