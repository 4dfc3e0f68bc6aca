"""Judging batches of sampled learners, and counting their successes."""

import collections
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from jaxot.base.index import KeyIndex
from jaxot.base.workspace import Workspace
from jaxot.model.hierarchy import Hierarchy
from jaxot.questions.conflicts import find_conflict
from jaxot.questions.sampling.frequencies import MATCHED_LEARNERS, frequency_matches
from jaxot.questions.sampling.population import Outcome, Plan, Population
from jaxot.tables.contests import Contests
from jaxot.tables.scoring import succeeds
from jaxot.tables.standards import Standards

_TARGETS_PER_STANDARDS = 16


@dataclass
class Counts:
    """Of some learners of one target."""

    successes: np.ndarray
    """[time, criterion], as in `Outcome.judged`."""
    gains: np.ndarray
    """[span, criterion]: how many fail where a span of `Job.spans` starts, and pass at its end."""
    unavailable: dict[str, str]
    conflict: str | None
    matches: list[tuple[float, float]] = field(default_factory=list)
    halfway_matches: list[tuple[float, float]] = field(default_factory=list)
    final: collections.Counter[Hierarchy] = field(default_factory=collections.Counter)

    def plus(self, later: "Counts") -> "Counts":
        return dataclasses.replace(
            self,
            successes=self.successes + later.successes,
            gains=self.gains + later.gains,
            matches=self.matches + later.matches,
            halfway_matches=self.halfway_matches + later.halfway_matches,
            final=self.final + later.final,
        )


@dataclass(frozen=True)
class Job:
    plan: Plan
    criteria: Sequence[str]
    times: np.ndarray
    final: bool
    at_once: int

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The run's second half, as positions in `Outcome.judged`; then the same with noise."""
        count = len(self.times)
        halfway = int(np.searchsorted(self.times, self.times[-1] // 2))
        return [(halfway, count - 1), (count, count + 1)][: 1 + self.plan.learner.has_noise]

    def counter(self, workspace: Workspace) -> "Counter":
        return Counter(self, Contests(self.plan.targets[0].system, workspace))


class Counter:
    def __init__(self, job: Job, contests: Contests) -> None:
        self._job, self._contests = job, contests
        self._population = Population(job.plan, contests, job.at_once)
        self._standards: dict[int, Standards] = {}

    def count(self, numbers: range) -> dict[int, Counts]:
        """For each target that these learners have, by its position."""
        outcome, found = self._population.run(numbers, self._job.times), {}
        groups = outcome.targets // _TARGETS_PER_STANDARDS
        for group in np.unique(groups).tolist():
            own = _part(outcome, slice(*np.searchsorted(groups, [group, group + 1])))
            found |= self._count_group(group * _TARGETS_PER_STANDARDS, own)
        return found

    def _count_group(self, first: int, outcome: Outcome) -> dict[int, Counts]:
        job, plan = self._job, self._job.plan
        if first not in self._standards:
            targets = plan.targets[first:][:_TARGETS_PER_STANDARDS]
            judge = "refined" if plan.refined else "pooled"
            self._standards = {first: Standards(self._contests, targets, job.criteria, judge)}
        standards, places = self._standards[first], outcome.targets - first
        cases, passes = _judged(standards, outcome.judged, places)
        found = {}
        for place in np.unique(places).tolist():
            own = slice(*np.searchsorted(places, [place, place + 1]))
            gains = [
                (passes[cases[end, own]] & ~passes[cases[start, own]]).sum(axis=0)
                for start, end in job.spans
            ]
            successes = [
                np.bincount(each, minlength=len(passes)) @ passes for each in cases[:, own]
            ]
            counts = Counts(
                np.array(successes), np.array(gains), standards.unavailable[place], None
            )
            if not standards.has_ranking[place]:
                self._add_matches(counts, first + place, _part(outcome, own))
            if job.final:
                counts.final = _final_hierarchies(standards, outcome.states[own])
            found[first + place] = counts
        return found

    def _add_matches(self, counts: Counts, t: int, outcome: Outcome) -> None:
        target = self._job.plan.targets[t]
        matched = outcome.numbers < MATCHED_LEARNERS
        if outcome.numbers[0] == 0:
            counts.conflict = find_conflict(self._contests, target).reason
        if matched.any():
            counts.halfway_matches, counts.matches = (
                frequency_matches(self._population, target, states[matched], outcome.keys[matched])
                for states in (outcome.halfway_states, outcome.states)
            )


def _part(outcome: Outcome, learners: slice) -> Outcome:
    return Outcome(*(each[learners] for each in outcome))


def _judged(
    standards: Standards, ranks: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[time, learner]: the number of its case, a hierarchy and a target; and [case, criterion]."""
    index = KeyIndex(np.uint8, ranks.shape[2] + 1)
    keys = np.empty((len(ranks), ranks.shape[2] + 1), np.uint8)
    keys[:, -1], cases = targets, []
    for time in range(ranks.shape[1]):
        keys[:, :-1] = ranks[:, time]
        cases.append(index.add(keys))
    return np.array(cases), succeeds(standards, index.keys[:, :-1], index.keys[:, -1])


def _final_hierarchies(standards: Standards, states: np.ndarray) -> collections.Counter[Hierarchy]:
    found = collections.Counter()
    constraints = standards.contests.system.constraints
    # Ranking values that differ only by rounding are tied.
    for values, count in zip(*np.unique(states.round(9), axis=0, return_counts=True), strict=True):
        found[Hierarchy.of(constraints, np.unique(values, return_inverse=True)[1])] += int(count)
    return found
