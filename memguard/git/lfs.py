"""Git LFS commits a pointer in the place of a file, and keeps the content in a folder apart."""

import re

from memguard import limits
from memguard.errors import AbsentError, UnreadableError
from memguard.git.disk import read_file
from memguard.git.runner import Git

_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:oid sha256:([0-9a-f]{64}))?"
_START_OF_A_POINTER = b"version https://git-lfs"


def behind_pointer(content: bytes, git: Git | None) -> bytes | UnreadableError:
    """What a pointer stands for, if the repository has it. Other content comes back as it is."""
    pointer = re.match(_POINTER, content) if content.startswith(_START_OF_A_POINTER) else None
    if pointer is None:
        return content
    if git and pointer[1]:
        name = pointer[1].decode()
        path = f"{git.common_dir}/lfs/objects/{name[:2]}/{name[2:4]}/{name}"
        stored = read_file(path, limits.FILE_BYTES)
        if not isinstance(stored, AbsentError):
            return stored
    return AbsentError("Git LFS holds its content, and only a pointer is at hand")
