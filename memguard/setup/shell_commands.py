"""How a command that `init` writes finds memguard, or does without."""

import os
import shutil
import sys

PATH_SETTING = "memguard.path"  # in git's settings, for a memguard that is not on PATH
_FIND = f'm=$(command -v memguard || git config {PATH_SETTING}) && [ -x "$m" ]'


def guarded(arguments: str, otherwise: str = "") -> str:
    """A shell command that runs memguard, and passes in a clone that lacks it."""
    instead = f"{{ echo {otherwise}; exit 0; }}" if otherwise else "exit 0"
    return f'{_FIND} || {instead}; exec "$m" {arguments}'


def merge_driver() -> str:
    """Unless memguard merges or leaves markers, git's own text merge takes over."""
    fallback = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    return (
        f'{{ {_FIND} && "$m" merge %O %A %B %L %P; }} || '
        f"{{ ! grep -q '^<<<<<<*< ours' %A && {fallback}; }} || exit 1"
    )


def script_outside_path() -> str:
    """This memguard's own script, if a shell would not find one."""
    script = shutil.which("memguard", path=os.path.dirname(sys.executable))
    if script is None or shutil.which("memguard"):
        return ""
    return script.replace(os.sep, "/")
