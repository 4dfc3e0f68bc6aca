"""A chain's edges on the device, and finding those of some states."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int, UInt64

from jaxot.base.compiling import kernel
from jaxot.base.lanes import (
    accumulate,
    apart,
    chosen_first,
    count_before,
    gather,
    positions,
    read,
    scatter,
    scatter_min,
    write,
)
from jaxot.markov.hashing import scrambled
from jaxot.markov.queue import Found

EDGE_BYTES = 16

StepFunction = Callable[[Array, Array], tuple[Array, Array]]
"""A pytree that maps a state's key and one entry of its span to a successor and a probability."""


class Edges(NamedTuple):
    """In no set order. The same pair of states may have several edges, which add up."""

    origins: Int[Array, " edge"]
    successors: Int[Array, " edge"]
    probabilities: Float[Array, " edge"]


class Cursor(NamedTuple):
    """How far `step_all` has come."""

    entry: Int[Array, ""]
    """Counted through all the spans."""
    state: Int[Array, ""]
    """The position of that entry's state."""
    edges: Int[Array, ""]
    """How many the page holds."""


@kernel(donate=["page", "successor_keys"])
def step_all(
    step: StepFunction,
    found: Found,
    page: Edges,
    successor_keys: UInt64[Array, "edge word"],
    job: Array,
    *,
    lanes: int,
) -> tuple[Edges, Array, Array]:
    """Take every step of the found states, a block of entries at a time, until the page is full.

    `job` is the numbers of states and of entries, and then a cursor, which is also returned.
    Successors are left as keys, for the hash table to number.
    """
    states, entries = job[0].astype(jnp.int32), job[1]
    lane = positions(0, lanes)

    def step_block(carry: tuple[Edges, Array, Cursor]) -> tuple[Edges, Array, Cursor]:
        page, successor_keys, cursor = carry
        # A block's entries belong to at most as many states, which are taken as a block too.
        own = jax.tree.map(lambda array: read(array, cursor.state, lanes), found)
        owner, passed = _owners(found, states, cursor, lanes)
        live = lane < jnp.minimum(entries - cursor.entry, lanes).astype(jnp.int32)
        entry_at_lane_0 = apart(own.first - own.before + cursor.entry.astype(jnp.int32))
        entry = jnp.where(live, gather(entry_at_lane_0, owner) + lane, 0)
        successor, probability = jax.vmap(step)(gather(own.keys, owner), apart(entry))

        leader = _first_alike(owner, successor)
        total = accumulate(jnp.zeros(lanes), leader, jnp.where(live, probability, 0))
        kept, count = chosen_first(total > 0)
        origins = gather(own.states, gather(owner, kept))
        page = page._replace(
            origins=write(page.origins, cursor.edges, origins),
            probabilities=write(page.probabilities, cursor.edges, gather(total, kept)),
        )
        successor_keys = write(successor_keys, cursor.edges, gather(successor, kept))
        return (
            page,
            successor_keys,
            Cursor(cursor.entry + lanes, cursor.state + passed, cursor.edges + count),
        )

    def goes_on(carry: tuple[Edges, Array, Cursor]) -> Array:
        return (carry[2].entry < entries) & (carry[2].edges + lanes <= len(page.origins))

    start = Cursor(job[2], *job[3:].astype(jnp.int32))
    page, successor_keys, end = lax.while_loop(goes_on, step_block, (page, successor_keys, start))
    return page, successor_keys, jnp.stack(end)


def _owners(found: Found, states: Array, cursor: Cursor, lanes: int) -> tuple[Array, Array]:
    """For each entry of the block, and the one after it: how many states on from the cursor's."""
    later = cursor.state + 1
    last_lane = read(found.before, later, lanes) - 1 - cursor.entry.astype(jnp.int32)
    ends_here = (positions(later, lanes) < states) & (last_lane < lanes)
    return apart(
        count_before(scatter(jnp.zeros(lanes, bool), last_lane, jnp.bool(True), ends_here))
    )


def _first_alike(owner: Int[Array, " lane"], key: UInt64[Array, "lane word"]) -> Array:
    """For each lane, the first with its owner and key. Half of all steps repeat a successor.

    A lane whose slot in a small table is taken by another key stays apart, which does no harm.
    """
    lane, slots = positions(0, len(owner)), 8 * len(owner)
    slot = apart((jax.vmap(scrambled)(key).astype(jnp.int32) + 97 * owner) & (slots - 1))
    first = gather(scatter_min(jnp.full(slots, len(owner), jnp.int32), slot, lane), slot)
    alike = (gather(owner, first) == owner) & (gather(key, first) == key).all(axis=1)
    return jnp.where(alike, first, lane)
