"""The Triggering Learning Algorithm as a Markov chain (Niyogi and Berwick 1996).

A learner whose grammar lacks the sentence that it hears flips one parameter at random (the single
value constraint), and keeps the flip only if the new grammar has the sentence (greediness).
"""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from jaxot.base.arrays import csr
from jaxot.base.workspace import Workspace
from jaxot.markov.flow import BYTES_PER_EDGE
from jaxot.model.parameters import ParameterSpace

_DENSE_SPEED = 40
"""A dense product does so many multiplications in the time that a sparse one does one."""


@dataclass(frozen=True)
class TLA:
    """The Triggering Learning Algorithm of Gibson and Wexler (1994).

    Args:
        single_value: flip one parameter. Otherwise try any other grammar.
        greedy: keep the move only if the new grammar has the sentence.
    """

    single_value: bool = True
    greedy: bool = True

    @property
    def name(self) -> str:
        kept = {"the single value constraint": self.single_value, "greediness": self.greedy}
        dropped = " or ".join(part for part, is_kept in kept.items() if not is_kept)
        return f"the TLA without {dropped}" if dropped else "the TLA"

    def moves(self, space: ParameterSpace) -> int:
        """How many each grammar may try."""
        return len(space.parameters) if self.single_value else len(space.grammars) - 1


class Triggering:
    """The chains of one learner in one space, for teachers among the `speakers`."""

    def __init__(
        self, workspace: Workspace, space: ParameterSpace, learner: TLA, speakers: np.ndarray
    ) -> None:
        self._space, self._learner = space, learner
        self._triggers = None
        if learner.single_value and learner.greedy:
            self._triggers = _Triggers(workspace, space, speakers)

    @property
    def edges(self) -> int:
        """The most that one chain has."""
        return len(self._space.grammars) * (self._learner.moves(self._space) + 1)

    def matrix(self, workspace: Workspace, heard: sparse.csr_array) -> sparse.csr_array:
        """One chain after another, for each row of [teacher, sentence]."""
        space, count, size = self._space, len(heard.indptr) - 1, len(self._space.grammars)
        workspace.require(BYTES_PER_EDGE * count * self.edges)
        if self._triggers:
            chances = self._triggers.chances(heard)
        else:
            chances = np.stack([self._chances(workspace, heard[[row]]) for row in range(count)])
        chances = chances.reshape(count, size, -1) / self._learner.moves(space)
        own = np.arange(size)[:, None]
        tried = space.neighbours if self._learner.single_value else own.T
        chances *= tried != own
        staying = np.maximum(1 - chances.sum(axis=2, keepdims=True), 0)
        successors = np.hstack([np.broadcast_to(tried, chances.shape[1:]), own]).astype(np.int32)
        matrix = csr(
            successors.shape[1] * np.arange(count * size + 1),
            (successors + size * np.arange(count, dtype=np.int32)[:, None, None]).ravel(),
            np.concatenate([chances, staying], axis=2).ravel(),
            count * size,
        )
        matrix.eliminate_zeros()
        return matrix

    def causes(self, heard: sparse.csr_array, grammar: int, successor: int) -> list[str]:
        """The sentences of one teacher that can cause this move, the likeliest first."""
        before, after = self._space.has[[grammar, successor]][:, heard.indices].toarray()
        can_cause = ~before & (after | (not self._learner.greedy))
        shares = np.asarray(heard.data, float) * can_cause
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        return [self._space.sentences[number] for number in heard.indices[order]]

    def _chances(self, workspace: Workspace, heard: sparse.csr_array) -> np.ndarray:
        """[grammar, move]: that the sentence makes a learner try the move, and keep it."""
        space, size = self._space, len(self._space.grammars)
        workspace.require(18 * size * heard.nnz)
        has = self._by_sentence[:, heard.indices].toarray()
        failing = ~has * heard.data
        if self._learner.greedy:
            return failing @ has.T.astype(float)
        moves = len(space.parameters) if self._learner.single_value else size
        return failing.sum(axis=1, keepdims=True).repeat(moves, axis=1)

    @functools.cached_property
    def _by_sentence(self) -> sparse.csc_array:
        return self._space.has.tocsc()


class _Triggers:
    """[sentence, grammar and parameter]: whether the grammar lacks it, and has it after that flip.

    A sentence that many teachers say, and that triggers many flips, has a dense row.
    """

    def __init__(self, workspace: Workspace, space: ParameterSpace, speakers: np.ndarray) -> None:
        teachers = np.bincount(space.has[speakers].indices, minlength=len(space.sentences))
        (said,) = teachers.nonzero()
        has, flips = space.has[:, said], space.neighbours.size
        workspace.hold(self, 16 * has.nnz * len(space.parameters))
        before = np.arange(len(space.grammars)).repeat(len(space.parameters))
        triggers = sparse.csr_array((has[space.neighbours.ravel()] > has[before]).T)
        gain = teachers[said] * np.diff(triggers.indptr) * _DENSE_SPEED / (len(speakers) * flips)
        affordable = workspace.spare.host // (4 * 8 * flips)
        order = np.argsort(-gain, kind="stable")
        common, rare = np.split(order, [min(affordable, np.count_nonzero(gain > 1))])
        self._common, self._rare = said[common], said[rare]
        self._dense = triggers[common].toarray().astype(float)
        self._sparse = triggers[rare].astype(float)
        workspace.hold(self, self._dense.nbytes + 12 * self._sparse.nnz)

    def chances(self, heard: sparse.csr_array) -> np.ndarray:
        """[teacher, grammar and parameter]"""
        common = heard[:, self._common].toarray() @ self._dense
        return common + (heard[:, self._rare] @ self._sparse).toarray()
