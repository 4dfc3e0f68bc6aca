"""The state diagram of one result, within the tolerance and the budget of its run."""

import contextlib

from jaxot.base.errors import OverBudgetError
from jaxot.kernels.states import Layout
from jaxot.learners.learner import Learner
from jaxot.model.criteria import CRITERIA
from jaxot.model.hierarchy import Hierarchies
from jaxot.model.target import Target
from jaxot.present.parts.diagram import Diagram
from jaxot.questions.chain import Chain
from jaxot.questions.learning.likeliest import FINEST_TOLERANCE, likeliest
from jaxot.questions.request import Request
from jaxot.questions.state_diagram import state_diagram
from jaxot.run.resources import Resources
from jaxot.tables.contests import Contests
from jaxot.tables.standards import Standards


def diagram_of(
    request: Request,
    resources: Resources,
    learner: Learner,
    target: Target,
    error: float | None,
    max_states: int,
) -> Diagram:
    """`error` is that of the target's result, or None if that is exact."""
    system = request.system
    if error is None:
        with contextlib.suppress(OverBudgetError):
            limits = {"max_memory": resources.unspent, "device": resources.device}
            return Chain(
                system, target, learner, request.initial, judge=request.judge, **limits
            ).diagram(max_states)
    contests = Contests(system, resources.workspace())
    size = len(system.constraints)
    tolerance = max(FINEST_TOLERANCE, min(error or 1e-4, 0.25))
    settled, keys, *_ = likeliest(
        contests, learner, target, request.initial_states, tolerance, must_fit=False
    )
    states = Hierarchies(system.constraints, Layout.of(size).decode(keys, size))
    standards = Standards(contests, [target], CRITERIA, request.judge)
    return state_diagram(
        states, settled.matrix, settled.start, settled.limits, standards, learner, max_states
    )
