"""What a file of the kind `skills` belongs to: its skill, and the project that wrote that."""

import json
import posixpath
from functools import lru_cache

from memguard.git.snapshot import Snapshot, folders_above
from memguard.memory.kinds import SKILLS
from memguard.memory.repository import Repository
from memguard.system import is_within

_LOCK_FILE = "skills-lock.json"  # `npx skills add` lists there what it has installed.
_LICENSE_FILES = ("LICENSE", "LICENSE.txt", "LICENSE.md")


def skill_folder_of(repo: Repository, path: str) -> str:
    """Returns the folder of the skill that a document is part of, or "" if it is part of none."""
    if repo.other_paths.get(path) != SKILLS:
        return ""
    folders = folders_above(path)
    return next((at for at in folders if f"{at}/SKILL.md" in repo.snapshot.files), "")


def is_foreign_to(repo: Repository, document: str, path: str) -> bool:
    """Whether a document is in a skill that was copied in, and the path is outside that skill.

    Its author never saw this repository, so a file or a script of the same name is chance. An
    installer's record shows the copy, or a licence file of the skill's own.
    """
    folder = skill_folder_of(repo, document)
    if not folder or is_within(path, folder):
        return False
    snapshot, skill = repo.snapshot, repo.documents_by_path.get(f"{folder}/SKILL.md")
    return (
        any(f"{folder}/{name}" in snapshot.files for name in _LICENSE_FILES)
        or posixpath.basename(folder) in _installed(snapshot, SKILLS.folder_above(document))
        # `gh skill install` writes this field.
        or bool(skill and skill.fields and skill.fields.text("metadata", "github-repo"))
    )


@lru_cache(maxsize=8)
def _installed(snapshot: Snapshot, package: str | None) -> set[str]:
    """Returns the names of the skills that a package's lock file has from another repository."""
    path = posixpath.join(package or "", _LOCK_FILE)
    content = dict(snapshot.read_many(snapshot.files.keys() & {path})).get(path)
    try:
        skills = json.loads(content)["skills"] if isinstance(content, bytes) else {}
        return {name for name, skill in skills.items() if skill.get("sourceType") != "local"}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return set()
