"""Shows the screen and reads keys, with prompt_toolkit."""

import contextlib
import io
import signal
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from prompt_toolkit.application import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.styles import Style

from memguard.display.quoting import counted, printable
from memguard.review.agenda import By
from memguard.review.screen import NO_BREAK, Line, Page, agenda_page, help_page, wrapped
from memguard.review.session import EDITED, Message, Session

_NAME = " memguard review "
_WIDEST_TEXT = 120  # Longer lines are hard to read.
_FEWEST_ROWS_OF_FINDINGS = 8  # With less room, the heading scrolls too.
_MOST_LINES_OF_A_MESSAGE = 4
# Only the terminal's own colours are used, and nothing is told by colour alone.
_STYLE = Style.from_dict(
    {
        "bar": "reverse",
        "title": "bold",
        "commit": "ansiyellow",
        "mention": "bold underline ansired",
        "new": "ansigreen",
        "remark": "ansicyan",
        "dim": "dim",
        "key": "bold ansicyan",
        "done": "ansigreen",
        "trouble": "bold ansiyellow",
        "error": "bold ansired",
        "warning": "bold ansiyellow",
        "advice": "bold ansicyan",
    }
)
_EDIT = "e"  # The editor needs the terminal to itself.
_QUITTING = ("q", Keys.ControlC, Keys.ControlD, Keys.SIGINT)
_NAMES: dict[str, str] = {
    Keys.ControlM: "enter",
    Keys.ControlJ: "enter",
    Keys.Right: "enter",
    Keys.Left: "←",
    Keys.Escape: "←",
    Keys.Backspace: "←",
}
_LINES_SCROLLED = {Keys.Down: 1, "j": 1, Keys.Up: -1, "k": -1, Keys.End: 10**9, Keys.Home: -(10**9)}
_PAGES_SCROLLED = {Keys.PageDown: 1, " ": 1, Keys.PageUp: -1}
_STEPS = {By.FILE: "file by file", By.COMMIT: "commit by commit", By.FINDING: "one by one"}
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class Key(NamedTuple):
    """What a key does on the present screen. The hints come from the same list."""

    name: str
    label: str
    run: Callable[[], None]
    question: str = ""  # It has to be answered with yes first.
    writes: bool = False


def _deciding_keys(session: Session) -> Iterator[Key]:
    """Yields the keys that change files."""
    if session.agenda.place is None:
        return
    group = session.agenda.place.group
    for choice in session.choices(group):
        run = partial(session.decide, choice)
        yield Key(choice.key, choice.label, run, choice.question, writes=True)
    if group.by is not By.FIXABLE:
        label = "edit" if len(group.view) == 1 else "edit the first"
        yield Key(_EDIT, label, partial(session.edit, group.in_reading_order[0]))


def _moving_keys(session: Session) -> Iterator[Key]:
    """Yields the keys that lead to another screen."""
    agenda = session.agenda
    if agenda.place:
        group, outer, _ = agenda.place
        if by := group.splits_by:
            inside = replace(agenda, steps=(*outer, group))
            yield Key("enter", _STEPS[by], partial(session.go, inside))
        if outer:
            yield Key("←", "back", partial(session.go, replace(agenda, steps=outer[:-1])))
        yield Key("s", "skip", partial(session.skip, group))
    elif session.view:
        anew = replace(agenda, skipped=frozenset(), steps=())
        yield Key("enter", "see them again", partial(session.go, anew))
    if session.decisions:
        last = session.decisions[-1]
        question = "Throw away what you typed in the editor?" if last.outcome == EDITED else ""
        yield Key("u", "undo", session.undo, question, writes=bool(last.edits))


def go_through(session: Session) -> None:
    """Runs the review until the user quits, or the terminal is closed."""
    app = _App(session)
    # A slow check would paint its progress over the screen.
    with _quitting_on_signals(app), contextlib.redirect_stderr(io.StringIO()):
        while not app.has_quit:
            try:
                action = app.application.run()
            except (EOFError, OSError):
                return
            if action:
                action.run()


@contextlib.contextmanager
def _quitting_on_signals(app: "_App") -> Iterator[None]:
    """Quits on a signal, once a write is finished. While an editor runs, Ctrl-C is for that."""
    previous = {number: signal.signal(number, app.on_signal) for number in _ENDING_SIGNALS}
    previous[signal.SIGINT] = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _App:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.has_quit = False
        self._shows_help = False
        self._is_working = False
        self._asking: Key | None = None
        self._scrolled = 0
        self._rows = 1
        self._drawn: tuple[object, Page] | None = None
        bindings = KeyBindings()
        for key in (Keys.Any, Keys.SIGINT):
            bindings.add(key, eager=True)(self._on_key)
        # It ends with None on quitting, or with the action that needs the terminal.
        self.application: Application[Key | None] = Application(
            Layout(Window(FormattedTextControl(self._draw, show_cursor=False))),
            style=_STYLE,
            key_bindings=bindings,
            full_screen=True,
            enable_page_navigation_bindings=False,
        )
        self.application.ttimeoutlen = 0.1  # So long is Escape taken for the start of another key.

    def on_signal(self, *_: object) -> None:
        self.has_quit = True
        if loop := self.application.loop:
            loop.call_soon_threadsafe(self._quit)

    def _quit(self) -> None:
        self.has_quit = True
        if self.application.is_running and not self.application.is_done:
            self.application.exit()

    def _on_key(self, event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key
        asking, self._asking = self._asking, None
        if self._shows_help and key in ("q", "?", Keys.Escape, Keys.ControlM):
            self._shows_help, self._scrolled = False, 0
        elif key in _QUITTING:
            self._quit()
        elif key == Keys.ControlZ:
            self.application.suspend_to_background()
        elif asking:
            if key == "y":
                self._carry_out(asking)
        elif key in _LINES_SCROLLED:
            self._scrolled += _LINES_SCROLLED[key]
        elif key in _PAGES_SCROLLED:
            self._scrolled += _PAGES_SCROLLED[key] * max(self._rows - 1, 1)
        elif key == "?":
            self._shows_help, self._scrolled = True, 0
        elif not self._shows_help:
            self._choose(_NAMES.get(key, key))

    def _choose(self, key: str) -> None:
        for action in (*_deciding_keys(self._session), *_moving_keys(self._session)):
            if action.name == key and action.question:
                self._asking = action
            elif action.name == key:
                self._carry_out(action)

    def _carry_out(self, action: Key) -> None:
        application = self.application
        if action.name == _EDIT:
            application.key_processor.empty_queue()
            application.exit(result=action)
        elif action.writes:
            self._is_working = True
            application.key_processor.key_buffer.clear()  # The library would draw the key.
            application.render_counter += 1  # The library keeps the text of one count.
            application.renderer.render(application, application.layout)
            action.run()
            self._is_working = False
            self._drop_early_keys()
        else:
            action.run()
        self._scrolled = 0

    def _drop_early_keys(self) -> None:
        """Drops the keys pressed meanwhile, which would decide on findings that nobody has seen."""
        application = self.application
        early = [*application.key_processor.empty_queue(), *application.input.read_keys()]
        if any(press.key in _QUITTING for press in early):
            self._quit()

    def _draw(self) -> StyleAndTextTuples:
        """Returns the whole screen. The keys are always shown, and the page gets the rest."""
        height, columns = self.application.output.get_size()
        width = min(columns - 2, _WIDEST_TEXT)
        footer = self._footer(width)
        room = height - len(footer) - 2  # The bar and the rule take a line each.
        page = self._page(width)
        heading, body = [[], *page.heading, []], page.body
        if room - len(heading) < _FEWEST_ROWS_OF_FINDINGS:
            heading, body = [], [*page.heading, [], *body]
        self._rows = max(room - len(heading), 1)
        self._scrolled = max(min(self._scrolled, len(body) - self._rows), 0)
        body = body[self._scrolled :]
        below = len(body) - self._rows
        more = f" ↓ {counted(below, 'more line')} ──" if below > 0 else ""
        shown = [*heading, *body[: self._rows], *[[] for _ in range(-below)]]
        lines = [
            [("class:bar", _NAME + f"{self._progress()} ".rjust(columns - len(_NAME)))],
            *([("", " "), *line] for line in shown),
            [("class:dim", more.rjust(columns, "─"))],
            *([("", " "), *line] for line in footer),
        ]
        pieces = [piece for line in lines[-height:] for piece in (*line, ("", "\n"))]
        return [*pieces[:-1]]

    def _page(self, width: int) -> Page:
        """Returns the page. It is kept, so that scrolling does not wrap a long group anew."""
        if self._shows_help:
            return help_page(width)
        agenda = self._session.agenda
        if self._drawn is None or self._drawn[0] != (agenda, width):
            self._drawn = (agenda, width), agenda_page(agenda, width)
        return self._drawn[1]

    def _progress(self) -> str:
        session = self._session
        left = f"{counted(len(session.view), 'finding')} left"
        skipped = len(session.agenda.view) - len(session.agenda.unskipped)
        return f"{left}, {skipped} skipped" if skipped else left

    def _footer(self, width: int) -> list[Line]:
        """Returns the message about the last key, and what each key does now."""
        message = self._session.message
        if self._is_working:
            message = Message("Writing, and checking again…")
        deciding = [(key.name, key.label) for key in _deciding_keys(self._session)]
        moving = [(key.name, key.label) for key in _moving_keys(self._session)]
        rows = [deciding, [*moving, ("?", "help"), ("q", "quit")]]
        if self._shows_help:
            rows = [[("q", "back")]]
        elif self._asking:
            message, rows = Message(self._asking.question, True), [[("y", "yes"), ("n", "no")]]
        style = "class:trouble" if message.is_trouble else "class:done"
        lines = wrapped([(style, printable(message.text))], width)[:_MOST_LINES_OF_A_MESSAGE]
        for row in filter(None, rows):
            hints = []
            for name, label in row:
                hints += [("class:key", name), ("", f" {label}".replace(" ", NO_BREAK) + "   ")]
            lines += wrapped(hints, width)
        return lines
