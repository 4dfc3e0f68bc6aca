"""Directed graphs with boxes for nodes, as DOT or as a picture."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, write_whole
from jaxot.base.text import printable
from jaxot.present.parts.graph import FILLS, Arrow, Node

if TYPE_CHECKING:
    from jaxot.present.parts.figures import Picture

MAX_NODES = 300
_BREAK = "\n"


@dataclass(frozen=True)
class Diagram:
    nodes: list[Node]
    arrows: list[Arrow]
    caption: str

    def spelled(self, spell: Callable[[str], str]) -> "Diagram":
        """With all its text put through `spell`."""
        nodes = [
            Node(tuple(map(spell, lines)), kind, tuple(map(spell, remarks)))
            for lines, kind, remarks in self.nodes
        ]
        arrows = [each._replace(label=spell(each.label)) for each in self.arrows]
        return Diagram(nodes, arrows, spell(self.caption))

    def dot(self) -> str:
        """Graphviz source."""
        lines = [
            '  node [shape=box, style="rounded,filled"];',
            f"  label={_quoted(self.caption.split(_BREAK))};",
        ]
        for number, node in enumerate(self.nodes):
            gap = [""] if node.remarks else []
            text = _quoted([*node.lines, *gap, *node.remarks])
            lines.append(f'  {number} [label={text}, fillcolor="{FILLS[node.kind]}"];')
        for tail, head, label, dashed, width in self.arrows:
            style = ", style=dashed" if dashed else ""
            style += f", penwidth={width:.2f}" if width != 1 else ""
            lines.append(f"  {tail} -> {head} [label={_quoted(label.split(_BREAK))}{style}];")
        return "\n".join(["digraph {", *lines, "}\n"])

    def picture(self) -> "Picture":
        from jaxot.present.parts.drawing import draw

        if len(self.nodes) > 2 * MAX_NODES:
            raise JaxotError(
                f"A diagram of {len(self.nodes):,} boxes is too large to draw. Save it as .dot, "
                "for Graphviz."
            )
        return draw(self.nodes, self.arrows, self.caption)

    def save(self, path: PathLike) -> None:
        """Write DOT, PNG, SVG or PDF, by the file's ending."""
        if Path(path).suffix.lower() in (".dot", ".gv"):
            write_whole(path, self.dot())
        else:
            self.picture().save(path)

    def _repr_png_(self) -> bytes:
        return self.picture().render("png")


def check_size(nodes: int) -> int:
    if not 1 <= nodes <= MAX_NODES:
        raise JaxotError(f"A diagram can show 1 to {MAX_NODES} boxes, not {nodes}.")
    return nodes


def _quoted(lines: Iterable[str]) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
    return '"' + "\n".join(map(printable, lines)).translate(str.maketrans(escapes)) + '"'
