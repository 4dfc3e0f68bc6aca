"""What is learned first, and what does the learner say on the way?"""

import dataclasses
import logging
import numbers
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from jaxot.base.errors import JaxotError
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner
from jaxot.learners.sampled import Ordinal, Sampled, as_sampled
from jaxot.markov.limit import Limits
from jaxot.markov.reduction import whole
from jaxot.model.initial import Initial
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions.chain import Chain
from jaxot.questions.conflicts import find_conflict
from jaxot.questions.exploring import finished_search
from jaxot.questions.learning.likeliest import check_tolerance, likeliest
from jaxot.questions.request import Request, Targets, check_seed, check_steps
from jaxot.questions.sampling.population import Plan
from jaxot.questions.setting import Setting
from jaxot.questions.stages.acquisition import Acquisition, Stages
from jaxot.questions.stages.exact import Followed, TooManyPassagesError, exact_acquisition
from jaxot.questions.stages.mastery import Mastery
from jaxot.questions.stages.sampled import sampled_acquisition
from jaxot.run.batches import Batch, Batches, Fallback, Solved
from jaxot.run.devices import DeviceLike
from jaxot.tables.contests import Contests
from jaxot.tables.speech import Speech
from jaxot.tables.standards import Standards

LEARNERS, _MOST_LEARNERS = 1000, 10**7
_ROUTES, _MOST_ROUTES = 5, 100
_FALLBACK_TOLERANCE = 1e-4


def stages(
    system: System,
    learner: str | Learner | Sampled = "rip-cd",
    initial: Initial = "monostratal",
    targets: Targets = None,
    *,
    steps: int | None = None,
    judge: str = "refined",
    top: int = _ROUTES,
    tolerance: float | None = None,
    learners: int | None = None,
    seed: int = 0,
    max_memory: str | float | None = None,
    executor: Executor | None = None,
    distributed: bool = False,
    device: DeviceLike = "auto",
) -> Stages:
    """The order in which inputs are acquired, and the stages on the way. See `learn` for the rest.

    A GLA is sampled, and so is a learner whose chain does not fit. The result says so.

    Args:
        steps: how many tokens the curves run to; by default, until they are flat. Exact figures do
            not depend on it, but sampled ones are about those tokens alone.
        top: how many of the likeliest orders and sequences of stages to give.
        learners: sample so many, even where an exact answer could be had.
    """
    sampled = as_sampled(learner)
    steps = None if steps is None else check_steps(steps)
    for name, value, most in (
        ("learners", learners, _MOST_LEARNERS),
        ("routes", top, _MOST_ROUTES),
    ):
        if not (value is None or (isinstance(value, numbers.Integral) and 1 <= value <= most)):
            raise JaxotError(f"The number of {name} must be from 1 to {most:,}, not {value!r}.")
    must_sample = learners is not None or not isinstance(sampled, Ordinal)
    if check_tolerance(tolerance) and must_sample:
        raise JaxotError("A tolerance is for exact learners, and these are sampled.")
    resources = {"max_memory": max_memory, "executor": executor, "distributed": distributed}
    request = Request.checked(system, targets, initial, judge=judge, device=device, **resources)
    ranks, weights = request.initial_states
    setting = Setting.of(sampled.parser, request.targets, request.initial, len(ranks))
    job = Job(sampled, ranks, weights, judge, steps, top, tolerance, learners, check_seed(seed))

    found: dict[Target, Acquisition] = {}
    solving = request.search_resources
    fallback = None if must_sample else Fallback(job.sample, solving.here(), "Sampling learners")
    solve = job.sample if must_sample else job.solve
    Batches(solving, system, solve, found.__setitem__, fallback).run(request.targets, len(ranks), 1)

    options = {"learner": sampled.name, "initial": str(request.initial), "judge": judge}
    options |= {"steps": steps, "tolerance": tolerance}
    provenance = system.provenance(options)
    results = [
        dataclasses.replace(found[target], target=target, provenance=provenance)
        for target in request.targets
    ]
    return Stages(system, options, results, setting)


def acquisition_of(chain: Chain) -> Acquisition:
    """From a chain that is at hand."""
    request, (ranks, weights) = chain.request, chain.request.initial_states
    job = Job(Ordinal(chain.learner), ranks, weights, request.judge)
    followed = Followed(chain.states.ranks, chain.matrix, chain.start, chain.long_run)
    ((found,), _) = job.of_chain(chain.contests, chain.target, followed)
    return dataclasses.replace(found, provenance=chain.provenance)


@dataclass(frozen=True)
class Job:
    """All that `stages` was asked, but for the targets. A batch has one of those."""

    learner: Sampled
    initial: np.ndarray
    weights: np.ndarray
    judge: str
    steps: int | None = None
    top: int = _ROUTES
    tolerance: float | None = None
    learners: int | None = None
    seed: int = 0

    def solve(self, contests: Contests, targets: Batch) -> Solved[Acquisition]:
        (target,) = targets
        if self.tolerance is None:
            try:
                return self.of_chain(contests, target, self._whole(contests, target))
            except TooManyPassagesError as error:
                logging.getLogger("jaxot").warning(
                    "Following only the likeliest states for %s. %s", target.name, str(error)
                )
        chain = self._likeliest(contests, target, self.tolerance or _FALLBACK_TOLERANCE)
        return self.of_chain(contests, target, chain)

    def sample(self, contests: Contests, targets: Batch) -> Solved[Acquisition]:
        starts = self.learner.start(contests.system, self.initial)
        count, refined = self.learners or LEARNERS, self.judge == "refined"
        plan = Plan(self.learner, targets, starts, self.weights, count, self.seed, refined)
        return self._solved(contests, sampled_acquisition(contests, plan, self.steps, self.top))

    def _whole(self, contests: Contests, target: Target) -> Followed:
        search = finished_search(contests, self.learner.parser, [target], self.initial)
        matrix, ranks = whole(search), self._ranks(search.index.fetch())
        del search
        start = np.pad(self.weights, (0, len(ranks) - len(self.weights)))
        return Followed(ranks, matrix, start, Limits(contests.workspace, matrix))

    def _likeliest(self, contests: Contests, target: Target, tolerance: float) -> Followed:
        """What is lost counts in full against each figure, not by half as in `learn`."""
        initial = self.initial, self.weights
        settled, keys, _ = likeliest(
            contests, self.learner.parser, target, initial, tolerance / 2, must_fit=True
        )
        return Followed(self._ranks(keys), settled.matrix, settled.start, settled.limits)

    def of_chain(self, contests: Contests, target: Target, chain: Followed) -> Solved[Acquisition]:
        speech = Speech(contests, target, refined=self.judge == "refined")
        mastery = Mastery(speech, speech.profiles(chain.ranks))
        found = exact_acquisition(contests.workspace, chain, mastery, self.steps, self.top)
        return self._solved(contests, found)

    def _solved(self, contests: Contests, found: Acquisition) -> Solved[Acquisition]:
        if not Standards(contests, [found.target], (), self.judge).has_ranking[0]:
            reason = find_conflict(contests, found.target).reason
            found = dataclasses.replace(found, conflict=reason)
        return Solved([found], found.states or 0)

    def _ranks(self, keys: np.ndarray) -> np.ndarray:
        size = self.initial.shape[1]
        return Layout.of(size).decode(keys, size)
