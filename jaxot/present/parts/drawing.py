"""Drawing a diagram with Matplotlib. Lengths are in points."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from jaxot.base.text import shortened
from jaxot.present.parts.figures import Picture, style
from jaxot.present.parts.graph import FILLS, Arrow, Node
from jaxot.present.parts.layout import lay_out

_FONT, _LINE, _PADDING, _GAP = 7.5, 9.5, 4, 20
_REMARK: dict[str, Any] = {"color": "#204A6E", "style": "italic"}


def draw(nodes: Sequence[Node], arrows: Sequence[Arrow], caption: str) -> Picture:
    texts = [[shortened(line, 70) for line in (*node.lines, *node.remarks)] for node in nodes]
    sizes = np.array(list(map(_size, texts))) + 2 * _PADDING
    labels = [[shortened(line, 40) for line in arrow.label.split("\n")] for arrow in arrows]
    label_sizes = np.reshape(list(map(_size, labels)), (-1, 2))
    x, layer, routes = lay_out(
        list(sizes[:, 0] + 10), [arrow[:2] for arrow in arrows], list(label_sizes[:, 0] + 8)
    )
    spots = np.array([route[1] for route in routes], int)
    heights, widths = np.full(layer.max() + 1, 4.0), np.zeros(len(x))
    np.maximum.at(heights, layer[: len(nodes)], sizes[:, 1])
    np.maximum.at(heights, layer[spots], label_sizes[:, 1] - _LINE / 2)
    widths[: len(nodes)], widths[spots] = sizes[:, 0], label_sizes[:, 0]
    y = -((heights + _GAP).cumsum() - heights / 2)[layer]
    margin = widths / 2 + 15
    left = (x - margin).min()
    right = (x + margin).max()
    bottom = y.min() - heights[-1] / 2 - 8
    with style():
        figure = Picture(figsize=((right - left) / 72, -bottom / 72))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, 0))
        axes.set_axis_off()
        for point, (node, lines, size) in enumerate(zip(nodes, texts, sizes, strict=True)):
            corner = x[point] - size[0] / 2, y[point] - size[1] / 2
            look = {"fc": FILLS[node.kind], "ec": "0.2", "lw": 1.4 if node.kind == "trap" else 0.6}
            axes.add_patch(
                FancyBboxPatch(corner, size[0], size[1], "round,pad=0,rounding_size=3", **look)
            )
            for k, line in enumerate(lines):
                spot = x[point], y[point] + _LINE * ((len(lines) - 1) / 2 - k)
                look = _REMARK if k >= len(node.lines) else {}
                axes.text(*spot, line, ha="center", va="center_baseline", size=_FONT, **look)
        ports = _ports(routes, x, layer, sizes)
        for number, (arrow, route) in enumerate(zip(arrows, routes, strict=True)):
            down = np.sign(y[route[0]] - y[route[-1]])
            corners = [(ports[number, 0], y[route[0]] - down * sizes[route[0], 1] / 2)]
            for point in route:
                reach = down * heights[layer[point]] / 2
                at = ports.get((number, point == route[-1]), 0) if point < len(nodes) else x[point]
                corners += [(at, y[point] + reach), (at, y[point] - reach)]
            end = ports[number, 1], y[route[-1]] + down * sizes[route[-1], 1] / 2
            path = _smooth([corners[0], *corners[2:-1], end])
            look = {
                "ls": (0, (4, 2)) if arrow.dashed else "-",
                "lw": 0.7 * arrow.width,
                "color": "0.25",
            }
            axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=7, **look))
            box = {"fc": "white", "ec": "none", "pad": 0.8}
            spot = x[route[1]], y[route[1]]
            if label := "\n".join(labels[number]):
                axes.text(*spot, label, ha="center", va="center", size=_FONT - 0.5, bbox=box)
        axes.text((left + right) / 2, bottom, caption, ha="center", va="top", size=_FONT)
    return figure


def _size(lines: Sequence[str]) -> tuple[float, float]:
    return max(map(_width, lines)), _LINE * len(lines)


def _width(line: str) -> float:
    font = FontProperties(family="DejaVu Sans", size=_FONT)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def _ports(
    routes: list[list[int]], x: np.ndarray, layer: np.ndarray, sizes: np.ndarray
) -> dict[tuple[int, int], float]:
    """Where each (arrow, 0 for tail or 1 for head) meets its box, spread along the side."""
    ends = sorted(
        (node, layer[bend], x[bend], number, end)
        for number, route in enumerate(routes)
        for end, (node, bend) in enumerate((route[:2], route[:-3:-1]))
    )
    ports = {}
    for (node, _), side in itertools.groupby(ends, key=lambda end: end[:2]):
        side = list(side)
        offsets = np.linspace(-0.5, 0.5, len(side) + 2)[1:-1] * sizes[node, 0]
        ports |= {end[3:]: x[node] + offset for end, offset in zip(side, offsets, strict=True)}
    return ports


def _smooth(corners: list[tuple[float, float]]) -> Path:
    """A curve that passes through each corner vertically."""
    points = [corners[0]]
    for (x0, y0), (x1, y1) in itertools.pairwise(dict.fromkeys(corners)):
        points += [(x0, (2 * y0 + y1) / 3), (x1, (y0 + 2 * y1) / 3), (x1, y1)]
    return Path(points, [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1))
