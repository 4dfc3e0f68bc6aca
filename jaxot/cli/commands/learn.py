from pathlib import Path
from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def learn(
    source: opt.Source,
    learner: opt.Learner,
    initial: opt.Initial,
    targets: opt.ManyTargets,
    machine: opt.Machine,
    cluster: opt.Cluster,
    steps: Annotated[int, Option(metavar="N", help="How many tokens the curves run to.")] = 50,
    judge: opt.Judge = "refined",
    threshold: opt.Threshold = 0.9,
    per_initial: Annotated[
        bool, Option("--per-initial", help="Also give the results from each initial state.")
    ] = False,
    tolerance: Annotated[
        float | None, Option(metavar="E", help="Follow only enough states to be this close.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Keep finished targets here, and resume from them.")
    ] = None,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
    diagram: opt.Diagram = None,
    report: opt.Report = None,
) -> Output:
    """Compute the probability of learning each target."""
    distributed, chosen = cluster.join(), targets.drawn(source, machine)
    if diagram:
        opt.one_of(chosen, "--diagram")
    results = jaxot.learn(
        source.loaded,
        learner.exact(),
        initial.weighted(),
        chosen,
        steps=steps,
        judge=judge,
        threshold=threshold,
        per_initial=per_initial,
        tolerance=tolerance,
        seed=targets.seed,
        checkpoint=checkpoint,
        distributed=distributed,
        **machine.settings(),
    )
    drawn = {
        diagram: lambda path: results.diagram(0).save(path),
        report: lambda path: jaxot.write_report(results, path),
    }
    return Output.of(results, exports(results, csv, plot) | drawn)
