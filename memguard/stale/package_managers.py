"""Commands of a package manager that the repository has left, as its lock files show."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from memguard.display.quoting import quoted
from memguard.git.path_index import PathIndex, PathQuery
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.model import Candidate, Form, Mention, Mentions, ReferenceKind, Search
from memguard.stale.pipeline import describe_names
from memguard.stale.source import is_our_folder
from memguard.text import regex

_RULE = "stale-command"
# The lock files of each manager. One can take the place of another in its group.
_GROUPS = (
    {
        "npm": ("package-lock.json", "npm-shrinkwrap.json"),
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
    },
    {
        "poetry": ("poetry.lock",),
        "pipenv": ("Pipfile.lock",),
        "pdm": ("pdm.lock",),
        "uv": ("uv.lock",),
    },
)
_GROUP_OF = {manager: group for group in _GROUPS for manager in group}
# `npm run` works whoever installed. `npm install shop` may be for the users of a package.
_COMMAND = regex(
    r"""(?mx) (?<![\w./-])
    (?: (?:npm|pnpm|yarn|bun)\ (?:ci|install|i|add)\b
        (?= (?>(?:\ (?!-g|--global)-[\w=-]+)*) \ *(?:$|[`&\#;|])
          | (?:\ \S+)?\ (?:-D|--save-dev|--dev)\b )
      | (?:poetry|pipenv|pdm)\ (?:install|add|run|lock|shell|sync|update)\b
      | uv\ (?:sync|add|lock)\b )
    """
)


def mentions_in(document: Document) -> Iterator[Mention]:
    for command in _COMMAND.finditer(document.text):
        if command.start() in document.markdown.code:
            yield Mention(command.start(), command[0], command[0].split()[0], Form.PACKAGE_MANAGER)


def triggers_of(mention: Mention) -> Iterator[str]:
    for names in _GROUP_OF[mention.name].values():
        yield from map(triggers.path_comes_or_goes, names)


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    candidates = []
    for document, own in mentions.items():
        for mention in own:
            if _locks(repo.present_paths, mention.name) or repo.ignores_reference(mention.text):
                continue
            deletions = repo.history.deletions(_locks(repo.gone_paths, mention.name))
            heirs = {path: _heir(repo, mention.name, path) for path in deletions}
            replaced = [deletions[path] for path in heirs if heirs[path]]
            if not replaced:
                continue
            removal = max(replaced)
            # To name both managers is to tell of the choice, and "never run it" is still true.
            context = MentionContext(document, mention)
            names_both = re.search(rf"\b{heirs[removal.path]}\b", context.sentence)
            if not (names_both or _is_forbidden(context)):
                candidates.append(
                    Candidate.of_name(document, mention)._replace(
                        path=removal.path,
                        removals=(removal,),
                        is_in_base=removal.path in repo.history.base.files,
                    )
                )
    return Search(candidates, [])


def _is_forbidden(context: MentionContext) -> bool:
    return context.words(" ".join(context.before.split()[-3:])).has(Cue.DENIAL)


def _what_happened(repo: Repository, candidate: Candidate) -> str:
    lock, heir = quoted(candidate.path), quoted(_heir(repo, candidate.subject, candidate.path))
    return f"is outdated: {lock} was deleted in {candidate.commit.label}, and {heir} is used now"


def _locks(index: PathIndex, manager: str) -> list[str]:
    found = (path for name in _GROUP_OF[manager][manager] for path in index.find(PathQuery(name)))
    return [path for path in found if is_our_folder(posixpath.dirname(path))]


def _heir(repo: Repository, manager: str, lock: str) -> str:
    """Returns the manager whose lock file is in the folder of a deleted one or above it, or ""."""
    for other in _GROUP_OF[manager]:
        folders = (path.rpartition("/")[0] for path in _locks(repo.present_paths, other))
        if any(not folder or lock.startswith(f"{folder}/") for folder in folders):
            return other
    return ""


describe = partial(describe_names, _RULE, what_happened=_what_happened)
PACKAGE_MANAGERS = ReferenceKind(
    "package managers", _RULE, mentions_in, triggers_of, find_candidates, describe
)
