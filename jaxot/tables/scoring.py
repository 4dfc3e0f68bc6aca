"""Judging hierarchies on the host: by a survivor graph, or by counting where that is too wide."""

import collections
import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from jaxot.base.arrays import blocks
from jaxot.base.errors import OutOfPatienceError
from jaxot.model.conditions import both
from jaxot.tables.standards import Standards
from jaxot.tables.survivors import GraphTooLargeError, SurvivorGraph
from jaxot.tables.volumes import NEGLIGIBLE, Shares, Volumes

_GRAPH_WORK = 6000
"""For each state. Counting its conditions would cost no less."""

Profile = dict[tuple[str, ...], float]
"""A distribution over the sets of criteria that are met."""


class Scored(NamedTuple):
    values: np.ndarray
    """[hierarchy, criterion]. An unavailable criterion has 0."""
    doubt: np.ndarray | None
    """How far each value may be off, if any count had to be given up."""


def scores(
    standards: Standards,
    ranks: np.ndarray,
    targets: np.ndarray,
    order: Callable[[], np.ndarray] | None = None,
) -> Scored:
    """`order` gives the hierarchies with those first that it matters most to count."""
    if not (standards.is_wide and standards.refined):
        with graph_if_it_fits(standards, len(ranks)):
            identical = standards.identical(ranks, targets, refined=standards.refined)
            return Scored(
                identical + _by_graph(standards, ranks, targets, refined=standards.refined), None
            )
    low, high = _by_counting(standards, ranks, targets, order and order())
    doubt = (high - low) / 2
    values = standards.identical(ranks, targets, refined=True) + low + doubt
    return Scored(values, doubt if doubt.max(initial=0) > NEGLIGIBLE else None)


@contextlib.contextmanager
def graph_if_it_fits(standards: Standards, states: int, share: float = 1) -> Iterator[None]:
    """Leaves the block early where counting refinements would be the better way."""
    if not standards.refined:
        yield
        return
    workspace, allowed = standards.contests.workspace, math.inf
    if standards.is_wide:
        allowed = share * min(_GRAPH_WORK * states, workspace.patience / 3)
    gives_way = contextlib.suppress(GraphTooLargeError, OutOfPatienceError)
    with gives_way, workspace.at_most(allowed):
        yield


def has_small_graph(standards: Standards, ranks: np.ndarray, states: int) -> bool:
    """Whether it pays to tabulate so many states, going by one with large strata."""
    if not (standards.is_wide and standards.refined):
        return True
    with graph_if_it_fits(standards, states, share=1 / 4):
        _by_graph(standards, ranks[None], np.zeros(1, int), refined=True)
        return True
    return False


def succeeds(standards: Standards, ranks: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """[grammar, criterion], for grammars that were refined already, if the judge asks for that."""
    if standards.is_wide and standards.refined:
        values = _by_counting(standards, ranks, targets, None).low
    else:
        values = _by_graph(standards, ranks, targets, refined=False)
    return values + standards.identical(ranks, targets, refined=False) > 0.5


def require_exact(doubt: np.ndarray | None) -> None:
    if doubt is not None:
        raise OutOfPatienceError(
            "Some hierarchy's refinements are too many to count. `learn` gives bounds for them. "
            "Or raise --max-memory, or judge with `pooled`."
        )


def profiles(standards: Standards, ranks: np.ndarray) -> list[Profile]:
    """For a single target, that of each hierarchy. It is empty where it cannot be counted."""
    if not standards.judged_sections:
        return [{(): 1.0} for _ in ranks]
    if standards.is_wide and standards.refined:
        return _counted_profiles(standards, ranks)
    groups = [group for section in standards.sections for group in section.tests.groups]
    graph = SurvivorGraph.of(standards.contests, groups)
    outcomes = graph.outcomes(ranks, refined=standards.refined)
    names, passed, first = [], [], 0
    for tests, slots in standards.sections:
        own = slice(first, first + len(tests.groups))
        first = first + len(tests.groups)
        judged = list(map(standards.is_judged, slots))
        passed.append(tests.passed_by(graph.survivors(outcomes.indices, own))[:, judged])
        names += [name for _, name in itertools.compress(slots, judged)]
    found = [collections.defaultdict(float) for _ in ranks]
    owners = outcomes.tocoo().row
    for owner, met, share in zip(owners, np.hstack(passed), outcomes.data, strict=True):
        found[owner][tuple(itertools.compress(names, met))] += float(share)
    return [dict(profile) for profile in found]


def _by_graph(
    standards: Standards, ranks: np.ndarray, targets: np.ndarray, *, refined: bool
) -> np.ndarray:
    values = np.zeros((len(ranks), len(standards.criteria)))
    for section in standards.judged_sections:
        graph = section.tests.graph()
        for block in blocks(len(ranks), 1 << 14):
            if graph.nbytes > standards.contests.workspace.budget.host // 4:
                graph = section.tests.graph()
            outcomes, own = graph.outcomes(ranks[block], refined=refined), targets[block]
            values[block] += standards.success(section, graph, outcomes)[np.arange(len(own)), own]
    return values


def _by_counting(
    standards: Standards, ranks: np.ndarray, targets: np.ndarray, order: np.ndarray | None
) -> Shares:
    found = Shares(*np.zeros((2, len(ranks), len(standards.criteria))))
    order = np.arange(len(ranks)) if order is None else order
    volumes = Volumes(standards.contests.workspace)
    for target in np.unique(targets).tolist():
        if formulas := standards.formulas(target):
            own = order[targets[order] == target]
            cells = own[:, None], list(map(standards.criteria.index, formulas))
            found.low[cells], found.high[cells] = volumes.shares([*formulas.values()], ranks[own])
    return found


def _counted_profiles(standards: Standards, ranks: np.ndarray) -> list[Profile]:
    """Those who meet just a set of criteria are those who meet it, less those who meet more."""
    formulas = standards.formulas(0)
    sets = [
        met
        for size in range(len(formulas), -1, -1)
        for met in itertools.combinations(formulas, size)
    ]
    joint = [both(formulas[name] for name in met) for met in sets]
    low, high = Volumes(standards.contests.workspace).shares(joint, ranks)
    found = []
    for shares, most in zip(low, high, strict=True):
        is_counted = (most - shares).max() <= NEGLIGIBLE
        profile: Profile = {}
        for met, share in zip(sets, shares.tolist(), strict=True):
            profile[met] = share - sum(p for more, p in profile.items() if set(met) < set(more))
        found.append({met: p for met, p in profile.items() if p > 1e-12 and is_counted})
    return found
