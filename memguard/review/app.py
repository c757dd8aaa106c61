"""Shows the screen and reads keys, with prompt_toolkit."""

import asyncio
import contextlib
import io
import signal
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from prompt_toolkit.application import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.styles import Style

from memguard.display.quoting import counted, printable
from memguard.review.agenda import Agenda, By, Place
from memguard.review.layout import Hint, Page, lay_out, text_width
from memguard.review.pages import agenda_page, help_page
from memguard.review.session import EDITED, Message, Session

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


class Takes(Enum):
    """What a key needs."""

    NO_TIME = auto()
    A_WHILE = auto()
    THE_TERMINAL = auto()


class Key(NamedTuple):
    """What a key does on the present screen. The hints come from the same list."""

    name: str
    label: str
    run: Callable[[], None]
    takes: Takes = Takes.NO_TIME
    question: str = ""  # It has to be answered with yes first.


def _deciding_keys(place: Place | None, session: Session) -> list[Key]:
    """Returns the keys that change files."""
    if place is None:
        return []
    keys = []
    for choice in session.choices(place.group):
        run = partial(session.decide, choice)
        keys.append(Key(choice.key, choice.label, run, Takes.A_WHILE, choice.question))
    if place.group.by is not By.FIXABLE:
        first = place.group.in_reading_order[0]
        label = "edit" if len(place.group.findings) == 1 else "edit the first"
        keys.append(Key("e", label, partial(session.edit, first), Takes.THE_TERMINAL))
    return keys


def _moving_keys(place: Place | None, session: Session) -> list[Key]:
    """Returns the keys that lead to another screen."""
    agenda = session.agenda
    keys = []
    if place:
        if by := place.group.splits_by:
            keys.append(_going(session, "enter", _STEPS[by], agenda.stepping_in(place, by)))
        if place.outer:
            keys.append(_going(session, "←", "back", agenda.stepping_out(place)))
        keys.append(Key("s", "skip", partial(session.skip, place.group)))
    elif session.view:
        keys.append(_going(session, "enter", "see them again", agenda.starting_over()))
    if session.decisions:
        last = session.decisions[-1]
        takes = Takes.A_WHILE if last.edits else Takes.NO_TIME
        question = "Throw away what you typed in the editor?" if last.outcome == EDITED else ""
        keys.append(Key("u", "undo", session.undo, takes, question))
    return keys


def _going(session: Session, key: str, label: str, agenda: Agenda) -> Key:
    def go() -> None:
        session.agenda = agenda
        session.message = Message()

    return Key(key, label, go)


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
        loop: asyncio.AbstractEventLoop | None = self.application.loop
        if loop:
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
        place = self._session.agenda.place()
        for action in (*_deciding_keys(place, self._session), *_moving_keys(place, self._session)):
            if action.name == key and action.question:
                self._asking = action
            elif action.name == key:
                self._carry_out(action)

    def _carry_out(self, action: Key) -> None:
        application = self.application
        if action.takes is Takes.THE_TERMINAL:
            application.key_processor.empty_queue()
            application.exit(result=action)
        elif action.takes is Takes.A_WHILE:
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
        size = self.application.output.get_size()
        text, is_trouble = self._message()
        laid_out = lay_out(
            self._page(text_width(size.columns)),
            self._progress(),
            ("class:trouble" if is_trouble else "class:done", printable(text)),
            self._hints(),
            self._scrolled,
            size,
        )
        self._scrolled, self._rows = laid_out.scrolled, laid_out.rows
        pieces: StyleAndTextTuples = []
        for line in laid_out.lines:
            pieces += [*line, ("", "\n")]
        return pieces[:-1]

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

    def _message(self) -> Message:
        if self._is_working:
            return Message("Writing, and checking again…")
        if self._asking:
            return Message(self._asking.question, is_trouble=True)
        return self._session.message

    def _hints(self) -> list[list[Hint]]:
        if self._shows_help:
            return [[Hint("q", "back")]]
        if self._asking:
            return [[Hint("y", "yes"), Hint("n", "no")]]
        place = self._session.agenda.place()
        deciding = [
            Hint(action.name, action.label) for action in _deciding_keys(place, self._session)
        ]
        moving = [Hint(action.name, action.label) for action in _moving_keys(place, self._session)]
        return [deciding, [*moving, Hint("?", "help"), Hint("q", "quit")]]
