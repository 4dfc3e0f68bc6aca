"""Listing the hierarchies that respect a partial order."""

from typing import NamedTuple

import numpy as np

from jaxot.base.arrays import blocks, bounds_of, spans
from jaxot.base.errors import TooLargeError
from jaxot.model.ranks import UNRANKED

MAX_MEMBERS = 8_000_000


class Order(NamedTuple):
    """The hierarchies with `above[i, j]` wherever it is set; total ones, or with few strata."""

    above: np.ndarray
    total: bool = False
    max_strata: int = UNRANKED

    def __and__(self, other: "Order") -> "Order":
        limit = min(self.max_strata, other.max_strata)
        return Order(transitive(self.above | other.above), self.total or other.total, limit)


def transitive(above: np.ndarray) -> np.ndarray:
    for middle in range(len(above)):
        above = above | (above[:, [middle]] & above[middle])
    return above


def hierarchies(order: Order, most: int = MAX_MEMBERS) -> np.ndarray:
    """All rank vectors that an order allows, by inserting each constraint in turn.

    A hierarchy of k strata has 2k + 1 slots for the next constraint. From the top, slot 2s opens a
    new stratum above stratum s, and slot 2s + 1 joins stratum s.
    """
    ranks = np.zeros((0, 1), np.uint8)  # [constraint, hierarchy]
    if order.above.diagonal().any():
        return np.zeros((0, len(order.above)), np.uint8)
    for new in range(len(order.above)):
        first, stride, counts = _slots(order, ranks, new)
        if counts.sum() > most:
            reason = "can be listed" if most == MAX_MEMBERS else "fit in --max-memory"
            raise TooLargeError(
                f"This initial set has over {most:,} hierarchies, the most that {reason}. Start "
                "from monostratal, bistratal or hierarchies of your own."
            )
        ranks = _inserted(ranks, first, stride, counts)
    return ranks.T


def _inserted(
    ranks: np.ndarray, first: np.ndarray, stride: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Each hierarchy once for each of its slots, with one more constraint there."""
    longer = np.empty((len(ranks) + 1, counts.sum()), np.uint8)
    bounds = bounds_of(counts)
    for block in blocks(len(counts), 1 << 14):
        own, start = counts[block], bounds[block.start]
        slots = first[block].repeat(own) + stride[block].repeat(own) * spans(0 * own, own)
        stratum, opens = (slots // 2).astype(np.uint8), slots % 2 == 0
        earlier = ranks[:, block].repeat(own, axis=1)
        longer[:-1, start : start + len(slots)] = earlier + (opens & (earlier >= stratum))
        longer[-1, start : start + len(slots)] = stratum
    return longer


def _slots(order: Order, ranks: np.ndarray, new: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each hierarchy, the first slot allowed, the distance between such slots, and how many."""
    ranks = ranks.astype(np.int16)
    strata = ranks.max(axis=0, initial=-1) + 1
    lowest_above = ranks[order.above[:new, new]].max(axis=0, initial=-1)
    highest_below = ranks[order.above[new, :new]].min(axis=0, initial=UNRANKED)
    may_join, may_open = not order.total, strata < order.max_strata
    first = 2 * (lowest_above + 1) + ~may_open
    last = 2 * np.minimum(highest_below, strata)
    stride = np.where(may_join & may_open, 1, 2)
    counts = np.maximum((last - first).astype(np.int64) // stride + 1, 0)
    return first, stride, np.where(may_join | may_open, counts, 0)
