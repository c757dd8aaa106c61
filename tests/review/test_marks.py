"""An ignore, or the mark of a record, works wherever it is put and changes nothing for a reader.

These make the decision without a terminal, which `test_keys.py` has.
"""

import re

import cmarkgfm
import pytest
import yaml
from cmarkgfm.cmark import Options

from memguard.commands.review import import_indexes
from memguard.engine.opening import open_repository
from memguard.git.scope import open_scope
from memguard.review.session import Session
from tests.support import INDEX, STORE, note, store
from tests.tokens import TOKEN

OVEN = f"{STORE}/oven.md"
MARK = "<!-- memguard: ignore stale-path -->"
GONE = "`src/heat.py`"


def decide(repo, key, files, rule="stale-path"):
    """Deletes the heater, and presses the key for the group of this rule."""
    repo.commit(store("oven") | files | {"src/heat.py": "def warm_the_oven():\n    return 1\n"})
    repo.commit({"src/heat.py": None})
    session = Session(lambda: open_repository(open_scope(start=repo.root)), import_indexes)
    while (group := session.agenda.place.group).view.first.rule != rule:
        session.skip(group)
    choices = {choice.key: choice for choice in session.choices(group)}
    session.decide(choices[key])
    return session


def on_github(text):
    html = cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE)
    return re.sub(r"<!-- memguard.*?-->|\s", "", html)


PLACES = {
    "sentence": f"Heat is in {GONE}.§\nIt is hot.\n",
    "item": f"- Heat is in {GONE}.§\n  - It is hot.\n",
    "hard break": f"Heat is in {GONE}.§  \nIt is hot.\n",
    "backslash": f"Heat is in {GONE}.§\\\nIt is hot.\n",
    "row": f"| Part | File |\n|---|---|\n| Heat | {GONE}§ |\n| Tray | none |\n",
    "open row": f"Part | File\n---|---\nHeat | {GONE}§\n",
    "heading": f"Ovens.\n\n¶\n## Heat is in {GONE}\n\nIt is hot.\n",
    "underlined heading": f"Ovens.\n\n¶\nHeat is in {GONE}\n---\n\nIt is hot.\n",
    "fence": "Run this:\n\n¶\n```sh\ncd .\npython src/heat.py\npython src/heat.py -v\n```\n",
    "fence in a list": "1. Run this:\n   ¶\n   ```sh\n   python src/heat.py\n   ```\n2. Wait.\n",
    "fence in a quote": "> Run this:\n> ¶\n> ```sh\n> python src/heat.py\n> ```\n",
    "fence as an item": "- Wait.\n    ¶\n- ```sh\n  python src/heat.py\n  ```\n",
    "indented code": "Run this:\n\n¶\n    cd .\n    python src/heat.py\n",
    "lead-in": f"Heat is in {GONE}, which has:§\n- a dial\n",
    "open code span": f"Ovens.\nHeat§ is in {GONE} and `the\ndial`.\n",
    "several": f"¶\n# Use {GONE}\n\nHeat is in {GONE}.§\n\n¶\n## See {GONE}\n",
}


@pytest.mark.parametrize("body", PLACES.values(), ids=PLACES)
def test_keeping_marks_the_place(wired, body):
    plain = re.sub(r"§|(?m:^[ >]*¶\n)", "", body)
    decide(wired, "i", {OVEN: note("oven", plain)})
    marked = body.replace("§", f" {MARK}").replace("¶", MARK)
    assert wired.read(OVEN) == note("oven", marked)
    assert on_github(marked) == on_github(plain)
    assert wired.rules() == set()
    assert wired.report()["ignored"] > 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Use {} <!-- memguard: ignore secret -- why -->",
            "ignore secret -- why --> <!-- memguard: ignore stale-path -->",
        ),
        ("<!-- memguard: ignore secret -->\nUse {}", "` <!-- memguard: ignore stale-path -->"),
    ],
)
def test_an_ignore_that_is_there_stays_beside_the_new_one(wired, before, after):
    decide(wired, "i", {OVEN: note("oven", before.format(GONE) + "\n")})
    assert after in wired.read(OVEN)
    assert wired.read(OVEN).count("<!--") == 2
    assert wired.findings("stale-path") == []


def test_a_name_is_kept_on_all_its_lines(wired):
    body = "Call `warm_the_oven()` first.\n\nIt is hot.\n\nThen call `warm_the_oven()` again.\n"
    decide(wired, "i", {OVEN: note("oven", body)}, "stale-symbol")
    assert (wired.read(OVEN).count("ignore stale-symbol"), wired.rules()) == (2, set())


def test_keeping_a_path_does_not_hide_a_name_beside_it(wired):
    body = f"We called `warm_the_oven()` from {GONE}.\n"
    wired.commit(store(oven=body) | {"src/heat.py": "def warm_the_oven():\n    return 1\n"})
    wired.commit({"src/heat.py": None})
    assert wired.rules() == {"stale-path", "stale-symbol"}
    wired.commit({OVEN: note("oven", body.replace(".\n", f". {MARK}\n"))})
    assert wired.rules() == {"stale-symbol"}


def test_an_entry_of_the_index_stays_an_entry(wired):
    line = f"- [Oven](oven.md) — heat is in {GONE}"
    decide(wired, "i", {INDEX: f"{line}\n"})
    assert wired.read(INDEX) == f"{line} {MARK}\n"
    assert (wired.rules(), wired.run("fix", "--diff").out) == (set(), "")


def test_line_ends_and_the_bom_stay(wired):
    text = "\ufeff" + note("oven", f"Heat is in {GONE}.\nIt is hot.").replace("\n", "\r\n")
    decide(wired, "i", {OVEN: text})
    assert wired.read(OVEN) == text.replace("`.", f"`. {MARK}")


def test_where_no_ignore_works_nothing_is_written(wired):
    """In front matter it would take an ignore for the whole note, which no secret gets."""
    text = note("oven", description="It uses ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6")
    session = decide(wired, "i", {OVEN: text}, "secret")
    assert wired.read(OVEN) == text
    assert "no ignore works on line 3" in session.message.text


FRONT_MATTERS = {
    "no metadata": "type: reference\n",
    "empty metadata": "metadata: # ours\ntype: reference\n",
    "wide indent": "metadata:\n    type: reference # kept\nowner: bakers\n",
    "other keys": "metadata:\n  memguard:\n    pin: yes\n  type: reference\n",
    "flow": "metadata: { type: reference }\n",
    "nested flow": "metadata: {type: reference, memguard: {ignore: [expired]}}\n",
    "flow list": "metadata:\n  type: reference\n  memguard:\n    ignore: [expired] # kept\n",
    "block list": "metadata:\n  type: reference\n  memguard:\n    ignore:\n    - expired\n",
    "one rule": "metadata:\n  type: reference\n  memguard:\n    ignore: expired\n    record: no\n",
    "no rule": "metadata:\n  type: reference\n  memguard:\n    ignore:\n",
}


@pytest.mark.parametrize("key", ["i", "r"])
@pytest.mark.parametrize("rest", FRONT_MATTERS.values(), ids=FRONT_MATTERS)
def test_front_matter_gains_one_key_and_keeps_the_rest(wired, rest, key):
    head = f"name: oven\ndescription: Größe and heat are in src/heat.py\n{rest}"
    decide(wired, key, {OVEN: f"---\n{head}---\n\nIt is hot.\n"})
    _, new_head, body = wired.read(OVEN).split("---\n")
    options = yaml.safe_load(new_head)["metadata"]["memguard"]
    assert options["record"] is True if key == "r" else "stale-path" in options["ignore"]
    assert body == "\nIt is hot.\n"
    assert set(re.findall(r"[\w#]+", head)) - set(re.findall(r"[\w#]+", new_head)) <= {"no"}
    assert wired.findings("stale-path") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"# Oven\n\nHeat is in {GONE}.", "{text}\n\n{mark}\n"),
        (f"Heat is in {GONE}.\n```\nnever closed\n", "{mark}\n{text}"),
    ],
)
@pytest.mark.parametrize("path", [OVEN, ".serena/memories/oven.md"])
def test_a_record_without_front_matter_gets_none(wired, path, text, expected):
    wired.write({".memguard.toml": '[rules]\nfield-missing = "off"\n'})
    decide(wired, "r", {path: text})
    assert wired.read(path) == expected.format(text=text, mark="<!-- memguard: record -->")
    assert wired.rules() == set()


def test_a_record_is_spared_only_the_stale_rules_and_for_good(wired):
    body = f"Heat is in {GONE}, and trays in `src/tray.py`. See [the peel](peel.md).\n"
    decide(wired, "r", {OVEN: note("oven", body), "src/tray.py": "trays = 2\n"})
    wired.commit()
    wired.stage({"src/tray.py": None})
    assert (wired.rules("--staged"), wired.rules()) == (set(), {"dead-link"})


def test_a_mark_that_is_only_shown_makes_no_record(wired):
    body = f"Heat is in {GONE}.\n\nWrite `<!-- memguard: record -->` in logs.\n"
    wired.commit(store(oven=body) | {"src/heat.py": "heat = 1\n"})
    wired.commit({"src/heat.py": None})
    assert wired.rules() == {"stale-path"}


def test_ignoring_one_secret_of_a_code_block_hides_no_other(wired):
    tokens = [TOKEN, TOKEN[:4] + TOKEN[:3:-1]]
    wired.commit(store(oven="```\n" + "".join(f"KEY={token}\n" for token in tokens) + "```\n"))
    session = Session(lambda: open_repository(open_scope(start=wired.root)), import_indexes)
    group = session.agenda.place.group
    alone = group._replace(view=group.view.where(lambda finding: finding is group.view.first))
    session.decide(next(choice for choice in session.choices(alone) if choice.key == "i"))
    assert "a secret would stay in the file" in session.message.text
    assert len(wired.findings("secret")) == 2


def test_missing_front_matter_is_ignored_for_the_whole_note(wired):
    wired.write({".memguard.toml": '[rules]\nfield-missing = "warning"\n'})
    decide(wired, "i", {OVEN: "It is hot.\n"}, "field-missing")
    assert wired.read(OVEN) == "It is hot.\n\n<!-- memguard: ignore field-missing -->\n"
