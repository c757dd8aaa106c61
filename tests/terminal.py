"""Runs memguard in a real pseudo-terminal, and shows what a user would see on it."""

import os
import sys
import time

import pexpect
import pyte

ENTER, LEFT, DOWN, END, CONTROL_C, CONTROL_D = "\r", "\x1b[D", "\x1b[B", "\x1b[F", "\x03", "\x04"
_WORKING = "Writing, and checking again"
_ENTER_THE_SCREEN, _LEAVE_THE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
_PATIENCE = 60  # seconds


class Terminal:
    def __init__(self, folder, *args, rows=24, columns=80, **variables):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.Stream(self.screen)
        self.output = ""  # All that was sent to the terminal, with its escape codes.
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "memguard", *args],
            cwd=folder,
            env=os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""} | variables,
            dimensions=(rows, columns),
            encoding="utf-8",
        )

    @property
    def lines(self):
        """pyte leaves the second cell of a wide character empty."""
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        buffer = self.screen.buffer
        return ["".join(buffer[row][column].data for column in columns).rstrip() for row in rows]

    @property
    def text(self):
        """The words on the screen, wherever its lines break."""
        return " ".join(" ".join(self.lines).split())

    def cells(self):
        return [cell for row in self.screen.buffer.values() for _, cell in sorted(row.items())]

    def wait_for(self, words):
        """Reads until the screen is at rest and shows these words."""
        deadline = time.monotonic() + _PATIENCE
        while self._read() or words not in self.text or _WORKING in self.text:
            is_over = self.process.flag_eof or time.monotonic() > deadline
            if is_over and words in self.text:
                break
            assert not is_over, f"{words!r} is not on the screen:\n" + "\n".join(self.lines)
        return self

    def press(self, keys, expected):
        self.process.send(keys)
        return self.wait_for(expected)

    def press_and_wait_for_a_change(self, keys):
        """Also waits for an editor, during which the screen of `review` is put away."""
        before, deadline = self.text, time.monotonic() + _PATIENCE
        self.process.send(keys)
        while self._read() or self.text == before or _WORKING in self.text or self._is_put_away():
            assert time.monotonic() < deadline, f"{keys!r} changed nothing"

    def _is_put_away(self):
        has_left = self.output.rfind(_LEAVE_THE_SCREEN) > self.output.rfind(_ENTER_THE_SCREEN)
        return has_left or not self.lines[-1]

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.process.setwinsize(rows, columns)

    def finish(self, keys="q"):
        """Returns the exit status, and what stays on the terminal."""
        self.process.send(keys)
        deadline = time.monotonic() + _PATIENCE
        while not self.process.flag_eof:
            assert time.monotonic() < deadline, "\n".join(self.lines)
            self._read()
        self.process.wait()
        return self.process.exitstatus, self.output.rpartition(_LEAVE_THE_SCREEN)[2]

    def _read(self):
        try:
            chunk = self.process.read_nonblocking(65536, timeout=0.05)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return False
        self.output += chunk
        self._stream.feed(chunk)
        return True
