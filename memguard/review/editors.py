"""How each editor is told to open a file at a line, and to wait until the file is closed."""

import re
import shlex

# `{file}` is a full path, so no editor takes it for an option.
_FORMS = {
    ("+{line}", "{file}"): (
        "editor vi vim nvim gvim mvim nvi vimx nano pico rnano micro joe jed mcedit mg ne vis "
        "gedit pluma xed gnome-text-editor bbedit"
    ),
    ("+{line}:{column}", "{file}"): "emacs emacsclient kak",
    ("--goto", "{file}:{line}:{column}"): "code code-insiders codium cursor windsurf",
    ("{file}:{line}:{column}",): "subl sublime_text zed zeditor hx helix atom pulsar",
    ("--line", "{line}", "{file}"): (
        "idea idea64 pycharm webstorm phpstorm goland clion rubymine rider kate kwrite mate geany"
    ),
    ("-n{line}", "{file}"): "notepad++",
}
_FORM_OF = {name: form for form, names in _FORMS.items() for name in names.split()}
# These hand the file to a window and return at once, unless they are told to wait.
_RETURN_AT_ONCE = frozenset(
    "code code-insiders codium cursor windsurf subl sublime_text zed zeditor atom pulsar mate "
    "bbedit idea idea64 pycharm webstorm phpstorm goland clion rubymine rider".split()
)


def arguments_for(command: str, file: str, line: int, column: int) -> list[str]:
    """Returns what follows the editor's command. One that we do not know gets only the file."""
    try:
        words = shlex.split(command.replace("\\", "/"))
    except ValueError:
        return [file]
    # The editor need not be the first word, as in `env TERM=xterm vim`.
    name = next((name for name in map(_program_name, words) if name in _FORM_OF), None)
    if name is None:
        return [file]
    arguments = [part.format(file=file, line=line, column=column) for part in _FORM_OF[name]]
    if name in _RETURN_AT_ONCE and not {"-w", "--wait"}.intersection(words):
        return ["--wait", *arguments]
    return arguments


def _program_name(word: str) -> str:
    name = word.rpartition("/")[2].lower()
    return re.sub(r"\.(?:exe|cmd|bat|sh|basic|tiny)$", "", name)
