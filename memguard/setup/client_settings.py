"""Edits the client's settings: where this clone's agent saves notes, and that it may.

The JSON is edited in place. Loading and dumping would reflow arrays, and respell `1.10` and `é`.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from memguard.clients.claude.settings import (
    LOCAL,
    SHARED,
    Values,
    effective,
    parse_object,
    strings,
)
from memguard.display.quoting import printable, quoted
from memguard.errors import MemguardError, UnreadableError
from memguard.git.snapshot import work_tree
from memguard.places import EVERYWHERE_STORE
from memguard.setup.installed import FOLDER_KEY
from memguard.setup.plan import SetupPlan

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


def read_settings(plan: SetupPlan, path: str) -> Values:
    """The client's settings with the edits so far. Only an edit refuses a malformed file."""
    try:
        return parse_object(plan.look_into(path).encode())
    except UnreadableError:
        return {}


def set_setting(
    plan: SetupPlan,
    path: str,
    keys: list[str | int],
    value: object,
    message: str,
    appends: bool = False,
) -> None:
    """Plans to set a key, or to add to its list. Raises MemguardError for a malformed file."""
    document = plan.read(path)
    raw = document.raw if document else b""
    try:
        parse_object(raw)  # It says what is wrong in the words of `status`.
        text = with_value(raw.decode(), keys, value, appends)
    except (UnreadableError, ValueError, RecursionError) as error:
        raise MemguardError(
            f"{path} is not as the client reads it, so nothing was done: {error}"
        ) from error
    plan.write(path, text.encode(errors="surrogateescape"), message)


def plan_for_main_checkout(plan: SetupPlan) -> SetupPlan | None:
    """For a linked worktree, a plan for the main checkout, whose local settings the client reads.

    On Windows it reads those of the folder in which it starts.
    """
    main = plan.git.main_checkout()
    if main is None or main is plan.git or os.name == "nt":
        return None
    return SetupPlan(main, work_tree(main, with_untracked=False))


def save_into(plan: SetupPlan, store: str) -> bool:
    """Makes the store the client's own memory folder. Returns False if nothing changes."""
    owner = plan.settings_owner
    if owner is not plan and not owner.snapshot.is_taken_on_disk(f"{store}/MEMORY.md"):
        plan.tasks.append(
            "This worktree shares the local settings of the main checkout, which has no "
            f"{printable(store)}. Merge until both have the same store, and then run "
            f"`memguard init` in {printable(owner.git.root)}."
        )
    elif _can_take_a_path(plan):
        folder = os.path.normpath(os.path.join(owner.git.root, store))
        message = "makes this clone's agent save into the store"
        set_setting(owner, LOCAL, [FOLDER_KEY], folder, message)
    return owner.real(LOCAL) in owner.edits


def save_everywhere(plan: SetupPlan, may_edit_shared: bool) -> bool:
    """Lets the agent write into each checkout's own store. Returns False if nothing changes."""
    if may_edit_shared:
        _unset_memory_folder(plan, SHARED)
    if not _can_take_a_path(plan):
        return False
    owner = plan.settings_owner
    for root in dict.fromkeys([owner.git.root, plan.git.root]):
        rule = allow_rule(Path(root, EVERYWHERE_STORE))
        if rule not in strings(read_settings(owner, LOCAL), "permissions", "allow"):
            message = "lets this clone's agent save notes without asking"
            set_setting(owner, LOCAL, ["permissions", "allow"], rule, message, appends=True)
    _unset_memory_folder(plan, LOCAL)
    if owner.snapshot.is_taken_on_disk(f"{EVERYWHERE_STORE}/MEMORY.md"):
        _unset_memory_folder(owner, LOCAL)
    elif FOLDER_KEY in read_settings(owner, LOCAL):
        plan.tasks.append(
            f"The main checkout has no {EVERYWHERE_STORE} yet, so it keeps its `{FOLDER_KEY}`. "
            f"After the merge, run `memguard init` in {printable(owner.git.root)}."
        )
    return owner.real(LOCAL) in owner.edits


def allow_rule(folder: PurePath) -> str:
    """The client's rule for a folder: a gitignore pattern, in which `//` starts at the root."""
    path = folder.as_posix()
    if folder.drive.endswith(":"):
        path = f"/{path[0].lower()}{path[2:]}"
    # The client takes backslashes out twice. It finds nothing with `\?`, so `?` stays a wildcard.
    path = re.sub(r"[*\[\]]", r"\\\g<0>", path.replace("\\", "\\" * 4))
    return f"Edit(/{path}/**)"


def former_store(plan: SetupPlan) -> str:
    """The folder of this checkout that the agent has saved into so far, or ""."""
    folder = effective(plan.snapshot).get(FOLDER_KEY)
    if isinstance(folder, str) and Path(folder).is_relative_to(plan.git.root):
        return Path(folder).relative_to(plan.git.root).as_posix()
    return ""


def _unset_memory_folder(plan: SetupPlan, path: str) -> None:
    """Removes the setting, with which a worktree loads the index twice and saves elsewhere."""
    settings, document = read_settings(plan, path), plan.read(path)
    if document and FOLDER_KEY in settings:
        message = f"no longer sets `{FOLDER_KEY}`, which was {quoted(str(settings[FOLDER_KEY]))}"
        plan.write(path, without_key(document.raw.decode(), FOLDER_KEY).encode(), message)


def _can_take_a_path(plan: SetupPlan) -> bool:
    """Whether the local settings are this clone's alone. If git tracks them, it adds a task."""
    is_tracked = plan.settings_owner.is_tracked(LOCAL)
    if is_tracked:
        plan.tasks.append(
            f"git tracks {LOCAL}, so it did not get this clone's path, which the agent needs to "
            f"save here. Run `git rm --cached {LOCAL}`, then `memguard init` again."
        )
    return not is_tracked


class _Item(NamedTuple):
    key: str | None
    start: int  # of the key, if it has one
    value_start: int
    end: int


def with_value(text: str, path: Sequence[str | int], value: object, appends: bool = False) -> str:
    """Sets a key, or adds to its list. Raises ValueError unless the text is such an object.

    A number in the path is the place of an item that a list already has.
    """
    if not text.strip("\ufeff \t\r\n"):
        text = "\ufeff{}\n" if text.startswith("\ufeff") else "{}\n"
    json.loads(text.removeprefix("\ufeff"))  # What follows relies on valid JSON.
    start = _skip_space(text, 0)
    for depth, key in enumerate(path):
        if isinstance(key, int):
            _, _, start, end = list(_items(text, start))[key]
            continue
        if text[start] != "{":
            name = f"`{'.'.join(map(str, path[:depth]))}`" if depth else "it"
            raise ValueError(f"{name} is not an object")
        found = [item for item in _items(text, start) if item.key == key]
        if not found:
            nested = [value] if appends else value
            for outer in reversed(path[depth + 1 :]):
                nested = {outer: nested}
            return _inserted(text, start, f"{json.dumps(key)}: ", nested)
        start, end = found[-1].value_start, found[-1].end  # Of two equal keys, the last counts.
    if not appends:
        return text[:start] + json.dumps(value, ensure_ascii=False) + text[end:]
    if text[start] != "[":
        raise ValueError(f"`{'.'.join(map(str, path))}` is not a list")
    return _inserted(text, start, "", value)


def without_key(text: str, key: str) -> str:
    """Removes a key from the outermost object of valid JSON, however often it is there."""
    opening = _skip_space(text, 0)
    items = list(_items(text, opening))
    place = next((place for place, item in enumerate(items) if item.key == key), None)
    if place is None:
        return text
    start, end = items[place].start, items[place].end
    if place + 1 < len(items):
        end = items[place + 1].start
    elif place > 0:
        start = items[place - 1].end
    else:
        start, end = opening + 1, _skip_space(text, end)
    return without_key(text[:start] + text[end:], key)


def _items(text: str, opening: int) -> Iterator[_Item]:
    """The items of the object or array whose bracket is at `opening`."""
    place = _skip_space(text, opening + 1)
    while text[place] not in "]}":
        start, key = place, None
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, place)
            colon = _skip_space(text, key_end)
            place = _skip_space(text, colon + 1)
        _, end = _DECODER.raw_decode(text, place)
        yield _Item(key, start, place, end)
        place = _skip_space(text, end)
        if text[place] == ",":
            place = _skip_space(text, place + 1)


def _inserted(text: str, opening: int, label: str, value: object) -> str:
    """The text with one more item in an object or array, laid out like those before it."""
    items = list(_items(text, opening))
    last = items[-1] if items else None
    if last and "\n" not in text[opening : last.start]:
        item = label + json.dumps(value, ensure_ascii=False)
        return f"{text[: last.end]}, {item}{text[last.end :]}"

    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r"\n([ \t]+)", text)
    step = first_indent[1] if first_indent else "  "
    outer_indent = _indent_at(text, opening)
    indent = _indent_at(text, last.start) if last else outer_indent + step
    dumped = json.dumps(value, ensure_ascii=False, indent=step)
    item = f"\n{label}{dumped}".replace("\n", newline + indent)
    if last:
        return f"{text[: last.end]},{item}{text[last.end :]}"
    inside = opening + 1
    if "\n" not in text[inside : _skip_space(text, inside)]:
        item += newline + outer_indent
    return text[:inside] + item + text[inside:]


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip_space(text: str, place: int) -> int:
    space = _SPACE.match(text, place)
    return space.end() if space else place
