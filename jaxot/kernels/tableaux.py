"""Tableaux and parses as dense tensors, for kernels that evaluate one grammar on one token.

A grammar becomes place values, under which one mark outweighs all marks in lower strata. The winner
is then the candidate with the least weighted sum.
"""

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, Real

from jaxot.base.lanes import gather
from jaxot.kernels.chance import Key, uniform

WORD_BITS = 31
"""Where strata may start in a 64-bit score. The last one's pooled marks take up to 31 more."""


class Groups(eqx.Module):
    """Groups of competing rows, padded to one width."""

    marks: Int[Array, "group constraint candidate"]
    rows: Int[Array, "group candidate"]
    sizes: Int[Array, " group"]
    bits: Int[Array, " constraint"]
    """Enough for each constraint's marks."""
    total_bits: int = eqx.field(static=True)
    """Rounded up to 31, 62, or whole words."""

    def best(self, group: Array, grammar: Real[Array, " constraint"], key: Key) -> Int[Array, ""]:
        """A winning row, ties being split evenly. In `grammar`, lower numbers dominate."""
        marks = gather(self.marks, group).T
        alive = jnp.arange(len(marks), dtype=jnp.int32) < gather(self.sizes, group)
        if len(marks) == 1:
            return gather(self.rows[:, 0], group)
        for weights in self._place_values(grammar):
            alive = fewest(marks, alive, weights)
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


def fewest(
    marks: Int[Array, "candidate constraint"],
    alive: Bool[Array, " candidate"],
    weights: Int[Array, " constraint"],
) -> Bool[Array, " candidate"]:
    """The living candidates with the fewest weighted marks."""
    pooled = (weights * marks).sum(axis=1, dtype=weights.dtype)
    return alive & (pooled == pooled.min(where=alive, initial=jnp.iinfo(pooled.dtype).max))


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


class Tables(eqx.Module):
    """All that a sampled learner looks up. A token is the number of its group of parses."""

    tableaux: Groups
    parses: Groups
    marks: Int[Array, "row constraint"]
    input_of: Int[Array, " row"]
    form_of: Int[Array, " row"]
    sources: Int[Array, "token source"]
    """The inputs that have a parse of each token, and one such row of each."""
    source_counts: Int[Array, " token"]

    def parse(self, token: Array, grammar: Array, key: Key) -> Array:
        return self.parses.best(token, grammar, key)

    def produce(self, row: Array, grammar: Array, key: Key) -> Array:
        """A winner for the input of `row`."""
        return self.tableaux.best(gather(self.input_of, row), grammar, key)

    def any_source(self, token: Array, key: Key) -> Array:
        """A parse of the token in a random one of the inputs that have any."""
        source = (uniform(key) * gather(self.source_counts, token)).astype(jnp.int32)
        return gather(gather(self.sources, token), source)

    def sound_alike(self, first: Array, second: Array) -> Array:
        return gather(self.form_of, first) == gather(self.form_of, second)

    def preference(self, positive: Array, negative: Array) -> Array:
        return jnp.sign(gather(self.marks, negative) - gather(self.marks, positive)).astype(
            jnp.int32
        )
