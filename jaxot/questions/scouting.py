"""Finding out early, by sampling, that a chain will not fit.

Some thousands of learners start from the newest states of a search. The less often two of them
meet in one state, the more states there are. That estimate errs on the low side, so a chain is
given up only when even the estimate is too large.
"""

import dataclasses

import numpy as np

from jaxot.base.errors import OverBudgetError
from jaxot.base.index import KeyIndex
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner
from jaxot.learners.sampled import Ordinal
from jaxot.markov.edges import EDGE_BYTES
from jaxot.markov.search import Search
from jaxot.model.ranks import NARROW
from jaxot.model.target import Target
from jaxot.questions.sampling.population import Plan, Population
from jaxot.run.batches import Batch, most_states
from jaxot.tables.contests import Contests

_SCOUTS, _MOST_STARTS = 4096, 1 << 17
_TIMES = np.unique(np.geomspace(1, 256, 40).astype(int))
_FIRST_BYTES, _FIRST_WORK = 6 * 10**8, 3 * 10**7
"""When a search is first looked at. Until then, going on costs less than scouting would."""
_LOOK_AGAIN = 3


class Lookout:
    """Called between the rounds of a search. It raises `OverBudgetError` to call that off."""

    def __init__(
        self, contests: Contests, learner: Learner, targets: Batch, search: Search
    ) -> None:
        self._contests, self._learner, self._targets = contests, learner, targets
        self._search, self._workspace = search, contests.workspace
        self._is_wide = len(contests.system.constraints) > NARROW
        self._first_work = self._last_work = self._workspace.work
        self._last_queued, self._due = 0, 1.0

    def __call__(self) -> None:
        workspace, is_shared = self._workspace, len(self._targets) > 1
        progress = (sum(workspace.budget) - sum(workspace.spare)) / _FIRST_BYTES
        if self._is_wide:
            progress = max(progress, (workspace.work - self._first_work) / _FIRST_WORK)
        is_too_many = self._search.index.count > most_states(self._contests, self._targets)
        if is_too_many or (is_shared and self._is_wide and progress > _LOOK_AGAIN):
            raise OverBudgetError("These chains are too large to share one search.")
        if progress >= self._due and not is_shared and self._learner.can_compare:
            self._due = _LOOK_AGAIN * progress
            self._look()

    def _look(self) -> None:
        search, workspace = self._search, self._workspace
        stepped = max(1, search.queued - self._last_queued)
        work_per_state = (workspace.work - self._last_work) / stepped
        keys = search.index.fetch(search.index.count // 2)
        size = len(self._contests.system.constraints)
        starts = Layout.of(size).decode(keys[:: 1 + len(keys) // _MOST_STARTS], size)
        states = states_beyond(self._contests, self._learner, self._targets[0], starts)
        more = max(0, states - search.queued)
        edges = search.edge_count / max(1, search.queued)
        try:
            workspace.require(on_device=int(more * (keys[0].nbytes + EDGE_BYTES * edges)))
            fits = not self._is_wide or more * work_per_state <= workspace.patience
        except OverBudgetError:
            fits = False
        if not fits:
            raise OverBudgetError(
                f"Sampled learners show that the chain has some {float(f'{states:.1g}'):,.0f} "
                f"states or more, too many for a budget of {workspace.stated}."
            )
        self._last_queued, self._last_work = search.queued, workspace.work


def states_beyond(
    contests: Contests, learner: Learner, target: Target, starts: np.ndarray
) -> float:
    """A low estimate of how many states can be reached from these."""
    # Rare tokens lead to as many states as common ones do.
    even = dataclasses.replace(target, frequencies=(1.0,) * len(target.rows))
    weights = np.full(len(starts), 1 / len(starts))
    plan = Plan(Ordinal(learner), [even], starts.astype(np.int32), weights, _SCOUTS, 0, False)
    index = KeyIndex(np.uint8, starts.shape[1])
    visits = [
        np.sort([index.add(states) for states in block], axis=0)
        for block in Population(plan, contests, _SCOUTS).courses(np.arange(_SCOUTS), _TIMES)
    ]
    by_learner = np.hstack(visits)
    visitors = np.bincount(by_learner[np.diff(by_learner, axis=0, prepend=-1) != 0])
    # States of one depth are visited more evenly than all are, which makes the estimate better.
    depths = index.keys.sum(axis=1, dtype=np.int64)
    return max(_richness(visitors, depths), _richness(visitors, np.zeros_like(depths)))


def _richness(visitors: np.ndarray, kinds: np.ndarray) -> float:
    """Chao's (1987) lower estimate, from the states with one visitor and with two, kind by kind."""
    once, twice = (np.bincount(kinds, visitors == count) for count in (1, 2))
    return len(visitors) + float((once * (once - 1) / (2 * twice + 2)).sum())
