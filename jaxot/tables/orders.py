"""Counting the rankings that obey a formula, and finding one.

A ranking is built from the top. The next constraint meets each open condition that it supports and
breaks each that it opposes, so what remains depends only on which conditions are still open. Open
conditions that share no constraint are independent, and each connected set is worked out once.
"""

import collections
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from jaxot.base.workspace import Workspace
from jaxot.model.conditions import Choice, Formula, members

_WORK_PER_BRANCH = 40
_BYTES_PER_SET = 250
_SETS_PER_CHECK = 1024


def share_obeying(workspace: Workspace, formula: Formula) -> Fraction:
    """Of all rankings. A count that takes too much work raises `OverBudgetError`."""
    with workspace.at_most(workspace.patience // 4):
        return Orders(workspace, formula.demands).share()


class Orders:
    """Every condition of every way has a bit, and a set of open conditions is an integer."""

    def __init__(self, workspace: Workspace, demands: Sequence[Choice]) -> None:
        self._workspace = workspace
        self._way: list[int] = []
        self._choice: list[int] = []
        """For each condition, all those of its way, and of its choice."""
        self._constraints: list[int] = []
        self._supported = collections.defaultdict[int, int](int)
        self._opposed = collections.defaultdict[int, int](int)
        """For each constraint, its conditions."""
        self._optional = 0
        for choice in demands:
            self._add(choice)
        self._neighbours = self._choice.copy()
        for k, constraints in enumerate(self._constraints):
            for c in members(constraints):
                self._neighbours[k] |= self._supported[c] | self._opposed[c]
        self._all = (1 << len(self._way)) - 1
        self._rankings = math.factorial(len(self._supported))
        self._counts: dict[int, int] = {0: self._rankings}

    def share(self) -> Fraction:
        """Of all rankings, those that obey."""
        return Fraction(self._count(self._all), self._rankings)

    def example(self) -> list[int] | None:
        """The top of a ranking that obeys, whatever follows; None if none does."""
        return self._example(self._all)

    def _add(self, choice: Choice) -> None:
        def next_bits(count: int) -> int:
            return (1 << count) - 1 << len(self._way)

        whole = next_bits(sum(map(len, choice)))
        if len(choice) > 1:
            self._optional |= whole
        for way in sorted(map(sorted, choice)):
            own = next_bits(len(way))
            for supporters, opponents in way:
                for c in members(supporters):
                    self._supported[c] |= next_bits(1)
                for c in members(opponents):
                    self._opposed[c] |= next_bits(1)
                self._constraints.append(supporters | opponents)
                self._choice.append(whole)
                self._way.append(own)

    def _count(self, open_: int) -> int:
        """The rankings of all the formula's constraints that obey these conditions."""
        if (count := self._counts.get(open_)) is not None:
            return count
        parts = list(self._connected(open_))
        if len(parts) > 1:
            count = self._rankings
            for part, _ in parts:
                count = count and count * self._count(part) // self._rankings
        else:
            count, constraints = 0, parts[0][1]
            for _, left in self._branches(open_, constraints):
                count += self._count(left)
            count //= constraints.bit_count()
        self._remember(open_, count)
        return count

    def _example(self, open_: int) -> list[int] | None:
        ranked: list[int] = []
        for part, constraints in self._connected(open_):
            if self._counts.get(part) == 0:
                return None
            branches = list(self._branches(part, constraints))
            # A constraint that opposes nothing can do no harm, so no other need be tried.
            harmless = [each for each in branches if not part & self._opposed[each[0]]]
            for first, left in harmless[:1] or branches:
                if (rest := self._example(left)) is not None:
                    ranked += [first, *rest]
                    break
            else:
                self._remember(part, 0)
                return None
        return ranked

    def _connected(self, open_: int) -> Iterator[tuple[int, int]]:
        """Each connected set of these conditions, with its constraints."""
        neighbours, constraints_of = self._neighbours, self._constraints
        while open_:
            part = waiting = open_ & -open_
            open_ ^= part
            constraints = 0
            while waiting:
                k = waiting.bit_length() - 1
                reached = neighbours[k] & open_
                waiting ^= reached | 1 << k
                open_ ^= reached
                part |= reached
                constraints |= constraints_of[k]
            yield part, constraints

    def _branches(self, open_: int, constraints: int) -> Iterator[tuple[int, int]]:
        """Each constraint that may come next, and what it leaves open."""
        self._workspace.spend(_WORK_PER_BRANCH * (constraints.bit_count() + open_.bit_count()) // 4)
        required = open_ & ~self._optional
        for c in members(constraints):
            if not required & self._opposed[c] and (left := self._after(open_, c)) is not None:
                yield c, left

    def _after(self, open_: int, constraint: int) -> int | None:
        while broken := open_ & self._opposed[constraint]:
            k = broken.bit_length() - 1
            open_ &= ~self._way[k]
            if not open_ & self._choice[k]:
                return None
        met = open_ & self._supported[constraint]
        open_ ^= met
        met &= self._optional
        while met:
            k = met.bit_length() - 1
            met &= ~self._way[k]
            if not open_ & self._way[k]:
                open_ &= ~self._choice[k]
        return open_

    def _remember(self, open_: int, count: int) -> None:
        self._counts[open_] = count
        if len(self._counts) % _SETS_PER_CHECK == 0:
            self._workspace.hold(self, len(self._counts) * (_BYTES_PER_SET + len(self._way) // 8))
