"""Saying what long work is doing. Work only logs it; a thread shows it, if asked to."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Iterator

_log = logging.getLogger("jaxot.progress")


def task(text: str) -> None:
    """How far the whole job is."""
    _log.info(text)


def detail(text: str) -> None:
    """How far its current part is."""
    _log.debug(text)


class _Latest(logging.Handler):
    task = detail = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            self.task, self.detail = record.getMessage(), ""
        else:
            self.detail = record.getMessage()


@contextlib.contextmanager
def show_progress(delay: float = 2.0) -> Iterator[None]:
    """Show progress on standard error while the block runs, once it has taken `delay` seconds."""
    finished, started, stream = threading.Event(), time.monotonic(), sys.stderr
    latest, in_place = _Latest(), stream.isatty()

    def show() -> None:
        pause, width = delay, 0
        while not finished.wait(pause):
            doing = ", ".join(filter(None, [latest.task, latest.detail])) or "working"
            line = f"{time.monotonic() - started:.0f} s, {doing}"
            width = max(width, len(line))
            stream.write(f"{line:{width}}\r" if in_place else f"jaxot: {line}\n")
            stream.flush()
            pause = 0.25 if in_place else min(60, 2 * pause)
        if in_place and width:
            stream.write(" " * width + "\r")

    level, propagates = _log.level, _log.propagate
    _log.addHandler(latest)
    _log.setLevel(logging.DEBUG)
    _log.propagate = False
    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        _log.removeHandler(latest)
        _log.setLevel(level)
        _log.propagate = propagates
