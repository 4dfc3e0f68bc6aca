from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import jaxot
from jaxot.cli import options as opt
from jaxot.cli.files import Writes
from jaxot.cli.running import Output
from jaxot.present.parts.blocks import Paragraph


def convert(
    source: opt.Source,
    output: Annotated[
        Path, Argument(help="NAME.txt for OTSoft, NAME.OTGrammar for Praat, or NAME.csv."), Writes()
    ],
    machine: opt.Machine,
    hierarchy: Annotated[
        str | None, Option(metavar="H", help="For Praat's ranking values. Default: the file's own.")
    ] = None,
    declare: Annotated[
        bool,
        Option("--declare", help="Put declarations in NAME.txt, though OTSoft cannot read them."),
    ] = False,
) -> Output:
    """Write a system for OTSoft, for Praat, or as CSV with its declarations."""
    written = list(map(str, jaxot.save(source.loaded, output, hierarchy, declare=declare)))
    lines = [f"Wrote {path}" for path in written]
    return Output(
        lambda: map(Paragraph, lines),
        lambda: {"written": written},
        verbatim=lambda: "\n".join(lines),
    )
