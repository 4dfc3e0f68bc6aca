from pathlib import Path
from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.files import PICTURES, Writes
from jaxot.cli.running import Output, exports


def atlas(
    source: opt.Source,
    learner: opt.Learner,
    initial: opt.InitialSet,
    targets: opt.Targets,
    machine: opt.Machine,
    cluster: opt.Cluster,
    criterion: Annotated[str, Option(metavar="NAME", help="The success criterion.")] = "superset",
    judge: opt.Judge = "refined",
    steps: Annotated[
        int | None, Option(metavar="N", help="Judge after N tokens, not in the limit.")
    ] = None,
    tokens_to_halt: Annotated[
        bool, Option("--tokens-to-halt", help="Also find how long halting takes.")
    ] = False,
    threshold: opt.Threshold = 0.9,
    top: Annotated[int, Option(metavar="N", help="How many of the best states to list.")] = 5,
    attested: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Seek states that learn these targets and few others."),
    ] = None,
    cover: Annotated[
        bool, Option("--cover", help="Find few states that cover all targets.")
    ] = False,
    score: Annotated[
        list[str] | None, Option(metavar="SET", help="Also score this initial set. Repeatable.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the atlas, as .npz."), Writes()
    ] = None,
    csv: opt.Csv = None,
    plot: opt.Plot = None,
    plot_sets: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the --score sets."), Writes(PICTURES)
    ] = None,
    plot_effects: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the pair effects."), Writes(PICTURES)
    ] = None,
) -> Output:
    """Try every initial state, and search for the best."""
    distributed = cluster.join()
    if plot_sets and not score:
        raise jaxot.JaxotError("--plot-sets needs sets to draw. Name them with --score.")
    if top < 1:
        raise jaxot.JaxotError(f"The number of best states to list must be 1 or more, not {top}.")
    found = jaxot.atlas(
        source.loaded,
        learner.exact(),
        initial.united("stratified"),
        targets.chosen(source),
        criterion=criterion,
        judge=judge,
        steps=steps,
        tokens_to_halt=tokens_to_halt,
        threshold=threshold,
        sets=score or (),
        attested=attested or (),
        keep=True if save else "verdicts" if cover else False,
        distributed=distributed,
        **machine.settings(),
    )
    best = found.best(top, attested or ())
    dominations = found.dominations(attested or ())
    searches = (
        {"dominations": dominations, "cover": found.cover()}
        if cover
        else {"dominations": dominations}
    )
    return Output(
        lambda: (
            block.spelled(source.loaded.spelled)
            for part in [*found.blocks(best), *searches.values()]
            for block in part.blocks()
        ),
        lambda: found.content(best) | {name: each.to_dict() for name, each in searches.items()},
        {
            save: lambda path: jaxot.save_atlas(found, path),
            **exports(found, csv, plot),
            plot_sets: lambda path: found.sets and found.sets.plot().save(path),
            plot_effects: lambda path: dominations.plot().save(path),
        },
    )
