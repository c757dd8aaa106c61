"""What the hook remembers of one conversation, in a folder under the git directory.

Each thing that was said is an empty file. Only one process can create it, so of several hooks that
run at the same time, only one says the thing.
"""

import hashlib
import os
import time

from memguard.agent.checkout import Checkout

_DAYS_KEPT = 30  # By default, the client keeps a conversation for as long.
_SECONDS_IN_A_DAY = 86_400


class Conversation:
    def __init__(self, checkout: Checkout, session_id: str) -> None:
        self.checkout = checkout
        self._folder = checkout.state_path("conversations", _file_name(session_id))
        self.baseline_path = os.path.join(self._folder, "baseline")

    def claim(self, topic: str, thing: str) -> bool:
        """True only the first time. What cannot be remembered is not said, as it would repeat."""
        path = self._path(topic, thing)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "xb"):
                return True
        except OSError:
            return False

    def is_claimed(self, topic: str, thing: str) -> bool:
        return os.path.exists(self._path(topic, thing))

    def forget(self, topic: str) -> None:
        _remove(os.path.join(self._folder, _file_name(topic)))

    def _path(self, topic: str, thing: str) -> str:
        return os.path.join(self._folder, _file_name(topic), _file_name(thing))


def remove_old_conversations(checkout: Checkout) -> None:
    import contextlib

    oldest_kept = time.time() - _DAYS_KEPT * _SECONDS_IN_A_DAY
    # There may be none yet, and another hook may be removing the same ones.
    with contextlib.suppress(OSError), os.scandir(checkout.state_path("conversations")) as folders:
        for folder in folders:
            if folder.stat(follow_symlinks=False).st_mtime < oldest_kept:
                _remove(folder.path)


def _remove(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def _file_name(text: str) -> str:
    """The client's ids are any text, so none is used as a path."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
