"""What a workbook's reader does not tell, or tells too late, found in the workbook's own XML.

The reader lays a sheet out as a full rectangle, so one far-off cell would take gigabytes. It reads
a formula that was never computed as empty, and knows nothing of an OpenDocument's merged cells.
"""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.parsers import expat

from jaxot.base.errors import TooLargeError

MAX_UNPACKED_BYTES = 500_000_000
_FREE_CELLS, _CELLS_PER_FILLED = 2_000_000, 200

Place = tuple[int, int]
"""A row and a column, from 0."""

_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c\b(?=[^>]*\br="([A-Z]{1,3})([0-9]{1,9})")([^>]*)(?<!/)>\s*<(?:\w+:)?(f|v|is)\b'
    rb"(?:(?<=f)[^>]*>(?:[^<]*</(?:\w+:)?f>)?\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?)?"
)


@dataclass
class Survey:
    rows: int = 0
    columns: int = 0
    cells: int = 0
    """How many are filled."""
    unsaved: Place | None = None
    """The first formula without a value."""
    merged: list[tuple[Place, Place]] | None = None
    """The corners of each merged area; None if the reader knows them."""


def surveys(content: bytes) -> dict[str, Survey]:
    """By sheet. The binary formats have none."""
    if not content.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, the limit.")
        if "xl/workbook.xml" in archive.namelist():
            return _of_excel(archive)
        return _OpenDocument(archive).surveys if "content.xml" in archive.namelist() else {}


def check_extent(rows: int, columns: int, cells: int) -> None:
    if rows * columns > _FREE_CELLS + _CELLS_PER_FILLED * cells:
        raise TooLargeError(
            f"something stands far from the table, which now reaches to "
            f"{cell_name(rows - 1, columns - 1)}. It may be just a space. Delete it."
        )


def cell_name(row: int, column: int) -> str:
    letters, left = "", column + 1
    while left:
        left, letter = divmod(left - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def _column_of(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _of_excel(archive: zipfile.ZipFile) -> dict[str, Survey]:
    book = archive.read("xl/workbook.xml")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
    found = {}
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        content = archive.read(paths[link])
        found[sheet.get("name", "")] = _of_excel_sheet(content, b'fullCalcOnLoad="1"' in book)
    return found


def _of_excel_sheet(content: bytes, to_be_computed: bool) -> Survey:
    """Some programs save every formula's value as 0, and ask for the workbook to be computed."""
    if not (cells := _FILLED_CELL.findall(content)):
        return Survey()
    formulas = [cell for cell in cells if cell[3] == b"f"]
    unsaved = [cell for cell in formulas if not cell[4] and b't="str"' not in cell[2]]
    if to_be_computed and all(cell[4] == b"0" for cell in formulas):
        unsaved = formulas
    return Survey(
        rows=max(int(cell[1]) for cell in cells),
        columns=1 + max(map(_column_of, {cell[0] for cell in cells})),
        cells=len(cells),
        unsaved=(int(unsaved[0][1]) - 1, _column_of(unsaved[0][0])) if unsaved else None,
    )


class _OpenDocument:
    """Follows the tags of its content, which say how often each row and cell is repeated."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.surveys: dict[str, Survey] = {}
        self._survey, self._merged = Survey(), []
        self._row = self._next_row = self._column = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        with archive.open("content.xml") as content:
            parser.ParseFile(content)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._merged, self._next_row = [], 0
            self._survey = Survey(merged=self._merged)
            self.surveys[attributes.get("table:name", "")] = self._survey
        elif tag == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += _count(attributes, "rows-repeated")
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._add_cell(attributes)

    def _add_cell(self, attributes: dict[str, str]) -> None:
        survey, (row, column) = self._survey, (self._row, self._column)
        self._column += _count(attributes, "columns-repeated")
        if "office:value-type" in attributes:
            survey.cells += 1
            survey.rows, survey.columns = self._next_row, max(survey.columns, self._column)
        elif "table:formula" in attributes:
            survey.unsaved = survey.unsaved or (row, column)
        height, width = _count(attributes, "rows-spanned"), _count(attributes, "columns-spanned")
        if height * width > 1:
            self._merged.append(((row, column), (row + height - 1, column + width - 1)))


def _count(attributes: dict[str, str], what: str) -> int:
    text = attributes.get(f"table:number-{what}", "1")
    return int(text) if text.isdecimal() else 1
