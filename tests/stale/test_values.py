import json

import pytest

from tests.support import store


def stale(repo, lines, before, after):
    """What is reported in a note with these lines, each as a paragraph of its own."""
    repo.commit(before | store(pay="\n\n".join(lines) + "\n"))
    repo.commit(after)
    return [finding["reference"] for finding in repo.findings("stale-value")]


def package(node=">=20", **dependencies):
    return json.dumps({"engines": {"node": node}, "dependencies": dependencies})


def test_a_constant_has_another_value(repo):
    # Each row has a line of the note, a file, its text with % for the value, and the old value.
    rows = [
        ("`MAX_TRIES` is 3.", "a.py", "\ufeffMAX_TRIES: int = %  # Why.\r\n", "3"),
        ("`PAGE_ROWS = 25000`", "a.ts", "export const PAGE_ROWS = % as const;\n", "25_000"),
        ("| `QUEUE_SIZE` | 1,024 |", "a.c", "#define QUEUE_SIZE %\n", "0x400"),
        ("It waits `WAIT_MS` (250ms).", "A.java", "  static final long WAIT_MS = %L;\n", "250"),
        (
            "It keeps 14 days (`KEPT_DAYS`, in UTC).",
            "a.rs",
            "pub const KEPT_DAYS: u32 = %;\n",
            "14",
        ),
        ("`maxShare` is capped at 0.50.", "a.go", "const (\n\tmaxShare = %\n)\n", "0.5"),
        ("`MaxDepth=6`", "A.cs", "    public const int MaxDepth = %;\n", "6"),
        ('`REGION = "north"`', "a.rb", "  REGION = %.freeze\n", "'north'"),
    ]
    before = {path: source.replace("%", old) for _, path, source, old in rows}
    after = {path: source.replace("%", "77") for _, path, source, _ in rows}
    assert stale(repo, [row[0] for row in rows], before, after) == [
        "MAX_TRIES = 3",
        "PAGE_ROWS = 25000",
        "QUEUE_SIZE = 1024",
        "WAIT_MS = 250",
        "KEPT_DAYS = 14",
        "maxShare = 0.5",
        "MaxDepth = 6",
        'REGION = "north"',
    ]


def test_constants_left_alone(repo):
    # Each row has a line of the note, and a line of the source before and after.
    rows = [
        ("`RESPELT` is 1500.", "RESPELT = 1500", "RESPELT = 1_500.0"),
        ("`COMPUTED` is 60.", "COMPUTED = 60", "COMPUTED = 2 * 30"),
        ("`TWICE_NOW` is 1.", "TWICE_NOW = 1", "TWICE_NOW = 2\nif slow:\n    TWICE_NOW = 3"),
        ("`TWICE_THEN` is 1.", "TWICE_THEN = 1\nTWICE_THEN = 2", "TWICE_THEN = 2"),
        ("`NEVER_SO` is 9.", "NEVER_SO = 1", "NEVER_SO = 2"),
        ("For a quick run, set `SUPPOSED = 1`.", "SUPPOSED = 1", "SUPPOSED = 2"),
        ("`FORESEEN` is 1, and 2 from the spring.", "FORESEEN = 1", "FORESEEN = 2"),
        ("`NAMED_AGAIN` is 1; in May `NAMED_AGAIN` is 2.", "NAMED_AGAIN = 1", "NAMED_AGAIN = 2"),
        ("Make it small, e.g. `SAMPLE = 1`.", "SAMPLE = 1", "SAMPLE = 2"),
        ("Try `config.QUALIFIED = 1`.", "QUALIFIED = 1", "QUALIFIED = 2"),
        ("`IN_COMMENT` is 1.", "# IN_COMMENT = 1", "# IN_COMMENT = 2"),
        ("`localSum` is 0.", "  const localSum = 0", "  const localSum = 1"),
        ("`NAMESAKE` is 1.", "NAMESAKE = 1", ""),
        ("`GONE_NOW` is 1.", "GONE_NOW = 1", ""),
    ]
    lines, old, new = zip(*rows, strict=True)
    before = {"a.py": "\n".join(old), "other.py": "NAMESAKE = 5\n"}
    assert stale(repo, lines, before, {"a.py": "\n".join(new)}) == []


def test_the_commit_that_changed_the_value_is_named_after_a_move(repo):
    repo.commit({"a.py": "MAX_TRIES = 3\n"} | store(pay="`MAX_TRIES` is 3.\n"))
    repo.commit({"a.py": None, "b.py": "MAX_TRIES = 3\n"})
    change = repo.commit({"b.py": None, "c.py": "MAX_TRIES = 5\n"})
    repo.commit({"c.py": "MAX_TRIES = 8\n"})
    assert f"in {change[:7]}, and `c.py` has `8`" in repo.findings("stale-value")[0]["message"]


def test_claims_of_different_commits_are_each_traced_with_a_warm_cache(repo):
    first, second = "`MAX_TRIES` is 1.\n", "`PAGE_ROWS` is 2.\n"
    repo.commit({"a.py": "MAX_TRIES = 1\nPAGE_ROWS = 1\n"} | store(a=first))
    repo.commit({"a.py": "MAX_TRIES = 2\nPAGE_ROWS = 2\n"} | store(a=first, b=second))
    repo.commit({"a.py": "MAX_TRIES = 3\nPAGE_ROWS = 3\n"} | store(a=first, b="Gone.\n"))
    assert len(repo.findings("stale-value")) == 1
    repo.commit(store(a=first, b=second, c="`MAX_TRIES` is 2.\n"))  # That was untrue when written.
    found = [finding["reference"] for finding in repo.findings("stale-value")]
    assert found == ["MAX_TRIES = 1", "PAGE_ROWS = 2"]


def test_a_new_string_is_not_repeated(repo):
    stale(repo, ['`SALT = "a"`'], {"a.py": 'SALT = "a"\n'}, {"a.py": 'SALT = "pepper"\n'})
    assert "pepper" not in repo.findings("stale-value")[0]["message"]


def test_the_stack_has_another_major_version(repo):
    # Each row has a claim, a manifest, its text with % for the version, and two versions.
    rows = [
        ("Next.js 14", "package.json", package(next="^%"), "14.1.0", "15.0.0"),
        ("Tailwind CSS v3", "web/package.json", package(tailwindcss="~%"), "3.4", "4.0"),
        ("Python 3.11+", "pyproject.toml", '[project]\nrequires-python = ">=%"', "3.11", "3.13"),
        ("Django 4.2", "requirements.txt", "Django[argon2]==%\r\n", "4.2.1", "5.0"),
        ("Go 1.21", "go.mod", "module a\n\ngo %\n", "1.21.3", "1.24"),
        ("Rails 7", "Gemfile", 'gem "rails", "~> %"\n', "7.1", "8.0"),
        ("Ruby 2.7", ".ruby-version", "%\n", "2.7.8", "3.3.0"),
        ("clap 3", "Cargo.toml", '[dependencies]\nclap = { version = "%" }\n', "3", "4"),
    ]
    before = {path: text.replace("%", old) for _, path, text, old, _ in rows}
    after = {path: text.replace("%", new) for _, path, text, _, new in rows}
    claims = [row[0].removesuffix("+") for row in rows]
    assert stale(repo, ["## Stack", *(f"- {row[0]}" for row in rows)], before, after) == claims


def test_versions_left_alone(repo):
    lines = [
        "Stack: Vite 5.1.",  # Only the minor version changes.
        "Stack: Vue 2.",  # Another package still has it.
        "Stack: Node 22.",  # The range still allows it.
        "Stack: Express 3.",  # The manifest never said so.
        "The framework has had actions since Svelte 4.",
        "Svelte 4 renders this twice.",
        "We upgraded the frontend: Svelte 4, Vite 5.",
        "It is quick; the frontend was Svelte 4.",
        "- [x] Pick a framework; take Svelte 4.",
        "Stack: Svelte 4 → 5.",
        "## Stack",
        "Svelte 4 has no runes.",
    ]
    before = {
        "package.json": package("22.x", vite="5.1.0", vue="2.7.0", express="4.0.0", svelte="4.0.0"),
        "old/package.json": package(vue="2.7.0"),
    }
    after = package(vite="5.4.0", vue="3.0.0", express="5.0.0", svelte="5.0.0")
    assert stale(repo, lines, before, {"package.json": after}) == []


def test_a_manifest_that_does_not_parse_says_nothing(repo):
    before = {"package.json": package(vite="5.0.0")}
    assert stale(repo, ["Stack: Vite 5."], before, {"package.json": '{"vite": "6.0.0",'}) == []


@pytest.mark.parametrize(
    ("line", "path", "before", "after"),
    [
        ("`MAX_TRIES` is 3.", "a.py", "MAX_TRIES = 3\n", "MAX_TRIES = 5\n"),
        ("Runtime: Node.js 20.", ".nvmrc", "v20.11.0\n", "22\n"),
        ("It is a Vue 2 app.", "package.json", package(vue="^2.7.0"), package(vue="^3.0.0")),
    ],
)
def test_the_change_that_sets_another_value_is_told(repo, line, path, before, after):
    repo.commit({path: before} | store(pay=line + "\n"))
    repo.stage({path: after})
    out = repo.run("check", "--staged").out
    assert "stale-value" in out
    assert "stopped being true in this change" in out


def test_another_clause_does_not_hide_a_claim(repo):
    lines = [
        "`MAX_TRIES` is 3; the queue has 5 workers.",
        "There are 5 workers in the set. `MAX_WAIT` is 3.",
        "Stack: Next.js 14; the deprecated pages router is off.",
        "A cache was added. Stack: Vue 2.",
    ]
    before = {"a.py": "MAX_TRIES = 3\nMAX_WAIT = 3\n", "package.json": package(next="14", vue="2")}
    after = {"a.py": "MAX_TRIES = 5\nMAX_WAIT = 5\n", "package.json": package(next="15", vue="3")}
    expected = ["MAX_TRIES = 3", "MAX_WAIT = 3", "Next.js 14", "Vue 2"]
    assert stale(repo, lines, before, after) == expected


def test_the_stack_is_known_by_its_heading_in_several_languages(repo):
    headings = ["Languages/Frameworks", "技术栈", "技術スタック", "기술 스택", "Стек"]
    names = ["vue", "vite", "next", "svelte", "express"]
    lines = [f"## {heading}\n\n- {name} 2" for heading, name in zip(headings, names, strict=True)]
    before = {"package.json": package(**dict.fromkeys(names, "2"))}
    after = {"package.json": package(**dict.fromkeys(names, "3"))}
    assert stale(repo, lines, before, after) == [f"{name} 2" for name in names]


def test_only_the_change_that_sets_the_value_gets_a_sure_finding(repo):
    repo.commit({"a.py": "MAX_TRIES = 3\n"} | store(pay="`MAX_TRIES` is 3.\n"))
    repo.stage({"a.py": "MAX_TRIES = 5\n"})
    assert [finding["confidence"] for finding in repo.findings("stale-value")] == ["sure"]
    repo.commit()
    assert [finding["confidence"] for finding in repo.findings("stale-value")] == ["likely"]


def test_a_padded_table_is_read(repo):
    padding = " " * 900
    rows = [f"| `MAX_WAIT`{padding}| see the runbook | 3 |", f"| `MAX_TRIES`{padding}| 3 |"]
    before = {"a.py": "MAX_TRIES = 3\nMAX_WAIT = 3\n"}
    assert stale(repo, rows, before, {"a.py": "MAX_TRIES = 5\nMAX_WAIT = 5\n"}) == ["MAX_TRIES = 3"]


def test_a_value_that_is_put_right_on_disk_but_not_staged(repo):
    before, after = {"a.py": "MAX_TRIES = 3\n"}, {"a.py": "MAX_TRIES = 5\n"}
    assert stale(repo, ["`MAX_TRIES` is 3."], before, after) == ["MAX_TRIES = 3"]
    repo.write(before)
    assert repo.findings("stale-value") == []
