"""Tables with one form for each input and language. A language is a row, or a column."""

from collections.abc import Iterable

from jaxot.base.errors import JaxotError, unknown
from jaxot.base.text import base_form, surface_form
from jaxot.formats.matching import Matcher, Observation
from jaxot.formats.reading import Role
from jaxot.formats.source import Row
from jaxot.formats.tables.columns import Table
from jaxot.formats.tables.headings import FORMS, word_for
from jaxot.model.parts import Evidence
from jaxot.model.target import Target


def header_of_inputs(matcher: Matcher, rows: list[Row]) -> int | None:
    """The position just after the row that has inputs as its headings, if one does.

    Forms are often spelled like inputs. But such a table starts no row with an input.
    """
    for position, row in enumerate(rows):
        names_columns = {word_for(cell) for cell in row.cells[1:]} & FORMS
        if names_columns and not any(map(matcher.inputs, row.cells[1:])):
            return None
        headings = list(filter(None, row.cells[1:]))
        if headings and 2 * sum(bool(matcher.inputs(cell)) for cell in headings) >= len(headings):
            starts = [each.cells[0] for each in rows[position:]]
            are_forms = [matcher.is_input(cell) or matcher.is_form(cell) for cell in starts]
            return None if 2 * sum(are_forms) >= len(starts) else position + 1
    return None


def by_row(matcher: Matcher, header: Row, body: list[Row]) -> dict[str, Target]:
    source, targets = matcher.source, {}
    named = [(k, base) for k, base in enumerate(header.cells) if k and base]
    tableaux = _tableaux(matcher, ((header.line, base) for _, base in named), "heads two columns")
    tableau_of = {k: tableau for (k, _), tableau in zip(named, tableaux, strict=True)}
    if not body:
        raise source.error(header.line, "no languages follow the header.")
    if len(body[-1].cells) <= max(tableau_of) and source.text and not source.text.endswith("\n"):
        fault = "the last row is short. If the file was not cut off, end it with a line break."
        raise source.error(body[-1].line, fault)
    for row in body:
        filled = [(k, cell) for k, cell in enumerate(row.cells) if k and cell]
        if stray := [cell for k, cell in filled if k not in tableau_of]:
            raise source.error(row.line, f"{surface_form(stray[0])} stands under no input.")
        cells = ((row.line, tableau_of[k], cell) for k, cell in filled)
        _check_name(matcher, row.line, row.cells[0], targets)
        targets[row.cells[0]] = _language(matcher, row.cells[0], cells)
    return targets


def by_column(matcher: Matcher, table: Table) -> dict[str, Target]:
    """Without a column of inputs, each column is a list of overt forms."""
    inputs, targets = table.one(Role.INPUT), {}
    for role in (Role.FREQUENCY, Role.WINNER, Role.LANGUAGE):
        if found := table.all(role):
            problem = f"each column of forms is a language, so {found[0]} cannot be the {role}."
            raise table.doubt(problem, found[0])
    first = table.all(Role.CANDIDATE)[0].position
    for column in set(table.all(Role.OTHER)) - table.chosen:
        if column.position > first and column.is_text and not column.word:
            problem = f"{column} stands among the languages, but has no form of the system."
            raise table.doubt(problem, column)
    named = zip(table.lines, inputs.cells, strict=True) if inputs else ()
    tableaux = _tableaux(matcher, named, "has two rows")
    for column in table.all(Role.CANDIDATE):
        name, filled = (
            column.name or str(column.number),
            [*filter(column.cells.__getitem__, range(len(table.body)))],
        )
        _check_name(matcher, table.header.line, name, targets)
        if inputs:
            cells = ((table.lines[k], tableaux[k], column.cells[k]) for k in filled)
            targets[name] = _language(matcher, name, cells)
        else:
            rows = [Observation(table.lines[k], None, column.cells[k], 1) for k in filled]
            targets[name] = matcher.target(name, rows)
    return targets


def _tableaux(matcher: Matcher, inputs: Iterable[tuple[int, str]], repeated: str) -> list[int]:
    """An input that heads several tableaux takes them in order."""
    found: dict[int, None] = {}
    for line, base in inputs:
        if not matcher.inputs(base):
            raise matcher.source.error(line, str(unknown("input", base, matcher.system.inputs)))
        if (tableau := next((t for t in matcher.inputs(base) if t not in found), None)) is None:
            raise matcher.source.error(line, f"{base_form(base)} {repeated}.")
        found[tableau] = None
    return list(found)


def _check_name(matcher: Matcher, line: int, name: str, taken: dict[str, Target]) -> None:
    if not name or name in taken:
        raise matcher.source.error(line, f'each language needs a name of its own, not "{name}".')


def _language(matcher: Matcher, name: str, cells: Iterable[tuple[int, int, str]]) -> Target:
    """From (line, tableau, forms). Inputs are heard by their lexicon weights."""
    counts, line = [], None
    try:
        for line, tableau, cell in cells:  # noqa: B007
            forms = matcher.variants(cell)
            share = float(matcher.system.weights[tableau]) / len(forms)
            counts += [(matcher.rows(tableau, form)[0][0], share) for form in forms]
        return Target.observed(name, matcher.system, counts, Evidence.INPUT_AND_OVERT)
    except JaxotError as error:
        raise matcher.source.error(line, str(error)) from None
