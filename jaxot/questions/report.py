"""Gathering what the HTML page shows."""

import contextlib
from typing import Any

from jaxot.base.errors import JaxotError, OverBudgetError
from jaxot.base.files import PathLike, write_whole
from jaxot.present import report
from jaxot.present.stages.tables import MOST_IN_FULL, overview
from jaxot.questions.chain import Chain
from jaxot.questions.explaining.explain import explain_chain
from jaxot.questions.explaining.explanation import Explanation
from jaxot.questions.learning.results import Result, Results
from jaxot.questions.stages.acquisition import Stages
from jaxot.questions.stages.solving import acquisition_of

EXPLAINED_TARGETS = 3
_MOST_STATES_FOR_STAGES = 50_000


def write_report(findings: Results | Explanation | Stages, path: PathLike) -> None:
    """Write the tables, curves and languages, and for up to three targets what happens on the way.

    Of more than three targets, the system's named languages are explained, then the least learned.
    The explanations keep to the results' memory budget.
    """
    if isinstance(findings, Results):
        page = _of_results(findings)
    elif isinstance(findings, Explanation):
        remarks: list[str] = []
        sections = [_section(findings, remarks)]
        page = report.page([findings.target], findings.options, sections, remarks=remarks)
    elif isinstance(findings, Stages):
        sections = [report.section(None, each) for each in findings.results[:MOST_IN_FULL]]
        summary = overview(findings) if len(findings) > 1 else None
        targets = [each.target for each in findings]
        page = report.page(targets, findings.options, sections, summary, remarks=findings.setting)
    else:
        raise JaxotError(
            "A report is of what `learn`, `explain` or `stages` returns, not of "
            f"{type(findings).__name__}."
        )
    write_whole(path, page)


def _of_results(results: Results) -> str:
    named, sections, remarks = results.system.languages, [], []
    ranked = sorted(
        results, key=lambda r: (r.target.name not in named, r.limit.get("extensional", 0))
    )
    if len(ranked) > EXPLAINED_TARGETS:
        remarks.append(
            f"{EXPLAINED_TARGETS} of the {len(ranked)} targets are explained below. For another, "
            "run `jaxot explain` and `jaxot stages`."
        )
    for result in ranked[:EXPLAINED_TARGETS]:
        if explanation := _explanation(results, result):
            sections.append(_section(explanation, remarks))
        else:
            remarks.append(
                f"{result.target.name} is not explained, as that needs its whole chain, beyond "
                "this run's tolerance or memory budget. `jaxot explain` can be given more."
            )
        del explanation
    curves = None
    if {"extensional", "superset"} & set(results.criteria):
        from jaxot.present.parts.figures import MOST_LABELS

        explained = [each.target.name for each in ranked[:EXPLAINED_TARGETS]]
        curves = results.plot(labels=explained if len(results) > MOST_LABELS else None)
    targets = [each.target for each in results]
    return report.page(targets, results.options, sections, results, curves, remarks)


def _explanation(results: Results, result: Result) -> Explanation | None:
    if not result.exact:
        return None
    request = results.request
    try:
        chain = Chain(
            request.system,
            result.target,
            results.learner,
            request.initial,
            judge=request.judge,
            max_memory=results.resources.unspent,
            device=results.resources.device,
        )
        return explain_chain(chain)
    except OverBudgetError:
        return None


def _section(explanation: Explanation, remarks: list[str]) -> dict[str, Any]:
    chain, acquisition = explanation.chain, None
    if chain and len(chain.states) <= _MOST_STATES_FOR_STAGES:
        with contextlib.suppress(OverBudgetError):
            acquisition = acquisition_of(chain)
    if acquisition is None:
        remarks.append(
            f"The stages of {explanation.target.name} would take long. `jaxot stages` finds them."
        )
    return report.section(explanation, acquisition)
