"""Sampling from the exact step, for a learner whose comparisons cannot be drawn in bounded time."""

from collections.abc import Sequence

import numpy as np
from jax import Array

from jaxot.base.arrays import Growing, entries
from jaxot.kernels.states import Layout
from jaxot.learners import simulation
from jaxot.learners.learner import Learner
from jaxot.markov.partial import PartialChain
from jaxot.markov.search import Search
from jaxot.model.target import Target
from jaxot.tables.contests import Contests
from jaxot.tables.steps import StepTable

_TARGETS_PER_TABLE, _STEPS_PER_DRAW = 16, 32


class ExactWalker:
    """Only the states that some learner visits are stepped."""

    def __init__(self, contests: Contests, learner: Learner, targets: Sequence[Target]) -> None:
        self._contests, self._learner, self._targets = contests, learner, targets
        self._layout = Layout.of(len(contests.system.constraints))
        self._tables: dict[int, StepTable] = {}

    def advance(
        self, ranks: np.ndarray, targets: np.ndarray, keys: Array, tokens: range
    ) -> np.ndarray:
        """Each learner's hierarchy after these tokens."""
        groups, places = np.divmod(targets, _TARGETS_PER_TABLE)
        self._tables = {group: self._table(group) for group in np.unique(groups).tolist()}
        ranks = ranks.copy()
        for group, table in self._tables.items():
            (own,) = (groups == group).nonzero()
            starts, states = np.unique(
                self._layout.encode(ranks[own], places[own]), axis=0, return_inverse=True
            )
            walk = _Walk(PartialChain(Search(self._contests.workspace, starts), table))
            for first in tokens[::_STEPS_PER_DRAW]:
                self._contests.workspace.pause(f"token {first:,}")
                device = self._contests.workspace.device
                chances = simulation.chances(device, keys, np.int64(first), steps=_STEPS_PER_DRAW)
                for chance in np.asarray(chances)[: tokens.stop - first, own]:
                    states = walk.step(states.ravel(), chance)
            ranks[own] = self._layout.decode(walk.keys.array[states], ranks.shape[1])
        return ranks

    def _table(self, group: int) -> StepTable:
        if group in self._tables:
            return self._tables[group]
        targets = self._targets[group * _TARGETS_PER_TABLE :][:_TARGETS_PER_TABLE]
        return StepTable(self._learner.comparisons(self._contests, targets), self._learner.rule)


class _Walk:
    """Each row's moves share out the interval from the row's number to the next."""

    def __init__(self, chain: PartialChain) -> None:
        self._chain = chain
        self.keys = Growing(np.uint64, chain.search.index.table.keys.shape[1])
        self._ends, self._successors = Growing(np.float64), Growing(np.int32)
        self._tabulated = 0

    def step(self, states: np.ndarray, chances: np.ndarray) -> np.ndarray:
        chain = self._chain
        if len(new := states[chain.row_of_state.array[states] < 0]):
            chain.follow(np.unique(new))
            self._tabulate()
        rows = chain.row_of_state.array[states]
        (moving,) = (chances < chain.leaving.array[rows]).nonzero()
        moves = np.searchsorted(self._ends.array, rows[moving] + chances[moving], side="right")
        states = states.copy()
        states[moving] = self._successors.array[
            np.minimum(moves, chain.moves.bounds.array[rows[moving] + 1] - 1)
        ]
        return states

    def _tabulate(self) -> None:
        chain, moves = self._chain, self._chain.moves
        self.keys.append(chain.search.index.fetch(len(self.keys)))
        rows = np.arange(self._tabulated, chain.rows)
        self._tabulated = chain.rows
        places, counts = entries(moves.bounds.array, rows)
        # States' numbers depend on the other learners. Their keys do not.
        order = np.lexsort((*self.keys.array[moves.columns.array[places]].T, rows.repeat(counts)))
        totals = np.append(0, moves.values.array[places[order]].cumsum())
        self._ends.append(totals[1:] + (rows - totals[counts.cumsum() - counts]).repeat(counts))
        self._successors.append(moves.columns.array[places[order]])
