"""The parts of a diagram."""

from typing import Literal, NamedTuple

FILLS = {"initial": "#DCEBF7", "passing": "#FFFFFF", "trap": "#FBE3CF", "outcome": "#EEEEEE"}


class Node(NamedTuple):
    lines: tuple[str, ...]
    kind: Literal["initial", "passing", "trap", "outcome"]


class Arrow(NamedTuple):
    tail: int
    head: int
    label: str
    dashed: bool = False
