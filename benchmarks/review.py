"""How many decisions `memguard review` takes to bring a neglected store to zero.

It presses real keys in a pseudo-terminal, on a copy of the repository, and goes by what the screen
shows. A decision is a key that writes, or one visit to the editor. Its policy is an owner's:

1. Take the sure fixes.
2. Mark a group's notes as records if all of them are finished plans, which `--records` names.
3. Accept the new paths.
4. Open the editor for what is left, and mend that note. No mention is ignored, nothing is retired.
5. For any other rule, take the fix if there is one.

The editor is this script. It says of each stale mention in the file what git shows became of it.
"""

import fnmatch
import re
import shlex
import sys
from collections import Counter
from pathlib import Path

import corpus

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.terminal import ENTER, Terminal

MOST_DECISIONS = 100
END_OF_CODE = re.compile("`")
END_OF_A_WORD = re.compile(r"[\w/.-]*[\w/]")
ROWS = 400  # No group has to be scrolled.


def stale_findings(folder, *paths):
    findings = corpus.report(folder, *paths)["findings"]
    return [finding for finding in findings if finding["rule"].startswith("stale-")]


def act_as_the_editor(file):
    """The mentions are mended from the last to the first, so that each position stays true."""
    for _ in range(MOST_DECISIONS):
        findings = stale_findings(file.parent, file)
        if not findings:
            return
        lines = file.read_bytes().decode().split("\n")
        for finding in sorted(findings, key=lambda found: (-found["line"], -found["column"])):
            line, start = lines[finding["line"] - 1], finding["column"] - 1
            is_code = line.count("`", 0, start) % 2
            end = (END_OF_CODE if is_code else END_OF_A_WORD).search(line, start).end()
            fate = f"renamed to `{finding['successor']}`" if finding["successor"] else "removed"
            remark = f" ({fate} in {finding['commit']['id'][:7]})"
            lines[finding["line"] - 1] = line[:end] + remark + line[end:]
        file.write_bytes("\n".join(lines).encode())


def next_key(terminal, records):
    """None once all groups are through."""
    rule = next(number for number, line in enumerate(terminal.lines) if line.startswith("──"))
    shown, keys = terminal.lines[:rule], " ".join(terminal.lines[rule:])
    files = [line.strip() for line in shown if re.fullmatch(r" \S+\.md", line)]
    are_records = all(
        any(fnmatch.fnmatch(Path(file).name, pattern) for pattern in records) for file in files
    )
    if " Sure fixes" in shown:
        return "f"
    if " y yes" in keys:
        return "y"
    if " s skip" not in keys:
        return None
    if " i keep" not in keys:
        return "f" if " f " in keys else "s"
    if are_records and " r mark" in keys:
        return "r"
    if " a accept" in keys:
        return "a"
    return ENTER if len(files) > 1 else "e"


def go_through(folder, records):
    editor = shlex.join([sys.executable, str(Path(__file__).resolve()), "--edit"])
    terminal = Terminal(folder, "review", rows=ROWS, columns=120, GIT_EDITOR=editor)
    terminal.wait_for("q quit")
    pressed, for_stale = Counter(), 0
    while key := next_key(terminal, records):
        assert pressed.total() < MOST_DECISIONS, "\n".join(terminal.lines).strip()
        pressed[key] += 1
        if "stale mention" in terminal.text and key in ("f", "a", "r", "e"):
            for_stale += 1
        terminal.press_and_wait_for_a_change(key)
    _, summary = terminal.finish()
    return pressed, for_stale, re.search(r"\d+ decisions? changed .*", summary)[0]


def main():
    parser = corpus.parser(__doc__)
    parser.set_defaults(only="AlexSergey/opensa")  # It has the most stale findings.
    parser.add_argument("--records", nargs="*", default=["*-plan.md", "*-status.md"])
    parser.add_argument("--diff", action="store_true", help="show what was written")
    args = parser.parse_args()
    for repository in corpus.with_memory(args):
        with corpus.copy_of(repository) as folder:
            before = stale_findings(folder)
            commits = {finding["commit"]["id"] for finding in before if finding["commit"]}
            print(f"{repository.name}: {len(before)} stale findings from {len(commits)} commits")
            pressed, for_stale, summary = go_through(folder, args.records)
            print(f"keys: {dict(pressed)}\n{for_stale} decisions on stale findings\n{summary}")
            if args.diff:
                print(corpus.git(folder, "diff", "--word-diff", "--unified=0"))
            left = Counter(finding["rule"] for finding in corpus.report(folder)["findings"])
            print(f"left, by `check`: {dict(left)}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--edit"]:
        act_as_the_editor(Path(sys.argv[2]))
    else:
        main()
