"""Update rules: how one comparison changes one hierarchy."""

import abc
from typing import ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from jaxot.base.lanes import apart
from jaxot.kernels.vectors import each, fold
from jaxot.model.ranks import NARROW, UNRANKED, below_dominators, longest_chain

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
    changed = repair(changed.astype(jnp.int32), fixed)
    if len(ranks) > NARROW:
        return _close_many_gaps(changed, real, len(ranks) * (1 if fixed is None else 2))
    return _close_gaps(changed, real)


def repair(ranks: Ranks, fixed: Fixed | None) -> Ranks:
    """The ranks with every constraint below all its fixed dominators."""
    if fixed is None:
        return ranks
    return jax.lax.fori_loop(
        0, longest_chain(fixed), lambda _, ranks: below_dominators(ranks, fixed), ranks
    )


def _close_gaps(ranks: Ranks, real: Bool[Array, " constraint"]) -> Ranks:
    """A new rank counts the occupied ranks above the old. Each is one bit of a word."""
    bits = each(lambda rank, real: jnp.where(real, _bit(rank), 0), ranks, real)
    occupied = fold(jnp.bitwise_or, bits)
    return each(lambda rank, real: jnp.where(real, _count_below(occupied, rank), 0), ranks, real)


def _close_many_gaps(ranks: Ranks, real: Bool[Array, " constraint"], most: int) -> Ranks:
    """The same with several words, for ranks up to `most`."""
    ranks = apart(jnp.where(real, ranks, -1))
    firsts = np.arange(0, most + 1, 32, dtype=np.int32)
    occupied = apart(jnp.bitwise_or.reduce(_bit(ranks - firsts[:, None]), axis=1))
    counts = (
        _count_below(occupied[word], jnp.maximum(ranks - first, 0))
        for word, first in enumerate(firsts)
    )
    return apart(sum(counts, jnp.zeros_like(ranks)))


def _bit(place: Array) -> Array:
    # A shift by 32 or more gives 0, and so does a negative one.
    return jnp.uint32(1) << place.astype(jnp.uint32)


def _count_below(word: Array, place: Array) -> Array:
    return jax.lax.population_count(word & (_bit(place) - 1)).astype(jnp.int32)
