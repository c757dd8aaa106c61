"""Reads the major versions that a note gives for its stack, and those that manifests give."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from memguard.stale.cues import Cue, Words
from memguard.stale.model import Mention
from memguard.stale.source import is_our_folder, parse_manifest, table_at
from memguard.stale.values.constants import clause_around, last_word, text_before
from memguard.text import regex

# React 18, Node.js v20+, | Tailwind CSS | ^3.4 |
_NAME_AND_VERSION = regex(
    r"""(?ax)
    (?<![\w@/.-]) (?: (?P<first_word>[A-Za-z]++)\ )? (?P<name>@?[A-Za-z][\w./-]*+)
    [`*]*+ (?: @ | :?[`*]*+\ ++(?:[|(]\ *+)? ) [`*]*+ (?:[v^~]|[>≥]=?\ ?)?
    (?P<version>\d{1,3}(?:\.\d+)*) (?![\w%/-])
    """
)
# This is a quick test, which every line that the pattern above matches passes.
_START_OF_A_VERSION = regex(r"[ @`*(|v^~>≥=]\d{1,3}(?![\w%/-])", re.ASCII)
_COMMA_AFTER_A_VERSION = regex(r"\d(?:\.x)?\W{0,3}(?:,| \+| /| ·) ")
_NEXT_WORD = regex(r"[.x+*`]{0,8} ([a-z]+)")
_ARROW_AFTER_A_NUMBER = regex(r"\d *+(?:→|->)")
_CHECKBOX = regex(r"\[[xX ]\]")  # Its whole line is a task.

PACKAGE_MARK = "@"  # It starts the key of a runtime or dependency. A constant's key is its name.
# Their first number never changes, so the second one marks a major release.
_WITH_TWO_PART_MAJORS = ("@python", "@go", "@rust")
_OTHER_NAMES = {"golang": "go", "reactrouterdom": "reactrouter"}
_NO_PART_OF_A_NAME = regex(r"^@|(?:/core|[. ]?js| ?css| sdk)$|[ ._/-]")
# A bound in a range, such as `>=18` or `^3.4.1`.
_BOUND = regex(r"(?:([<>=!~^]{1,3}) *+)?v?(\d{1,9}(?:\.\d{1,9})*)[\w.*+-]*")


def version_claims(line: str, heading: str) -> Iterator[Mention]:
    """Yields the major versions that a line under this heading gives for parts of the stack."""
    if not _START_OF_A_VERSION.search(line) or _CHECKBOX.search(line):
        return
    versions = list(_NAME_AND_VERSION.finditer(line))
    names = {found["name"] for found in versions}
    is_a_list = len(names) > 1 and _COMMA_AFTER_A_VERSION.search(line)
    for found in versions:
        if not (is_a_list or _describes_the_stack(line, found, heading)):
            continue
        if _is_about_another_time(clause_around(line, found.start(), found.end())):
            continue
        # The name may have one word or two, and only the manifest can tell which.
        for start in sorted({found.start(), found.start("name")}):
            key = key_of_package(line[start : found.end("name")])
            major = major_of(key, found["version"])
            is_history = last_word(text_before(line, start)).ends_with(Cue.BEFORE_ANOTHER_VERSION)
            if major and key != PACKAGE_MARK and not is_history:
                yield Mention(start, line[start : found.end()], f"{key} {major}")


def _is_about_another_time(clause: str) -> bool:
    return bool(_ARROW_AFTER_A_NUMBER.search(clause)) or Words(clause).has(Cue.ANOTHER_TIME)


def _describes_the_stack(line: str, version: re.Match[str], heading: str) -> bool:
    if _names_the_stack(text_before(line, version.end("name"))):
        return True
    next_word = _NEXT_WORD.match(line, version.end())
    if not next_word:
        return _names_the_stack(heading)
    following = Words(next_word[1])
    if following.has(Cue.KIND_OF_PROJECT):
        return True
    # "React 18 batches updates" is a fact about that release, under any heading.
    return following.has(Cue.JOINS_A_STACK) and _names_the_stack(heading)


def _names_the_stack(text: str) -> bool:
    # With its slash, "Languages/Frameworks" would be taken for a path.
    return Words(text.replace("/", " ")).has(Cue.STACK)


def key_of_package(name: str) -> str:
    """Returns the key that prose and manifests share: `Next.js` and `next` get the same."""
    key = _NO_PART_OF_A_NAME.sub("", name.lower())
    return PACKAGE_MARK + _OTHER_NAMES.get(key, key)


def major_of(key: str, version: str) -> str:
    """Returns the major version, or "" if it is too vague, as in "Python 3"."""
    parts = version.split(".")
    if key not in _WITH_TWO_PART_MAJORS:
        return parts[0]
    return ".".join(parts[:2]) if len(parts) > 1 else ""


def versions_in(path: str, content: bytes) -> dict[str, list[str]]:
    """Returns the major versions that a manifest gives for each package. `18+` is a minimum."""
    reader = reader_of(path)
    try:
        requirements = list(reader(content.decode("utf-8-sig", errors="replace"))) if reader else []
    except (ValueError, RecursionError):
        return {}
    versions: dict[str, list[str]] = {}
    for name, allowed in requirements:
        key = key_of_package(name)
        has_a_maximum = "<" in allowed
        for operator, version in _BOUND.findall(allowed):
            major = major_of(key, version)
            if major and not operator.startswith(("<", "!")):
                is_minimum = operator.startswith(">") and not has_a_maximum
                versions.setdefault(key, []).append(f"{major}+" if is_minimum else major)
    return versions


Requirements = Iterator[tuple[str, str]]  # A package, and the range of its versions.


_parse_toml = partial(parse_manifest, ".toml")


def _read_tables(data: object, *places: str) -> Requirements:
    """Yields the requirements in some tables of a manifest.

    Each place is the dotted path of a table that has a range, or a table with one, by name.
    """
    for place in places:
        for name, entry in table_at(data, *place.split(".")).items():
            allowed = table_at(entry).get("version", entry)
            # With a colon or a slash it is a path, an address or an alias.
            if isinstance(allowed, str) and not re.search("[:/]", allowed):
                yield name, allowed


def _read_package_json(text: str) -> Requirements:
    places = ("dependencies", "devDependencies", "engines", "volta")
    return _read_tables(json.loads(text), *places)


def _read_pyproject(text: str) -> Requirements:
    data = _parse_toml(text)
    project = table_at(data, "project")
    yield "python", str(project.get("requires-python", ""))
    yield from _read_tables(data, "tool.poetry.dependencies")
    groups = table_at(project, "optional-dependencies") | table_at(data, "dependency-groups")
    for group in (project.get("dependencies"), *groups.values()):
        if isinstance(group, list):
            yield from _read_requirements("\n".join(map(str, group)))


def _read_requirements(text: str) -> Requirements:
    yield from re.findall(r"(?m)^([\w.-]+)(?:\[[^\]\n]*\])?[ (]*([<>=~][^;#\n]*)", text)


def _read_cargo(text: str) -> Requirements:
    data = _parse_toml(text)
    for part in (data, table_at(data, "workspace")):
        yield "rust", ">=" + str(table_at(part, "package").get("rust-version", ""))
        yield from _read_tables(part, "dependencies", "dev-dependencies")


def _read_go_mod(text: str) -> Requirements:
    yield from re.findall(r"(?m)^(go) (\S+)", text)
    yield from re.findall(r"(?m)/([\w.-]+?)(?:/v\d+)? (v\d\S*+)[ \t\r]*+$", text)


def _read_gemfile(text: str) -> Requirements:
    yield from re.findall(r"""(?m)^(ruby) +["']([^"'\n]+)""", text)
    yield from re.findall(r"""(?m)^[ \t]*gem +["']([\w-]+)["']((?:, *["'][^"'\n]+["'])+)""", text)


def _read_tool_versions(text: str) -> Requirements:
    yield from re.findall(r"(?m)^([\w-]+) +(\d\S*)", text)


def _read_version_file(runtime: str, text: str) -> Requirements:
    for version in re.findall(r"(?m)^(?:v|ruby-)?(\d\S*)", text):
        yield runtime, version


READERS: dict[str, Callable[[str], Requirements]] = {
    "package.json": _read_package_json,
    "composer.json": lambda text: _read_tables(json.loads(text), "require"),
    "pyproject.toml": _read_pyproject,
    "requirements.txt": _read_requirements,
    "cargo.toml": _read_cargo,
    "go.mod": _read_go_mod,
    "gemfile": _read_gemfile,
    "mise.toml": lambda text: _read_tables(_parse_toml(text), "tools"),
    ".tool-versions": _read_tool_versions,
    ".nvmrc": partial(_read_version_file, "node"),
    ".node-version": partial(_read_version_file, "node"),
    ".python-version": partial(_read_version_file, "python"),
    ".ruby-version": partial(_read_version_file, "ruby"),
}


def reader_of(path: str) -> Callable[[str], Requirements] | None:
    folder, _, name = path.rpartition("/")
    reader = READERS.get(name.lower())
    return reader if reader and is_our_folder(folder) else None


def allows(value: str, claimed: str) -> bool:
    """Whether a manifest's major version leaves room for the one that is claimed."""
    if not value.endswith("+"):
        return value == claimed
    minimum = [int(part) for part in value.removesuffix("+").split(".")]
    return minimum <= [int(part) for part in claimed.split(".")]
