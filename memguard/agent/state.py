"""Small files of JSON that the hook keeps between calls. One that is damaged counts as absent."""

import json
import os
import zlib

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any


def load(path: str) -> "Any":
    """The value that `save` wrote, or None."""
    try:
        with open(path, "rb") as file:
            checksum, _, encoded = file.read().partition(b"\n")
    except OSError:
        return None
    return json.loads(encoded) if checksum == _checksum(encoded) else None


def save(path: str, value: object) -> None:
    """A reader sees the old value or the new one, never a part. On a full disk it is lost."""
    import contextlib

    encoded = json.dumps(value, separators=(",", ":")).encode()
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as file:
            file.write(_checksum(encoded) + b"\n" + encoded)
        os.replace(draft, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _checksum(encoded: bytes) -> bytes:
    return b"%d" % zlib.crc32(encoded)
