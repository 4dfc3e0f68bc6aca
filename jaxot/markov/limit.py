"""The long run of a chain: where learners end, whether they halt, and how long that takes."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import csr
from jaxot.base.workspace import Workspace
from jaxot.markov.components import TOLERANCE
from jaxot.markov.flow import Flow
from jaxot.markov.stationary import stationary, stopping_at


class LongRun(NamedTuple):
    """Each array has one row for each start."""

    limit: np.ndarray
    """[start, column]: the long-run average of each column of values."""
    halted: np.ndarray
    """[start, column]: the same, counting only what ends in a sink."""
    halting: np.ndarray
    cycling: np.ndarray
    steps_to_halt: np.ndarray
    """The expected number, given that it halts; NaN where it never does."""
    error: np.ndarray
    """A bound on the absolute error of each probability."""

    def at(self, starts: np.ndarray | slice) -> "LongRun":
        return LongRun(*(array[starts] for array in self))


class Visits(NamedTuple):
    """Where the learners of one start go, by state."""

    steps: np.ndarray
    """The expected number spent there, until they are in a sink or a closed cycle."""
    final: np.ndarray
    """The long-run share of time."""
    error: np.ndarray
    """Its sum over a chain bounds the error of any sum of `final`."""


class Limits:
    """Answers about the limit, for values between 0 and 1.

    States from `doomed_from` on have no edges, but each stands for learners who cycle for ever.
    """

    def __init__(
        self, workspace: Workspace, matrix: sparse.csr_array, doomed_from: int | None = None
    ) -> None:
        self._workspace = workspace
        self._matrix = matrix
        self.flow = Flow(workspace, matrix)
        self.sinks = self.flow.leaving == 0
        if doomed_from is not None:
            self.sinks[doomed_from:] = False
        self.cyclic = self.flow.trapped & ~self.sinks
        """The states of closed cycles."""
        self._stay = np.zeros(len(self.sinks))
        """The expected steps that one visit to a state lasts, or 0 if it is trapped."""
        np.divide(1, self.flow.leaving, out=self._stay, where=~self.flow.trapped)

    def of_chains(
        self,
        start: np.ndarray,
        values: np.ndarray,
        chain_of: np.ndarray | None = None,
        *,
        lost: np.ndarray | None = None,
        tolerance: float = TOLERANCE,
        timed: bool = True,
    ) -> LongRun:
        """The long run of each chain, from its part of `start`. By default there is one chain.

        In a chain that is cut short, `lost` marks the states that can only end in its last state.
        Steps to halt are then unknown, as they are unless `timed`.
        """
        chain_of = np.zeros(len(start), np.int32) if chain_of is None else chain_of
        chains = int(chain_of.max()) + 1

        def by_chain(amounts: np.ndarray, among: np.ndarray) -> sparse.csc_array:
            (states,) = among.nonzero()
            return csr(np.append(0, among.cumsum()), chain_of[states], amounts[states], chains).T

        solved = self._worth_solving(values, lost)
        arrivals, slack = self.flow.forward(start, solved, tolerance)
        if lost is not None:
            arrivals[-1] = arrivals[-1] + arrivals[lost].sum()
            arrivals[lost] = 0
        stopped = by_chain(arrivals, self.sinks)
        circling = by_chain(arrivals, self.cyclic | ~solved)
        averages, inexact = self._averages(values)
        halted = stopped @ values
        halting = stopped.sum(axis=1)
        cycling = circling.sum(axis=1)
        limit = halted + by_chain(arrivals, self.cyclic & solved) @ averages
        error = np.bincount(chain_of, slack.residual + slack.rounding) + circling @ inexact
        steps = np.full(chains, np.nan)
        if timed and lost is None:
            steps = _ratio(
                np.bincount(chain_of, self._steps_of_halters(arrivals, tolerance)), halting
            )
        return LongRun(limit, halted, halting, cycling, steps, error)

    def of_states(self, values: np.ndarray) -> LongRun:
        """The long run of every state taken as the start."""
        averages, inexact = self._averages(values)
        columns = [values * self.sinks[:, None], self.sinks[:, None]]
        if self.cyclic.any():
            columns += [self.cyclic[:, None], averages * self.cyclic[:, None]]
        self._workspace.require(32 * len(values) * sum(column.shape[1] for column in columns))
        solved, error = self.flow.backward(np.hstack(columns))
        count = values.shape[1]
        halted, halting = solved[:, :count], solved[:, count]
        limit, cycling = halted, np.zeros(len(solved))
        if self.cyclic.any():
            limit = halted + solved[:, count + 2 :]
            cycling = solved[:, count + 1]
        steps = _ratio(self.flow.backward((self._stay * halting)[:, None])[0][:, 0], halting)
        return LongRun(limit, halted, halting, cycling, steps, 2 * error + cycling * inexact.max())

    def distribution(self, start: np.ndarray) -> np.ndarray:
        """The long-run share of time spent in each state."""
        return self.visits(start).final

    def visits(self, start: np.ndarray) -> Visits:
        arrivals, slack = self.flow.forward(start)
        final, error = arrivals * self.flow.trapped, slack.residual + slack.rounding
        masses = np.bincount(self.flow.component, final)[self.flow.component]
        (states,) = (self.cyclic & (masses > 0)).nonzero()
        if len(states):
            shares, inexact = self._stationary(states)
            final[states] = masses[states] * shares
            error[states] += final[states] * inexact
        return Visits(arrivals * self._stay, final, error)

    def hitting(self, goals: np.ndarray) -> np.ndarray:
        """From each state, the probability of ever being in one of the `goals`, a mask."""
        flow = Flow(self._workspace, stopping_at(self._matrix, goals))
        return flow.backward(goals[:, None].astype(float))[0][:, 0]

    def _worth_solving(self, values: np.ndarray, lost: np.ndarray | None) -> np.ndarray:
        """Mass that can only end in cycles without values needs no solving, and is the slowest."""
        solved = np.ones(len(values), bool)
        if self.cyclic.any():
            solved = self.flow.reaching(self.sinks | (self.cyclic & values.any(axis=1)))
        return solved if lost is None else solved & ~lost

    def _steps_of_halters(self, arrivals: np.ndarray, tolerance: float) -> np.ndarray:
        """The steps spent in all states, by the learners who go on to halt; it sums by chain."""
        spent = arrivals * self._stay
        if not self.cyclic.any():
            return spent
        halts = self.flow.reaching(self.sinks)
        return self.flow.forward(spent * halts, halts, 1e3 * tolerance)[0] * self.sinks

    def _averages(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`values`, averaged over each closed cycle, and a bound on each state's error."""
        error = np.zeros(len(values))
        (states,) = self.cyclic.nonzero()
        cycle = self.flow.component[states]
        example = np.zeros(len(self.flow.component_sizes), np.intp)
        example[cycle] = states
        uneven = cycle[(values[states] != values[example[cycle]]).any(axis=1)]
        states = states[np.isin(cycle, uneven)]
        if len(states) == 0:
            return values, error
        shares, error[states] = self._stationary(states)
        cycle = np.unique(self.flow.component[states], return_inverse=True)[1]
        averages = values.copy()
        for column in range(values.shape[1]):
            averages[states, column] = np.bincount(cycle, shares * values[states, column])[cycle]
        return averages, error

    def _stationary(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cycle = np.unique(self.flow.component[states], return_inverse=True)[1]
        matrix = self._matrix[states][:, states]
        return stationary(self._workspace, matrix, cycle, self.flow.leaving[states])


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.divide(numerator, denominator, np.full(len(numerator), np.nan), where=denominator > 0)
