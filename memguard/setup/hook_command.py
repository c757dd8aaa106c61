# OBSOLETE
"""The command line by which an agent's client runs `memguard hook`.

Clients run it in sh or in PowerShell, and some deny the tool call if it fails. So it uses only what
the two shells share, and always ends with status 0. Answers travel as JSON on standard output.
"""

import re
import shlex
from itertools import pairwise

_ENDING = "; exit 0"
_SEPARATORS = ";&|()\n"
_MEMGUARD = re.compile(r"(?:.*[/\\])?memguard(?:\.\w+|@\S+)?")
_HARMLESS_ENDING = re.compile(r"\s*(?:;|\|\|)\s*(?:exit 0|true)[;\s]*$")
# A `#` starts a comment only at the start of a word, and outside quotes.
_QUOTATION_OR_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_MESSAGES = ("echo", "printf", "Write-Host", "Write-Output", "Write-Error")
_BEFORE_A_PROGRAM = ("{", "!", "if", "then", "else", "exec", "command")
_PREPARATIONS = ("cd", "export", "source", ".")
_APOSTROPHES = "'‘’‚‛"  # PowerShell takes each of these for a single quote.
_NEEDS_QUOTES = re.compile(rf"[{_APOSTROPHES}]+|[^\w/:.{_APOSTROPHES}-]+")


def hook_command(program: str = "memguard") -> str:
    """`program` is a name on PATH, or an absolute path with forward slashes."""
    # PowerShell does not run a word that starts with a quote, so the quotes go inside the word.
    word = _NEEDS_QUOTES.sub(_quoted, program)
    return f"{word} hook{_ENDING}"


def runs_the_hook(command: str) -> bool:
    """A comment or a message that speaks of the hook does not run it."""
    return bool(program_of(command))


def program_of(command: str) -> str:
    """The program by which a command runs the hook, such as `uv`. It is "" if none does."""
    for words in _simple_commands(command):
        if _calls_the_hook(words, command):
            return next(word for word in words if word not in _BEFORE_A_PROGRAM)
        for flag, script in pairwise(words):
            if flag in ("-c", "-lc", "-Command") and (program := program_of(script)):
                return program
    return ""


def safe_copy(command: str) -> str:
    """A team's own way to run the hook, made to end with status 0.

    A command that does more than that is meant for its own event, so ours stands in for it.
    """
    command = _HARMLESS_ENDING.sub("", command).strip().rstrip("; ")
    *before, last = _simple_commands(command) or [[]]
    only_prepares = all(words[0] in _PREPARATIONS for words in before)
    # After `exec`, a comment or an `&`, the ending would not be reached, or not be valid.
    has_a_comment = _without_comments(command) != command
    can_go_on = not ("exec" in last or has_a_comment or command.endswith("&"))
    if only_prepares and can_go_on and _calls_the_hook(last, command):
        return command + _ENDING
    return hook_command()


def may_change_the_path(command: str) -> bool:
    """Whether the command first activates an environment, or sets PATH."""
    sets_it = re.search(r"\bPATH=", _without_comments(command))
    return bool(sets_it) or any(words[0] in ("source", ".") for words in _simple_commands(command))


def _without_comments(script: str) -> str:
    return _QUOTATION_OR_COMMENT.sub(lambda found: found[1] or "", script)


def _calls_the_hook(words: list[str], command: str) -> bool:
    for word, following in pairwise(words):
        # A command may first find memguard and keep it in a variable.
        is_found_first = word.startswith("$") and "/" not in word and "memguard" in command
        if following == "hook" and (_MEMGUARD.fullmatch(word) or is_found_first):
            return True
    return False


def _simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a script, without assignments, comments and messages."""
    lexer = shlex.shlex(_without_comments(command), posix=True, punctuation_chars=_SEPARATORS)
    lexer.commenters = ""  # It would also take a `#` inside a word, as in a URL, for a comment.
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    lexer.escape = ""  # A path on Windows has backslashes.
    try:
        tokens = list(lexer)
    except ValueError:  # A quote is left open.
        return []
    commands: list[list[str]] = [[]]
    for token in tokens:
        if not token.strip(_SEPARATORS):
            commands.append([])
        elif commands[-1] or not _ASSIGNMENT.fullmatch(token):
            commands[-1].append(token)
    return [words for words in commands if words and not set(words).intersection(_MESSAGES)]


def _quoted(found: re.Match[str]) -> str:
    if found[0][0] in _APOSTROPHES:
        return f'"{found[0]}"'
    return f"'{found[0]}'"
