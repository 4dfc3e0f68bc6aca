"""Comparisons when parsing and production use independent refinements (Jarosz 2013).

The positive and the negative candidate are then independent, given the input. So each has its own
distribution under a hierarchy, and every positive meets every winner of its tableau.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import blocks, bounds_of, csr, spans
from jaxot.tables.comparisons import Comparisons, Pairs, Tokens
from jaxot.tables.contests import Contests


class Picks(NamedTuple):
    """The probability that a row is picked from a group, in the order of case, group and row."""

    case: np.ndarray
    group: np.ndarray
    row: np.ndarray
    share: np.ndarray


class ResampledComparisons(Comparisons):
    """The best parse under one refinement meets the winner under another, if they sound unlike."""

    def by_channel(self, outcomes: sparse.csr_array, lists: np.ndarray) -> sparse.csr_array:
        parts = [
            self._tabulated(self._pairs(outcomes[block], lists[block]), len(lists[block]))
            for block in blocks(len(lists), (1 << 16) // self.tokens.columns)
        ]
        for part in parts:
            part.resize(len(part.indptr) - 1, self._width)
        return sparse.csr_array(sparse.vstack(parts, format="csr"))

    def _pairs(self, outcomes: sparse.csr_array, lists: np.ndarray) -> Pairs:
        system, columns = self.contests.system, self.tokens.columns
        leaves, places = np.unique(outcomes.indices, return_inverse=True)
        outcomes = csr(outcomes.indptr, places, outcomes.data, len(leaves))
        contests = self.graph.contests_at(leaves)
        winners = self._picks(outcomes, contests[:, columns:])
        positives, unused = self._positives(outcomes, contests[:, :columns], winners, lists)

        def case_and_input(picks: Picks) -> np.ndarray:
            return picks.case * len(system.inputs) + system.input_of[picks.row]

        own, rival = _matches(case_and_input(positives), case_and_input(winners))
        positive, negative = positives.row[own], winners.row[rival]
        negative = np.where(
            system.form_of[negative] == system.form_of[positive], positive, negative
        )
        shares = positives.share[own] * winners.share[rival]
        pairs = Pairs(positives.case[own], positives.group[own], positive, negative, shares)
        if unused is None:
            return pairs
        idle = Pairs(unused.case, unused.group, unused.row, unused.row, unused.share)
        order = np.argsort(np.append(pairs.case, idle.case), kind="stable")
        return Pairs(*(np.append(a, b)[order] for a, b in zip(pairs, idle, strict=True)))

    def _positives(
        self, outcomes: sparse.csr_array, parses: np.ndarray, winners: Picks, lists: np.ndarray
    ) -> tuple[Picks, Picks | None]:
        """The parses of each token, and the share of it that gets none, with any row."""
        return self._picks(outcomes, parses), None

    def _picks(self, outcomes: sparse.csr_array, contests: np.ndarray) -> Picks:
        """`contests` is [leaf, group], for the leaves over which `outcomes` are distributions."""
        rows, ties = self.contests.rows(contests.ravel())
        groups, size = contests.shape[1], len(self.contests.system.labels)
        group = (np.arange(len(ties)) % groups).repeat(ties)
        choices, choice = np.unique(group * size + rows, return_inverse=True)
        at_leaves = csr(bounds_of(ties)[::groups], choice, (1 / ties).repeat(ties), len(choices))
        picked = sparse.csr_array(outcomes @ at_leaves).sorted_indices()
        case = np.arange(len(picked.indptr) - 1).repeat(np.diff(picked.indptr))
        return Picks(case, *np.divmod(choices[picked.indices], size), picked.data)


class ExpectedComparisons(ResampledComparisons):
    """The parse is one of the learner's own productions of the form, all inputs being as likely.

    With `tries`, the learner gives up after so many productions that sound wrong.
    """

    def __init__(
        self,
        contests: Contests,
        tokens: Tokens,
        refined: bool,
        ignores: Callable[[np.ndarray], np.ndarray],
        tries: int | None = None,
    ) -> None:
        self._tries = tries
        super().__init__(contests, tokens, refined, ignores)

    def possible_positives(self) -> np.ndarray:
        parses = np.unique(np.concatenate(self.tokens.lists[0]))
        system = self.contests.system
        tableaux = self.contests.open(map(system.rows, set(system.input_of[parses].tolist())))
        return np.intersect1d(parses, self.contests.rows(tableaux)[0])

    def _listen(self, tokens: Tokens) -> None:
        super()._listen(tokens)
        system = self.contests.system
        places = sorted(
            (number * len(system.labels) + row, column)
            for number, own in enumerate(tokens.lists)
            for column, token in enumerate(own)
            for row in token
        )
        self._list_and_row, self._column = np.array(places).T
        self._sources = np.array(
            [[len(set(system.input_of[list(token)])) for token in own] for own in tokens.lists]
        )

    def _positives(
        self, outcomes: sparse.csr_array, parses: np.ndarray, winners: Picks, lists: np.ndarray
    ) -> tuple[Picks, Picks]:
        columns, size = self.tokens.columns, len(self.contests.system.labels)
        own, place = _matches(lists[winners.case] * size + winners.row, self._list_and_row)
        case, column, shares = winners.case[own], self._column[place], winners.share[own]
        token = case * columns + column
        totals = np.bincount(token, shares, len(lists) * columns)
        found, missed = (totals > 0).astype(float), (totals == 0).astype(float)
        if self._tries:
            chance = np.minimum(totals / self._sources[lists].ravel(), 1)
            with np.errstate(divide="ignore"):
                log_missed = self._tries * np.log1p(-chance)
            found, missed = -np.expm1(log_missed), np.exp(log_missed)
        (unparsed,) = missed.nonzero()
        unused = Picks(*np.divmod(unparsed, columns), np.zeros_like(unparsed), missed[unparsed])
        return Picks(case, column, winners.row[own], shares * found[token] / totals[token]), unused


def _matches(wanted: np.ndarray, offered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of positions at which the two arrays are equal."""
    order = np.argsort(offered, kind="stable")
    first, last = (np.searchsorted(offered[order], wanted, side) for side in ("left", "right"))
    return np.arange(len(wanted)).repeat(last - first), order[spans(first, last - first)]
