"""Tableaux as a grid: the layouts of OTSoft, OT-Help, SPOT, maxent.ot, hgR and Prickett.

All have an input, an output and a frequency column, then the marks. Some add a column of hidden
structures, and some a second header row of abbreviations.
"""

import itertools
from typing import NamedTuple

from jaxot.formats.grid_header import (
    Columns,
    in_usual_order,
    read_header,
)
from jaxot.formats.numbers import MARKS_ADVICE, read_frequencies, read_mark
from jaxot.formats.overt import OvertForms
from jaxot.formats.source import Row, Source
from jaxot.model.parts import Candidate, Evidence, Tableau
from jaxot.model.system import System


class _Entry(NamedTuple):
    line: int
    label: str
    overt: str
    frequency: str
    marks: list[int]


def read_grid(source: Source, overt: OvertForms) -> System:
    grid = source.grid()
    rows = [*itertools.takewhile(lambda row: row.cell(0).lower() != "[end of tableaux]", grid)]
    columns, body = read_header(source, in_usual_order(rows))
    if len(rows) == len(grid):
        _check_not_cut_off(source, body, columns)
    blocks = [
        (block[0], _read_entries(source, block, columns, overt)) for block in _blocks(source, body)
    ]
    cells = [(entry.line, entry.frequency) for _, entries in blocks for entry in entries]
    values, hidden = read_frequencies(source, cells), columns.hidden is not None
    tableaux = []
    for first, entries in blocks:
        frequencies = [values[entry.frequency] for entry in entries]
        if hidden:
            frequencies = _once_per_form(source, entries, frequencies)
        pairs = zip(entries, frequencies, strict=True)
        candidates = [Candidate(e.label, e.marks, e.overt, frequency) for e, frequency in pairs]
        tableaux.append(Tableau(first.cells[0], candidates))
    evidence = Evidence.INPUT_AND_OVERT if hidden else Evidence.PAIRS
    with source.at(None):
        return System(
            columns.names,
            tableaux,
            full_names=columns.full_names,
            evidence=evidence,
            name=source.name,
        )


def _check_not_cut_off(source: Source, body: list[Row], columns: Columns) -> None:
    """A short last row is normal only where other rows leave out their last cells too."""
    *others, last = [row for row in body if any(row.cells[2:]) or row is body[-1]]
    end = columns.marks[-1]
    if source.is_workbook or not others or last.cell(end):
        return
    unfinished = not source.text.endswith("\n")
    zeros_written = all(row.cell(end) for row in others if len(row.cells) > 3) and any(
        row.cell(end) == "0" for row in others
    )
    short = len(last.cells) <= end and all(len(row.cells) > end for row in others)
    if (short and (unfinished or zeros_written)) or (
        unfinished and zeros_written and any(last.cells[3:])
    ):
        raise source.error(
            last.line,
            f"the last row stops before {columns.names[-1]}, unlike the others. If the file was "
            "not cut off, fill the row up with 0s.",
        )


def _blocks(source: Source, body: list[Row]) -> list[list[Row]]:
    """The rows of each tableau. Its input stands on the first row, or on every row."""
    if not body[0].cells[0]:
        raise source.error(body[0].line, "the first tableau has no input in the first column.")
    blocks = [[body[0]]]
    for previous, row in itertools.pairwise(body):
        if row.cells[0] and row.cells[0] != previous.cells[0]:
            blocks.append([])
        blocks[-1].append(row)
    for block in blocks:
        rows = [(row.cells[:2], row.cells[3:]) for row in block]
        again = rows.index(rows[0], 1) if rows[0] in rows[1:] else 0
        if again > 1 and rows[again : 2 * again] == rows[:again]:
            raise source.error(
                block[again].line,
                f"the rows of /{block[0].cells[0]}/ start over here, so this could be one tableau "
                "or two. Write each input on the first row of its tableau only.",
            )
    return blocks


def _read_entries(
    source: Source, block: list[Row], columns: Columns, overt: OvertForms
) -> list[_Entry]:
    entries, base, output, frequency = [], block[0].cells[0], "", ""
    width = max(columns.marks) + 1
    unnamed = sorted(set(range(columns.marks[0], width)).difference(columns.marks))
    first_mark = 3 if columns.hidden is None else 4
    unnamed += range(first_mark, columns.marks[0])
    for row in block:
        cells = row.cells + [""] * (width - len(row.cells))
        label = cells[columns.hidden or 1]
        if columns.hidden and not cells[1]:
            frequency = cells[columns.frequency] or frequency
        else:
            output, frequency = cells[1], cells[columns.frequency]
        if not label:
            if any(cells[2 if columns.hidden is None else 4 :]):
                raise source.error(row.line, f"a row of /{base}/ has numbers but no candidate.")
            continue
        if stray := [cell for cell in [*(cells[i] for i in unnamed), *cells[width:]] if cell]:
            raise source.error(
                row.line, f'candidate [{label}] of /{base}/ has "{stray[0]}" under no constraint.'
            )
        marks = [read_mark(cells[column]) for column in columns.marks]
        if None in marks:
            bad = marks.index(None)
            raise source.error(
                row.line,
                f'candidate [{label}] of /{base}/ has "{cells[columns.marks[bad]]}" under '
                f"{columns.names[bad]}. {MARKS_ADVICE}; leave the cell empty for none.",
            )
        if not output:
            raise source.error(row.line, f"candidate [{label}] of /{base}/ has no overt form.")
        with source.at(row.line):
            form = output if columns.hidden else overt(label)
        entries.append(_Entry(row.line, label, form, frequency, marks))  # pyright: ignore[reportArgumentType]
    if not entries:
        raise source.error(block[0].line, f"the input /{base}/ has no candidates.")
    forms = {entry.overt for entry in entries}
    for row in block if columns.hidden else ():
        if row.cell(1) and row.cell(1) not in forms:
            raise source.error(row.line, f"[{row.cell(1)}] of /{base}/ has no hidden structure.")
    return entries


def _once_per_form(source: Source, entries: list[_Entry], values: list[float]) -> list[float]:
    """An overt form's frequency is repeated on its parses; keep it on the first alone."""
    stated: dict[str, float] = {}
    for entry, value in zip(entries, values, strict=True):
        if entry.frequency and stated.setdefault(entry.overt, value) != value:
            raise source.error(
                entry.line,
                f"[{entry.overt}] has the frequency {entry.frequency} here and "
                f"{stated[entry.overt]:g} above. All parses of an overt form share its frequency.",
            )
    return [stated.pop(entry.overt, 0) for entry in entries]
