"""A chain of which the host follows only the states that it chooses."""

import numpy as np
from scipy import sparse

from jaxot.base.arrays import Growing, GrowingRows
from jaxot.markov.search import Search, Stepper

UNFOLLOWED, QUEUED = -1, -2


class PartialChain:
    """The device steps and numbers the states, and hands each one's edges over once.

    Followed states have *rows*, in the order in which they were followed. Columns are the search's
    numbers for states, which include those that are only known of.
    """

    def __init__(self, search: Search, stepper: Stepper) -> None:
        self.search, self._stepper = search, stepper
        self.moves = GrowingRows()
        """[row, state]: the edges that lead elsewhere."""
        self.state_of_row = Growing(np.int32)
        self.row_of_state = Growing(np.int32)
        self.staying, self.leaving = Growing(np.float64), Growing(np.float64)
        """For each row, the probability that a step does not change the state, and that it does."""
        self.row_of_state.pad(search.index.count, UNFOLLOWED)

    @property
    def rows(self) -> int:
        return len(self.state_of_row)

    @property
    def known(self) -> int:
        return len(self.row_of_state)

    def follow(self, states: np.ndarray, *, wait: bool = True) -> None:
        """Find the edges of these distinct states.

        Unless we `wait`, those that the step's tables do not know yet get theirs in a later call.
        """
        queue, states = self.search.queue, states[self.row_of_state.array[states] == UNFOLLOWED]
        self.row_of_state.array[states] = QUEUED
        while len(states) or queue.waiting:
            states = states[queue.take(self.search.index.table.keys, states) :]
            self.search.advance(self._stepper)
            self._collect()
            self.search.workspace.pause(f"{self.rows:,} likely states followed")
            if not (wait or len(states)):
                break

    def _collect(self) -> None:
        origins, successors, probabilities = map(np.asarray, self.search.fetch_edges())
        self.search.forget_edges()
        self.row_of_state.pad(self.search.index.count, UNFOLLOWED)
        states = np.unique(origins[np.diff(origins, prepend=-1) != 0])
        self.row_of_state.array[states] = self.rows + np.arange(len(states))
        rows = self.row_of_state.array.take(origins) - self.rows
        moving = origins != successors
        self.staying.append(np.bincount(rows, probabilities * ~moving, len(states)))
        self.leaving.append(np.bincount(rows, probabilities * moving, len(states)))
        cells, shape = (rows[moving], successors[moving]), (len(states), self.known)
        self.moves.append(sparse.coo_array((probabilities[moving], cells), shape=shape).tocsr())
        self.state_of_row.append(states)
        self.search.workspace.hold(self, self.moves.nbytes + 50 * self.known)
