"""The likeliest paths through a chain."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from jaxot.base.arrays import csr
from jaxot.markov.limit import Limits


class Paths(NamedTuple):
    """The likeliest path to each state, counting only the steps that change the state."""

    probability: np.ndarray
    previous: np.ndarray

    def to(self, state: int) -> list[int]:
        path = [state]
        while self.previous[path[-1]] < len(self.previous):
            path.append(int(self.previous[path[-1]]))
        return path[::-1]


def likeliest_paths(matrix: sparse.csr_array, start: np.ndarray, leaving: np.ndarray) -> Paths:
    """`leaving` is each state's probability of changing in one step."""
    size, (initial,) = len(start), start.nonzero()
    jumps = matrix.data / np.where(leaving > 0, leaving, 1).repeat(np.diff(matrix.indptr))
    # One more state leads to the initial ones. SciPy takes a stored 0 as an edge of length 0.
    lengths = -np.log(np.minimum(np.append(jumps, start[initial]), 1))
    bounds = np.append(matrix.indptr, [len(lengths)])
    graph = csr(bounds, np.append(matrix.indices, initial), lengths, size + 1)
    distance, previous = dijkstra(graph, indices=size, return_predecessors=True)
    return Paths(np.exp(-distance[:-1]), previous[:-1])


def likeliest_states(
    matrix: sparse.csr_array, start: np.ndarray, long_run: Limits, states: int, limit: int
) -> np.ndarray:
    """Among the first `states`, those on the likeliest paths to where most learners end."""
    if states <= limit:
        return np.arange(states)
    paths = likeliest_paths(matrix, start, long_run.flow.leaving)
    final = long_run.distribution(start)[:states]
    if not final.any():
        final = paths.probability[:states]
    ends = np.argsort(-final, kind="stable")[: min(limit, np.count_nonzero(final))]
    chosen: dict[int, None] = {}
    for path in map(paths.to, ends.tolist()):
        if len(chosen.keys() | path) <= limit or not chosen:
            chosen |= dict.fromkeys(path)
    return np.sort(list(itertools.islice(chosen, limit)))
