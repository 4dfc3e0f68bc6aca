"""Cheap random numbers inside kernels: SplitMix64 (Steele, Lea & Flood 2014) on a counter.

A draw is a few integer operations that fuse with the code around them, where `jax.random` would
cost more than the learning step itself. Seeds come from `jax.random`.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, UInt64

_GAMMA = 0x9E3779B97F4A7C15

Key = UInt64[Array, ""]


def derive(key: Key, counter: int | Array) -> Key:
    """The stream's value at `counter`: 64 random bits, and the key of a further stream."""
    mixed = key + (jnp.asarray(counter, jnp.uint64) + 1) * jnp.uint64(_GAMMA)
    mixed = (mixed ^ mixed >> 30) * jnp.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> 27) * jnp.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> 31


def uniform(key: Key) -> Float[Array, ""]:
    return (key >> 11).astype(jnp.int64) * 2.0**-53


def uniforms(key: Key, count: int) -> Float[Array, " count"]:
    return uniform(derive(key, jnp.arange(count)))


def normals(key: Key, count: int) -> Float[Array, " count"]:
    """Standard normal, from 24 bits each: the tails end at 5.4."""
    bits = (derive(key, jnp.arange(count)) >> 40).astype(jnp.int32)
    return jax.lax.erf_inv((2 * bits + 1 - 2**24).astype(jnp.float32) * 2**-24) * 2**0.5
