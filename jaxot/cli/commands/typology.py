from typing import Annotated

from typer import Option

import jaxot
from jaxot.base.text import counted, printable
from jaxot.cli import options as opt
from jaxot.cli.running import Output, exports


def typology(
    source: opt.Source,
    machine: opt.Machine,
    count: Annotated[bool, Option("--count", help="Only say how many there are.")] = False,
    csv: opt.Csv = None,
) -> Output:
    """List the languages of all total rankings."""
    system = source.loaded
    if not count:
        languages = jaxot.typology(system, **machine.settings())
        return Output.of(languages, exports(languages, csv))
    size = jaxot.count_languages(system, **machine.settings())
    table = jaxot.Table("", ["system", "languages"], [[system.name, size]])
    return Output(
        lambda: [printable(f"Typology of {system.name}: {counted(size, 'language')}")],
        lambda: system.provenance({}) | {"count": size},
        {csv: lambda path: jaxot.write_whole(path, table.csv())},
    )
