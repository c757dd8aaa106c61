"""The values that a document gives for constants, and the major versions that it gives for a stack.

A mention's name is a claim, such as `MAX_TRIES 3` or `@react 18`. A file declares a claim if it
gives that value. So a claim that has stopped being true is traced like any name that is gone.
"""

import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain
from typing import NamedTuple

from memguard.basics import limits
from memguard.basics.errors import AbsentError
from memguard.basics.findings import Finding
from memguard.basics.patterns import Patterns
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.suppression import choices
from memguard.repo.blobs import blob_contents
from memguard.repo.snapshot import Snapshot
from memguard.stale import triggers
from memguard.stale.declared_names import find_removed_names
from memguard.stale.declarers import Language
from memguard.stale.manifests import table_at
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search
from memguard.stale.reporting import first_in_each_document, stale_finding
from memguard.stale.source import is_code, is_our_folder, lines_with
from memguard.stale.vocabulary import Absence, code_files_with

_RULE = "stale-value"
_PACKAGE_MARK = "@"  # It starts the key of a runtime or dependency. A constant's key is its name.
_COMPUTED = ""  # The value of a definition that is no literal.
_LONGEST_LINE = 1000  # A longer line is data, and would make the patterns slow.


class Definition(NamedTuple):
    path: str
    value: str


# Constants.

_NUMBER = r"-?(?:0x[\da-fA-F_]+|\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*(?:\.\d+)?(?:e-?\d{1,2})?)"
_LITERAL = rf"""{_NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|(?i:true|false)\b"""
_CONSTANT = r"_?[A-Z][A-Z0-9_]{2,}|[A-Za-z][a-z0-9]+[A-Z]\w*"
# `MAX_TRIES` is 3. This may be loose, since it only counts if the source had that very value.
_NAME_THEN_VALUE = re.compile(
    rf"""(?ax)
    \b(?P<name>{_CONSTANT})\b [`*]*
    \ * (?: [=(|,—–（：为は] | :\ *\w+\ *= | : | -\  )?
    \ * (?: [a-z]+\  ){{0,3}}  # "is", "defaults to", "is capped at"
    (?: default: | [=(] )? [ `*~]*
    (?P<value>{_LITERAL})
    (?! [\d_] | [.,:/-]\d | [`\ ]*(?:→|->|=>|[*/+]\ ?\d) )  # The value ends here.
    """
)
# 3 times (`MAX_TRIES`)
_VALUE_THEN_NAME = re.compile(
    rf"(?a)(?<![\w.,-])(?P<value>{_NUMBER})[ a-z%*-]{{0,14}}\(`(?P<name>{_CONSTANT})`"
)
# What follows these is a value to try, or a case to consider, and need not be the present one.
_SUPPOSES = re.compile(r"(?i)\b(?:set|setting|if|when|unless|try|e\.g\.|example:?)[ `*(]*[\w.]*$")
_BEFORE_A_DEFINED_NAME = re.compile(r"[ \t]*(?:#[ \t]*define[ \t]+|(?:[\w<>\[\]()*&:.]+[ \t]+)*)")
_AFTER_A_DEFINED_NAME = re.compile(r"[ \t]*(?::[^=\n]*=|:?=|:)(?![=:>])[ \t]*(.*)")
_LITERAL_TO_THE_END = re.compile(
    rf"""(?x)
    ({_LITERAL})
    (?: [fFlLuUdn]{{1,3}} | [iuf]\d+ | [iu]size | \ as\ const | \.freeze )?
    \s* [;,]? \s* (?: (?:\#|//|/\*|--\ ).* )? $
    """
)


def _constant_claims(line: str) -> Iterator[Mention]:
    patterns = [_NAME_THEN_VALUE, _VALUE_THEN_NAME] if "(`" in line else [_NAME_THEN_VALUE]
    for pattern in patterns:
        for found in pattern.finditer(line):
            if not _SUPPOSES.search(line, 0, found.start()):
                yield Mention(found.start(), found[0], f"{found['name']} {_plain(found['value'])}")


def _plain(literal: str) -> str:
    """One spelling for each value, so that `40_000`, `40,000` and `4e4` are the same."""
    if literal[0] in "\"'":
        return f'"{literal[1:-1]}"'
    if literal.isalpha():
        return literal.lower()
    digits = literal.replace("_", "").replace(",", "")
    if "x" in digits:
        return str(int(digits.replace("x", "0"), 16))
    return format(Decimal(digits).normalize(), "f")


def _values_of_constant(path: str, content: bytes, name: str) -> list[str]:
    """One value for each line that defines or assigns the name."""
    values = []
    for raw in lines_with(content, name.encode()):
        line = raw.decode("utf-8-sig", errors="replace").removesuffix("\r")
        found = len(line) <= _LONGEST_LINE and re.search(rf"\b{name}\b", line)
        if not found:
            continue
        before, after = line[: found.start()], line[found.end() :]
        if not _BEFORE_A_DEFINED_NAME.fullmatch(before) or before.lstrip().startswith("* "):
            continue
        assignment = _AFTER_A_DEFINED_NAME.match(after)
        if "define" in before:
            expression = after.strip()
        elif assignment and not (before.strip() and "=" not in after):  # `case NAME:` is a use.
            expression = assignment[1]
        else:
            continue
        literal = _LITERAL_TO_THE_END.match(expression)
        if literal and _is_constant(path, before, name):
            values.append(_plain(literal[1]))
        else:
            values.append(_COMPUTED)
    return values


def _is_constant(path: str, before: str, name: str) -> bool:
    """`before` is the start of the line that assigns the name."""
    if name.isupper():
        return True
    is_in_a_go_block = path.endswith(".go") and before == "\t"
    is_local = re.match(r"\s+(?:const|final) ", before) is not None
    has_keyword = re.search(r"\b(?:const|constexpr|final)\b", before) is not None
    return is_in_a_go_block or (has_keyword and not is_local)


# Versions.

# React 18, Node.js v20+, | Tailwind CSS | ^3.4 |
_NAME_AND_VERSION = re.compile(
    r"""(?ax)
    (?<![\w@/.-]) (?: (?P<first_word>[A-Za-z]+)\ )? (?P<name>@?[A-Za-z][\w./-]*)
    [`*]* (?: @ | :?[`*]*\ +(?:[|(]\ *)? ) [`*]* (?:[v^~]|[>≥]=?\ ?)?
    (?P<version>\d{1,3}(?:\.\d+)*) (?![\w%/-])
    """
)
# This is a quick test, which every line that the pattern above matches passes.
_START_OF_A_VERSION = re.compile(r"[ @`*(|v^~>≥=]\d{1,3}(?![\w%/-])", re.ASCII)
_ABOUT_THE_STACK = re.compile(
    r"""(?ix)
    \b(?: stack | tech | technolog\w+ | frameworks? | runtimes? | languages? | dependenc\w+
        | libraries | front-?end | back-?end | styling | toolchain | prerequisites | requirements
        | requires | built\ (?:with|on) | runs\ on | (?:we|project|app|repo)\ uses? )\b
    | 技术栈 | 技術 | 기술 | 스택 | \bстек
    """
)
_COMMA_AFTER_A_VERSION = re.compile(r"\d(?:\.x)?\W{0,3}(?:,| \+| /| ·) ")
# This is a Next.js 14 app.
_KIND_OF_PROJECT = re.compile(r"\S* (?:app|application|project|site|monorepo)\b")
_SENTENCE_GOES_ON = re.compile(r"[.x+*`]* (?!(?:and|as|for|on|via|with)\b)[a-z]")
_ABOUT_ANOTHER_TIME = re.compile(
    r"""(?ix)
    \b(?: upgrad\w+ | downgrad\w+ | migrat(?:e|ed|ing) | bump\w* | added | introduced | dropped
        | removed | deprecated | was | were | previously | planned )\b
    | \d\ *(?:→|->) | \[[x\ ]\]
    """
)
_PREPOSITION_OF_HISTORY = re.compile(r"(?i)\b(?:in|since|from|to|until|before|after|than|not) \W*$")
# Their first number never changes, so the second one marks a major release.
_WITH_TWO_PART_MAJORS = ("@python", "@go", "@rust")
_OTHER_NAMES = {"golang": "go", "reactrouterdom": "reactrouter"}
_NO_PART_OF_A_NAME = re.compile(r"^@|(?:/core|[. ]?js| ?css| sdk)$|[ ._/-]")
# A bound in a range, such as `>=18` or `^3.4.1`.
_BOUND = re.compile(r"([<>=!~^]*) *v?(\d+(?:\.\d+)*)[\w.*+-]*")


def _version_claims(line: str, heading: str) -> Iterator[Mention]:
    if not _START_OF_A_VERSION.search(line):
        return
    versions = list(_NAME_AND_VERSION.finditer(line))
    if not versions or _ABOUT_ANOTHER_TIME.search(line):
        return
    names = {found["name"] for found in versions}
    is_a_list = len(names) > 1 and _COMMA_AFTER_A_VERSION.search(line)
    for found in versions:
        if not (is_a_list or _describes_the_stack(line, found, heading)):
            continue
        # The name may have one word or two, and only the manifest can tell which.
        for start in sorted({found.start(), found.start("name")}):
            key = _key_of_package(line[start : found.end("name")])
            major = _major(key, found["version"])
            if (
                major
                and key != _PACKAGE_MARK
                and not _PREPOSITION_OF_HISTORY.search(line, 0, start)
            ):
                yield Mention(start, line[start : found.end()], f"{key} {major}")


def _describes_the_stack(line: str, version: re.Match[str], heading: str) -> bool:
    if _ABOUT_THE_STACK.search(line, 0, version.end("name")):
        return True
    if _KIND_OF_PROJECT.match(line, version.end()):
        return True
    # "React 18 batches updates" is a fact about that release, under any heading.
    return bool(_ABOUT_THE_STACK.search(heading)) and not _SENTENCE_GOES_ON.match(
        line, version.end()
    )


def _key_of_package(name: str) -> str:
    """Prose and manifests get the same key: `Next.js` and `next`, `Tailwind` and `tailwindcss`."""
    key = _NO_PART_OF_A_NAME.sub("", name.lower())
    return _PACKAGE_MARK + _OTHER_NAMES.get(key, key)


def _major(key: str, version: str) -> str:
    """It is "" for a version that is too vague, as in "Python 3"."""
    parts = version.split(".")
    if key not in _WITH_TWO_PART_MAJORS:
        return parts[0]
    return ".".join(parts[:2]) if len(parts) > 1 else ""


def _versions_in(path: str, content: bytes) -> dict[str, list[str]]:
    """The major versions that a manifest gives for each package. `18+` is a minimum."""
    reader = _reader_of(path)
    try:
        requirements = list(reader(content.decode("utf-8-sig", errors="replace"))) if reader else []
    except (ValueError, RecursionError):
        return {}
    versions: dict[str, list[str]] = {}
    for name, allowed in requirements:
        key = _key_of_package(name)
        for operator, version in _BOUND.findall(allowed):
            major = _major(key, version)
            if major and not operator.startswith(("<", "!")):
                is_minimum = operator.startswith(">") and "<" not in allowed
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
    yield from re.findall(r"(?m)/([\w.-]+?)(?:/v\d+)? (v\d\S*)\s*$", text)


def _read_gemfile(text: str) -> Requirements:
    yield from re.findall(r"""(?m)^(ruby) +["']([^"'\n]+)""", text)
    yield from re.findall(r"""(?m)^[ \t]*gem +["']([\w-]+)["']((?:, *["'][^"'\n]+["'])+)""", text)


def _read_tool_versions(text: str) -> Requirements:
    yield from re.findall(r"(?m)^([\w-]+) +(\d\S*)", text)


def _read_version_file(runtime: str, text: str) -> Requirements:
    for version in re.findall(r"(?m)^(?:v|ruby-)?(\d\S*)", text):
        yield runtime, version


_READERS: dict[str, Callable[[str], Requirements]] = {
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


def _reader_of(path: str) -> Callable[[str], Requirements] | None:
    folder, _, name = path.rpartition("/")
    reader = _READERS.get(name.lower())
    return reader if reader and is_our_folder(folder) else None


def _allows(value: str, claimed: str) -> bool:
    """Whether a manifest's major version leaves room for the one that is claimed."""
    if not value.endswith("+"):
        return value == claimed
    minimum = [int(part) for part in value.removesuffix("+").split(".")]
    return minimum <= [int(part) for part in claimed.split(".")]


# From claims to findings.

_MAY_HAVE_A_VALUE = re.compile(r"""[\d"']|[Tt]rue|[Ff]alse""")


def mentions_in(document: Document) -> Iterator[Mention]:
    heading = ""
    for start, line in zip(document.line_starts, document.lines, strict=False):
        if line.startswith("#") and start not in document.markdown.code:
            heading = line
        if len(line) <= _LONGEST_LINE and _MAY_HAVE_A_VALUE.search(line):
            for claim in (*_constant_claims(line), *_version_claims(line, heading)):
                yield claim._replace(start=start + claim.start)


def triggers_of(mention: Mention) -> Iterator[str]:
    key = _key_of(mention.name)
    if _is_package(key):
        yield from map(triggers.file_changes, _READERS)
    else:
        yield triggers.text_changes(key)


def find_candidates(facts: Facts, mentions: Mentions) -> Search:
    keys = {_key_of(mention.name) for own in mentions.values() for mention in own}
    ignored = Patterns(facts.settings.ignore_references)
    keys = {key for key in keys if not ignored.match(key.removeprefix(_PACKAGE_MARK))}
    present, gap = _present_definitions(facts.snapshot, keys)

    def contradicted(claims: set[str]) -> Absence:
        return Absence({claim for claim in claims if _is_contradicted(claim, present)}, gap)

    language = Language("values", _may_define, _declared)
    candidates, gaps = find_removed_names(facts, mentions, language, contradicted)
    kept = []
    for candidate in candidates:
        definitions = present[_key_of(candidate.subject)]
        if _was_changed(facts, candidate, definitions) and not _gives_both(candidate, definitions):
            kept.append(candidate)
    return Search(kept, gaps)


def describe(facts: Facts, stale: list[Candidate]) -> Iterator[Finding]:
    """One finding for each document and claim. A mention that is marked does not hide the next."""
    keys = {_key_of(candidate.subject) for candidate in stale}
    present, _ = _present_definitions(facts.snapshot, keys)
    for candidate in first_in_each_document(_RULE, facts, stale):
        key, reference = _key_of(candidate.subject), _as_shown(candidate.mention)
        now = min(present[key], key=lambda definition: definition.path != candidate.path)
        # A string is not repeated, as it may be a secret.
        new = "another value" if now.value.startswith('"') else quoted(now.value)
        happened = f"was changed in {candidate.commit.label}, and {quoted(now.path)} has {new}"
        message = f"{quoted(reference)} {happened}; the agent will still rely on the old value"
        finding = stale_finding(candidate, message, choices(_RULE), happened)
        yield finding._replace(reference=reference)


def _as_shown(mention: Mention) -> str:
    """A claim without the markup and the words that stand between its name and its value."""
    if _is_package(mention.name):
        return re.sub(r"[`*|:( ]+", " ", mention.text)
    return mention.name.replace(" ", " = ", 1)


def _key_of(claim: str) -> str:
    return claim.partition(" ")[0]


def _is_package(key: str) -> bool:
    return key.startswith(_PACKAGE_MARK)


def _may_define(path: str) -> bool:
    """What an `.env.example` sets is only a sample."""
    return _reader_of(path) is not None or (is_code(path) and not fnmatchcase(path, "*.env.*"))


def _values_in(path: str, content: bytes, keys: Collection[str]) -> dict[str, list[str]]:
    if _reader_of(path):
        versions = _versions_in(path, content)
        return {key: versions.get(key, []) for key in keys}
    return {key: _values_of_constant(path, content, key) for key in keys if not _is_package(key)}


def _declared(path: str, content: bytes, claims: Collection[str]) -> set[str]:
    """Those of the claims that a file bears out."""
    declared: set[str] = set()
    for key, values in _values_in(path, content, set(map(_key_of, claims))).items():
        if _is_package(key):
            declared.update(f"{key} {value.removesuffix('+')}" for value in values)
        elif len(values) == 1:
            declared.add(f"{key} {values[0]}")
    return declared.intersection(claims)


def _present_definitions(
    snapshot: Snapshot, keys: set[str]
) -> tuple[dict[str, list[Definition]], str]:
    """The definitions of each key, and why there may be more."""
    packages = set(filter(_is_package, keys))
    keys_by_path = code_files_with(snapshot, keys - packages)
    if packages:
        keys_by_path |= dict.fromkeys(filter(_reader_of, snapshot.files), packages)
    paths = list(filter(_may_define, keys_by_path))
    values_by_path, gap = _values_by_path(snapshot, {path: keys_by_path[path] for path in paths})
    definitions: dict[str, list[Definition]] = {}
    for path, values_by_key in values_by_path.items():
        for key, values in values_by_key.items():
            definitions.setdefault(key, []).extend(Definition(path, value) for value in values)
    return {key: sorted(found) for key, found in definitions.items()}, gap


def _values_by_path(
    snapshot: Snapshot, keys_by_path: dict[str, set[str]]
) -> tuple[dict[str, dict[str, list[str]]], str]:
    """What each file gives for its keys, cached by its blob, and why some files may be left out."""
    questions = {
        path: " ".join([snapshot.blob_of(path), path, *sorted(keys)])
        for path, keys in keys_by_path.items()
        if snapshot.blob_of(path) and path not in snapshot.symlinks
    }
    known = snapshot.cache.get("values", questions.values())
    found = {path: known[question] for path, question in questions.items() if question in known}
    unknown = keys_by_path.keys() - found.keys()
    files = chain(
        snapshot.read_stored(unknown & questions.keys(), limits.SOURCE_BYTES),
        snapshot.read_many(unknown - questions.keys(), limits.SOURCE_BYTES),
    )
    gap = ""
    fresh = {}
    for path, content in files:
        if isinstance(content, AbsentError):
            gap = "this clone lacks the content of some source files"
        elif isinstance(content, bytes):
            found[path] = _values_in(path, content, keys_by_path[path])
            if path in questions:
                fresh[questions[path]] = found[path]
    snapshot.cache.put("values", fresh)
    return found, gap


def _is_contradicted(claim: str, present: dict[str, list[Definition]]) -> bool:
    key, _, claimed = claim.partition(" ")
    values = [definition.value for definition in present.get(key, [])]
    if _is_package(key):
        return bool(values) and not any(_allows(value, claimed) for value in values)
    return len(values) == 1 and values[0] not in (claimed, _COMPUTED)


def _was_changed(facts: Facts, candidate: Candidate, definitions: list[Definition]) -> bool:
    """Return False if the definition was only deleted, and those that remain are its namesakes."""
    paths = {definition.path for definition in definitions}
    git, key = facts.snapshot.git, _key_of(candidate.subject)
    if candidate.path in paths or git is None:
        return True
    origin = facts.authorship.origin(candidate.document, candidate.line, candidate.mention.text)
    for path in paths:
        blobs = [
            change.new
            for change in facts.history.changes_of(path)
            if facts.history.descends_from(origin.first, change.commit)
        ]
        for content in blob_contents(git, blobs[:1]).values():
            if _values_in(path, content, [key]).get(key):
                return False
    return True


def _gives_both(candidate: Candidate, definitions: list[Definition]) -> bool:
    """A line that gives a constant's present value as well tells of the change."""
    if _is_package(candidate.subject):
        return False
    line = candidate.document.lines[candidate.line - 1]
    literals = re.findall(rf"(?a)(?<![\w.])(?:{_LITERAL})", line)
    return definitions[0].value in map(_plain, literals)


VALUES = ReferenceKind(_RULE, mentions_in, triggers_of, find_candidates, describe)
