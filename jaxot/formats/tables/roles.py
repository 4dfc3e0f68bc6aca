"""Giving each column its role, in a table of tableaux or of targets.

The user's choices come first. Next come the roles on which a heading and its cells agree. The rest
go by their cells and their place. Where that leaves a real doubt, the table is refused.
"""

import re
from collections.abc import Callable

from jaxot.formats.numbers import is_number, read_mark
from jaxot.formats.reading import Role
from jaxot.formats.source import Row
from jaxot.formats.tables.columns import Column, Table
from jaxot.formats.tables.headings import Word

NO_TABLEAUX = (
    "no tableaux found. Expected columns for the input, the candidate, perhaps its frequency, and "
    "each constraint, separated by tabs, commas or semicolons."
)
_OF_FORMS = {
    Word.INPUT: Role.INPUT,
    Word.OUTPUT: Role.CANDIDATE,
    Word.CANDIDATE: Role.CANDIDATE,
    Word.HIDDEN: Role.HIDDEN,
    Word.LOSER: Role.LOSER,
    Word.PAIR: Role.LOSER,
}
_OF_NUMBERS = {
    Word.FREQUENCY: Role.FREQUENCY,
    Word.INPUT_FREQUENCY: Role.INPUT_FREQUENCY,
    Word.WEIGHT: Role.WEIGHT,
    Word.WINNER: Role.WINNER,
    Word.PREDICTION: Role.OTHER,
}


def evident_role(column: Column) -> Role | None:
    """The role that its heading names, unless its cells speak against that."""
    word = column.word
    if word in _OF_FORMS:
        # Inputs and candidates may be numbered, but `Parse` or `SR` over marks is a constraint.
        is_spelled_out = column.name.casefold() in ("input", "output", "candidate")
        may_be_numbered = word is not Word.HIDDEN and (is_spelled_out or column.position < 2)
        is_form = column.is_text and not (column.has_comparisons and len(column.name) < 6)
        return _OF_FORMS[word] if is_form or (may_be_numbered and column.values) else None
    if word in _OF_NUMBERS:
        return _OF_NUMBERS[word] if word is Word.WINNER or not column.has_stars else None
    if word is Word.REMARK and not (column.values and column.has_marks):
        return Role.OTHER
    if word is Word.NUMBERING and not (column.is_text or column.has_stars):
        return Role.OTHER
    if word is Word.PERHAPS_NUMBERING:
        # `Id` and `*C#` over marks are constraints.
        is_numbered = column.counts_up and (column.position < 2 or column.name.casefold() != "id")
        return Role.OTHER if is_numbered or ("#" in column.name and not column.has_marks) else None
    return None


def assign_tableau_roles(table: Table, weights: Row | None) -> None:
    """`weights` is a row that has a number under each constraint, if the table has one."""
    _assign_evident(table)
    if long := [c for c in table.open if c.name.casefold() == "constraint" and c.is_text]:
        raise table.doubt("each constraint needs a column of its own, not a row.", long[0])
    if not table.all(Role.CANDIDATE):
        table.roles |= dict.fromkeys(set(table.all(Role.HIDDEN)) - table.chosen, Role.CANDIDATE)
    _find_forms(table)
    _find_unheaded_frequency(table)
    for column in table.open:
        table.roles[column] = _role_by_place(table, column, weights)
    _keep_one_frequency(table)
    if not table.all(Role.CONSTRAINT):
        raise table.source.error(None, NO_TABLEAUX)
    _check_third_column(table)


def assign_comparative_roles(table: Table) -> None:
    _assign_evident(table)
    for column in table.columns:
        if column.word is Word.WINNER and column not in table.chosen:
            table.roles[column] = Role.CANDIDATE
    for column in table.open:
        compares = column.has_comparisons or not column.values
        # A mistyped W must be refused, so only a column before all others can be a label.
        is_label = column.is_prose or not (compares or table.all(Role.CONSTRAINT))
        table.roles[column] = Role.OTHER if is_label or not column.name else Role.CONSTRAINT
    for column in table.all(Role.OTHER):
        has_letters = {"W", "L"} & set(column.values)
        if has_letters and column not in table.chosen:
            table.roles[column] = Role.CONSTRAINT


def is_comparative(table: Table) -> bool:
    compared = [c for c in table.open if c.has_comparisons and not evident_role(c) and c.name]
    has_marks = any(c.has_marks and c.values and not c.counts_up for c in table.open if c.name)
    names_losers = table.all(Role.LOSER) or Role.LOSER in map(evident_role, table.open)
    return bool(compared) and bool(names_losers or not has_marks) and _has_wins(compared)


def assign_target_roles(
    table: Table, is_input: Callable[[str], bool], is_form: Callable[[str], bool]
) -> None:
    """Several columns of candidates, or of frequencies, are several languages."""

    def mostly(column: Column, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, column.sample)) >= len(column.sample) > 0

    _assign_evident(table)
    if not table.all(Role.CANDIDATE):
        named = (c for c in table.all(Role.WINNER) + table.all(Role.HIDDEN) if mostly(c, is_form))
        table.roles |= dict.fromkeys(named, Role.CANDIDATE)
    has_candidates = bool(table.all(Role.CANDIDATE))
    forms = [column for column in table.open if mostly(column, is_form)]
    inputs = [column for column in table.open if mostly(column, is_input)]
    if inputs and not table.all(Role.INPUT) and (has_candidates or set(forms) - {inputs[0]}):
        table.roles[inputs[0]] = Role.INPUT
    for column in table.open:
        if column.word is Word.LANGUAGE and column not in forms:
            table.roles[column] = Role.LANGUAGE
        elif not has_candidates and (column in forms or _holds_some(column, is_form)):
            table.roles[column] = Role.CANDIDATE
        elif column.word is Word.PERHAPS_WINNER:
            table.roles[column] = Role.WINNER
        elif column.values and not column.is_text and not _is_aside(column):
            table.roles[column] = Role.FREQUENCY
        else:
            table.roles[column] = Role.OTHER


def settle_counts(table: Table) -> None:
    """In targets, numbers under an unknown heading are a language's frequencies, or a doubt."""
    counts = table.all(Role.FREQUENCY)
    guessed = [c for c in counts if c.name and not c.word and c not in table.chosen]
    if guessed and len(guessed) < len(counts):
        table.roles |= dict.fromkeys(guessed, Role.OTHER)
    elif guessed:
        # Languages differ in which forms they lack. Ages and reaction times are never 0.
        cells = [cell for column in guessed for cell in column.cells]
        are_shares = any(re.fullmatch(r"0*([.,][0-9]*)?|.*%", cell) for cell in cells)
        rows = list(zip(table.cells(Role.INPUT), table.cells(Role.CANDIDATE), strict=True))
        inputs = {base for base, _ in rows}
        are_languages = are_shares or len(guessed) > 1
        if not are_languages or len(set(rows)) < len(rows) or len(inputs - {""}) == len(rows):
            problem = f"{guessed[0]} may hold frequencies, or else say something of each token."
            raise table.doubt(problem, guessed[0], Role.FREQUENCY, Role.OTHER)
        return
    if not table.chosen.issuperset(table.all(Role.FREQUENCY)) and any(c.name for c in counts):
        _keep_one_frequency(table)


def _is_aside(column: Column) -> bool:
    is_total = column.word is Word.PERHAPS_SCORE and len(column.name) > 1
    return is_total or (not column.name and _is_index(column))


def _holds_some(column: Column, is_form: Callable[[str], bool]) -> bool:
    """So that a language with several mistyped forms is refused, and not passed over."""
    return column.is_text and any(map(is_form, column.sample))


def _has_wins(columns: list[Column]) -> bool:
    return any("W" in value or "L" in value for column in columns for value in column.values)


def _is_index(column: Column) -> bool:
    return column.position == 0 and column.counts_up


def _assign_evident(table: Table) -> None:
    taken = {table.roles[column] for column in table.chosen} - {Role.OTHER}
    for column in table.open:
        if role := evident_role(column):
            table.roles[column] = Role.OTHER if role in taken else role
    outputs = [column for column in table.all(Role.CANDIDATE) if column not in table.chosen]
    # Beside a column of surface forms, one headed "candidate" has the full structures.
    if {column.word for column in outputs} == {Word.OUTPUT, Word.CANDIDATE}:
        for column in outputs:
            if column.word is Word.CANDIDATE:
                table.roles[column] = Role.OTHER if column.has_lettering else Role.HIDDEN


def _find_forms(table: Table) -> None:
    """The input and the candidate, where no heading names them."""
    missing = [role for role in (Role.INPUT, Role.CANDIDATE) if not table.all(role)]
    first_two = [column for column in table.open if column.position < 2]
    if len(missing) == len(first_two) == 2 and not first_two[1].name:
        table.roles |= zip(first_two, missing, strict=True)
        return
    if not missing:
        return
    numeric = (c.position for c in table.open if c.name and c.position and not c.is_text)
    end = next(numeric, len(table.columns) + 1)
    texts = [c for c in table.open if c.is_text and not (c.has_lettering or c.has_signs)]
    found = [column for column in texts if column.position < end]
    if not found and missing == [Role.INPUT]:
        found = [c for c in table.columns if c.word is Word.NUMBERING and c not in table.chosen][:1]
    if len(found) < len(missing):
        raise table.source.error(None, f"{NO_TABLEAUX} --column NAME={missing[-1]} names one.")
    if len(found) > len(missing):
        problem = f"no heading says which column is the {' and which the '.join(missing)}."
        raise table.doubt(problem, found[0], missing[0])
    table.roles |= zip(found, missing, strict=True)


def _find_unheaded_frequency(table: Table) -> None:
    """OTSoft's: the column without a heading between the candidates and the constraints."""
    for column in table.open:
        if column.name and not column.is_text:
            return
        if column.name or column.is_prose or _is_index(column):
            continue
        if column.has_lettering:
            table.roles[column] = Role.WINNER if column.pointing else Role.OTHER
            continue
        # Beside it, a later column headed `Count` is a constraint if its cells allow.
        for rival in set(table.all(Role.FREQUENCY)) - table.chosen:
            if rival.has_marks and rival.position > column.position:
                table.roles[rival] = Role.CONSTRAINT
                table.source.reading.remark(f"{rival} is taken for a constraint.")
        table.roles[column] = Role.FREQUENCY
        return


def _role_by_place(table: Table, column: Column, weights: Row | None) -> Role:
    precedes_forms = any(column.position < each.position for each in table.all(Role.CANDIDATE))
    is_label = precedes_forms and not any(map(is_number, column.sample))
    if is_label or _is_remark(table, column) or (not column.name and _is_index(column)):
        return Role.OTHER
    # OTSoft's constraints start at its fourth column, even if the third is empty.
    follows_gap = column.position and column.position - 1 not in (c.position for c in table.columns)
    leads = not (table.all(Role.CONSTRAINT) or follows_gap)
    if leads and column.word is Word.PERHAPS_WINNER and not table.all(Role.WINNER):
        return Role.WINNER
    may_count = column.word is Word.PERHAPS_FREQUENCY and not column.has_stars
    if may_count and not table.all(Role.FREQUENCY) and (leads or not column.has_marks):
        return Role.FREQUENCY
    has_no_weight = weights is not None and not weights.cell(column.position)
    if has_no_weight and column.name and not (column.has_marks or column.is_text):
        return Role.OTHER
    if column.word in (Word.PERHAPS_SCORE, Word.PERHAPS_FREQUENCY):
        if has_no_weight or not (column.has_marks or column.is_text) or _is_score(table, column):
            return Role.OTHER
        if column.word is Word.PERHAPS_SCORE:
            table.source.reading.remark(f"{column} is taken for a constraint.")
    if not column.values and column.name.casefold().startswith("hidden"):
        return Role.OTHER
    return Role.CONSTRAINT


def _is_remark(table: Table, column: Column) -> bool:
    """Among the constraints, a few short words may be marks, written as the offending segments."""
    if not column.is_prose:
        return False
    inputs = table.cells(Role.INPUT)
    goes_with_inputs = all(base for base, cell in zip(inputs, column.cells, strict=True) if cell)
    is_sentence = any(" " in v or (len(v) > 3 and v.istitle()) for v in column.sample)
    is_apart = not (column.name and table.all(Role.CONSTRAINT))
    return is_apart or is_sentence or all(column.cells) or (goes_with_inputs and not all(inputs))


def _check_third_column(table: Table) -> None:
    """A word in just one of two header rows may stand over OTSoft's column of frequencies."""
    first, *others = table.all(Role.CONSTRAINT)
    is_half_named = bool(first.heading) != bool(first.abbreviation)
    has_two_rows = first.abbreviation or any(column.abbreviation for column in others)
    if first.position == 2 and is_half_named and has_two_rows and first not in table.chosen:
        problem = f"{first} is named in only one of the two header rows."
        raise table.doubt(problem, first, Role.FREQUENCY, Role.CONSTRAINT)


def _is_score(table: Table, column: Column) -> bool:
    """Negative numbers beside positive marks, or the sum of the marks before it."""

    def has_sign(column: Column, sign: int) -> bool:
        return any(sign * (read_mark(value) or 0) > 0 for value in column.values)

    before = table.all(Role.CONSTRAINT)
    if len(before) > 1 and column.values:
        rows = zip(column.cells, *(each.cells for each in before), strict=True)
        marks = ([read_mark(cell) or 0 for cell in row] for row in rows)
        if column.name.casefold() in ("total", "sum") and all(n == sum(rest) for n, *rest in marks):
            return True
    others = [*before, *table.open]
    return has_sign(column, -1) and any(has_sign(each, 1) for each in others if not each.word)


def _keep_one_frequency(table: Table) -> None:
    """Counts say more than the shares made from them, and those more than a winner's mark."""
    found = table.all(Role.FREQUENCY)
    if len(found) > 1:
        filled = [column for column in found if column.values] or found[:1]
        counts = [column for column in filled if column.has_marks]
        kept = [c for c in found if c in table.chosen] or (counts if len(counts) == 1 else filled)
        table.roles |= {column: Role.OTHER for column in found if column not in kept}
    frequency, winner = table.one(Role.FREQUENCY), table.one(Role.WINNER)
    if frequency and winner:
        prefers_winner = winner in table.chosen or not frequency.values
        table.roles[frequency if prefers_winner else winner] = Role.OTHER
