"""A hash table on the device, which numbers distinct keys from 0.

A key is a row of 64-bit words, and whole keys are compared. Each key has a first slot, and takes
the first empty one from there on. Where several want one slot, the earliest gets it, so that the
numbers are the same on every run.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Int, UInt32, UInt64

from jaxot.base import buffers
from jaxot.base.compiling import kernel
from jaxot.base.device import padded
from jaxot.base.lanes import (
    apart,
    chosen_first,
    count_before,
    gather,
    positions,
    scatter,
    scatter_min,
)
from jaxot.base.workspace import Workspace

EMPTY = np.iinfo(np.int32).max
_SLOTS_PER_KEY = 4


class KeyTable(NamedTuple):
    slots: Int[Array, " slot"]
    """The number of the key in each slot, or `EMPTY`."""
    keys: UInt64[Array, "number word"]


def scrambled(key: UInt64[Array, " word"]) -> UInt32[Array, ""]:
    """32 bits that depend on all of the key."""
    odd = np.random.default_rng(0).integers(1 << 62, size=len(key), dtype=np.uint64) * 2 + 1
    mixed = key[0] if len(key) == 1 else ((key ^ key >> 31) * odd).sum()
    low, high = mixed.astype(jnp.uint32), (mixed >> 32).astype(jnp.uint32)
    bits = (low ^ low >> 15) * jnp.uint32(0x85EBCA6B) + high * jnp.uint32(0x9E3779B1)
    bits = (bits ^ bits >> 16) * jnp.uint32(0xC2B2AE35)
    return bits ^ bits >> 15


def slot_of(table: KeyTable, key: UInt64[Array, " word"], attempt: Array) -> Int[Array, ""]:
    return (scrambled(key).astype(jnp.int32) + attempt) & (len(table.slots) - 1)


def holds(table: KeyTable, number: Array, key: UInt64[Array, " word"]) -> Bool[Array, ""]:
    """Whether `number`, which was read from a slot, is that of this key."""
    return (number != EMPTY) & (gather(table.keys, number & (len(table.keys) - 1)) == key).all()


class Index:
    """A `KeyTable` that grows as needed. Keys are handed in as one page of the device's."""

    def __init__(self, workspace: Workspace, words: int) -> None:
        self._workspace, self._words, self.count = workspace, words, 0
        self.table = _empty(workspace.device, capacity=workspace.device.page, words=words)

    @property
    def capacity(self) -> int:
        return len(self.table.keys)

    def add(self, keys: Array, first: int, last: int, numbers: Array) -> Array:
        """`numbers`, which is used up, with those of `keys[first:last]` in their places."""
        while True:
            job = np.array([self.count, first, last, False], np.int32)
            self.table, numbers, outcome = _add(
                self._workspace.device, self.table, numbers, keys, job
            )
            self.count, finished = np.asarray(outcome).tolist()
            if finished:
                return numbers
            # Keys that are already in keep their numbers, so all can be tried again.
            self._grow(self.capacity + 1)

    def extend(self, keys: np.ndarray) -> None:
        """Number some keys of the host's in their order. They must be distinct, and new."""
        device = self._workspace.device
        if self.count + len(keys) + device.lanes > self.capacity:
            self._grow(self.count + len(keys) + device.lanes)
        for first in range(0, len(keys), device.page):
            own = keys[first : first + device.page]
            self._extend(padded(own, device.page), len(own))

    def fetch(self, start: int = 0) -> np.ndarray:
        """The keys from this number on, on the host."""
        return buffers.fetch(self._workspace.device, self.table.keys, start, self.count)

    def _extend(self, keys: Array | np.ndarray, count: int) -> None:
        device = self._workspace.device
        job = np.array([self.count, 0, count, True], np.int32)
        unused = buffers.zeros(device, buffers.shaped(np.int32, device.page))
        self.table, _, _ = _add(device, self.table, unused, keys, job)
        self.count += count

    def _grow(self, needed: int) -> None:
        workspace, device = self._workspace, self._workspace.device
        key_bytes = 8 * self._words + 4 * _SLOTS_PER_KEY
        capacity = workspace.capacity(needed, key_bytes)
        workspace.require(on_device=capacity * key_bytes)
        workspace.hold(self, on_device=capacity * key_bytes)
        keys, count = self.table.keys, self.count
        self.table = _empty(device, capacity=capacity, words=self._words)
        self.count = 0
        for first in range(0, count, device.page):
            page = buffers.piece(device, keys, np.int32(first), length=device.page)
            self._extend(page, min(device.page, count - first))


@kernel()
def _empty(*, capacity: int, words: int) -> KeyTable:
    slots = jnp.full(_SLOTS_PER_KEY * capacity, EMPTY, jnp.int32)
    return KeyTable(slots, jnp.zeros((capacity, words), jnp.uint64))


class _Adding(NamedTuple):
    table: KeyTable
    numbers: Int[Array, " position"]
    known: Int[Array, ""]
    next_position: Int[Array, ""]
    retrying: Int[Array, ""]
    """The first so many lanes hold keys that met another key in their last slot."""
    position: Int[Array, " lane"]
    attempt: Int[Array, " lane"]


@kernel(donate=["table", "numbers"])
def _add(
    table: KeyTable, numbers: Array, keys: Array, job: Array, *, lanes: int
) -> tuple[KeyTable, Array, Array]:
    """Try one slot for each lane, keep the keys that must try again, and fill up with new ones.

    It also returns the new count, and whether it finished before the table was full.
    """
    known, first, last, in_order = job
    lane = positions(0, lanes)

    def unfinished(state: _Adding) -> Array:
        return (state.next_position < last) | (state.retrying > 0)

    def try_slots(state: _Adding) -> _Adding:
        is_retry = lane < state.retrying
        position = jnp.where(is_retry, state.position, state.next_position + lane - state.retrying)
        attempt, live = jnp.where(is_retry, state.attempt, 0), position < last
        key = apart(gather(keys, jnp.minimum(position, len(keys) - 1)))
        slot = apart(jax.vmap(slot_of, (None, 0, 0))(state.table, key, attempt))

        # A ticket is above every number, so it can only take an empty slot.
        ticket = EMPTY - lanes + lane
        slots = scatter_min(state.table.slots, slot, jnp.where(live, ticket, EMPTY))
        is_new = gather(slots, slot) == ticket
        earlier, added = count_before(is_new)
        number = jnp.where(in_order, known + position, state.known + earlier)
        table = KeyTable(
            scatter(slots, slot, number, is_new), scatter(state.table.keys, number, key, is_new)
        )

        number = gather(table.slots, slot)
        found = jax.vmap(holds, (None, 0, 0))(table, number, key)
        again, retrying = chosen_first(live & ~found)
        return _Adding(
            table,
            scatter(state.numbers, position, number, live),
            state.known + added,
            state.next_position + lanes - state.retrying,
            retrying,
            gather(position, again),
            gather(attempt, again) + 1,
        )

    end = lax.while_loop(
        lambda state: unfinished(state) & (state.known + lanes <= len(table.keys)),
        try_slots,
        _Adding(table, numbers, known, first, jnp.int32(0), lane, lane),
    )
    return end.table, end.numbers, jnp.stack([end.known, ~unfinished(end)])
