"""Ranking conditions (Prince 2002), and formulas made of them.

A condition compares a winner with one rival. A ranking obeys it if some constraint that prefers the
winner dominates all that prefer the rival. Sets of constraints are the bits of Python integers.
"""

import collections
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

Condition = tuple[int, int]
"""The constraints that prefer the winner, and those that prefer the rival."""
Way = frozenset[Condition]
"""Conditions that must all be obeyed."""
Choice = frozenset[Way]
"""Ways, of which one will do. A form with several analyses can win by any of them."""


class Formula(NamedTuple):
    required: Way
    choices: frozenset[Choice] = frozenset()

    @property
    def demands(self) -> list[Choice]:
        """All of it as choices, in a fixed order."""
        alone = (frozenset([frozenset([each])]) for each in sorted(self.required))
        return [*alone, *sorted(self.choices, key=lambda choice: sorted(map(sorted, choice)))]


IMPOSSIBLE = Formula(frozenset([(0, 1)]))


def conditions_of(preferences: np.ndarray) -> list[Condition]:
    """From [pair, constraint], with 1 for the winner and -1 for the rival."""
    return list(zip(as_sets(preferences > 0), as_sets(preferences < 0), strict=True))


def fixed_conditions(fixed: np.ndarray) -> list[Condition]:
    return [(1 << higher, lower) for higher, lower in enumerate(as_sets(fixed)) if lower]


def as_sets(flags: np.ndarray) -> list[int]:
    """Each row of Booleans as an integer."""
    packed = np.packbits(flags, axis=1, bitorder="little")
    content, width = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(content[k : k + width], "little") for k in range(0, len(content), width)]


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def strongest(conditions: Iterable[Condition]) -> Way:
    """The same demand, without what a condition with fewer supporters already asks."""
    opposed = collections.defaultdict(int)
    for supporters, opponents in conditions:
        opposed[supporters] |= opponents
    kept: list[Condition] = []
    for supporters in sorted(opposed, key=int.bit_count):
        opponents, others = opposed[supporters], ~supporters
        for fewer, dominated in kept:
            if not fewer & others:
                opponents &= ~dominated
        if opponents:
            kept.append((supporters, opponents))
    return frozenset(kept)


def demote(
    conditions: Iterable[Condition],
    constraints: int = -1,
    choose: Callable[[int, int], int] | None = None,
) -> tuple[list[int], list[Condition]]:
    """Recursive Constraint Demotion (Tesar and Smolensky 2000), of all constraints or of some.

    It gives the strata, and the conditions that those leave unmet. `choose(rankable, unranked)`
    may take just some of the rankable constraints as the next stratum.
    """
    pending, strata = list(conditions), []
    while constraints:
        stratum = constraints
        for _, opponents in pending:
            stratum &= ~opponents
        if not stratum:
            break
        strata.append(stratum := choose(stratum, constraints) if choose else stratum)
        constraints ^= stratum
        pending = [each for each in pending if not each[0] & stratum]
    return strata, pending


def held_below(conditions: Iterable[Condition], supporters: int) -> int:
    """The constraints that no obedient ranking puts above all of these."""
    held = 0
    for _, opponents in demote(conditions, ~supporters)[1]:
        held |= opponents
    return held & ~supporters


def is_consistent(conditions: Iterable[Condition]) -> bool:
    """Whether some ranking obeys them all."""
    return not held_below(conditions, 0)


def entails(conditions: Iterable[Condition], condition: Condition) -> bool:
    """For consistent conditions: whether every ranking that obeys them obeys this one."""
    supporters, opponents = condition
    return not opponents & ~held_below(conditions, supporters)


def formula_of(demands: Iterable[Choice]) -> Formula:
    """What is required rules out some ways and meets others, which may leave no choice."""
    required: Way = frozenset()
    choices = set(demands)
    while True:
        forced = [condition for each in choices if len(each) == 1 for condition in min(each)]
        required = strongest([*required, *forced])
        if frozenset() in choices or not is_consistent(required):
            return IMPOSSIBLE
        choices = _given(required, (each for each in choices if len(each) > 1))
        if all(len(each) > 1 for each in choices):
            return Formula(required, frozenset(choices))


def both(formulas: Iterable[Formula]) -> Formula:
    return formula_of(demand for formula in formulas for demand in formula.demands)


def _given(required: Way, choices: Iterable[Choice]) -> set[Choice]:
    is_entailed = functools.cache(functools.partial(entails, required))

    @functools.cache
    def still_open(way: Way) -> Way | None:
        if not is_consistent(required | way):
            return None
        return frozenset(condition for condition in way if not is_entailed(condition))

    narrowed = ({way for way in map(still_open, each) if way is not None} for each in choices)
    return {frozenset(ways) for ways in narrowed if frozenset() not in ways}
