"""The states that are waiting to be looked up, on the device."""

from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int, UInt64

from jaxot.base import buffers
from jaxot.base.arrays import bounds_of
from jaxot.base.buffers import shaped
from jaxot.base.compiling import kernel
from jaxot.base.device import Device, padded
from jaxot.base.lanes import for_blocks, gather, positions, read, write


class Batch(NamedTuple):
    states: Int[Array, " position"]
    keys: UInt64[Array, "position word"]


class Found(NamedTuple):
    """States, each with a span of some table. No span is empty."""

    states: Int[Array, " position"]
    keys: UInt64[Array, "position word"]
    first: Int[Array, " position"]
    """Where the span starts."""
    before: Int[Array, " position"]
    """The total length of the earlier states' spans, modulo 2**32. Only differences are used."""


class Queue:
    """One page of states. A look-up moves some to `found`, and leaves the others waiting."""

    def __init__(self, device: Device, words: int) -> None:
        self.device, page = device, device.page
        numbers, keys = shaped(np.int32, page), shaped(np.uint64, page, words)
        batch = Batch(numbers, keys)
        found = Found(numbers, keys, numbers, numbers)
        self.batch, self.spare, self.found = buffers.zeros(device, (batch, batch, found))
        self.waiting = 0
        self.found_states = self.found_entries = 0
        self.start_slowly()

    @property
    def room(self) -> int:
        """In an empty table all states would stall at the same few gaps, so a few go first."""
        # Kernels read and write whole blocks, so one is kept free.
        return max(0, min(self.device.page - self.device.lanes, self._welcome) - self.waiting)

    def start_slowly(self) -> None:
        """For a new table."""
        self._welcome = 2 * self.device.lanes

    def admit(self, states: float) -> None:
        """From now on, let only about so many wait at once."""
        self._welcome = max(1, round(states))

    def find_all(self, lengths: np.ndarray) -> None:
        """Move all the waiting states to `found`, with spans that follow one another from 0."""
        starts = self.device.put(padded(bounds_of(lengths).astype(np.int32), self.device.page))
        first, before = buffers.copied(self.device, (starts, starts))
        free = Batch(self.found.states, self.found.keys)
        self.found, self.batch = Found(self.batch.states, self.batch.keys, first, before), free
        self.found_states, self.found_entries, self.waiting = len(lengths), int(lengths.sum()), 0

    def note_look_up(self, found_states: int, waiting: int, found_entries: int) -> None:
        self.found_states, self.waiting, self.found_entries = found_states, waiting, found_entries
        self._welcome += 8 * found_states

    def take_range(self, keys: Array, start: int, stop: int) -> int:
        """Add as many of these states as fit, and return how many. `keys` has every state's."""
        return self._take(keys, None, start, min(stop - start, self.room))

    def take(self, keys: Array, states: np.ndarray) -> int:
        """The same for a list of states."""
        states = states[: self.room].astype(np.int32)
        return self._take(keys, padded(states, self.device.page), 0, len(states))

    def _take(self, keys: Array, listed: np.ndarray | None, start: int, count: int) -> int:
        if count:
            job = np.array([start, count, self.waiting], np.int32)
            self.batch = _append(self.device, self.batch, keys, listed, job)
            self.waiting += count
        return count


@kernel(donate=["batch"])
def _append(batch: Batch, keys: Array, listed: Array | None, job: Array, *, lanes: int) -> Batch:
    first, count, waiting = job

    def append_block(start: Array, batch: Batch) -> Batch:
        states = positions(first + start, lanes) if listed is None else read(listed, start, lanes)
        new = Batch(states, gather(keys, states.clip(max=len(keys) - 1)))
        return jax.tree.map(lambda old, new: write(old, waiting + start, new), batch, new)

    return for_blocks(count, lanes, append_block, batch)
