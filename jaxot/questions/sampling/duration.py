"""How long to sample for, when the user does not say."""

import numpy as np
from scipy import special

from jaxot.questions.sampling.population import Plan

MOST_TOKENS, _MOST_STEPS_IN_ALL = 100_000, 10**9
_QUICK_STEPS_IN_ALL = 10**8
_ROUND_NUMBERS = [digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)]
_FALSE_ALARM = 0.005


def first_length(plan: Plan) -> int:
    """Enough to hear the rarest token, and to act on it, a few times over.

    A flat curve proves nothing in a shorter run: a GLA with small steps starts on a plateau.
    """
    rarest = min(target.probabilities.min() for target in plan.targets)
    errors = plan.learner.errors_needed(plan.starts)
    quick = max(1000, _QUICK_STEPS_IN_ALL / (plan.learners * len(plan.targets)))
    wanted = np.clip(
        max(5, errors) / rarest, 50, min(quick, MOST_TOKENS) if errors <= 1 else 20_000
    )
    return _round(wanted if errors <= 1 else max(wanted, 1000, min(10 * errors, MOST_TOKENS)))


def next_length(plan: Plan, tokens: int) -> int | None:
    """For a run whose curves are still moving, unless it would take too long."""
    longer = _round(min(4 * tokens, MOST_TOKENS))
    affordable = longer * plan.learners * len(plan.targets) <= _MOST_STEPS_IN_ALL
    return longer if affordable and longer > tokens else None


def trend(gains: int, losses: int) -> str | None:
    """`rising` or `falling`, if a sign test says so of the learners whose success has changed."""
    if special.bdtr(min(gains, losses), gains + losses, 0.5) > _FALSE_ALARM:
        return None
    return "rising" if gains > losses else "falling"


def _round(tokens: float) -> int:
    return next(number for number in _ROUND_NUMBERS if number >= tokens)
