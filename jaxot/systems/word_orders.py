"""The eight word orders of Gibson and Wexler (1994), generated from their three parameters."""

import itertools
from collections.abc import Iterator

from jaxot.model.parameters import Grammar, ParameterSpace

_OBJECTS = [], ["O"], ["O1", "O2"]


def gibson_wexler() -> ParameterSpace:
    """L1 to L8 are VOS, OVS, SVO and SOV, each without and then with verb second."""
    settings = itertools.product((1, 0), (1, 0), (0, 1))
    grammars = [
        Grammar(f"L{number}", own, sorted(map(" ".join, _sentences(*own))))
        for number, own in enumerate(settings, 1)
    ]
    return ParameterSpace(["spec-last", "comp-last", "V2"], grammars, name="gibson-wexler")


def _sentences(spec_last: int, comp_last: int, verb_second: int) -> Iterator[list[str]]:
    for objects, auxiliary, adverb in itertools.product(_OBJECTS, ([], ["Aux"]), ([], ["Adv"])):
        phrase = [*auxiliary, "V", *objects]
        if not comp_last:
            phrase.reverse()
        clause = [*phrase, "S"] if spec_last else ["S", *phrase]
        if not verb_second:
            yield [*adverb, *clause]
            continue
        finite = "Aux" if auxiliary else "V"
        for first in adverb or ["S", *objects]:
            yield [first, finite, *(word for word in clause if word not in (first, finite))]
