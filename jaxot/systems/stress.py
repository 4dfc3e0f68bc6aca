"""The metrical stress system of Tesar & Smolensky (2000)."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jaxot.base.errors import TooLargeError
from jaxot.model.system import System

MAX_MIXED, MAX_LIGHT = 7, 10


class Foot(NamedTuple):
    """The positions of a foot's first, head and last syllables."""

    first: int
    head: int
    last: int


class Parse(NamedTuple):
    """A word of light (L) and heavy (H) syllables, its feet, and which is the main one."""

    weights: str
    feet: tuple[Foot, ...]
    main: Foot

    def syllables(self) -> list[str]:
        syllables = list(self.weights)
        for foot in self.feet:
            syllables[foot.head] += "1" if foot == self.main else "2"
        return syllables

    def overt(self) -> str:
        return f"[{' '.join(self.syllables())}]"

    def __str__(self) -> str:
        syllables = self.syllables()
        for foot in self.feet:
            syllables[foot.first] = "(" + syllables[foot.first]
            syllables[foot.last] += ")"
        return f"{self.overt()} \\-> /{' '.join(syllables)}/"


class Word(str):
    """An input: a string of L and H."""

    def __str__(self) -> str:
        return f"|{' '.join(self)}|"


CONSTRAINTS = {
    "WSP": lambda word, p: word.count("H") - sum(word[f.head] == "H" for f in p.feet),
    "FtNonfinal": lambda _, p: sum(f.head == f.last for f in p.feet),
    "Iambic": lambda _, p: sum(f.head != f.last for f in p.feet),
    "Parse": lambda word, p: len(word) - sum(f.last - f.first + 1 for f in p.feet),
    "FootBin": lambda word, p: sum(f.first == f.last and word[f.head] == "L" for f in p.feet),
    "WFL": lambda _, p: p.feet[0].first > 0,
    "WFR": lambda word, p: p.feet[-1].last < len(word) - 1,
    "Main-L": lambda _, p: p.main.first,
    "Main-R": lambda word, p: len(word) - 1 - p.main.last,
    "AFL": lambda _, p: sum(f.first for f in p.feet),
    "AFR": lambda word, p: sum(len(word) - 1 - f.last for f in p.feet),
    "Nonfinal": lambda word, p: p.feet[-1].last == len(word) - 1,
}


def gen(word: Word) -> list[Parse]:
    """In the order of Praat's metrics grammar: by overt form, then by the kinds of feet."""
    parses = [Parse(word, feet, main) for feet in _footings(0, len(word)) for main in feet]

    def order(parse: Parse) -> tuple[int, int, list[tuple[int, int]]]:
        pattern = sum(1 << len(word) - foot.head for foot in parse.feet)
        return parse.main.head, pattern, [(f.head - f.first, f.last - f.head) for f in parse.feet]

    return sorted(parses, key=order)


def _footings(start: int, end: int) -> Iterator[tuple[Foot, ...]]:
    if start == end:
        yield ()
        return
    yield from _footings(start + 1, end)
    for head, last in ((start, start), (start, start + 1), (start + 1, start + 1)):
        if last < end:
            yield from ((Foot(start, head, last), *rest) for rest in _footings(last + 1, end))


def stress_system(lengths: Iterable[int] = (2, 3, 4, 5), light: Iterable[int] = (6, 7)) -> System:
    """Every word of L and H with one of `lengths`, and the all-L words of the `light` lengths."""
    lengths, light = list(lengths), list(light)
    if not all(1 <= n <= MAX_MIXED for n in lengths) or not all(1 <= n <= MAX_LIGHT for n in light):
        raise TooLargeError(
            f"Stress words have 1 to {MAX_MIXED} syllables, or {MAX_LIGHT} if all light."
        )
    mixed = ("".join(word) for n in lengths for word in itertools.product("LH", repeat=n))
    words = map(Word, dict.fromkeys([*mixed, *("L" * length for length in light)]))
    return System.generate(words, gen, CONSTRAINTS, overt=Parse.overt, name="stress")
