"""The major versions that manifests give for runtimes and dependencies."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import partial

from memguard.stale.manifests import table_at
from memguard.stale.source import is_our_folder

PACKAGE_MARK = "@"  # It starts the key of a runtime or dependency. A constant's key is its name.
# Their first number never changes, so the second one marks a major release.
_WITH_TWO_PART_MAJORS = ("@python", "@go", "@rust")
_OTHER_NAMES = {"golang": "go", "reactrouterdom": "reactrouter"}
_NO_PART_OF_A_NAME = re.compile(r"^@|(?:/core|[. ]?js| ?css| sdk)$|[ ._/-]")
# A bound in a range, such as `>=18` or `^3.4.1`.
_BOUND = re.compile(r"(?:([<>=!~^]{1,3}) *+)?v?(\d{1,9}(?:\.\d{1,9})*)[\w.*+-]*")


def key_of_package(name: str) -> str:
    """Prose and manifests get the same key: `Next.js` and `next`, `Tailwind` and `tailwindcss`."""
    key = _NO_PART_OF_A_NAME.sub("", name.lower())
    return PACKAGE_MARK + _OTHER_NAMES.get(key, key)


def major_of(key: str, version: str) -> str:
    """It is "" for a version that is too vague, as in "Python 3"."""
    parts = version.split(".")
    if key not in _WITH_TWO_PART_MAJORS:
        return parts[0]
    return ".".join(parts[:2]) if len(parts) > 1 else ""


def versions_in(path: str, content: bytes) -> dict[str, list[str]]:
    """The major versions that a manifest gives for each package. `18+` is a minimum."""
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


def _read_tables(data: object, *places: str) -> Requirements:
    """Each place is the dotted path of a table that has a range, or a table with one, by name."""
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
    data = tomllib.loads(text)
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
    data = tomllib.loads(text)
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
    "mise.toml": lambda text: _read_tables(tomllib.loads(text), "tools"),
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
