"""Ranking arguments: what each winner asks of a ranking, and the rival that makes it ask."""

import functools
from typing import NamedTuple

import numpy as np

from jaxot.model.conditions import Condition, conditions_of, strongest
from jaxot.model.harmony import preference
from jaxot.model.system import System


class Pair(NamedTuple):
    """Two rows of one tableau."""

    winner: int
    loser: int


class Asked(NamedTuple):
    """By one row."""

    arguments: dict[Condition, Pair]
    """Without those that another with fewer supporters says all of."""
    sole: int
    """The constraints that alone prefer it to some rival."""
    supporters: frozenset[int]
    """The sets of constraints that prefer it to each rival."""
    twins: list[int]
    """The other rows with its very marks."""


class Arguments:
    """Each row is compared with its rivals once, however many languages it is in."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.of = functools.cache(self._of)

    def _of(self, winner: int) -> Asked:
        system = self.system
        rivals = system.rows(system.input_of[winner])
        preferences = preference(system.marks, winner, np.asarray(rivals))
        conditions = conditions_of(preferences)
        # The rival that differs least makes the clearest argument.
        clearest = np.argsort(np.count_nonzero(preferences, axis=1), kind="stable").tolist()
        first = {conditions[k]: rivals[k] for k in reversed(clearest)}
        needed = dict(strongest(first))
        arguments = {}
        for supporters, opponents in sorted(first, key=lambda each: -each[1].bit_count()):
            if opponents & needed.get(supporters, 0):
                needed[supporters] &= ~opponents
                arguments[supporters, opponents] = Pair(winner, first[supporters, opponents])
        supporters = frozenset(each for each, _ in first if each)
        return Asked(
            arguments,
            sum(each for each in supporters if each.bit_count() == 1),
            supporters,
            [
                row
                for row, own in zip(rivals, conditions, strict=True)
                if own == (0, 0) and row != winner
            ],
        )
