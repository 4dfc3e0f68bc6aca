"""Which rankings give a language?"""

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from jaxot.base import progress
from jaxot.base.errors import OverBudgetError, unknown
from jaxot.base.text import surface_form
from jaxot.learners.batch import minimal_conflict
from jaxot.model import bases
from jaxot.model.conditions import (
    Condition,
    Formula,
    conditions_of,
    fixed_conditions,
    is_consistent,
    members,
)
from jaxot.model.criteria import data_test
from jaxot.model.harmony import preference
from jaxot.model.system import System
from jaxot.model.target import Language, Target
from jaxot.questions.conditions.results import Basis, Conditions, Requirement
from jaxot.questions.conflicts import against_rivals, find_conflict
from jaxot.questions.request import Request, Targets
from jaxot.run.devices import DeviceLike
from jaxot.tables.arguments import Arguments, Pair
from jaxot.tables.contests import Contests
from jaxot.tables.demands import formula_for, ranking_for
from jaxot.tables.orders import share_obeying

BASES = ("skeletal", "informative")
MOST_ANALYSES = 32
_BYTES_PER_TARGET = 20_000


def conditions(
    system: System,
    targets: Targets = None,
    *,
    basis: str = "skeletal",
    max_memory: str | float | None = None,
    device: DeviceLike = "auto",
) -> Conditions:
    """The fewest ranking conditions that say just which rankings give each target.

    Args:
        targets: as for `learn`. The default is the whole typology, or a comparative table's data.
        basis: `skeletal` leaves out what follows by transitivity. `informative` has it all.
    """
    if basis not in BASES:
        raise unknown("basis", basis, BASES)
    if isinstance(system, System) and system.comparative and targets is None:
        targets = "data"
    request = Request.checked(
        system, targets, device=device, max_memory=max_memory, needs_marks=False
    )
    if list(request.asked_targets or ()) != ["data"]:
        system.require_marks()
    needed = _BYTES_PER_TARGET * len(request.targets)
    request.resources.require(needed, "The results alone", "Name some targets")
    finder, results = _Finder(request.contests, basis), []
    for done, target in enumerate(request.targets):
        progress.task(f"{done:,} of {len(request.targets):,} targets done")
        results.append(finder.of_target(target))
    return Conditions(system, {"basis": basis}, results)


class _Finder:
    def __init__(self, contests: Contests, basis: str) -> None:
        self._contests, self._system, self._kind = contests, contests.system, basis
        self._arguments, self._fixed = Arguments(self._system), fixed_conditions(self._system.fixed)
        self._provenance = self._system.provenance({"basis": basis})

    def of_target(self, target: Target) -> Basis:
        if isinstance(target, Language):
            return self._of_winners(target, target.rows, target.rankings)
        test = data_test(target)
        needs = test.needs
        settled = self._settled([], [list(rows) for rows in needs])
        if settled is None:
            return self._inconsistent(target, needs)
        winners, choices = settled
        if not choices:
            return self._of_winners(target, winners)
        formula = formula_for(self._contests, [test])
        if ranking_for(self._contests, formula) is None:
            return self._inconsistent(target, needs)
        ways = list(itertools.islice(self._analyses(winners, choices), MOST_ANALYSES + 1))
        if len(ways) == 1:
            return self._of_winners(target, ways[0])
        analyses = None
        if len(ways) <= MOST_ANALYSES:
            analyses = [self._of_analysis(target, k, way) for k, way in enumerate(ways, 1)]
        return Basis(
            target,
            consistent=True,
            rankings=self._count(formula),
            conditions=self._requirements(self._asked(winners)),
            open_forms=tuple(surface_form(self._system.overt[rows[0]]) for rows in choices),
            analyses=analyses,
            provenance=self._provenance,
        )

    def _of_analysis(self, target: Target, number: int, winners: list[int]) -> Basis:
        name, counts = f"{target.name}, analysis {number}", dict.fromkeys(winners, 1).items()
        return self._of_winners(Target.observed(name, self._system, counts), winners)

    def _of_winners(
        self, target: Target, winners: Sequence[int], rankings: int | None = None
    ) -> Basis:
        asked, own = self._asked(winners), list(map(self._arguments.of, winners))
        requirements = self._requirements(asked)
        if rankings is None:
            rankings = self._count(Formula(frozenset(bases.skeletal_basis(asked))))
        # A fixed ranking goes when its higher constraint does.
        needed = functools.reduce(operator.or_, (each.sole for each in own))

        def is_spare(constraints: int) -> bool:
            left = (each for each, pair in asked.items() if pair or not each[0] & constraints)
            return bases.can_do_without(left, constraints)

        others = members((1 << len(self._system.constraints)) - 1 & ~needed)
        spare = [c for c in others if is_spare(1 << c)]
        together = sum(1 << c for c in spare)
        ties = (not supporters & ~together for each in own for supporters in each.supporters)
        twins = (
            Pair(row, twin) for row, each in zip(winners, own, strict=True) for twin in each.twins
        )
        return Basis(
            target,
            consistent=True,
            rankings=rankings,
            conditions=requirements,
            unneeded=tuple(self._system.constraints[c] for c in spare),
            jointly_unneeded=len(spare) < 2 or (is_spare(together) and not any(ties)),
            twins=tuple(pair for pair in twins if not self._says(target, pair.loser)),
            provenance=self._provenance,
        )

    def _says(self, target: Target, row: int) -> bool:
        return row in target.rows or (
            target.candidates is None and self._system.overt[row] in target.extension
        )

    def _asked(self, winners: Iterable[int]) -> dict[Condition, Pair | None]:
        """Each condition with its first pair. One that only a fixed ranking asks has none."""
        asked: dict[Condition, Pair | None] = dict.fromkeys(self._fixed)
        for winner in reversed(list(winners)):
            asked |= self._arguments.of(winner).arguments
        return asked

    def _requirements(self, asked: dict[Condition, Pair | None]) -> list[Requirement]:
        basis, given, pairs = bases.skeletal_basis(asked), list(asked), list(asked.values())
        if self._kind == "informative":
            basis = bases.informative_basis(basis)
        found = []
        for condition in basis:
            behind = [pairs[k] for k in bases.grounds(given, condition)]
            found.append(
                Requirement.of(
                    self._system, condition, [*filter(None, behind)], fixed=None in behind
                )
            )
        return found

    def _count(self, formula: Formula) -> int | None:
        try:
            share = share_obeying(self._contests.workspace, formula)
        except OverBudgetError:
            return None
        return int(share * math.factorial(len(self._system.constraints)))

    def _settled(
        self, winners: list[int], choices: list[list[int]]
    ) -> tuple[list[int], list[list[int]]] | None:
        """Each choice keeps the rows that go with the winners. A row left alone joins them."""
        while True:
            self._contests.workspace.pause()
            winners = [*winners, *(rows[0] for rows in choices if len(rows) == 1)]
            asked = list(self._asked(winners))
            if not (all(choices) and is_consistent(asked)):
                return None
            basis = bases.skeletal_basis(asked) if any(len(rows) > 1 for rows in choices) else []
            choices = [
                [row for row in rows if is_consistent([*basis, *self._arguments.of(row).arguments])]
                for rows in choices
                if len(rows) > 1
            ]
            if all(len(rows) > 1 for rows in choices):
                return winners, choices

    def _analyses(self, winners: list[int], choices: list[list[int]]) -> Iterator[list[int]]:
        waiting = [(winners, choices)]
        while waiting:
            if settled := self._settled(*waiting.pop()):
                winners, choices = settled
                if not choices:
                    yield sorted(winners)
                    continue
                waiting += [(winners, [[row], *choices[1:]]) for row in reversed(choices[0])]

    def _inconsistent(self, target: Target, needs: Sequence[tuple[int, ...]]) -> Basis:
        system, reason = self._system, find_conflict(self._contests, target).reason
        found = Basis(target, False, 0, conflict=reason, provenance=self._provenance)
        if any(len(rows) != 1 for rows in needs):
            return found
        winners, losers = against_rivals(system, np.ravel(needs))
        preferences = preference(system.marks, winners, losers)
        chosen = minimal_conflict(preferences, system.fixed)
        pairs = map(Pair, winners[chosen].tolist(), losers[chosen].tolist())
        rows = zip(conditions_of(preferences[chosen]), pairs, strict=True)
        return dataclasses.replace(
            found, conditions=[Requirement.of(system, c, [p]) for c, p in rows]
        )
