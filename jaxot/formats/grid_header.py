"""Which column of a grid of tableaux holds what."""

import re
from typing import NamedTuple

from jaxot.formats.numbers import read_mark
from jaxot.formats.source import Row, Source
from jaxot.model.parts import check_constraints

_FREQUENCY = re.compile(
    r"(?i)(|freq|frequency|frequencies|p|prob|probability|counts?|n|tokens|weight|winners?"
    r"|optimal|optimum|obs|observed)\.?"
)
_HIDDEN = re.compile(r"(?i)hidden( structure)?|hr")
_ROLES = [
    re.compile(r"(?i)inputs?|ur|underlying( form)?"),
    re.compile(r"(?i)outputs?|sr|surface( form)?|candidates?"),
    re.compile(r"(?i)freq|frequency|frequencies|probability"),
    _HIDDEN,
]
_REMARKS = re.compile(r"(?i)notes?|remarks?|comments?|gloss")


class Columns(NamedTuple):
    frequency: int
    hidden: int | None
    marks: list[int]
    names: list[str]
    full_names: list[str]


def in_usual_order(rows: list[Row]) -> list[Row]:
    """Move columns whose headings tell their role to its usual place, and drop remarks."""
    for header in rows[:10]:
        headings = dict(enumerate(header.cells))
        base, output, frequency, hidden = (
            next((column for column, text in headings.items() if role.fullmatch(text)), None)
            for role in _ROLES
        )
        remarks = {column for column, text in headings.items() if _REMARKS.fullmatch(text)}
        named = base is not None and output is not None
        if len(headings) < 4 or not (named or not any(header.cells[:2])):
            continue
        order = [base, output, frequency] if named else [0, 1, frequency]
        order = [*dict.fromkeys(column for column in order if column is not None)]
        if frequency is not None and hidden is not None:
            order.append(hidden)
        order += sorted(set(range(len(headings))) - remarks - set(order))
        if order != list(headings):
            return [Row(r.line, [*map(r.cell, order), *r.cells[len(headings) :]]) for r in rows]
        break
    return rows


def read_header(source: Source, rows: list[Row]) -> tuple[Columns, list[Row]]:
    wide = [position for position, row in enumerate(rows) if any(row.cells[3:])]
    if not wide:
        raise source.error(
            None,
            "no tableaux found. Expected columns for the input, the candidate, its frequency and "
            "each constraint, separated by tabs, commas or semicolons.",
        )
    # A title can spill over several cells too, but has no frequency heading in the third.
    fitting = (p for p in wide[:10] if _is_special(rows[p].cell(2)) and not _holds_marks(rows[p]))
    position = next(fitting, wide[0])
    header, body = rows[position], rows[position + 1 :]
    if marked := [row for row in rows[: position + 1] if row.cell(1) and _holds_marks(row)]:
        raise source.error(
            marked[0].line, "the constraints' names must stand above the first marks."
        )
    if not _is_special(header.cell(2)):
        raise source.error(
            header.line,
            f'the third column is for frequencies, but is headed "{header.cell(2)}". Head it '
            "Frequency or nothing; if that is a constraint, put an empty column before it.",
        )
    hidden = next((column for column in (2, 3) if _HIDDEN.fullmatch(header.cell(column))), None)
    frequency = 3 if hidden == 2 else 2
    if not _FREQUENCY.fullmatch(header.cell(frequency)):
        raise source.error(
            header.line, "a column of frequencies must stand beside the hidden forms."
        )
    short = header
    if (
        body
        and all(body[0].cell(i) in ("", header.cell(i)) for i in (0, 1))
        and not _holds_marks(body[0])
    ):
        short, body = body[0], body[1:]
    places = range(3 if hidden is None else 4, max(len(header.cells), len(short.cells)))
    marks = [column for column in places if header.cell(column) or short.cell(column)]
    names = [short.cell(column) or header.cell(column) for column in marks]
    full_names = [header.cell(column) or short.cell(column) for column in marks]
    for row, others in ((header, full_names), (short, names)):
        with source.at(row.line):
            check_constraints(others, full_names)
    if not body:
        raise source.error(short.line, "no tableaux follow the header.")
    return Columns(frequency, hidden, marks, names, full_names), body


def _is_special(heading: str) -> bool:
    return bool(_FREQUENCY.fullmatch(heading) or _HIDDEN.fullmatch(heading))


def _holds_marks(row: Row) -> bool:
    return any(row.cells[3:]) and all(read_mark(cell) is not None for cell in row.cells[3:])
