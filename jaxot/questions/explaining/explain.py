"""Why does a target fail to be learned?"""

import numpy as np

from jaxot.base.errors import JaxotError, unknown
from jaxot.learners.learner import Learner
from jaxot.model.criteria import UNFIT_DATA, data_test, production_test
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.initial import Initial
from jaxot.model.parts import Evidence
from jaxot.model.system import System
from jaxot.model.target import Language
from jaxot.questions.chain import Chain
from jaxot.questions.explaining.blame import Blame
from jaxot.questions.explaining.explanation import Explanation
from jaxot.questions.explaining.hazards import Analyses, find_hazards
from jaxot.questions.explaining.tracing import Tracer
from jaxot.questions.request import TargetLike
from jaxot.questions.setting import Setting
from jaxot.run.devices import DeviceLike
from jaxot.tables.census import census
from jaxot.tables.tests import Tests

EXPLAINED_CRITERIA = ("functional", "extensional", "superset")
_DEFAULTS = ("extensional", "functional", "superset")


def explain(
    system: System,
    target: TargetLike,
    learner: str | Learner = "rip-cd",
    initial: Initial = "monostratal",
    *,
    criterion: str | None = None,
    judge: str = "refined",
    top: int = 3,
    max_memory: str | float | None = None,
    device: DeviceLike = "auto",
) -> Explanation:
    """Group a target's failures by the domination they lack, and trace the `top` likeliest.

    The default criterion is the first available of `extensional`, `functional` and `superset`.
    """
    if criterion not in (None, *EXPLAINED_CRITERIA):
        raise unknown("criterion to explain", criterion, EXPLAINED_CRITERIA)
    if top < 1:
        raise JaxotError(f"The number of failures to trace must be 1 or more, not {top}.")
    chain = Chain(
        system, target, learner, initial, judge=judge, max_memory=max_memory, device=device
    )
    if criterion is None:
        criterion = next((name for name in _DEFAULTS if name in chain.success), _fallback(chain))
    if chain.standards.unavailable[0].get(criterion) != UNFIT_DATA:
        chain.success.require(criterion)

    right, refined = _analyses(chain, criterion), judge == "refined"
    hazards = find_hazards(chain.contests, chain.learner, chain.target, right)
    blame = Blame(
        chain.contests, chain.target, criterion, np.unique(np.concatenate(right.winners)).tolist()
    )
    final = chain.distribution()
    (ends,) = final.nonzero()
    shares = list(blame.shares(chain.states.ranks[ends], final[ends], refined=refined))
    tracer = Tracer(chain, blame, final, hazards, refined=refined)
    failures = [tracer.failure(each._replace(states=ends[each.states])) for each in shares[:top]]

    values = chain.success.get(criterion, np.zeros(len(final)))[:, None]
    long_run = chain.long_run.of_chains(chain.start, values, timed=False)
    options = {"learner": chain.learner.name, "initial": str(chain.request.initial)}
    return Explanation(
        chain,
        options | {"judge": judge, "criterion": criterion},
        Setting.of(chain.learner, [chain.target], chain.request.initial, len(chain.initial)),
        success=min(1.0, float(long_run.limit[0, 0])) if criterion in chain.success else None,
        halting=min(1.0, float(long_run.halting[0])),
        error=float(long_run.error[0]) + 1e-13,
        failures=tuple(failures),
        other_failures=float(sum(each.masses.sum() for each in shares[top:])),
        hazards=tuple(hazards),
    )


def _fallback(chain: Chain) -> str:
    """For data that no ranking gives: the criterion closest to giving them."""
    return "superset" if chain.target.evidence is Evidence.OVERT else "functional"


def _analyses(chain: Chain, criterion: str) -> Analyses:
    """The rankings that give the data: those that also meet the criterion, if there are any."""
    target, fits = chain.target, data_test(chain.target)
    if isinstance(target, Language):
        return Analyses(target.example, [np.array(target.rows)])
    if not chain.standards.has_ranking[0]:
        return Analyses(None, [np.concatenate(fits.needs).astype(int)])
    for wanted in ([fits, production_test(target, criterion)], [fits]):
        tests = Tests(chain.contests, wanted)
        graph = tests.graph(all_needed=True)
        nodes, _, examples = census(graph)
        if (passed := tests.passed_at(graph, nodes).all(axis=1)).any():
            winners = graph.survivors(nodes[passed])
            adult = Hierarchy.of(chain.system.constraints, examples[passed][0])
            return Analyses(adult, np.split(winners.indices, winners.indptr[1:-1]))
    raise AssertionError("Some ranking gives the data.")
