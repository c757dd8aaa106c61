import json

import pytest

from tests.support import STORE, note, run, store


@pytest.fixture
def notes(wired):
    files = store(
        redis="Start it with `scripts/redis.sh`.\n",
        tests="Some tests need Redis.\n\nThey are in `tests/api/`, and CI runs them.\n",
        decision="A decision on cafés, in `src/pay/retry.py`.\n",
        cache="部署之前先清理缓存。\n",
    )
    code = dict.fromkeys(
        ["scripts/redis.sh", "tests/api/test_a.py", "src/pay/retry.py", "lib/retry.py"], "x"
    )
    wired.commit(
        files | code | {".claude/agent-memory/rev/rye.md": note("rye", "Retries: `retry.py`.\n")}
    )
    wired.commit({"scripts/redis.sh": None})
    return wired


def found(folder, *args):
    results = json.loads(run(folder, "search", "--format", "json", *args).out)["results"]
    return [result["name"] + ("!" if result["stale"] else "") for result in results]


@pytest.mark.parametrize(
    ("args", "names"),
    [
        (["REDIS"], ["redis!", "tests"]),
        (["redis", "tests"], ["tests", "redis!"]),
        (["缓存"], ["cache"]),
        (["如何清理缓存"], ["cache"]),
        (["ci"], ["tests"]),
        (["cafe"], ["decision"]),
        (['"a-b.py" OR (*'], []),
        (["--path", "tests/api/test_a.py"], ["tests"]),
        (["--path", "src/pay/retry.py"], ["decision", "rye"]),
        (["--path", "lib/retry.py"], ["rye"]),
        (["--path", "scripts/redis.sh"], ["redis!"]),
        (["decision", "--path", "src/pay/retry.py"], ["decision"]),
    ],
)
def test_search(notes, args, names):
    assert found(notes.root, *args) == names


def test_text_and_a_path_from_a_subfolder(notes):
    assert notes.run("search", "start").out == (
        f"{STORE}/redis.md:8 [stale]: What we know about redis and its use\n  Start it with "
        "`scripts/redis.sh`.\n"
    )
    assert found(notes.root / "tests", "--path", "api/test_a.py") == ["tests"]
    assert notes.run("search").status == 2


def test_a_full_path_may_reach_the_repository_through_a_symlink(wired, tmp_path):
    wired.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    (tmp_path / "shortcut").symlink_to(wired.root)
    assert "oven.md" in wired.run("search", "--path", tmp_path / "shortcut/src/bake.py").out


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("running", ["runs"]),
        ("policy", ["policies"]),
        ("How do we do the caching?", ["cached"]),
        ("pay", ["paying", "payload"]),
        ("миграция", ["russian"]),
        ("knead_dough", ["code"]),
        ("kneadDough()", ["camel"]),
        ("Where is src/bake.py?", ["code"]),
        (".env", ["code"]),
        ("the", ["filler"]),
    ],
)
def test_stems_stop_words_and_identifiers(wired, query, names):
    bodies = {
        "runs": "It runs.",
        "policies": "Two policies.",
        "cached": "It is cached.",
        "payload": "A payload.",
        "paying": "Paying.",
        "russian": "Запусти миграции.",
        "code": "Call `knead_dough` in `src/bake.py`, with `.env`.",
        "camel": "Call `kneadDough`, in an env.",
        "filler": "How do we do the thing, and where is it?",
    }
    wired.commit(store(**bodies))
    assert found(wired.root, query) == names


@pytest.mark.parametrize(
    ("query", "matches_well"),
    [
        ("Which tests need Redis?", True),
        ("如何清理缓存", True),
        ("How are the invoices of customers tested?", False),
    ],
)
def test_it_says_when_nothing_matches_well(notes, query, matches_well):
    answer = json.loads(notes.run("search", "--format", "json", query).out)
    assert (bool(answer["results"]), answer["matches_well"]) == (True, matches_well)
    assert notes.run("search", query).out.startswith("No current note matches well") != matches_well


def test_a_retired_note_is_marked_and_comes_last(wired):
    archived = {f"{STORE}/archive/yeast.md": note("yeast", "Yeast, yeast and barm.\n")}
    wired.commit(store(dough="It needs yeast.\n") | archived)
    assert found(wired.root, "yeast") == ["dough", "yeast"]
    assert found(wired.root, "yeast", "--limit", "1") == ["dough"]
    verdict, result, _ = wired.run("search", "barm").out.splitlines()
    assert ("No current note" in verdict, "[retired]" in result) == (True, True)


def test_a_finding_that_is_only_likely_is_marked_so(wired):
    wired.commit({"conf/app.ini": "[app]\n"})
    wired.commit(store(app="See `app.ini`.\n"))
    wired.commit({"conf/app.ini": None})
    assert "[likely stale]" in wired.run("search", "app").out
