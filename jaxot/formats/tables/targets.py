"""Tables of targets: lists of forms or of tokens, and languages by row or by column."""

import collections
import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path

from jaxot.base.errors import JaxotError
from jaxot.formats.matching import Matcher, Observation
from jaxot.formats.overt import ARROW, OvertForms
from jaxot.formats.reading import Role
from jaxot.formats.source import Row
from jaxot.formats.tables import languages, roles
from jaxot.formats.tables.columns import Column, Table
from jaxot.formats.tables.counts import values_in
from jaxot.formats.tables.headings import FORMS, NAMING, word_for
from jaxot.formats.tables.tableaux import read_tableaux
from jaxot.model.parts import Evidence
from jaxot.model.target import Target

_MOST_TITLES = 20
PREFIX = "targets:"


def read_targets(matcher: Matcher, chosen: Mapping[str, str]) -> dict[str, Target]:
    source = matcher.source
    stem = Path(source.name).stem
    if not chosen and (forms := _forms_by_line(matcher)):
        source.reading.layout = "one form a line"
        return {stem: matcher.target(stem, forms)}
    grid = source.grid()
    if not chosen and (position := languages.header_of_inputs(matcher, grid[:_MOST_TITLES])):
        source.reading.layout = "a language in each row"
        return languages.by_row(matcher, grid[position - 1], grid[position:])
    table = _table(matcher, grid, chosen)
    roles.assign_target_roles(table, matcher.is_input, matcher.is_form)
    if _holds_tableaux(table, matcher):
        return {stem: _data_of_tableaux(matcher, grid, stem, chosen)}
    if not (candidates := table.all(Role.CANDIDATE)):
        raise _no_targets(matcher)
    if len(candidates) > 1 or _names_a_language(candidates[0], table):
        table.record("a language in each column", is_plain=False)
        return languages.by_column(matcher, table)
    roles.settle_counts(table)
    has_counts = table.all(Role.FREQUENCY) or table.all(Role.WINNER)
    table.record(
        "forms with their frequencies" if has_counts else "a row for each token", is_plain=False
    )
    found = _observations(table, stem)
    return {name: matcher.target(name, rows) for name, rows in found.items()}


def _forms_by_line(matcher: Matcher) -> list[Observation]:
    """Whole lines are tried first, as a form may hold a comma."""
    lines = enumerate(map(str.strip, matcher.source.text.split("\n")), 1)
    rows = [Observation(number, None, line, 1) for number, line in lines if line]

    def is_token(text: str) -> bool:
        base, *form = map(str.strip, ARROW.split(text, maxsplit=1))
        return matcher.is_form(text) or bool(
            form and matcher.is_input(base) and matcher.is_form(*form)
        )

    return rows if all(map(is_token, dict.fromkeys(row.form for row in rows))) else []


def _table(matcher: Matcher, grid: list[Row], chosen: Mapping[str, str]) -> Table:
    """The header is the row above the first that names an input or a form, if it has any."""

    def is_header(row: Row) -> bool:
        words = {word_for(cell) for cell in row.cells}
        is_named = any(cell in chosen for cell in row.cells if not cell.isdigit())
        return is_named or (bool(words & FORMS) and not is_data(row))

    def is_data(row: Row) -> bool:
        known = [
            cell for cell in row.cells if cell and (matcher.is_input(cell) or matcher.is_form(cell))
        ]
        return any(word_for(cell) not in NAMING for cell in known) or len(known) == len(row.cells)

    top = grid[:_MOST_TITLES]
    first = next((k for k, row in enumerate(top) if is_data(row)), None)
    named = [k for k, row in enumerate(top[:first]) if is_header(row)]
    if named:
        first = named[-1] + 1
    elif first is None:
        raise _no_targets(matcher)
    elif not any(any(row.cells[1:]) for row in grid):
        # Among bare forms, a title cannot be told from a mistyped form.
        first = 0
    # A title fills the first cell alone.
    has_header = bool(named or (first and any(grid[first - 1].cells[1:])))
    header = grid[first - 1] if has_header else Row(grid[first].line, [])
    if skipped := grid[: first - has_header]:
        matcher.source.reading.remark(
            f"The title, up to {matcher.source.place(skipped[-1].line)}, is skipped."
        )
    if not grid[first:]:
        raise matcher.source.error(header.line, "no forms follow the header.")
    return Table(matcher.source, header, grid[first:], chosen, prefix=PREFIX)


def _no_targets(matcher: Matcher) -> JaxotError:
    return matcher.source.error(
        None,
        f"no targets found: no column holds forms of {matcher.system.name}, and no row names its "
        f"inputs. --column '{PREFIX}NAME=candidate' names such a column.",
    )


def _names_a_language(column: Column, table: Table) -> bool:
    """One column of forms under a name of its own, with one row for each input."""
    inputs = table.one(Role.INPUT)
    is_named = column.name and not column.word and column not in table.chosen
    is_alone = not any(map(table.all, (Role.FREQUENCY, Role.WINNER, Role.LANGUAGE)))
    return bool(is_named and is_alone and inputs and len(inputs.values) == len(inputs.cells))


def _holds_tableaux(table: Table, matcher: Matcher) -> bool:
    """Marks must not be taken for the frequencies of further languages."""
    system = matcher.system
    if {*system.constraints, *system.full_names} & {column.name for column in table.columns}:
        return True
    counts = table.all(Role.FREQUENCY) + table.all(Role.WINNER)
    unknown = [c for c in counts if c.name and not c.word and c not in table.chosen]
    return len(unknown) > 1 and len(unknown) < len(counts) and all(c.has_marks for c in unknown)


def _data_of_tableaux(
    matcher: Matcher, grid: list[Row], name: str, chosen: Mapping[str, str]
) -> Target:
    other = read_tableaux(matcher.source, grid, OvertForms(), chosen)
    with matcher.source.at(None):
        data = Target.data(other)
    forms = other.labels if other.evidence is Evidence.PAIRS else other.overt
    rows = [
        Observation(None, other.inputs[other.input_of[row]], forms[row], count)
        for row, count in zip(data.rows, data.frequencies, strict=True)
    ]
    matcher.source.reading.remark("Its data are the target, and its marks are not used.")
    return matcher.target(name, rows, overt_only=other.evidence is not Evidence.PAIRS)


def _observations(table: Table, stem: str) -> dict[str, list[Observation]]:
    """By language. Without frequencies, each row is one token."""
    counts = table.all(Role.FREQUENCY) or table.all(Role.WINNER)
    if column := table.one(Role.INPUT_FREQUENCY):
        raise table.doubt(
            f"a list of forms has no use for {column}.", column, Role.FREQUENCY, Role.OTHER
        )
    has_inputs, has_languages = bool(table.one(Role.INPUT)), bool(table.one(Role.LANGUAGE))
    inputs = _continued(table.cells(Role.INPUT)) if has_inputs else [None] * len(table.body)
    names = _continued(table.cells(Role.LANGUAGE))
    forms = [
        hidden or form
        for hidden, form in zip(table.cells(Role.HIDDEN), table.cells(Role.CANDIDATE), strict=True)
    ]
    _check_counts(table, counts)
    found = collections.defaultdict(list)
    for column in counts or [None]:
        values = values_in(table, column)
        is_named = column and (len(counts) > 1 or (column.name and not column.word))
        own = (column.name or str(column.number)) if column and is_named else stem
        for k, (line, base, form) in enumerate(zip(table.lines, inputs, forms, strict=True)):
            count = values[column.cells[k]] if column else 1
            if form:
                found[names[k] if has_languages else own].append(
                    Observation(line, base, form, count)
                )
            elif count:
                raise table.source.error(line, "this row has no form.")
    return found


def _check_counts(table: Table, counts: list[Column]) -> None:
    if len(counts) > 1 and (
        table.all(Role.LANGUAGE) or len({c.name or c.number for c in counts}) < len(counts)
    ):
        raise table.doubt(f"{counts[0]} and {counts[1]} could each be the frequency.", counts[1])


def _continued(cells: Iterable[str]) -> list[str]:
    """An empty cell has the text of the one above."""
    return list(itertools.accumulate(cells, lambda above, cell: cell or above))
