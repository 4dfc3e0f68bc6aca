"""Rows that declare what OTSoft's layout cannot say: `[faithfulness]` and `[fixed]`."""

import re
from collections.abc import Container, Mapping

from jaxot.formats.numbers import read_sign
from jaxot.formats.source import Row, Source
from jaxot.model.hierarchy import fixed_pairs
from jaxot.model.system import System

FAITHFULNESS, FIXED, WEIGHT = "[faithfulness]", "[fixed]", "[weight]"
_MARKERS = {
    spelled
    for marker in (FAITHFULNESS, FIXED)
    for spelled in (marker, marker.title(), marker.upper())
}
_KIND = re.compile(r"(?i)(?P<faithfulness>f|faith|faithfulness)|m|mark|markedness")


def is_declaration(row: Row) -> bool:
    return not _MARKERS.isdisjoint(row.cells)


def declared(
    source: Source,
    rows: list[Row],
    system: System,
    names: Mapping[int, str],
    unused: Container[int],
) -> System:
    """The system with these declarations. `names` has the constraints by their columns.

    Cells in the `unused` columns are remarks.
    """
    faithfulness, fixed = [], []
    for row in rows:
        kind = next(cell for cell in row.cells if cell in _MARKERS)
        filled = [
            (k, cell)
            for k, cell in enumerate(row.cells)
            if cell not in ("", kind) and k not in unused
        ]
        with source.at(row.line):
            if kind.lower() == FIXED:
                fixed += (pair for _, text in filled for pair in fixed_pairs(text))
                system.partial_order(fixed)
                continue
        for column, cell in filled:
            if column not in names:
                raise source.error(row.line, f'"{cell}" stands under no constraint.')
            word = _KIND.fullmatch(cell)
            if (is_faithfulness := bool(word["faithfulness"]) if word else read_sign(cell)) is None:
                raise source.error(
                    row.line, f'"{cell}" under {names[column]} is unclear. Put 1 for faithfulness.'
                )
            if is_faithfulness:
                faithfulness.append(names[column])
    return system.replace(faithfulness=faithfulness, fixed=fixed) if rows else system
