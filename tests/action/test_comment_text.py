"""What the comment says, and that users' text stays text in every format."""

import json
import os
import re
import shlex
import subprocess

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from tests.action.pull_request import DELETION, SHOP, PullRequest
from tests.support import INDEX, STORE, entry, guarded_store, note, store, tool

TRAPS = (
    "@everyone #12 <img src=x> </details> [a](https://evil.example) | \\| `` ``` <!-- ##[error]x "
    "%0A::error::y"
)


def comment(repo, base, change):
    repo.commit(base)
    repo.commit(change)
    return repo.run("check", "--since", "HEAD~", "--format", "markdown").out


def test_the_whole_comment(repo, action, api):
    guard = {f"{STORE}/rule.md": guarded_store("{when: reply, forbid: sorry}")[f"{STORE}/rule.md"]}
    base = (
        SHOP
        | guard
        | store("rule", "tray")
        | guard
        | {INDEX: entry("rule") + entry("oven") + entry("tray")}
    )
    pull = PullRequest(
        repo, base | {"CLAUDE.md": "Hello.\n", ".memguard.toml": "[budget]\nlines = 3\n"}
    )
    change = {
        f"{STORE}/ash.md": note("ash", description="See PR #1"),
        INDEX: entry("ash") + base[INDEX],
    }
    change |= {
        f"{STORE}/rule.md": note("rule"),
        "src/bake.py": None,
        "src/roast.py": SHOP["src/bake.py"],
    }
    action(pull.push(change).checkout(), pull.event())
    files = f"https://github.example/o/r/blob/{pull.merge}/{STORE}"
    body = api.comments[0]["body"].replace(files, "URL").replace(pull.head[:7], "HEAD")
    assert (
        body
        == f"""\
<!-- memguard -->
### ❌ Memory: this change pushes 1 entry beyond the load limit, makes 1 note stale, brings 1 finding and turns off 1 check

| Store | Lines | Characters | Budget |
|---|--:|--:|---|
| [`{STORE}`](URL/MEMORY.md) | 3 → **4** of 3 | 92 → **120** of 25,000 | `██████████` 133% |

**Beyond the load limit** in `{STORE}`, so the agent will not see them:

- [`Tray`](URL/MEMORY.md?plain=1#L4)

`memguard fix --fold` makes room and loses no word.

#### Notes that this makes stale

| What happened | Mentioned in | Fixable |
|---|---|---|
| `src/bake.py` was renamed to `src/roast.py` in HEAD | [`oven.md:8`](URL/oven.md?plain=1#L8): `` Baking is in `src/bake.py`. `` | Yes |

#### Other new findings

- ❌ [`ash.md:3`](URL/ash.md?plain=1#L3) **front-matter-cut**: `#` starts a YAML comment, so the client reads the description as `See PR`<br>Help: put the value in quotes

**In every conversation:** Claude Code 7 → **7** bytes.

#### Lines added to what always loads

- [`{STORE}/MEMORY.md:1`](URL/MEMORY.md?plain=1#L1): `- [Ash](ash.md) — about ash`

<details><summary>🔧 What <code>memguard fix</code> would change</summary>

```diff
{diff_of(pull)}```

</details>

<details><summary>Notes added: 1, edited: 1</summary>

- **added** [`{STORE}/ash.md`](URL/ash.md): `See PR #1`
- **edited** [`{STORE}/rule.md`](URL/rule.md): `What we know about rule and its use`

</details>

<details><summary>🔕 This turns off 1 check</summary>

- The guard `reply: sorry` of `{STORE}/rule.md` is removed or changed

</details>

<details><summary>1 older finding, not from this change</summary>

- 1 × `not-loaded`

</details>

#### Next step

This fixes everything above, and makes room in the index. Run it on this branch, and commit the result.

```sh
git fetch origin main
pipx run --spec git+https://github.example/example/memguard@v0.1.0 memguard fix --fold --since origin/main
```

🤖 Or tell your coding agent to run this and follow the prompt that it prints:

```sh
git fetch origin main
pipx run --spec git+https://github.example/example/memguard@v0.1.0 memguard check --format prompt --since origin/main
```
"""
    )


def diff_of(pull):
    diff = pull.origin.run("fix", "--since", "main", "--diff").out
    assert "+Baking is in `src/roast.py`." in diff
    return diff


def test_an_imported_index_is_over_budget_and_loses_nothing(repo):
    text = comment(repo, SHOP, {INDEX: SHOP[INDEX] + "- A fact\n" * 200})
    text = text.partition("#### Next step")[0]
    assert ("is over budget" in text, "cut" in text.replace("nothing is cut", "")) == (True, False)


def next_step(text):
    return shlex.split(re.search(r"#### Next step\n\n.*\n\n```sh\n(.*)", text)[1])[1:]


LINES = [f"def step_{number}(): return {number}\n" for number in range(20)]


@pytest.mark.parametrize(
    ("successor", "verdict", "command"),
    [
        ("".join(LINES), "| Yes |", ["fix"]),
        ("".join(LINES[:14]), "| With `--suggested`, as git's evidence", ["fix", "--suggested"]),
    ],
)
def test_the_next_step_fixes_what_the_row_says_it_does(repo, successor, verdict, command):
    base = SHOP | {"src/bake.py": "".join(LINES)}
    text = comment(repo, base, DELETION | {"src/roast.py": successor})
    assert verdict in text
    assert next_step(text) == [*command, "--since", "HEAD~"]
    repo.run(*next_step(text))
    assert repo.rules("--since", "HEAD~") == set()


def test_a_deletion_has_a_next_step_and_the_command_for_the_prompt(repo):
    text = comment(repo, SHOP, DELETION)
    assert "| No: it needs rewording |" in text
    assert next_step(text) == ["review", "--since", "HEAD~"]
    for_an_agent = shlex.split(text.splitlines()[-2])[1:]
    assert "`src/bake.py` was deleted" in repo.run(*for_an_agent).out.partition("## Stale")[2]


def test_one_rename_takes_one_row(repo):
    notes = store(**{f"n{number}": "Edit `src/bake.py` first.\n" for number in range(6)})
    base = SHOP | notes | {INDEX: SHOP[INDEX] + notes[INDEX]}
    text = comment(repo, base, DELETION | {"src/roast.py": SHOP["src/bake.py"]})
    [row] = re.findall(r"(?m)^\| `src/bake.py`.*", text)
    assert len(set(re.findall(r"(\w+)\.md:8", row))) == 7


def test_a_clean_run_says_what_it_read(repo):
    text = comment(repo, SHOP | {"AGENTS.md": "Hello.\n"}, {"README.md": "Hello.\n"})
    assert text == "### ✅ Memory: all clear\n\nChecked 2 notes and 2 instruction files.\n"


def test_an_index_whose_import_is_not_committed_is_not_said_to_load_whole(repo):
    repo.commit(store("oat", "rye") | {".memguard.toml": "[budget]\nlines = 1\n"})
    repo.write({"CLAUDE.local.md": f"@{INDEX}\n"})
    text = repo.run("check", "--format", "markdown").out
    assert ("Beyond the load limit" in text, "is over budget" in text) == (True, False)


def test_without_findings_there_is_no_next_step(repo):
    assert "Next step" not in comment(repo, SHOP, {f"{STORE}/tray.md": note("tray", "Hot.\n")})


def test_a_commit_is_described_unless_it_is_part_of_the_change(repo):
    sentence = "Always edit `src/bake.py` first."
    repo.commit(
        SHOP | {f"{STORE}/tray.md": note("tray", f"{sentence} <!-- memguard: ignore -->\n")}
    )
    repo.commit(DELETION, "Stop baking", date="2026-03-01T12:00:00Z")
    described = "<br>2026-03-01: `Stop baking` |"
    assert described in repo.run("check", "--format", "markdown").out
    assert described not in repo.run("check", "--since", "HEAD~", "--format", "markdown").out
    repo.commit({f"{STORE}/tray.md": note("tray", f"{sentence}\n")})
    assert described in repo.run("check", "--since", "HEAD~", "--format", "markdown").out


def test_what_a_change_turns_off(repo):
    change = {
        ".memguard.toml": 'exclude = ["a/"]\n[rules]\nsecret = "warning"\nentry-long = "error"\n',
        f"{STORE}/tray.md": note("tray", "Hot. <!-- memguard: ignore stale-path -->\n"),
    }
    turned_off = comment(repo, SHOP, change).partition("🔕")[2].partition("</details>")[0]
    assert re.findall(r"(?m)^- (.*)", turned_off) == [
        "`secret` goes from error to warning",
        "`exclude` gains `a/`",
        f"`stale-path` is ignored in `{STORE}/tray.md`",
    ]


@pytest.mark.slow
def test_a_long_report_is_cut_at_whole_rows(repo):
    notes = {
        f"{STORE}/{'字' * 40}{number}.md": note(f"n{number}", "See `src/bake.py`. ")
        for number in range(600)
    }
    text = comment(
        repo, SHOP | notes, DELETION | {path: text + " " for path, text in notes.items()}
    )
    html = cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)
    assert 40_000 < len(text.encode()) < 60_000
    assert text.count("left out for lack of room") == 2
    assert "and 590 more | No" in text
    assert html.count("<details>") == html.count("</details>") == 3
    assert "--format prompt" in text.partition("#### Next step")[2]


def trapped(repo):
    name = "@everyone #12 <img> [a](b) | ` \n::error::y" if os.name != "nt" else "@everyone #12"
    repo.commit(SHOP | {f"{STORE}/{name}.md": note("odd", f"See `src/bake.py` {TRAPS}\n")})
    text = note("trap", f"{TRAPS} \n~~~\n````\n", description=TRAPS, type=TRAPS[10:])
    index = SHOP[INDEX] + f"- [{TRAPS}](none.md)\n" * 201
    change = DELETION | {f"{STORE}/{name}2.md": text, INDEX: index, "CLAUDE.md": "x"}
    repo.commit(change, f"{TRAPS}\n\n`````\n{TRAPS}")


@pytest.mark.parametrize("scope", [[], ["--since", "HEAD~"]])
def test_markdown_lets_no_mention_link_or_html_through(repo, scope):
    trapped(repo)
    text = repo.run("check", *scope, "--format", "markdown").out
    html = cmarkgfm.github_flavored_markdown_to_html(text, options=Options.CMARK_OPT_UNSAFE)
    outside_code = re.sub(r"(?s)<code[^>]*>.*?</code>", "", html)
    assert "@everyone" in html
    assert not re.findall(r"@|#12|<img|<a |evil|<!--", outside_code)
    assert html.count("<details>") == html.count("</details>")
    assert {row.count("<td") for row in re.findall(r"(?s)<tr>.*?</tr>", html)} == {0, 3, 4}


def test_annotations_let_no_command_through(repo):
    trapped(repo)
    lines = repo.run("check", "--format", "github").out.splitlines()
    assert all(re.match(r"::(error|warning) file=[^:]*::", line) for line in lines)
    assert "%0A%3A%3Aerror" in "".join(lines) or os.name == "nt"
    assert "##[" not in "".join(lines)


@pytest.mark.parametrize("scope", [[], ["--since", "HEAD~"]])
def test_sarif_is_valid(repo, tmp_path, scope):
    schema = tool("sarif-schema.json")
    trapped(repo)
    text = repo.run("check", "--format", "sarif", "--advice", *scope).out
    (tmp_path / "a.sarif").write_text(text)
    command = [
        "check-jsonschema",
        "--regex-variant",
        "python",
        "--schemafile",
        schema,
        tmp_path / "a.sarif",
    ]
    assert subprocess.run(command).returncode == 0
    run = json.loads(text)["runs"][0]
    assert {result["ruleId"] for result in run["results"]} < {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
