"""A table as columns, each with what its heading says and what its cells show."""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jaxot.base.errors import JaxotError, unknown
from jaxot.formats.numbers import HANDS, is_comparison, is_number, read_mark, read_sign
from jaxot.formats.reading import ColumnRead, Role
from jaxot.formats.source import Row, Source
from jaxot.formats.tables.headings import Word, word_for

_SAMPLE = 200
_ITEM = r"(\(?([a-z]|[ivx]+)[.)])?"
_LETTERING = re.compile(rf"{_ITEM}\s*[{HANDS}→☹💣]?\s*{_ITEM}|F")
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    """In the grid, from 0."""
    number: int
    """In the file, from 1."""
    heading: str
    abbreviation: str
    cells: Sequence[str]

    @property
    def name(self) -> str:
        return self.heading or self.abbreviation

    def __str__(self) -> str:
        return f'"{self.name}"' if self.name else f"column {self.number}"

    @functools.cached_property
    def word(self) -> Word | None:
        return word_for(self.heading) or word_for(self.abbreviation)

    @functools.cached_property
    def values(self) -> list[str]:
        """The distinct cells, but for the empty one."""
        return list(filter(None, dict.fromkeys(self.cells)))

    @property
    def sample(self) -> list[str]:
        return self.values[:_SAMPLE]

    @functools.cached_property
    def is_text(self) -> bool:
        """Most cells are no numbers."""
        return 2 * sum(map(is_number, self.sample)) < len(self.sample)

    @property
    def is_prose(self) -> bool:
        """Words, which could not be mistyped marks, a spreadsheet's errors or winner marks."""
        has_word = any(len(_LETTER.findall(v)) > 1 and v[0] != "#" for v in self.sample)
        is_varied = has_word or len(self.sample) > 5
        return is_varied and not (any(map(is_number, self.sample)) or self.has_signs)

    @property
    def has_marks(self) -> bool:
        """Every cell could be a constraint's. So could an empty column's."""
        return all(read_mark(value) is not None for value in self.values)

    @property
    def has_stars(self) -> bool:
        return any("*" in value and is_number(value) for value in self.sample)

    @property
    def has_signs(self) -> bool:
        """Such as ☞, yes and no."""
        return bool(self.values) and all(read_sign(value) is not None for value in self.values)

    @property
    def has_comparisons(self) -> bool:
        return bool(self.values) and all(map(is_comparison, self.values)) and self.values != ["e"]

    @property
    def has_lettering(self) -> bool:
        """Such as `a.` and `b. ☞`, as textbooks put before candidates."""
        return bool(self.values) and all(map(_LETTERING.fullmatch, self.values))

    @property
    def pointing(self) -> list[str]:
        """The cells that point at a winner. In the font Wingdings, F is a hand."""
        return [value for value in self.values if set(value) & {*HANDS, "→", "F"}]

    @property
    def counts_up(self) -> bool:
        """As row numbers do."""
        if not all(re.fullmatch("[0-9]{1,9}", cell) for cell in self.cells):
            return False
        steps = {b - a for a, b in itertools.pairwise(map(int, self.cells))}
        return 1 in steps and steps <= {0, 1}


class Table:
    """The columns that have a heading or a cell. `chosen` has the roles that the user gave.

    `prefix` is what `--column` needs in front of a name to mean this table.
    """

    def __init__(
        self,
        source: Source,
        header: Row,
        body: Sequence[Row],
        chosen: Mapping[str, str],
        abbreviations: Row | None = None,
        prefix: str = "",
    ) -> None:
        self.source, self.header, self.body, self._prefix = source, header, body, prefix
        self.lines = [row.line for row in body]
        short = abbreviations or Row(header.line, [])
        rows = header.cells, short.cells, *(row.cells for row in body)
        self.columns = [
            Column(k, source.column_number(k), cells[0], cells[1], cells[2:])
            for k, cells in enumerate(itertools.zip_longest(*rows, fillvalue=""))
            if any(cells)
        ]
        self.roles: dict[Column, Role] = {}
        with source.at(None):
            for name, role in chosen.items():
                self.roles |= dict.fromkeys(self._named(name), _checked_role(role))
        self.chosen = set(self.roles)

    @property
    def open(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self.columns if column not in self.roles]

    def all(self, role: Role) -> list[Column]:
        return [column for column in self.columns if self.roles.get(column) is role]

    def one(self, role: Role) -> Column | None:
        found = self.all(role)
        if len(found) > 1:
            raise self.doubt(f"{found[0]} and {found[1]} could each be the {role}.", found[1])
        return found[0] if found else None

    def cells(self, role: Role) -> Sequence[str]:
        """Empty ones, if no column has this role."""
        column = self.one(role)
        return column.cells if column else [""] * len(self.body)

    def option(self, column: Column, role: Role) -> str:
        """What to type to give a column this role."""
        is_unique = column.name and sum(c.name == column.name for c in self.columns) == 1
        return f"--column '{self._prefix}{column.name if is_unique else column.number}={role}'"

    def doubt(self, problem: str, column: Column, *roles: Role) -> JaxotError:
        options = " or ".join(self.option(column, role) for role in roles or [Role.OTHER])
        return self.source.error(self.header.line, f"{problem} Settle it as in {options}.")

    def record(self, layout: str, *, is_plain: bool) -> None:
        reading = self.source.reading
        reading.layout, reading.has_plain_roles = layout, is_plain
        reading.columns = [ColumnRead(c.number, c.name, self.roles[c]) for c in self.columns]

    def _named(self, name: str) -> list[Column]:
        found = [column for column in self.columns if name in (column.heading, column.abbreviation)]
        found = found or [column for column in self.columns if name == str(column.number)]
        if not (found and name):
            error = unknown("column", name, (c.name or str(c.number) for c in self.columns))
            hint = "" if self._prefix else " For a column of --targets, write targets:NAME=ROLE."
            raise JaxotError(f"{error}{hint}")
        return found


def _checked_role(role: str) -> Role:
    if role not in list(Role):
        raise unknown("role for a column", role, Role)
    return Role(role)
