"""Ranking from a whole set of winner-loser pairs at once.

`preferences` is [pair, constraint]: 1 where the constraint prefers the winner, -1 the loser.
"""

import bisect
import itertools
import math
from collections.abc import Callable

import numpy as np

from jaxot.base.errors import TooLargeError
from jaxot.model.conditions import as_sets, conditions_of, demote, fixed_conditions

MAX_SUBSETS = 200_000

Choice = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From (rankable constraints, unranked constraints, unexplained pairs), the next stratum."""


def recursive_demotion(
    preferences: np.ndarray, fixed: np.ndarray, choose: Choice | None = None
) -> tuple[list[np.ndarray], np.ndarray]:
    """The strata as masks, and the pairs that no ranking of the remaining constraints explains.

    By default each stratum has all that can be ranked.
    """
    size = len(fixed)

    def unexplained(unranked: np.ndarray) -> np.ndarray:
        return np.flatnonzero(~(preferences[:, ~unranked] > 0).any(axis=1))

    def chosen(rankable: int, unranked: int) -> int:
        assert choose
        masks = _as_mask(rankable, size), _as_mask(unranked, size)
        return as_sets(choose(*masks, unexplained(masks[1]))[None])[0]

    conditions = {*conditions_of(preferences), *fixed_conditions(fixed)}
    strata, _ = demote(conditions, (1 << size) - 1, choose and chosen)
    left = unexplained(~_as_mask(sum(strata), size))
    return [_as_mask(each, size) for each in strata], left[(preferences[left] < 0).any(axis=1)]


def minimal_conflict(preferences: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Pairs that no ranking satisfies together, though one does without any of them; or none."""
    suspects = recursive_demotion(preferences, fixed)[1]
    # Pairs that few constraints care about make the clearest example, so try them first.
    suspects = suspects[np.argsort(np.abs(preferences[suspects]).sum(axis=1), kind="stable")]
    return needed_for_conflict(
        suspects, lambda pairs: len(recursive_demotion(preferences[pairs], fixed)[1]) > 0
    )


def needed_for_conflict(suspects: np.ndarray, conflict: Callable[[np.ndarray], bool]) -> np.ndarray:
    """Of items that conflict, some that do so with none to spare. Early items are preferred."""
    kept = suspects[:0]

    def conflict_with_first(count: int) -> bool:
        return conflict(np.r_[kept, suspects[:count]])

    while len(suspects) and not (len(kept) and conflict(kept)):
        count = bisect.bisect_left(range(len(suspects)), True, lo=1, key=conflict_with_first)
        kept = np.append(kept, suspects[count - 1])
        suspects = suspects[: count - 1]
    return np.sort(kept)


class MarkednessFirst:
    """The choice of Biased Constraint Demotion (Prince & Tesar 2004).

    Of equally good sets of faithfulness constraints it takes the first, and lists all in `ties`.
    """

    def __init__(self, preferences: np.ndarray, fixed: np.ndarray, faithful: np.ndarray) -> None:
        self._preferences, self._fixed, self._faithful = preferences, fixed, faithful
        self._conditions = {*conditions_of(preferences), *fixed_conditions(fixed)}
        self.ties: list[list[np.ndarray]] = []

    def __call__(
        self, rankable: np.ndarray, unranked: np.ndarray, pending: np.ndarray
    ) -> np.ndarray:
        if (rankable & ~self._faithful).any():
            return rankable & ~self._faithful
        prefers_a_winner = (self._preferences[pending] > 0).any(axis=0)
        active = rankable & (prefers_a_winner | self._fixed[:, unranked].any(axis=1))
        if not active.any():
            return rankable
        if not self._released(active, unranked):
            return active
        tried = 0
        for size in itertools.count(1):
            if (tried := tried + math.comb(int(active.sum()), size)) > MAX_SUBSETS:
                break
            subsets = itertools.combinations(np.flatnonzero(active), size)
            strata = [np.isin(np.arange(len(active)), subset) for subset in subsets]
            released = np.array([self._released(each, unranked) for each in strata])
            if released.any():
                best = list(itertools.compress(strata, released == released.max()))
                if len(best) > 1:
                    self.ties.append(best)
                return best[0]
        raise TooLargeError(
            f"BCD would try over {MAX_SUBSETS:,} sets of faithfulness constraints. Use lfcd."
        )

    def _released(self, stratum: np.ndarray, unranked: np.ndarray) -> int:
        """How many markedness constraints can be ranked in a row after this stratum."""
        ranked, markedness = as_sets(np.array([stratum | ~unranked, unranked & ~self._faithful]))
        unmet = (each for each in self._conditions if not each[0] & ranked)
        return sum(demote(unmet, markedness)[0]).bit_count()


def low_faithfulness(preferences: np.ndarray, faithful: np.ndarray, marks: np.ndarray) -> Choice:
    """The choice of Low Faithfulness Constraint Demotion, as in the program of Hayes (2004).

    `marks` has all rows of the data.
    """
    # [i, j]: j has all the marks of i, so that i is the more specific.
    within = np.array([(marks >= column[:, None]).all(axis=0) & column.any() for column in marks.T])
    informative = preferences.min(axis=1) < 0

    def choose(rankable: np.ndarray, unranked: np.ndarray, pending: np.ndarray) -> np.ndarray:
        if (rankable & ~faithful).any():
            return rankable & ~faithful
        for_winner = preferences[pending[informative[pending]]] > 0
        chosen = rankable & for_winner.any(axis=0)
        if not chosen.any():
            return rankable
        # Only a constraint that is still in the running blocks a more general one.
        for general in np.flatnonzero(chosen):
            chosen[general] = False
            chosen[general] = not within[chosen, general].any()
        # Autonomy: the fewest helpers against any one rival, not counting more general forms.
        helpers = for_winner.astype(int) @ ~(within & faithful).T
        fewest = helpers.min(axis=0, where=for_winner, initial=len(chosen))
        return chosen & (fewest == fewest[chosen].min())

    return choose


def _as_mask(constraints: int, size: int) -> np.ndarray:
    content = np.frombuffer(constraints.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(content, count=size, bitorder="little").view(bool)
