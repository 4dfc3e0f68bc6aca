"""The stationary distribution of closed cycles.

A state's share is the time spent there between two visits to one state of its cycle, the hub. That
is a question about a chain that stops at the hub, which `Flow` answers with a bound on its error.
"""

import numpy as np
from scipy import sparse

from jaxot.base.workspace import Workspace
from jaxot.markov.flow import Flow
from jaxot.markov.matrix import ENTRY_ERROR


def stationary(
    workspace: Workspace, matrix: sparse.csr_array, cycle: np.ndarray, leaving: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each state's share of its `cycle`, and that cycle's error in the 1-norm.

    `leaving` is each state's probability of changing in one step.
    """
    sizes, is_hub = np.bincount(cycle), hubs(matrix, cycle, leaving)
    departures = (matrix.T @ (is_hub / leaving)) * ~is_hub
    excursion = Flow(workspace, stopping_at(matrix, is_hub))
    arrivals, slack = excursion.forward(departures)
    time = np.where(is_hub, 1, arrivals) / leaving
    period = np.bincount(cycle, time)

    # Misplaced mass distorts at most the time that it takes to get back to the hub.
    returns, error = excursion.backward((~is_hub / leaving)[:, None])
    distortion = 2 * (returns[:, 0] + error * returns.max()) / period[cycle]
    worst = np.zeros(len(sizes))
    np.maximum.at(worst, cycle, distortion)
    rounding = np.minimum(worst * np.bincount(cycle, slack.rounding), 2 * sizes * ENTRY_ERROR)
    inexact = np.bincount(cycle, distortion * slack.residual) + rounding + ENTRY_ERROR
    return time / period[cycle], np.minimum(inexact, 1)[cycle]


def hubs(matrix: sparse.csr_array, cycle: np.ndarray, leaving: np.ndarray) -> np.ndarray:
    """A much-visited state of each cycle. It keeps the excursions short, and so the error small."""
    busy = np.ones(len(cycle))
    for _ in range(16):
        busy = (busy + matrix.T @ busy) / 2
    is_hub = np.zeros(len(cycle), bool)
    is_hub[np.lexsort((busy * leaving, cycle))[np.bincount(cycle).cumsum() - 1]] = True
    return is_hub


def stopping_at(matrix: sparse.csr_array, stops: np.ndarray) -> sparse.csr_array:
    """The matrix without the edges from the states in this mask."""
    matrix = matrix.copy()
    matrix.data[stops.repeat(np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    return matrix
