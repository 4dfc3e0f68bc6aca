"""Finding the parts of a sheet of tableaux: its header, its special rows, and its body."""

import itertools
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from jaxot.formats.numbers import is_comparison, is_number
from jaxot.formats.source import Row, Source
from jaxot.formats.tables import textbook
from jaxot.formats.tables.columns import Table
from jaxot.formats.tables.declarations import is_declaration
from jaxot.formats.tables.headings import FORMS, NAMING, Word, word_for
from jaxot.formats.tables.roles import NO_TABLEAUX

_MOST_TITLES = 50
_COMBINED = re.compile(r"[0-9*!]+ ?[WL]|[WL] ?[0-9*!]+")
_TOTALS = re.compile(r"(?i:(grand )?totals?):?|(Sum|SUM):?")
_WEIGHTS = re.compile(r"(?i)(constraint )?(weights?|ranking values?)\s*[:=]?")


class Sheet(NamedTuple):
    table: Table
    weights: Row | None
    """The row of the constraints' weights in a table of results."""
    declarations: list[Row]
    is_textbook: bool
    may_be_cut_off: bool


def find_sheet(source: Source, grid: list[Row], chosen: Mapping[str, str]) -> Sheet:
    rows = [*itertools.takewhile(lambda row: row.cells[0].lower() != "[end of tableaux]", grid)]
    declarations = list(filter(is_declaration, rows))
    has_end = len(rows) < len(grid) or rows[-1] in declarations
    rows = [row for row in rows if row not in declarations] if declarations else rows
    position = _header_position(source, rows, chosen)
    if position and any(map(is_number, filter(None, rows[position].cells[3:]))):
        position -= bool(_names_in(rows[position - 1]))  # It is the row of weights.
    header, body, abbreviations, weights = rows[position], rows[position + 1 :], None, None
    header = _over_row_names(header, body)
    body = _without_letters(source, header, body)
    if position and _says_weights(rows[position - 1]):
        weights = rows[position - 1]
    while body:
        if not abbreviations and _names_again(header, body[0]):
            abbreviations = body.pop(0)
            # A MaxEnt sheet has its weights in this row, and then the names of its sums.
            if any(map(is_number, filter(None, abbreviations.cells))):
                weights = _only(abbreviations, is_number)
                abbreviations = _only(abbreviations, lambda cell: not is_number(cell))
        elif not weights and (_says_weights(body[0]) or _has_only_numbers(header, body[0])):
            weights = body.pop(0)
        else:
            break
    while len(body) > 1 and textbook.is_caption(body[-1], body[-2]):
        source.reading.remark(f"The note in {source.place(body.pop().line)} is skipped.")
    if not weights and body and _says_weights(body[-1]):
        weights = body.pop()
    if body and _gives_totals(body[-1]):
        source.reading.remark(f"The totals in {source.place(body.pop().line)} are not used.")
    if not body:
        raise source.error((abbreviations or header).line, "no tableaux follow the header.")
    if weights:
        source.reading.remark(f"The weights in {source.place(weights.line)} are not used.")
    header, body, is_textbook = textbook.with_one_header(source, header, abbreviations, body)
    table = Table(source, header, body, chosen, abbreviations)
    may_be_cut_off = not (has_end or is_textbook or source.is_workbook)
    return Sheet(table, weights, declarations, is_textbook, may_be_cut_off)


def _only(row: Row, keep: Callable[[str], bool]) -> Row:
    return Row(row.line, [cell if keep(cell) else "" for cell in row.cells])


def _over_row_names(header: Row, body: list[Row]) -> Row:
    """R writes no heading over its column of row numbers."""
    is_short = all(len(row.cells) == len(header.cells) + 1 for row in body)
    are_numbered = [row.cells[0] for row in body[:9]] == list("123456789")[: len(body)]
    return Row(header.line, ("", *header.cells)) if body and is_short and are_numbered else header


def _without_letters(source: Source, header: Row, body: list[Row]) -> list[Row]:
    """A combination tableau has W and L beside its marks, and a row for the winner."""
    if {word_for(cell) for cell in header.cells} & {Word.LOSER, Word.PAIR}:
        return body
    if not any(map(_COMBINED.fullmatch, {cell for row in body[:100] for cell in row.cells[2:]})):
        return body
    source.reading.remark("The W and L beside the marks are not used.")
    start = 1 if textbook.names_constraint(header, 1) else 2

    def marks(cell: str) -> str:
        return (
            re.sub("[WL]", "", cell).strip() if cell == "L" or _COMBINED.fullmatch(cell) else cell
        )

    return [Row(row.line, [*row.cells[:start], *map(marks, row.cells[start:])]) for row in body]


def _header_position(source: Source, rows: list[Row], chosen: Mapping[str, str]) -> int:
    """A title can spill over several cells too. A header is wider, and starts like one."""

    def starts_like_header(row: Row) -> bool:
        words = sum(word_for(cell) in NAMING or cell in chosen for cell in row.cells if cell)
        return words >= 2 or not row.cell(1) or (words == 1 and len(row.cells) > 3)

    widths = [_names_in(row) for row in rows[:_MOST_TITLES]]
    # Rows under the first marks are no header, however many words they have.
    first_marks = next((k for k, row in enumerate(rows[:_MOST_TITLES]) if _holds_marks(row)), None)
    widths = widths[:first_marks]
    if not any(widths):
        if first_marks is None:
            raise source.error(None, NO_TABLEAUX)
        line = rows[first_marks].line
        raise source.error(line, "the constraints' names must stand above the first marks.")
    wide = [k for k, width in enumerate(widths) if 2 * width >= max(widths)]
    if cornered := [k for k, width in enumerate(widths) if width and textbook.has_corner(rows[k])]:
        return min(cornered[0], next((k for k in wide if starts_like_header(rows[k])), len(rows)))
    return next((k for k in wide if starts_like_header(rows[k])), widths.index(max(widths)))


def _names_in(row: Row) -> int:
    names = [cell for cell in row.cells[2:] if cell and not is_number(cell)]
    return len(names) or sum(word_for(cell) in NAMING for cell in row.cells) // 2


def _holds_marks(row: Row) -> bool:
    """Stars, or a candidate followed by nothing but numbers."""
    if any(cell.startswith("*") and is_number(cell) for cell in row.cells[1:]):
        return True
    numbers = list(filter(None, row.cells[2:]))
    has_candidate = row.cell(1) and not (is_number(row.cell(1)) or _WEIGHTS.fullmatch(row.cell(1)))
    return bool(has_candidate and any(row.cells[3:]) and all(map(is_number, numbers)))


def _names_again(header: Row, row: Row) -> bool:
    """OTSoft's second header row, of abbreviations."""
    # OTSoft ignores its header's first three cells, so anything may stand there.
    under = [row.cell(k) for k, cell in enumerate(header.cells) if cell and k > 2]
    if under and not any(header.cells[1:3]) and all(map(_is_name, under)):
        return True
    if any(
        row.cell(k) not in ("", header.cell(k)) and word_for(row.cell(k)) not in NAMING
        for k in (0, 1)
    ):
        return False
    names = [cell for k, cell in enumerate(row.cells) if cell and k > 1]
    is_data = all(map(is_comparison, names)) or (
        row.cell(1) != header.cell(1) and any(map(is_number, names))
    )
    return not is_data and _names_in(row) > sum(map(is_number, names))


def _is_name(cell: str) -> bool:
    return len(cell) > 1 and not (
        is_number(cell) or is_comparison(cell) or cell[0] in "#0123456789"
    )


def _says_weights(row: Row) -> bool:
    first, *others = filter(None, row.cells)
    return bool(_WEIGHTS.fullmatch(first) and others and all(map(is_number, others)))


def _gives_totals(row: Row) -> bool:
    first, *others = filter(None, row.cells)
    return bool(_TOTALS.fullmatch(first) and others and all(map(is_number, others)))


def _has_only_numbers(header: Row, row: Row) -> bool:
    """And neither an input nor a candidate, which might be numbered."""
    forms = [k for k, cell in enumerate(header.cells) if word_for(cell) in FORMS] or [0, 1]
    filled = [
        cell
        for k, cell in enumerate(row.cells)
        if cell and word_for(header.cell(k)) is not Word.REMARK
    ]
    labels = [cell for cell in map(row.cell, forms) if cell]
    return (
        labels in ([], ["w"])
        and all(is_number(c) for c in filled if [c] != labels)
        and len(filled) > len(labels)
    )
