"""Figures in one style, and saving them. Matplotlib is slow to import, so import this on use."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, write_whole
from jaxot.base.text import shortened

FORMATS = ("png", "svg", "pdf")
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255")
"""Told apart by colour-blind readers; the line styles do the same in grey."""
_STRETCHES = 1000
_LINES = ("-", "--", "-.", ":")
_STYLE = {
    "font.family": "DejaVu Sans",  # Comes with Matplotlib, and has the IPA.
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "pdf.fonttype": 42,
    "svg.hashsalt": "jaxot",
}


def style() -> AbstractContextManager[None]:
    """Draw within this, so that labels stay plain text whatever the user's own settings."""
    return matplotlib.rc_context(_STYLE)  # pyright: ignore[reportArgumentType]


class Picture(Figure):
    """A Matplotlib figure that shows in a notebook without pyplot, and saves whole."""

    def render(self, kind: str) -> bytes:
        out = io.BytesIO()
        with style():
            self.savefig(out, format=kind, dpi=200, bbox_inches="tight")
        return out.getvalue()

    def save(self, path: PathLike) -> None:
        """Write PNG, SVG or PDF, by the file's ending."""
        kind = Path(path).suffix[1:].lower()
        if kind not in FORMATS:
            raise JaxotError(f"Cannot tell how to draw {path}: end it in .png, .svg or .pdf.")
        write_whole(path, self.render(kind))

    def _repr_png_(self) -> bytes:
        return self.render("png")


def panels(count: int, title: str, height: float = 3.1) -> tuple[Picture, list[Axes]]:
    figure = Picture(figsize=(max(4.8, 3.4 * count), height), layout="constrained")
    if title:
        figure.suptitle(shortened(title, 50 * count + 20), fontsize=10)
    return figure, list(figure.subplots(1, count, sharey=True, squeeze=False)[0])


def stand_out(names: Sequence[str], named: Iterable[str]) -> list[str]:
    """The curves to colour: all of a few, and of many only the system's named languages."""
    return list(names) if len(names) <= len(COLOURS) else [name for name in named if name in names]


def plot_curves(
    groups: Mapping[str, Mapping[str, np.ndarray]],
    highlight: Sequence[str],
    title: str = "",
    bands: Mapping[str, Mapping[str, tuple[np.ndarray, np.ndarray]]] | None = None,
    steps: np.ndarray | None = None,
) -> Picture:
    """One panel for each group of named curves. Those not highlighted are grey."""
    with style():
        figure, axes = panels(len(groups), title)
        handles: dict[int, Artist] = {}
        for panel, (heading, lines) in zip(axes, groups.items(), strict=True):
            for name, values in lines.items():
                look, key = {"color": "0.65", "linewidth": 0.6}, len(highlight)
                if name in highlight:
                    key = list(highlight).index(name)
                    colour, dashes = COLOURS[key % len(COLOURS)], _LINES[key % len(_LINES)]
                    look = {"color": colour, "linestyle": dashes, "linewidth": 1.8, "zorder": 3}
                tokens = np.arange(len(values)) if steps is None else steps
                shown = _visible(np.asarray(values))
                tokens = np.take(tokens, shown)
                (handles[key],) = panel.plot(tokens, np.take(values, shown), clip_on=False, **look)
                if bands and name in bands[heading]:
                    low, high = (np.take(edge, shown) for edge in bands[heading][name])
                    panel.fill_between(tokens, low, high, color=look["color"], alpha=0.25, lw=0)
            panel.set(title=heading, xlabel="Tokens heard", ylim=(-0.02, 1.02))
            panel.margins(x=0)
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes[0].set_ylabel("Probability of success")
        keys = sorted(handles)
        names = [shortened([*highlight, "other languages"][key], 70) for key in keys]
        if highlight:
            columns = max(1, min(len(names), 44 * len(groups) // (max(map(len, names)) + 6)))
            lines = [handles[key] for key in keys]
            figure.legend(lines, names, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _visible(values: np.ndarray) -> np.ndarray:
    """Of a long curve, the ends and the extremes of each stretch narrower than a pixel."""
    width = max(1, len(values) // _STRETCHES)
    starts = np.arange(0, len(values) - width + 1, width)
    stretches = values[: len(starts) * width].reshape(-1, width)
    extremes = starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)
    return np.unique(np.concatenate([[0], *extremes, np.arange(starts[-1], len(values))]))
