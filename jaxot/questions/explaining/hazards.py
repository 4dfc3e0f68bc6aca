"""What a system and a target put in a learner's way, before any learning (Tauberer 2008, §3)."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from jaxot.base.text import base_form, listed, surface_form
from jaxot.kernels.update import Demotion
from jaxot.learners.learner import Learner
from jaxot.model.harmony import preference
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.target import Target
from jaxot.questions.conflicts import find_conflict
from jaxot.questions.explaining.analyses import Analyses
from jaxot.tables.contests import Contests


@dataclass(frozen=True)
class Hazard:
    """`kind` is never-demoted, wrong-parse, never-posited or inconsistent."""

    kind: str
    culprits: tuple[str, ...]
    message: str


def find_hazards(
    contests: Contests, learner: Learner, target: Target, right: Analyses
) -> list[Hazard]:
    posited = learner.comparisons(contests, [target]).possible_positives()
    found = [
        _never_demoted(contests, posited, right) if isinstance(learner.rule, Demotion) else None,
        _never_posited(target, posited),
    ]
    if right.adult:
        found.append(_wrong_parse(contests, learner, target, right.adult))
    else:
        demands, reason = find_conflict(contests, target)
        found.append(Hazard("inconsistent", demands, f"No ranking gives these data: {reason}."))
    return [hazard for hazard in found if hazard]


def _never_demoted(contests: Contests, posited: np.ndarray, right: Analyses) -> Hazard | None:
    if not right.winners or not len(posited):
        return None
    system = contests.system

    def loser_preferring(rows: np.ndarray) -> np.ndarray:
        """[row, constraint]: whether it prefers a rival that the row can beat."""
        tableaux = contests.open(map(system.rows, system.input_of[rows].tolist()))
        rivals, counts = contests.rows(tableaux)
        preferences = preference(system.marks, rows.repeat(counts), rivals)
        against = (preferences < 0) & (preferences > 0).any(axis=1, keepdims=True)
        return np.logical_or.reduceat(against, counts.cumsum() - counts)

    demoted = loser_preferring(posited).any(axis=0)
    rows = np.unique(np.concatenate(right.winners))
    against = loser_preferring(rows)
    needed = np.all(
        [against[np.searchsorted(rows, own)].any(axis=0) for own in right.winners], axis=0
    )
    stuck = needed & ~demoted & ~system.fixed[demoted].any(axis=0)
    if not (names := tuple(system.constraints[c] for c in np.flatnonzero(stuck))):
        return None
    message = (
        f"{listed(names)} must be dominated in this language, but can never be demoted: no token "
        "is ever parsed as a candidate with more such marks than a rival."
    )
    return Hazard("never-demoted", names, message)


def _never_posited(target: Target, posited: np.ndarray) -> Hazard | None:
    system = target.system
    unseen = sorted(set(target.observed_inputs) - set(system.input_of[posited].tolist()))
    if not (names := tuple(system.inputs[tableau] for tableau in unseen)):
        return None
    message = (
        f"No token is ever parsed with the input {listed(map(base_form, names), 'or')}, so nothing "
        f"teaches the learner {'their outputs' if len(names) > 1 else 'its output'} directly."
    )
    return Hazard("never-posited", names, message)


def _wrong_parse(
    contests: Contests, learner: Learner, target: Target, adult: Hierarchy
) -> Hazard | None:
    system = contests.system
    clean = dataclasses.replace(learner, noisy_input=0.0)
    pairs = clean.comparisons(contests, [target]).pairs_of(np.array([adult.ranks]))
    wrong = np.flatnonzero(preference(system.marks, pairs.positive, pairs.negative).any(axis=1))
    if not len(wrong):
        return None
    parse, winner = int(pairs.positive[wrong[0]]), int(pairs.negative[wrong[0]])
    forms = tuple(dict.fromkeys(system.overt[row] for row in pairs.positive[wrong]))
    message = (
        f"Even the adult's ranking, {adult}, misparses {listed(map(surface_form, forms))}. It "
        f"takes {surface_form(system.overt[parse])} for {system.pair(parse)}, though its own "
        f"output is {surface_form(system.labels[winner])}. A learner with the right grammar "
        "still errs."
    )
    return Hazard("wrong-parse", forms, message)
