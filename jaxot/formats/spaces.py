"""A table of grammars and sentences: one row for each sentence of each grammar."""

import collections
import operator
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxot.base.errors import JaxotError, unknown
from jaxot.base.files import PathLike
from jaxot.base.text import counted, listed
from jaxot.formats.numbers import read_frequencies, read_sign
from jaxot.formats.source import Row, Source
from jaxot.formats.tables.headings import Word, word_for
from jaxot.model.parameters import Grammar, ParameterSpace
from jaxot.systems.word_orders import gibson_wexler

BUILT_IN_SPACE = "gibson-wexler"
ROLES = ("grammar", "parameter", "sentence", "frequency", "other")
_HEADINGS = {
    "grammar": r"(grammar|language|lang|target)s?( ?(name|id|no|number))?|name",
    "sentence": r"(sentence|string|pattern|trigger|utterance|word order)s?( (type|pattern)s?)?",
}
_ADVICE = f"Say what it holds with --column NAME=ROLE, where ROLE is {listed(ROLES, 'or')}."
_HEADER_WITHIN = 20


class _Columns(NamedTuple):
    """Positions in the grid."""

    grammar: int | None
    parameters: list[int]
    sentence: int
    frequency: int | None


def load_space(source: PathLike, *, columns: Mapping[str, str] | None = None) -> ParameterSpace:
    """`gibson-wexler`, or a file. `columns` gives roles to columns, by heading or by number."""
    if source == BUILT_IN_SPACE:
        if columns:
            raise JaxotError(f"{BUILT_IN_SPACE} is built in, and has no columns.")
        return gibson_wexler()
    if not (Path(source).suffix or "#" in str(source) or os.path.exists(source)):  # noqa: PTH110 (never raises)
        raise unknown("file or built-in space", source, [BUILT_IN_SPACE])
    file = Source(source)
    space = _Reader(file, columns or {}).space()
    file.reading.tell()
    return space


class _Reader:
    def __init__(self, source: Source, chosen: Mapping[str, str]) -> None:
        self._source, grid = source, source.grid()
        for role in set(chosen.values()).difference(ROLES):
            raise unknown("role", role, ROLES)
        top = self._header_position(grid, chosen)
        self._header, width = grid[top], max(len(row.cells) for row in grid[top:])
        self._body = [
            row if len(row.cells) == width else Row(row.line, (*row.cells, *[""] * width)[:width])
            for row in grid[top + 1 :]
            if row.cells != self._header.cells
        ]
        if not self._body:
            raise source.error(self._header.line, "no sentences follow the header.")
        self._chosen: set[int] = set()
        self._columns = self._roles(width, chosen)

    def space(self) -> ParameterSpace:
        columns, by_grammar = self._columns, self._rows_by_grammar()
        first_rows = [rows[0] for rows in by_grammar]
        if columns.parameters:
            parameters = list(map(self._heading, columns.parameters))
            values = [self._values(column, first_rows) for column in columns.parameters]
            settings = list(zip(*values, strict=True))
        else:
            settings = self._settings_from_names(first_rows)
            parameters = [f"P{number + 1}" for number in range(len(settings[0]))]
        names = [
            "".join(map(str, own)) if columns.grammar is None else row.cells[columns.grammar]
            for row, own in zip(first_rows, settings, strict=True)
        ]
        grammars = list(map(Grammar, names, settings, self._languages(by_grammar)))
        with self._source.at(None):
            return ParameterSpace(parameters, grammars, name=self._source.name)

    def _header_position(self, grid: list[Row], chosen: Mapping[str, str]) -> int:
        for position, row in enumerate(grid[:_HEADER_WITHIN]):
            is_named = any(cell in chosen and not cell.isdigit() for cell in row.cells)
            is_header = is_named or "sentence" in map(_role_of, row.cells)
            if is_header and sum(map(bool, row.cells)) > 1:
                if position:
                    self._source.reading.remark(
                        f"The table starts in {self._source.place(row.line)}."
                    )
                return position
        if "sentence" in chosen.values():
            return 0
        raise self._source.error(
            None,
            'no column is headed "sentence". A space has a header, and then a row for each '
            "sentence of each grammar: its name, a column for each parameter, and the sentence. "
            "If the heading is another, give --column HEADING=sentence.",
        )

    def _roles(self, width: int, chosen: Mapping[str, str]) -> _Columns:
        unused, by_role = dict(chosen), collections.defaultdict[str, list[int]](list)
        for column in range(width):
            heading, number = self._header.cell(column), str(self._source.column_number(column))
            if role := unused.pop(heading, None) or unused.pop(number, None):
                self._chosen.add(column)
            role = role or _role_of(heading)
            if role or any(row.cells[column] for row in self._body):
                by_role[role or "parameter"].append(column)
        for name in unused:
            raise self._source.error(None, str(unknown("column", name, self._header.cells)))
        for role in ("grammar", "sentence", "frequency"):
            if len(by_role[role]) > 1:
                rivals = listed(f'"{self._heading(column)}"' for column in by_role[role])
                problem = f"{rivals} could each be the {role}. {_ADVICE}"
                raise self._source.error(self._header.line, problem)
        if not by_role["sentence"] or not (by_role["grammar"] or by_role["parameter"]):
            problem = "a space needs a column of sentences, and columns of parameters."
            raise self._source.error(self._header.line, f"{problem} {_ADVICE}")
        if others := by_role["other"]:
            self._source.reading.remark(f"Not used: {listed(map(self._heading, others))}.")
        return _Columns(
            next(iter(by_role["grammar"]), None),
            by_role["parameter"],
            by_role["sentence"][0],
            next(iter(by_role["frequency"]), None),
        )

    def _rows_by_grammar(self) -> list[list[Row]]:
        """A row that has no name and no settings belongs to the grammar above it."""
        name, parameters = self._columns.grammar, self._columns.parameters
        own_cells = operator.itemgetter(*([] if name is None else [name]), *parameters)
        by_cells = collections.defaultdict[object, list[Row]](list)
        cells = own_cells(self._body[0].cells)
        for row in self._body:
            if any(own := own_cells(row.cells)):
                cells = own
            by_cells[cells].append(row)
        if name is None:
            return list(by_cells.values())
        by_name: dict[str, list[Row]] = {}
        for rows in by_cells.values():
            earlier = by_name.setdefault(rows[0].cells[name], rows)
            if not rows[0].cells[name]:
                raise self._source.error(rows[0].line, "the grammar's name is missing.")
            if earlier is not rows:
                self._check_same_settings(earlier[0], rows[0])
                earlier += rows
        return list(by_name.values())

    def _check_same_settings(self, first: Row, later: Row) -> None:
        parameters = self._columns.parameters
        differing = [column for column in parameters if first.cells[column] != later.cells[column]]
        if any(later.cells[column] for column in parameters):
            raise self._source.error(
                later.line,
                f'"{self._heading(differing[0])}" differs from {self._source.place(first.line)}, '
                f"within one grammar, so it is no parameter. {_ADVICE}",
            )

    def _values(self, column: int, rows: list[Row]) -> list[int]:
        """Signs such as + and - count as they read. Of two words, the first to appear is 0."""
        cells = [row.cells[column] for row in rows]
        signs = {cell: read_sign(cell.replace("−", "-")) for cell in dict.fromkeys(cells)}
        if "" in signs:
            raise self._source.error(
                rows[cells.index("")].line,
                f'"{self._heading(column)}" has no value. Give each parameter a 0 or a 1. If it '
                "is no parameter, give --column NAME=other.",
            )
        if set(signs.values()) == {False, True}:
            return [int(bool(signs[cell])) for cell in cells]
        if len(signs) == 1 and column not in self._chosen:
            problem = f'"{self._heading(column)}" is always {cells[0]}, so it may be no parameter.'
            raise self._source.error(self._header.line, f"{problem} {_ADVICE}")
        if len(signs) > 2:
            raise self._source.error(
                rows[cells.index(list(signs)[2])].line,
                f'"{self._heading(column)}" has the values {listed(signs, limit=3)}, and a '
                f"parameter has two. {_ADVICE}",
            )
        return [int(cell != cells[0]) for cell in cells]

    def _settings_from_names(self, rows: list[Row]) -> list[Sequence[int]]:
        names = [row.cell(self._columns.grammar or 0) for row in rows]
        for row, name in zip(rows, names, strict=True):
            if not re.fullmatch("[01]+", name) or len(name) != max(map(len, names)):
                raise self._source.error(
                    row.line,
                    f"without columns of parameters, each name must be its settings, as in 0110, "
                    f'and all equally long; "{name}" is not. A spreadsheet drops leading zeros '
                    "unless the column is text.",
                )
        return [list(map(int, name)) for name in names]

    def _languages(self, by_grammar: list[list[Row]]) -> list[dict[str, float]]:
        sentence, frequency = self._columns.sentence, self._columns.frequency
        for column in (sentence, frequency):
            if column is not None and (empty := [r for r in self._body if not r.cells[column]]):
                raise self._source.error(empty[0].line, f'"{self._heading(column)}" is empty.')
        spelling = {
            cell: " ".join(cell.split()) for cell in {row.cells[sentence] for row in self._body}
        }
        if frequency is None:
            languages = [
                {spelling[row.cells[sentence]]: 1.0 for row in rows} for rows in by_grammar
            ]
            if repeated := len(self._body) - sum(map(len, languages)):
                self._source.reading.remark(
                    f"{counted(repeated, 'repeated row')}: a sentence counts once. A column "
                    'headed "frequency" would weigh them.'
                )
            return languages
        lines, cells = zip(*((row.line, row.cells[frequency]) for row in self._body), strict=True)
        counts = read_frequencies(self._source, lines, cells)
        languages = [collections.defaultdict[str, float](float) for _ in by_grammar]
        for language, rows in zip(languages, by_grammar, strict=True):
            for row in rows:
                language[spelling[row.cells[sentence]]] += counts[row.cells[frequency]]
        return list(languages)

    def _heading(self, column: int) -> str:
        return self._header.cell(column) or f"column {self._source.column_number(column)}"


def _role_of(heading: str) -> str | None:
    plain = re.sub(r"[._\s-]+", " ", heading.casefold()).strip(" :#")
    roles = (role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain))
    by_word = {Word.FREQUENCY: "frequency", Word.REMARK: "other", Word.NUMBERING: "other"}
    word = word_for(heading)
    return next(roles, word and by_word.get(word))
