import json

from tests.support import INDEX, STORE, entry, guarded_store, note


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
  findings    1 stale-path, 1 entry-long (advice)
  guard       command: npm i (rule.md)
  longest     Oven (320), Rule (30)
  stalest     oven.md (1)
  oldest      oven.md (2026-01-02), rule.md (2026-01-02)

instructions: 1 file
  findings    none

At the start of every conversation
  Claude Code 382 bytes
           26 CLAUDE.md
          356 {INDEX}
  Codex       nothing
""",
        "",
    )
    [store] = json.loads(wired.run("status", "--format", "json").out)["stores"]
    assert (store["entries_left"], store["types"]) == (140, {"reference": 1, "feedback": 1})
