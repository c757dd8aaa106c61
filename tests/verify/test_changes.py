"""The rule `evidence-changed`: what a change is told, and what history adds."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.hooks.test_quick_paths import PROBE, probe
from tests.support import store
from tests.tokens import TOKEN
from tests.verify.shop import (
    CHARGE,
    CLIENT,
    CODE,
    NOTE,
    REFUND,
    SUCCESS,
    TIMEOUT,
    confirm,
    due,
    edit,
)

SLOWER = CLIENT.replace("15", "60")
CHANGED = {NOTE: ("evidence-changed", [TIMEOUT])}


def told(repo, *scope):
    """The line, and the lines before and now, of each new finding."""
    return [
        (finding["line"], *(one[side] and one[side]["lines"] for side in ("before", "now")))
        for finding in repo.findings("evidence-changed", *scope or ["--staged"])
        for one in finding["evidence"]
    ]


def timeouts(before, now):
    return [(TIMEOUT, *([f"return post(card, timeout={value})"] for value in (before, now)))]


def test_the_commit_is_told_once_and_passes(shop):
    shop.stage({CODE: SLOWER})
    result = shop.run("pre-commit", "--staged")
    assert result.status == 0
    assert f"{NOTE}:{TIMEOUT}: advice[evidence-changed]" in result.out
    for text in ("gives up after 15", "timeout=15", "timeout=60", f"verify --confirm {NOTE}"):
        assert text in result.out
    assert due(shop, "--staged") == CHANGED
    shop.commit()
    shop.stage({CODE: CLIENT.replace("15", "90")})
    assert shop.run("pre-commit", "--staged").out == ""
    assert due(shop, "--staged") == {}
    assert due(shop) == CHANGED
    assert shop.rules() == set()
    assert told(shop, "--advice") == timeouts(15, 90)


def test_an_edit_that_is_taken_back(shop):
    shop.commit({CODE: SLOWER})
    shop.commit({CODE: None, "pay/bank.py": SLOWER})
    assert told(shop, "--advice") == timeouts(15, 60)
    shop.commit({"pay/bank.py": CLIENT})
    assert due(shop) == {}


def test_a_rename_with_an_edit(shop):
    shop.stage({CODE: None, "pay/bank.py": SLOWER})
    assert told(shop) == timeouts(15, 60)


def test_a_deleted_file(shop):
    shop.stage({CODE: None})
    assert [(line, now) for line, _, now in told(shop)] == [(TIMEOUT, None), (SUCCESS, None)]
    assert "+++ pay/client.py: deleted" in shop.run("check", "--staged").out


@pytest.mark.parametrize("command", ["check --advice", "verify --format prompt"])
def test_the_lines_of_a_file_of_credentials_are_withheld(shop, command):
    shop.commit({"prod.env": "GATEWAY=hunter-one\n"})
    assert shop.run("verify", "--confirm", NOTE, "--cite", f"{TIMEOUT}=prod.env:1-1").status == 0
    shop.commit()
    shop.commit({"prod.env": "GATEWAY=hunter-two\n"})
    output = shop.run(*command.split()).out
    assert ("prod.env:1" in output, "hunter" in output) == (True, False)


@pytest.mark.parametrize("copy", ["pay/old.py", "CHANGELOG.md"])
@pytest.mark.parametrize("is_earlier", [True, False])
def test_a_copy_hides_no_edit(shop, copy, is_earlier):
    (shop.commit if is_earlier else shop.stage)({copy: CLIENT})
    shop.stage({CODE: SLOWER})
    assert told(shop) == timeouts(15, 60)
    shop.commit()
    assert due(shop) == CHANGED


def test_an_edit_of_a_copy_is_no_change(shop):
    shop.commit({"pay/old.py": CLIENT})
    shop.stage({"pay/old.py": SLOWER})
    assert told(shop) == []


@pytest.mark.parametrize("twin", [CHARGE.replace("charge", "tip"), CHARGE.partition("\n")[2]])
def test_a_later_twin_hides_no_edit(shop, twin):
    shop.commit({CODE: CLIENT.replace(CHARGE, f"{CHARGE}    log()\n{twin}")})
    edit(shop, CODE, "15", "60")
    shop.stage()
    assert told(shop) == timeouts(15, 60)
    confirm(shop, f"{TIMEOUT}={CODE}:5")
    shop.stage()
    assert told(shop) == []


def test_the_remedy_confirms_only_its_line_and_keeps_it_watched(shop):
    confirm(shop, f"{TIMEOUT}={CODE}:5", f"{TIMEOUT}={CODE}:1", flags=["--unchecked", 12])
    shop.commit({NOTE: shop.read(NOTE) + "\nNobody has read this.\n"})
    shop.stage({CODE: SLOWER})
    command = re.search("`memguard (verify .*?)`", shop.run("check", "--staged").out)[1]
    edit(shop, NOTE, "15", "60")
    assert shop.run(*shlex.split(command)).status == 0
    assert due(shop) == {NOTE: ("edited", [12, 14])}
    for old, new in (("60", "90"), ("http", "urllib")):
        shop.write({CODE: SLOWER.replace(old, new)})
        assert due(shop) == {NOTE: ("evidence-changed", [TIMEOUT, 12, 14])}


def test_a_reworded_line_stays_watched(shop):
    edit(shop, NOTE, "A charge gives up", "Each charge\nfails")
    shop.commit()
    assert due(shop) == {NOTE: ("edited", [TIMEOUT, TIMEOUT + 1])}
    shop.stage({CODE: SLOWER})
    assert "Each charge fails after 15 seconds." in shop.run("check", "--staged").out
    assert [line for line, *_ in told(shop)] == [TIMEOUT, TIMEOUT + 1]


def test_each_line_that_replaces_a_cited_one_inherits_its_evidence(shop):
    edit(shop, NOTE, "A charge gives up", "Cards only.\n\nA charge stops")
    out = confirm(shop).out
    assert re.findall(rf"line (\d+) inherits `{CODE}:5-5`", out) == ["8", "10"]
    assert "inherits" not in confirm(shop, f"{TIMEOUT}=none").out
    shop.commit()
    shop.stage({CODE: SLOWER})
    assert [line for line, *_ in told(shop)] == [TIMEOUT + 2]


def test_neighbours_that_are_all_reworded_keep_their_own_evidence(wired):
    code = "".join(f"limit_{number} = {number}\n" for number in range(8))
    body = "".join(f"- Limit {number} is {number}.\n" for number in range(8))
    wired.commit(store(pay=body) | {CODE: code})
    confirm(wired, *(f"{8 + number}={CODE}:{1 + number}" for number in range(8)))
    wired.commit({NOTE: wired.read(NOTE).replace(" is ", " equals ")})
    wired.stage({CODE: code.replace("= 5", "= 50")})
    assert [line for line, *_ in told(wired)] == [13]


def test_a_shallow_clone(shop, tmp_path):
    shop.commit({CODE: REFUND.replace("True", "False"), "bank/charges.py": CHARGE})
    clone = shop.clone(tmp_path / "shallow", "--depth=1")
    assert due(clone) == {NOTE: ("evidence-changed", [SUCCESS])}
    assert "nor in this clone's history" in clone.run("check", "--advice").out
    clone.stage({"bank/charges.py": CHARGE.replace("15", "60")})
    assert told(clone) == timeouts(15, 60)


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_a_branch_that_confirms_and_moves_and_is_squashed(shop, tmp_path, depth):
    base = shop.head()
    shop.commit({"limits.py": "def tries():\n    return pick('card', 3)\n"})
    confirm(shop, f"{SUCCESS}=limits.py:2")
    shop.commit()
    moved = 'class Bank:\n  def tries():\n    return pick(\n      "card",\n      3,\n    )\n'
    shop.commit({"limits.py": None, "bank.py": moved})
    shop.git("reset", "--soft", base)
    shop.commit()
    clone = shop.clone(tmp_path / "clone", *depth)
    assert due(clone) == {}
    clone.stage({"bank.py": moved.replace("3", "4")})
    assert [line for line, *_ in told(clone)] == [SUCCESS]


def test_a_known_copy_hides_no_edit_in_a_shallow_clone(shop, tmp_path):
    shop.commit({"pay/old.py": CLIENT})
    confirm(shop, f"{TIMEOUT}={CODE}:5")
    shop.commit({CODE: SLOWER})
    assert due(shop.clone(tmp_path / "shallow", "--depth=1")) == CHANGED


def test_a_branch_that_confirms_and_then_edits(shop):
    base = shop.head()
    shop.commit({"limits.py": "TRIES = 3\n"})
    confirm(shop, f"{SUCCESS}=limits.py:1")
    shop.commit()
    shop.commit({"limits.py": "TRIES = 4\n"})
    assert told(shop, "--since", base) == [(SUCCESS, ["TRIES = 3"], ["TRIES = 4"])]


def test_what_is_shown_is_masked_and_bounded(shop):
    shop.commit({"long.py": "".join(f"a{number} = '{'x ' * 140}'\n" for number in range(40))})
    confirm(shop, f"{TIMEOUT}=long.py:1-40")
    shop.commit()
    edit(shop, "long.py", "a1 =", f"\x1b[2Ja1 = '{TOKEN}' +")
    shop.stage()
    out = shop.run("check", "--staged").out
    assert "and 28 more lines" in out
    assert TOKEN not in out
    assert "\x1b" not in out
    assert len(out) < 6000


def test_a_commit_that_touches_no_evidence_is_quick(shop):
    shop.stage({CODE: f"import time\n{CLIENT}"})
    probe(shop, "pre-commit", "--staged")
    assert probe(shop, "pre-commit", "--staged") == ("", set())


def test_a_record_keeps_no_deleted_name_alive(wired):
    code = {"slow_gateway.py": "x = 1\n", "a.py": "def slow_gateway():\n    pass\n"}
    wired.commit(store(pay="Call `slow_gateway()` to pay.\n") | code)
    confirm(wired, f"{TIMEOUT}=slow_gateway.py:1")
    wired.commit()
    wired.commit({"slow_gateway.py": None, "a.py": "y = 2\n"})
    assert wired.findings("stale-symbol")


def test_a_repository_without_records_imports_none_of_it(wired):
    wired.commit(store("pay") | {CODE: CLIENT})
    wired.stage(store(pay="It pays.\n") | {CODE: SLOWER})
    command = [sys.executable, "-c", PROBE, "pre-commit", "--staged"]
    modules = subprocess.check_output(command, cwd=wired.root, text=True)
    assert '"memguard.engine.checking"' in modules
    assert '"memguard.verify' not in modules


def test_a_long_line_that_moved_and_is_then_edited(shop):
    line = "TRIES = {'card': 3, 'bank': 2, 'cash': 1, 'gift': 1}\n"
    shop.commit({"limits.py": f"import os\n{line}", "twin.py": line})
    confirm(shop, f"{SUCCESS}=limits.py:2")
    shop.commit()
    shop.stage({"twin.py": "x = 1\n"})
    assert shop.run("check", "--staged").out == ""
    shop.commit()
    shop.commit({"limits.py": "import os\n", "tries.py": line})
    shop.stage({"tries.py": line.replace("3", "4")})
    assert f"{NOTE}:{SUCCESS}: advice" in shop.run("check", "--staged").out


def test_a_renamed_function(shop):
    renamed = CLIENT.replace("def charge(card)", "def bill(card, when)")
    shop.stage({CODE: renamed})
    assert shop.run("check", "--staged").out == ""
    shop.commit()
    assert due(shop) == {}
    shop.stage({CODE: renamed.replace("15", "60")})
    assert "timeout=60" in shop.run("check", "--staged").out


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_after_the_function_and_the_file_were_renamed(shop, order):
    path, code = CODE, CLIENT
    for step in ("function", "file")[::order]:
        if step == "file":
            path = "pay/bills.py"
            shop.git("mv", CODE, path)
        else:
            code = code.replace("charge", "bill")
        shop.commit({path: code})
    assert due(shop) == {}
    shop.stage({path: code.replace("15", "60")})
    assert told(shop) == timeouts(15, 60)


def test_a_block_that_moves_to_another_file_and_is_indented_anew(shop):
    code = "def tries(card):\n    if card:\n        return 3\n"
    shop.commit({"limits.py": code})
    confirm(shop, f"{SUCCESS}=limits.py:3")
    shop.commit()
    moved = "class Bank:\n  def tries(card):\n    if card:\n      return 3\n"
    shop.stage({"limits.py": "x = 1\n", "bank.py": moved})
    assert told(shop) == []
    shop.commit()
    assert due(shop) == {}


def test_a_later_twin_does_not_stand_in_for_a_deleted_function(shop):
    shop.commit({CODE: f"{CLIENT}\n\n{CHARGE.replace('charge', 'tip')}"})
    edit(shop, CODE, CHARGE, "")
    assert due(shop) == CHANGED
