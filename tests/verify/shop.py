"""A small repository with one verified note."""

import json

from tests.support import STORE, built_once, store

NOTE = f"{STORE}/pay.md"
CODE = "pay/client.py"
CHARGE = "def charge(card):\n    return post(card, timeout=15)\n"
REFUND = "def refund(card):\n    log(card)\n    return True\n"
CLIENT = f"import http\n\n\n{CHARGE}\n\n{REFUND}"
BODY = "A charge gives up after 15 seconds.\n\nA refund always succeeds.\n\nBe polite.\n"
TIMEOUT, SUCCESS, POLITE = 8, 10, 12  # The note's lines.
CITES = (f"{TIMEOUT}={CODE}:5", f"{SUCCESS}={CODE}:10-10")


def confirm(repo, *cites, path=NOTE, flags=()):
    return repo.run("verify", "--confirm", path, *(f"--cite={cite}" for cite in cites), *flags)


@built_once
def verified(repo):
    repo.commit(store(pay=BODY) | {CODE: CLIENT})
    assert confirm(repo, *CITES).status == 0
    repo.commit()
    return repo


def due(repo, *args):
    """The reason and the lines of each document that is due."""
    result = repo.run("verify", "--format", "json", *args)
    assert result.status == 0, result
    return {one["path"]: (one["reason"], one["lines"]) for one in json.loads(result.out)["due"]}


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new, 1)})


def records(repo):
    return {path: raw for path, raw in repo.contents().items() if path.startswith(".memguard/")}
