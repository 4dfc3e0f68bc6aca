"""Tableaux that each have a header of their own, as in print, made into one table."""

import re

from jaxot.base.text import listed
from jaxot.formats.numbers import HANDS, is_comparison, is_number
from jaxot.formats.source import Row, Source
from jaxot.formats.tables.columns import Table
from jaxot.formats.tables.headings import FORMS, word_for

_CORNER = re.compile(r"(?is)(?:input:?\s*)?(/.+/|\|.+\|)|input:\s*(.+)")
_CAPTION = re.compile(r"(?i)\([0-9]+[a-z]?\).*|(tableau|table|note)\b[ :].*")
_LETTER = re.compile(rf"^(?P<hand>[{HANDS}→]?)\s*\(?(?:[a-z]|[ivx]+)[.)]\s+")


def with_one_header(
    source: Source, header: Row, abbreviations: Row | None, body: list[Row]
) -> tuple[Row, list[Row], bool]:
    """The header and the body without later headers, and whether inputs stood in their corners.

    Such inputs get a column of their own, after all others.
    """
    sections = _sections(source, header, abbreviations, body)
    body = [row for _, rows in sections for row in rows]
    candidates = _lone_column_of_forms(source, header, body, is_repeated=len(sections) > 1)
    if candidates is None:
        return header, body, False
    width, rows = max(len(row.cells) for row in (header, *body)), []

    def extended(row: Row, candidate: str, base: str) -> Row:
        cells = [*map(row.cell, range(width)), base]
        cells[candidates] = candidate
        return Row(row.line, cells)

    for own, section in sections:
        if not (corner := _corner(own, candidates)):
            raise source.error(own.line, "this header has no input in its corner.")
        rows.append(extended(Row(own.line, []), "", corner))
        rows += [extended(r, _LETTER.sub(r"\g<hand>", r.cell(candidates)), "") for r in section]
    names = Row(header.line, [*[""] * candidates, *header.cells[candidates:]])
    source.reading.remark("Each tableau's input is taken from the corner of its header.")
    return extended(names, "candidate", "input"), rows, True


def has_corner(row: Row) -> bool:
    """An input, followed by names alone."""
    first, *others = filter(None, row.cells)
    return bool(_CORNER.fullmatch(first) and len(others) > 1) and not any(map(is_number, others))


def names_constraint(header: Row, column: int) -> bool:
    """For the second column, which may hold the corner or head the candidates."""
    cell = header.cell(column)
    return bool(
        header.cell(0) and cell and not (_CORNER.fullmatch(cell) or word_for(cell) in FORMS)
    )


def is_caption(row: Row, above: Row) -> bool:
    """Words on their own, which are set off by a blank row or numbered as an example."""
    text, *others = filter(None, row.cells)
    is_set_off = row.line > above.line + 1 and text.count(" ") > 1
    return not others and bool(is_set_off or _CAPTION.fullmatch(text))


def _sections(
    source: Source, header: Row, abbreviations: Row | None, body: list[Row]
) -> list[tuple[Row, list[Row]]]:
    """Each header with its rows, whose marks are put in the order of the first header."""
    names = {c for c in header.cells[1:] if c and not (word_for(c) in FORMS or is_comparison(c))}
    sections, order, has_corners = [(header, [])], None, has_corner(header)
    width = max(len(row.cells) for row in body)
    for row in body:
        if abbreviations and row.cells == abbreviations.cells:
            continue
        may_be_header = not names.isdisjoint(row.cells) or (has_corners and has_corner(row))
        if not (may_be_header and _is_header(row, header, names)):
            sections[-1][1].append(Row(row.line, [*map(row.cell, order)]) if order else row)
        else:
            above = sections[-1][1]
            while len(above) > 1 and is_caption(above[-1], above[-2]):
                above.pop()
            sections.append((row, []))
            order = _order(source, row, header, width)
    return sections


def _is_header(row: Row, header: Row, names: set[str]) -> bool:
    """A form may be spelled like a constraint, but then marks follow it."""
    under = [row.cell(k) for k, name in enumerate(header.cells) if k and name in names]
    is_like = 2 * len(names.intersection(under)) >= len(names) or under[-1] in names
    is_like = is_like or (has_corner(header) and has_corner(row))
    return is_like and not any(map(is_number, filter(None, under)))


def _order(source: Source, own: Row, first: Row, width: int) -> list[int] | None:
    """For each column of the first header, that of this one; None if they are the same."""
    places = {name: k for k, name in enumerate(own.cells) if name}
    start = 1 if names_constraint(first, 1) and has_corner(first) else 2
    width = max(width, len(first.cells))
    if not (moved := [k for k in range(start, width) if first.cell(k) != own.cell(k)]):
        return None
    if start == 2 and first.cell(1) != own.cell(1) and first.cell(1) in places:
        moved.append(1)
    ours, theirs = ({row.cell(k) for k in moved} - {""} for row in (own, first))
    if ours != theirs or not all(own.cell(k) and first.cell(k) for k in moved if k > 1):
        raise source.error(
            own.line,
            f"this header differs from the first in {listed(sorted(ours ^ theirs or ours))}. Every "
            "tableau needs the same constraints, as its marks for a missing one are unknown.",
        )
    return [places.get(first.cell(k), k) if k in moved else k for k in range(width)]


def _lone_column_of_forms(
    source: Source, header: Row, body: list[Row], *, is_repeated: bool
) -> int | None:
    """The candidates' position, if the body has no inputs beside them."""
    if sum(word_for(cell) in FORMS for cell in header.cells) > 1 or not any(header.cells[:3]):
        return None
    leading = Table(source, header, [Row(r.line, r.cells[:3]) for r in body[:1000]], {}).columns[:3]
    forms = [c for c in leading if c.is_text and not (c.has_lettering or c.has_signs)]
    if has_corner(header):
        forms = [c for c in forms if not c.heading or _CORNER.fullmatch(c.heading) or c.word]
    if len(forms) != 1 or forms[0].position > 2 or any(c.has_comparisons for c in leading):
        return None
    position = forms[0].position
    corner = next(filter(None, header.cells[: position + 1]), "")
    has_both_forms = body[0].cells[0] and all(row.cell(1) for row in body) and not header.cell(1)
    is_plain_corner = corner and not word_for(corner) and (is_repeated or not has_both_forms)
    return position if _CORNER.fullmatch(corner) or is_plain_corner else None


def _corner(header: Row, candidates: int) -> str:
    """The last cell before the constraints, so that `(12)` may stand before it."""
    corner = next(filter(None, reversed(header.cells[: candidates + 1])), "")
    marked = _CORNER.fullmatch(corner)
    corner = (marked[1] or marked[2]) if marked else corner
    return corner[1:-1] if re.fullmatch(r"/[^/]+/", corner) else corner
