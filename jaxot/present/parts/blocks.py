"""Blocks of output that show as plain text, as HTML and as LaTeX."""

import html
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from jaxot.base.files import PathLike, write_whole
from jaxot.base.text import latex, notebook_html, printable

_PACKAGES = r"\usepackage{adjustbox,pifont,colortbl,arydshln}"
_LATEX_NOTE = f"% Needs {_PACKAGES}; IPA needs XeLaTeX and a font for it."
_PREAMBLE = rf"""% Compile with xelatex or lualatex.
\documentclass{{article}}
\usepackage[margin=2cm]{{geometry}}
\usepackage{{fontspec}}
{_PACKAGES}
% Fonts with the IPA. Only the first has small capitals.
\IfFontExistsTF{{Charis SIL}}{{\setmainfont{{Charis SIL}}}}{{%
  \IfFontExistsTF{{DejaVu Serif}}{{\setmainfont{{DejaVu Serif}}}}{{}}}}
\tracinglostchars=3 % A sign that the font lacks is an error, and not a gap.
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{1ex}}
\sloppy
\begin{{document}}
"""


class Displayed:
    """A result that shows as its blocks, when printed and in a notebook."""

    def blocks(self) -> "Iterable[Block]":
        raise NotImplementedError

    def shown(self) -> "Iterator[Block]":
        """The blocks, with the escapes in its system's labels as signs."""
        system = getattr(self, "system", None) or getattr(
            getattr(self, "target", None), "system", None
        )
        return (block.spelled(system.spelled) if system else block for block in self.blocks())

    def text(self) -> str:
        return "\n\n".join(block.text() for block in self.shown())

    def html(self) -> str:
        return "\n".join(block.html() for block in self.shown())

    def latex(self) -> str:
        """To paste into a paper. Its first line names the packages that it needs."""
        return "\n\n".join([_LATEX_NOTE, *(block.latex() for block in self.shown())])

    def to_latex(self, path: PathLike) -> None:
        """Write a whole document, for XeLaTeX or LuaLaTeX."""
        write_latex(self.shown(), path)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return notebook_html(self.html())


class Block(Displayed):
    """One part of a result. It defines `text`, `html` and `latex` itself."""

    def blocks(self) -> "list[Block]":
        return [self]

    def spelled(self, spell: Callable[[str], str]) -> "Block":
        """With all its text put through `spell`."""
        raise NotImplementedError


def write_latex(blocks: Iterable[Block], path: PathLike) -> None:
    body = "\n\n".join(block.latex() for block in blocks)
    write_whole(path, f"{_PREAMBLE}\n{body}\n\n\\end{{document}}\n")


@dataclass(frozen=True, repr=False)
class Heading(Block):
    words: str
    level: int = 2

    def text(self) -> str:
        words = printable(self.words)
        return f"{words}\n{('=' if self.level <= 2 else '-') * min(100, len(words))}"

    def html(self) -> str:
        return f"<h{self.level}>{html.escape(printable(self.words))}</h{self.level}>"

    def latex(self) -> str:
        return rf"\{'sub' * (self.level - 1)}section*{{{latex(self.words)}}}"

    def spelled(self, spell: Callable[[str], str]) -> Block:
        return replace(self, words=spell(self.words))


@dataclass(frozen=True, repr=False)
class Paragraph(Block):
    words: str

    def text(self) -> str:
        options = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(printable(self.words), 100, **options)  # pyright: ignore[reportArgumentType]

    def html(self) -> str:
        return f"<p>{html.escape(printable(self.words))}</p>"

    def latex(self) -> str:
        return latex(self.words)

    def spelled(self, spell: Callable[[str], str]) -> Block:
        return replace(self, words=spell(self.words))
