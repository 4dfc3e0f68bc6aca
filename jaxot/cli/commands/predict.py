from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def predict(
    source: opt.Source,
    targets: opt.Targets,
    machine: opt.Machine,
    hierarchy: Annotated[
        list[str] | None,
        Option(
            metavar="H",
            help="A hierarchy, or one chain of a partial order, such as 'A >> {B, C}'. Repeatable.",
        ),
    ] = None,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
) -> Output:
    """Give output frequencies under a partly fixed ranking."""
    observed = targets.if_given(source, "predict")
    found = jaxot.predict(source.loaded, hierarchy or "monostratal", observed, **machine.settings())
    return Output.of(found, exports(found, csv, plot))
