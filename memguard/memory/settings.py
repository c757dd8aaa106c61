"""Settings, from `.memguard.toml` or `[tool.memguard]` in `pyproject.toml`."""

import posixpath
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from memguard.clients.claude.budget import Budget
from memguard.errors import MemguardError, UnreadableError
from memguard.git.snapshot import Snapshot
from memguard.memory.kinds import KIND_NAMES
from memguard.model import SEVERITIES

SETTINGS_FILE = ".memguard.toml"
SETTINGS_FILES = (SETTINGS_FILE, "pyproject.toml")


class Settings(NamedTuple):
    stores: tuple[str, ...] = ()
    kinds: tuple[str, ...] = KIND_NAMES
    exclude: tuple[str, ...] = ()
    unindexed: tuple[str, ...] = (
        "README.md",
        "archive*/",
        "legacy/",
        "obsolete/",
        "deprecated/",
        "retired/",
        "superseded/",
        "drafts/",
    )
    types: tuple[str, ...] = ("user", "feedback", "project", "reference")
    order: str = "keep"
    ignore_references: tuple[str, ...] = ()
    budget: Budget = Budget()
    rules: Mapping[str, str] = MappingProxyType({})


def load_settings(snapshot: Snapshot, rule_names: Collection[str]) -> Settings:
    """Returns the settings of the first file that has any, or else the defaults."""
    for name in SETTINGS_FILES:
        try:
            table = _read_table(snapshot, name)
            if table is not None:
                return _settings(table, rule_names)
        except (ValueError, UnreadableError, RecursionError) as error:
            raise MemguardError(f"{name}: {error}") from error
    return Settings()


def unknown(what: str, name: str, known: Collection[str]) -> str:
    """Returns the message for a misspelt name, with the nearest known one, or else with all."""
    import difflib

    from memguard.display.quoting import listed, quoted

    nearest = difflib.get_close_matches(name.lower(), list(known), n=1)
    if not nearest:
        choices = listed([quoted(choice) for choice in known])
        return f"unknown {what} {quoted(name)}; the known ones are {choices}"
    return f"unknown {what} {quoted(name)}; the nearest known one is `{nearest[0]}`"


def _read_table(snapshot: Snapshot, name: str) -> dict[str, Any] | None:
    raw = snapshot.read(name) if name in snapshot.files else snapshot.read_uncommitted(name)
    if raw is None or (name != SETTINGS_FILE and b"memguard" not in raw):
        return None
    import tomllib

    try:
        table = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError("the file is not UTF-8; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        is_pasted = any(mark.encode() in raw for mark in "\xa0“”‘’")
        hint = "; the file has no-break spaces or curly quotes" if is_pasted else ""
        raise ValueError(f"not valid TOML: {error}{hint}") from error
    tools = table.get("tool")
    if isinstance(tools, dict) and "memguard" in tools:
        if name == SETTINGS_FILE:
            raise ValueError("`[tool.memguard]` is for pyproject.toml; leave it out here")
        return _table("tool.memguard", tools["memguard"])
    return table if name == SETTINGS_FILE else None


def _settings(table: dict[str, Any], rule_names: Collection[str]) -> Settings:
    known = [field.replace("_", "-") for field in Settings._fields]
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in known:
            raise ValueError(unknown("key", key, known))
        if key == "budget":
            values[key] = _budget(_table(key, value))
        elif key == "rules":
            values[key] = _rules(_table(key, value), rule_names)
        elif key == "order":
            values[key] = _choice(key, value, ("keep", "sorted"))
        elif key == "stores":
            values[key] = tuple(map(_store, _strings(key, value)))
        elif key == "kinds":
            values[key] = tuple(map(_kind, _strings(key, value)))
        else:
            values[key.replace("-", "_")] = _strings(key, value)
    return Settings(**values)


def _strings(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f'`{key}` must be a list of strings, such as {key} = ["…"]')
    return tuple(value)


def _kind(name: str) -> str:
    if name not in KIND_NAMES:
        raise ValueError(unknown("kind", name, KIND_NAMES))
    return name


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"`{key}` must be a table, written [{key}]")
    return value


def _choice(key: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise ValueError(f"`{key}` must be one of {listed}")
    return value


def _store(folder: str) -> str:
    path = posixpath.normpath(folder.strip().replace("\\", "/"))
    if path.startswith(("/", "../", "~")) or path == "..":
        raise ValueError("`stores` takes folders inside the repository, relative to its root")
    return "" if path == "." else path


def _budget(table: dict[str, Any]) -> Budget:
    for key, value in table.items():
        if key not in Budget._fields:
            raise ValueError(unknown("key in [budget]", key, Budget._fields))
        if type(value) is not int or value < 1:
            raise ValueError(f"`budget.{key}` must be a whole number above 0")
        limit = getattr(Budget(), key)
        if key != "entry" and value > limit:
            raise ValueError(f"`budget.{key}` can only be lowered: the client cuts at {limit}")
    return Budget(**table)


def _rules(table: dict[str, Any], rule_names: Collection[str]) -> dict[str, str]:
    for name in table:
        if name not in rule_names:
            raise ValueError(unknown("rule", name, rule_names))
    levels = (*SEVERITIES, "off")
    return {name: _choice(f"rules.{name}", level, levels) for name, level in table.items()}
