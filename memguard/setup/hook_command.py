"""The command line by which an agent's client runs `memguard hook`.

Clients run it in sh or in PowerShell, and some deny the tool call if it fails. So it uses only what
the two shells share, and always ends with status 0. Answers travel as JSON on standard output.
"""

import re

# What version 0.1.0 wrote. It is a syntax error in PowerShell.
RELEASED_COMMAND = (
    'm=$(command -v memguard || git config memguard.path) && [ -x "$m" ] || exit 0; exec "$m" hook'
)
_APOSTROPHES = "'‘’‚‛"  # PowerShell takes each of these for a single quote.
_NEEDS_QUOTES = re.compile(rf"[{_APOSTROPHES}]+|[^\w/:.{_APOSTROPHES}-]+")


def hook_command(program: str = "memguard") -> str:
    """`program` is a name on PATH, or an absolute path with forward slashes."""
    # PowerShell does not run a word that starts with a quote, so the quotes go inside the word.
    word = _NEEDS_QUOTES.sub(_quoted, program)
    return f"{word} hook; exit 0"


def _quoted(found: re.Match[str]) -> str:
    if found[0][0] in _APOSTROPHES:
        return f'"{found[0]}"'
    return f"'{found[0]}'"
