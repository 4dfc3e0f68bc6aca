"""The sampler's tables: tableaux and parses, padded to dense tensors.

Lengths are rounded up, so that systems of similar size share compiled kernels.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from jaxot.base.device import padded
from jaxot.kernels.groups import WORD_BITS, Groups, Shelf
from jaxot.kernels.tableaux import Tables
from jaxot.model.ranks import NARROW, unpack
from jaxot.tables.comparisons import Token
from jaxot.tables.contests import Contests

_MOST_SHELVES = 3
_CELLS_PER_SHELF = 100
"""A further shelf takes a step as long as so many marks do."""


def dense_tables(contests: Contests, tokens: Sequence[Token], *, has_ties: bool) -> Tables:
    """On the device. `has_ties` says whether a grammar may give two constraints one value."""
    system, rows = contests.system, rounded_up(len(contests.system.labels))
    sources = [list({system.input_of[row]: row for row in token}.values()) for token in tokens]
    widest = max(map(len, sources))
    contests.workspace.require(100 * len(tokens) * widest)
    filled = np.array([own + own[:1] * (widest - len(own)) for own in sources], np.int32)
    counts, padded_tokens = np.array(list(map(len, sources)), np.int32), rounded_up(len(tokens))
    put = contests.workspace.device.put
    return Tables(
        tableaux=_groups(contests, [system.rows(t) for t in range(len(system.inputs))], has_ties),
        parses=_groups(contests, tokens, has_ties),
        marks=put(padded(_narrowest(system.marks), rows)),
        input_of=put(padded(system.input_of.astype(np.int32), rows)),
        form_of=put(padded(system.form_of, rows)),
        sources=put(padded(filled, padded_tokens)),
        source_counts=put(padded(counts, padded_tokens)),
    )


def rounded_up(count: int) -> int:
    return 1 << (count - 1).bit_length()


def mean_cells(groups: Groups) -> int:
    """The marks that it takes to evaluate one of them."""
    cells = np.array([np.prod(shelf.marks.shape[1:]) for shelf in groups.shelves])
    return int(cells[np.asarray(groups.shelf_of)].mean())


def _groups(contests: Contests, groups: Sequence[Sequence[int]], has_ties: bool) -> Groups:
    """Rows that can never win are left out, and in a wide system constraints that do not matter."""
    opened, size = contests.open(groups), len(contests.system.constraints)
    active = unpack(contests.active.array[opened], size) | (size <= NARROW)
    shelf_of = _shelved(contests.rows(opened)[1], active.sum(axis=1))
    place_of, shelves = np.zeros(len(opened), np.int32), []
    for shelf in range(shelf_of.max() + 1):
        (own,) = (shelf_of == shelf).nonzero()
        place_of[own] = np.arange(len(own))
        shelves.append(_shelf(contests, opened[own], active[own], has_ties))
    put, count = contests.workspace.device.put, rounded_up(len(opened))
    # Filled up by repetition, so that `mean_cells` stays about right.
    return Groups(tuple(shelves), put(np.resize(shelf_of, count)), put(np.resize(place_of, count)))


def _shelved(candidates: np.ndarray, constraints: np.ndarray) -> np.ndarray:
    """Each group's shelf. They are cut by size, where that saves most."""

    def cost(shelf_of: np.ndarray) -> float:
        shelves = (shelf_of == each for each in np.unique(shelf_of))
        return sum(
            _CELLS_PER_SHELF + own.mean() * candidates[own].max() * constraints[own].max()
            for own in shelves
        )

    cells = candidates * constraints
    limits = np.unique(np.ceil(np.log2(cells + 1)))
    cuts = (
        each for count in range(_MOST_SHELVES) for each in itertools.combinations(limits, count)
    )
    best = min((np.searchsorted(each, np.log2(cells + 1)) for each in cuts), key=cost)
    return np.unique(best, return_inverse=True)[1].astype(np.int32)


def _shelf(contests: Contests, opened: np.ndarray, active: np.ndarray, has_ties: bool) -> Shelf:
    marks = _narrowest(contests.system.marks)
    rows, sizes = contests.rows(opened)
    count, width = rounded_up(len(sizes)), int(sizes.max())
    width = width if width <= 2 else -(-width // 4) * 4
    contests.workspace.require(4 * count * width * marks[0].nbytes)
    # Short groups are filled up with their first row, which cannot beat itself.
    members = rows[sizes.cumsum() - sizes].astype(np.int32)[:, None].repeat(width, axis=1)
    members[np.arange(width) < sizes[:, None]] = rows
    # Marks that a whole group shares decide nothing, and would only take bits.
    own, constraints = marks[members], None
    own -= own.min(axis=1, keepdims=True)
    slots = -(-int(active.sum(axis=1).max() + 1) // 4) * 4
    if 4 * slots <= 3 * active.shape[1]:
        constraints = np.argsort(-own.max(axis=1), axis=1, kind="stable")[:, :slots]
        own = np.take_along_axis(own, constraints[:, None], axis=2)
    bits = np.array([int(most).bit_length() for most in own.max(axis=(0, 1))], np.int32)
    put = contests.workspace.device.put
    return Shelf(
        marks=put(padded(own, count)),
        constraints=None if constraints is None else put(padded(constraints, count)),
        rows=put(padded(members, count)),
        sizes=put(padded(sizes.astype(np.int32), count)),
        bits=put(bits),
        total_bits=max(1, -(-int(bits.sum()) // WORD_BITS)) * WORD_BITS,
        has_ties=has_ties,
    )


def _narrowest(marks: np.ndarray) -> np.ndarray:
    return marks.astype(np.int8) if marks.max() < 128 else marks
