"""Running the learners of all targets in batches, so that memory does not grow with them."""

import itertools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jax import Array

from jaxot.base.device import padded
from jaxot.learners import simulation
from jaxot.learners.sampled import Sampled
from jaxot.model.target import Target
from jaxot.questions.sampling.walking import ExactWalker
from jaxot.tables.contests import Contests
from jaxot.tables.dense import dense_tables, rounded_up

_PAGES_PER_BLOCK, _PAGES_PER_CALL = 8, 800
"""In tableau cells: what the learners that run together evaluate in one step, and in one call."""


@dataclass(frozen=True)
class Plan:
    """Learners are numbered through all the targets, with `learners` for each."""

    learner: Sampled
    targets: Sequence[Target]
    starts: np.ndarray
    """[initial state, constraint]"""
    weights: np.ndarray
    learners: int
    seed: int
    refined: bool


class Outcome(NamedTuple):
    """Some learners, in the order of their numbers."""

    targets: np.ndarray
    numbers: np.ndarray
    """Within the target."""
    keys: np.ndarray
    states: np.ndarray
    halfway_states: np.ndarray
    judged: np.ndarray
    """[learner, time, constraint]: rank vectors, which may have gaps. If the learner has noise,
    the last two are those of one noisy evaluation, halfway and at the end."""


class Population:
    def __init__(self, plan: Plan, contests: Contests, at_once: int) -> None:
        """About `at_once` learners will be asked for in each call of `run`."""
        self.plan, self.contests, self._workspace = plan, contests, contests.workspace
        self._device = contests.workspace.device
        self._cumulative = plan.weights.cumsum()
        # A target's learners do not depend on which other targets are run.
        self._names = np.array([zlib.crc32(each.name.encode()) for each in plan.targets], np.uint32)
        self._walker, cells = None, 64
        if plan.learner.parser.can_compare:
            self._environment = _environment(contests, plan)
            tables = self._environment.tables
            cells = tables.tableaux.marks[0].size + tables.parses.marks[0].size
        else:
            self._walker = ExactWalker(contests, plan.learner.parser, plan.targets)
        most = _PAGES_PER_BLOCK * self._device.page // cells
        self._lanes = max(16, min(1 << max(0, most.bit_length() - 1), rounded_up(at_once)))
        self._steps_per_call = max(1, _PAGES_PER_CALL * self._device.page // (self._lanes * cells))

    def run(self, numbers: range, times: np.ndarray) -> Outcome:
        """Judge these learners after each of these numbers of tokens."""
        parts = [self._run(first, times) for first in numbers[:: self._lanes]]
        return Outcome(*(np.concatenate(each)[: len(numbers)] for each in zip(*parts, strict=True)))

    def speak(self, state: np.ndarray, key: np.ndarray, count: int) -> np.ndarray:
        """The rank vectors of some grammars that one learner evaluates with."""
        learner = self.plan.learner.stages()[-1]
        return np.asarray(simulation.utterances(self._device, learner, state, key, count=count))

    def _run(self, first: int, times: np.ndarray) -> Outcome:
        plan = self.plan
        device = self._device
        stages = self.plan.learner.stages()
        lanes = np.minimum(first + np.arange(self._lanes), plan.learners * len(plan.targets) - 1)
        targets, numbers = np.divmod(lanes, plan.learners)
        keys, luck = simulation.seeds(
            device, np.int64(plan.seed), self._names[targets], numbers.astype(np.uint32)
        )
        states = plan.starts[np.searchsorted(self._cumulative[:-1], luck, side="right")]

        def judge(states: Array | np.ndarray, *, noisy: bool) -> Array:
            return simulation.hierarchies(
                device, stages[-1], states, keys, refined=plan.refined, noisy=noisy
            )

        # A token belongs to the stage in which its middle lies.
        stage_starts = np.ceil(np.arange(len(stages)) * times[-1] / len(stages) - 0.5).astype(int)
        judged, halfway = [judge(states, noisy=False)], states
        for start, stop in itertools.pairwise(np.union1d(times, stage_starts).tolist()):
            stage = stages[np.searchsorted(stage_starts, start, side="right") - 1]
            states = self._advance(
                stage, states, targets.astype(np.int32), keys, range(start, stop)
            )
            if stop in times:
                judged.append(judge(states, noisy=False))
            if stop == times[-1] // 2:
                halfway = states
        if plan.learner.has_noise:
            judged += [judge(each, noisy=True) for each in (halfway, states)]
        keys, states, halfway = map(np.asarray, (keys, states, halfway))
        return Outcome(targets, numbers, keys, states, halfway, np.stack(judged, axis=1))

    def _advance(
        self,
        learner: Sampled,
        states: Array | np.ndarray,
        targets: np.ndarray,
        keys: Array,
        tokens: range,
    ) -> Array | np.ndarray:
        if self._walker:
            return self._walker.advance(np.asarray(states), targets, keys, tokens)
        for start in tokens[:: self._steps_per_call]:
            self._workspace.pause(f"token {start:,}")
            span = np.array([start, min(tokens.stop, start + self._steps_per_call)])
            states = simulation.run(
                self._device, learner, self._environment, states, targets, keys, span
            )
            if span[1] < tokens.stop:
                states.block_until_ready()
        return states


def _environment(contests: Contests, plan: Plan) -> simulation.Environment:
    tokens, heard = plan.learner.parser.heard(plan.targets)
    slots = rounded_up(max(map(len, heard)))
    cumulative = np.full((len(heard), slots), 2.0)
    numbers = np.zeros((len(heard), slots), np.int32)
    for t, own in enumerate(heard):
        used = sorted(own, key=tokens.__getitem__)
        numbers[t, : len(used)] = used
        cumulative[t, : len(used) - 1] = np.cumsum([own[token] for token in used])[:-1]
    fixed = contests.system.fixed if contests.system.fixed.any() else None
    arrays = (
        padded(cumulative, rounded_up(len(heard))),
        padded(numbers, rounded_up(len(heard))),
        fixed,
    )
    return simulation.Environment(
        dense_tables(contests, tokens), *contests.workspace.device.put(arrays)
    )
