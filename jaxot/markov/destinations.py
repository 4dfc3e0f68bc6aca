"""Where learners are after some steps, or in the long run, with a bound on the error."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from jaxot.base.workspace import Workspace
from jaxot.markov import powers
from jaxot.markov.curves import curve_error
from jaxot.markov.limit import Limits
from jaxot.markov.passage import reached_before


class Destinations(NamedTuple):
    mass: np.ndarray
    """[state]"""
    error: float
    """For any sum over the states of one chain."""
    is_faint: bool = False
    """Whether an outcome that can happen is too unlikely for a float. See `faint_states`."""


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


def faint_states(
    matrix: sparse.csr_array, start: np.ndarray, mass: np.ndarray, steps: int | None
) -> np.ndarray:
    """Where learners can linger, and yet next to none of the `mass` is left after so many steps."""
    if steps is None or steps * np.log(matrix.data.min()) > np.log(powers.FAINT):
        return np.zeros(len(mass), bool)
    component = connected_components(matrix, connection="strong")[1]
    can_linger = (matrix.diagonal() > 0) | (np.bincount(component)[component] > 1)
    is_faint = np.bincount(component, mass)[component] < powers.FAINT
    return can_linger & is_faint & reached_before(matrix, start, np.zeros(len(mass), bool))
