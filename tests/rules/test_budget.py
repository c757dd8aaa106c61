import pytest

from tests.support import INDEX, entry, report_on, store

SUBAGENT = ".claude/agent-memory/helper/MEMORY.md"


def facts(count, text="A fact"):
    return f"- {text}\n" * count


@pytest.mark.parametrize(
    ("path", "text", "first_lost"),
    [
        (INDEX, facts(200), None),
        (INDEX, facts(201), 201),
        (INDEX, "\n\n" + facts(200) + "\n\n", None),
        (INDEX, facts(100) + "\n" + facts(100), 201),
        (INDEX, facts(150, "字" * 100), None),
        (INDEX, facts(150, "🙂" * 100), 124),
        (INDEX, "x" * 25_000, None),
        (INDEX, "x" * 25_001, 1),
        (INDEX, facts(200, "x" * 122), None),
        (INDEX, facts(200, "x" * 122).replace("\n", "\r\n"), 199),
        (INDEX, "---\nbad: a: b\n---\n<!-- a\nb -->\n\n" + facts(200), None),
        (SUBAGENT, "---\na: b\n---\n" + facts(200), 201),
        (INDEX, "```\n<!-- a -->\n```\n" + facts(200), 201),
    ],
    ids=range(13),
)
def test_where_the_load_limit_falls(path, text, first_lost):
    assert report_on({path: text})["stores"][0]["index"]["first_lost_entry_line"] == first_lost


def test_the_lost_entry_is_named_and_only_newly_lost_ones_block(repo):
    names = [f"n{number}" for number in range(200)]
    repo.commit(store(*names, "correction"))
    assert [finding["reference"] for finding in repo.findings("budget-exceeded")] == [
        "correction.md"
    ]
    repo.stage(store("top", *names, "correction"))
    assert [finding["reference"] for finding in repo.findings("budget-exceeded", "--staged")] == [
        "n199.md"
    ]
    repo.stage({INDEX: repo.read(INDEX).replace(entry("top"), ""), ".claude/memory/top.md": None})
    assert repo.run("check", "--staged").status == 0


@pytest.mark.parametrize(
    ("count", "rules"), [(159, set()), (160, {"budget-near"}), (201, {"budget-imported"})]
)
def test_an_imported_index_is_never_cut(wired, count, rules):
    wired.commit({INDEX: facts(count)})
    assert wired.rules() == rules


def test_an_import_that_only_this_clone_has_does_not_lift_the_error(repo):
    repo.commit({INDEX: facts(201), ".gitignore": "*.local.md", "CLAUDE.local.md": f"@{INDEX}\n"})
    assert repo.rules() == {"budget-exceeded"}
