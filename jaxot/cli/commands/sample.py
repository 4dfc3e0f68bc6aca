from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


@dataclass
class Gradual:
    noise: Annotated[
        float | None, Option(metavar="SD", help="GLA: evaluation noise. Default: 2.")
    ] = None
    plasticity: Annotated[
        list[float] | None, Option(metavar="P", help="GLA: repeat for equal stages. Default: 1.")
    ] = None
    calibrated: Annotated[bool, Option("--calibrated", help="GLA: Magri's promotion.")] = False
    spacing: Annotated[
        float | None, Option(metavar="D", help="GLA: between initial strata. Default: 10.")
    ] = None
    value: Annotated[
        list[str] | None, Option(metavar="NAME=V", help="GLA: a constraint's initial value.")
    ] = None

    def learner(self, chosen: opt.Learner) -> Any:
        settings = {
            "noise": self.noise,
            "plasticity": self.plasticity or None,
            "calibrated": self.calibrated or None,
            "spacing": self.spacing,
            "values": opt.assignments(self.value, "--value") or None,
        }
        given = {name: value for name, value in settings.items() if value is not None}
        if chosen.learner.endswith("gla"):
            return jaxot.GLA.named(chosen.learner, **chosen.settings, **given)
        if given:
            raise jaxot.JaxotError(
                f"Only the GLA has {' or '.join(given)}, and {chosen.learner} has not."
            )
        return chosen.exact()


def sample(
    source: opt.Source,
    learner: opt.Learner,
    gradual: Gradual,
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
) -> Output:
    """Estimate success from many seeded learners, the GLA among them."""
    distributed = cluster.join()
    samples = jaxot.sample(
        source.loaded,
        gradual.learner(learner),
        initial.weighted(),
        targets.drawn(source, machine),
        learners=learners,
        steps=steps,
        seed=targets.seed,
        judge=judge,
        points=points,
        keep_gaps=keep_gaps,
        distributed=distributed,
        **machine.settings(),
    )
    return Output.of(samples, exports(samples, csv, plot))
