"""What contests and survivor graphs share: numbered items that a stratum narrows into others."""

import abc

import numpy as np

from jaxot.base.arrays import Growing
from jaxot.base.index import KeyIndex
from jaxot.model.ranks import nonempty


class StratumIndex(KeyIndex):
    """Numbers the pairs of an item and a mask of constraints."""

    def __init__(self, mask_words: int) -> None:
        super().__init__(np.uint32, 1 + mask_words)

    def add_pairs(self, items: np.ndarray, masks: np.ndarray) -> np.ndarray:
        keys = np.empty((len(items), 1 + masks.shape[1]), np.uint32)
        keys[:, 0], keys[:, 1:] = items, masks
        return self.add(keys)

    def pairs(self, numbers: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys = self.keys[numbers]
        return keys[:, 0].astype(np.int32), np.ascontiguousarray(keys[:, 1:])


class Narrowing(abc.ABC):
    """Each item is narrowed by each stratum at most once, and the result is remembered."""

    def __init__(self, mask_words: int) -> None:
        self.active = Growing(np.uint32, mask_words)
        """For each item, the constraints that can still narrow it."""
        self._steps = StratumIndex(mask_words)
        self._results = Growing(np.int32)

    def narrow(self, items: np.ndarray, strata: np.ndarray) -> np.ndarray:
        """What each item becomes under its stratum, a bit mask, with marks pooled."""
        strata = strata & self.active.array.take(items, axis=0)
        moving = nonempty(strata)
        items = items.copy()
        if len(moving):
            steps = self._steps.add_pairs(items.take(moving), strata.take(moving, axis=0))
            if len(self._steps) > len(self._results):
                new = self._steps.pairs(slice(len(self._results), None))
                self._results.append(self._compute(*new))
            items[moving] = self._results.array.take(steps)
        return items

    @property
    def nbytes(self) -> int:
        return self._steps.nbytes + self._results.nbytes + self.active.nbytes

    @abc.abstractmethod
    def _compute(self, items: np.ndarray, strata: np.ndarray) -> np.ndarray:
        """`narrow`, for pairs that have not been met before."""
