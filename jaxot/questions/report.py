"""Gathering what the HTML page shows."""

from jaxot.base.errors import JaxotError, OverBudgetError
from jaxot.base.files import PathLike, write_whole
from jaxot.present import report
from jaxot.questions.chain import Chain
from jaxot.questions.explaining.explain import explain_chain
from jaxot.questions.explaining.explanation import Explanation
from jaxot.questions.learning.results import Result, Results

EXPLAINED_TARGETS = 3


def write_report(findings: Results | Explanation, path: PathLike) -> None:
    """Write the tables and curves, and for up to three targets the diagram and the explanation.

    Of more than three targets, the system's named languages are explained, then the least learned.
    The explanations keep to the results' memory budget.
    """
    if not isinstance(findings, Results | Explanation):
        raise JaxotError(
            f"A report is of what `learn` or `explain` returns, not of {type(findings).__name__}."
        )
    if isinstance(findings, Explanation):
        write_whole(
            path, report.page(findings.target.system, findings.options, [report.section(findings)])
        )
        return
    system, sections, remarks = findings.system, [], []
    ranked = sorted(
        findings,
        key=lambda r: (r.target.name not in system.languages, r.limit.get("extensional", 0)),
    )
    if len(ranked) > EXPLAINED_TARGETS:
        remarks.append(
            f"{EXPLAINED_TARGETS} of the {len(ranked)} targets are explained below. For another, "
            "run `jaxot explain`."
        )
    for result in ranked[:EXPLAINED_TARGETS]:
        if section := _section(findings, result):
            sections.append(section)
        else:
            remarks.append(
                f"{result.target.name} is not explained, as that needs its whole chain, beyond "
                "this run's tolerance or memory budget. `jaxot explain` can be given more."
            )
    write_whole(path, report.page(system, findings.options, sections, findings, remarks))


def _section(results: Results, result: Result) -> dict[str, str] | None:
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
        return report.section(explain_chain(chain))
    except OverBudgetError:
        return None
