from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def rank(
    source: opt.Source,
    targets: opt.Targets,
    machine: opt.Machine,
    method: Annotated[
        str, Option(metavar="NAME", help="rcd, bcd, lfcd, mrcd or biased-mrcd.")
    ] = "rcd",
    max_hypotheses: Annotated[int, Option(metavar="N", help="MRCD stops beyond so many.")] = 10_000,
    knows_input: Annotated[
        bool, Option("--knows-input", help="Tell MRCD the input of each form.")
    ] = False,
    csv: opt.Csv = None,
) -> Output:
    """Rank the constraints from all the data at once."""
    target = targets.only(source, "rank") if targets.target or targets.targets else "data"
    ranking = jaxot.rank(
        source.loaded,
        method,
        target,
        max_hypotheses=max_hypotheses,
        knows_input=knows_input,
        **machine.settings(),
    )
    return Output.of(ranking, exports(ranking, csv))
