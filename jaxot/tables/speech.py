"""What hierarchies say for each input, and whether that is what a target says."""

import collections
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import bounds_of, csr
from jaxot.model.parts import Evidence
from jaxot.model.target import Target, consistent_rows
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.contests import Contests
from jaxot.tables.survivors import SurvivorGraph
from jaxot.tables.walks import Profiles


class Said(NamedTuple):
    """A *habit* is one input's distribution of winners. A profile has a habit for each input."""

    habits: np.ndarray
    """[profile, input]"""
    outputs: sparse.csr_array
    """[habit, row]: how often the row is said. Tied winners share evenly."""
    right: np.ndarray
    """[habit]: the probability that the winners are the target's."""
    mastered: np.ndarray
    """[habit]: whether they always are."""


class Speech:
    """`inputs` are the tableaux for which the target has a form. All arrays follow their order."""

    def __init__(self, contests: Contests, target: Target, *, refined: bool) -> None:
        system, self._contests, self.target = target.system, contests, target
        self._token_of = np.full(len(system.labels), -1)
        self._is_required = np.zeros(len(system.labels), bool)
        required = collections.Counter[int]()
        for token, row in enumerate(target.rows):
            rows = list(consistent_rows(system, row, target.evidence))
            self._token_of[rows] = token
            # A form that was heard without its input may have come from any that can have it.
            if len(sources := set(system.input_of[rows].tolist())) == 1:
                self._is_required[rows] = True
                required.update(sources)
        possible = system.input_of[self._token_of >= 0]
        self.inputs: np.ndarray = np.intersect1d(possible, target.observed_inputs)
        self._required = np.array([required[tableau] for tableau in range(len(system.inputs))])
        opening = contests.open(map(system.rows, self.inputs.tolist()))
        self._behaviours = behaviours_of(SurvivorGraph(contests, opening[:, None]), refined=refined)
        self._profiles = Profiles(self._behaviours)

    def profiles(self, ranks: np.ndarray) -> np.ndarray:
        workspace = self._contests.workspace
        with workspace.at_most(workspace.patience):
            return self._profiles.of(ranks)

    def said(self, profiles: np.ndarray) -> Said:
        self._contests.workspace.require(40 * len(profiles) * len(self.inputs))
        behaviours = self._profiles.behaviours(profiles)
        is_used = np.bincount(behaviours.ravel()) > 0
        outcomes = self._behaviours.outcomes(np.flatnonzero(is_used))
        leaves, leaf_of = np.unique(outcomes.indices, return_inverse=True)
        outcomes = csr(outcomes.indptr, leaf_of, outcomes.data, len(leaves))
        rows, ties = self._contests.rows(self._behaviours.graph.contests_at(leaves)[:, 0])
        winners = csr(bounds_of(ties), rows, (1 / ties).repeat(ties), len(self._token_of))
        is_right = self._are_right(rows, ties)
        mastered = np.equal(outcomes @ ~is_right, 0)
        return Said(
            (is_used.cumsum(dtype=np.int32) - 1)[behaviours],
            outcomes @ winners,
            np.where(mastered, 1, outcomes @ is_right),
            mastered,
        )

    def by_input(self, rows: np.ndarray, shares: np.ndarray) -> dict[int, dict[str, float]]:
        """The shares of some rows, in their order, as each input's outputs, the likeliest first."""
        system, found = self.target.system, collections.defaultdict(collections.Counter)
        labels = system.labels if self.target.evidence is Evidence.PAIRS else system.overt
        inputs = np.searchsorted(self.inputs, system.input_of[rows])
        for i, row, share in zip(inputs.tolist(), rows.tolist(), shares.tolist(), strict=True):
            found[i][labels[row]] += share
        return {i: dict(outputs.most_common()) for i, outputs in found.items()}

    def _are_right(self, rows: np.ndarray, ties: np.ndarray) -> np.ndarray:
        """For each set of winners: none is foreign to the target, and no form of its is missing."""
        owner, tokens = np.arange(len(ties)).repeat(ties), self._token_of[rows]
        has_foreign = np.bincount(owner, tokens < 0) > 0
        met = np.unique(np.column_stack([owner, tokens])[self._is_required[rows]], axis=0)
        inputs = self.target.system.input_of[rows[bounds_of(ties)[:-1]]]
        return ~has_foreign & (
            np.bincount(met[:, 0], minlength=len(ties)) == self._required[inputs]
        )
