"""How likely is a learner to acquire each target, and how soon?"""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from concurrent.futures import Executor

from jaxot.base.files import PathLike
from jaxot.learners.learner import Learner, as_learner
from jaxot.markov.flatness import SHORTEST
from jaxot.model.initial import Initial
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions.learning.estimating import with_estimates
from jaxot.questions.learning.likeliest import check_tolerance, for_bounds
from jaxot.questions.learning.results import Result, Results
from jaxot.questions.learning.saved import SavedResults
from jaxot.questions.learning.solving import Job
from jaxot.questions.request import Request, Targets, check_seed, check_steps, check_threshold
from jaxot.questions.setting import Setting
from jaxot.run.batches import Batches, Fallback
from jaxot.run.devices import DeviceLike
from jaxot.run.resources import Resources

_PRINTING = 12
"""Results are printed and saved one at a time. As text, one takes so many times its memory."""


def learn(
    system: System,
    learner: str | Learner = "rip-cd",
    initial: Initial = "monostratal",
    targets: Targets = None,
    *,
    steps: int | None = None,
    judge: str = "refined",
    criteria: Sequence[str] | None = None,
    threshold: float = 0.9,
    per_initial: bool = False,
    tolerance: float | None = None,
    seed: int = 0,
    max_memory: str | float | None = None,
    checkpoint: PathLike | None = None,
    executor: Executor | None = None,
    distributed: bool = False,
    device: DeviceLike = "auto",
) -> Results:
    """The exact probability of learning each target, after each token and in the limit.

    Args:
        initial: a named set or a hierarchy; a list of them, which is united; or a dictionary
            of them with weights.
        targets: names, rankings, `"data"` or `Target`s. The default is the whole typology.
        steps: how many tokens the curves run to: by default 50, and in a plot until they are flat.
            The limit does not depend on it.
        judge: `refined` judges a random refinement of the learner's hierarchy, `pooled` the
            hierarchy as it stands.
        criteria: by default, all that apply.
        threshold: the limit from which a target counts as learnable.
        per_initial: also keep the results from each initial state.
        tolerance: follow only enough of the likeliest states to be this close to the truth.
        seed: that of the sampled estimate beside a result that is not exact.
        max_memory: for the whole run: bytes, or a size such as `"4GB"`. A chain that does not
            fit gets bounds and a sampled estimate. They come soon, unless this or `tolerance` is
            given: then the bounds are as narrow as the budget allows.
        checkpoint: a folder that keeps each finished target, from which a later run resumes.
        executor: where to run the work. The default is this machine's cores.
        distributed: run it on the cluster of `join_cluster`.
    """
    learner, length = as_learner(learner), check_steps(SHORTEST if steps is None else steps)
    check_threshold(threshold)
    check_seed(seed)
    check_tolerance(tolerance)
    request = Request.checked(
        system,
        targets,
        initial,
        judge=judge,
        criteria=criteria,
        device=device,
        max_memory=max_memory,
        executor=executor,
        distributed=distributed,
    )
    ranks, weights = request.initial_states
    job = Job(learner, ranks, weights, length, judge, request.criteria, per_initial, tolerance)
    results = _results(request, job, threshold, seed, length, checkpoint)
    if shortfall := results.shortfall():
        logging.getLogger("jaxot").warning(shortfall)
    return dataclasses.replace(results, may_lengthen=steps is None)


def _results(
    request: Request,
    job: Job,
    threshold: float,
    seed: int,
    steps: int,
    checkpoint: PathLike | None = None,
) -> Results:
    system, learner = request.system, job.learner
    job = dataclasses.replace(job, steps=check_steps(steps))
    setting = Setting.of(learner, request.targets, request.initial, len(job.initial))
    resources = _beside_results(request, job)
    saved = None if checkpoint is None else SavedResults(checkpoint, system, job)
    options = {"learner": learner.name, "initial": str(request.initial), "steps": job.steps}
    options |= {"judge": job.judge, "tolerance": job.tolerance, "threshold": threshold}
    provenance = system.provenance(options)
    found = with_estimates(request, job, _collect(request, resources, job, saved), seed)
    found = [each.stamped(provenance, seed) for each in found]
    again = functools.partial(_results, request, job, threshold, seed)
    return Results(request, options, found, learner, setting, resources.here(), again, False)


def _beside_results(request: Request, job: Job) -> Resources:
    """What is left for chains while all the results are kept."""
    resources = request.search_resources.less(job.initial.nbytes + job.weights.nbytes)
    kept = len(request.targets) * job.result_bytes
    advice = "Leave out --per-initial" if job.per_initial else "Ask for fewer --steps or targets"
    resources.require(kept + _PRINTING * job.result_bytes, "The results alone", advice)
    return resources.less(kept)


def _collect(
    request: Request, resources: Resources, job: Job, saved: SavedResults | None
) -> list[Result]:
    found = saved.among(request.targets) if saved else {}

    def keep(target: Target, result: Result) -> None:
        # A result from another process has a copy of its target.
        found[target] = dataclasses.replace(result, target=target)
        # One that ran out of memory is not finished: a later run may have more.
        if saved and result.reaches(job.tolerance):
            saved.put(result)

    if missing := [target for target in request.targets if target not in found]:
        fallback = Fallback(
            job.bound, for_bounds(resources.here(), job.tolerance), "Finding only bounds"
        )
        batches = Batches(resources, request.system, job.solve, keep, fallback)
        batches.run(missing, len(job.initial), job.most_together(request.system))
    return [found[target] for target in request.targets]
