"""Blame in a wide system, where the outcomes of a stratum's refinements are too many to list.

A domination that success needs takes all the refinements that lack it. The next takes those that
have the first and lack it, and so on. Each such share is a count of a few conditions.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from jaxot.model.conditions import Condition, Formula, both, strongest
from jaxot.model.ranks import UNRANKED
from jaxot.model.target import Target
from jaxot.questions.explaining.blame import Blame, Domination, Example, Share
from jaxot.tables.contests import Contests
from jaxot.tables.demands import contenders, ranking_for
from jaxot.tables.scoring import require_exact
from jaxot.tables.volumes import NEGLIGIBLE, Volumes

_TRIED_REFINEMENTS = 64


class CountedBlame(Blame):
    def __init__(
        self, contests: Contests, target: Target, criterion: str, right: list[int]
    ) -> None:
        super().__init__(contests, target, criterion, right)
        self._contests, self._volumes = contests, Volumes(contests.workspace)
        self._formula = self._tests.formula(0)
        tableaux = contenders(contests, [self._system.rows(need[0]) for need in self._needs])
        self._witnesses: dict[Domination, tuple[int, int]] = {}
        for (_, _, rows), rivals in zip(self._needs, tableaux, strict=True):
            for wrong in set(rivals).difference(rows):
                for domination in self._required(rows, wrong):
                    self._witnesses.setdefault(domination, (rows[0], wrong))

    def shares(self, ranks: np.ndarray, mass: np.ndarray, *, refined: bool) -> Iterator[Share]:
        succeeding, had = self._obeying(self._formula, ranks), []
        obeying = np.ones(len(ranks))
        lacking = {each: float(mass @ _lacking(each, ranks)) for each in self._witnesses}
        # A share can only shrink as others are taken, so few need to be worked out again.
        queue = [(-amount, len(each.over), each) for each, amount in lacking.items() if amount]
        heapq.heapify(queue)
        while queue and mass @ (obeying - succeeding) > NEGLIGIBLE:
            before, size, domination = heapq.heappop(queue)
            still = self._obeying(Formula(strongest([*had, _condition(domination)])), ranks)
            masses = mass * (obeying - still) * (obeying - still > NEGLIGIBLE)
            if 0 < masses.sum() < -before * (1 - 1e-9):
                heapq.heappush(queue, (-float(masses.sum()), size, domination))
            elif masses.any() and self._is_needed(domination):
                yield _share(domination, masses, lacking[domination])
                had, obeying = [*had, _condition(domination)], still
        if (left := mass * (obeying - succeeding) * (obeying - succeeding > NEGLIGIBLE)).any():
            yield _share(None, left, left.sum())

    def example(self, share: Share, position: int, ranks: np.ndarray) -> Example | None:
        """Of some random refinements that lack the domination, one that shows it."""
        domination = share.domination
        luck = np.random.default_rng(0).random((_TRIED_REFINEMENTS, len(ranks)))
        if domination:
            luck[:, domination.under] = 0
        refinements = np.argsort(np.argsort(ranks + luck))
        leaves = self._graph.outcomes(refinements, refined=False).indices
        failing = leaves[~self._tests.passed_at(self._graph, leaves)[:, 0]].tolist()
        if not domination:
            return Example(self.winners(failing[0]), None) if failing else None
        for leaf in failing:
            if witness := self.witnesses(leaf).get(domination):
                return Example(self.winners(leaf), witness)
        return Example(self.winners(failing[0]), self._witnesses[domination])

    def _obeying(self, formula: Formula, ranks: np.ndarray) -> np.ndarray:
        low, high = self._volumes.shares([formula], ranks)
        require_exact(high - low if (high - low > 2 * NEGLIGIBLE).any() else None)
        return low[:, 0]

    def _is_needed(self, domination: Domination) -> bool:
        over, under = _condition(domination)
        lacked = Formula(strongest([(under, over)]))
        return ranking_for(self._contests, both([self._formula, lacked])) is None


def _condition(domination: Domination) -> Condition:
    return sum(1 << c for c in domination.over), 1 << domination.under


def _lacking(domination: Domination, ranks: np.ndarray) -> np.ndarray:
    """The share of each hierarchy's refinements that lack it."""
    over, under = ranks[:, list(domination.over)], ranks[:, domination.under]
    is_undominated = under <= over.min(axis=1, initial=UNRANKED)
    return is_undominated / (1 + (over == under[:, None]).sum(axis=1))


def _share(domination: Domination | None, masses: np.ndarray, lacking: float) -> Share:
    (states,) = masses.nonzero()
    return Share(domination, states, None, masses[states], lacking)
