"""What fails a commit with no settings, what only warns, and what is advice."""

import pytest

from memguard import limits
from memguard.rules.file_faults import KEEP_LOCAL
from tests.agent.calls import after, hook, stop
from tests.support import INDEX, STORE, entry, note, store
from tests.tokens import KEY

HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "hello")
DANGERS = f"Café.\n\nAPI_KEY={KEY}\n\n<<<<<<< HEAD\nnpm\n=======\npnpm\n>>>>>>> other\n"
PLACES = (
    "CLAUDE.md",
    "web/AGENTS.md",
    ".cursor/rules/api.mdc",
    ".serena/memories/api.md",
    "memory-bank/progress.md",
    f"{STORE}/archive/old.md",
)
REASONS = "Do it.\n\n**Why:** it broke.\n**How to apply:** always.\n"
ME = f"{STORE}/me.md"


def levels(repo, rule, *args):
    return {found["path"]: found["severity"] for found in repo.findings(rule, "--advice", *args)}


@pytest.mark.parametrize(
    ("raw", "rules"),
    [
        ((DANGERS + HIDDEN).encode(), {"hidden-text"}),
        ((DANGERS + HIDDEN).encode() + b"\xe9", {"hidden-text"}),
        ((DANGERS + HIDDEN).replace("\n", "\r\n").encode("utf-16"), {"hidden-text"}),
        ((DANGERS + HIDDEN).replace("\n", "\r").encode(), {"hidden-text"}),
        (DANGERS.encode("utf-16-le"), set()),
        (DANGERS.encode("latin-1"), set()),
    ],
    ids=["UTF-8", "a stray byte", "UTF-16", "CR", "UTF-16 without a BOM", "Latin-1"],
)
def test_dangers_are_errors_in_every_kind_and_encoding(repo, raw, rules):
    repo.commit(store("oven"))
    repo.stage(dict.fromkeys(PLACES, raw))
    found = repo.report("--staged")["findings"]
    errors = {(each["rule"], each["path"]) for each in found if each["severity"] == "error"}
    expected = {"secret", "conflict-marker", *rules}
    assert errors >= {(rule, path) for rule in expected for path in PLACES}
    assert {each["line"] for each in found if each["rule"] == "secret"} == {3}
    result = repo.run("check", "--staged", "--verbose")
    assert result.status == 1
    assert KEY not in result.out + str(found)


def test_front_matter_that_cannot_be_read_hides_no_secret(repo):
    repo.write({"CLAUDE.md": f"---\na: &x 1\nb: *x\n---\nAPI_KEY={KEY}\n"})
    assert [(found["line"], found["severity"]) for found in repo.findings("secret")] == [
        (5, "error")
    ]


def test_examples_and_weak_evidence_fail_nothing(repo):
    text = (
        "```\n<<<<<<< HEAD\n=======\n>>>>>>> other\n```\n\n"
        f"STRIPE_KEY={KEY}\n\nAPI_KEY={KEY}a <!-- memguard: ignore secret -->\n"
    )
    repo.stage({"CLAUDE.md": text, "AGENTS.md": text.encode("utf-16")})
    assert levels(repo, "secret") == {"CLAUDE.md": "warning", "AGENTS.md": "warning"}
    assert repo.run("check", "--staged").status == 0


@pytest.mark.parametrize("kind", ["user", "User", '"USER"'])
def test_a_new_personal_note_fails_until_it_is_committed_or_allowed(repo, kind):
    base = repo.commit(store("oven"))
    repo.write({ME: note("me", type=kind)})
    assert levels(repo, "personal-note", "--since", base) == {ME: "advice"}
    repo.stage({INDEX: entry("oven") + entry("me")})
    result = repo.run("check", "--staged")
    assert result.status == 1
    assert "CLAUDE.local.md" in result.out
    assert "metadata.memguard.ignore" in result.out
    repo.commit()
    assert levels(repo, "personal-note", "--since", base) == {ME: "error"}
    assert levels(repo, "personal-note") == {ME: "advice"}
    repo.write({".memguard.toml": '[rules]\npersonal-note = "advice"\n'})
    assert levels(repo, "personal-note", "--since", base) == {ME: "advice"}


def test_turning_a_note_into_a_personal_one_fails_unless_it_allows_that(repo):
    repo.commit(store("me"))
    personal = note("me", type="user")
    repo.stage({ME: personal})
    assert levels(repo, "personal-note", "--staged") == {ME: "error"}
    allowed = personal.replace("  type:", "  memguard:\n    ignore: [personal-note]\n  type:")
    repo.stage({ME: allowed})
    assert repo.run("check", "--staged").status == 0


def test_a_committed_personal_note_may_be_edited_and_renamed(repo):
    body = "Likes tea.\nWorks early.\nReads diffs.\n"
    repo.commit(store("me") | {ME: note("me", body, type="user")})
    repo.stage({ME: note("me", "Likes coffee.\n", type="user")})
    assert not levels(repo, "personal-note", "--staged")
    ann = f"{STORE}/people/ann.md"
    repo.stage({ME: None, ann: note("ann", body + "Cycles.\n", type="user")})
    assert not levels(repo, "personal-note", "--staged")
    repo.stage({ann: note("ann", "Is on leave.\n", type="user")})
    assert levels(repo, "personal-note", "--staged") == {ann: "error"}


def test_no_remedy_adds_a_personal_note_to_git(repo):
    repo.commit(store("oven"))
    repo.stage({INDEX: entry("oven") + entry("me")})
    repo.write({ME: note("me", type="user"), f"{STORE}/you.md": note("you", type="user")})
    assert levels(repo, "index-dead-link", "--staged") == {INDEX: "error"}
    assert "git add" not in repo.run("check", "--staged").out + repo.run("check").out


@pytest.mark.parametrize(
    ("ignored_in", "rule"),
    [(".gitignore", "private-detail"), (".git/info/exclude", "index-dead-link")],
)
def test_the_entry_of_an_ignored_personal_note_is_to_stay_local(repo, ignored_in, rule):
    repo.commit(store("oven") | {ignored_in: "me.md\n"})
    repo.stage({INDEX: entry("oven") + entry("me")})
    repo.write({ME: note("me", type="user")})
    assert [found["help"] for found in repo.findings(rule, "--staged")] == [KEEP_LOCAL.text]


def test_an_instruction_file_too_large_to_scan_fails_its_commit(repo):
    repo.commit(store("oven"))
    repo.stage({"AGENTS.md": "x" * (limits.FILE_BYTES + 1), "GEMINI.md": b"caf\xe9\n"})
    assert levels(repo, "unreadable", "--staged") == {"AGENTS.md": "error", "GEMINI.md": "warning"}


@pytest.mark.parametrize(
    ("rule", "follows", "departs"),
    [
        (
            "reason-missing",
            lambda name: note(name, REASONS, type="feedback"),
            lambda name: note(name, type="feedback"),
        ),
        ("field-missing", note, lambda name: f"---\nname: {name}\n---\nAbout it.\n"),
        ("type-unknown", note, lambda name: note(name, type="lesson")),
    ],
)
def test_the_template_warns_only_in_a_store_that_follows_it_or_is_new(repo, rule, follows, departs):
    new, others = f"{STORE}/d.md", ("a", "b", "c")
    repo.write(store("d") | {new: departs("d")})
    assert levels(repo, rule) == {new: "warning"}
    repo.stage({f"{STORE}/{name}.md": departs(name) for name in others})
    assert levels(repo, rule, "--staged")[new] == "warning"
    repo.commit()
    assert levels(repo, rule)[new] == "advice"
    repo.write({".memguard.toml": f'[rules]\n{rule} = "error"\n'})
    assert levels(repo, rule)[new] == "error"
    repo.write({".memguard.toml": None} | {f"{STORE}/{name}.md": follows(name) for name in others})
    assert levels(repo, rule) == {new: "warning"}


def test_a_home_path_is_advice_with_all_its_lines(repo):
    repo.write({"CLAUDE.md": "In /home/mirela/a.\nIn /Users/ines/b.\nIn /home/mirela/c.\n"})
    found = repo.findings("private-detail", "--advice")
    assert [(each["severity"], each["line"], each["other_lines"]) for each in found] == [
        ("advice", 1, [3]),
        ("advice", 2, []),
    ]
    repo.write({".memguard.toml": '[rules]\nprivate-detail = "error"\n'})
    assert levels(repo, "private-detail") == {"CLAUDE.md": "error"}


@pytest.mark.parametrize(
    "raw",
    [DANGERS.encode("latin-1"), DANGERS.encode("utf-16"), DANGERS.encode(), b"word " * 1_000_000],
    ids=["Latin-1", "UTF-16", "UTF-8", "too large"],
)
def test_old_faults_stay_old_when_their_file_is_renamed(repo, raw):
    repo.commit(store("oven") | {f"{STORE}/oven.md": raw, ".claude/rules/a.md": raw})
    repo.git("mv", f"{STORE}/oven.md", f"{STORE}/stove.md")
    repo.git("mv", ".claude/rules/a.md", ".claude/rules/b.md")
    repo.stage({INDEX: entry("stove")})
    assert repo.rules("--staged") == set()
    assert repo.run("check", "--staged").status == 0
    repo.stage({f"{STORE}/sink.md": b"Other \xe9.\n"})
    assert levels(repo, "unreadable", "--staged") == {f"{STORE}/sink.md": "error"}


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({f"{STORE}/README.md": "A copy of `~/.claude/projects/shop/memory`.\n"}, "advice"),
        ({"bin/link-memory.sh": f"ln -s $PWD/{STORE} ~/.claude/projects/shop/memory\n"}, "advice"),
        ({"bin/link-memory.sh": "ls ~/.claude/projects/shop/memory\n"}, "warning"),
        (
            {
                "CLAUDE.md": f"Read `{INDEX}` first.\n",
                ".claude/settings.json": '{"autoMemoryEnabled": false}',
            },
            "advice",
        ),
    ],
)
def test_a_store_that_is_reached_another_way_is_advice(repo, files, level):
    repo.commit(store("oven") | files)
    assert levels(repo, "not-loaded") == {INDEX: level}


def test_only_the_file_that_uses_up_the_codex_limit_is_warned_of(repo):
    repo.commit({"AGENTS.md": "Be brief.\n" * 4000})
    repo.stage({"web/AGENTS.md": "Use pnpm.\n"})
    assert levels(repo, "instructions-cut") == {"AGENTS.md": "warning", "web/AGENTS.md": "advice"}
    assert "instructions-cut" in repo.run("check", "--staged").out


def test_the_agent_is_advised_as_it_writes_and_is_not_held_up(wired):
    wired.commit(store("oven") | {"src/app.py": ""})
    hook(wired, "SessionStart", source="startup")
    wired.write({ME: note("me", "Works in /home/mirela/shop on `src/apq.py`.\n", type="user")})
    said = after(wired, "Write", ME)
    assert all(rule in said for rule in ("personal-note", "private-detail", "unknown-path"))
    assert "memguard.ignore" not in said
    assert stop(wired) == ""


def test_a_plain_file_that_the_index_describes_needs_no_fields(repo):
    notes = {f"{STORE}/{name}.md": "Use rye.\n" for name in ("listed", "unlisted")}
    repo.stage({INDEX: entry("listed")} | notes)
    assert list(levels(repo, "field-missing").values()) == ["warning", "advice"]
    repo.stage(store(*"abcd") | {INDEX: entry("listed")})
    assert set(levels(repo, "field-missing").values()) == {"warning"}
