"""What each key does on the present screen. The hints at its foot come from the same list."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from memguard.review.agenda import Agenda, Place
from memguard.review.groups import By, how_to_split, parts_of
from memguard.review.session import EDITED, Message, Session

_STEPS = {By.FILE: "file by file", By.COMMIT: "commit by commit", By.FINDING: "one by one"}


class Takes(Enum):
    """What an action needs."""

    NO_TIME = auto()
    A_WHILE = auto()
    THE_TERMINAL = auto()


class Action(NamedTuple):
    key: str
    label: str
    run: Callable[[], None]
    takes: Takes = Takes.NO_TIME
    question: str = ""  # It has to be answered with yes first.


def deciding(place: Place | None, session: Session) -> list[Action]:
    """The actions that change files."""
    if place is None:
        return []
    actions = []
    for choice in session.choices(place.group):
        run = partial(session.decide, choice)
        actions.append(Action(choice.key, choice.label, run, Takes.A_WHILE, choice.question))
    if place.group.by is not By.FIXABLE:
        first = parts_of(place.group, By.FINDING)[0].findings[0]
        label = "edit" if len(place.group.findings) == 1 else "edit the first"
        actions.append(Action("e", label, partial(session.edit, first), Takes.THE_TERMINAL))
    return actions


def moving(place: Place | None, session: Session) -> list[Action]:
    """The actions that lead to another screen."""
    agenda = session.agenda
    actions = []
    if place:
        by = how_to_split(place.group)
        if by and place.group.by is not By.FIXABLE:
            actions.append(_going(session, "enter", _STEPS[by], agenda.stepping_in(place)))
        if place.outer:
            actions.append(_going(session, "←", "back", agenda.stepping_out(place)))
        actions.append(Action("s", "skip", partial(session.skip, place.group)))
    elif session.findings:
        actions.append(_going(session, "enter", "see them again", agenda.starting_over()))
    if session.decisions:
        last = session.decisions[-1]
        takes = Takes.A_WHILE if last.edits else Takes.NO_TIME
        question = "Throw away what you typed in the editor?" if last.outcome == EDITED else ""
        actions.append(Action("u", "undo", session.undo, takes, question))
    return actions


def _going(session: Session, key: str, label: str, agenda: Agenda) -> Action:
    def go() -> None:
        session.agenda = agenda
        session.message = Message()

    return Action(key, label, go)
