"""The tags of a tool call in a note."""

import pytest

from tests.support import STORE, findings_in, store


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("Rye is slow.\n</content>\n</invoke>\n", 9),
        ("Rye is slow.</parameter></invoke>", 8),
        ("Rye is slow.\r\n\r\n</content>\r\n\r\n", 10),
        ('Rye is slow.\n</content>\n<parameter name="path">rye.md</parameter>\n', 9),
        ("Rye is slow.\n</content>\n\nSpelt is too.\n", 9),
        ("Never write `<content>`.\n</content>\n", 9),
    ],
)
def test_flagged_once_and_never_removed(wired, body, line):
    wired.commit(store(rye=body))
    assert [finding["line"] for finding in wired.findings("stray-markup")] == [line]
    wired.run("fix")
    assert wired.read(f"{STORE}/rye.md").count("</") == body.count("</")


@pytest.mark.parametrize(
    "body",
    [
        "A feed ends in `</content>`\n",
        "```xml\n</content>\n```\n",
        "It ends so:\n\n    </invoke>\n",
        '<content type="html">\nRye\n</content>\n',
        "The parser stops at </content> for good.\n",
        "Rye is slow.\n</details>\n",
    ],
)
def test_left_alone(body):
    assert not findings_in(store(rye=body), "stray-markup")
