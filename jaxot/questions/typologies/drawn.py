"""Random languages of a typology, which need not be small enough to list."""

import contextlib
import itertools
import logging
from collections.abc import Iterator

import numpy as np

from jaxot.base.errors import JaxotError, TooLargeError
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.ranks import below_dominators, longest_chain
from jaxot.model.system import System
from jaxot.model.target import Language
from jaxot.questions.request import Request
from jaxot.questions.typologies.typology import Typology
from jaxot.tables.contests import Contests
from jaxot.tables.factors import factors
from jaxot.tables.languages import Languages, language_of

MAX_DRAWN = 100_000
_TRIES_EACH = 100


def draw_languages(
    system: System, count: int, seed: int = 0, *, max_memory: str | float | None = None
) -> list[Language]:
    """Distinct languages, all equally likely wherever the typology can be counted.

    They have their names in the typology, or D1, D2, ... if it is too large to list. If it is too
    large even to count, they are the languages of random rankings, R1, R2, ...
    """
    if not 1 <= count <= MAX_DRAWN or seed < 0:
        raise JaxotError(f"A sample needs a seed from 0, and 1 to {MAX_DRAWN:,} languages.")
    request, chance = Request.checked(system, max_memory=max_memory), np.random.default_rng(seed)
    contests = request.contests
    with contextlib.suppress(TooLargeError):
        return Typology(Languages(contests), request.resources).sample(count, seed)
    with contextlib.suppress(TooLargeError):
        if len(parts := factors(contests)) > 1:
            choices = [(each.constraints, each.examples(contests)) for each in parts]
            return _distinct(contests, _combined(system, choices, chance), count, "D")
    logging.getLogger("jaxot").warning(
        "The typology is too large to count here, so the targets are the languages of random "
        "rankings. A language with more rankings is likelier to be drawn."
    )
    return _distinct(contests, _combined(system, [], chance), count, "R")


def _combined(
    system: System, choices: list[tuple[np.ndarray, np.ndarray]], chance: np.random.Generator
) -> Iterator[Hierarchy]:
    """Random legal rankings, in which some sets of constraints take one of their given orders."""
    size = len(system.constraints)
    while True:
        ranks = chance.permutation(size)
        for constraints, examples in choices:
            ranks[constraints] = chance.choice(examples)[constraints]
        for _ in range(longest_chain(system.fixed)):
            ranks = below_dominators(ranks, system.fixed)
        yield Hierarchy.of(system.constraints, np.argsort(np.argsort(ranks + chance.random(size))))


def _distinct(
    contests: Contests, rankings: Iterator[Hierarchy], count: int, prefix: str
) -> list[Language]:
    found: dict[tuple[int, ...], Language] = {}
    for ranking in itertools.islice(rankings, _TRIES_EACH * count):
        contests.workspace.pause(f"{len(found):,} languages drawn")
        language = language_of(contests, ranking, f"{prefix}{len(found) + 1}")
        found.setdefault(language.rows, language)
        if len(found) == count:
            return list(found.values())
    raise JaxotError(f"Random rankings gave only {len(found):,} distinct languages. Draw fewer.")
