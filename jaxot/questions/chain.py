"""One target's Markov chain, open for inspection."""

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.errors import JaxotError, exhaustion_as_over_budget
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner, as_learner
from jaxot.markov import powers
from jaxot.markov.curves import curves
from jaxot.markov.limit import Limits
from jaxot.markov.reduction import reduced, whole
from jaxot.model.criteria import CRITERIA
from jaxot.model.hierarchy import Hierarchies, Hierarchy
from jaxot.model.initial import Initial
from jaxot.model.system import System
from jaxot.present import chain as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.diagram import Diagram
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.exploring import finished_search, success_in
from jaxot.questions.learning.per_initial import PerInitial
from jaxot.questions.misparsing import Misparsing, misparsing
from jaxot.questions.request import Request, TargetLike, check_steps
from jaxot.questions.scores import Scores
from jaxot.questions.state_diagram import state_diagram
from jaxot.run.devices import DeviceLike
from jaxot.tables.contests import Contests
from jaxot.tables.scoring import require_exact
from jaxot.tables.standards import Standards


class Cycle(NamedTuple):
    states: Hierarchies
    probability: float
    """Of ending in it."""


class Chain(Exported):
    """The hierarchies that a learner of one target can reach, and its moves between them.

    The arguments are those of `learn`. Arrays are indexed like `states`, where the initial states
    come first.
    """

    def __init__(
        self,
        system: System,
        target: TargetLike,
        learner: str | Learner = "rip-cd",
        initial: Initial = "monostratal",
        *,
        judge: str = "refined",
        max_memory: str | float | None = None,
        device: DeviceLike = "auto",
    ) -> None:
        request = Request.checked(
            system, target, initial, judge=judge, device=device, max_memory=max_memory
        )
        self._explore(request, as_learner(learner))

    @classmethod
    def of(cls, request: Request, learner: Learner) -> "Chain":
        chain = cls.__new__(cls)
        chain._explore(request, learner)
        return chain

    def _explore(self, request: Request, learner: Learner) -> None:
        system, judge = request.system, request.judge
        self.system, self.learner, self.request = system, learner, request
        self.target, (ranks, self._weights) = self.request.target, self.request.initial_states
        self._workspace = self.request.search_resources.workspace()
        self.contests = Contests(system, self._workspace)
        with exhaustion_as_over_budget():
            self.standards = Standards(self.contests, [self.target], CRITERIA, judge)
            self._search = finished_search(self.contests, self.learner, [self.target], ranks)
            self.matrix: sparse.csr_array = whole(self._search)
            """M[i, j], the probability that one token takes a learner from state i to state j."""
        found = Layout.of(ranks.shape[1]).decode(self._search.index.fetch(), ranks.shape[1])
        self.states = Hierarchies(system.constraints, found)
        self.initial = self.states[: len(ranks)]
        self.start = np.pad(self._weights, (0, len(self.states) - len(ranks)))

    @functools.cached_property
    def long_run(self) -> Limits:
        return Limits(self._workspace, self.matrix)

    @property
    def sinks(self) -> Hierarchies:
        """The states that no token changes."""
        return self.states[self.long_run.sinks]

    @property
    def cycles(self) -> list[Cycle]:
        """The sets of states that a learner wanders among for ever."""
        flow, (states,) = self.long_run.flow, self.long_run.cyclic.nonzero()
        states = states[np.argsort(flow.component[states], kind="stable")]
        groups = np.split(states, np.flatnonzero(np.diff(flow.component[states])) + 1)
        arrivals = flow.forward(self.start)[0]
        return [Cycle(self.states[own], float(arrivals[own].sum())) for own in groups if len(own)]

    @property
    def success(self) -> Scores:
        """The probability of success for a learner who stops in each state."""
        return self._scores(self._success)

    def index(self, hierarchy: str | Hierarchy) -> int:
        """A hierarchy's position in `states`."""
        found = np.flatnonzero((self.states.ranks == self.system.hierarchy(hierarchy).ranks).all(1))
        if len(found) == 0:
            raise JaxotError(
                f"No learner reaches '{hierarchy}' from these initial states. Add it to `initial`, "
                "or use initial='stratified' for every hierarchy."
            )
        return int(found[0])

    def distribution(
        self, steps: int | None = None, start: str | Hierarchy | None = None
    ) -> np.ndarray:
        """Where learners are after any number of steps, or by default in the long run."""
        mass = self.start if start is None else self._only(start).astype(float)
        if steps is None:
            return self.long_run.distribution(mass)
        return powers.advance(self._workspace, self.matrix, mass, check_steps(steps, math.inf))

    def power(self, steps: int) -> np.ndarray:
        """The dense matrix D_k = M^k."""
        return powers.power(self._workspace, self.matrix, check_steps(steps, math.inf))

    def destinations(self, start: str | Hierarchy | None = None) -> dict[Hierarchy, float]:
        """Where does a learner from `start` end up? Cycling learners count by time spent."""
        return self._likeliest_first(self.distribution(start=start))

    def origins(self, goal: str | Hierarchy) -> dict[Hierarchy, float]:
        """From which initial states can a learner reach `goal`, and how likely is it to?"""
        return self._likeliest_first(self.long_run.hitting(self._only(goal))[: len(self.initial)])

    def halting(self) -> tuple[float, float]:
        """The probability of halting, and a bound on its error. It is found as `learn` finds it."""
        nothing = np.zeros(len(self.states), np.int32)
        matrix, kept, place = reduced(self._search, nothing > 0, nothing, release=False)
        start = np.bincount(place[: len(self.initial)], self._weights, len(matrix.indptr) - 1)
        limits = Limits(self._workspace, matrix, doomed_from=len(kept))
        long_run = limits.of_chains(start, np.zeros((len(start), 0)), timed=False)
        return min(1.0, float(long_run.halting[0])), float(long_run.error[0])

    def per_initial(self) -> PerInitial:
        """The long run from each initial state."""
        long_run = self.long_run.of_states(self._success).at(slice(len(self.initial)))
        unavailable = self.standards.unavailable[0]
        details = PerInitial.of(
            self.target.name, self.initial, self._weights, long_run, CRITERIA, unavailable
        )
        return dataclasses.replace(details, provenance=self.provenance)

    def curves(self, steps: int = 50) -> Scores:
        """[initial state, k]: the probability of success after k tokens."""
        starts = sparse.csr_array(sparse.eye_array(len(self.initial), len(self.states)))
        points = curves(self._workspace, self.matrix, self._success, starts, check_steps(steps))
        return self._scores(points.swapaxes(0, 1))

    def misparsing(self) -> Misparsing:
        """For each state, how often the next token is taken for a pair that the target lacks."""
        return misparsing(self.contests, self.learner, self.target, self.states.ranks)

    def diagram(self, max_states: int = 40) -> Diagram:
        """The state diagram. A larger chain is cut to its likeliest states, and says so."""
        return state_diagram(
            self.states,
            self.matrix,
            self.start,
            self.long_run,
            self.standards,
            self.learner,
            max_states,
        )

    @property
    def provenance(self) -> dict[str, Any]:
        options = {"learner": self.learner.name, "initial": str(self.request.initial)}
        return self.system.provenance(options | {"judge": self.request.judge})

    def blocks(self) -> list[Block]:
        return [present.table(self)]

    def tidy(self) -> Tidy:
        """One row for each state."""
        return present.tidy(self)

    def content(self) -> dict[str, Any]:
        header, rows, provenance = self.tidy()
        states = (dict(zip(header, row, strict=True)) for row in rows)
        return {**provenance, "target": self.target.name, "states": states}

    @functools.cached_property
    def _success(self) -> np.ndarray:
        success = success_in(self.standards, self._search, self._search.index.fetch())
        require_exact(success.doubt)
        return success.at()

    def _scores(self, array: np.ndarray) -> Scores:
        return Scores.of(CRITERIA, array, self.standards.unavailable[0])

    def _only(self, hierarchy: str | Hierarchy) -> np.ndarray:
        return np.arange(len(self.states)) == self.index(hierarchy)

    def _likeliest_first(self, values: np.ndarray) -> dict[Hierarchy, float]:
        order = np.argsort(-values, kind="stable")[: np.count_nonzero(values)]
        return dict(zip(self.states[order], values[order].tolist(), strict=True))
