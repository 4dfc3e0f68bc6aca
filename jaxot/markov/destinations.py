"""Where learners are after some steps, or in the long run, with a bound on the error."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.workspace import Workspace
from jaxot.markov import powers
from jaxot.markov.curves import curve_error
from jaxot.markov.limit import Limits


class Destinations(NamedTuple):
    mass: np.ndarray
    """[state]"""
    error: float
    """For any sum over the states of one chain."""


def destinations(
    workspace: Workspace,
    matrix: sparse.csr_array,
    start: np.ndarray,
    steps: int | None,
    chain_of: np.ndarray | None = None,
) -> Destinations:
    """`chain_of` numbers each state's chain, if there are several. `start` sums to 1 in each."""
    if steps is not None:
        mass = powers.advance(workspace, matrix, start, steps)
        return Destinations(mass, curve_error(matrix, len(start), steps, forwards=True))
    visits = Limits(workspace, matrix).visits(start)
    errors = visits.error.sum() if chain_of is None else np.bincount(chain_of, visits.error).max()
    return Destinations(visits.final, float(errors) + curve_error(matrix, len(start), 0))
