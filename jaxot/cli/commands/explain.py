from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def explain(
    source: opt.Source,
    learner: opt.Learner,
    initial: opt.Initial,
    targets: opt.Targets,
    machine: opt.Machine,
    criterion: Annotated[
        str | None,
        Option(
            metavar="NAME", help="The success criterion. Default: extensional, where it applies."
        ),
    ] = None,
    judge: opt.Judge = "refined",
    top: Annotated[int, Option(metavar="N", help="How many kinds of failure to trace.")] = 3,
    csv: opt.Csv = None,
    diagram: opt.Diagram = None,
    report: opt.Report = None,
) -> Output:
    """Say why learners of one target fail."""
    explanation = jaxot.explain(
        source.loaded,
        targets.only(source, "explain"),
        learner.exact(),
        initial.weighted(),
        criterion=criterion,
        judge=judge,
        top=top,
        **machine.settings(),
    )
    files = {
        diagram: lambda path: explanation.diagram().save(path),
        report: lambda path: jaxot.write_report(explanation, path),
    }
    return Output.of(explanation, exports(explanation, csv) | files)
