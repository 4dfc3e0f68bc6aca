"""Update rules: how one comparison changes one hierarchy."""

import abc
from typing import ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from jaxot.kernels.vectors import each, fold
from jaxot.model.ranks import UNRANKED, below_dominators, longest_chain

Ranks = Int[Array, " constraint"]
Fixed = Bool[Array, "constraint constraint"]


class UpdateRule(eqx.Module):
    """A rule for one hierarchy and one comparison, written in JAX.

    Fields that hold arrays or floats are arguments of the kernels, so that a new value compiles
    nothing. Other fields are compiled in.
    """

    stays_in_range: ClassVar[bool] = False
    """Whether new ranks are always whole numbers from 0 to the number of constraints."""

    @abc.abstractmethod
    def __call__(self, ranks: Ranks, preference: Int[Array, " constraint"]) -> Ranks:
        """The new ranks. Only their order counts: the lowest number is the top stratum.

        `preference` is 1 where a constraint prefers the positive candidate, -1 where it prefers
        the negative, and 0 elsewhere. Both may end in padding: idle constraints of rank 255.
        """

    def ignores(self, preferences: np.ndarray) -> np.ndarray:
        """Which of these preference vectors change no hierarchy at all. Saying so saves time."""
        return np.zeros(len(preferences), bool)


class Demotion(UpdateRule):
    """Constraint demotion (Tesar & Smolensky 2000)."""

    stays_in_range: ClassVar[bool] = True

    def __call__(self, ranks: Ranks, preference: Int[Array, " constraint"]) -> Ranks:
        none = jnp.iinfo(ranks.dtype).max
        supporters = each(lambda rank, side: jnp.where(side > 0, rank, none), ranks, preference)
        pivot = fold(jnp.minimum, supporters)

        def demoted(rank: Array, side: Array) -> Array:
            return jnp.where((side < 0) & (rank <= pivot) & (pivot < none), pivot + 1, rank)

        return each(demoted, ranks, preference)

    def ignores(self, preferences: np.ndarray) -> np.ndarray:
        return (preferences.max(axis=1) <= 0) | (preferences.min(axis=1) >= 0)


def update(
    rule: UpdateRule, ranks: Ranks, preference: Int[Array, " constraint"], fixed: Fixed | None
) -> Ranks:
    """One hierarchy after one comparison: legal, and without empty strata. Padding becomes 0."""
    real = each(lambda rank: rank != UNRANKED, ranks)
    changed = rule(ranks, preference)
    if not rule.stays_in_range:
        # Counting the constraints above keeps the order of any numbers, and brings them in range.
        changed = ((changed[:, None] > changed) & real).sum(axis=1)
    return _close_gaps(repair(changed.astype(jnp.int32), fixed), real)


def repair(ranks: Ranks, fixed: Fixed | None) -> Ranks:
    """The ranks with every constraint below all its fixed dominators."""
    if fixed is None:
        return ranks
    return jax.lax.fori_loop(
        0, longest_chain(fixed), lambda _, ranks: below_dominators(ranks, fixed), ranks
    )


def _close_gaps(ranks: Ranks, real: Bool[Array, " constraint"]) -> Ranks:
    """A new rank counts the occupied ranks above the old, which is below twice the width."""
    words = [_occupied_above(ranks, real, first) for first in range(0, 2 * len(ranks), 32)]
    return each(lambda real, *counts: jnp.where(real, sum(counts), 0), real, *words)


def _occupied_above(ranks: Ranks, real: Bool[Array, " constraint"], first: int) -> Ranks:
    """The same count among the 32 ranks from `first` on, each of which is one bit of a word."""

    def bit(rank: Array) -> Array:
        # A shift by 32 or more gives 0, and so does a negative one.
        return jnp.uint32(1) << (rank - first).astype(jnp.uint32)

    bits = each(lambda rank, real: jnp.where(real, bit(rank), 0), ranks, real)
    occupied = fold(jnp.bitwise_or, bits)

    def count(rank: Array) -> Array:
        higher = occupied & (bit(jnp.maximum(rank, first)) - 1)
        return jax.lax.population_count(higher).astype(jnp.int32)

    return each(count, ranks)
