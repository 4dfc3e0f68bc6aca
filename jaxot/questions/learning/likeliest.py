"""The likeliest part of one target's chain."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from jaxot.base.errors import JaxotError, OverBudgetError
from jaxot.learners.learner import Learner
from jaxot.markov.bounded import BoundedSearch, Settled
from jaxot.markov.components import TOLERANCE
from jaxot.markov.partial import PartialChain
from jaxot.model.ranks import NARROW
from jaxot.model.target import Target
from jaxot.questions.exploring import begin_search
from jaxot.run.resources import Resources
from jaxot.tables.contests import Contests

FINEST_TOLERANCE = 1e-9
_QUICK_BYTES = 12 * 10**8
_LOSS_PER_ERROR = 1.96
"""A probability is reported at the middle of its interval, so twice its error may be lost, less a
little for rounding."""


class Likeliest(NamedTuple):
    settled: Settled
    keys: np.ndarray
    """Those of the followed states."""
    residual: float
    """What a solve of this chain may leave."""


def likeliest(
    contests: Contests,
    learner: Learner,
    target: Target,
    initial_states: tuple[np.ndarray, np.ndarray],
    tolerance: float,
    *,
    must_fit: bool,
) -> Likeliest:
    """Enough states for the tolerance, or else, unless they `must_fit`, as many as do."""
    ranks, weights = initial_states
    chain = PartialChain(*begin_search(contests, learner, [target], ranks))
    loss = _LOSS_PER_ERROR * tolerance
    residual = max(TOLERANCE, min(loss, 1e-3) * 1e-5)
    # Tightening by stages spends the memory on the likeliest states first.
    stages = (
        ()
        if must_fit
        else itertools.takewhile(loss.__lt__, (0.5 / 4**k for k in itertools.count()))
    )
    workspace = contests.workspace
    with workspace.at_most(workspace.patience if ranks.shape[1] > NARROW else math.inf):
        search = BoundedSearch(chain, weights)
        for allowed in (*stages, loss):
            search.grow(allowed)
        settled = None if search.full and must_fit else search.settle(loss, residual)
    if settled is None or (search.full and must_fit):
        raise OverBudgetError(f"The likeliest states do not fit a budget of {workspace.stated}.")
    keys = chain.search.index.fetch()[chain.state_of_row.array]
    return Likeliest(settled, keys, TOLERANCE if settled.lost is None else residual)


def check_tolerance(tolerance: float | None) -> float | None:
    if tolerance is not None and not FINEST_TOLERANCE <= tolerance < 0.5:
        raise JaxotError(
            f"The tolerance must be from {FINEST_TOLERANCE:g} to below 0.5, not {tolerance}. "
            "Leave it out for exact results."
        )
    return tolerance


def for_bounds(resources: Resources, tolerance: float | None) -> Resources:
    """Unless asked for more, bounds should come soon."""
    if tolerance or resources.max_memory:
        return resources
    return resources.only(min(resources.budget, _QUICK_BYTES))
