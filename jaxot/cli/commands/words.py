from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def words(
    source: opt.Source,
    learner: opt.Learner,
    initial: opt.Initial,
    targets: opt.Targets,
    machine: opt.Machine,
    steps: Annotated[int, Option(metavar="K", help="Judge after K tokens.")] = 50,
    criterion: Annotated[
        str | None,
        Option(
            metavar="NAME", help="The success criterion. Default: functional, where it applies."
        ),
    ] = None,
    judge: opt.Judge = "refined",
    csv: opt.Csv = None,
    plot: opt.Plot = None,
) -> Output:
    """Say which words matter, and which frequencies teach best."""
    found = jaxot.words(
        source.loaded,
        targets.only(source, "words"),
        learner.exact(),
        initial.weighted(),
        steps=steps,
        criterion=criterion,
        judge=judge,
        **machine.settings(),
    )
    return Output.of(found, exports(found, csv, plot))
