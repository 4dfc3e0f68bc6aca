"""The array work behind an atlas's searches."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from jaxot.base.arrays import blocks, bounds_of, spans
from jaxot.base.errors import JaxotError
from jaxot.base.index import KeyIndex
from jaxot.model.initial import InitialSet, Mixture
from jaxot.model.membership import WORD, Membership
from jaxot.model.system import System


class Scorer:
    """Averages `success`, [target, hierarchy], over many sets at once.

    Hierarchies with the same values are gathered into words of bits, so that a set is a count for
    each word, and all averages are one small matrix product.
    """

    def __init__(self, ranks: np.ndarray, success: np.ndarray) -> None:
        order = np.argsort(np.random.default_rng(0).random(len(success)) @ success)
        differs = np.arange(len(order)) == 0
        for values in success:
            values = values.take(order)
            differs[1:] |= values[1:] != values[:-1]
        (firsts,) = differs.nonzero()
        sizes = np.diff(firsts, append=len(order))
        words = -(-sizes // WORD)
        layout = np.full(words.sum() * WORD, -1, np.int32)
        layout[spans(bounds_of(words)[:-1] * WORD, sizes)] = order
        self._states = Membership(ranks, layout)
        self._values = success.take(order[firsts].repeat(words), axis=1).T

    def scores(self, system: System, mixtures: Sequence[Mixture], *, complete: bool) -> np.ndarray:
        """[mixture, target]. Unless the hierarchies are `complete`, sets must lie among them."""
        parts = [(m, *part) for m, mixture in enumerate(mixtures) for part in mixture.parts]
        scores = np.zeros((len(mixtures), self._values.shape[1]))
        for block in blocks(len(parts), (1 << 22) // len(self._values)):
            owners, sets, shares = zip(*parts[block], strict=True)
            counts = np.array(
                [np.bitwise_count(s.holds(system, self._states)) for s in sets], float
            )
            sizes = counts.sum(axis=1)
            for initial, size in zip(sets, sizes, strict=True):
                check_size(system, initial, int(size), complete=complete)
            np.add.at(scores, list(owners), counts @ self._values * (shares / sizes)[:, None])
        return scores.clip(0, 1)


def check_size(system: System, initial: InitialSet, found: int, *, complete: bool) -> None:
    if complete and found == 0:
        raise JaxotError(f"{initial} is empty: no legal hierarchy of {system.name} is in it.")
    if not complete and found < (size := len(initial.members(system))):
        raise JaxotError(
            f"The atlas has only {found:,} of the {size:,} hierarchies of {initial}. Intersect "
            "that set with the atlas's own, or make an atlas of all hierarchies."
        )


def leaders(merit: np.ndarray, mean: np.ndarray, top: int) -> np.ndarray:
    """The first `top` positions, by merit and then by mean. Few of the many are sorted."""
    at_least = np.bincount(merit)[::-1].cumsum()
    (near,) = (merit >= len(at_least) - 1 - np.searchsorted(at_least, top)).nonzero()
    # Rounding lets true ties go by position, whatever the order of the sums was.
    order = (merit[near].astype(np.int64) << 33) + (mean[near] * 2**32).round().astype(np.int64)
    top = min(top, len(order))
    last = np.partition(order, -top)[-top]
    leading = np.append(np.flatnonzero(order > last), np.flatnonzero(order == last)[:top])
    return near[leading[np.argsort(-order[leading], kind="stable")][:top]]


def smallest_cover(learns: np.ndarray, targets: int, seconds: float) -> tuple[list[int], bool]:
    """Few hierarchies that learn all that any does, and whether they are provably fewest.

    `learns` is [hierarchy, byte], with a bit for each target.
    """
    from scipy.optimize import LinearConstraint, milp

    candidates = _maximal_patterns(learns)
    has = np.unpackbits(learns[candidates], axis=1, count=targets, bitorder="little").view(bool)
    has = has[:, has.any(axis=0)]
    greedy, left = [], np.ones(has.shape[1], bool)
    while left.any():
        greedy.append(has[:, left].sum(axis=1).argmax())
        left &= ~has[greedy[-1]]
    # If one hierarchy were enough, the greedy choice would have found it.
    if len(greedy) <= 2:
        return candidates[greedy].tolist(), True
    ones = np.ones(len(has))
    each_once = LinearConstraint(sparse.csr_array(has.T, dtype=float), lb=1)
    options = {"time_limit": seconds, "mip_rel_gap": 0}
    solution = milp(ones, integrality=ones, bounds=(0, 1), constraints=each_once, options=options)
    chosen = (
        greedy if solution.x is None else min(greedy, np.flatnonzero(solution.x > 0.5), key=len)
    )
    return candidates[chosen].tolist(), solution.status == 0


def _maximal_patterns(learns: np.ndarray) -> np.ndarray:
    """The first hierarchy of each pattern, but for patterns that are part of another."""
    index = KeyIndex(np.uint8, learns.shape[1])
    first = np.zeros(len(learns), np.int32)
    for block in list(blocks(len(learns), 1 << 20))[::-1]:
        first[index.add(learns[block])[::-1]] = np.arange(*block.indices(len(learns)))[::-1]
    patterns, kept = index.keys, []
    waiting = np.argsort(-np.bitwise_count(patterns).sum(axis=1, dtype=int), kind="stable")
    while len(waiting) and len(kept) < 2000:
        kept.append(waiting[0])
        waiting = waiting[(patterns[waiting] & ~patterns[waiting[0]]).any(axis=1)]
    return first[np.append(kept, waiting)]


def pair_effects(ranks: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[i, j]: the mean of `values` where i >> j less that where j >> i, and how often i >> j."""
    size = ranks.shape[1]
    totals, counts = np.zeros((size, size)), np.zeros((size, size), int)
    for block in blocks(len(ranks), (1 << 19) // size):
        columns = np.ascontiguousarray(ranks[block].T)
        for higher, column in enumerate(columns):
            above = column < columns
            totals[higher] += above @ values[block]
            counts[higher] += [np.count_nonzero(each) for each in above]
    means = np.divide(totals, counts, np.full(totals.shape, np.nan), where=counts > 0)
    return means - means.T, counts
