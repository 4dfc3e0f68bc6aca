"""Tables for terminals, notebooks and spreadsheets."""

import csv
import io
import itertools
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from jaxot.base.arrays import blocks
from jaxot.base.text import fitted, latex, looks_like_formula, printable, small_capitals
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.pages import render

_LINES_PER_PAGE, _LONGEST_LINE = 40, 60
_NUMERIC = re.compile(r"[-+]?[\d.,]*[+%]?|\[[\d., ]+\]")


@dataclass(frozen=True, repr=False)
class Table(Block):
    """Cells are text, numbers or None. Floats show four decimals, and are saved in full."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    small_capitals: bool = False
    """Whether the header is of constraints, which LaTeX sets so."""

    def text(self) -> str:
        lines, numeric = self._cells()
        header, *rows = aligned(lines, numeric)
        body = map("  ".join, [header, ["-" * cell_len(cell) for cell in header], *rows])
        parts = [printable(self.title), *map(str.rstrip, body), *self._notes()]
        return "\n".join(filter(None, parts))

    def html(self) -> str:
        (header, *rows), numeric = self._cells()
        parts = {"header": header, "rows": rows, "numeric": numeric, "notes": self._notes()}
        return render("table.html", title=printable(self.title), **parts)

    def latex(self) -> str:
        """Long cells take several lines, and a long table is cut into pieces that fit a page."""
        (header, *rows), numeric = self._cells()
        columns = "".join("c" if self.small_capitals else "r" if each else "l" for each in numeric)
        top = " & ".join(map(small_capitals if self.small_capitals else latex, header))
        start = [rf"\begin{{tabular}}{{{columns}}} \hline", rf"{top} \\ \hline"]
        lines = [" & ".join(map(latex, line)) + r" \\" for row in rows for line in _wrapped(row)]
        pieces = [
            fitted("\n".join([*start, *lines[block], r"\hline \end{tabular}"]))
            for block in blocks(max(1, len(lines)), _LINES_PER_PAGE)
        ]
        title = [rf"\textbf{{{latex(self.title)}}}\nopagebreak"] if self.title else []
        notes = [rf"{{\small {latex(' '.join(self._notes()))}\par}}"] if self.note else []
        return "\n\n".join([*title, *pieces, *notes])

    def spelled(self, spell: Callable[[str], str]) -> "Table":
        def own(cell: object) -> object:
            return spell(cell) if isinstance(cell, str) else cell

        rows, header = [list(map(own, row)) for row in self.rows], list(map(spell, self.header))
        return replace(
            self, title=spell(self.title), header=header, rows=rows, note=spell(self.note)
        )

    def csv(self) -> str:
        return csv_text([self.header, *self.rows])

    def _notes(self) -> list[str]:
        return [printable(line) for line in self.note.splitlines()]

    def _cells(self) -> tuple[list[list[str]], list[bool]]:
        lines = [[*map(_shown, row)] for row in (self.header, *self.rows)]
        columns = zip(*lines, strict=True)
        return lines, [all(map(_NUMERIC.fullmatch, column[1:])) for column in columns]


def aligned(lines: list[list[str]], to_right: Sequence[bool]) -> list[list[str]]:
    """Cells padded to their column's width on screen, where a combining mark takes no room."""
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if right else cell + padding

    return [list(map(padded, line, widths, to_right)) for line in lines]


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(
        ["'" + c if isinstance(c, str) and looks_like_formula(c) else c for c in row]
        for row in rows
    )
    return out.getvalue()


def _wrapped(row: Sequence[str]) -> Iterator[tuple[str, ...]]:
    wrapper = textwrap.TextWrapper(_LONGEST_LINE, break_long_words=False, break_on_hyphens=False)
    return itertools.zip_longest(*(wrapper.wrap(cell) or [""] for cell in row), fillvalue="")


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "-" if cell is None else printable(str(cell))
