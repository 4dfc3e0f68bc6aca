"""What is proven of a learner's limit, however large its chain.

Suppose that each token has one parse, and that some ranking gives them all. That ranking's top
constraint is never demoted. Each further one is demoted only until it lies below those above it,
so demotion ends (Tesar & Smolensky 2000). A learner who no longer errs makes every token win: a
Variationist one in every refinement (Boersma 2008), and any other with its strata pooled.
"""

from jaxot.kernels.update import Demotion
from jaxot.learners.learner import EDCD, RIPCD, Learner
from jaxot.model.conditions import IMPOSSIBLE, Formula, entails
from jaxot.model.criteria import Test
from jaxot.tables.demands import formula_for
from jaxot.tables.standards import Standards

HALTING = "halting"


def proven(standards: Standards, position: int, learner: Learner) -> tuple[str, ...]:
    """`halting` and the criteria whose probability is 1 in the limit, for one of the targets."""
    target = standards.targets[position]
    is_plain = type(learner) in (EDCD, RIPCD) and type(learner.rule) is Demotion
    if not is_plain or learner.noisy_input:
        return ()
    system, tokens = target.system, learner.parses(target)
    if any(len(parses) > 1 for parses in tokens):
        return ()
    inputs = sorted({int(system.input_of[row]) for (row,) in tokens})
    data = formula_for(standards.contests, [Test(tuple(map(system.rows, inputs)), tokens, False)])
    if data == IMPOSSIBLE:
        return ()
    if standards.refined and not learner.variationist:
        return (HALTING,)
    # Pooled, the winners of other inputs need not be those of any refinement.
    formulas = standards.formulas(position)
    names = [name for name in formulas if standards.refined or name in ("functional", "superset")]
    return HALTING, *(name for name in names if _follows(formulas[name], data))


def _follows(formula: Formula, data: Formula) -> bool:
    return all(
        any(all(entails(data.required, condition) for condition in way) for way in choice)
        for choice in formula.demands
    )
