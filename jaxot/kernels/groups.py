"""Groups of competing rows as dense tensors, and the winner of one group under one grammar.

A grammar becomes place values, under which one mark outweighs all marks in lower strata. The winner
is then the candidate with the least weighted sum. Where that sum would need several words, and the
grammar has no ties, the candidates meet one by one instead.
"""

import functools

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Int, Real

from jaxot.base.lanes import apart, chosen_first, for_blocks, gather, positions, read, scatter
from jaxot.kernels.chance import Key

WORD_BITS = 31
"""Where strata may start in a 64-bit score. The last one's pooled marks take up to 31 more."""
_BLOCKS_PER_SHELF = 16


class Shelf(eqx.Module):
    """Groups of similar size, padded to one shape."""

    marks: Int[Array, "group candidate slot"]
    constraints: Int[Array, "group slot"] | None
    """Those on which each group's rows differ. Without this, each constraint has a slot."""
    rows: Int[Array, "group candidate"]
    sizes: Int[Array, " group"]
    bits: Int[Array, " slot"]
    """Enough for each slot's marks."""
    total_bits: int = eqx.field(static=True)
    """Rounded up to 31, 62, or whole words."""
    has_ties: bool = eqx.field(static=True)
    """Whether a grammar may give two constraints one value."""

    def best(self, group: Array, grammar: Real[Array, " constraint"], key: Key) -> Int[Array, ""]:
        """A winning row, ties being split evenly. In `grammar`, lower numbers dominate."""
        if self.rows.shape[1] == 1:
            return gather(self.rows[:, 0], group)
        marks = gather(self.marks, group)
        alive = jnp.arange(len(marks), dtype=jnp.int32) < gather(self.sizes, group)
        if self.constraints is not None:
            grammar = gather(grammar, gather(self.constraints, group))
        if self.has_ties or grammar.dtype != jnp.float64 or self.total_bits <= 2 * WORD_BITS:
            for weights in self._place_values(grammar):
                alive = _fewest(marks, alive, weights)
        else:
            alive &= (marks == _champion(*apart((marks, grammar)))).all(axis=1)
        return self.rows.at[group, _any_of(alive, key)].get(mode="promise_in_bounds")

    def _place_values(self, grammar: Array) -> list[Array]:
        """Weights under which one mark outweighs all in lower strata, a word at a time."""
        # A reduction is computed once. XLA would repeat an unrolled sum for every candidate.
        below = jnp.where(grammar[:, None] > grammar, self.bits[:, None], 0)
        shifts = below.sum(axis=0, dtype=jnp.int32)
        if self.total_bits <= 2 * WORD_BITS:
            return [
                jnp.ones((), jnp.int32 if self.total_bits == WORD_BITS else jnp.int64) << shifts
            ]
        word, weights = shifts // WORD_BITS, jnp.int64(1) << shifts % WORD_BITS
        return [
            jnp.where(word == w, weights, 0) for w in reversed(range(self.total_bits // WORD_BITS))
        ]


class Groups(eqx.Module):
    """A small group should not cost what the largest does, so groups lie on shelves by size."""

    shelves: tuple[Shelf, ...]
    shelf_of: Int[Array, " group"]
    place_of: Int[Array, " group"]

    def best(self, group: Array, grammar: Real[Array, " constraint"], key: Key) -> Int[Array, ""]:
        if len(self.shelves) == 1:
            return self.shelves[0].best(group, grammar, key)
        shelf, place = gather(self.shelf_of, group), gather(self.place_of, group)
        return _on_own_shelf(self.shelves, shelf, place, grammar, key)


@jax.custom_batching.custom_vmap
def _on_own_shelf(shelves: tuple[Shelf, ...], shelf: Array, *question: Array) -> Array:
    return lax.switch(shelf, [functools.partial(Shelf.best, each) for each in shelves], *question)


@_on_own_shelf.def_vmap
def _shelf_by_shelf(
    learners: int, _: object, shelves: tuple[Shelf, ...], shelf: Array, *question: Array
) -> tuple[Array, bool]:
    """A vmapped switch would take every learner to every shelf. This sorts them first."""
    lanes = max(1, learners // _BLOCKS_PER_SHELF)

    def visit(own: Shelf, chosen: Array, count: Array, start: Array, rows: Array) -> Array:
        some = read(chosen, start, lanes)
        found = jax.vmap(own.best)(*apart([gather(each, some) for each in question]))
        return scatter(rows, some, found, positions(start, lanes) < count)

    rows = jnp.zeros(learners, jnp.int32)
    for number, own in enumerate(shelves):
        chosen, count = chosen_first(shelf == number)
        rows = for_blocks(count, lanes, functools.partial(visit, own, chosen, count), rows)
    return rows, True


def _fewest(
    marks: Int[Array, "candidate slot"], alive: Bool[Array, " candidate"], weights: Array
) -> Bool[Array, " candidate"]:
    """The living candidates with the fewest weighted marks."""
    pooled = (weights * marks).sum(axis=1, dtype=weights.dtype)
    return alive & (pooled == pooled.min(where=alive, initial=jnp.iinfo(pooled.dtype).max))


def _champion(marks: Int[Array, "candidate slot"], grammar: Array) -> Int[Array, " slot"]:
    """The winner's marks. The highest constraint that tells two candidates apart decides."""
    # Shifted to above 0, floats are in the order of their bits. The last bit is free for a side.
    order = lax.bitcast_convert_type(grammar - grammar.min() + 1, jnp.int64) & ~1
    order = apart(order)

    def better(champion: Array, rival: Array) -> tuple[Array, None]:
        sides = jnp.where(rival == champion, jnp.iinfo(jnp.int64).max, order | (rival > champion))
        return jnp.where(sides.min() & 1, champion, rival), None

    return lax.scan(better, marks[0], marks[1:], unroll=8)[0]


def _any_of(alive: Array, key: Key) -> Array:
    """The position of the living candidate whose scrambled number is least."""
    positions = jnp.arange(len(alive), dtype=jnp.uint32)
    mixed = (positions * jnp.uint32(0x9E3779B9) + key.astype(jnp.uint32)) ^ (key >> 32).astype(
        jnp.uint32
    )
    mixed = (mixed ^ mixed >> 16) * jnp.uint32(0x85EBCA6B)
    mixed = (mixed ^ mixed >> 13) * jnp.uint32(0xC2B2AE35)
    low = jnp.uint32((1 << (len(alive) - 1).bit_length()) - 1)
    tickets = ((mixed >> 1) & ~low | positions).astype(jnp.int32)
    return jnp.where(alive, tickets, jnp.iinfo(jnp.int32).max).min() & low.astype(jnp.int32)
