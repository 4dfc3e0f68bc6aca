"""The likeliest part of a chain that is too large to find whole.

States that are not followed are merged into one last state, which keeps all mass that reaches it.
Whatever holds of the rest is then known to within that mass.

Two kinds of round take turns. `grow` pushes mass along a few steps, which is cheap, and follows the
states at which it gathers. `settle` solves the chain so far, which shows the slow leaks too.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import Growing, csr, entries
from jaxot.base.errors import OverBudgetError
from jaxot.markov.flow import BYTES_PER_EDGE, BYTES_PER_STATE, LARGEST_SMALL
from jaxot.markov.limit import Limits
from jaxot.markov.partial import QUEUED, PartialChain

_PUSHES = 3
"""Steps of the known chain between two rounds of following new states."""
_HEADROOM = 0.6
"""The share of the allowed loss that is spent on an estimate, which misses slowly moving mass."""
_SOLVING_BYTES = BYTES_PER_EDGE + 48


class Settled(NamedTuple):
    """A chain over the followed states' rows. If it is cut short, it has one more state."""

    matrix: sparse.csr_array
    limits: Limits
    initial: np.ndarray
    """The row of each initial state. One that could not be followed counts as the last."""
    start: np.ndarray
    lost: np.ndarray | None
    """The states that can only end in the last one, or None if the chain is whole after all."""


class BoundedSearch:
    """`weights` are those of the chain's first states, the initial ones."""

    def __init__(self, chain: PartialChain, weights: np.ndarray) -> None:
        self.chain, self._workspace, self._weights = chain, chain.search.workspace, weights
        self.full = False
        """Whether the memory has run out."""
        self._moving = Growing(np.float64)
        """For each row, the mass that is on its way through."""
        self._waiting = Growing(np.float64)
        """For each state not followed, the mass that is known to reach it."""
        self._waiting.append(weights)
        try:
            chain.follow(np.arange(len(weights)))
        except OverBudgetError:
            self.full = True
        self._release()

    def grow(self, loss: float) -> None:
        """Follow states until the mass that has been seen to wait is well below `loss`."""
        quiet = 0
        while not self.full and quiet < 2:
            self._push()
            chosen = _heaviest(self._waiting.array, _HEADROOM * loss)
            quiet = quiet + 1 if len(chosen) <= self.chain.rows // 100 else 0
            self._follow(chosen, wait=quiet > 0)

    def settle(self, loss: float, tolerance: float) -> Settled:
        """Solve the chain so far, and follow more, until at most `loss` is unaccounted for."""
        depth, before = 1e-2, -1
        while True:
            settled = self._cut_short()
            if settled.lost is None or self.full or self.chain.rows == before:
                return settled
            before, flow = self.chain.rows, settled.limits.flow
            leaking = flow.reaching(np.arange(before + 1) == before) & ~settled.lost
            arrivals, slack = flow.forward(settled.start, leaking, tolerance)
            unaccounted = np.bincount(flow.component, arrivals * settled.lost + 4 * slack.residual)
            if arrivals[-1] + unaccounted.sum() <= loss:
                return settled
            stalled = np.isin(flow.component, _heaviest(unaccounted, 0.2 * loss))[:-1]
            del settled, flow
            self._follow_leaks((arrivals * leaking)[:-1], stalled, loss, depth)
            depth = max(depth / 100, 1e-8)

    def _cut_short(self) -> Settled:
        chain, rows = self.chain, self.chain.rows
        is_cut = chain.known > rows
        size, row_of = rows + is_cut, chain.row_of_state.array
        row_of = np.where(row_of < 0, np.int32(rows), row_of)
        columns = row_of.take(chain.moves.columns.array)
        moves = csr(chain.moves.bounds.array.copy(), columns, chain.moves.values.array.copy(), size)
        moves.sum_duplicates()
        moves.resize(size, size)
        staying = np.append(chain.staying.array, 1.0)[:size]
        matrix = sparse.csr_array(moves + sparse.diags_array(staying))
        del moves, columns
        limits, initial = Limits(self._workspace, matrix), row_of[: len(self._weights)].copy()
        start = np.bincount(initial, self._weights, size)
        if not is_cut:
            return Settled(matrix, limits, initial, start, None)
        # A closed cycle that is cut short leaks all its mass, however narrow the gap.
        flow = limits.flow
        is_large = flow.component_sizes[flow.component] > LARGEST_SMALL
        can_end = flow.reaching(flow.trapped & (np.arange(size) < rows))
        return Settled(matrix, limits, initial, start, is_large & ~can_end)

    def _follow_leaks(
        self, arrivals: np.ndarray, stalled: np.ndarray, loss: float, depth: float
    ) -> None:
        """Follow what the exact `arrivals` leak, and all that the `stalled` rows reach.

        Mass that comes back round leaks again, so it is followed until a share `depth` waits.
        """
        chain = self.chain
        leaked = self._onward(arrivals) * (chain.row_of_state.array < 0)
        chosen = _heaviest(leaked, _HEADROOM * loss)
        self._follow_all_from(chain.state_of_row.array[stalled], most=2 * chain.rows)
        chosen = chosen[chain.row_of_state.array[chosen] < 0]
        self._waiting.array[:], self._moving.array[:] = 0, 0
        self._waiting.array[chosen] = leaked[chosen]
        self._follow(chosen)
        if len(chosen):
            self.grow(min(0.2 * loss, depth * leaked[chosen].sum()))

    def _follow_all_from(self, states: np.ndarray, most: int) -> None:
        """What a stalled component reaches can be most of the chain, so stop at `most` rows."""
        chain, seen = self.chain, Growing(bool)
        while len(states) and chain.rows < most and not self.full:
            seen.pad(chain.known, False)
            is_followed = chain.row_of_state.array[states] >= 0
            seen.array[states[is_followed]] = True
            edges, _ = entries(
                chain.moves.bounds.array, chain.row_of_state.array[states[is_followed]]
            )
            reached = np.append(chain.moves.columns.array[edges], states[~is_followed])
            states = np.unique(reached[~seen.array[reached]])
            self._follow(states, wait=False)

    def _onward(self, mass: np.ndarray) -> np.ndarray:
        """[state]: where the mass in each row goes when it next moves."""
        leaving = self.chain.leaving.array
        jumping = np.divide(mass, leaving, np.zeros(len(mass)), where=leaving > 0)
        return self.chain.moves.matrix(self.chain.known).T @ jumping

    def _push(self) -> None:
        followed = self.chain.state_of_row.array
        for _ in range(_PUSHES):
            arriving = self._onward(self._moving.array)
            self._moving.array[:] = arriving.take(followed)
            self._waiting.array[:] += arriving
        self._waiting.array[followed] = 0

    def _follow(self, states: np.ndarray, *, wait: bool = True) -> None:
        """As many of these states as can later be solved, in their order."""
        chain, edges = self.chain, len(self.chain.moves.columns)
        row_bytes = BYTES_PER_STATE + (_SOLVING_BYTES + 24) * (1 + edges / chain.rows)
        reserved = _SOLVING_BYTES * (edges + chain.rows) + BYTES_PER_STATE * chain.rows
        states = states[chain.row_of_state.array[states] < 0]
        queued = np.count_nonzero(chain.row_of_state.array[states] == QUEUED)
        affordable = int((self._workspace.spare.host - reserved) / (1.5 * row_bytes))
        self.full = bool(len(states) - queued > affordable) and affordable <= chain.rows // 50
        try:
            chain.follow(states[: queued + max(0, affordable)], wait=wait or self.full)
        except OverBudgetError:
            self.full = True
        self._release()

    def _release(self) -> None:
        """Let the mass that waited at newly followed states move on."""
        self._waiting.pad(self.chain.known, 0)
        new = self.chain.state_of_row.array[len(self._moving) :]
        self._moving.append(self._waiting.array[new])
        self._waiting.array[new] = 0


def _heaviest(mass: np.ndarray, allowance: float) -> np.ndarray:
    """The positions, heaviest first, without which `mass` sums to at most `allowance`."""
    (positions,) = mass.nonzero()
    positions = positions[np.argsort(mass[positions])]
    return positions[np.searchsorted(mass[positions].cumsum(), allowance, side="right") :][::-1]
