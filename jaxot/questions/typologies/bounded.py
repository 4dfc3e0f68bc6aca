"""Candidates that no ranking makes a winner, and the rivals that see to that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from jaxot.base.arrays import blocks
from jaxot.learners.batch import minimal_conflict
from jaxot.model.harmony import preference
from jaxot.model.system import System
from jaxot.present import typology as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Exported, Tidy

_CELLS_AT_ONCE = 1 << 22


class Loser(NamedTuple):
    row: int
    rivals: tuple[int, ...]
    """Rows of which, under any ranking, one beats it. None of them can be spared."""
    needs_fixed: bool
    """Whether that holds only under the fixed rankings, so that it is not harmonically bounded."""


@dataclass(frozen=True, repr=False, eq=False)
class Losers(Exported):
    """The candidates of spoken inputs that win in no language. Iterating finds their rivals."""

    system: System
    wins: np.ndarray
    """[row]: whether it does in some language."""

    def __len__(self) -> int:
        return int(np.count_nonzero(~self.wins & (self.system.weights > 0)[self.system.input_of]))

    def __iter__(self) -> Iterator[Loser]:
        marks = self.system.marks
        for tableau in self.system.lexicon.tolist():
            rows = np.asarray(self.system.rows(tableau))
            winners, losers = rows[self.wins[rows]], rows[~self.wins[rows]]
            for block in blocks(len(losers), _CELLS_AT_ONCE // marks[winners].size):
                bounds = np.all(marks[winners] <= marks[losers[block], None], axis=2)
                for loser, own in zip(losers[block].tolist(), bounds, strict=True):
                    if own.any():
                        yield Loser(loser, (int(winners[own.argmax()]),), needs_fixed=False)
                    else:
                        yield self._beaten_in_turn(loser, rows)

    def blocks(self) -> list[Block]:
        return [present.losers(self)]

    def described(self) -> Iterator[dict[str, Any]]:
        """Inputs and candidates by position."""
        for row, rivals, needs_fixed in self:
            (place, candidate), first = (
                self.system.place(row),
                self.system.bounds[self.system.input_of[row]],
            )
            by = [int(rival - first) for rival in rivals]
            yield {"input": place, "candidate": candidate, "by": by, "needs_fixed": needs_fixed}

    def content(self) -> dict[str, Any]:
        return {**self.system.provenance({}), "bounded": self.described()}

    def tidy(self) -> Tidy:
        """One row for each loser and rival."""
        return present.tidy_losers(self)

    def _beaten_in_turn(self, loser: int, rows: np.ndarray) -> Loser:
        fixed, preferences = self.system.fixed, preference(self.system.marks, loser, rows)
        if len(rivals := minimal_conflict(preferences, np.zeros_like(fixed))):
            return Loser(loser, tuple(rows[rivals].tolist()), needs_fixed=False)
        return Loser(
            loser, tuple(rows[minimal_conflict(preferences, fixed)].tolist()), needs_fixed=True
        )
