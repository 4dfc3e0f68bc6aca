"""The two bases of a set of ranking conditions (Brasoveanu and Prince 2011).

Fusional Reduction defines them, but can take exponential time, as it does for conditions that share
no constraint. Both are unique, so they can be found by entailment instead: make each set of
supporters as small as it can be, and then drop each opponent that the other conditions hold down.
"""

import collections
import functools
from collections.abc import Callable, Iterable, Sequence

from jaxot.model.conditions import Condition, entails, held_below, is_consistent, members, strongest


def skeletal_basis(conditions: Iterable[Condition]) -> list[Condition]:
    """Of consistent conditions. No W or L of it can be spared. The highest ranked come first."""
    given = strongest(conditions)
    below = functools.cache(functools.partial(held_below, given))
    least = _with_fewest_supporters(given, below)
    basis = []
    for supporters, opponents in least.items():
        unranked = supporters | below(supporters)
        for others, theirs in least.items():
            if others != supporters and not others & ~unranked:
                opponents &= ~theirs
        if opponents:
            basis.append((supporters, opponents))
    return sorted(basis, key=lambda row: (-below(row[0]).bit_count(), [*members(row[0])]))


def informative_basis(skeletal: Sequence[Condition]) -> list[Condition]:
    """The same rows, each with every constraint that its supporters must dominate."""
    return [(supporters, held_below(skeletal, supporters)) for supporters, _ in skeletal]


def grounds(conditions: Sequence[Condition], entailed: Condition) -> list[int]:
    """The positions of some conditions that entail another, with none to spare. Early ones win."""
    supporters, opponents = entailed
    unranked = supporters | held_below(conditions, supporters)
    usable = [(k, *each) for k, each in enumerate(conditions) if not each[0] & ~unranked]
    chosen, held, wanted = [], supporters, opponents
    while wanted:
        # A supporter that is not one of ours must in its turn be held down by some condition.
        helpful = (each for each in usable if each[2] & wanted)
        k, theirs, down = min(helpful, key=lambda each: _cost(each[1:], held, wanted))
        chosen.append(k)
        held |= down
        wanted = (wanted | theirs) & ~held
    for k in chosen[::-1] if len(chosen) > 1 else ():
        others = [each for each in chosen if each != k]
        if entails([conditions[each] for each in others], entailed):
            chosen = others
    return sorted(chosen)


def can_do_without(conditions: Iterable[Condition], constraints: int) -> bool:
    """Whether the other constraints can still be ranked so as to obey them all."""
    kept = ~constraints
    return is_consistent(
        (supporters & kept, opponents & kept) for supporters, opponents in conditions
    )


def _cost(condition: Condition, held: int, wanted: int) -> tuple[int, int, int]:
    """As a ground: it should leave little to show, show much, and say little else."""
    supporters, opponents = condition
    return (
        (supporters & ~held).bit_count(),
        -(opponents & wanted).bit_count(),
        opponents.bit_count(),
    )


def _with_fewest_supporters(
    conditions: Iterable[Condition], below: Callable[[int], int]
) -> dict[int, int]:
    """The opponents of each set of supporters, where no smaller set will do."""
    least, waiting = collections.defaultdict[int, int](int), list(conditions)
    while waiting:
        supporters, opponents = waiting.pop()
        opponents &= ~least.get(supporters, 0)
        for constraint in members(supporters) if supporters.bit_count() > 1 else ():
            fewer = supporters ^ 1 << constraint
            if opponents and (moved := opponents & below(fewer)):
                waiting.append((fewer, moved))
                opponents ^= moved
        if opponents:
            least[supporters] |= opponents
    return least
