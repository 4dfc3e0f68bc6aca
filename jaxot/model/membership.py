"""Which of many hierarchies have a property, one bit for each."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from jaxot.base.arrays import blocks
from jaxot.base.errors import JaxotError
from jaxot.base.index import KeyIndex

WORD = 32


class Membership:
    """Answers are bit arrays over `ranks[layout]`, where -1 in `layout` is never set."""

    def __init__(self, ranks: np.ndarray, layout: np.ndarray | None = None) -> None:
        self._ranks, self._layout = ranks, layout
        self._columns = (
            ranks.T if layout is None else np.ascontiguousarray(ranks.T).take(layout, axis=1)
        )
        self.all = _packed(np.ones(len(ranks), bool) if layout is None else layout >= 0)
        self.above = functools.cache(self._above)

    def _above(self, higher: int, lower: int) -> np.ndarray:
        return _packed(self._columns[higher] < self._columns[lower]) & self.all

    def with_strata(self, least: int, most: int) -> np.ndarray:
        return _packed((self._last >= least - 1) & (self._last < most)) & self.all

    def among(self, members: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self._ranks), bool)
        # Members that are not here get numbers beyond those that are.
        own = self._index.add(members)
        found[own[own < len(found)]] = True
        return self._laid_out(found)

    def satisfying(self, predicate: Callable[[Any], Any]) -> np.ndarray:
        import jax

        found = []
        for block in blocks(len(self._ranks), 1 << 20):
            ranks = self._ranks[block].astype(np.int32)
            try:
                with jax.enable_x64(True), jax.default_device("cpu"):
                    found.append(np.asarray(jax.vmap(predicate)(ranks)))
            except (jax.errors.JAXTypeError, TypeError):
                found.append(np.array(list(map(predicate, ranks))))
        if any(part.ndim != 1 or part.dtype != bool for part in found):
            raise JaxotError("A predicate must give one True or False for a rank vector.")
        return self._laid_out(np.concatenate(found))

    def mask(self, bits: np.ndarray) -> np.ndarray:
        return np.unpackbits(bits.view(np.uint8), count=self._columns.shape[1]).view(bool)

    @functools.cached_property
    def _last(self) -> np.ndarray:
        return self._columns.max(axis=0)

    @functools.cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex.of(self._ranks)

    def _laid_out(self, mask: np.ndarray) -> np.ndarray:
        return _packed(mask if self._layout is None else mask.take(self._layout)) & self.all


def _packed(mask: np.ndarray) -> np.ndarray:
    bits = np.packbits(mask)
    return np.pad(bits, (0, -len(bits) % (WORD // 8))).view(f"u{WORD // 8}")
