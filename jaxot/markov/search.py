"""Finding the states that several chains reach, and their edges. All stay on the device.

A state is a key whose top 16 bits number its chain, so that many chains share one search.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from jaxot.base import buffers
from jaxot.base.buffers import shaped
from jaxot.base.workspace import Workspace
from jaxot.markov.edges import Edges, StepFunction, step_all
from jaxot.markov.hashing import Index
from jaxot.markov.queue import Queue

CHAIN_SHIFT = 48


class Stepper(Protocol):
    def look_up(self, queue: Queue) -> Iterator[StepFunction]:
        """Move waiting states to `queue.found`, and each time yield the step for their spans.

        A state is either left waiting or gets all its steps. If asked again, it must get them.
        """
        ...


class Page(NamedTuple):
    edges: Edges
    length: int


class Search:
    """States are numbered as they are found, the distinct `initial` keys first."""

    def __init__(self, workspace: Workspace, initial: np.ndarray) -> None:
        self.workspace, device, words = workspace, workspace.device, initial.shape[1]
        self.index, self.queue = Index(workspace, words), Queue(device, words)
        self.index.extend(initial)
        self._successor_keys = buffers.zeros(device, shaped(np.uint64, device.page, words))
        self.pages = [self._new_page()]
        self.queued = 0
        """How many states `explore` has taken up."""

    @property
    def edge_count(self) -> int:
        return sum(page.length for page in self.pages)

    def explore(self, stepper: Stepper, watch: Callable[[], None] = lambda: None) -> None:
        """Find every state. `watch` is called before each round, and may raise to end it."""
        while self.queued < self.index.count or self.queue.waiting:
            watch()
            self.queued += self.queue.take_range(
                self.index.table.keys, self.queued, self.index.count
            )
            self.advance(stepper)
            self.workspace.pause(f"{self.index.count:,} states found")

    def advance(self, stepper: Stepper) -> None:
        """Add the edges of those waiting states that can be stepped now."""
        device, queue = self.workspace.device, self.queue
        page_bytes = buffers.nbytes(self.pages[-1].edges)
        for step in stepper.look_up(queue):
            entry = state = 0
            self.workspace.spend(queue.found_entries * self._successor_keys.shape[1])
            while entry < queue.found_entries:
                if self.pages[-1].length + device.lanes > device.page:
                    self.workspace.hold(self, on_device=len(self.pages) * page_bytes)
                    self.pages.append(self._new_page())
                edges, before = self.pages[-1]
                job = np.array([queue.found_states, queue.found_entries, entry, state, before])
                edges, self._successor_keys, cursor = step_all(
                    device, step, queue.found, edges, self._successor_keys, job
                )
                entry, state, count = np.asarray(cursor).tolist()
                successors = self.index.add(self._successor_keys, before, count, edges.successors)
                self.pages[-1] = Page(edges._replace(successors=successors), count)

    def fetch_edges(self) -> Edges:
        """The edges found so far, on the host."""
        device = self.workspace.device
        parts = [[buffers.fetch(device, x, 0, count) for x in edges] for edges, count in self.pages]
        return Edges(*map(np.concatenate, zip(*parts, strict=True)))  # pyright: ignore[reportArgumentType]

    def release_pages(self) -> Iterator[Page]:
        """Each page, which is forgotten as it is handed out."""
        self.pages.reverse()
        while self.pages:
            yield self.pages.pop()
        self.workspace.hold(self)

    def forget_edges(self) -> None:
        self.pages = [self.pages[-1]._replace(length=0)]
        self.workspace.hold(self)

    def _new_page(self) -> Page:
        device = self.workspace.device
        numbers = shaped(np.int32, device.page)
        return Page(buffers.zeros(device, Edges(numbers, numbers, shaped(float, device.page))), 0)


def chains_of(keys: np.ndarray) -> np.ndarray:
    return (keys[:, -1] >> CHAIN_SHIFT).astype(np.int32)
