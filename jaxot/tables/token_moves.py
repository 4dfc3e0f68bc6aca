"""A chain's edges token by token, so that tokens can be named, mixed and weighed anew."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import blocks, bounds_of, csr, entries
from jaxot.base.index import KeyIndex
from jaxot.kernels.step import successors
from jaxot.kernels.update import UpdateRule
from jaxot.tables.behaviours import behaviours_of
from jaxot.tables.comparisons import Comparisons, Token
from jaxot.tables.walks import Profiles

_CELLS_PER_BLOCK = 1 << 19


class TokenMoves(NamedTuple):
    """Edges are in the order of their origins. Staying in a state is one of them."""

    origins: np.ndarray
    successors: np.ndarray
    """A hierarchy that is not among the states has the number after theirs."""
    chances: sparse.csr_array
    """[edge, token]: its probability, given the token."""
    tokens: Sequence[Token]
    heard: sparse.csr_array
    """[target, token]: how often it is said."""

    def matrix(self, heard: np.ndarray) -> sparse.csr_array:
        """For tokens of these frequencies, where no edge leaves the states."""
        degrees = np.bincount(self.origins)
        matrix = csr(bounds_of(degrees), self.successors.copy(), self.chances @ heard, len(degrees))
        matrix.eliminate_zeros()
        return matrix


def token_moves(together: Comparisons, rule: UpdateRule, ranks: np.ndarray) -> TokenMoves:
    """Of these distinct hierarchies, for all the tokens of some targets."""
    comparisons, heard = together.by_token()
    workspace, system = comparisons.contests.workspace, comparisons.contests.system
    tokens = [token for (token,) in comparisons.tokens.lists]
    behaviours = behaviours_of(comparisons.graph, refined=comparisons.refined)
    profiles, states = Profiles(behaviours), KeyIndex.of(ranks)
    origins, reached, chances = [], [], []
    for block in blocks(len(ranks), _CELLS_PER_BLOCK // len(tokens)):
        with workspace.at_most(workspace.patience):
            distinct, profile_of = np.unique(profiles.of(ranks[block]), return_inverse=True)
        classes, first, class_of = np.unique(
            profiles.behaviours(distinct).ravel(), return_index=True, return_inverse=True
        )
        made = comparisons.by_channel(behaviours.outcomes(classes), first % len(tokens))
        lessons = _Lessons.of(made[class_of].tocoo(), len(tokens))

        own, counts = entries(lessons.bounds, profile_of)
        origin = np.arange(len(ranks))[block].repeat(counts)
        preferences = comparisons.preferences[lessons.comparisons[own]]
        after = states.add(successors(workspace.device, system, rule, ranks[origin], preferences))
        cells = origin * (len(ranks) + 1) + np.minimum(after, len(ranks))
        cells, edge_of = np.unique(cells, return_inverse=True)
        merging = sparse.csr_array(
            (np.ones(len(own)), (edge_of, own)), shape=(len(cells), len(lessons.comparisons))
        )
        origins.append(cells // (len(ranks) + 1))
        reached.append((cells % (len(ranks) + 1)).astype(np.int32))
        chances.append(merging @ lessons.chances)
        workspace.hold(states, sum(24 * each.nnz + 32 * len(each.indptr) for each in chances))
    joined = sparse.csr_array(sparse.vstack(chances, format="csr"))
    return TokenMoves(np.concatenate(origins), np.concatenate(reached), joined, tokens, heard)


class _Lessons(NamedTuple):
    """The distinct comparisons that each profile makes, one profile after another."""

    bounds: np.ndarray
    comparisons: np.ndarray
    chances: sparse.csr_array
    """[lesson, token]"""

    @classmethod
    def of(cls, made: sparse.coo_array, tokens: int) -> "_Lessons":
        """From [profile and token, comparison]."""
        (profile, token), width = np.divmod(made.row.astype(np.int64), tokens), made.col.max() + 1
        cells, lesson_of = np.unique(profile * width + made.col, return_inverse=True)
        chances = sparse.csr_array((made.data, (lesson_of, token)), shape=(len(cells), tokens))
        return cls(bounds_of(np.bincount(cells // width)), cells % width, chances)
