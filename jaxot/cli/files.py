"""Checking the files that a command is to write, before any work."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jaxot.base.errors import JaxotError
from jaxot.base.files import check_writable, file_and_part

PICTURES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Reads:
    """Marks an option that names an input file."""


@dataclass(frozen=True)
class Writes:
    """Marks an option that names an output file, with the endings that it may have."""

    endings: tuple[str, ...] = ()


def check_outputs(inputs: Iterable[str], outputs: Iterable[tuple[Path, Writes]]) -> None:
    """Refuse an output that has no format, cannot be written, or would destroy another file."""
    taken = {os.path.realpath(file_and_part(each)[0]) for each in inputs}
    for path, writes in outputs:
        if writes.endings and path.suffix.lower() not in writes.endings:
            raise JaxotError(f"{path} must end in one of {', '.join(writes.endings)}.")
        if os.path.realpath(path) in taken:
            raise JaxotError(
                f"{path} is already read or written by this command. Use another name."
            )
        taken.add(os.path.realpath(path))
        check_writable(path)
