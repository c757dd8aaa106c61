"""Table rows that a blank line has cut off their table are entries all the same."""

from tests.support import INDEX, STORE, store

HEAD = "| Note | What |\n|---|---|\n| [Oven](oven.md) | about oven |\n\n"
TRAY, PAN = "| [Tray](tray.md) | about tray |\n", "| [Pan](pan.md) | about pan |\n"


def test_the_row_of_a_deleted_note_is_dropped(wired):
    wired.commit(store("oven", "tray", "pan") | {INDEX: HEAD + TRAY + PAN})
    wired.commit({f"{STORE}/tray.md": None})
    assert wired.run("fix").status == 0
    assert wired.read(INDEX) == HEAD + PAN
