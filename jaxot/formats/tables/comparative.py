"""Comparative tables: a row for each winner and loser, with W, L or e under each constraint."""

import re

from jaxot.formats.numbers import is_comparison
from jaxot.formats.reading import Role
from jaxot.formats.tables.columns import Table
from jaxot.formats.tables.headings import Word
from jaxot.model.parts import Candidate, Tableau


def comparative_tableaux(table: Table) -> list[Tableau]:
    """Each row as a tableau of two candidates, whose marks give just that comparison."""
    constraints, tableaux, base, winner = table.all(Role.CONSTRAINT), [], "", ""
    names_losers = table.all(Role.LOSER) or any(c.word is Word.WINNER for c in table.columns)
    forms = (table.cells(role) for role in (Role.INPUT, Role.CANDIDATE, Role.LOSER))
    for k, (own_base, own_winner, loser) in enumerate(zip(*forms, strict=True)):
        cells = [column.cells[k] for column in constraints]
        if not names_losers and any(cells):
            # One column has both: the winner on a row without letters, and then its rivals.
            own_winner, loser = "", own_winner
        winner = own_winner or (winner if own_base in ("", base) else "")
        base = own_base or base
        if not (loser or any(cells)):
            continue
        for column, cell in zip(constraints, cells, strict=True):
            if cell and not (is_comparison(cell) or re.fullmatch(r"[0-9*]+", cell)):
                raise table.source.error(
                    table.lines[k],
                    f'"{cell}" under {column} is not W, L or e. If that is no constraint, say so '
                    f"with {table.option(column, Role.OTHER)}.",
                )
        pair = re.split(r"\s*[~≻]\s*", loser, maxsplit=1)
        labels = pair if len(pair) == 2 and not own_winner else [winner, loser]
        candidates = [
            Candidate(labels[0] or "winner", [int("L" in cell) for cell in cells], frequency=1),
            Candidate(labels[1] or "loser", [int("W" in cell) for cell in cells]),
        ]
        tableaux.append(Tableau(base or table.source.place(table.lines[k]), candidates))
    return tableaux
