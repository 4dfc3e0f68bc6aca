from pathlib import Path
from typing import Annotated

from typer import Argument

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.files import Writes
from jaxot.cli.running import Output


def convert(
    source: opt.Source,
    output: Annotated[
        Path, Argument(help="NAME.txt for OTSoft, or NAME.OTGrammar for Praat."), Writes()
    ],
    machine: opt.Machine,
    hierarchy: opt.Hierarchy = "monostratal",
) -> Output:
    """Write a system for OTSoft or for Praat."""
    written = list(map(str, jaxot.save(source.loaded, output, hierarchy)))
    return Output(
        lambda: ["\n".join(f"Wrote {path}" for path in written)], lambda: {"written": written}
    )
