"""How many changes of state, and how many steps, come before halting."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.workspace import Workspace
from jaxot.markov import powers
from jaxot.markov.curves import forward_curves
from jaxot.markov.flow import Flow

_ROUNDING = 1e-12
_MOST_SQUARED, _MOST_SQUARINGS = 1024, 32
_STEPS_BEFORE_SQUARING, _MOST_STEPS, _MOST_WORK = 2048, 10**6, 5 * 10**9


class Updates(NamedTuple):
    """Of the learners that halt. Both are None if none does."""

    mean: float | None
    most: int | None
    """None also if they can pass through a cycle first."""


def updates(flow: Flow, start: np.ndarray, sinks: np.ndarray) -> Updates:
    can_halt = flow.reaching(sinks)
    arrivals = flow.forward(start, can_halt)[0] * can_halt
    if not (halting := arrivals[sinks].sum()):
        return Updates(None, None)
    # Each arrival that is not the last is followed by one update.
    mean = flow.forward(arrivals * ~sinks, can_halt)[0][sinks].sum() / halting
    if (flow.component_sizes[flow.component[arrivals > 0]] > 1).any():
        return Updates(float(mean), None)
    return Updates(float(mean), int(flow.longest_paths(start > 0)[sinks].max()))


def steps_to_halt(
    workspace: Workspace,
    matrix: sparse.csr_array,
    start: np.ndarray,
    sinks: np.ndarray,
    wanted: Sequence[float],
) -> tuple[list[int], int]:
    """The least steps after which each of these rising probabilities has halted.

    The list stops at one that takes too long to find. With it come the steps that were tried.
    """
    goals = np.array(wanted) * (1 - _ROUNDING)
    can_square = len(start) <= _MOST_SQUARED
    most = _STEPS_BEFORE_SQUARING if can_square else min(_MOST_STEPS, _MOST_WORK // matrix.nnz)
    parts = []
    for part in forward_curves(workspace, matrix, start, sparse.csr_array(sinks[None] * 1.0), most):
        parts.append(part[:, 0])
        if part[-1, 0] >= goals[-1]:
            break
    halted = np.concatenate(parts)
    found = np.searchsorted(halted, goals[goals <= halted[-1]]).tolist()
    if len(found) == len(goals) or not can_square:
        return found, most
    found += _by_squaring(workspace, matrix, start, sinks, goals[len(found) :])
    return found, 2 ** (_MOST_SQUARINGS - 1)


def _by_squaring(
    workspace: Workspace,
    matrix: sparse.csr_array,
    start: np.ndarray,
    sinks: np.ndarray,
    goals: np.ndarray,
) -> list[int]:
    """A binary search, which takes each power of 2 that still falls short."""
    squares, reached = [], 0.0
    for square in itertools.islice(powers.squares(workspace, matrix), _MOST_SQUARINGS):
        workspace.require(8 * len(start) ** 2 * (len(squares) + 1))
        squares.append(np.array(square)[: len(start), : len(start)])
        if (reached := start @ squares[-1] @ sinks) >= goals[-1]:
            break
    found = []
    for goal in goals[goals <= reached]:
        mass, steps = start, 0
        for exponent in reversed(range(len(squares))):
            if (further := mass @ squares[exponent]) @ sinks < goal:
                mass, steps = further, steps + 2**exponent
        found.append(steps + 1)
    return found
