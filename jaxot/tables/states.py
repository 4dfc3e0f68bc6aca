"""The table in which the device looks states up. The host adds what it lacks, in bulk."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jax import Array

from jaxot.base import buffers
from jaxot.base.buffers import Appended, shaped
from jaxot.base.device import padded
from jaxot.kernels.lookup import Frozen, look_up
from jaxot.kernels.states import Layout
from jaxot.markov.hashing import Index
from jaxot.markov.queue import Queue
from jaxot.model.ranks import mask_words
from jaxot.tables.behaviours import Behaviours

MAX_TARGETS = 64
"""How many can share one table."""


class Spans(NamedTuple):
    first: np.ndarray
    length: np.ndarray


SpansOf = Callable[[np.ndarray, np.ndarray], Spans]
"""From classes, the behaviours that nothing can change, and targets to the answers for them."""


class StateTable:
    """See `kernels.lookup`. Each target starts from one of the graph's roots.

    Without `root_of_target`, a class has the same answer for all targets.
    """

    def __init__(self, behaviours: Behaviours, root_of_target: np.ndarray | None = None) -> None:
        self._behaviours = behaviours
        self._layout = Layout.of(behaviours.graph.constraints)
        workspace = behaviours.graph.contests.workspace
        by_target = root_of_target is not None
        roots = behaviours.roots[root_of_target if by_target else np.zeros(MAX_TARGETS, int)]
        self._mask_words = mask_words(self._layout.width)
        device = workspace.device
        words = self._mask_words // 2 + 1
        self._questions = Index(workspace, words)
        self._answers = Appended(workspace, words)
        self._roots = padded(self._as_answers(roots), MAX_TARGETS), np.bool(by_target)
        scratch = shaped(np.uint64, device.page, words), shaped(np.int32, device.page)
        self._asked, self._numbers = buffers.zeros(device, scratch)
        self.least_bytes = buffers.nbytes([self._questions.table, self._answers.array, scratch])

    def look_up(self, queue: Queue) -> None:
        """Move the waiting states that the table answers to `queue.found`."""
        frozen = Frozen(self._layout, self._questions.table, self._answers.array, *self._roots)
        outputs = queue.spare, queue.found, self._asked
        staying, queue.found, self._asked, counts = look_up(
            queue.device, frozen, queue.batch, np.int32(queue.waiting), *outputs
        )
        queue.batch, queue.spare = staying, queue.batch
        queue.note_look_up(*np.asarray(counts).tolist())

    def answer(self, queue: Queue, spans_of: SpansOf) -> None:
        """Answer the question at which each waiting state stopped in the last look-up."""
        if not queue.waiting:
            return
        self._numbers = self._questions.add(self._asked, 0, queue.waiting, self._numbers)
        questions = self._questions.fetch(self._answers.count).view(np.uint32)
        behaviours = questions[:, 0].astype(np.int32)
        strata = questions[:, 1 : 1 + self._mask_words]
        is_last = ~self._behaviours.active(behaviours).any(axis=1)
        answers = np.zeros((len(questions), questions.shape[1] // 2), np.uint64)
        if not is_last.all():
            following = self._behaviours.after(behaviours[~is_last], strata[~is_last])
            answers[~is_last] = self._as_answers(following)
        if is_last.any():
            first, length = spans_of(behaviours[is_last], strata[is_last, 0].astype(np.int32))
            answers[is_last, 0] = first.astype(np.uint64) | length.astype(np.uint64) << 32
        self._answers.append(answers)

    def starts(self, queue: Queue, keys: Array, count: int, spans_of: SpansOf) -> np.ndarray:
        """Where the span of each of the first `count` keys starts."""
        starts, queued = np.empty(count, np.int32), 0
        while queued < count or queue.waiting:
            queued += queue.take_range(keys, queued, count)
            self.look_up(queue)
            states, first = (
                buffers.fetch(queue.device, each, 0, queue.found_states)
                for each in (queue.found.states, queue.found.first)
            )
            starts[states] = first
            self.answer(queue, spans_of)
            self._behaviours.graph.contests.workspace.pause()
        return starts

    def _as_answers(self, behaviours: np.ndarray) -> np.ndarray:
        halves = np.zeros((len(behaviours), 2 * (self._mask_words // 2 + 1)), np.uint32)
        halves[:, 0] = behaviours
        halves[:, 1 : 1 + self._mask_words] = self._behaviours.active(behaviours)
        return halves.view(np.uint64)
