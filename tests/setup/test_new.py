import pytest

from tests.support import INDEX, STORE, entry, note, store
from tests.tokens import TOKEN

FACT = "API tests hang unless Redis is running: start it first"


def test_a_note_as_the_client_would_write_it(wired):
    wired.commit(store("oven"))
    assert (
        wired.run("new", "feedback", FACT, "--why", "no timeout", "--how", "make redis").status == 0
    )
    assert wired.read(f"{STORE}/api-tests-hang-unless-redis-running.md") == (
        f'---\nname: api-tests-hang-unless-redis-running\ndescription: "{FACT}"\nmetadata:\n'
        f"  type: feedback\n---\n\n{FACT}\n\n**Why:** no timeout\n**How to apply:** make redis\n"
    )
    wired.commit()
    assert (wired.rules("--advice"), wired.run("fix", "--diff").out) == (set(), "")


def test_it_is_named_and_styled_like_its_neighbours(repo):
    neighbour = "---\nname: Hot oven\ndescription: It is hot\ntype: project\n---\n"
    repo.write(
        {f"{STORE}/project_oven.md": neighbour, INDEX: "* [Hot oven](project_oven.md): hot\n"}
    )
    repo.run("new", "reference", "Trays rust", "--body", "Dry them.")
    assert repo.read(f"{STORE}/reference_trays_rust.md") == (
        "---\nname: Trays rust\ndescription: Trays rust\ntype: reference\n---\n\nDry them.\n"
    )
    assert repo.read(INDEX).endswith("* [Trays rust](reference_trays_rust.md)\n")


def test_a_near_duplicate_comes_first_and_is_never_overwritten(repo):
    repo.write(store("oven"))
    repo.run("new", "project", FACT)
    before = repo.contents()
    out = repo.run("new", "project", FACT + " please").out
    assert "near-duplicate" in out.splitlines()[0]
    assert all(repo.contents()[path] == before[path] for path in before if path != INDEX)
    assert len(repo.contents()) == len(before) + 1


@pytest.mark.parametrize("description", ["../../escape", "Memory", "???", "予熱が必要" * 40, "no"])
def test_any_description_gives_a_sound_note_in_the_store(wired, description):
    wired.commit(store("oven"))
    assert wired.run("new", "reference", description).status == 0
    wired.commit()
    assert (wired.rules(), wired.report()["stores"][0]["notes"]) == (set(), 2)
    assert wired.read(INDEX).startswith(entry("oven"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["feedbak", "A fact"], "nearest known one is `feedback`"),
        (["project", "A fact. " * 1001], "too long for a note"),
        (["project", " "], "is empty"),
        (["project", "A fact", "--why", TOKEN], "a GitHub token"),
        (["project", "A \u202efact"], "turns the text around"),
        (["project", "What we know about oven and its use"], "says this already"),
    ],
)
def test_refusals(repo, args, message):
    repo.commit(store("oven") | {f"{STORE}/oven.md": note("oven")})
    result = repo.run("new", *args)
    assert (result.status, message in result.err, repo.git("status", "--short")) == (2, True, "")


@pytest.mark.parametrize("target", ["oven.md", "nowhere.md"])
def test_the_name_of_an_ignored_symlink_is_taken(wired, target):
    wired.commit(store("oven") | {".gitignore": "trays-rust.md\n"})
    (wired.root / STORE / "trays-rust.md").symlink_to(target)
    assert wired.run("new", "reference", "Trays rust").status == 0
    assert "(trays-rust-2.md)" in wired.read(INDEX)
