import json

from tests.support import INDEX, STORE, entry, guarded_store, note, store


def test_status(wired):
    files = guarded_store("{when: command, forbid: 'npm i'}")
    files |= {f"{STORE}/oven.md": note("oven", "See `a.py`.\n"), "a.py": "a"}
    wired.commit(
        files | {INDEX: entry("rule") + entry("oven", "x" * 300)}, date="2026-01-02T12:00:00Z"
    )
    wired.commit({"a.py": None})
    assert wired.run("status") == (
        0,
        f"""\
{STORE}
  lines       █░░░░░░░░░░░░░░░░░░░   1%  2 of 200
  characters  █░░░░░░░░░░░░░░░░░░░   1%  351 of 25,000
  room        about 140 more entries
  notes       2 (1 reference, 1 feedback)
  loads       whole, in every conversation, through CLAUDE.md
  warnings    1 stale-path
  advice      1 entry-long
  guard       command: npm i (rule.md)

instructions: 1 file
  findings    none

At the start of every conversation
  Claude Code 382 bytes
           26 CLAUDE.md
          356 {INDEX}

Claude Code and {STORE}
  started in            loads  a new note goes to
  main checkout (here)  once   the home folder, or the store after asking
  worktree              once   the home folder, or the store after asking
  subfolder             no     the home folder, or the store after asking
  fresh clone           once   the home folder, or the store after asking

In this clone
  pre-commit            no
  the agent's hook      no; `memguard init --agent-hooks` adds it
  merge driver          no; `memguard init --merge-driver` adds it
  workflow              no; `memguard init --source GITHUB_URL@REF` adds it

To fix
  main checkout: notes go to the home folder
  subfolder: the index does not load, and notes go to the home folder
  pre-commit: commits are not checked
    help: `memguard init`
  worktree and fresh clone: notes go to the home folder
    help: `memguard init --everywhere --move`, and commit the set-up

0 of 2 documents verified against the code; `memguard verify` lists what is due.
`memguard check` reports 1 warning; `memguard check --advice` adds 1 piece of advice.
""",
        "",
    )
    [described] = json.loads(wired.run("status", "--format", "json").out)["stores"]
    assert (described["entries_left"], described["types"]) == (140, {"reference": 1, "feedback": 1})
    assert described["savings"] == {
        "longest_entries": [
            {"title": "Oven", "line": 2, "units": 320},
            {"title": "Rule", "line": 1, "units": 30},
        ],
        "duplicates": [],
        "stalest_notes": [{"path": f"{STORE}/oven.md", "stale": 1}],
        "oldest_notes": [
            {"path": f"{STORE}/{name}.md", "date": "2026-01-02"} for name in ("oven", "rule")
        ],
    }


def test_status_counts_as_check_does(repo):
    """The lines beyond the load limit are one finding in the summary."""
    settings = {".memguard.toml": "[budget]\nlines = 1\n", f"{STORE}/lost.md": "No fields.\n"}
    repo.commit(store("tray", "pan", "wok") | settings)
    assert "2 errors, 2 warnings in" in repo.run("check").out
    text = repo.run("status").out
    assert "  errors      1 budget-exceeded, 1 note-unindexed\n" in text
    assert "  longest     line " in text
    assert "`memguard check` reports 2 errors, 2 warnings" in text
    summary = json.loads(repo.run("status", "--format", "json").out)
    assert (summary["totals"]["error"], summary["totals"]["warning"]) == (2, 2)
    cut = summary["stores"][0]["findings"][0]
    assert (cut["count"], cut["tallied"]) == (len(repo.findings("budget-exceeded")), 1)


def test_the_checks_alone_need_no_memory_and_get_no_word_about_stores(repo):
    repo.commit({"a.py": ""})
    assert repo.run("status").status == 2
    repo.run("init", "--checks-only")
    result = repo.run("status")
    assert (result.status, "yes, through pre-commit" in result.out) == (0, True)
    for words in ("merge driver", "agent's hook", "home folder", "conversation", "To fix"):
        assert words not in result.out
    repo.write({".memguard.toml": 'stores = ["nowhere"]\n'})
    assert repo.run("status").status == 2
