"""The classic tableau as text, HTML and LaTeX."""

from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len

from jaxot.base.text import base_form, latex, printable
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.pages import render
from jaxot.present.parts.table import aligned

_MAX_STARS = 8
_GREY = r"\cellcolor[gray]{0.88}"


class Contender(NamedTuple):
    """A row. `marks` follows the columns; `fatal` is the (column, mark) that eliminates it."""

    label: str
    marks: list[int]
    fatal: tuple[int, int] | None
    role: str = ""

    def falls_at(self, column: int) -> bool:
        return self.fatal is not None and self.fatal[0] == column

    def cells(self) -> list[str]:
        cells = ["*" * count if count <= _MAX_STARS else str(count) for count in self.marks]
        if self.fatal:
            column, mark = self.fatal
            at = mark if self.marks[column] <= _MAX_STARS else len(cells[column])
            cells[column] = f"{cells[column][:at]}!{cells[column][at:]}"
        return cells


@dataclass(frozen=True, repr=False)
class DrawnTableau(Block):
    """Solid lines part the strata. Cells after a candidate's fatal stratum are shaded."""

    input: str
    constraints: list[str]
    ranks: list[int]
    contenders: list[Contender]

    def text(self) -> str:
        lines = [[f"  {self._title}", *map(printable, self.constraints)]]
        lines += [[f"{' ' if c.fatal else '☞'} {_name(c)}", *c.cells()] for c in self.contenders]
        header, *rows = aligned(lines, [False] * len(lines[0]))

        def joined(cells: list[str], solid: str, broken: str) -> str:
            pairs = zip(self._opens_stratum, cells[1:], strict=True)
            return cells[0] + "".join((solid if opens else broken) + cell for opens, cell in pairs)

        rule = joined(["─" * cell_len(cell) for cell in header], "─┼─", "───")
        header, *rows = (joined(line, " │ ", " ┊ ").rstrip() for line in (header, *rows))
        return "\n".join([header, rule, *rows])

    def html(self) -> str:
        lines = [(self._title, list(map(printable, self.constraints)), [False] * len(self.ranks))]
        for each in self.contenders:
            head = ("\u2003 " if each.fatal else "☞ ") + _name(each)
            lines.append((head, each.cells(), self._shaded(each)))
        return render("tableau.html", lines=lines, opens_stratum=self._opens_stratum)

    def latex(self) -> str:
        columns = "".join("|c" if opens else ":c" for opens in self._opens_stratum)
        lines = [["", latex(self._title), *map(latex, self.constraints)]]
        for each in self.contenders:
            pairs = zip(each.cells(), self._shaded(each), strict=True)
            cells = [_GREY + cell if grey else cell for cell, grey in pairs]
            lines.append(["" if each.fatal else r"\ding{43}", latex(_name(each)), *cells])
        body = [" & ".join(line) + r" \\ \hline" for line in lines]
        # Taller rows keep diacritics clear of the rules.
        start = rf"{{\renewcommand{{\arraystretch}}{{1.3}}\begin{{tabular}}{{|rl{columns}|}} \hline"
        return "\n".join([start, *body, r"\end{tabular}}"])

    @property
    def _title(self) -> str:
        return printable(base_form(self.input))

    @property
    def _opens_stratum(self) -> list[bool]:
        return [rank != before for before, rank in zip([-1, *self.ranks], self.ranks, strict=False)]

    def _shaded(self, contender: Contender) -> list[bool]:
        """A winner's cells stop mattering when its last rival has fallen, unless some tie."""
        fates = [self.ranks[c.fatal[0]] for c in self.contenders if c.fatal]
        last = max(fates, default=-1) if len(fates) == len(self.contenders) - 1 else self.ranks[-1]
        last = self.ranks[contender.fatal[0]] if contender.fatal else last
        return [rank > last for rank in self.ranks]


def _name(contender: Contender) -> str:
    return printable(contender.label) + (f" ({contender.role})" if contender.role else "")
