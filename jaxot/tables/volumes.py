"""The share of a hierarchy's refinements that obey a formula, for many hierarchies.

A condition is decided in the highest stratum that has any of its constraints. Either that stratum
takes one side, or the condition is *tied*, and only its order within the stratum matters. So most
hierarchies are judged by comparing ranks, and the rest by counting their few tied conditions.
"""

import collections
import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jaxot.base.arrays import blocks
from jaxot.base.errors import OverBudgetError
from jaxot.base.workspace import Workspace
from jaxot.model.conditions import Choice, Condition, Formula, as_sets, members, strongest
from jaxot.model.ranks import UNRANKED
from jaxot.tables.orders import Orders

NEGLIGIBLE = 1e-14
_BLOCK_STATES = 1 << 13
_FIRST_TRY, _LATER = 20_000, 16
_WORK_PER_CONDITION = 50
_LOOSE_PART = 5
"""In a bound, connected sets have at most so many conditions."""

Part = frozenset[Choice]
"""Demands that are connected by their constraints."""


class Shares(NamedTuple):
    """The truth lies between these. They are equal unless counting would have taken too long."""

    low: np.ndarray
    high: np.ndarray


class Volumes:
    """Remembers the connected sets of demands that it has counted, for any formula."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shares: dict[Part, float] = {}
        self._bounds: dict[Part, float] = {}
        self._failed: dict[Part, int] = {}
        """The most work that was too little for each."""
        self._conditions = 0

    def shares(self, formulas: Sequence[Formula], ranks: np.ndarray) -> Shares:
        """[hierarchy, formula]. Where not all can be counted, the first hierarchies are."""
        distinct, workspace = list(dict.fromkeys(formulas)), self._workspace
        deciders = list(map(_Decider, distinct))
        decided = [decider.decide(workspace, ranks) for decider in deciders]
        low = np.column_stack([obeys for obeys, _ in decided]).astype(float)
        is_open = np.column_stack([tied for _, tied in decided])
        high = low + is_open
        for allowed, in_all in _rounds(workspace.patience):
            before = workspace.work
            for state, f in zip(*is_open.nonzero(), strict=True):
                parts = _parts(deciders[f].tied(workspace, ranks[state]))
                low[state, f], high[state, f] = self._product(parts, allowed)
                if workspace.work - before > (in_all // 4 if self._is_hopeless else in_all):
                    break
            is_open &= high - low > NEGLIGIBLE
        columns = list(map(distinct.index, formulas))
        return Shares(low[:, columns], high[:, columns])

    @property
    def _is_hopeless(self) -> bool:
        """Whether more counts have failed than a later round could even try again."""
        return (
            len(self._failed) - len(self._shares)
        ) * _FIRST_TRY > self._workspace.patience // _LATER

    def _product(self, parts: list[Part], allowed: int) -> tuple[float, float]:
        """The small parts go first. If they leave next to nothing, the large need no count."""
        high, is_exact = 1.0, True
        for part in sorted(parts, key=len):
            if part in self._bounds and high * self._bounds[part] <= NEGLIGIBLE:
                share = None
            else:
                share = self._share(part, allowed)
            is_exact &= share is not None
            high *= self._bound(part) if share is None else share
        return high * is_exact, high

    def _share(self, part: Part, allowed: int) -> float | None:
        if part not in self._shares and self._failed.get(part, 0) < allowed:
            self._hold(part)
            self._failed[part] = allowed
            with contextlib.suppress(OverBudgetError), self._workspace.at_most(allowed):
                self._shares[part] = _counted(self._workspace, part)
        return self._shares.get(part)

    def _bound(self, part: Part) -> float:
        """An upper one, from as many of the strictest conditions as stay easy to count."""
        if part not in self._bounds:
            required = [min(min(choice)) for choice in part if len(choice) == 1]
            groups: list[tuple[int, list[Condition]]] = []
            for condition in sorted(required, key=lambda each: (_alone(each), each)):
                constraints, joined = condition[0] | condition[1], [condition]
                apart = [group for group in groups if not group[0] & constraints]
                for theirs, conditions in (each for each in groups if each[0] & constraints):
                    constraints, joined = constraints | theirs, joined + conditions
                if len(joined) <= _LOOSE_PART:
                    groups = [*apart, (constraints, joined)]
            self._bounds[part] = math.prod(
                _counted(self._workspace, Formula(frozenset(conditions)).demands)
                for _, conditions in groups
            )
        return self._bounds[part]

    def _hold(self, part: Part) -> None:
        self._conditions += sum(len(way) for choice in part for way in choice)
        if self._conditions * 600 > self._workspace.budget.host // 8:
            self._shares, self._bounds, self._failed, self._conditions = {}, {}, {}, 0
        self._workspace.hold(self, self._conditions * 600)


class _Decider:
    """Compares the ranks on the two sides of each of a formula's conditions."""

    def __init__(self, formula: Formula) -> None:
        self._demands = [sorted(map(sorted, choice)) for choice in formula.demands]
        self._columns: dict[int, list[int]] = {}
        for way in (way for choice in self._demands for way in choice):
            self._columns |= {side: list(members(side)) for each in way for side in each}

    def decide(self, workspace: Workspace, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which hierarchies obey in every refinement, and which do in only some, if any."""
        obeys, may_obey = np.zeros((2, len(ranks)), bool)
        for block in blocks(len(ranks), _BLOCK_STATES):
            workspace.pause(f"{block.start:,} states judged")
            by_constraint = np.ascontiguousarray(ranks[block].T)
            states = np.arange(len(ranks))[block]
            leads = np.ones(len(states), np.int16)
            for choice in self._demands:
                lead = np.max([self._lead(way, by_constraint) for way in choice], axis=0)
                leads = np.minimum(leads, lead)
                if 2 * np.count_nonzero(left := leads >= 0) <= len(states):
                    states, leads, by_constraint = states[left], leads[left], by_constraint[:, left]
                    if not len(states):
                        break
            obeys[states], may_obey[states] = leads > 0, leads == 0
        return obeys, may_obey

    def tied(self, workspace: Workspace, ranks: np.ndarray) -> list[Choice]:
        """What one hierarchy leaves open, each condition cut down to its deciding stratum."""
        strata = as_sets(np.arange(int(ranks.max()) + 1)[:, None] == ranks)
        required: list[Condition] = []
        choices: list[Choice] = []
        for choice in self._demands:
            ways = {way for each in choice if (way := _tied_way(each, strata)) is not None}
            if len(ways) == 1:
                required += ways.pop()
            elif () not in ways:
                choices.append(frozenset(map(strongest, ways)))
        workspace.spend(_WORK_PER_CONDITION * len(self._columns))
        return [*Formula(strongest(required)).demands, *choices]

    def _lead(self, way: list[Condition], by_constraint: np.ndarray) -> np.ndarray:
        """[state]: by how many strata the supporters lead, where their lead is least."""

        def top(side: int) -> np.ndarray:
            return by_constraint[self._columns[side]].min(axis=0, initial=UNRANKED)

        leads = [top(opponents).astype(np.int16) - top(supporters) for supporters, opponents in way]
        return np.min(leads, axis=0)


def _rounds(patience: int) -> Iterator[tuple[int, int]]:
    """The work allowed for one count, and for all. One hopeless count must not starve the rest."""
    yield _FIRST_TRY, patience // 2
    for share in (1024, 128, 16):
        yield patience // share, patience // _LATER


def _tied_way(way: list[Condition], strata: list[int]) -> tuple[Condition, ...] | None:
    """None if some condition is broken."""
    tied = []
    for supporters, opponents in way:
        involved = supporters | opponents
        for stratum in strata:
            if stratum & involved:
                if not stratum & supporters:
                    return None
                if stratum & opponents:
                    tied.append((stratum & supporters, stratum & opponents))
                break
    return tuple(tied)


def _parts(demands: Iterable[Choice]) -> list[Part]:
    by_constraints = collections.defaultdict[int, list[Choice]](list)
    for choice in demands:
        constraints, joined = 0, [choice]
        for supporters, opponents in _conditions_in(choice):
            constraints |= supporters | opponents
        for theirs in [each for each in by_constraints if each & constraints]:
            constraints |= theirs
            joined += by_constraints.pop(theirs)
        by_constraints[constraints] = joined
    return list(map(frozenset, by_constraints.values()))


def _conditions_in(choice: Choice) -> Iterator[Condition]:
    return (condition for way in choice for condition in way)


def _counted(workspace: Workspace, demands: Iterable[Choice]) -> float:
    return float(Orders(workspace, list(demands)).share())


def _alone(condition: Condition) -> float:
    """The share of rankings that obey one condition."""
    supporters, opponents = map(int.bit_count, condition)
    return supporters / (supporters + opponents)
