"""The probability that a learner who stops in each state succeeds, by look-ups on the device."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jax import Array

from jaxot.base import buffers
from jaxot.base.arrays import blocks
from jaxot.base.index import KeyIndex
from jaxot.kernels.states import Layout
from jaxot.markov.queue import Queue
from jaxot.markov.search import chains_of
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.scoring import graph_if_it_fits, has_small_graph, scores
from jaxot.tables.standards import Section, Standards
from jaxot.tables.states import Spans, StateTable

_TABLES_FROM_BLOCKS = 16
"""For fewer blocks of states, making a table would take longer than judging them on the host."""


class Part(NamedTuple):
    """Some criteria. Few states differ in their success, so each has the number of a row."""

    rows: np.ndarray
    values: np.ndarray
    """[row, criterion], with 0 for the other criteria."""


class Success(NamedTuple):
    """The sum of its parts."""

    parts: list[Part]
    doubt: np.ndarray | None = None
    """[state, criterion]: how far off it may be, where refinements were too many to count."""

    def any(self) -> np.ndarray:
        """Which states may have any success at all."""
        return np.any([values.any(axis=1).take(rows) for rows, values in self.parts], axis=0)

    def at(self, states: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[state, criterion]. An unavailable criterion has 0."""
        return np.sum([values.take(rows[states], axis=0) for rows, values in self.parts], axis=0)


def success_of(
    standards: Standards,
    queue: Queue,
    on_device: Array,
    keys: np.ndarray,
    order: Callable[[], np.ndarray] | None = None,
) -> Success:
    """Of the states with these `keys`, which the device has too. `order` is as in `scores`."""
    workspace = standards.contests.workspace
    size, targets = len(standards.contests.system.constraints), chains_of(keys)
    layout, is_large = Layout.of(size), len(keys) >= _TABLES_FROM_BLOCKS * workspace.device.lanes
    if (
        is_large
        and standards.judged_sections
        and has_small_graph(standards, layout.decode(keys[:1], size)[0], len(keys))
    ):
        with graph_if_it_fits(standards, len(keys)):
            return _by_tables(standards, queue, on_device, keys)
    workspace.require((2 * size + 60 * len(standards.criteria)) * len(keys))
    values, doubt = scores(standards, layout.decode(keys, size), targets, order)
    return Success([Part(np.arange(len(keys)), values)], doubt)


def _by_tables(standards: Standards, queue: Queue, on_device: Array, keys: np.ndarray) -> Success:
    standards.contests.workspace.require(24 * len(keys))
    targets, queue.waiting = chains_of(keys), 0
    parts = [
        _looked_up(standards, section, queue, on_device, targets)
        for section in standards.judged_sections
    ]
    if any(standards.is_judged((t, "identical")) for t in range(len(standards.targets))):
        parts.append(_identical(standards, keys, targets))
    return Success(parts)


def _looked_up(
    standards: Standards, section: Section, queue: Queue, keys: Array, targets: np.ndarray
) -> Part:
    """The table answers each class with the number of its success for all the targets."""
    workspace, device = standards.contests.workspace, queue.device
    shape = len(standards.targets), len(standards.criteria)
    values = KeyIndex(np.float64, shape[0] * shape[1])
    rows = np.empty(len(targets), np.int64)
    behaviours = table = None

    def number(classes: np.ndarray, _: np.ndarray) -> Spans:
        assert behaviours
        success = standards.success(section, behaviours.graph, behaviours.outcomes(classes))
        numbers = values.add(success.reshape(len(classes), -1))
        workspace.hold(values, values.nbytes)
        return Spans(numbers, np.ones_like(numbers))

    for block in blocks(len(targets), device.page):
        workspace.pause(f"{block.start:,} states judged")
        # Where few states share a class, a table only grows. It can start again.
        if not (table and behaviours) or behaviours.nbytes > workspace.budget.host // 4:
            behaviours = behaviours_of(section.tests.graph(), refined=standards.refined)
            table = StateTable(behaviours)
            queue.start_slowly()
        page = buffers.piece(device, keys, np.int32(block.start), length=device.page)
        rows[block] = table.starts(queue, page, len(rows[block]), number)
    return Part(rows * shape[0] + targets, values.keys.reshape(-1, shape[1]))


def _identical(standards: Standards, keys: np.ndarray, targets: np.ndarray) -> Part:
    size = len(standards.contests.system.constraints)
    rows = np.empty(len(keys), np.int32)
    values = KeyIndex(np.float64, len(standards.criteria))
    for block in blocks(len(keys), 1 << 16):
        ranks = Layout.of(size).decode(keys[block], size)
        rows[block] = values.add(
            standards.identical(ranks, targets[block], refined=standards.refined)
        )
    return Part(rows, values.keys)
