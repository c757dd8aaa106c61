"""Carries out decisions: writes each at once, checks again, and can take it back."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.writer import Work, WriteError, write
from memguard.engine.checking import check
from memguard.errors import MemguardError, UnreadableError
from memguard.git.clone import editor_command, run_editor
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.report.view import ReportView
from memguard.review.agenda import Agenda, Group
from memguard.review.choices import Choice, Planner, choices_for
from memguard.rules.catalog import About, rule_names

EDITED = "fixed in the editor"
# How each editor opens a file at a line. `{file}` is a full path, so none takes it for an option.
_FORMS = {
    ("+{line}", "{file}"): (
        "editor vi vim nvim gvim mvim nvi vimx nano pico rnano micro joe jed mcedit mg ne vis "
        "gedit pluma xed gnome-text-editor bbedit"
    ),
    ("+{line}:{column}", "{file}"): "emacs emacsclient kak",
    ("--goto", "{file}:{line}:{column}"): "code code-insiders codium cursor windsurf",
    ("{file}:{line}:{column}",): "subl sublime_text zed zeditor hx helix atom pulsar",
    ("--line", "{line}", "{file}"): (
        "idea idea64 pycharm webstorm phpstorm goland clion rubymine rider kate kwrite mate geany"
    ),
    ("-n{line}", "{file}"): "notepad++",
}
_FORM_OF = {name: form for form, names in _FORMS.items() for name in names.split()}
# These hand the file to a window and return at once, unless they are told to wait.
_RETURN_AT_ONCE = frozenset(
    "code code-insiders codium cursor windsurf subl sublime_text zed zeditor atom pulsar mate "
    "bbedit idea idea64 pycharm webstorm phpstorm goland clion rubymine rider".split()
)


class Decision(NamedTuple):
    label: str
    agenda: Agenda  # As it was before.
    outcome: str = ""  # A skip has none.
    edits: Sequence[Edit] = ()
    notices: Sequence[Notice] = ()


class Message(NamedTuple):
    """What the screen says about the last key."""

    text: str = ""
    is_trouble: bool = False


class Session:
    def __init__(self, read_the_memory: Callable[[], Repository], import_indexes: Planner) -> None:
        """Runs the first check. `import_indexes` is a part of `init`, which is a layer apart."""
        self._read_the_memory = read_the_memory
        self._import_indexes = import_indexes
        self.decisions: list[Decision] = []
        self.message = Message()
        self.agenda = Agenda(self._check())

    @property
    def repo(self) -> Repository:
        return self.report.repo

    @property
    def view(self) -> ReportView:
        return self.agenda.view

    @property
    def edits(self) -> list[Edit]:
        return [edit for decision in self.decisions for edit in decision.edits]

    def go(self, agenda: Agenda) -> None:
        """Goes to another screen."""
        self.agenda, self.message = agenda, Message()

    def choices(self, group: Group) -> list[Choice]:
        return choices_for(group, self._import_indexes)

    def decide(self, choice: Choice) -> None:
        if self._has_changed({finding.path for finding in choice.findings}):
            return
        decision = Decision(choice.label, self.agenda, choice.outcome)
        self.agenda = replace(self.agenda, offers_fixes=False)
        try:
            edits, notices = choice.plan(self.repo, choice.findings)
            self._write(edits)
        except MemguardError as error:
            if isinstance(error, WriteError) and error.written:
                self.decisions.append(decision._replace(edits=error.written))
            self._check_again(Message(str(error), is_trouble=True))
            return
        if edits:
            self._record(decision._replace(edits=edits, notices=notices))
        else:
            self._check_again(Message(f"Nothing was written. {_told(notices)}", is_trouble=True))

    def edit(self, finding: Finding) -> None:
        """Opens the editor and waits for it, as it needs the terminal to itself."""
        root = self.repo.snapshot.root
        before = self._on_disk(finding.path)
        file = os.path.join(root, finding.path)
        try:
            command = editor_command(root)
            arguments = editor_arguments(command, file, finding.line or 1, finding.column or 1)
            status = run_editor(root, command, arguments)
        except (MemguardError, OSError) as error:
            self.message = Message(f"No editor was opened: {error}", is_trouble=True)
            return
        after = self._on_disk(finding.path)
        if before is None:
            # Without the old bytes there is nothing to go back to, and an undo would delete it.
            self._check_again(Message("Checked again. An edit of this file cannot be undone here."))
        elif after is not None and after != before:
            edit = Edit(finding.path, before, after, ["edited by you"])
            self._record(Decision(f"edit {quoted(finding.path)}", self.agenda, EDITED, [edit]))
        elif status:
            failure = f"The editor {quoted(command)} failed, with exit status {status}."
            self._check_again(Message(failure, is_trouble=True))
        else:
            self._check_again(Message("Checked again."))

    def skip(self, group: Group) -> None:
        self.decisions.append(Decision("skip", self.agenda))
        self.agenda = self.agenda.skipping(group)
        self.message = Message(f"Skipped {counted(len(group.view), 'finding')}.")

    def undo(self) -> None:
        last = self.decisions[-1]
        try:
            self._write([edit.taken_back() for edit in last.edits], is_undo=True)
        except MemguardError as error:
            written = error.written if isinstance(error, WriteError) else ()
            restored = {edit.old_path for edit in written}
            left = [edit for edit in last.edits if edit.path not in restored]
            self.decisions[-1] = last._replace(edits=left)
            self._check_again(Message(f"That cannot be undone: {error}", is_trouble=True))
            return
        self.decisions.pop()
        self.agenda = replace(last.agenda, view=self.view)
        self.message = Message(f"Undone: {last.label}.")
        if last.edits:
            self._check_again(self.message)

    def _write(self, edits: Sequence[Edit], is_undo: bool = False) -> None:
        """Writes the edits as they are: the user decided on what the screen showed."""
        if edits:
            write(lambda: Work(None, self.repo.snapshot, edits, is_undo))

    def _has_changed(self, paths: set[str]) -> bool:
        """Returns whether a file differs from what the screen shows, and then shows it anew."""
        for path in sorted(paths):
            shown, on_disk = self.repo.documents_by_path.get(path), self._on_disk(path)
            if shown and on_disk != shown.raw and path not in self.repo.snapshot.sparse:
                text = f"{quoted(path)} has changed, so nothing was written. Have another look."
                self._check_again(Message(text, is_trouble=True))
                return True
        return False

    def _on_disk(self, path: str) -> bytes | None:
        try:
            return self.repo.snapshot.read_uncommitted(path)
        except UnreadableError:
            return None

    def _record(self, decision: Decision) -> None:
        """Keeps a decision that was written, and says what it did to the findings."""
        before = Counter(finding.identity for finding in self.view)
        self.decisions.append(decision)
        self._check_again(Message())
        if self.message.is_trouble:
            return
        after = Counter(finding.identity for finding in self.view)
        text = f"{counted((before - after).total(), 'finding')} {decision.outcome}."
        if new := after - before:
            text += f" {counted(new.total(), 'new finding')}."
        self.message = Message(f"{text} {_told(decision.notices)}", bool(new or decision.notices))

    def _check_again(self, message: Message) -> None:
        try:
            self.agenda, self.message = replace(self.agenda, view=self._check()), message
        except MemguardError as error:  # An edit may have broken the settings.
            self.message = Message(f"The check failed: {error}", is_trouble=True)

    def _check(self) -> ReportView:
        repo = self._with_our_new_files(self._read_the_memory())
        self.report = check(repo)
        if repo.has_records and not repo.change:  # A full check leaves out advice.
            changed = check(repo, advice=True, only=rule_names(About.EVIDENCE))
            findings = dict.fromkeys(self.report.findings + changed.findings)
            self.report = self.report._replace(findings=list(findings))
        return ReportView.of(self.report).condensed()

    def _with_our_new_files(self, repo: Repository) -> Repository:
        """Counts the files that decisions made or moved as staged, as the summary asks for that."""
        created = [edit.path for edit in self.edits if edit.moved_from or edit.before is None]
        contents = {path: raw for path in created if (raw := self._on_disk(path)) is not None}
        if not contents:
            return repo
        moved = [edit.moved_from for edit in self.edits if edit.moved_from]
        removed = [path for path in moved if not repo.snapshot.is_taken_on_disk(path)]
        snapshot = repo.snapshot.overlaid(contents, removed)
        snapshot.untracked = repo.snapshot.untracked - contents.keys()
        return Repository(repo.scope._replace(snapshot=snapshot), repo.settings, repo.store_paths)


def _told(notices: Sequence[Notice]) -> str:
    return " ".join(f"{quoted(notice.path)}: {notice.message}." for notice in notices)


def editor_arguments(command: str, file: str, line: int, column: int) -> list[str]:
    """Returns what follows the editor's command. One that we do not know gets only the file."""
    try:
        words = shlex.split(command.replace("\\", "/"))
    except ValueError:
        return [file]
    # The editor need not be the first word, as in `env TERM=xterm vim`.
    name = next((name for name in map(_program_name, words) if name in _FORM_OF), None)
    if name is None:
        return [file]
    arguments = [part.format(file=file, line=line, column=column) for part in _FORM_OF[name]]
    if name in _RETURN_AT_ONCE and not {"-w", "--wait"}.intersection(words):
        return ["--wait", *arguments]
    return arguments


def _program_name(word: str) -> str:
    name = word.rpartition("/")[2].lower()
    return re.sub(r"\.(?:exe|cmd|bat|sh|basic|tiny)$", "", name)
