from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def sample(
    source: opt.Source,
    learner: opt.Learner,
    gradual: opt.Gradual,
    initial: opt.Initial,
    targets: opt.ManyTargets,
    machine: opt.Machine,
    cluster: opt.Cluster,
    steps: Annotated[
        int | None,
        Option(metavar="N", help="How many tokens each hears. Default: until the curves are flat."),
    ] = None,
    judge: opt.Judge = "refined",
    learners: Annotated[int, Option(metavar="N", help="How many for each target.")] = 1000,
    points: Annotated[int, Option(metavar="N", help="How often to judge them on the way.")] = 10,
    keep_gaps: Annotated[
        bool, Option("--keep-gaps", help="Keep emptied strata, as Praat does.")
    ] = False,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
    label: opt.Label = None,
) -> Output:
    """Estimate success from many seeded learners, the GLA among them."""
    distributed, chosen = cluster.join(), targets.drawn(source, machine)
    opt.check_labels(label, chosen, source)
    samples = jaxot.sample(
        source.loaded,
        gradual.learner(learner),
        initial.weighted(),
        chosen,
        learners=learners,
        steps=steps,
        seed=targets.seed,
        judge=judge,
        points=points,
        keep_gaps=keep_gaps,
        distributed=distributed,
        **machine.settings(),
    )
    return Output.of(samples, exports(samples, csv, plot, labels=label or None))
