from typing import Annotated

from typer import Argument, Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.files import Reads
from jaxot.cli.running import Output, exports


def triggers(
    space: Annotated[
        str,
        Argument(metavar="SPACE", help="gibson-wexler, or a table of grammars and sentences."),
        Reads(),
    ],
    lineage: opt.Lineage,
    machine: opt.Machine,
    target: Annotated[
        list[str] | None, Option(metavar="NAME", help="A target grammar. Repeatable. Default: all.")
    ] = None,
    initial: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="A grammar that learners start from. Repeatable. Default: all."
        ),
    ] = None,
    no_single_value: Annotated[
        bool, Option("--no-single-value", help="Try any other grammar, not only one flip.")
    ] = False,
    no_greediness: Annotated[
        bool, Option("--no-greediness", help="Keep a move even if the sentence still fails.")
    ] = False,
    steps: Annotated[
        int | None,
        Option(metavar="K", help="The length of curves, or the sentences that a pupil hears."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=ROLE",
            help="What a column holds: grammar, parameter, sentence, frequency or other.",
        ),
    ] = None,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
    label: opt.Label = None,
    diagram: opt.Diagram = None,
) -> Output:
    """Analyse the Triggering Learning Algorithm in a space of parameters."""
    if lineage.is_asked and (target or diagram or label):
        raise jaxot.JaxotError(
            "Over generations every grammar is a teacher, so there is no --target, --label or "
            "--diagram. Name the first generation's with --start."
        )
    if diagram:
        opt.one_of(target, "--diagram")
    loaded = jaxot.load_space(space, columns=opt.roles(column))
    learner = jaxot.TLA(single_value=not no_single_value, greedy=not no_greediness)
    options = {"steps": steps, **machine.settings()}
    if lineage.is_asked:
        found = jaxot.trigger_generations(
            loaded, learner, initial or None, **lineage.settings(), **options
        )
        return Output.of(found, exports(found, csv, plot) | lineage.pictures(found))
    opt.check_labels(label, target or list(loaded.grammars))
    results = jaxot.triggers(loaded, learner, initial or None, target or None, **options)
    drawn = {diagram: lambda path: results.diagram(0).save(path)}
    return Output.of(results, exports(results, csv, plot, labels=label or None) | drawn)
