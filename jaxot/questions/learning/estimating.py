"""Sampled estimates, to stand beside results that are only bounds."""

import contextlib
import dataclasses
from collections.abc import Sequence

import numpy as np

from jaxot.base.errors import OverBudgetError
from jaxot.learners.sampled import Ordinal
from jaxot.questions.learning.results import Result
from jaxot.questions.learning.solving import Job
from jaxot.questions.request import Request
from jaxot.questions.sampling.population import Plan
from jaxot.questions.sampling.sample import run
from jaxot.questions.sampling.samples import Sample

LEARNERS, TOKENS, MOST_TOKENS = 1000, 1000, 5000
_FEW_LEARNERS, _CURVE_POINTS = 100, 25


def with_estimates(
    request: Request, job: Job, results: Sequence[Result], seed: int = 0, *, in_full: bool = False
) -> list[Result]:
    """Bounds that are narrow, and as narrow as was asked, get only a small sample."""
    found: dict[Result, Sample] = {}

    def estimate(some: list[Result], learners: int, tokens: int) -> None:
        if not some:
            return
        learner, targets = Ordinal(job.learner), [each.target for each in some]
        starts = learner.start(request.system, job.initial)
        refined = job.judge == "refined"
        plan = Plan(learner, targets, starts, job.weights, learners, seed, refined, hurried=True)
        along_curve = np.linspace(0, min(job.steps, tokens), _CURVE_POINTS + 1).round().astype(int)
        with contextlib.suppress(OverBudgetError):
            samples = run(request, plan, np.union1d(along_curve, [tokens]))
            found.update(zip(some, samples, strict=True))

    loose = [each for each in results if in_full or each.wants_estimate(job.tolerance)]
    narrow = [each for each in results if not (each.exact or each in loose)]
    estimate(narrow, _FEW_LEARNERS, min(job.steps, TOKENS))
    estimate(loose, LEARNERS, TOKENS)
    unsettled = [each for each in loose if each in found and _is_unsettled(each, found[each])]
    estimate(unsettled, LEARNERS, MOST_TOKENS)
    return [dataclasses.replace(each, estimate=found.get(each)) for each in results]


def _is_unsettled(result: Result, sample: Sample) -> bool:
    unproven = set(sample.curve).difference(result.proven)
    return bool(unproven) and (sample.misses_rare_forms or not unproven.isdisjoint(sample.trends))
