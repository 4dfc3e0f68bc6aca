"""Rank vectors, and sets of constraints as bit masks."""

from typing import Any

import numpy as np

UNRANKED = 255
"""Below every real rank."""
NARROW = 16
"""A system with more constraints is *wide*: the orders of one stratum are too many to tabulate."""


def pack(members: np.ndarray) -> np.ndarray:
    """Boolean rows as bit masks: [set, constraint] to [set, word], in words of 32 bits."""
    count, size = members.shape
    padded = np.zeros((count, 32 * mask_words(size)), bool)
    padded[:, :size] = members
    words = np.packbits(padded.ravel(), bitorder="little").view(np.uint32)
    return words.reshape(count, mask_words(size))


def unpack(masks: np.ndarray, constraints: int) -> np.ndarray:
    bits = np.unpackbits(masks.ravel().view(np.uint8), bitorder="little").view(bool)
    return bits.reshape(len(masks), 32 * masks.shape[1])[:, :constraints]


def mask_words(constraints: int) -> int:
    return -(-constraints // 32)


def nonempty(masks: np.ndarray) -> np.ndarray:
    """The positions of the masks that hold a constraint."""
    return np.flatnonzero(masks != 0 if masks.shape[1] == 1 else masks.any(axis=1))


def below_dominators(ranks: Any, fixed: Any) -> Any:
    """Move each constraint that is not below all its fixed dominators to just below them.

    The move may overtake another, so it is made `longest_chain` times. The arrays are NumPy's or
    JAX's, and `fixed[i, j]` says that i dominates j.
    """
    return (fixed * (ranks[:, None] + 1) + ~fixed * ranks).max(axis=0)


def longest_chain(fixed: Any) -> Any:
    """A bound on the links in a chain of fixed rankings: its last has that many dominators."""
    return fixed.sum(axis=0).max()
