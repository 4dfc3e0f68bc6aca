"""One sheet of a workbook, as rows of text."""

import io
import unicodedata

from python_calamine import CalamineSheet, CalamineWorkbook

from jaxot.base.errors import JaxotError, unknown
from jaxot.formats.numbers import is_comparison, is_number
from jaxot.formats.survey import Survey, cell_name, check_extent, surveys


def sheet_rows(
    content: bytes, file: str, wanted: str | None
) -> tuple[str, list[list[str]], list[str]]:
    """The sheet's name, its rows, and its merged numbers.

    Without `wanted`, only one sheet may hold anything.
    """
    try:
        surveyed = surveys(content)
        for name, survey in surveyed.items():
            # An OpenDocument is loaded whole. Of the others, only the sheets asked for are.
            if survey.merged is not None or wanted in (None, name):
                check_extent(survey.rows, survey.columns, survey.cells)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _chosen(book, file, wanted)
        survey = surveyed.get(name, Survey())
        sheet = book.get_sheet_by_name(name, load_merged_cells=survey.merged is None)
    except (JaxotError, MemoryError):
        raise
    # A damaged archive can make its readers raise almost anything.
    except Exception as error:
        raise JaxotError(f"the workbook cannot be read ({error}).") from None
    if survey.unsaved:
        raise JaxotError(
            f"the formula in {cell_name(*survey.unsaved)} has no saved value. Open the workbook "
            "in a spreadsheet program, and save it again."
        )
    rows = _texts(sheet)
    merged = sheet.merged_cell_ranges if survey.merged is None else survey.merged
    spread = [f"{cell_name(*a)}:{cell_name(*b)}" for a, b in merged if _spread(rows, a, b)]
    return name, rows, spread


def _chosen(book: CalamineWorkbook, file: str, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted is not None:
        if wanted not in names:
            raise unknown("sheet", wanted, names)
        return wanted
    if len(names) == 1:
        return names[0]
    filled = [n for n in names if book.get_sheet_by_name(n, load_merged_cells=False).height]
    if len(filled) > 1:
        raise JaxotError(
            f"there are several sheets ({', '.join(filled)}). Choose one, as in "
            f"'{file}#{filled[0]}'."
        )
    if not filled:
        raise JaxotError("the file is empty.")
    return filled[0]


def _texts(sheet: CalamineSheet) -> list[list[str]]:
    # An error such as #REF! would otherwise read as an empty cell, and so as no marks.
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[*map(_text, row)] if row.count("") < len(row) else [] for row in rows]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value))


def _spread(rows: list[list[str]], first: tuple[int, int], last: tuple[int, int]) -> bool:
    """A merged mark or number counts in all its cells. A merged input or title stands once."""
    (top, left), (bottom, right) = first, last
    value = rows[top][left].strip() if top < len(rows) and left < len(rows[top]) else ""
    if not (value and (is_number(value) or is_comparison(value))):
        return False
    right = min(right, len(rows[top]) - 1)
    for row in filter(None, rows[top : bottom + 1]):
        row[left : right + 1] = [value] * (right + 1 - left)
    return True
