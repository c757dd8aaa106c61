"""Prints docs/rules.md, from the pages that `memguard explain` shows. `make docs` saves it."""

import re
import sys

from memguard.rules.catalog import RULES

INTRODUCTION = """\
<!-- Written by `make docs` from memguard/rules/pages/. -->

# Rules

An **error** is a fact about the checked files, untracked ones included, and fails the check. A
**warning** is shown. **Advice** shows with `--advice`, in `status`, and to the agent as it writes.
[Settings](settings.md) change a rule's severity or silence it. `memguard explain RULE` prints a
rule's part of this page, and the tests run every example.

| Rule | Severity | When |
|---|---|---|
"""


def demoted(page):
    """Headings go one level down, except those in an example's files."""
    parts = re.split(r"(?ms)(^```.*?^```$)", page)
    parts[::2] = [re.sub(r"(?m)^#", "##", part) for part in parts[::2]]
    return "".join(parts)


def rules_page():
    rows = (
        f"| [`{rule.name}`](#{rule.name}) | {rule.severity} | {rule.summary} |\n"
        for rule in RULES.values()
    )
    return "\n".join(
        [INTRODUCTION + "".join(rows), *(demoted(rule.page) for rule in RULES.values())]
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(rules_page().encode())
