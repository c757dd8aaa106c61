"""A skill or a command that a document calls by name, and that was deleted."""

import pytest

from tests.kinds.test_skills import skill

SHIP = ".claude/commands/ship-it.md"


def stale(repo, *args):
    return [found["message"] for found in repo.findings("stale-command", *args)]


@pytest.mark.parametrize(
    ("path", "sentence"),
    [
        (SHIP, "Release with `/ship-it patch`."),
        (SHIP, "Release with /project:ship-it."),
        (".claude/commands/ops/deploy.md", "Then run **/ops:deploy**"),
        (".claude/commands/spec.plan.md", "Start with `/spec.plan`."),
        (".agents/skills/bake/SKILL.md", "Load the skill `/bake` for any page."),
        (".agents/skills/ship-it/SKILL.md", "Finish with `$ship-it`."),
        (".github/prompts/ship.prompt.md", "```\n/ship\n```"),
        (".gemini/commands/ship.toml", "| `/ship` | Releases |"),
    ],
)
def test_the_hook_reports_a_deleted_one(repo, path, sentence):
    beside = path.rpartition("/")[0] + "/notes.txt"
    repo.commit({path: skill(), beside: "Stays.\n", "AGENTS.md": sentence + "\n"})
    assert stale(repo) == []
    repo.stage({path: None})
    assert "stale-command" in repo.run("pre-commit", "--staged").out
    repo.commit()
    [message] = stale(repo)
    assert f"(`{path}`) was deleted in " in message


def test_a_rename_gives_the_new_name_even_in_a_shallow_clone(repo, tmp_path_factory):
    text = "Tag the commit, push the tag, and wait for the build.\n"
    repo.commit({"AGENTS.md": "Release with `/ship-it`, and then `/rest`.\n", SHIP: text})
    repo.commit({SHIP: None, ".claude/commands/release.md": text})
    clone = repo.clone(tmp_path_factory.mktemp("clone"), "--depth=2")
    [message] = stale(clone, "--since", "HEAD~")
    assert "was renamed to `/release` in " in message


@pytest.mark.parametrize(
    ("sentence", "arrivals"),
    [
        ("The probe calls `/status-page`.", {}),
        ("The probe sends GET `/ship-it`.", {}),
        ("The route `/ship-it` needs a login.", {}),
        ("See [it](/ship-it), `/ship-it/now`, `/ship-it.html` and example.com/ship-it.", {}),
        ("Ask for `/review`.", {}),
        ("Run `echo $ship-it`.", {}),
        ("Release with `/ship-it`.", {".claude/skills/ship-it/SKILL.md": skill()}),
        ("Release with `/ship-it`.", {".claude/skills/new/SKILL.md": skill(name="ship-it")}),
        ("Release with `/ship-it`.", {".memguard.toml": 'ignore-references = ["/ship-it"]\n'}),
    ],
)
def test_a_lookalike_or_a_name_that_still_works_is_left_alone(repo, sentence, arrivals):
    commands = [SHIP, ".claude/commands/review.md"]
    repo.commit(dict.fromkeys(commands, "Tag it.\n") | {"AGENTS.md": sentence + "\n"})
    repo.stage(dict.fromkeys(commands) | arrivals)
    assert stale(repo, "--staged") == []


@pytest.mark.parametrize(
    ("sentence", "confidence"),
    [
        ("Use /login when done.", "sure"),
        ("The command `/login` signs you in.", "sure"),
        ("Guests land on `/login`.", "likely"),
    ],
)
def test_it_is_sure_only_with_a_word_of_calling(repo, sentence, confidence):
    repo.commit({".claude/commands/login.md": "Sign in.\n", "AGENTS.md": sentence + "\n"})
    repo.commit({".claude/commands/login.md": None})
    assert [found["confidence"] for found in repo.findings("stale-command")] == [confidence]


def test_no_fix_writes_the_new_name_as_the_old_one_may_be_a_route(repo):
    steps = "Tag the commit, push the tag, and wait for the build.\n"
    text = "Run `/ship-it patch`.\n\nRun the server, and guests land on `/ship-it`.\n"
    repo.commit({SHIP: steps, "AGENTS.md": text})
    repo.commit({SHIP: None, ".claude/commands/release.md": steps})
    assert "renamed to `/release`" in repo.run("fix", "--suggested").out
    assert repo.read("AGENTS.md") == text


@pytest.mark.parametrize(
    ("sentence", "count"), [("Run `git tag $release`.", 0), ("Use the skill `$release`.", 1)]
)
def test_a_variable_is_no_skill(repo, sentence, count):
    path = ".agents/skills/release/SKILL.md"
    repo.commit({path: skill(name="release"), "AGENTS.md": sentence + "\n"})
    repo.commit({path: None})
    assert len(repo.findings("stale-command")) == count
