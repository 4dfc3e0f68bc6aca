"""Comparative tables: a row for each winner and loser, with W, L or e under each constraint."""

import re

from jaxot.formats.numbers import is_comparison
from jaxot.formats.reading import Role
from jaxot.formats.tables.columns import Table
from jaxot.model.parts import Candidate, Tableau


def comparative_tableaux(table: Table) -> list[Tableau]:
    """Each row as a tableau of two candidates, whose marks give just that comparison."""
    constraints, tableaux, base, winner = table.all(Role.CONSTRAINT), [], "", ""
    forms = (table.cells(role) for role in (Role.INPUT, Role.CANDIDATE, Role.LOSER))
    for k, (own_base, own_winner, loser) in enumerate(zip(*forms, strict=True)):
        base, winner = own_base or base, own_winner or ("" if own_base else winner)
        cells = [column.cells[k] for column in constraints]
        for column, cell in zip(constraints, cells, strict=True):
            if cell and not (is_comparison(cell) or re.fullmatch(r"[0-9*]+", cell)):
                raise table.source.error(
                    table.lines[k],
                    f'"{cell}" under {column} is not W, L or e. If that is no constraint, say so '
                    f"with {table.option(column, Role.OTHER)}.",
                )
        if not (loser or any(cells)):
            continue
        pair = re.split(r"\s*[~≻]\s*", loser, maxsplit=1)
        labels = pair if len(pair) == 2 and not own_winner else [winner, loser]
        candidates = [
            Candidate(labels[0] or "winner", [int("L" in cell) for cell in cells], frequency=1),
            Candidate(labels[1] or "loser", [int("W" in cell) for cell in cells]),
        ]
        tableaux.append(Tableau(base or table.source.place(table.lines[k]), candidates))
    return tableaux
