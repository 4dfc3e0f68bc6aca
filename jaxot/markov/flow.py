"""How mass flows through a chain's components, in topological order, until it is trapped.

Self-loops are divided out, so what is counted is arrivals at a state, not steps spent there.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from jaxot.base.arrays import bounds_of, csr, entries, spans
from jaxot.base.workspace import Workspace
from jaxot.markov.components import (
    TOLERANCE,
    LargeComponent,
    Slack,
    SmallComponents,
    fundamental,
)
from jaxot.markov.matrix import ENTRY_ERROR

LARGEST_SMALL = 128
"""Components up to this size are solved densely, and exactly however slow their leak."""
BYTES_PER_EDGE, BYTES_PER_STATE = 48, 200
"""The most memory that taking a chain apart and solving it needs."""
_SMALL_SIZES = 2 ** np.arange(1, LARGEST_SMALL.bit_length())


def edges_at_once(workspace: Workspace) -> int:
    """For small chains that are solved side by side: enough that the levels' loop costs little."""
    return min(1 << 21, workspace.spare.host // (32 * BYTES_PER_EDGE))


class _Level(NamedTuple):
    """Components that no edge joins, and their jumps to later levels."""

    states: np.ndarray
    counts: np.ndarray
    successors: np.ndarray
    probabilities: np.ndarray
    solvers: list[SmallComponents | LargeComponent]


class Flow:
    """A transition matrix taken apart. Stored zeros and repeated entries are not allowed."""

    def __init__(self, workspace: Workspace, matrix: sparse.csr_array) -> None:
        self._workspace = workspace
        workspace.hold(self, BYTES_PER_EDGE * matrix.nnz + BYTES_PER_STATE * len(matrix.indptr))
        self._size = size = len(matrix.indptr) - 1
        _, self.component = connected_components(matrix, connection="strong")
        self.component_sizes = np.bincount(self.component)
        degrees = np.diff(matrix.indptr)
        moves = matrix.indices != np.arange(size, dtype=np.int32).repeat(degrees)
        # Summed, not taken from 1: that would lose a small probability's digits.
        self.leaving: np.ndarray = csr(
            matrix.indptr, matrix.indices, matrix.data * moves, size
        ) @ np.ones(size)
        """Each state's probability of changing in one step."""

        crosses = self.component.take(matrix.indices) != self.component.repeat(degrees)
        (crossing,) = crosses.nonzero()
        bounds = np.searchsorted(crossing, matrix.indptr)
        is_open = np.zeros(len(self.component_sizes), bool)
        is_open[self.component[np.diff(bounds) > 0]] = True
        self.trapped = ~is_open[self.component]
        """The sinks, and the states of closed cycles."""
        onward = csr(bounds, matrix.indices.take(crossing), matrix.data.take(crossing), size)
        self._levels = self._sort(onward, is_open)
        self._parts = matrix, moves & ~crosses, onward @ np.ones(size)
        self._unsolved = (self.component_sizes > 1)[self.component] & ~self.trapped

    def reaching(self, goals: np.ndarray) -> np.ndarray:
        """Which states can reach one of the `goals`, a mask."""
        reaches = np.zeros(len(self.component_sizes), bool)
        reaches[self.component[goals]] = True
        for level in reversed(self._levels):
            origins = self.component.take(level.states).repeat(level.counts)
            reaches[origins[reaches.take(self.component.take(level.successors))]] = True
        return reaches[self.component]

    def longest_paths(self, initial: np.ndarray) -> np.ndarray:
        """The most jumps between components from an `initial` state to each, or -inf."""
        lengths = np.where(initial, 0, -np.inf)
        for level in self._levels:
            np.maximum.at(lengths, level.successors, lengths[level.states].repeat(level.counts) + 1)
        return lengths

    def forward(
        self, start: np.ndarray, within: np.ndarray | None = None, tolerance: float = TOLERANCE
    ) -> tuple[np.ndarray, Slack]:
        """The expected arrivals at each state.

        Mass is followed no further once it enters a closed cycle or leaves the mask `within`.
        """
        mass = np.append(start, 0)
        outside = None if within is None else ~np.append(within, True)
        self._add_solvers(within)
        slack = Slack(np.zeros_like(mass), np.zeros_like(mass))
        for level in self._levels:
            slack.rounding[level.states] = ENTRY_ERROR * mass[level.states]
            stopped = level.states[:0] if outside is None else level.states[outside[level.states]]
            held, mass[stopped] = mass[stopped], 0
            for solver in level.solvers:
                solver.forward(mass, slack, tolerance)
            moved = mass.take(level.states).repeat(level.counts) * level.probabilities
            np.add.at(mass, level.successors, moved)
            mass[stopped] = held
        return mass[:-1], Slack(slack.residual[:-1], slack.rounding[:-1])

    def backward(
        self, rewards: np.ndarray, ones: np.ndarray | None = None
    ) -> tuple[np.ndarray, float]:
        """[state, column]: the expected sum of `rewards` (0 or more) over arrivals, from there.

        The error is relative to the largest value of each column. `ones` marks whole components
        whose values are known to be 1, which then need no solving.
        """
        values, error = np.vstack([rewards, np.zeros(rewards.shape[1])]), 0.0
        needed = self.reaching(rewards.sum(axis=1) > 0)
        self._add_solvers(needed if ones is None else needed & ~ones)
        for level in reversed(self._levels):
            jumps = csr(bounds_of(level.counts), level.successors, level.probabilities, len(values))
            values[level.states] += jumps @ values
            error += max([ENTRY_ERROR, *(solver.backward(values) for solver in level.solvers)])
            if ones is not None:
                values[level.states[ones[level.states]]] = 1
        return values[:-1], error

    def _sort(self, onward: sparse.csr_array, is_open: np.ndarray) -> list[_Level]:
        members = np.argsort(self.component)
        member_bounds = bounds_of(self.component_sizes)
        waiting = np.bincount(self.component.take(onward.indices), minlength=len(is_open))
        waiting[~is_open] += 1
        (ready,) = (waiting == 0).nonzero()
        levels = []
        while len(ready):
            states = members.take(entries(member_bounds, ready)[0])
            positions, counts = entries(onward.indptr, states)
            successors = onward.indices.take(positions)
            probabilities = onward.data.take(positions) / self.leaving.take(states).repeat(counts)
            levels.append(_Level(states, counts, successors, probabilities, []))
            entered = self.component.take(successors)
            np.subtract.at(waiting, entered, 1)
            ready = np.sort(entered[waiting.take(entered) == 0])
            ready = ready[np.diff(ready, prepend=-1) != 0]
        return levels

    def _add_solvers(self, within: np.ndarray | None) -> None:
        """Prepare the components in this mask. Often most never matter."""
        new = self._unsolved if within is None else self._unsolved & within
        if not new.any():
            return
        self._unsolved = self._unsolved & ~new
        matrix, inner, onward = self._parts
        by_level = [level.states[new.take(level.states)] for level in self._levels]
        # Each component's states are adjacent here, and `place` counts within the component.
        states = np.concatenate(by_level)
        (firsts,) = np.diff(self.component[states], prepend=-1).nonzero()
        levels = np.searchsorted(bounds_of([*map(len, by_level)]), firsts, side="right") - 1
        sizes = self.component_sizes[self.component[states[firsts]]]
        place = np.zeros(self._size, np.int32)
        place[states] = spans(0 * sizes, sizes)

        def inside(states: np.ndarray, width: int) -> sparse.csr_array:
            positions, counts = entries(matrix.indptr, states)
            kept = inner.take(positions)
            bounds, positions = bounds_of(kept)[bounds_of(counts)], positions[kept]
            values = matrix.data.take(positions) / self.leaving[states].repeat(np.diff(bounds))
            return csr(bounds, place.take(matrix.indices.take(positions)), values, width)

        buckets = np.searchsorted(_SMALL_SIZES, sizes)
        for large in np.flatnonzero(buckets == len(_SMALL_SIZES)):
            own = states[firsts[large] :][: sizes[large]]
            solver = LargeComponent(
                self._workspace, own, inside(own, len(own)), onward[own] / self.leaving[own]
            )
            self._levels[levels[large]].solvers.append(solver)
        for bucket, width in enumerate(_SMALL_SIZES.tolist()):
            (chosen,) = (buckets == bucket).nonzero()
            if len(chosen) == 0:
                continue
            own = states[spans(firsts[chosen], sizes[chosen])]
            real = np.arange(width) < sizes[chosen, None]
            padded, exits = np.full(real.shape, self._size), np.ones(real.shape)
            jumps = np.zeros((*real.shape, width))
            padded[real], exits[real] = own, onward[own] / self.leaving[own]
            jumps[real] = inside(own, width).toarray()
            inverse = fundamental(jumps, exits)
            (starts,) = np.diff(levels[chosen], prepend=-1, append=-1).nonzero()
            for start, end in itertools.pairwise(starts.tolist()):
                solver = SmallComponents(padded[start:end], inverse[start:end])
                self._levels[levels[chosen[start]]].solvers.append(solver)
