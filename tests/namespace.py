"""A network namespace with nothing but loopback, for programs that would call home."""

import contextlib
import ctypes
import socket
import struct
import sys
from pathlib import Path

import pytest

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP_AND_RUNNING = 0x41


@contextlib.contextmanager
def loopback_only():
    """Moves this thread in; the sockets, threads and processes that it then starts follow."""
    if sys.platform != "linux":
        pytest.skip("network namespaces need Linux")
    import fcntl

    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as outside:
        if libc.unshare(CLONE_NEWNET):
            pytest.skip("making a network namespace needs root")
        try:
            with socket.socket() as control:
                fcntl.ioctl(
                    control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP_AND_RUNNING)
                )
            assert_offline()
            yield
        finally:
            assert libc.setns(outside.fileno(), CLONE_NEWNET) == 0


def assert_offline():
    routes = Path("/proc/thread-self/net/route").read_text().splitlines()[1:]
    assert not routes, "this program runs only under the `offline` fixture"
