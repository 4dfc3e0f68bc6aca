"""The likeliest part of one target's chain."""

import itertools
from typing import NamedTuple

import numpy as np

from jaxot.base.errors import OverBudgetError
from jaxot.learners.learner import Learner
from jaxot.markov.bounded import BoundedSearch, Settled
from jaxot.markov.components import TOLERANCE
from jaxot.markov.partial import PartialChain
from jaxot.model.target import Target
from jaxot.questions.exploring import begin_search
from jaxot.tables.contests import Contests

FINEST_TOLERANCE = 1e-9
_LOSS_PER_ERROR = 1.96
"""A probability is reported at the middle of its interval, so twice its error may be lost, less a
little for rounding."""


class Likeliest(NamedTuple):
    settled: Settled
    keys: np.ndarray
    """Those of the followed states."""
    initial: np.ndarray
    """The initial hierarchies' states."""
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
    search = BoundedSearch(chain, weights)
    residual = max(TOLERANCE, min(loss, 1e-3) * 1e-5)
    # Tightening by stages spends the memory on the likeliest states first.
    stages = (
        ()
        if must_fit
        else itertools.takewhile(loss.__lt__, (0.5 / 4**k for k in itertools.count()))
    )
    for allowed in (*stages, loss):
        search.grow(allowed)
    settled = None if search.full and must_fit else search.settle(loss, residual)
    if settled is None or (search.full and must_fit):
        raise OverBudgetError("The likeliest states do not fit.")
    keys = chain.search.index.fetch()[chain.state_of_row.array]
    initial = chain.row_of_state.array[: len(ranks)]
    return Likeliest(settled, keys, initial.copy(), TOLERANCE if settled.lost is None else residual)
