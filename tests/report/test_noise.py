"""What the reports put first, what they shorten, and what they leave out."""

import json

import pytest

from tests.support import INDEX, STORE, entry, note, store

BARE = {f"{STORE}/{name}.md": f"The facts of {name}.\n" for name in ("oat", "rye", "spelt")}
BARE[".memguard.toml"] = '[rules]\nfield-missing = "warning"\n'


def lines_about(rule, result):
    return [line for line in result.out.splitlines() if f"[{rule}]" in line]


def test_old_departures_from_the_template_take_one_line_at_the_end(wired):
    wired.commit(store("oat", "rye", "spelt", wheat="Soft.\n</content>\n") | BARE)
    first, *_, brief, tally = wired.run("check").out.splitlines()
    assert "[stray-markup]" in first
    assert brief.startswith(f"{STORE}/oat.md:1: warning[field-missing]: no front matter")
    assert brief.endswith("and 2 more in 2 files (`memguard check --verbose` lists them)")
    assert tally.startswith("4 warnings")
    assert len(lines_about("field-missing", wired.run("check", "--verbose"))) == 3


def test_a_note_at_hand_is_told_in_full(wired):
    wired.commit(store("oat", "rye", "spelt") | BARE)
    assert "help:" in wired.run("check", f"{STORE}/rye.md").out
    wired.write({f"{STORE}/rye.md": "Rye is slow.\n"})
    full, remedy, brief, _ = wired.run("check").out.splitlines()
    assert ("rye.md" in full, "help:" in remedy, "and 1 more" in brief) == (True, True, True)
    wired.stage({f"{STORE}/corn.md": "Corn is sweet.\n", INDEX: wired.read(INDEX) + entry("corn")})
    assert "help:" in wired.run("check", "--staged").out


def test_a_rule_that_is_raised_to_an_error_is_told_in_full(wired):
    settings = {".memguard.toml": '[rules]\nfield-missing = "error"\n'}
    wired.commit(store("oat", "rye", "spelt") | BARE | settings)
    assert len(lines_about("field-missing", wired.run("check"))) == 3


@pytest.mark.parametrize("ignored", [f"{STORE}/", "my-*.md"])
def test_each_entry_of_an_ignored_note_is_a_finding(wired, ignored):
    wired.commit({INDEX: entry("my-oven") + entry("my-mill")})
    wired.commit({".gitignore": f"{ignored}\n"})
    assert len(wired.findings("private-detail")) == 2


@pytest.mark.parametrize(
    ("body", "is_flagged"),
    [
        ("**Cause:** cold water.\n**Remedy:** warm it.\n", False),
        ("Cold water can cause it. We fix it by warming it.\n", True),
    ],
)
def test_a_cause_and_a_remedy_are_a_reason(wired, body, is_flagged):
    wired.commit(store("rise") | {f"{STORE}/rise.md": note("rise", body, type="feedback")})
    assert bool(wired.findings("reason-missing")) == is_flagged


def test_a_subagent_may_be_defined_outside_git(repo):
    repo.commit(store("rye", folder=".claude/agent-memory/baker"))
    [finding] = repo.findings("not-loaded", "--advice")
    assert ("elsewhere" in finding["message"], finding["severity"]) == (True, "advice")
    assert "delete" not in finding["help"]


def test_a_subagent_that_saved_in_a_subfolder(repo):
    agent = {".claude/agents/baker.md": "---\nname: baker\nmemory: project\n---\nBake.\n"}
    repo.commit(agent | store("rye", folder="shop/.claude/agent-memory/baker"))
    [finding] = repo.findings("not-loaded")
    assert "--store .claude/agent-memory/baker`" in finding["help"]


@pytest.mark.parametrize(
    ("folder", "rules"),
    [
        (".agents/skills/baking", set()),
        ("docs/archive", {"instructions-cut"}),
        ("src/skills/baking", {"instructions-cut", "dead-link"}),
    ],
)
def test_instructions_in_a_skill_or_an_archive(repo, folder, rules):
    text = "Read [the steps](steps.md) before all else.\n"
    repo.commit({f"{folder}/AGENTS.md": text, ".codex/config.toml": "project_doc_max_bytes = 9\n"})
    assert repo.rules() == rules


@pytest.mark.parametrize(
    ("old_labels", "typed", "tidied"),
    [
        (["**Why**:", "**Why**:"], "**Why**:", "**Why**:"),
        (["**Why**:", "**Why**:"], "**Why.**", "**Why**:"),
        (["**Why** —", "**Why** —"], "**Why:**", "**Why** —"),
        (["**Why:**", "**Why:**"], "**Why**:", "**Why:**"),
        (["**Why: **", "**Why: **"], "**Why: **", "**Why:**"),
        ([], "**Why**:", "**Why:**"),
    ],
)
def test_format_follows_the_labels_that_a_store_agrees_on(wired, old_labels, typed, tidied):
    old = {f"old{number}": f"{label} {number}.\n" for number, label in enumerate(old_labels)}
    wired.commit(store(**old))
    wired.stage(store(**old, rye=f"{typed} it is slow.\n"))
    wired.run("format", "--staged")
    assert wired.read(f"{STORE}/rye.md") == note("rye", f"{tidied} it is slow.\n")


OVEN = "HEAT = 220\n\nclass Oven:\n    def bake(\n        self,\n    ):\n        return 1\n\n"
OVEN += "    def cool(self):\n        return 1\n"


@pytest.mark.parametrize(
    ("others", "old", "new", "listed"),
    [
        (1, "220", "230", {"heat", "bake", "other0"}),
        (2, "220", "230", {"heat"}),
        (2, "return 1\n\n", "return 2\n\n", {"bake"}),
        (2, "cool(self)", "cool(self, fan)", set()),
    ],
)
def test_notes_about_a_file_that_many_name(wired, others, old, new, listed):
    bodies = {f"other{number}": "It is in `src/oven.py`.\n" for number in range(others)}
    bodies["heat"] = "See `src/oven.py`.\n\nKeep `HEAT` low.\n"
    bodies["bake"] = "`Oven.bake()` in `src/oven.py` blocks.\n"
    wired.commit(store(**bodies) | {"src/oven.py": OVEN})
    wired.stage({"src/oven.py": OVEN.replace(old, new)})
    comment = wired.run("check", "--staged", "--format", "markdown").out
    assert {name for name in bodies if f"/{name}.md` names" in comment} == listed


def test_a_link_written_from_the_store_says_where_links_start(wired):
    files = {
        INDEX: entry("loaves/all"),
        f"{STORE}/loaves/all.md": entry("loaves/rye") + entry("oat") + entry("corn"),
    }
    notes = {f"{STORE}/loaves/{name}.md": note(name) for name in ("rye", "oat", "corn")}
    wired.commit(files | notes)
    [finding] = wired.findings("index-dead-link")
    assert "a link starts at the file that holds it" in finding["message"]


@pytest.mark.parametrize("form", ["text", "github", "markdown"])
def test_sure_findings_come_before_those_that_are_marked_as_likely(wired, form):
    wired.commit({"conf/app.ini": "[app]\n", "src/oven.py": "heat = 1\n"})
    wired.commit(store(app="See `app.ini`.\n", oven="The heat is set in `src/oven.py`.\n"))
    wired.commit({"conf/app.ini": None, "src/oven.py": None})
    lines = wired.run("check", "-v", "--format", form).out.partition("#### Next")[0].splitlines()
    sure, likely = [line for line in lines if "app.md" in line or "oven.md" in line]
    assert "oven.md" in sure
    assert "likely" not in sure
    assert "(likely" in likely


@pytest.mark.parametrize(
    ("habit", "written"),
    [("**Why**: ", "**Why**: "), ("**Why** — ", "**Why** — "), ("**Why**\n", "**Why:** ")],
)
def test_a_new_note_has_the_labels_that_format_wants(wired, habit, written):
    wired.commit(store(oat=f"{habit}it is soft.\n", rye=f"{habit}it is slow.\n"))
    wired.run("new", "feedback", "Warm ovens", "--why", "it sank", "--how", "always")
    assert f"{written}it sank" in wired.read(f"{STORE}/warm-ovens.md")
    wired.stage()
    assert wired.run("format", "--staged") == (0, "", "")


def test_a_minor_finding_that_a_change_causes_elsewhere_has_its_remedy(repo):
    agent = ".claude/agents/baker.md"
    definition = "---\nname: baker\nmemory: project\n---\nBake.\n"
    repo.commit({agent: definition} | store("rye", folder=".claude/agent-memory/baker"))
    repo.stage({agent: None})
    assert "help: commit its definition" in repo.run("check", "--staged").out


def test_fix_lists_every_finding_on_request(wired):
    wired.commit(store("oat", "rye", "spelt") | BARE)
    assert "check --verbose` lists them" in wired.run("fix").out
    assert len(lines_about("field-missing", wired.run("fix", "--verbose"))) == 3


def test_sarif_marks_what_is_only_likely(wired):
    wired.commit({"conf/app.ini": "[app]\n", "src/oven.py": "heat = 1\n"})
    wired.commit(store(app="See `app.ini`.\n", oven="The heat is set in `src/oven.py`.\n"))
    wired.commit({"conf/app.ini": None, "src/oven.py": None})
    app, oven = json.loads(wired.run("check", "--format", "sarif").out)["runs"][0]["results"]
    assert "(likely stale)" in app["message"]["text"]
    assert "likely" not in oven["message"]["text"]
