"""A state as a key of the search's hash table: a rank vector, and the target that is heard."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, UInt32, UInt64

from jaxot.kernels.vectors import fields, halves, joined, packed
from jaxot.markov.search import CHAIN_SHIFT


@jax.tree_util.register_static
@dataclass(frozen=True)
class Layout:
    """Ranks fill a key from its low end, and the target's number is its top 16 bits.

    Rank vectors are padded with zeros to one of a few widths, so that systems of similar size
    share compiled kernels.
    """

    width: int

    @classmethod
    def of(cls, constraints: int) -> "Layout":
        return cls(next(w for w in (8, 12, 16, 32, 64, 96, 128, 160) if w >= constraints))

    @property
    def bits(self) -> int:
        return 4 if self.width <= 16 else 8

    @property
    def words(self) -> int:
        return -(-(self.width * self.bits + 16) // 64)

    def ranks(self, key: UInt64[Array, " word"]) -> UInt32[Array, " constraint"]:
        return fields(halves(key), self.width, self.bits)

    def target(self, key: UInt64[Array, " word"]) -> UInt32[Array, ""]:
        return (key[-1] >> CHAIN_SHIFT).astype(jnp.uint32)

    def key(self, ranks: Array, target: Array) -> UInt64[Array, " word"]:
        words = joined(packed(ranks, self.bits))
        words = jnp.pad(words, (0, self.words - len(words)))
        is_last = np.arange(self.words) == self.words - 1
        return words | jnp.where(is_last, target.astype(jnp.uint64) << CHAIN_SHIFT, 0)

    def encode(self, ranks: np.ndarray, targets: np.ndarray | int = 0) -> np.ndarray:
        """`key`, for many states on the host."""
        content = np.zeros((len(ranks), 64 * self.words // self.bits), np.uint8)
        content[:, : ranks.shape[1]] = ranks
        if self.bits == 4:
            content = content[:, ::2] | content[:, 1::2] << 4
        keys = content.view(np.uint64)
        keys[:, -1] |= np.asarray(targets, np.uint64) << CHAIN_SHIFT
        return keys

    def decode(self, keys: np.ndarray, constraints: int) -> np.ndarray:
        """`ranks`, for many states on the host and without the padding."""
        content = keys.view(np.uint8)
        if self.bits == 4:
            content = np.stack([content & 15, content >> 4], axis=2)
            content = content.reshape(len(keys), 16 * keys.shape[1])
        return np.ascontiguousarray(content[:, :constraints])
