"""The workflows that the manual shows."""

import re

from tests.support import PROJECT

PLACEHOLDER = "OWNER/memguard@COMMIT # Take this line from the workflow that init wrote."


def example_workflows(action):
    """Each one, with its last line replaced as the page tells the reader to."""
    pages = sorted(PROJECT.glob("docs/action*.md"))
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    blocks = re.findall(r"(?ms)^```yaml\n(.*?)^```", text)
    assert all(PLACEHOLDER in block for block in blocks)
    return [block.replace(PLACEHOLDER, action) for block in blocks]
