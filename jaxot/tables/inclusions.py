"""Which languages of a typology lie within which: the ground of the subset problem."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from jaxot.base.arrays import blocks, bounds_of, csr, entries
from jaxot.tables.languages import Languages, as_strings

_BLOCK_CELLS = 1 << 21


def contained(languages: Languages) -> Iterator[np.ndarray]:
    """For each language, the positions of the others whose extension is part or all of its own."""
    forms, width = _extensions(languages), len(languages.system.parses)
    # Languages with one extension are compared as one group.
    _, examples, group_of = np.unique(as_strings(forms), return_index=True, return_inverse=True)
    members, bounds = np.argsort(group_of), bounds_of(np.bincount(group_of))
    sizes = np.count_nonzero(forms, axis=1)
    (smaller,) = (sizes[examples] < sizes.max()).nonzero()
    in_smaller = _as_matrix(forms[examples[smaller]], width)
    for block in blocks(len(forms), _BLOCK_CELLS // max(len(smaller), width)):
        shared = (in_smaller @ _as_matrix(forms[block], width).toarray().T).T
        is_proper_subset = (shared == sizes[examples[smaller]]) & (shared < sizes[block, None])
        for position, subsets in enumerate(is_proper_subset, block.start):
            inside = members[entries(bounds, np.append(smaller[subsets], group_of[position]))[0]]
            yield np.sort(inside[inside != position])


def _extensions(languages: Languages) -> np.ndarray:
    """[language, slot]: zeros, followed by its distinct forms' numbers plus 1, in order."""
    form_of = np.append([0], languages.system.form_of + 1).astype(languages.winners.dtype)
    forms = form_of[languages.winners]
    forms.sort(axis=1)
    forms[:, 1:][forms[:, 1:] == forms[:, :-1]] = 0
    forms.sort(axis=1)
    return forms


def _as_matrix(forms: np.ndarray, width: int) -> sparse.csr_array:
    columns, counts = forms[forms > 0] - 1, np.count_nonzero(forms, axis=1)
    return csr(bounds_of(counts), columns, np.ones(len(columns), np.float32), width)
