from pathlib import Path
from typing import Annotated

from typer import Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.files import Reads
from jaxot.cli.running import Output, exports


def inspect(
    source: opt.Source,
    machine: opt.Machine,
    targets: Annotated[
        Path | None, Option(metavar="FILE", help="Also show how these targets are read."), Reads()
    ] = None,
    csv: opt.Csv = None,
) -> Output:
    """Show how a file is read: its columns, sizes, constraints and first tableau."""
    columns = source.columns(of_targets=True)
    found = jaxot.inspect(source.system, targets, target_columns=columns, **source.settings())
    return Output.of(found, exports(found, csv))
