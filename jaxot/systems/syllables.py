"""Syllable structure with deletion, epenthesis and metathesis (after McCarthy & Prince 1995).

Words are strings of C and V, so a learner cannot hear which segment was inserted or moved.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jaxot.base.errors import JaxotError
from jaxot.model.system import System

MAX_LENGTH = 4
_SYLLABLES = re.compile(r"(C?VC?)+")


class Output(NamedTuple):
    """A word, and the fewest changes of each kind by which one analysis reaches it."""

    word: str
    deleted: int
    inserted_consonants: int
    inserted_vowels: int
    reversed: int

    def __str__(self) -> str:
        kinds = ("deleted", "C inserted", "V inserted", "reversed")
        changes = [f"{count} {kind}" for count, kind in zip(self[1:], kinds, strict=True) if count]
        return f"{self.word} ({', '.join(changes)})" if changes else self.word


CONSTRAINTS = {
    "Onset": lambda _, out: len(re.findall("(?<!C)V", out.word)),
    "NoCoda": lambda _, out: len(re.findall("C(?!V)", out.word)),
    "Max": lambda _, out: out.deleted,
    "Dep-C": lambda _, out: out.inserted_consonants,
    "Dep-V": lambda _, out: out.inserted_vowels,
    "Linearity": lambda _, out: out.reversed,
}


def syllable_system(
    inputs: Iterable[str] | None = None, *, surface_inputs: bool = False, name: str = "cv"
) -> System:
    """By default the inputs are all 14 strings of one to three segments.

    Candidates are all words of syllables (C)V(C) with up to twice the longest input's length, which
    is enough to give every input segment a CV syllable of its own. With `surface_inputs`, every
    candidate is also an input of weight 0, so that a learner can take what it heard as the input.
    """
    spoken = list(_strings(3) if inputs is None else dict.fromkeys(inputs))
    most = 3 if surface_inputs else MAX_LENGTH
    if not spoken or not all(re.fullmatch(f"[CV]{{1,{most}}}", each) for each in spoken):
        raise JaxotError(f"Give some inputs, each of 1 to {most} letters C and V.")
    words = list(filter(_SYLLABLES.fullmatch, _strings(2 * max(map(len, spoken)))))
    return System.generate(
        dict.fromkeys([*spoken, *words]) if surface_inputs else spoken,
        lambda base: [output for word in words for output in _analyses(base, word)],
        CONSTRAINTS,
        overt=lambda output: output.word,
        weight=spoken.__contains__,
        faithfulness=["Max", "Dep-C", "Dep-V", "Linearity"],
        name=name,
    )


def _strings(longest: int) -> Iterator[str]:
    for length in range(1, longest + 1):
        yield from map("".join, itertools.product("CV", repeat=length))


def _analyses(base: str, word: str) -> Iterator[Output]:
    """One for each number of C and of V that correspond, with the fewest pairs reversed."""
    fewest: dict[tuple[int, int], int] = {}
    for consonants in _matchings(base, word, "C"):
        for vowels in _matchings(base, word, "V"):
            crossings = sum((i < k) != (j < m) for i, j in consonants for k, m in vowels)
            kept = len(consonants), len(vowels)
            fewest[kept] = min(crossings, fewest.get(kept, crossings))
    for (consonants, vowels), crossings in sorted(fewest.items(), reverse=True):
        inserted = word.count("C") - consonants, word.count("V") - vowels
        yield Output(word, len(base) - consonants - vowels, *inserted, crossings)


def _matchings(base: str, word: str, kind: str) -> Iterator[list[tuple[int, int]]]:
    """Like segments are matched in their order, as reversing them would gain nothing."""
    sources, places = ([k for k, each in enumerate(text) if each == kind] for text in (base, word))
    for count in range(min(len(sources), len(places)) + 1):
        for some in itertools.combinations(sources, count):
            for others in itertools.combinations(places, count):
                yield list(zip(some, others, strict=True))
