from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def conditions(
    source: opt.Source,
    targets: opt.ManyTargets,
    machine: opt.Machine,
    basis: Annotated[
        str,
        Option(
            metavar="skeletal|informative", help="Leave out what follows by transitivity, or not."
        ),
    ] = "skeletal",
    csv: opt.Csv = None,
    diagram: opt.Diagram = None,
) -> Output:
    """Say which rankings give each language, and why."""
    chosen = targets.drawn(source, machine)
    if diagram and not source.loaded.comparative:
        opt.one_of(chosen, "--diagram")
    found = jaxot.conditions(source.loaded, chosen, basis=basis, **machine.settings())
    return Output.of(
        found, exports(found, csv) | {diagram: lambda path: found[0].diagram().save(path)}
    )
