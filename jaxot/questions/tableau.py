"""Tableaux under a hierarchy, with winners and fatal marks."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxot.base.errors import unknown
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.initial import one_hierarchy
from jaxot.model.system import System
from jaxot.present.parts.export import Exported, Tidy
from jaxot.present.parts.tableau import Contender, DrawnTableau
from jaxot.questions.request import Request
from jaxot.run.devices import DeviceLike
from jaxot.tables.contests import Contests

_LATEX_NOTE = "% Needs \\usepackage{pifont,colortbl,arydshln}; IPA needs XeLaTeX and a font for it."


@dataclass(frozen=True, repr=False)
class Tableaux(Exported):
    """Shows as `text()`, `html()` or `latex()`."""

    system: System
    hierarchy: Hierarchy
    drawn: list[DrawnTableau]

    def blocks(self) -> list[DrawnTableau]:
        return self.drawn

    def latex(self) -> str:
        return "\n\n".join([_LATEX_NOTE, *(tableau.latex() for tableau in self.drawn)])

    def tidy(self) -> Tidy:
        """One row for each candidate and constraint."""
        rows = (
            [tableau.input, each.label, not each.fatal, name, marks, each.falls_at(column)]
            for tableau in self.drawn
            for each in tableau.contenders
            for column, (name, marks) in enumerate(
                zip(tableau.constraints, each.marks, strict=True)
            )
        )
        header = ["input", "candidate", "wins", "constraint", "marks", "fatal"]
        return Tidy(header, rows, self._provenance)

    @property
    def _provenance(self) -> dict[str, Any]:
        return self.system.provenance({"hierarchy": str(self.hierarchy)})

    def content(self) -> dict[str, Any]:
        described = [
            {
                "input": tableau.input,
                "winners": [each.label for each in tableau.contenders if not each.fatal],
                "candidates": [
                    {
                        "label": each.label,
                        "marks": dict(zip(tableau.constraints, each.marks, strict=True)),
                        "fatal": each.fatal and tableau.constraints[each.fatal[0]],
                    }
                    for each in tableau.contenders
                ],
            }
            for tableau in self.drawn
        ]
        return {**self._provenance, "tableaux": described}


def tableaux(
    system: System,
    hierarchy: str | Hierarchy = "monostratal",
    inputs: str | Iterable[str] | None = None,
    *,
    device: DeviceLike = "auto",
) -> Tableaux:
    """The tableaux of some inputs, by default all. `hierarchy` may be a built-in language."""
    contests = Request.checked(system, device=device).contests
    ranking = one_hierarchy(system, hierarchy)
    chosen = range(len(system.inputs))
    if inputs is not None:
        asked = [inputs] if isinstance(inputs, str) else inputs
        names = [unicodedata.normalize("NFC", name) for name in asked]
        if missing := [name for name in names if name not in system.inputs]:
            raise unknown("input", missing[0], system.inputs)
        chosen = [t for name in names for t in chosen if system.inputs[t] == name]
    drawn = [draw(contests, ranking, dict.fromkeys(system.rows(t), "")) for t in chosen]
    return Tableaux(system, ranking, drawn)


def draw(
    contests: Contests, hierarchy: Hierarchy, roles: Mapping[int, str], *, brief: bool = False
) -> DrawnTableau:
    """The tableau of some rows of one input, each with a word on its role.

    A `brief` one has only the constraints on which they differ.
    """
    system, rows = contests.system, list(roles)
    order = np.argsort(hierarchy.ranks, kind="stable")
    if brief and (differs := np.ptp(system.marks[rows], axis=0) > 0).any():
        order = order[differs[order]]
    ranks = np.take(hierarchy.ranks, order)
    left = contests.trace(rows, hierarchy.ranks)
    winner = system.marks[min(left[-1]), order]

    def contender(row: int) -> Contender:
        marks = system.marks[row, order]
        level = next((level for level, survivors in enumerate(left) if row not in survivors), None)
        fatal = None if level is None else _fatal_mark(marks, winner, ranks == level)
        return Contender(system.labels[row], marks.tolist(), fatal, roles[row])

    names = [system.constraints[c] for c in order]
    base = system.inputs[system.input_of[rows[0]]]
    return DrawnTableau(base, names, ranks.tolist(), list(map(contender, rows)))


def _fatal_mark(loser: np.ndarray, winner: np.ndarray, stratum: np.ndarray) -> tuple[int, int]:
    """The column, and the mark in it, at which the loser falls in this stratum.

    Marks that both have in one column cancel. The winner's others then cancel as many of the
    loser's, from the left, and the loser's next mark is fatal.
    """
    surplus = (loser - winner) * stratum
    uncancelled = np.maximum(surplus, 0).cumsum() - np.maximum(-surplus, 0).sum()
    column = int((uncancelled > 0).argmax())
    return column, int(loser[column] - uncancelled[column] + 1)
