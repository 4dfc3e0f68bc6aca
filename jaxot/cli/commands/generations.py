from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def generations(
    source: opt.Source,
    learner: opt.Learner,
    initial: opt.Initial,
    lineage: opt.Lineage,
    machine: opt.Machine,
    cluster: opt.Cluster,
    steps: Annotated[
        int | None, Option(metavar="K", help="The tokens that a pupil hears. Default: the limit.")
    ] = None,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
) -> Output:
    """Say which languages survive being handed on."""
    distributed = cluster.join()
    found = jaxot.generations(
        source.loaded,
        learner.exact(),
        initial.weighted(),
        steps=steps,
        distributed=distributed,
        **lineage.settings(),
        **machine.settings(),
    )
    return Output.of(found, exports(found, csv, plot) | lineage.pictures(found))
