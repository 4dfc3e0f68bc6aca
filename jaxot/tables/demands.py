"""What a test demands of a total ranking, as a formula of ranking conditions."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from jaxot.model.conditions import (
    Choice,
    Formula,
    Way,
    conditions_of,
    fixed_conditions,
    formula_of,
    strongest,
)
from jaxot.model.criteria import Test
from jaxot.model.harmony import preference
from jaxot.model.hierarchy import Hierarchy
from jaxot.tables.contests import Contests
from jaxot.tables.orders import Orders


def formula_for(contests: Contests, tests: Iterable[Test]) -> Formula:
    """It is obeyed by the legal rankings that pass all these tests."""
    legal = frozenset([frozenset(fixed_conditions(contests.system.fixed))])
    return formula_of([legal, *(each for test in tests for each in _demands(contests, test))])


def ranking_for(contests: Contests, formula: Formula) -> Hierarchy | None:
    """A total ranking that obeys it, if any does."""
    top = Orders(contests.workspace, formula.demands).example()
    if top is None:
        return None
    constraints = contests.system.constraints
    order = list(dict.fromkeys([*top, *range(len(constraints))]))
    return Hierarchy.of(constraints, np.argsort(order))


def contenders(contests: Contests, groups: Sequence[Sequence[int]]) -> list[list[int]]:
    """The rows of each group that no single rival bounds."""
    rows, counts = contests.rows(contests.open(groups))
    return [each.tolist() for each in np.split(rows, counts.cumsum()[:-1])]


def _demands(contests: Contests, test: Test) -> Iterator[Choice]:
    """One of some rows wins if it is at least as good as each of the group's other rows."""
    groups = contenders(contests, test.groups)
    group_of = {row: k for k, rows in enumerate(groups) for row in rows}
    for need in test.needs:
        by_group = collections.defaultdict(set)
        for row in filter(group_of.__contains__, need):
            by_group[group_of[row]].add(row)
        yield frozenset(
            way for k, rows in by_group.items() for way in _ways(contests, groups[k], rows)
        )
    if test.exclusive:
        allowed = set(itertools.chain.from_iterable(test.needs))
        for group in groups:
            yield frozenset(_ways(contests, group, allowed.intersection(group), may_tie=False))


def _ways(
    contests: Contests, group: list[int], winners: set[int], *, may_tie: bool = True
) -> Iterator[Way]:
    contests.workspace.pause()
    rivals = np.array([row for row in group if row not in winners], int)
    for winner in winners:
        conditions = conditions_of(preference(contests.system.marks, winner, rivals))
        if may_tie or (0, 0) not in conditions:
            yield strongest(conditions)
