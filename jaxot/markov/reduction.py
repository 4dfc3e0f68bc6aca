"""Cutting a search down to the states that matter, before the host sees it.

In a large chain most states are often *doomed*: they can reach neither a sink nor any success. A
learner there cycles in failure for ever, so each chain's doomed states can be merged into one.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import sparse

from jaxot.base import buffers
from jaxot.base.compiling import kernel
from jaxot.base.device import padded
from jaxot.base.lanes import (
    chosen_first,
    for_blocks,
    gather,
    longer_blocks,
    positions,
    read,
    scatter_max,
    write,
)
from jaxot.markov.edges import EDGE_BYTES, Edges
from jaxot.markov.search import Search

_WORTHWHILE_PAGES = 4


class Reduced(NamedTuple):
    """The kept states are in the search's order. A doomed state for each chain may follow them."""

    matrix: sparse.csr_array
    kept: np.ndarray
    """The search's numbers for the kept states."""
    place: np.ndarray
    """For each state of the search, its row of the matrix."""


def whole(search: Search) -> sparse.csr_array:
    """The transitions among all the states."""
    search.workspace.require(2 * EDGE_BYTES * search.edge_count)
    return _as_matrix(search.fetch_edges(), search.index.count)


def reduced(
    search: Search, succeeds: np.ndarray, chain_of: np.ndarray, *, release: bool = True
) -> Reduced:
    """`succeeds` marks the states with any success. `release` uses up the search's edges."""
    if len(search.pages) < _WORTHWHILE_PAGES:
        return Reduced(whole(search), *[np.arange(len(succeeds))] * 2)
    workspace, device = search.workspace, search.workspace.device
    (kept,) = _reaching(search, succeeds | ~moving(search)).nonzero()
    place = chain_of + np.int32(len(kept))
    place[kept] = np.arange(len(kept))
    places, parts = device.put(padded(place, search.index.capacity)), []
    for edges, length in search.release_pages() if release else search.pages:
        edges, count = _keep(device, edges, places, np.array([length, len(kept)], np.int32))
        parts.append([buffers.fetch(device, each, 0, int(count)) for each in edges])
    workspace.require(2 * EDGE_BYTES * sum(len(origins) for origins, _, _ in parts))
    columns = list(zip(*parts, strict=True))
    del parts
    edges = Edges(*(np.concatenate(columns.pop(0)) for _ in Edges._fields))  # pyright: ignore[reportArgumentType]
    return Reduced(_as_matrix(edges, len(kept) + int(chain_of.max()) + 1), kept, place)


def _as_matrix(edges: Edges, size: int) -> sparse.csr_array:
    cells = edges.origins, edges.successors
    return sparse.coo_array((edges.probabilities, cells), shape=(size, size)).tocsr()


def moving(search: Search) -> np.ndarray:
    """Which states are not sinks."""
    marks = buffers.zeros(search.workspace.device, buffers.shaped(bool, search.index.capacity))
    return _sweep(search, marks, find_moves=True)[1]


def _reaching(search: Search, goals: np.ndarray) -> np.ndarray:
    """Which states can reach one of the goals."""
    marks = search.workspace.device.put(padded(goals, search.index.capacity))
    before = -1
    while (marked := np.count_nonzero(goals)) > before:
        before = marked
        marks, goals = _sweep(search, marks, find_moves=False)
    return goals


def _sweep(search: Search, marks: Array, *, find_moves: bool) -> tuple[Array, np.ndarray]:
    """States were found after their predecessors, mostly, so marks spread fastest from the last."""
    device = search.workspace.device
    search.workspace.pause()
    for edges, length in reversed(search.pages):
        marks = _mark(device, marks, edges, np.int32(length), find_moves=find_moves)
    return marks, buffers.fetch(device, marks, 0, search.index.count)


@kernel(donate=["marks"])
def _mark(marks: Array, page: Edges, length: Array, *, find_moves: bool, lanes: int) -> Array:
    """Mark the origin of each edge that moves, or else of each that leads to a mark."""
    lanes = longer_blocks(lanes, page.origins)

    def mark_block(from_end: Array, marks: Array) -> Array:
        start = (length - 1) // lanes * lanes - from_end
        origins = read(page.origins, start, lanes)
        successors = read(page.successors, start, lanes)
        spreads = origins != successors if find_moves else gather(marks, successors)
        return scatter_max(marks, origins, spreads & (positions(start, lanes) < length))

    return for_blocks(length, lanes, mark_block, marks)


@kernel()
def _keep(page: Edges, place: Array, job: Array, *, lanes: int) -> tuple[Edges, Array]:
    """The page's edges from kept states, renumbered, and how many they are."""
    length, kept_states = job
    lanes = longer_blocks(lanes, page.origins)

    def keep_block(start: Array, carry: tuple[Edges, Array]) -> tuple[Edges, Array]:
        kept, count = carry
        origins, successors, probabilities = (read(x, start, lanes) for x in page)
        origins = gather(place, origins)
        chosen, more = chosen_first((positions(start, lanes) < length) & (origins < kept_states))
        successors = gather(place, gather(successors, chosen))
        new = gather(origins, chosen), successors, gather(probabilities, chosen)
        return Edges(*(write(a, count, b) for a, b in zip(kept, new, strict=True))), count + more

    return for_blocks(length, lanes, keep_block, (Edges(*map(jnp.zeros_like, page)), jnp.int32(0)))
