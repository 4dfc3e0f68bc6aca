"""Ending soon after Ctrl-C, even in the middle of a compilation or of a library's long loop."""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator

INTERRUPTED = 130
_GRACE = 1.0
"""Seconds in which the command can stop by itself, and tidy up."""


@contextlib.contextmanager
def ending_promptly() -> Iterator[None]:
    """Python acts on a signal only between calls, but tells a socket of it at once."""
    listening, ringing = socket.socketpair()
    ringing.setblocking(False)
    before = signal.set_wakeup_fd(ringing.fileno())
    threading.Thread(target=_watch, args=[listening], daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        ringing.close()


def _watch(listening: socket.socket) -> None:
    with listening:
        while number := listening.recv(1):
            if number[0] == signal.SIGINT:
                time.sleep(_GRACE)
                _end_with_helpers()


def _end_with_helpers() -> None:
    import psutil

    for helper in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            helper.kill()
    os._exit(INTERRUPTED)
