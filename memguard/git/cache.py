"""Keeps answers that cannot change, such as what a blob mentions, from one run to the next.

A key names everything that its answer depends on, so no answer is ever out of date. A value that
is missing, damaged or locked is worked out again. That makes the file safe to delete, to corrupt
and to share between worktrees and processes.
"""

import contextlib
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from memguard import limits

if TYPE_CHECKING:
    import sqlite3

BUILD_ID = "build-id"  # The build of a wheel leaves `checksum_of_source` in this file.
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_SECONDS_TO_WAIT = 2  # After that, working an answer out again is quicker than waiting.
_KEYS_IN_A_QUERY = 900  # Older versions of SQLite take 999 parameters.


class Cache:
    """Values are plain JSON data, and callers must not change one that they got or gave."""

    def __init__(self, path: str | None) -> None:
        """Without a path, the values last for this run only."""
        self._path = path
        self._known: dict[str, dict[str, Any]] = {}
        self._connection: sqlite3.Connection | None = None

    def get_or_compute(
        self, topic: str, keys: Iterable[str], compute: Callable[[list[str]], Mapping[str, Any]]
    ) -> dict[str, Any]:
        """Returns each key's value. `compute` gets the unknown keys, and may leave some out."""
        wanted = list(dict.fromkeys(keys))
        values = self.get(topic, wanted)
        unknown = [key for key in wanted if key not in values]
        if unknown:
            fresh = compute(unknown)
            self.put(topic, fresh)
            values.update(fresh)
        return values

    def get(self, topic: str, keys: Iterable[str]) -> dict[str, Any]:
        known = self._known.setdefault(topic, {})
        wanted = list(keys)
        known.update(self._read(topic, [key for key in wanted if key not in known]))
        return {key: known[key] for key in wanted if key in known}

    def put(self, topic: str, values: Mapping[str, Any]) -> None:
        self._known.setdefault(topic, {}).update(values)
        if not (self._path and values):
            return
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            if os.path.getsize(self._path) > limits.CACHE_BYTES:
                self._discard(self._path)
        rows = (_sealed(_full_key(topic, key), value) for key, value in values.items())
        with self._ignoring_failure(self._path), self._database(self._path) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, checksum, value)"
            )
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def __del__(self) -> None:
        self._close()

    def _read(self, topic: str, keys: list[str]) -> dict[str, Any]:
        if not (self._path and keys and os.path.exists(self._path)):
            return {}
        asked = {_full_key(topic, key): key for key in keys}
        full_keys = list(asked)
        values = {}
        with self._ignoring_failure(self._path):
            database = self._database(self._path)
            for start in range(0, len(full_keys), _KEYS_IN_A_QUERY):
                batch = full_keys[start : start + _KEYS_IN_A_QUERY]
                marks = ",".join("?" for _ in batch)
                query = f"SELECT key, checksum, value FROM answers WHERE key IN ({marks})"
                for key, checksum, value in database.execute(query, batch):
                    # SQLite notices damage to its own structures, but not to a value.
                    if key in asked and type(value) is bytes and checksum == _checksum(key, value):
                        values[asked[key]] = json.loads(value)
        return values

    def _database(self, path: str) -> "sqlite3.Connection":
        if self._connection is None:
            import sqlite3

            # The MCP server runs its tools on other threads than the one that frees their results.
            self._connection = sqlite3.connect(path, _SECONDS_TO_WAIT, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = OFF")
        return self._connection

    @contextlib.contextmanager
    def _ignoring_failure(self, path: str) -> Iterator[None]:
        """Gives up on a busy file for the rest of the run, and deletes a damaged one."""
        import sqlite3

        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # Damage to the table's definition can make SQLite's own message undecodable.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                self._path = None
            else:
                self._discard(path)

    def _discard(self, path: str) -> None:
        self._close()
        with contextlib.suppress(OSError):
            os.unlink(path)

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def digest(text: str) -> str:
    """Returns a short key that stands for a long text."""
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _sealed(key: bytes, value: object) -> tuple[bytes, int, bytes]:
    encoded = json.dumps(value, separators=(",", ":")).encode()
    return key, _checksum(key, encoded), encoded


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _full_key(topic: str, key: str) -> bytes:
    return f"{_build_id()} {topic} {key}".encode(errors="surrogatepass")


@cache
def _build_id() -> str:
    """Returns what tells this code from other builds, which may have the same version number."""
    try:
        with open(os.path.join(_PACKAGE, BUILD_ID), encoding="ascii") as file:
            return file.read()
    except FileNotFoundError:  # An editable install changes without being built.
        return checksum_of_source()


def checksum_of_source() -> str:
    checksum = 0
    for folder, subfolders, names in os.walk(_PACKAGE):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith((".py", ".toml")):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"
