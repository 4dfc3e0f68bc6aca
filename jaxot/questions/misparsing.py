"""Where parsing gives a learner faulty evidence (Tauberer 2008, section 3.1)."""

from typing import NamedTuple

import numpy as np

from jaxot.base.arrays import blocks
from jaxot.base.errors import JaxotError
from jaxot.learners.learner import Learner
from jaxot.model.conditions import conditions_of, is_consistent
from jaxot.model.criteria import data_test
from jaxot.model.harmony import preference
from jaxot.model.parts import Evidence
from jaxot.model.target import Target
from jaxot.tables.contests import Contests
from jaxot.tables.demands import formula_for

_BLOCK_TOKENS = 1 << 16


class Misparsing(NamedTuple):
    """Probabilities for the next token, by state. `faulty` is part of `wrong_parse`."""

    wrong_parse: np.ndarray
    """The parse is a pair that the target lacks."""
    faulty: np.ndarray
    """It causes a demotion towards a ranking condition that no ranking for the target obeys."""


def misparsing(
    contests: Contests, learner: Learner, target: Target, ranks: np.ndarray
) -> Misparsing:
    if target.evidence is not Evidence.PAIRS:
        raise JaxotError(f'The target "{target.name}" does not say which parses are right.')
    required = formula_for(contests, [data_test(target)]).required
    comparisons, marks = learner.comparisons(contests, [target]), contests.system.marks
    found = Misparsing(*np.zeros((2, len(ranks))))
    for block in blocks(len(ranks), _BLOCK_TOKENS // len(target.rows)):
        pairs, count = comparisons.pairs_of(ranks[block]), len(ranks[block])
        wrong = pairs.share * ~np.isin(pairs.positive, target.rows)
        distinct, inverse = np.unique(
            pairs.positive * len(marks) + pairs.negative, return_inverse=True
        )
        lessons = conditions_of(preference(marks, *np.divmod(distinct, len(marks))))
        # A parse that no constraint prefers causes no demotion.
        is_faulty = np.array([each[0] and not is_consistent([*required, each]) for each in lessons])
        found.wrong_parse[block] = np.bincount(pairs.case, wrong, count)
        found.faulty[block] = np.bincount(pairs.case, wrong * is_faulty[inverse], count)
    return found
