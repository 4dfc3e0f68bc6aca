"""All hierarchies on the device, in tiles of those that make the same comparisons."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import sparse

from jaxot.base.arrays import blocks, bounds_of, spans
from jaxot.base.compiling import kernel
from jaxot.base.device import padded
from jaxot.base.index import KeyIndex
from jaxot.base.lanes import apart, for_blocks, gather, read, write
from jaxot.base.workspace import Workspace
from jaxot.kernels.numbering import number_of
from jaxot.kernels.states import Layout
from jaxot.kernels.step import Step
from jaxot.markov.queue import Queue
from jaxot.markov.sweeps import Moves, Sweeps, moves_per_block
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.states import Spans, StateTable
from jaxot.tables.survivors import SurvivorGraph

_NO_STATE = np.uint64(2**64 - 1)


def classify(
    graph: SurvivorGraph, ranks: np.ndarray, *, refined: bool
) -> tuple[np.ndarray, sparse.csr_array]:
    """Each hierarchy's class, and [class, node]: where its evaluation ends."""
    workspace, layout = graph.contests.workspace, Layout.of(graph.constraints)
    behaviours = behaviours_of(graph, refined=refined)
    found = KeyIndex(np.int32, 1)
    table, queue = StateTable(behaviours), Queue(workspace.device, layout.words)

    def number(classes: np.ndarray, _: np.ndarray) -> Spans:
        return Spans(found.add(classes[:, None]), np.ones_like(classes))

    class_of = np.empty(len(ranks), np.int32)
    for block in blocks(len(ranks), queue.device.page):
        workspace.pause(f"{block.start:,} hierarchies sorted")
        keys = layout.encode(ranks[block])
        page = queue.device.put(padded(keys, queue.device.page))
        class_of[block] = table.starts(queue, page, len(keys), number)
    return class_of.astype(np.min_scalar_type(len(found))), behaviours.outcomes(found.keys[:, 0])


class Tiling:
    """The hierarchies sorted by class, each class filling whole tiles.

    `ranks` has every hierarchy, in the order of their numbers.
    """

    def __init__(self, workspace: Workspace, ranks: np.ndarray, class_of: np.ndarray) -> None:
        self._device = workspace.device
        self._constraints = ranks.shape[1]
        sizes = np.bincount(class_of)
        # Wide tiles are faster, but each class leaves half a tile empty.
        width = next(w for w in (128, 16, 1) if w == 1 or 2 * w * len(sizes) <= len(ranks))
        self._tiles = -(-sizes // width)
        count = int(self._tiles.sum()) + 1
        grain = 1 << max(0, count.bit_length() - 4)
        self.shape = -(-count // grain) * grain, width

        self.positions = np.empty(len(ranks), np.int32)
        """Each hierarchy's place among the flattened tiles."""
        first = bounds_of(self._tiles)[:-1] * width
        self.positions[np.argsort(class_of, kind="stable")] = spans(first, sizes)
        keys = self.tiled(Layout.of(self._constraints).encode(ranks)[:, 0], _NO_STATE)
        self._keys, self._positions = self._device.put((keys, self.positions))

    def tiled(self, values: np.ndarray, padding: int | np.integer) -> np.ndarray:
        tiles = np.full(self.shape[0] * self.shape[1], padding, values.dtype)
        tiles[self.positions] = values
        return tiles.reshape(self.shape)

    def untiled(self, values: Array) -> np.ndarray:
        return np.asarray(take(self._device, values, self._positions))

    def sweeps(self, workspace: Workspace, step: Step, lengths: np.ndarray) -> Sweeps:
        """The chain in which each class makes the next `lengths` of the step's comparisons."""
        per_tile = lengths.repeat(self._tiles)
        entries = spans(bounds_of(lengths)[:-1].repeat(self._tiles), per_tile).astype(np.int32)
        tiles = np.arange(len(per_tile), dtype=np.int32).repeat(per_tile)
        least = max(moves_per_block(self._device.lanes, self.shape[1]), 4 * self.shape[0])
        capacity = 1 << (max(least, len(tiles)) - 1).bit_length()
        workspace.require(on_host=20 * capacity, on_device=capacity * (20 + 4 * self.shape[1]))
        job = padded(tiles, capacity), padded(entries, capacity), np.int32(len(tiles))
        moves = _moves(
            self._device, step, self._keys, self._positions, *job, size=self._constraints
        )
        return Sweeps.of(workspace, moves, self.shape[0])


@kernel()
def take(table: Array, positions: Array) -> Array:
    return gather(table.ravel(), positions)


@kernel()
def _moves(
    step: Step,
    keys: Array,
    positions: Array,
    tiles: Array,
    entries: Array,
    count: Array,
    *,
    size: int,
    lanes: int,
) -> Moves:
    """Take each tile's states through the step for its entry, and find their successors' places."""
    width, length = keys.shape[1], moves_per_block(lanes, keys.shape[1])

    def fill_block(start: Array, moves: Moves) -> Moves:
        own = gather(keys, read(tiles, start, length)).reshape(-1, 1)
        after, probability = jax.vmap(step)(own, read(entries, start, length).repeat(width))
        numbers = apart(jax.vmap(lambda key: number_of(step.layout.ranks(key)[:size]))(after))
        moved = ((after != own) & (own != _NO_STATE))[:, 0]
        successors = jnp.where(
            moved, gather(positions, jnp.where(moved, numbers, 0)), keys.size - 1
        )
        probability = jnp.where(start + jnp.arange(length) < count, probability[::width], 0)
        return moves._replace(
            probabilities=write(moves.probabilities, start, probability),
            successors=write(moves.successors, start, successors.reshape(length, width)),
        )

    empty = Moves(tiles, jnp.zeros(len(tiles)), jnp.zeros((len(tiles), width), jnp.int32), count)
    return for_blocks(count, length, fill_block, empty)
