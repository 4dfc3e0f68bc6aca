"""The probability that a learner who stops in each state succeeds, by look-ups on the device."""

from typing import NamedTuple

import numpy as np
from jax import Array

from jaxot.base import buffers
from jaxot.base.arrays import blocks
from jaxot.base.device import padded
from jaxot.base.index import KeyIndex
from jaxot.kernels.states import Layout
from jaxot.markov.queue import Queue
from jaxot.markov.search import chains_of
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.standards import Section, Standards
from jaxot.tables.states import Spans, StateTable


class Part(NamedTuple):
    """Some criteria. Few states differ in their success, so each has the number of a row."""

    rows: np.ndarray
    values: np.ndarray
    """[row, criterion], with 0 for the other criteria."""


class Success(NamedTuple):
    """The sum of its parts. An unavailable criterion is in none."""

    parts: list[Part]
    states: int
    criteria: int

    def any(self) -> np.ndarray:
        """Which states have any success at all."""
        found = np.zeros(self.states, bool)
        for rows, values in self.parts:
            found |= values.any(axis=1).take(rows)
        return found

    def at(self, states: np.ndarray | None = None) -> np.ndarray:
        """[state, criterion], by default for all."""
        total = np.zeros((self.states if states is None else len(states), self.criteria))
        for rows, values in self.parts:
            total += values.take(rows if states is None else rows.take(states), axis=0)
        return total


class Judge:
    def __init__(self, standards: Standards) -> None:
        self.standards, self._workspace = standards, standards.contests.workspace
        self._layout = Layout.of(len(standards.contests.system.constraints))
        self._tables = [_SuccessTable(standards, each) for each in standards.judged_sections]

    def of_keys(self, queue: Queue, keys: Array, count: int) -> Success:
        """Of the first `count` states of the device's."""
        standards = self.standards
        self._workspace.require(4 * count * (1 + len(self._tables)))
        parts = [table.of_keys(queue, keys, count) for table in self._tables]
        if any(standards.is_judged((t, "identical")) for t in range(len(standards.targets))):
            parts.append(self._identical(keys, count))
        return Success(parts, count, len(standards.criteria))

    def of_host_keys(self, queue: Queue, keys: np.ndarray) -> np.ndarray:
        """[state, criterion]"""
        device, scores = queue.device, np.empty((len(keys), len(self.standards.criteria)))
        for block in blocks(len(keys), queue.room):
            page = device.put(padded(keys[block], device.page))
            scores[block] = self.of_keys(queue, page, len(keys[block])).at()
        return scores

    def _identical(self, keys: Array, count: int) -> Part:
        standards, rows = self.standards, np.empty(count, np.int32)
        values = KeyIndex(np.float64, len(standards.criteria))
        for block in blocks(count, 1 << 16):
            own = buffers.fetch(self._workspace.device, keys, *block.indices(count)[:2])
            ranks = self._layout.decode(own, len(standards.contests.system.constraints))
            rows[block] = values.add(
                standards.identical(ranks, chains_of(own), refined=standards.refined)
            )
        return Part(rows, values.keys)


class _SuccessTable:
    """Answers each class of states, for each target, with the row of its success."""

    def __init__(self, standards: Standards, section: Section) -> None:
        self._standards, self._section = standards, section
        self._values = KeyIndex(np.float64, len(standards.criteria))
        self._start()

    def of_keys(self, queue: Queue, keys: Array, count: int) -> Part:
        workspace, rows, done = self._standards.contests.workspace, np.empty(count, np.int32), 0
        while done < count:
            workspace.pause(f"{done:,} states judged")
            if self._behaviours.nbytes > workspace.budget.host // 4:
                self._start()
            done += queue.take_range(keys, done, count)
            self._table.look_up_all(queue, self._spans, rows)
        return Part(rows, self._values.keys)

    def _start(self) -> None:
        standards = self._standards
        self._behaviours = behaviours_of(self._section.tests.graph(), refined=standards.refined)
        self._table = StateTable(self._behaviours, np.zeros(len(standards.targets), int))

    def _spans(self, classes: np.ndarray, targets: np.ndarray) -> Spans:
        graph, outcomes = self._behaviours.graph, self._behaviours.outcomes(classes)
        rows = self._values.add(self._standards.success(self._section, graph, outcomes, targets))
        return Spans(rows, np.ones_like(rows))
