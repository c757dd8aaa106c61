"""The workflows that the manual shows."""

import re

from tests.support import PROJECT

PLACEHOLDER = "OWNER/memguard@REVISION"


def example_workflows(action):
    """Each one, with the Action's address and revision filled in."""
    text = (PROJECT / "docs/action.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```yaml\n(.*?)^```", text)
    assert all(PLACEHOLDER in block for block in blocks)
    return [block.replace(PLACEHOLDER, action) for block in blocks]
