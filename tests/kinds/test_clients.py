"""The list of clients, and the files that are memory only by a client's habits."""

import pkgutil

import pytest

from memguard import clients
from memguard.clients.catalog import CLIENTS, INSTRUCTION_FILES, RULE_FOLDERS
from memguard.clients.imports import follow_imports
from memguard.places import ENDINGS
from tests.support import INDEX, PROJECT, store
from tests.tokens import TOKEN


def test_each_file_of_a_client_is_listed():
    files = {module.name for module in pkgutil.iter_modules(clients.__path__) if not module.ispkg}
    listed = {type(client).__module__.rpartition(".")[2] for client in CLIENTS}
    assert files - {"catalog", "client", "imports", "listing"} == listed


def test_discovery_and_the_manual_know_each_location():
    names = [*INSTRUCTION_FILES, *(folder.ending for folder in RULE_FOLDERS)]
    assert [name for name in names if not name.endswith(ENDINGS)] == []
    manual = (PROJECT / "docs/checks.md").read_text(encoding="utf-8")
    places = [*INSTRUCTION_FILES, *(folder.path for folder in RULE_FOLDERS)]
    assert [place for place in places if place.rpartition("/")[2] not in manual] == []


@pytest.mark.parametrize(
    ("hops", "expected"),
    [(0, {"a": 0}), (1, {"a": 0, "b": 1, "c": 1}), (9, {"a": 0, "b": 1, "c": 1, "d": 2})],
)
def test_imports_are_followed_by_the_shortest_way_and_never_in_circles(hops, expected):
    graph = {"a": "bc", "b": "ca", "c": "d", "d": "a"}
    assert follow_imports(["a"], lambda level: "".join(map(graph.get, level)), hops) == expected


def test_a_token_is_found_in_all_that_git_has_and_a_client_loads(repo):
    loaded = ["CLAUDE.local.md", "web/CLAUDE.local.md", "claude.md", "Agents.md"]
    repo.commit({"GEMINI.md": "Be brief.\n"})
    repo.stage(dict.fromkeys([*loaded, "docs/agents.md"], f"Use {TOKEN}\n"))
    repo.write({"api/CLAUDE.local.md": f"Use {TOKEN}\n"})
    for scope in ([], ["--staged"]):
        assert {finding["path"] for finding in repo.findings("secret", *scope)} == set(loaded)


@pytest.mark.parametrize("text", [b"Caf\xe9\n", b"Caf\xe9 has `code`.\n"])
def test_a_byte_that_is_not_utf_8_hides_no_import(repo, text):
    repo.commit(store("oven") | {"CLAUDE.md": text + f"\n@{INDEX}\n".encode()})
    assert repo.report()["stores"][0]["wiring"] == "import"
    assert repo.rules() == {"unreadable"}
