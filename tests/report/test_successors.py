"""One refactor, as each front end tells it."""

import pytest

from tests.agent.calls import after, hook, stop
from tests.agent.test_mcp import session
from tests.support import STORE, store

NOTE = f"{STORE}/oven.md"
CODE = "def bake_bread(dough):\n    return dough.heated()\n"
RENAME = {"src/bake.py": CODE.replace("bake_bread", "make_loaf")}
CLAUSE = "its likely successor is `make_loaf`"


@pytest.fixture
def bakery(wired):
    wired.commit(store(oven="Call `bake_bread` first.\n") | {"src/bake.py": CODE})
    return wired


def test_json_and_mcp_name_the_likely_successor(bakery):
    bakery.commit(RENAME)
    assert [found["likely_successor"] for found in bakery.findings("stale-symbol")] == ["make_loaf"]
    _, answers = session(bakery, ("read", {"path": NOTE}), ("check", {}))
    assert [CLAUSE in text for _, text in answers] == [True, True]


def test_the_agent_is_told_the_likely_successor(bakery):
    hook(bakery, "SessionStart")
    bakery.write(RENAME)
    assert CLAUSE in stop(bakery)
    bakery.commit()
    assert CLAUSE in after(bakery, "Read", NOTE)


@pytest.mark.parametrize("names_the_folder", [True, False])
def test_a_renamed_folder_is_one_row_of_the_comment(wired, names_the_folder):
    files = ["src/tax/rates.py", "src/tax/eu/vat.py", "src/cart.py", "bin/seed.sh"]
    named = [*files, "src/tax/"] if names_the_folder else files
    text = "".join(f"See `{path}`.\n\n" for path in named)
    wired.commit(store(oven=text) | {path: f"# {path}\n" for path in files})
    wired.git("mv", "src/tax", "src/levy")
    wired.git("mv", "src/cart.py", "src/basket.py")
    wired.commit({"bin/seed.sh": None})
    comment = wired.run("check", "--since", "HEAD~", "--format", "markdown").out
    rows = [line for line in comment.splitlines() if "oven.md:" in line and line.startswith("|")]
    [row] = [row for row in rows if "src/levy" in row]
    assert len(rows) == 3
    others = "2 more paths" if names_the_folder else "1 more path"
    assert f"With it, {others} moved from `src/tax` to `src/levy`" in row
