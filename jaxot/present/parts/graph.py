"""The parts of a diagram."""

from typing import Literal, NamedTuple

FILLS = {"initial": "#DCEBF7", "passing": "#FFFFFF", "trap": "#FBE3CF", "outcome": "#EEEEEE"}


class Node(NamedTuple):
    lines: tuple[str, ...]
    kind: Literal["initial", "passing", "trap", "outcome"]
    remarks: tuple[str, ...] = ()
    """Lines below the others, in a lighter type."""


class Arrow(NamedTuple):
    tail: int
    head: int
    label: str
    """It may have several lines."""
    dashed: bool = False
    width: float = 1
    """Relative to a plain line's."""
