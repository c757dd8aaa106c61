"""The states that a cache can be found in."""

import contextlib
import shutil
import sqlite3


def cache_file(repo):
    return repo.root / ".git/memguard/cache.sqlite"


@contextlib.contextmanager
def without_cache(repo):
    """Runs start with no cache, and afterwards the earlier one is back."""
    folder, aside = cache_file(repo).parent, repo.root / ".git/cache-aside"
    folder.mkdir(exist_ok=True)
    folder.rename(aside)
    yield
    shutil.rmtree(folder, ignore_errors=True)
    aside.rename(folder)


def keep(file, chance):
    """The cache is warm, or stale if commits were made or rewritten since."""


def delete(file, chance):
    file.unlink()


def flip_bytes(file, chance):
    content = bytearray(file.read_bytes())
    used = [place for place, byte in enumerate(content) if byte]
    for place in chance.sample(used, min(20, len(used))):
        content[place] ^= 1 << chance.randrange(8)
    file.write_bytes(content)


def truncate(file, chance):
    content = file.read_bytes()
    file.write_bytes(content[: chance.randint(0, len(content))])


def lose_rows(file, chance):
    with (
        contextlib.closing(sqlite3.connect(file)) as database,
        contextlib.suppress(sqlite3.Error, UnicodeDecodeError),  # It may be damaged already.
    ):
        database.execute("DELETE FROM answers WHERE rowid % 3 = ?", [chance.randrange(3)])
        database.commit()


STATES = (keep, delete, flip_bytes, truncate, lose_rows)


def put_into(state, repo, chance):
    if cache_file(repo).exists():
        state(cache_file(repo), chance)
