"""Text that the agent reads and a reviewer cannot see."""

import re

from memguard.display.quoting import counted, quoted

_ZERO_WIDTH = "[\u180e\u200b-\u200d\u2060-\u2064\ufeff]"
_SUSPECT = "[\u180e\u200b-\u200d\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
_FLAG = "\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f"  # as of Scotland or Wales
_TAGS = f"{_FLAG}|([\U000e0000-\U000e007f]+)"
_FIRST_TAG = 0xE0000  # The tag characters mirror ASCII from here.
_OVERRIDES = "\u202d\u202e"
_EMBEDDINGS = "\u202a\u202b\u2067"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# One joiner belongs to emoji and to Persian; Indic scripts may need two.
_RUN = (
    f"{_ZERO_WIDTH}{{3,}}|(?<![^\\x00-\\x7f]){_ZERO_WIDTH}{{2}}"
    f"|(?:[A-Za-z]{_ZERO_WIDTH}){{4,}}|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{{3,}}"
)


def may_hide_text(text: str) -> bool:
    return not text.isascii() and re.search(_SUSPECT, text) is not None


def hidden_in(line: str) -> tuple[int, str] | None:
    """Returns where the first hidden text of a line starts, and what it is."""
    if not may_hide_text(line):
        return None
    if runs := [found for found in re.finditer(_TAGS, line) if found[1]]:
        spelt = quoted("".join(chr(ord(tag) - _FIRST_TAG) for run in runs for tag in run[1]))
        return runs[0].start(), f"invisible tag characters spell {spelt}; the agent reads it"
    # Text in Arabic or Hebrew has a use for embeddings, but none for overrides.
    controls = _OVERRIDES if re.search(_RIGHT_TO_LEFT, line) else _OVERRIDES + _EMBEDDINGS
    if found := re.search(f"[{controls}]", line):
        what = f"U+{ord(found[0]):04X} turns the text around"
        return found.start(), f"{what}, so a reviewer sees another order than the agent reads"
    if found := re.search(_RUN, line):
        invisible = [character for character in found[0] if not character.isascii()]
        size = counted(len(invisible), "invisible character")
        return found.start(), f"a run of {size} can carry text that a reviewer cannot see"
    return None
