"""Lets git see a store that it ignores, and keeps what it ignored out of sight.

An exception only opens folders, so every rule for some files, such as `*.local.md`, still applies.
It ignores nothing that was not ignored before, and is written only against a rule of the team.
"""

import posixpath
import re
from collections.abc import Collection, Iterable

from memguard.clients.claude.settings import LOCAL
from memguard.display.quoting import counted, git_add, listed, printable, quoted
from memguard.edit.exposure import ignore_rules_after
from memguard.edit.writer import files_on_disk
from memguard.errors import MemguardError
from memguard.git.runner import IgnoreRule
from memguard.git.snapshot import folders_above
from memguard.memory.staging import without_personal_notes
from memguard.setup.plan import SetupPlan

_EXCEPTION = "stops ignoring the memory"


def share(plan: SetupPlan, store: str, files: Iterable[str]) -> None:
    """Plans exceptions for the store, if its index is ignored, and for the new ones of `files`.

    Raises MemguardError where an exception will not do. A store whose index git sees is shared
    already, and any rule for its other notes is meant.
    """
    index = f"{store}/MEMORY.md"
    planned = [plan.real(path) for path in files if plan.real(path) in plan.edits]
    wanted = [*planned, *plan.symlinks, *([index] if store else [])]

    def rules_against(paths: Collection[str]) -> dict[str, IgnoreRule]:
        rules = ignore_rules_after(plan.snapshot, plan.work(None), paths)
        if index in rules and rules[index].pattern == _pattern(index):
            del rules[index]  # An earlier run has left it for its owner to add.
        return rules

    rules = rules_against([path for path in wanted if not plan.is_tracked(path)])
    for path, rule in rules.items():
        _add_exception(plan, path, rule, opens_only=path == index)
    for path, rule in rules_against(rules).items():
        raise _refusal(path, rule, "no exception is written for such a rule")
    if rules:
        names = listed([printable(f"{store}/" if path == index else path) for path in rules])
        plan.remarks.append(
            f"git ignored {names}. A teammate who has files there must copy them away before "
            "pulling: git overwrites an ignored file without asking, and stops ignoring the others."
        )
    if index in rules or (store and plan.move):
        _keep_ignored(plan, store)


def exclude_local_settings(plan: SetupPlan) -> None:
    """Keeps the client's local settings out of git, by a rule of this clone alone."""
    local = plan.real(LOCAL)  # git knows no path that goes through a symlink.
    if local in plan.edits and not plan.git.ignore_rules([local]):
        plan.excludes[_pattern(local)] = f"keeps {LOCAL} out of git"


def _add_exception(plan: SetupPlan, path: str, rule: IgnoreRule, opens_only: bool) -> None:
    """Plans the lines that open the ignored folders above a path, and then take in that path."""
    is_untracked = not plan.is_tracked(rule.source)
    if not rule.is_shared or (is_untracked and plan.git.ignore_rules([rule.source])):
        raise _refusal(path, rule, "that rule is yours alone, and an exception would be the team's")
    # A deeper .gitignore has the last word, so the exception goes where the rule is.
    home = posixpath.dirname(rule.source)
    # Order matters, so none of the lines on disk stands in for a new one.
    on_disk = (plan.snapshot.read_uncommitted(rule.source) or b"").splitlines()
    present = plan.text(rule.source).splitlines()[len(on_disk) :]
    lines = []
    for folder in _ignored_folders(plan, path):
        pattern = _pattern(folder.removeprefix(home).lstrip("/"))
        # git never looks into an ignored folder, so open it, and ignore all in it instead.
        lines.append(f"!{pattern}/")
        if not (opens_only and folder == posixpath.dirname(path)):
            lines.append(f"{pattern}/*")
    if not opens_only:
        lines.append(f"!{_pattern(path.removeprefix(home).lstrip('/'))}")
    plan.append(rule.source, [line for line in lines if line not in present], _EXCEPTION)


def _ignored_folders(plan: SetupPlan, path: str) -> list[str]:
    folders = sorted(filter(None, folders_above(path)))
    rules = plan.git.ignore_rules([*folders, *(f"{folder}/" for folder in folders)])
    ignored = []
    for folder in folders:
        # With a slash after it, a folder also matches its own `folder/*`, which does not count.
        slash_rule = rules.get(f"{folder}/")
        if folder in rules or (slash_rule and slash_rule.pattern.endswith("/")):
            ignored.append(folder)
    return ignored


def _keep_ignored(plan: SetupPlan, store: str) -> None:
    """Excludes, in this clone, each file that git ignored only with its folder."""
    folder = plan.move.old if plan.move else store
    files = [path for path in files_on_disk(plan.git.root, folder) if not plan.is_tracked(path)]
    rules = plan.git.ignore_rules([folder, *files])
    # An earlier run has kept a file ignored by a pattern of its own.
    hidden = {
        store + path.removeprefix(folder): path
        for path in files
        if path in rules
        and (rules[path] == rules.get(folder) or rules[path].pattern == _pattern(path))
    }
    stays_ignored = ignore_rules_after(plan.snapshot, plan.work(None), hidden)
    kept = [path for path in hidden if path not in stays_ignored]
    for path in kept:
        plan.excludes[_pattern(path)] = f"goes on ignoring the files that {printable(store)} had"
    index = f"{store}/MEMORY.md"
    if index not in kept:
        return
    plan.to_force.append(index)
    listing = plan.look_into(index)
    notes = [path for path in kept if path != index and posixpath.basename(path) in listing]
    shareable = set(without_personal_notes(plan.git, [hidden[path] for path in notes]))
    notes = [path for path in notes if hidden[path] in shareable]
    remark = (
        f"git ignored {counted(len(kept), 'file')} in {printable(folder)}, and still does in this "
        "clone. The other clones need the index: first remove the entries of private notes from it."
    )
    if notes:
        remark += f" Read the others, and then share them with {git_add(*notes, force=True)}."
    plan.remarks.append(remark)


def _refusal(path: str, rule: IgnoreRule, reason: str) -> MemguardError:
    return MemguardError(
        f"nothing was done: the other clones need {printable(path)}, which git ignores by "
        f"{quoted(rule.pattern)} in {printable(rule.source)}; {reason}, so change the rule"
    )


def _pattern(path: str) -> str:
    """The pattern that matches this path alone."""
    return "/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path)
