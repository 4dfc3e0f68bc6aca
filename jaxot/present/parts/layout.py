"""Laying a directed graph out in layers, with few crossings (the method of Sugiyama et al.)."""

import graphlib
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

_BEND = 9


class Layout(NamedTuple):
    """Points are the nodes, followed by the bends of the arrows."""

    x: np.ndarray
    layer: np.ndarray
    routes: list[list[int]]
    """For each arrow, its points from tail to head."""


def lay_out(
    widths: Sequence[float], arrows: Sequence[tuple[int, int]], labels: Sequence[float]
) -> Layout:
    """Nodes get the even layers. An arrow bends in each layer it crosses, first at its label."""
    layer = _layers(len(widths), arrows)
    widths, routes = list(widths), []
    for (tail, head), label in zip(arrows, labels, strict=True):
        direction = 1 if layer[head] > layer[tail] else -1
        crossed = range(layer[tail] + direction, layer[head], direction)
        routes.append([tail, *range(len(layer), len(layer) + len(crossed)), head])
        layer += crossed
        widths += [label] + [_BEND] * (len(crossed) - 1)
    neighbours: list[list[int]] = [[] for _ in layer]
    for a, b in itertools.chain.from_iterable(map(itertools.pairwise, routes)):
        neighbours[a].append(b)
        neighbours[b].append(a)
    rows = _order(layer, neighbours)
    return Layout(_place(rows, np.array(widths), neighbours), np.array(layer), routes)


def _layers(count: int, arrows: Sequence[tuple[int, int]]) -> list[int]:
    above: dict[int, set[int]] = {node: set() for node in range(count)}
    for tail, head in arrows:
        above[head].add(tail)
    while True:
        try:
            order = list(graphlib.TopologicalSorter(above).static_order())
            break
        except graphlib.CycleError as error:
            # Turn round the arrow that goes furthest back in the order of discovery.
            tail, head = max(itertools.pairwise(error.args[1]), key=lambda a: a[0] - a[1])
            above[head].remove(tail)
            above[tail].add(head)
    layer = [0] * count
    for node in order:
        layer[node] = max((layer[other] + 2 for other in above[node]), default=0)
    return layer


def _order(layer: list[int], neighbours: list[list[int]]) -> list[list[int]]:
    """Sort each layer by its neighbours in the one before, down and up, from several starts."""
    rows = [[p for p, own in enumerate(layer) if own == level] for level in range(max(layer) + 1)]
    place, random = np.zeros(len(layer)), np.random.default_rng(0)
    best, fewest = rows, np.inf
    for sweep in range(min(160, 8 + 40_000 // len(layer))):
        if sweep % 8 == 0:
            place = random.random(len(layer))
        side = -1 if sweep % 2 == 0 else 1
        for row in rows[::-side]:
            for point in row:
                near = [place[n] for n in neighbours[point] if layer[n] == layer[point] + side]
                place[point] = sum(near) / len(near) if near else place[point]
            row.sort(key=place.__getitem__)
            place[row] = (np.arange(len(row)) + 0.5) / len(row)
        crossings = 0
        for row in rows:
            links = [
                (place[p], place[n]) for p in row for n in neighbours[p] if layer[n] > layer[p]
            ]
            top, bottom = np.reshape(links, (-1, 2)).T
            crossings += ((top[:, None] < top) & (bottom[:, None] > bottom)).sum()
        if crossings < fewest:
            best, fewest = [list(row) for row in rows], crossings
    return best


def _place(rows: list[list[int]], widths: np.ndarray, neighbours: list[list[int]]) -> np.ndarray:
    """Pull each point towards its neighbours, as far as order and widths allow."""
    x = np.zeros(len(widths))
    for _ in range(30):
        for row in rows + rows[::-1]:
            packed = widths[row].cumsum() - widths[row] / 2
            wanted = np.array([x[neighbours[p] or [p]].mean() for p in row])
            x[row] = packed + isotonic_regression(wanted - packed).x
    return x
