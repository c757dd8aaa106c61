"""Tells which files are the repository's own source, and splits them into lines and words."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from memguard import limits
from memguard.errors import AbsentError
from memguard.git.snapshot import Snapshot
from memguard.places import RECORDS
from memguard.text import regex

LACKS_SOURCE = "this clone lacks the content of some source files"

_CODE_EXTENSIONS = frozenset(
    "astro bash bat c cc cjs clj cpp cs cshtml cxx dart el erl ex exs f90 fish fs gd go groovy h "
    "hh hpp hs ino java jl js jsx kt kts lisp lua m mjs ml mm mts nim nix php pl pm proto ps1 "
    "psm1 py pyi r razor rb rkt rs scala scm sh sol sql sv svelte swift tcl ts tsx v vb vue zig "
    "zsh".split()
)
_PROSE_AND_DATA_EXTENSIONS = frozenset(
    "a adoc aar avif bin bmp class csv dat db diff dll doc docx dylib eot exe fbx gif glb gz ico "
    "ipynb jar jpeg jpg jsonl lib lock log map markdown md mdc mdx mov mp3 mp4 ndjson npy npz o "
    "obj ogg onnx otf parquet patch pdf pickle pkl png pptx psd pt pyc rst snap so sqlite sum svg "
    "tar tex tga tgz tsv ttf txt wasm wav webm webp woff woff2 xls xlsx zip".split()
)
_FOLDER_OF_OTHERS_CODE = regex(
    r"(?:^|/)(?:node_modules|vendor|vendored|third[_-]?party|external|site-packages|\.?venv|Pods"
    r"|dist|\.next|coverage)/",
    re.IGNORECASE,
)
_FOLDER_OF_OLD_COPIES = regex(
    r"(?i)(?:^|/)(?:\.(?:\w+/)?(?:history|backups?)|_backups?|\.archive)/"
)
_LOCK_FILES = ("-lock.json", "-lock.yaml", ".lock.json")
_NAMES_OF_PROSE = ("CHANGELOG", "CHANGES", "HISTORY", "NEWS", "README")
# This table turns every ASCII byte that cannot be part of a name into a space.
_PUNCTUATION_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else ord(" ")
    for byte in range(256)
)
_STRING = r"""
    "{3}(?>(?:[^"]++|"(?!""))*)(?:"{3})? | '{3}(?>(?:[^']++|'(?!''))*)(?:'{3})?
    | "(?>(?:[^"\\\n]++|\\.)*)"? | '(?>(?:[^'\\\n]++|\\.)*)'?
"""
# A string that is a statement. One that a bracket or a comma follows is a value.
_DOCSTRING = r"""(?:^|(?<=\ \ )|(?<=\t)) "{3}(?>(?:[^"]++|"(?!""))*)"{3} (?!\s*[),.\]}%+])"""
_SLASHES = r"""(?<![^\s{(;,]) (?: //.* | /\*(?s:.*?)(?:\*/|\Z) )"""
_HASH = r"(?<!\S)\#(?!\{).*"  # In a Ruby text, `#{name}` is code.
_DASHES = r"(?<!\S)--.*"
# For each family of languages: the characters that may open a comment, and what a comment is.
_COMMENTS = {
    extension: syntax
    for extensions, syntax in {
        "c cc cjs cpp cs cxx dart go gradle groovy h hh hpp ino java js jsx kt kts m mjs mm mts "
        "php proto rs scala sol svelte swift ts tsx vue zig": ("/", _SLASHES),
        "bash ex exs gd jl nim nix pl pm ps1 psm1 r rb sh toml yaml yml zsh": (r"\#", _HASH),
        "py pyi": (r"\#", f"{_HASH}|{_DOCSTRING}"),
        "hs lua sql": (r"\-", _DASHES),
    }.items()
    for extension in extensions.split()
}


def is_code(path: str) -> bool:
    """Whether a file may declare a name of this repository."""
    folder, _, name = path.rpartition("/")
    if not is_our_folder(folder) or ".min." in name:
        return False
    may_be_a_script = "." not in name and not name.isupper()
    return extension_of(name) in _CODE_EXTENSIONS or may_be_a_script or name.startswith(".env.")


def keeps_names_alive(path: str) -> bool:
    """Whether a name in this file shows that it is still in use.

    Code, settings and templates show that. Prose, data and changelogs do not.
    """
    folder, _, name = path.rpartition("/")
    if holds_old_copies(folder) or name.endswith(_LOCK_FILES) or path.startswith(RECORDS):
        return False
    if name.upper().startswith(_NAMES_OF_PROSE):
        return extension_of(name) in _CODE_EXTENSIONS
    return extension_of(name) not in _PROSE_AND_DATA_EXTENSIONS or name == "CMakeLists.txt"


def read_files(snapshot: Snapshot, paths: Iterable[str]) -> tuple[dict[str, bytes], str]:
    """Returns the content of those of the paths that are text files, and why there may be more."""
    texts, gap = {}, ""
    files = [path for path in paths if path in snapshot.files]
    for path, content in snapshot.read_many(files, limits.SOURCE_BYTES):
        if isinstance(content, AbsentError):
            gap = LACKS_SOURCE
        elif isinstance(content, bytes) and not is_binary(content):
            texts[path] = content
    return texts, gap


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]  # As git tells.


def lines_with(content: bytes, text: bytes) -> Iterator[bytes]:
    """Yields the lines that have a text. The rest of the file is never split."""
    place = content.find(text)
    while place >= 0:
        end = content.find(b"\n", place)
        if end < 0:
            end = len(content)
        yield content[content.rfind(b"\n", 0, place) + 1 : end]
        place = content.find(text, end)


def words_of(content: bytes) -> list[bytes]:
    return content.removeprefix(codecs.BOM_UTF8).translate(_PUNCTUATION_TO_SPACES).split()


def without_comments(path: str, content: bytes) -> bytes:
    """Returns a file's code and strings. In a language that is not listed, that is all of it."""
    syntax = _COMMENTS.get(extension_of(path))
    if syntax is None:
        return content
    return b" ".join(_code_up_to_a_comment(*syntax).findall(content.removeprefix(codecs.BOM_UTF8)))


@cache
def _code_up_to_a_comment(openers: str, comment: str) -> re.Pattern[bytes]:
    template = r"| `(?>(?:[^`\\]++|\\(?s:.))*)`?" if openers == "/" else ""
    code = rf"""[^"'`{openers}]++ | (?!{comment}) (?: {_STRING} {template} | . )"""
    return re.compile(rf"(?mx) ((?>(?:{code})*)) (?:{comment}|\Z)".encode())


@cache
def holds_old_copies(folder: str) -> bool:
    """Whether editors or agents keep earlier versions of files there, as in `.history`."""
    return bool(_FOLDER_OF_OLD_COPIES.search(folder + "/"))


@cache
def is_our_folder(folder: str) -> bool:
    """Whether a folder is none of dependencies, of build output or of old copies."""
    return not (_FOLDER_OF_OTHERS_CODE.search(folder + "/") or holds_old_copies(folder))


def extension_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def parse_manifest(path: str, text: str) -> object:
    """Parses JSON or YAML, by the extension, or else TOML. Raises ValueError."""
    if path.endswith(".json"):
        import json

        return json.loads(text)
    if not path.endswith((".yml", ".yaml")):
        import tomllib

        return tomllib.loads(text)
    import yaml

    try:
        # This loader makes only strings, so a task called `on` or `1` keeps its name.
        return yaml.load(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(path) from error


def table_at(data: object, *keys: str) -> dict[str, Any]:
    """Returns the table under these keys of a parsed manifest, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
