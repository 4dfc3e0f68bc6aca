from typing import Annotated

from typer import Option

import jaxot
from jaxot.base.errors import unknown
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports

FORMATS = ("text", "latex", "html")


def tableau(
    source: opt.Source,
    machine: opt.Machine,
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="INPUT", help="Repeatable. Default: all.")
    ] = None,
    hierarchy: opt.Hierarchy = "monostratal",
    form: Annotated[str, Option("--format", metavar="text|latex|html")] = "text",
    csv: opt.Csv = None,
) -> Output:
    """Draw tableaux under a hierarchy."""
    if form not in FORMATS:
        raise unknown("format", form, FORMATS)
    drawn = jaxot.tableaux(source.loaded, hierarchy, inputs or None, device=machine.choice)
    return Output(lambda: [getattr(drawn, form)()], drawn.content, exports(drawn, csv))
