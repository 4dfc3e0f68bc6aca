"""Blocks of output that show both as plain text and as HTML."""

import html
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from jaxot.base.text import notebook_html, printable


class Displayed:
    """A result that shows as its blocks, when printed and in a notebook."""

    def blocks(self) -> "Iterable[Block]":
        raise NotImplementedError

    def text(self) -> str:
        return "\n\n".join(block.text() for block in self.blocks())

    def html(self) -> str:
        return "\n".join(block.html() for block in self.blocks())

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self.html())


class Block(Displayed):
    """One part of a result. It defines `text` and `html` itself."""


@dataclass(frozen=True, repr=False)
class Heading(Block):
    words: str
    level: int = 2

    def text(self) -> str:
        words = printable(self.words)
        return f"{words}\n{('=' if self.level <= 2 else '-') * min(100, len(words))}"

    def html(self) -> str:
        return f"<h{self.level}>{html.escape(printable(self.words))}</h{self.level}>"


@dataclass(frozen=True, repr=False)
class Paragraph(Block):
    words: str

    def text(self) -> str:
        options = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(printable(self.words), 100, **options)  # pyright: ignore[reportArgumentType]

    def html(self) -> str:
        return f"<p>{html.escape(printable(self.words))}</p>"
