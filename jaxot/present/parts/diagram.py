"""Directed graphs with boxes for nodes, as DOT or as a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jaxot.base.files import PathLike, write_whole
from jaxot.base.text import printable
from jaxot.present.parts.graph import FILLS, Arrow, Node

if TYPE_CHECKING:
    from jaxot.present.parts.figures import Picture


@dataclass(frozen=True)
class Diagram:
    nodes: list[Node]
    arrows: list[Arrow]
    caption: str

    def dot(self) -> str:
        """Graphviz source."""
        lines = ['  node [shape=box, style="rounded,filled"];', f"  label={_quoted(self.caption)};"]
        for number, node in enumerate(self.nodes):
            text = _quoted("\n".join(map(printable, node.lines)))
            lines.append(f'  {number} [label={text}, fillcolor="{FILLS[node.kind]}"];')
        for tail, head, label, dashed in self.arrows:
            style = ", style=dashed" if dashed else ""
            lines.append(f"  {tail} -> {head} [label={_quoted(label)}{style}];")
        return "\n".join(["digraph {", *lines, "}\n"])

    def picture(self) -> "Picture":
        from jaxot.present.parts.drawing import draw

        return draw(self.nodes, self.arrows, self.caption)

    def save(self, path: PathLike) -> None:
        """Write DOT, PNG, SVG or PDF, by the file's ending."""
        if Path(path).suffix.lower() in (".dot", ".gv"):
            write_whole(path, self.dot())
        else:
            self.picture().save(path)

    def _repr_png_(self) -> bytes:
        return self.picture().render("png")


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
    return '"' + text.translate(str.maketrans(escapes)) + '"'
