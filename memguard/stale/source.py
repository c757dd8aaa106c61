"""Which files are the repository's own source, and the words in them. Imports stay light."""

import re
from functools import cache

_CODE = frozenset(
    "astro bash bat c cc cjs clj cpp cs cshtml cxx dart el erl ex exs f90 fish fs gd go groovy h "
    "hh hpp hs ino java jl js jsx kt kts lisp lua m mjs ml mm mts nim nix php pl pm proto ps1 "
    "psm1 py pyi r razor rb rkt rs scala scm sh sol sql sv svelte swift tcl ts tsx v vb vue zig "
    "zsh".split()
)
_NO_SOURCE = frozenset(
    "a adoc aar avif bin bmp class csv dat db diff dll doc docx dylib eot exe fbx gif glb gz ico "
    "ipynb jar jpeg jpg jsonl lib lock log map markdown md mdc mdx mov mp3 mp4 ndjson npy npz o "
    "obj ogg onnx otf parquet patch pdf pickle pkl png pptx psd pt pyc rst snap so sqlite sum svg "
    "tar tex tga tgz tsv ttf txt wasm wav webm webp woff woff2 xls xlsx zip".split()
)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|vendored|third[_-]?party|external|site-packages|\.?venv|Pods"
    r"|dist|\.next|coverage)/",
    re.IGNORECASE,
)
_OLD_COPIES = re.compile(r"(?i)(?:^|/)(?:\.(?:\w+/)?(?:history|backups?)|_backups?|\.archive)/")
_WORDS_ONLY = bytes(
    byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(128)
) + bytes(range(128, 256))


def is_code(path: str) -> bool:
    """It may declare a name. A file without an extension may be a script."""
    folder, _, name = path.rpartition("/")
    is_script = "." not in name and not name.isupper()
    is_kind = _extension(name) in _CODE or is_script or name.startswith(".env.")
    return is_kind and _is_ours(folder) and ".min." not in name


def keeps_names_alive(path: str) -> bool:
    """Code, settings and templates do; prose, data and changelogs do not."""
    folder, _, name = path.rpartition("/")
    if holds_old_copies(folder):
        return False
    if name.upper().startswith(("CHANGELOG", "CHANGES", "HISTORY", "NEWS", "README")):
        return _extension(name) in _CODE
    return _extension(name) not in _NO_SOURCE or name == "CMakeLists.txt"


def tool_of(path: str) -> str:
    """The kind of command whose tasks a file defines, if any."""
    name = path.rpartition("/")[2].lower()
    if name == "package.json":
        return "" if "node_modules/" in path else "npm"
    if name in ("makefile", "gnumakefile") or name.endswith(".mk"):
        return "make"
    return "just" if name == "justfile" or name.endswith((".just", ".justfile")) else ""


def words_of(content: bytes) -> list[bytes]:
    return content.translate(_WORDS_ONLY).split()


def flags_of(path: str, content: bytes) -> list[bytes]:
    """Go and Rust declare a flag without its dashes."""
    flags = re.findall(rb"--[a-z][a-z0-9-]*", content)
    if path.endswith((".go", ".rs")):
        flags += (b"--" + name for name in re.findall(rb'"([a-z][a-z0-9-]*)"', content))
    return flags


@cache
def holds_old_copies(folder: str) -> bool:
    """As editors and agents leave them, in `.history` and the like."""
    return bool(_OLD_COPIES.search(folder + "/"))


@cache
def _is_ours(folder: str) -> bool:
    return not (_NOT_OURS.search(folder + "/") or holds_old_copies(folder))


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""
