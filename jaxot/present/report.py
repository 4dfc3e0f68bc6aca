"""One self-contained HTML page for a run."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from jaxot.base.text import base_form, printable
from jaxot.present.parts.export import flat
from jaxot.present.parts.pages import render
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.model.system import System
    from jaxot.present.parts.figures import Picture
    from jaxot.questions.explaining.explanation import Explanation
    from jaxot.questions.learning.results import Results


def section(explanation: Explanation) -> dict[str, str]:
    """One target's part of the page. Its chain is not needed after this."""
    target = explanation.target
    inputs = [base_form(target.system.inputs[tableau]) for tableau in target.system.lexicon]
    outputs = list(zip(inputs, map(" ~ ".join, target.outputs), strict=True))
    return {
        "story": explanation.html(),
        "diagram": _embedded(explanation.diagram(16).picture()) if explanation.chain else "",
        "outputs": Table("", ["input", "output"], outputs).html(),
    }


def page(
    system: System,
    options: dict,
    sections: Iterable[dict[str, str]],
    results: Results | None = None,
    remarks: Sequence[str] = (),
) -> str:
    has_curves = results and {"extensional", "superset"} & set(results.criteria)
    content = render(
        "report.html",
        name=printable(system.name),
        summary=results and results.html(),
        curves=results and has_curves and _embedded(results.plot()),
        remarks=map(printable, remarks),
        explained=sections,
        provenance=flat(system.provenance(options)),
    )
    return content + "\n"


def _embedded(picture: Picture) -> str:
    return base64.b64encode(picture.render("svg")).decode()
