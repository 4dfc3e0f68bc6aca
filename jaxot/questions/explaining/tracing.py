"""Following one learner into a failure, token by token."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from jaxot.kernels.step import successors
from jaxot.learners.learner import Learner
from jaxot.model.harmony import preference
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.ranks import NARROW
from jaxot.present.parts.tableau import DrawnTableau
from jaxot.questions.explaining.analyses import analyses
from jaxot.questions.explaining.blame import Blame, Share
from jaxot.questions.explaining.counted import CountedBlame
from jaxot.questions.explaining.explanation import Failure, Lesson, Move
from jaxot.questions.explaining.hazards import find_hazards
from jaxot.questions.tableau import draw
from jaxot.tables.standards import Standards


class Course(NamedTuple):
    """The hierarchies of one failing learner. What only a whole chain can tell may be None."""

    position: int
    """That of its failure, within the share."""
    ranks: np.ndarray
    probability: float | None = None
    cycle_size: int | None = None
    earlier_moves: int = 0


class Tracer:
    """`is_refined` says that the grammars to blame are refinements already."""

    def __init__(
        self, standards: Standards, learner: Learner, criterion: str, *, is_refined: bool = False
    ) -> None:
        self._contests, (self._target,) = standards.contests, standards.targets
        self._learner, self._refined = learner, standards.refined
        right = analyses(standards, criterion)
        self.hazards = tuple(find_hazards(self._contests, learner, self._target, right))
        kind = CountedBlame if standards.is_wide and self._refined and not is_refined else Blame
        self.blame = kind(self._contests, self._target, criterion, right.rows)
        self._comparisons = learner.comparisons(self._contests, [self._target])

    def failure(self, share: Share, course: Course, states: int, cycling: float | None) -> Failure:
        system, extension = self._contests.system, self._target.extension
        example = self.blame.example(share, course.position, course.ranks[-1])
        forms = example and {system.overt[row] for row in example.winners}
        tableau = under = lesson = None
        if share.domination and example and example.witness:
            right, wrong = example.witness
            roles = {right: "target", wrong: "learner"}
            tableau = self._tableau(course.ranks[-1], roles, self._refined)
            under = system.constraints[share.domination.under]
            lesson = self._lesson(course.ranks[-1], right, wrong)
        stuck = (each.culprits for each in self.hazards if each.kind == "never-demoted")
        return Failure(
            domination=share.domination and share.domination.describe(system.constraints),
            probability=float(share.masses.sum()),
            lacking=float(share.lacking),
            cycling=cycling,
            states=states,
            start=Hierarchy.of(system.constraints, course.ranks[0]),
            earlier_moves=course.earlier_moves,
            path=tuple(itertools.starmap(self._move, itertools.pairwise(course.ranks))),
            path_probability=course.probability,
            cycle_size=course.cycle_size,
            never_demoted=under if under in next(stuck, ()) else None,
            tableau=tableau,
            overgenerated=None if forms is None else tuple(sorted(forms - extension)),
            undergenerated=None if forms is None else tuple(sorted(extension - forms)),
            lesson=lesson,
        )

    def _lesson(self, ranks: np.ndarray, right: int, wrong: int) -> Lesson:
        system = self._contests.system
        hierarchy = Hierarchy.of(system.constraints, ranks)
        drawn = draw(self._contests, hierarchy, {right: "", wrong: ""}, brief=True)
        return Lesson(
            drawn.input,
            system.labels[right],
            system.labels[wrong],
            "".join("eWL"[side] for side in preference(system.marks, right, wrong)),
            dataclasses.replace(drawn, compared_with=0),
        )

    def _move(self, ranks: np.ndarray, goal: np.ndarray) -> Move:
        system, device = self._contests.system, self._contests.workspace.device
        pairs = self._comparisons.pairs_of(ranks[None])
        preferences = preference(system.marks, pairs.positive, pairs.negative)
        before = np.tile(ranks, (len(preferences), 1))
        reached = successors(device, system, self._learner.rule, before, preferences)
        chances = pairs.share * (reached == goal).all(axis=1)
        positive, negative = (int(x[chances.argmax()]) for x in (pairs.positive, pairs.negative))
        was, now = (np.sign(each[:, None].astype(int) - each) for each in (ranks, goal))
        demoted = np.flatnonzero((now > was).any(axis=1))
        roles = {positive: "heard", negative: "learner"}
        return Move(
            token=system.overt[positive],
            parse=system.pair(positive),
            produced=system.labels[negative],
            demoted=tuple(system.constraints[c] for c in demoted),
            after=Hierarchy.of(system.constraints, goal),
            probability=float(chances.sum()),
            tableau=self._tableau(ranks, roles, self._learner.variationist),
        )

    def _tableau(self, ranks: np.ndarray, roles: dict[int, str], refined: bool) -> DrawnTableau:
        """The right and the wrong row; if `refined`, under a refinement that favours the wrong."""
        system, right, wrong = self._contests.system, next(iter(roles)), list(roles)[-1]
        if refined:
            leanings = preference(system.marks, right, wrong)
            ranks = np.argsort(np.lexsort(np.stack([leanings, ranks])))
        hierarchy = Hierarchy.of(system.constraints, ranks)
        return draw(self._contests, hierarchy, roles, brief=len(ranks) > NARROW)
