"""Keeping users' text as text in terminals, spreadsheets and LaTeX, and wording numbers."""

import decimal
import fractions
import math
import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BRACKETED = re.compile(r"(?s)/.*/|\|.*\||\[.*\]")
_LATEX = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # After \\ these would be read as its options, and hyphens would join into dashes.
    "[": "{[}",
    "*": "{*}",
    "-": "-{}",
    "→": r"\ensuremath{\rightarrow}",
    "≫": r"\ensuremath{\gg}",
    "≻": r"\ensuremath{\succ}",
    "′": r"\ensuremath{'}",
    "☞": r"\ding{43}",
}


def printable(text: str) -> str:
    """One line, with control characters spelled out so that they cannot steer a terminal."""
    one_line = re.sub(r"\s*[\n\r\t]\s*", " ", text)
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], one_line)


def notebook_html(content: str) -> str:
    # The classes stop a notebook from typesetting what lies between two $ in the labels.
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def latex(text: str) -> str:
    return re.sub(r"(?<!\S)>>(?!\S)", "≫", printable(text)).translate(str.maketrans(_LATEX))


def small_capitals(name: str) -> str:
    """In LaTeX. What a constraint's name has in brackets is a feature or a sound, and stays."""
    head, *argument = re.split(r"(?=[(\[/])", name, maxsplit=1)
    return rf"\textsc{{{latex(head)}}}{latex(''.join(argument))}"


def fitted(tabular: str) -> str:
    """In LaTeX: shrunk if it is wider than the page."""
    return f"\\begin{{adjustbox}}{{max width=\\linewidth}}\n{tabular}\n\\end{{adjustbox}}"


def looks_like_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def probability(value: float, error: float = 0, exact: bool = True) -> str:
    """Four decimals, or an enclosing interval for a bound or where the error could show."""
    if exact and error < 1e-6:
        return f"{value:.4f}"
    digits = 4 if error > 2e-4 else 6
    low = math.floor(max(0, value - error) * 10**digits) / 10**digits
    high = math.ceil(min(1, value + error) * 10**digits) / 10**digits
    return f"[{low:.{digits}f}, {high:.{digits}f}]"


def fraction(probability: float) -> str:
    """`2/3` where it is so simple, and otherwise two digits."""
    simple = fractions.Fraction(probability).limit_denominator(64)
    is_simple = math.isclose(simple, probability, rel_tol=1e-11)
    return str(simple) if is_simple else f"{probability:#.2g}"


def bound(error: float) -> str:
    """To two digits, rounded up so that it is still a bound."""
    return f"{float(decimal.Context(2, decimal.ROUND_UP).create_decimal(repr(float(error)))):.1e}"


def memory_size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 state`, or `1,000 states`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def listed(items: Iterable[str], last: str = "and", limit: int = 8) -> str:
    """`a, b and c`, saying how many more there are beyond `limit`."""
    items = list(items)
    words = items if len(items) <= limit else [*items[:limit], f"{len(items) - limit:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(items: Sequence[str], most: int) -> list[str]:
    """At most so many, and one more line for the rest. A single one left over is shown itself."""
    if len(items) <= most + 1:
        return list(items)
    return [*items[:most], f"and {len(items) - most:,} more"]


def base_form(text: str) -> str:
    """An input between slashes, unless it has brackets of its own."""
    return text if _BRACKETED.fullmatch(text) else f"/{text}/"


def surface_form(text: str) -> str:
    return text if text.startswith("[") else f"[{text}]"


def shortened(text: str, limit: int = 200) -> str:
    text = printable(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"
