"""Curves and limits of some chains, with a bound on the error of each figure."""

import functools
import math

import numpy as np

from jaxot.markov.curves import curve_error, curves
from jaxot.markov.limit import LongRun
from jaxot.model.hierarchy import Hierarchies
from jaxot.questions.exploring import Chains
from jaxot.questions.learning.per_initial import PerInitial
from jaxot.questions.learning.results import Errors, Result
from jaxot.questions.scores import Scores
from jaxot.tables.standards import Standards

_EXACT = 1e-12
"""A smaller doubt is like rounding."""


class Solution:
    """Doubt is carried through the chain as success is: each is a column of values by state."""

    def __init__(
        self, standards: Standards, chains: Chains, weights: np.ndarray, steps: int, solving: float
    ) -> None:
        self._standards, self._chains, self._weights = standards, chains, weights
        self._count = len(standards.criteria)
        self._values = chains.success
        if chains.doubt is not None:
            is_lost = np.zeros(len(chains.success))
            is_lost[-1] = chains.lost is not None
            self._values = np.column_stack([chains.success, chains.doubt, is_lost])
        starts, workspace = chains.starts(weights), standards.contests.workspace
        by_criterion = self._values[:, : 2 * self._count]
        self._points = curves(workspace, chains.matrix, by_criterion, starts, steps)
        self._rounding = curve_error(chains.matrix, len(weights), steps)
        self._long_run = chains.limits.of_chains(
            starts.sum(axis=0), self._values, chains.chain_of, lost=chains.lost, tolerance=solving
        )
        self._sinks = np.bincount(
            chains.chain_of[chains.limits.sinks], minlength=len(chains.states)
        )

    def result(self, position: int, per_initial: Hierarchies | None) -> Result:
        standards, chains = self._standards, self._chains
        target, unavailable = standards.targets[position], standards.unavailable[position]
        long_run = self._centred(self._long_run.at(np.array([position])))
        tokens, errors = float(long_run.steps_to_halt[0]), self._errors(position)
        details = None
        if per_initial is not None:
            own = self._centred(self._by_state.at(chains.initial[position]))
            details = PerInitial.of(
                target.name, per_initial, self._weights, own, standards.criteria, unavailable
            )
        error = float(long_run.error[0]) + self._rounding
        if errors:
            error = max([error + self._rounding, *map(np.max, errors.curve.values())])
        doubt = (
            self._points[:, position, self._count :],
            self._long_run.limit[position, self._count :],
        )
        is_exact = chains.lost is None and all(each.max(initial=0) <= _EXACT for each in doubt)
        return Result(
            target,
            exact=is_exact,
            states=int(chains.states[position]),
            sinks=int(self._sinks[position]) - (chains.lost is not None),
            curve=self._scores(position, self._points[:, position, : self._count]),
            limit=self._scores(position, long_run.limit[0]),
            halted=self._scores(position, long_run.halted[0]),
            halting=min(1.0, float(long_run.halting[0])),
            cycling=min(1.0, float(long_run.cycling[0])),
            tokens_to_halt=None if math.isnan(tokens) else tokens,
            error=min(1.0, float(error)),
            unavailable=unavailable,
            per_initial=details,
            own_errors=None if is_exact else errors,
        )

    @functools.cached_property
    def _by_state(self) -> LongRun:
        return self._chains.limits.of_states(self._values)

    def _scores(self, position: int, values: np.ndarray) -> Scores:
        standards = self._standards
        return Scores.of(standards.criteria, values, standards.unavailable[position])

    def _errors(self, position: int) -> Errors | None:
        if self._chains.doubt is None:
            return None
        *doubts, lost = self._long_run.limit[position, self._count :]
        solving = 2 * self._long_run.error[position] + self._rounding
        return Errors(
            self._scores(position, self._points[:, position, self._count :] + 2 * self._rounding),
            self._scores(position, np.array(doubts) + solving),
            min(1.0, float(lost / 2 + solving)),
        )

    def _centred(self, long_run: LongRun) -> LongRun:
        """Without the columns of doubt. Lost mass counts half for and half against halting."""
        if self._chains.doubt is None:
            return long_run
        half = long_run.limit[:, -1] / 2
        doubt = long_run.limit[:, self._count : -1].max(axis=1, initial=0)
        is_whole = self._chains.lost is None
        return LongRun(
            limit=long_run.limit[:, : self._count],
            halted=long_run.halted[:, : self._count],
            halting=np.maximum(long_run.halting - half, 0),
            cycling=long_run.cycling + half,
            steps_to_halt=long_run.steps_to_halt if is_whole else np.full(len(half), np.nan),
            error=2 * long_run.error + np.maximum(doubt, half),
        )
