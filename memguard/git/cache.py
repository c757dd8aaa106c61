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

_SECONDS_TO_WAIT = 2  # After that, working an answer out again is quicker than waiting.
_KEYS_IN_A_QUERY = 900  # Older versions of SQLite take 999 parameters.


class Cache:
    """Values are plain JSON data, and callers must not change one that they got or gave."""

    def __init__(self, path: str | None) -> None:
        """Without a path, the values last for this run only."""
        self._path = path
        self._known: dict[str, dict[str, Any]] = {}

    def get_or_compute(
        self, topic: str, keys: Iterable[str], compute: Callable[[list[str]], Mapping[str, Any]]
    ) -> dict[str, Any]:
        """The value of each key. `work_out` gets the unknown keys, and may leave some out."""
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
                os.unlink(self._path)
        rows = (_sealed(_full_key(topic, key), value) for key, value in values.items())
        with self._doing_without_it_on_failure(self._path), _database(self._path) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, checksum, value)"
            )
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
            database.commit()

    def _read(self, topic: str, keys: list[str]) -> dict[str, Any]:
        if not (self._path and keys and os.path.exists(self._path)):
            return {}
        asked = {_full_key(topic, key): key for key in keys}
        full_keys = list(asked)
        values = {}
        with self._doing_without_it_on_failure(self._path), _database(self._path) as database:
            for start in range(0, len(full_keys), _KEYS_IN_A_QUERY):
                batch = full_keys[start : start + _KEYS_IN_A_QUERY]
                marks = ",".join("?" for _ in batch)
                query = f"SELECT key, checksum, value FROM answers WHERE key IN ({marks})"
                for key, checksum, value in database.execute(query, batch):
                    # SQLite notices damage to its own structures, but not to a value.
                    if key in asked and type(value) is bytes and checksum == _checksum(key, value):
                        values[asked[key]] = json.loads(value)
        return values

    @contextlib.contextmanager
    def _doing_without_it_on_failure(self, path: str) -> Iterator[None]:
        """A busy file is waited for only once in a run, and a damaged one is started anew."""
        import sqlite3

        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # Damage to the table's definition can make SQLite's own message undecodable.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                self._path = None
            else:
                with contextlib.suppress(OSError):
                    os.unlink(path)


def digest(text: str) -> str:
    """A short key that stands for a long text."""
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _database(path: str) -> "contextlib.closing[sqlite3.Connection]":
    import sqlite3

    return contextlib.closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT))


def _sealed(key: bytes, value: object) -> tuple[bytes, int, bytes]:
    encoded = json.dumps(value, separators=(",", ":")).encode()
    return key, _checksum(key, encoded), encoded


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _full_key(topic: str, key: str) -> bytes:
    return f"{_fingerprint_of_memguard()} {topic} {key}".encode(errors="surrogatepass")


@cache
def _fingerprint_of_memguard() -> int:
    """Two installations may share a version number and still give different answers."""
    fingerprint = 0
    for folder, subfolders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith((".py", ".toml")):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    fingerprint = zlib.crc32(file.read(), fingerprint)
    return fingerprint
