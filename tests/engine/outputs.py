"""Brings the text report and the JSON report into forms that can be compared."""

import re
from collections import Counter

_HEADING = re.compile(r"(.*?): (?:error|warning|advice)\[([\w-]+)\]: (.*)")
_GROUP = re.compile(r"(?:error|warning|advice)\[([\w-]+)\]: [\d,]+ findings in ")
_COMMIT = re.compile(r"\b[0-9a-f]{7}\b|this change")


def places_in_text(output):
    """The rule and place of each finding that `check --verbose` lists."""
    places = Counter()
    group = None
    for line in output.replace("] (likely): ", "]: ").splitlines():
        heading = _HEADING.fullmatch(line)
        if line.startswith("  "):
            if group and not line.startswith("  help: "):
                places[group, line.strip().partition(": ")[0]] += 1
        elif opening := _GROUP.match(line):
            group = opening[1]
        elif heading:
            group = None
            places[heading[2], heading[1]] += 1
    return places


def places_in_json(findings):
    places = Counter()
    for finding in findings:
        parts = [finding["path"], finding["line"], finding["line"] and finding["column"]]
        places[finding["rule"], ":".join(str(part) for part in parts if part)] += 1
    return places


def new_in(report):
    return [finding for finding in report["findings"] if finding["new"]]


def faults(findings):
    """What each error and warning is about, without the lines, counts and commits that change."""
    found = Counter()
    for finding in findings:
        if finding["severity"] != "advice":
            quotes = re.findall(r"`[^`]*`", _COMMIT.sub("", finding["message"]))
            about = finding["reference"] or "".join(quotes[:1])
            found[finding["rule"], finding["path"], about] += 1
    return found
