"""Comparisons: the positive and negative candidates that a token makes a learner weigh.

An update sees only which constraints prefer which candidate, so comparisons are numbered by that
preference vector.
"""

import copy
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from jaxot.base.arrays import Growing, GrowingRows, blocks, bounds_of, csr, summed
from jaxot.base.index import KeyIndex
from jaxot.model.harmony import preference
from jaxot.model.system import System
from jaxot.tables.contests import Contests
from jaxot.tables.survivors import PairedGraph, SurvivorGraph

SHARED_ROWS = 10_000
"""In a larger system, targets have too few tokens in common to share a root."""
_PAIRED_FROM = 24
"""With so many tableaux, parsing and production are worth a graph each."""
_KEPT_BYTES = 15 * 10**7

Token = tuple[int, ...]
"""The rows that a learner may take one token for."""


class Tokens(NamedTuple):
    """What several targets say. Each list of tokens is one root of a survivor graph."""

    lists: Sequence[Sequence[Token]]
    """All are equally long. A token's place in its list is its *column*."""
    list_of_target: np.ndarray
    weights: np.ndarray
    """[target, column]: how often the target says that token of its list."""
    apart: bool = False
    """Whether each list is one token, and needs only that token's tableaux."""

    @classmethod
    def of(
        cls, tokens: Sequence[Token], frequencies: Sequence[Mapping[int, float]], *, shared: bool
    ) -> "Tokens":
        """Each target has frequencies by token. Unless `shared`, it lists only its own tokens."""
        weights = np.zeros((len(frequencies), len(tokens)))
        for target, own in enumerate(frequencies):
            weights[target, list(own)] = list(own.values())
        if shared:
            return cls([tokens], np.zeros(len(weights), int), weights)
        # Shorter lists are filled up with tokens that are never said.
        columns = np.argsort(weights == 0, axis=1, kind="stable")[
            :, : (weights > 0).sum(axis=1).max()
        ]
        lists = [[tokens[token] for token in own] for own in columns.tolist()]
        return cls(lists, np.arange(len(weights)), np.take_along_axis(weights, columns, axis=1))

    @property
    def columns(self) -> int:
        return self.weights.shape[1]

    def separately(self) -> tuple["Tokens", sparse.csr_array]:
        """Each distinct token as a target that says nothing else, and [target, token]: weights."""
        targets, columns = self.weights.nonzero()
        numbers: dict[Token, int] = {}
        said = [
            numbers.setdefault(self.lists[own][column], len(numbers))
            for own, column in zip(self.list_of_target[targets], columns, strict=True)
        ]
        count, bounds = len(numbers), bounds_of(np.bincount(targets))
        alone = Tokens([[each] for each in numbers], np.arange(count), np.ones((count, 1)), True)
        return alone, csr(bounds, np.array(said), self.weights[targets, columns], count)

    def within(self, columns: slice) -> "Tokens":
        lists = [tokens[columns] for tokens in self.lists]
        return Tokens(lists, self.list_of_target, self.weights[:, columns])


class Pairs(NamedTuple):
    """Positive and negative rows, by the case and the token's column that they arise from."""

    case: np.ndarray
    column: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    share: np.ndarray
    """The probability of the pair, given the token."""


class Comparisons:
    """The comparisons that hierarchies make, when one evaluation both parses and produces.

    The graph has a contest for each token's parses, and one for each tableau that they lie in.
    Columns that all targets weigh in the same proportion form one *channel*.

    Args:
        refined: whether a random refinement evaluates, rather than the pooled strata.
        ignores: which preference vectors change nothing. They all count as one comparison.
    """

    def __init__(
        self,
        contests: Contests,
        tokens: Tokens,
        refined: bool,
        ignores: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.contests, self.refined, self._ignores = contests, refined, ignores
        self._listen(tokens)

    def _listen(self, tokens: Tokens) -> None:
        system, self.tokens = self.contests.system, tokens
        self._scale = tokens.weights.max(axis=0)
        channels = KeyIndex(np.float64, len(tokens.weights))
        self._channel = channels.add((tokens.weights / self._scale).T)
        self._channel_weights = channels.keys
        self._preferences = _Preferences(system, self._ignores)
        parses = [row for own in tokens.lists for token in own for row in token]
        inputs = np.unique(system.input_of[parses])
        self.graph = _graph_of(self.contests, tokens, inputs.tolist())
        self._tableau_of_row = tokens.columns + np.searchsorted(inputs, system.input_of)
        self._at_leaves, self._row_of_leaf = GrowingRows(), Growing(np.int32)

    @property
    def preferences(self) -> np.ndarray:
        """[comparison, constraint]: 1 for the positive candidate, -1 for the negative, or 0."""
        return self._preferences.index.keys

    def split(self, parts: int) -> list[Self]:
        """The same comparisons, with the tokens shared out among new graphs."""
        found = []
        for columns in blocks(self.tokens.columns, -(-self.tokens.columns // parts)):
            found.append(copy.copy(self))
            found[-1]._listen(self.tokens.within(columns))
        return found

    def by_token(self) -> tuple[Self, sparse.csr_array]:
        """The same comparisons for `Tokens.separately`, and its weights."""
        tokens, weights = self.tokens.separately()
        separate = copy.copy(self)
        separate._listen(tokens)
        return separate, weights

    def forget(self) -> None:
        """Start again with an empty graph. Comparisons get new numbers."""
        self._listen(self.tokens)

    def by_channel(self, outcomes: sparse.csr_array, lists: np.ndarray) -> sparse.csr_array:
        """[case, comparison and channel]. A case is a distribution, with a list of tokens."""
        self._row_of_leaf.pad(len(self.graph), -1)
        new = np.unique(outcomes.indices[self._row_of_leaf.array.take(outcomes.indices) < 0])
        for block in blocks(len(new), (1 << 16) // self.tokens.columns):
            table = self._tabulated(self._pairs_at(new[block]), len(new[block]))
            self._row_of_leaf.array[new[block]] = self._at_leaves.append(table)
            self.contests.workspace.hold(self, self._at_leaves.nbytes + self._preferences.nbytes)
        rows = self._row_of_leaf.array.take(outcomes.indices)
        reached = csr(outcomes.indptr, rows, outcomes.data, len(self._at_leaves))
        return reached @ self._at_leaves.matrix(self._width)

    def for_targets(self, table: sparse.csr_array, targets: np.ndarray) -> sparse.csr_array:
        """[case, comparison]: its probability, from `by_channel` and each case's target."""
        comparison, channel = np.divmod(table.indices, len(self._channel_weights))
        weights = self._channel_weights[channel, targets.repeat(np.diff(table.indptr))]
        made = csr(table.indptr, comparison, table.data * weights, len(self.preferences))
        return made if len(self._channel_weights) == 1 and weights.all() else summed(made)

    def possible_positives(self) -> np.ndarray:
        """The rows that the first list's tokens can be taken for, under some hierarchy."""
        return np.unique(self.contests.rows(self.contests.open(self.tokens.lists[0]))[0])

    def pairs_of(self, ranks: np.ndarray) -> Pairs:
        """The candidates that each hierarchy compares for the first target, and how often."""
        separate, weights = self.by_token()
        said = weights[np.zeros(len(ranks), int)]
        owner = np.arange(len(ranks)).repeat(np.diff(said.indptr))
        outcomes = separate.graph.outcomes(ranks[owner], refined=self.refined, roots=said.indices)
        pairs = separate._pairs(outcomes, said.indices)
        return pairs._replace(case=owner[pairs.case], share=pairs.share * said.data[pairs.case])

    def _pairs(self, outcomes: sparse.csr_array, lists: np.ndarray) -> Pairs:
        pairs = self._pairs_at(outcomes.indices)
        case = np.arange(len(lists)).repeat(np.diff(outcomes.indptr))
        return pairs._replace(case=case[pairs.case], share=pairs.share * outcomes.data[pairs.case])

    @property
    def _width(self) -> int:
        return len(self.preferences) * len(self._channel_weights)

    def _pairs_at(self, leaves: np.ndarray) -> Pairs:
        """Each best parse meets each winner of its own tableau. Ties are split evenly."""
        columns, contests = self.tokens.columns, self.graph.contests_at(leaves)
        positive, parses = self.contests.rows(contests[:, :columns].ravel())
        leaf, column = np.divmod(np.arange(len(parses)).repeat(parses), columns)
        tableau = self._tableau_of_row[positive]
        if self.tokens.apart:
            input_of = self.contests.system.input_of
            rows, counts = self.contests.rows(contests[:, 1:].ravel())
            inputs = input_of[rows[counts.cumsum() - counts]].reshape(len(leaves), -1)
            tableau = 1 + (inputs[leaf] == input_of[positive, None]).argmax(axis=1)
        negative, winners = self.contests.rows(contests[leaf, tableau])
        share = 1 / (parses.repeat(parses) * winners)
        leaf, column, positive, share = (x.repeat(winners) for x in (leaf, column, positive, share))
        return Pairs(leaf, column, positive, negative, share)

    def _tabulated(self, pairs: Pairs, cases: int) -> sparse.csr_array:
        """[case, comparison and channel]. The pairs are in the order of their cases."""
        comparisons = self._preferences.of(pairs.positive, pairs.negative)
        columns = comparisons * len(self._channel_weights) + self._channel.take(pairs.column)
        bounds = np.searchsorted(pairs.case, np.arange(cases + 1))
        return summed(
            csr(bounds, columns, pairs.share * self._scale.take(pairs.column), self._width)
        )


class _Preferences:
    """Numbers preference vectors, and remembers the number for each pair of rows.

    Each positive row gets a cell for every row of its tableau, when it first comes up.
    """

    def __init__(self, system: System, ignores: Callable[[np.ndarray], np.ndarray]) -> None:
        self._system, self._ignores = system, ignores
        self.index = KeyIndex(np.int8, len(system.constraints))
        self._has_cells = np.zeros(len(system.labels), bool)
        self._offset = np.zeros(len(system.labels), np.int64)
        self._cells = Growing(np.int32)

    @property
    def nbytes(self) -> int:
        return self.index.nbytes + self._cells.nbytes

    def of(self, positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
        system = self._system
        if len(new := np.unique(positives[~self._has_cells.take(positives)])):
            first, last = (system.bounds[system.input_of[new] + k] for k in (0, 1))
            starts = len(self._cells) + bounds_of(last - first)
            self._has_cells[new], self._offset[new] = True, starts[:-1] - first
            self._cells.pad(starts[-1], -1)
        cells = self._offset.take(positives) + negatives
        (unknown,) = (self._cells.array.take(cells) < 0).nonzero()
        if len(unknown):
            unknown = unknown[np.unique(cells[unknown], return_index=True)[1]]
            preferences = preference(system.marks, positives[unknown], negatives[unknown])
            preferences[self._ignores(preferences)] = 0
            self._cells.array[cells[unknown]] = self.index.add(preferences)
        return self._cells.array.take(cells).astype(np.int64)


def _own_tableaux(contests: Contests, tokens: Tokens) -> np.ndarray:
    """[list, slot]: the contests of its token's inputs, filled up with a row of some other."""
    system = contests.system
    sources = [sorted(set(system.input_of[list(token)].tolist())) for (token,) in tokens.lists]
    found = np.empty((len(sources), max(map(len, sources))), np.int32)
    opened = contests.open(system.rows(tableau) for own in sources for tableau in own)
    for own, slots, first in zip(sources, found, bounds_of(list(map(len, sources))), strict=False):
        slots[:] = system.bounds[min(set(range(len(own) + 1)).difference(own))]
        slots[: len(own)] = opened[first : first + len(own)]
    return found


def _graph_of(contests: Contests, tokens: Tokens, inputs: list[int]) -> SurvivorGraph:
    """The contests of the tokens' parses, followed by those of these inputs' tableaux."""
    tableaux = list(map(contests.system.rows, inputs))
    parses = contests.open(token for own in tokens.lists for token in own).reshape(
        len(tokens.lists), -1
    )
    if tokens.apart:
        return SurvivorGraph(contests, np.hstack([parses, _own_tableaux(contests, tokens)]))
    if len(inputs) < _PAIRED_FROM:
        return SurvivorGraph(
            contests, np.hstack([parses, np.tile(contests.open(tableaux), (len(parses), 1))])
        )
    # Production is the same for every target, so its graph is kept for the next ones.
    last_inputs, production = contests.production or ([], None)
    room = min(_KEPT_BYTES, contests.workspace.budget.host // 16)
    if (
        last_inputs != inputs
        or not isinstance(production, SurvivorGraph)
        or production.nbytes > room
    ):
        production = SurvivorGraph.of(weakref.proxy(contests), tableaux)
        contests.production = inputs, production
    return PairedGraph(SurvivorGraph(contests, parses), production)
