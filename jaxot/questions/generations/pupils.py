"""Which language a pupil ends up speaking: of one teacher, or in a population."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from jaxot.base.index import KeyIndex
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner
from jaxot.markov.destinations import Destinations, destinations, faint_states
from jaxot.markov.search import chains_of
from jaxot.model.parts import MIN_SHARE
from jaxot.model.target import Target
from jaxot.questions.exploring import finished_search, unreduced_chains
from jaxot.run.batches import Batch, Solved
from jaxot.tables.contests import Contests
from jaxot.tables.languages import spoken
from jaxot.tables.token_moves import token_moves


@dataclass(frozen=True)
class Pupil:
    """How all pupils learn. Without `steps`, they are judged in the limit."""

    learner: Learner
    initial: np.ndarray
    weights: np.ndarray
    steps: int | None
    winners: np.ndarray
    """Those of the typology's languages, as in `Languages`."""

    def of_teachers(self, contests: Contests, teachers: Batch) -> Solved[Destinations]:
        """For each, a distribution over the languages."""
        keys, matrix = unreduced_chains(contests, self.learner, teachers, self.initial)
        teacher_of, start = chains_of(keys), self.start(len(keys), len(teachers))
        mass, error, _ = destinations(contests.workspace, matrix, start, self.steps, teacher_of)
        faint = np.bincount(teacher_of, faint_states(matrix, start, mass, self.steps)) > 0
        (ends,), distinct = mass.nonzero(), KeyIndex(np.uint8, self.initial.shape[1])
        hierarchy = distinct.add(self.ranks(keys[ends]))
        ending = sparse.csr_array((mass[ends], (teacher_of[ends], hierarchy)))
        outcomes = sparse.csr_array(ending @ spoken(contests, self.winners, distinct.keys))
        rows = zip(outcomes.toarray(), faint.tolist(), strict=True)
        return Solved([Destinations(row, error, is_faint) for row, is_faint in rows], len(keys))

    def start(self, states: int, chains: int = 1) -> np.ndarray:
        return np.pad(np.tile(self.weights, chains), (0, states - chains * len(self.weights)))

    def ranks(self, keys: np.ndarray) -> np.ndarray:
        return Layout.of(self.initial.shape[1]).decode(keys, self.initial.shape[1])


class Community:
    """Pupils who hear all adults. One chain serves every mixture of the tokens heard so far."""

    def __init__(self, contests: Contests, pupil: Pupil, languages: Sequence[Target]) -> None:
        self._contests, self._pupil, self._languages = contests, pupil, languages
        self._speakers = np.zeros(0, int)

    def pupils(self, adults: np.ndarray) -> Destinations:
        """The shares of the next generation."""
        if not np.isin(np.flatnonzero(adults), self._speakers).all():
            self._admit(np.union1d(self._speakers, np.flatnonzero(adults)))
        heard = self._moves.heard.T @ adults[self._speakers]
        # With less, products of shares would leave the range of a float.
        matrix = self._moves.matrix(np.where(heard < MIN_SHARE**2, 0, heard))
        start = self._pupil.start(len(matrix.indptr) - 1)
        mass, error, _ = destinations(self._contests.workspace, matrix, start, self._pupil.steps)
        return Destinations(self._spoken.T @ mass, error)

    def _admit(self, speakers: np.ndarray) -> None:
        """With them come all the languages that say nothing new."""
        contests, pupil, learner = self._contests, self._pupil, self._pupil.learner
        rows = {row for language in speakers for row in self._languages[language].rows}
        self._speakers = np.flatnonzero([rows.issuperset(each.rows) for each in self._languages])
        everyone = Target.observed(
            "the population", contests.system, dict.fromkeys(rows, 1).items()
        )
        ranks = pupil.ranks(
            finished_search(contests, learner, [everyone], pupil.initial).index.fetch()
        )
        teachers = [self._languages[language] for language in self._speakers.tolist()]
        comparisons = learner.comparisons(contests, teachers, shared=True)
        self._moves = token_moves(comparisons, learner.rule, ranks)
        self._spoken = spoken(contests, pupil.winners, ranks)
        contests.workspace.hold(self, 12 * (self._moves.chances.nnz + self._spoken.nnz))
