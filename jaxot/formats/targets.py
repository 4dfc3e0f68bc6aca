"""Targets from a file, whichever kind it is."""

from collections.abc import Mapping
from pathlib import Path

from jaxot.base.files import PathLike
from jaxot.formats.matching import Matcher
from jaxot.formats.praat import jarosz, objects
from jaxot.formats.source import Source
from jaxot.formats.tables.targets import read_targets
from jaxot.model.system import System
from jaxot.model.target import Target


def load_targets(
    path: PathLike, system: System, *, columns: Mapping[str, str] | None = None
) -> dict[str, Target]:
    """The targets in a file, by name. A single one is named after its file.

    `columns` gives roles to a table's columns, by heading or by number.
    """
    source = Source(path)
    targets = targets_in(source, system, columns or {})
    source.reading.tell()
    return targets


def targets_in(source: Source, system: System, columns: Mapping[str, str]) -> dict[str, Target]:
    matcher, stem = Matcher(source, system), Path(source.name).stem
    if pairs := jarosz.read_pairs(source):
        found = {stem: matcher.target(stem, pairs, overt_only=True)}
    elif objects.is_praat(source):
        found = objects.targets_in(matcher)
    else:
        return read_targets(matcher, columns)
    source.require_no_columns(columns)
    return found
