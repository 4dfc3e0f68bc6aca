from typing import Annotated

from typer import Option

import jaxot
from jaxot.base.errors import unknown
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports

FORMATS = ("text", "latex", "html")


def tableau(
    source: opt.Source,
    targets: opt.Targets,
    machine: opt.Machine,
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="INPUT", help="Repeatable. Default: all.")
    ] = None,
    hierarchy: opt.Hierarchy = "monostratal",
    form: Annotated[str, Option("--format", metavar="text|latex|html")] = "text",
    comparative: Annotated[
        bool, Option("--comparative", help="Show W and L. With --target, for its winners.")
    ] = False,
    stars: Annotated[int, Option(metavar="N", help="Show more marks than N as a number.")] = 4,
    csv: opt.Csv = None,
) -> Output:
    """Draw tableaux under a hierarchy."""
    if form not in FORMATS:
        raise unknown("format", form, FORMATS)
    drawn = jaxot.tableaux(
        source.loaded,
        hierarchy,
        inputs or None,
        comparative=comparative,
        target=targets.if_given(source, "tableau"),
        stars=stars,
        device=machine.choice,
    )
    return Output(drawn.shown, drawn.content, exports(drawn, csv), getattr(drawn, form))
