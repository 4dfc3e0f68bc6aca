"""The tables behind the step: which comparisons each state makes, and how often."""

from collections.abc import Iterator

import numpy as np

from jaxot.base import buffers
from jaxot.base.arrays import blocks
from jaxot.base.buffers import Appended
from jaxot.kernels.step import Step, comparison_entries, entry_words, preference_masks
from jaxot.kernels.update import UpdateRule
from jaxot.markov.queue import Queue
from jaxot.model.ranks import NARROW
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.comparisons import Comparisons
from jaxot.tables.separate import SeparateTokens
from jaxot.tables.states import Spans, StateTable
from jaxot.tables.survivors import GraphTooLargeError

MAX_JOINT_BYTES = 3 * 10**8
_FIRST_WIDE_BYTES, _WIDE_BYTES_PER_STATE = 10**7, 3000
"""Past this, a wide system's joint graph costs more than separate tokens do."""


class StepTable:
    """A `Stepper` for the search.

    One survivor graph for all tokens is fastest, but can grow like the product of theirs. When it
    gets large, the tokens are shared out among several parts, and a state takes the steps of each.
    A wide system would need too many parts, so there each token goes separately.
    """

    def __init__(self, comparisons: Comparisons, rule: UpdateRule) -> None:
        self._workspace, self._system = comparisons.contests.workspace, comparisons.contests.system
        self._entries = Appended(self._workspace, entry_words(len(self._system.constraints)))
        self._rule, self.parts = rule, [_Part(comparisons, self._entries)]
        self.separate: SeparateTokens | None = None
        self._is_wide, self._stepped = len(self._system.constraints) > NARROW, 0

    def look_up(self, queue: Queue) -> Iterator[Step]:
        if self.separate:
            self.separate.look_up(queue)
            yield Step.of(self._system, self._rule, self._entries.array)
        elif len(self.parts) == 1:
            yield from self._round(queue, self.parts[0])
        else:
            yield from self._finish(queue, list(self.parts))

    def _round(self, queue: Queue, part: "_Part") -> Iterator[Step]:
        """Step the states that the part knows, and then teach it about the others."""
        part.table.look_up(queue)
        yield Step.of(self._system, self._rule, self._entries.array)
        self._stepped += queue.found_states
        divisible = self._is_wide or part.comparisons.tokens.columns > 1
        if divisible:
            room = min(MAX_JOINT_BYTES, self._workspace.budget.host // 4)
            if self._is_wide:
                room = min(room, _FIRST_WIDE_BYTES + _WIDE_BYTES_PER_STATE * self._stepped)
            part.comparisons.graph.max_bytes = room // len(self.parts)
        try:
            part.table.answer(queue, part.spans)
            return
        except GraphTooLargeError:
            if not divisible:
                raise
        if self._is_wide:
            self.separate = SeparateTokens(self.parts.pop().comparisons, self._entries)
            part.forget()
            yield from self.look_up(queue)
        else:
            yield from self._finish(queue, self._split(part))

    def _finish(self, queue: Queue, parts: "list[_Part]") -> Iterator[Step]:
        """Take every waiting state through each of these parts."""
        batch, waiting = queue.batch, queue.waiting
        for part in parts:
            queue.batch = buffers.copied(queue.device, batch)
            queue.waiting = waiting
            while queue.waiting:
                yield from self._round(queue, part)

    def _split(self, part: "_Part") -> "list[_Part]":
        self.parts.remove(part)
        divided = part.comparisons.split(4)
        part.forget()
        parts = [_Part(comparisons, self._entries) for comparisons in divided]
        self.parts += parts
        self._workspace.hold(self, on_device=part.least_bytes * (len(self.parts) - 1))
        return parts


class _Part:
    def __init__(self, comparisons: Comparisons, entries: Appended) -> None:
        self.comparisons, self._entries, graph = comparisons, entries, comparisons.graph
        self._behaviours = behaviours_of(graph, refined=comparisons.refined)
        self.table = StateTable(self._behaviours, comparisons.tokens.list_of_target)
        self.least_bytes = self.table.least_bytes

    def spans(self, classes: np.ndarray, targets: np.ndarray) -> Spans:
        """List the comparisons of each class for its target, on the device."""
        comparisons, first, lengths = self.comparisons, self._entries.count, []
        for block in blocks(len(classes), 1 << 12):
            lists = comparisons.tokens.list_of_target[targets[block]]
            table = comparisons.by_channel(self._behaviours.outcomes(classes[block]), lists)
            made = comparisons.for_targets(table, targets[block])
            masks = preference_masks(comparisons.preferences).take(made.indices, axis=0)
            entries = comparison_entries(masks, made.data)
            counts = np.diff(made.indptr)
            if not counts.all():
                # The target says none of this part's tokens, but no span may be empty.
                entries = np.insert(entries, made.indptr[:-1][counts == 0], 0, axis=0)
            self._entries.append(entries)
            lengths.append(np.maximum(counts, 1))
        length = np.concatenate(lengths)
        return Spans(first + length.cumsum() - length, length)

    def forget(self) -> None:
        """Free the tables now, though generators that are still running refer to this part."""
        del self.comparisons, self._behaviours, self.table
