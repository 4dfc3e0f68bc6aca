"""Multi-Recursive Constraint Demotion (Tesar 1997): one hypothesis for each consistent analysis."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jaxot.model.harmony import preference
from jaxot.model.ranks import UNRANKED
from jaxot.tables.contests import Contests

Rank = Callable[[np.ndarray], np.ndarray | None]
"""From the preferences of some winner-loser pairs to a rank vector, or None if they conflict."""


class Hypothesis(NamedTuple):
    pairs: np.ndarray
    ranks: np.ndarray


def multi_recursive_demotion(
    contests: Contests, tokens: Sequence[tuple[int, ...]], rank: Rank, cap: int
) -> tuple[list[Hypothesis], list[int]]:
    """Go through the tokens, given as their parses, until none is an error for any hypothesis.

    Returns the live hypotheses, and their number after each token. It stops at more than `cap`.
    """
    system = contests.system

    def demands(parses: tuple[int, ...]) -> list[np.ndarray]:
        """For each parse that can win at all, its distinct preferences against its rivals."""
        found = []
        for parse in parses:
            rivals = contests.rows(contests.open([system.rows(system.input_of[parse])]))[0]
            if parse in rivals:
                own = np.unique(preference(system.marks, [parse] * len(rivals), rivals), axis=0)
                found.append(own[(own < 0).any(axis=1)])
        return found

    def commit(hypothesis: Hypothesis, needed: np.ndarray) -> Hypothesis | None:
        pairs, ranks = hypothesis
        while (loser := _strongest_rival(needed, ranks)) is not None:
            pairs = np.vstack([pairs, loser])
            if (ranks := rank(pairs)) is None:
                return None
        return Hypothesis(pairs, ranks)

    nothing = np.zeros((0, len(system.constraints)), np.int8)
    live, history, quiet = [Hypothesis(nothing, np.asarray(rank(nothing)))], [], 0
    analyses = list(map(demands, tokens))
    while quiet < len(tokens) and 0 < len(live) <= cap:
        options = analyses[len(history) % len(tokens)]
        after = {}
        quiet = quiet + 1
        for hypothesis in live:
            branches = [hypothesis]
            if all(_strongest_rival(needed, hypothesis.ranks) is not None for needed in options):
                branches = [commit(hypothesis, needed) for needed in options]
                quiet = 0
            after |= {frozenset(map(bytes, each.pairs)): each for each in branches if each}
            if len(after) > cap:
                break
        live = list(after.values())
        history.append(len(live))
        contests.workspace.pause(f"{len(live):,} hypotheses after {len(history):,} tokens")
    return live, history


def _strongest_rival(preferences: np.ndarray, ranks: np.ndarray) -> np.ndarray | None:
    """Of the rivals that win under some refinement, one whose support is ranked highest."""
    against = np.where(preferences < 0, ranks, UNRANKED).min(axis=1)
    (unbeaten,) = (against <= np.where(preferences > 0, ranks, UNRANKED).min(axis=1)).nonzero()
    return preferences[unbeaten[against[unbeaten].argmin()]] if len(unbeaten) else None
