"""Sharing out the targets of an atlas of all hierarchies, within the memory budget."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

import numpy as np

from jaxot.base import progress
from jaxot.base.arrays import blocks
from jaxot.base.errors import OverBudgetError, TooLargeError, exhaustion_as_over_budget
from jaxot.base.text import memory_size
from jaxot.base.workspace import Workspace
from jaxot.kernels.numbering import MAX_NUMBERED, completions
from jaxot.model.enumeration import Order, hierarchies
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.questions.atlases.columns import Column, Job, Sweeper
from jaxot.run.executors import Crew
from jaxot.run.resources import Resources
from jaxot.tables.contests import Contests
from jaxot.tables.states import MAX_TARGETS

SHARED_BYTES, BYTES_PER_WORKER = 45, 55
"""What a sweep takes per hierarchy: ranks, positions and summaries; and one target's values."""
_TABLES_BYTES = 15
"""The least that is left, per hierarchy, for the moves and the tables."""
_MOST_WORKERS, _BYTES_PER_PORTION = 4, 10**8


def all_hierarchies(constraints: int) -> np.ndarray:
    return hierarchies(Order(np.zeros((constraints,) * 2, bool)), most=completions(constraints))


def check_fits(system: System, resources: Resources) -> int:
    """The least memory of a sweep over all hierarchies."""
    size, budget = len(system.constraints), resources.budget
    per_state = SHARED_BYTES + BYTES_PER_WORKER + _TABLES_BYTES
    if (needed := completions(size) * per_state) <= budget and size <= MAX_NUMBERED:
        return needed
    fitting = max(n for n in range(MAX_NUMBERED + 1) if completions(n) * per_state <= budget)
    advice = "Choose a smaller set with --initial, --respect or --max-strata"
    if size <= MAX_NUMBERED:
        advice += ", or raise --max-memory"
    raise TooLargeError(
        f"The {size} constraints of {system.name} have {completions(size):,} hierarchies, which "
        f"would take {memory_size(needed)}. The budget of {memory_size(resources.stated)} holds "
        f"all those of {fitting} constraints. {advice}."
    )


def sweep_all(
    resources: Resources,
    job: Job,
    targets: Sequence[Target],
    ranks: np.ndarray,
    keep: Callable[[Target, Column], None],
    reserved: int,
) -> None:
    """Call `keep` for each target, in order. The caller holds `reserved` bytes of the budget."""
    if not resources.executor:
        _sweep_here(resources, job, targets, ranks, keep, reserved)
        return
    size = min(8, _BYTES_PER_PORTION // (16 * len(ranks)))
    portions = [targets[block] for block in blocks(len(targets), size)]
    work = functools.partial(_sweep_portion, resources.elsewhere(), job)
    with Crew(resources, _itself, 1).run(work, portions) as finished:
        for done, (portion, future) in enumerate(finished, 1):
            for target, column in zip(portion, future.result(), strict=True):
                keep(target, column)
            progress.task(
                f"{min(done * len(portions[0]), len(targets)):,} of {len(targets):,} targets done"
            )


def _sweep_portion(
    resources: Resources, job: Job, _: object, targets: Sequence[Target]
) -> list[Column]:
    ranks, columns = all_hierarchies(len(targets[0].system.constraints)), []
    # The machine may be running a portion on each core.
    resources = resources.only(resources.budget // resources.workers)
    _sweep_here(
        resources, job, targets, ranks, lambda _, column: columns.append(column), 0, most_workers=1
    )
    return columns


def _sweep_here(
    resources: Resources,
    job: Job,
    targets: Sequence[Target],
    ranks: np.ndarray,
    keep: Callable[[Target, Column], None],
    reserved: int,
    most_workers: int = _MOST_WORKERS,
) -> None:
    # The workers share one sweeper's arrays, and so its device.
    resources = dataclasses.replace(resources, device=resources.devices()[0])
    done = 0
    for block in blocks(len(targets), MAX_TARGETS):
        workspace, batch = resources.workspace(), targets[block]
        workspace.hold(job, reserved + SHARED_BYTES * len(ranks))
        with exhaustion_as_over_budget():
            sweeper = Sweeper(job, Contests(batch[0].system, workspace), batch, ranks)
        spare, each = workspace.spare.host, BYTES_PER_WORKER * len(ranks)
        workers = max(1, min(resources.workers, most_workers, len(batch), spare // (2 * each)))
        while done < block.start + len(batch):
            crew = Crew(resources.only(spare - workers * each), _itself, workers, ahead=2)
            waiting = range(done - block.start, len(batch))
            try:
                with crew.run(sweeper.column, waiting) as finished:
                    for t, future in finished:
                        keep(batch[t], future.result())
                        progress.task(f"{(done := done + 1):,} of {len(targets):,} targets done")
            except OverBudgetError:
                if workers == 1:
                    raise
                workers = 1
            finally:
                crew.dismiss()


def _itself(workspace: Workspace) -> Workspace:
    return workspace
