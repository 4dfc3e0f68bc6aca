"""Finding the chains of some targets on the device, and how successful each state is."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import csr
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner
from jaxot.markov.limit import Limits
from jaxot.markov.reduction import moving, reduced, whole
from jaxot.markov.search import Search, chains_of
from jaxot.questions.scouting import Lookout
from jaxot.run.batches import Batch
from jaxot.tables.contests import Contests
from jaxot.tables.judge import Success, success_of
from jaxot.tables.standards import Standards
from jaxot.tables.steps import StepTable


class Chains(NamedTuple):
    """The chains of some targets as one matrix, ready to be solved."""

    matrix: sparse.csr_array
    limits: Limits
    chain_of: np.ndarray
    """[state]: the position of its target."""
    initial: np.ndarray
    """[target, initial hierarchy]: its state."""
    success: np.ndarray
    """[state, criterion]"""
    states: np.ndarray
    """[target]: how many it has, counting each of those that were merged."""
    doubt: np.ndarray | None = None
    """[state, criterion]: how far `success` may be off, if it is not known everywhere."""
    lost: np.ndarray | None = None
    """If the one chain is cut short, the states that can only end in its last."""

    def starts(self, weights: np.ndarray) -> sparse.csr_array:
        """[target, state]: where its learners start, given the initial hierarchies' weights."""
        bounds = len(weights) * np.arange(len(self.initial) + 1)
        return csr(
            bounds, self.initial.ravel(), np.tile(weights, len(self.initial)), len(self.chain_of)
        )


def begin_search(
    contests: Contests, learner: Learner, targets: Batch, initial: np.ndarray
) -> tuple[Search, StepTable]:
    """A search that holds each target's `initial` states, and the table of its steps."""
    layout = Layout.of(initial.shape[1])
    contests.workspace.require(24 * layout.words * len(initial) * len(targets))
    keys = np.concatenate([layout.encode(initial, t) for t in range(len(targets))])
    steps = StepTable(learner.comparisons(contests, targets), learner.rule)
    return Search(contests.workspace, keys), steps


def finished_search(
    contests: Contests, learner: Learner, targets: Batch, initial: np.ndarray
) -> Search:
    search, steps = begin_search(contests, learner, targets, initial)
    search.explore(steps, Lookout(contests, learner, targets, search))
    return search


def unreduced_chains(
    contests: Contests, learner: Learner, targets: Batch, initial: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """The keys of all states and their matrix, with none merged. The search's tables are freed."""
    search = finished_search(contests, learner, targets, initial)
    return search.index.fetch(), whole(search)


def success_in(standards: Standards, search: Search, keys: np.ndarray) -> Success:
    """Of a finished search's states. If not all can be counted, its sinks are."""

    def sinks_first() -> np.ndarray:
        return np.argsort(moving(search), kind="stable")

    return success_of(standards, search.queue, search.index.table.keys, keys, sinks_first)


def whole_chains(standards: Standards, learner: Learner, initial: np.ndarray) -> Chains:
    """Every state that the targets' learners reach."""
    contests, targets = standards.contests, standards.targets
    search = finished_search(contests, learner, targets, initial)
    keys = search.index.fetch()
    success = success_in(standards, search, keys)
    chain_of = chains_of(keys)
    matrix, kept, place = reduced(search, success.any(), chain_of)
    del search, keys
    doomed = np.arange(len(matrix.indptr) - 1 - len(kept), dtype=np.int32)
    return Chains(
        matrix,
        Limits(contests.workspace, matrix, doomed_from=len(kept)),
        np.append(chain_of[kept], doomed),
        place[: len(targets) * len(initial)].reshape(len(targets), -1),
        np.pad(success.at(kept), ((0, len(doomed)), (0, 0))),
        np.bincount(chain_of),
        None if success.doubt is None else np.pad(success.doubt[kept], ((0, len(doomed)), (0, 0))),
    )
