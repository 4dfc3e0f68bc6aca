"""Merging the states that no question about their labels can tell apart.

States are alike if they have one label, and move to each set of alike states with the same
probability. Constraints that have sunk too low to matter make many such.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import csr
from jaxot.base.index import KeyIndex, RaggedIndex
from jaxot.base.workspace import Workspace

_ULPS = 32
"""Probabilities this close are equal: half of what `ENTRY_ERROR` allows for."""
_BYTES_PER_EDGE = 120


class Lumped(NamedTuple):
    matrix: sparse.csr_array
    lump_of: np.ndarray
    """[state]"""
    examples: np.ndarray
    """[lump]: its first state."""


def lumped(workspace: Workspace, matrix: sparse.csr_array, labels: np.ndarray) -> Lumped:
    """Lumps are split until their members agree. Every row of `matrix` must have an entry."""
    size = len(labels)
    lump_of = KeyIndex(np.int64, 1).add_in_order(labels[:, None])
    while True:
        workspace.require(_BYTES_PER_EDGE * matrix.nnz)
        count = int(lump_of.max()) + 1
        moves = sparse.csr_array(matrix @ csr(np.arange(size + 1), lump_of, np.ones(size), count))
        moves.sort_indices()
        entries = np.column_stack([moves.indices, _numbered(moves.data)]).astype(np.uint64)
        kinds = RaggedIndex(width=2).add(entries, np.diff(moves.indptr))
        finer = KeyIndex(np.int32, 2).add_in_order(np.column_stack([lump_of, kinds]))
        if finer.max() + 1 == count:
            examples = np.unique(lump_of, return_index=True)[1]
            return Lumped(moves[examples], lump_of, examples)
        lump_of = finer


def _numbered(probabilities: np.ndarray) -> np.ndarray:
    """One number for those that differ only by rounding."""
    index = KeyIndex(np.int64, 1)
    places = index.add(probabilities.view(np.int64)[:, None])
    order = np.argsort(index.keys[:, 0])
    # Positive floats have the order of their bits.
    bits = index.keys[order, 0]
    run_starts = np.maximum.accumulate(bits * (np.diff(bits, prepend=0) > _ULPS))
    numbers = np.empty_like(bits)
    numbers[order] = bits - (bits - run_starts) % _ULPS
    return numbers[places]
