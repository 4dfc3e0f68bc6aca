"""From targets to results: whole chains where they fit, and certified bounds where not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jaxot.base.device import padded
from jaxot.learners.learner import Learner
from jaxot.markov.components import TOLERANCE
from jaxot.markov.curves import curve_error, curves
from jaxot.markov.limit import LongRun
from jaxot.markov.queue import Queue
from jaxot.model.hierarchy import Hierarchies
from jaxot.model.system import System
from jaxot.questions.conflicts import find_conflict
from jaxot.questions.exploring import Chains, whole_chains
from jaxot.questions.learning.likeliest import FINEST_TOLERANCE, likeliest
from jaxot.questions.learning.per_initial import PerInitial
from jaxot.questions.learning.results import Result
from jaxot.questions.scores import Scores
from jaxot.run.batches import Batch, Solved
from jaxot.tables.comparisons import SHARED_ROWS
from jaxot.tables.contests import Contests
from jaxot.tables.judge import success_of
from jaxot.tables.standards import Standards
from jaxot.tables.states import MAX_TARGETS


@dataclass(frozen=True)
class Job:
    """All that `learn` was asked, but for the targets."""

    learner: Learner
    initial: np.ndarray
    weights: np.ndarray
    steps: int
    judge: str
    criteria: Sequence[str]
    per_initial: bool
    tolerance: float | None

    def most_together(self, system: System) -> int:
        """Targets that share a search are solved whole, which only pays while they are small."""
        return 1 if self.tolerance and len(system.labels) > SHARED_ROWS else MAX_TARGETS

    @property
    def result_bytes(self) -> int:
        """Those of one target's curves, and of its results from each initial state."""
        per_initial = len(self.initial) * (2 * len(self.criteria) + 3) if self.per_initial else 0
        return 8 * ((self.steps + 1) * len(self.criteria) + per_initial)

    def solve(self, contests: Contests, targets: Batch) -> Solved[Result]:
        """As precisely as was asked, or not at all."""
        standards = Standards(contests, targets, self.criteria, self.judge)
        if self.tolerance is None or len(targets) > 1:
            return self._results(standards, whole_chains(standards, self.learner, self.initial))
        return self._bounded(standards, self.tolerance, must_fit=True)

    def bound(self, contests: Contests, targets: Batch) -> Solved[Result]:
        """As precisely as the memory allows."""
        standards = Standards(contests, targets, self.criteria, self.judge)
        return self._bounded(standards, self.tolerance or FINEST_TOLERANCE, must_fit=False)

    def _bounded(self, standards: Standards, tolerance: float, *, must_fit: bool) -> Solved[Result]:
        contests, (target,) = standards.contests, standards.targets
        settled, keys, initial, residual = likeliest(
            contests,
            self.learner,
            target,
            (self.initial, self.weights),
            tolerance,
            must_fit=must_fit,
        )
        device = contests.workspace.device
        on_device = device.put(padded(keys, device.capacity(len(keys))))
        success = success_of(standards, Queue(device, keys.shape[1]), on_device, keys).at()
        if settled.lost is not None:
            # The lost state counts as half a success, and one more column measures it.
            success = np.pad(success, (0, 1))
            success[-1] = [0.5] * len(self.criteria) + [1]
        chains = Chains(
            settled.matrix,
            settled.limits,
            chain_of=np.zeros(len(success), np.int32),
            initial=initial[None],
            success=success,
            states=np.array([len(keys)]),
            lost=settled.lost,
        )
        return self._results(standards, chains, residual)

    def _results(
        self, standards: Standards, chains: Chains, solving: float = TOLERANCE
    ) -> Solved[Result]:
        workspace, count = standards.contests.workspace, len(standards.targets)
        limits = chains.limits
        success = chains.success
        starts = chains.starts(self.weights)
        by_criterion = success[:, : len(self.criteria)]
        points = curves(workspace, chains.matrix, by_criterion, starts, self.steps)
        start = starts.sum(axis=0)
        long_run = limits.of_chains(
            start, success, chains.chain_of, lost=chains.lost, tolerance=solving
        )
        by_state = limits.of_states(success) if self.per_initial else None
        sinks = np.bincount(chains.chain_of[limits.sinks], minlength=count)
        if chains.lost is not None:
            long_run = _centred(long_run)
            by_state = by_state and _centred(by_state)
            sinks = sinks - 1
        errors = long_run.error + curve_error(chains.matrix, len(self.initial), self.steps)

        def result(t: int) -> Result:
            target, unavailable = standards.targets[t], standards.unavailable[t]
            tokens, details = float(long_run.steps_to_halt[t]), None
            if by_state:
                hierarchies = Hierarchies(target.system.constraints, self.initial)
                own = by_state.at(chains.initial[t])
                details = PerInitial.of(
                    target.name, hierarchies, self.weights, own, self.criteria, unavailable
                )
            return Result(
                target,
                exact=chains.lost is None,
                states=int(chains.states[t]),
                sinks=int(sinks[t]),
                curve=Scores.of(self.criteria, points[:, t], unavailable),
                limit=Scores.of(self.criteria, long_run.limit[t], unavailable),
                halted=Scores.of(self.criteria, long_run.halted[t], unavailable),
                halting=min(1.0, float(long_run.halting[t])),
                cycling=min(1.0, float(long_run.cycling[t])),
                tokens_to_halt=None if math.isnan(tokens) else tokens,
                error=min(1.0, float(errors[t])),
                unavailable=unavailable,
                per_initial=details,
                conflict=None
                if standards.has_ranking[t]
                else find_conflict(standards.contests, target).reason,
            )

        return Solved(list(map(result, range(count))), int(chains.states.sum()))


def _centred(long_run: LongRun) -> LongRun:
    """The lost mass, in the last column, counted half for and half against every outcome."""
    half = long_run.limit[:, -1] / 2
    return LongRun(
        limit=long_run.limit[:, :-1],
        halted=long_run.halted[:, :-1],
        halting=np.maximum(long_run.halting - half, 0),
        cycling=long_run.cycling + half,
        steps_to_halt=np.full(len(half), np.nan),
        error=2 * long_run.error + half,
    )
