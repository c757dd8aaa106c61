import pytest

from tests.support import INDEX, STORE, entry, findings_in, store

IGNORE = "<!-- memguard: ignore index-dead-link -->"
FIRST, SECOND = entry("first").strip(), entry("second").strip()


@pytest.mark.parametrize(
    ("lines", "reported"),
    [
        ([FIRST, f"{SECOND} {IGNORE}"], [1]),
        ([f"{FIRST} {IGNORE}", SECOND], [2]),
        ([f"{FIRST} <!-- memguard: ignore -->", SECOND], [2]),
        ([IGNORE, "", FIRST, SECOND], [4]),
        ([FIRST, "", IGNORE, "", SECOND], [1]),
        ([f"{IGNORE} Some words.", "", FIRST], [3]),
    ],
)
def test_a_comment_silences_one_line(lines, reported):
    found = findings_in({INDEX: "\n".join(lines) + "\n"}, "index-dead-link")
    assert [finding["line"] for finding in found] == reported


@pytest.mark.parametrize("rule", ["field-missing", "note-unindexed"])
def test_a_comment_anywhere_silences_a_finding_about_the_whole_file(wired, rule):
    text = "---\nname: oven\n---\n\nHot.\n"
    wired.commit(store("tray") | {f"{STORE}/oven.md": text})
    assert rule in wired.rules()
    wired.commit({f"{STORE}/oven.md": f"{text}\n<!-- memguard: ignore {rule} -->\n"})
    assert rule not in wired.rules()
