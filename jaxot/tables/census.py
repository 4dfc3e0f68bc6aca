"""Where all legal rankings end in a survivor graph, found without listing them.

Rankings are built from the top. Two beginnings that reach the same node, with the same constraints
left to rank, have the same endings, so they are merged and counted together.
"""

import collections
import math
from typing import NamedTuple

import numpy as np

from jaxot.base.arrays import spans
from jaxot.model.ranks import pack, unpack
from jaxot.tables.narrowing import StratumIndex
from jaxot.tables.survivors import SurvivorGraph

MAX_POOLED_STEPS = 1_000_000


class Census(NamedTuple):
    nodes: np.ndarray
    counts: np.ndarray
    """Python integers, since n! soon outgrows 64 bits."""
    examples: np.ndarray
    """[node, constraint]: the rank vector of one ranking that ends there."""


class _Beginnings(NamedTuple):
    nodes: np.ndarray
    left: np.ndarray
    """[beginning, constraint]: which are still to be ranked."""
    counts: np.ndarray
    heights: np.ndarray
    """[beginning, constraint]: greater for those ranked earlier, and 0 for the others."""

    def at(self, chosen: np.ndarray | slice) -> "_Beginnings":
        return _Beginnings(*(each[chosen] for each in self))


def census(graph: SurvivorGraph, beam: int | None = None) -> Census:
    """With a `beam`, only so many beginnings go on at each stage, and the counts are void."""
    size, workspace = graph.constraints, graph.contests.workspace
    factorials = np.array([math.factorial(k) for k in range(size + 1)], object)
    by_length: dict[int, list[_Beginnings]] = collections.defaultdict(list)

    def enqueue(beginnings: _Beginnings) -> None:
        beginnings = beginnings.at(beginnings.nodes != graph.abandoned)
        relevant = _relevant(graph, beginnings.nodes, beginnings.left)
        lengths = relevant.sum(axis=1)
        # The other constraints can go anywhere among those that are left.
        ways = factorials[beginnings.left.sum(axis=1)] // factorials[lengths]
        beginnings = beginnings._replace(left=relevant, counts=beginnings.counts * ways)
        for length in set(lengths.tolist()):
            by_length[length].append(beginnings.at(lengths == length))

    nothing_ranked = np.ones((1, size), bool), np.ones(1, object), np.zeros((1, size), np.uint8)
    enqueue(_Beginnings(graph.roots[:1], *nothing_ranked))
    seen = 0
    while by_length:
        length = max(by_length)
        beginnings = _merged(by_length.pop(length)).at(slice(beam))
        if length == 0:
            ranks = np.argsort(np.argsort(-beginnings.heights.astype(int), kind="stable"))
            return Census(beginnings.nodes, beginnings.counts, ranks.astype(np.uint8))
        seen += len(beginnings.nodes)
        graph.check_size(more=seen * 8 * size)
        workspace.pause(f"{seen:,} partial rankings counted")
        choices = pack(_undominated(graph, beginnings.left))
        parents, constraints, nodes = graph.branch(beginnings.nodes, choices)
        longer = beginnings.at(parents)._replace(nodes=nodes)
        each = np.arange(len(parents))
        longer.left[each, constraints], longer.heights[each, constraints] = False, length
        enqueue(longer)
    return Census(np.zeros(0, np.int32), np.zeros(0, object), np.zeros((0, size), np.uint8))


def pooled_endings(graph: SurvivorGraph) -> np.ndarray | None:
    """The nodes at which legal hierarchies end with strata pooled; None if they are too many."""
    seen, endings = StratumIndex(graph.active.array.shape[1]), []
    nodes = graph.roots[:1]
    left = np.ones((1, graph.constraints), bool)
    steps = 0.0
    while len(nodes):
        known = len(seen)
        seen.add_pairs(nodes, pack(_relevant(graph, nodes, left)))
        nodes, masks = seen.pairs(slice(known, None))
        left = unpack(masks, graph.constraints)
        endings.append(nodes[~left.any(axis=1)])
        choices = _undominated(graph, left) & (nodes != graph.abandoned)[:, None]
        if (steps := steps + (2.0 ** choices.sum(axis=1)).sum()) > MAX_POOLED_STEPS:
            return None
        parents, strata = _subsets(choices)
        nodes = graph.narrow(nodes[parents], pack(strata))
        left = left[parents] & ~strata
    return np.unique(np.concatenate(endings))


def _relevant(graph: SurvivorGraph, nodes: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Of those left, the constraints that can narrow the node, or are in a fixed ranking."""
    relevant = unpack(graph.active.array[nodes], graph.constraints)
    fixed = graph.contests.system.fixed
    if fixed.any():
        relevant = relevant | (left @ (fixed | fixed.T).astype(np.float32) > 0)
    return left & relevant


def _undominated(graph: SurvivorGraph, left: np.ndarray) -> np.ndarray:
    fixed = graph.contests.system.fixed
    return left & (left @ fixed.astype(np.float32) == 0) if fixed.any() else left


def _merged(parts: list[_Beginnings]) -> _Beginnings:
    beginnings = _Beginnings(*map(np.concatenate, zip(*parts, strict=True)))
    masks = pack(beginnings.left)
    numbers = StratumIndex(masks.shape[1]).add_pairs(beginnings.nodes, masks)
    _, first = np.unique(numbers, return_index=True)
    totals = np.zeros(len(first), object)
    np.add.at(totals, numbers, beginnings.counts)
    return beginnings.at(first)._replace(counts=totals)


def _subsets(sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each set's position, repeated for each of its subsets but the empty one, and those."""
    counts = (1 << sets.sum(axis=1)) - 1
    parents = np.arange(len(sets)).repeat(counts)
    patterns = spans(np.ones_like(counts), counts)
    bit_of_member = np.maximum(sets.cumsum(axis=1) - 1, 0).astype(np.int32)[parents]
    return parents, sets[parents] & (patterns.astype(np.int32)[:, None] >> bit_of_member & 1 == 1)
