"""A perfect index of all hierarchies of n constraints.

Constraints are inserted one by one. With k strata so far, the next opens one of k + 1 gaps or joins
one of the k strata; choices are numbered from the top, gap first. That is the order in which
`model.enumeration` lists them.
"""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

MAX_NUMBERED = 11
"""The 1,622,632,573 hierarchies of 11 constraints are the last that 32 bits can number."""


@functools.cache
def completions(left: int, strata: int = 0) -> int:
    """The ways to insert `left` more constraints; with no strata, the number of hierarchies."""
    if left == 0:
        return 1
    return strata * completions(left - 1, strata) + (strata + 1) * completions(left - 1, strata + 1)


def _place_values(size: int, placed: int, strata: Array) -> tuple[Array, Array]:
    """How many hierarchies follow from joining a stratum, and from opening one."""
    join = opening = jnp.int32(0)
    # A chain of selects stays in vector registers, where a table look-up would not.
    for count in range(placed + 1):
        join = jnp.where(strata == count, completions(size - placed - 1, count), join)
        opening = jnp.where(strata == count, completions(size - placed - 1, count + 1), opening)
    return join, opening


def number_of(ranks: Int[Array, " constraint"]) -> Int[Array, ""]:
    used = number = jnp.int32(0)
    for placed in range(ranks.size):
        bit = 1 << ranks[placed].astype(jnp.int32)
        join, opening = _place_values(ranks.size, placed, jax.lax.population_count(used))
        higher = jax.lax.population_count(used & (bit - 1))
        number += higher * (join + opening) + jnp.where(used & bit, opening, 0)
        used |= bit
    return number
