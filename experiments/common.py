"""What the experiments share: their options, and tables of printed beside exact values."""

import argparse
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# Use the jaxot of this checkout, installed or not.
sys.path.insert(1, str(Path(__file__).resolve().parents[1]))

import jaxot

CRITERIA = ("extensional", "superset")
LANGUAGES = ("english", "french", "mandar")
Device = Any
"""A name such as `cpu`, or what `jaxot.configure_process` returns."""


@dataclass
class Outcome:
    """What an experiment found, by file name. Pictures are drawn only if they are wanted."""

    tables: dict[str, jaxot.Table]
    saved: dict[str, jaxot.Table] = field(default_factory=dict, kw_only=True)
    """Tables too long to print."""
    pictures: dict[str, Callable[[], Any]] = field(default_factory=dict)
    data: dict[str, Callable[[], Any]] = field(default_factory=dict)


def options(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument("--out", type=Path, default=Path("results") / name, metavar="DIR")
    parser.add_argument("--no-plots", action="store_true", help="only print and save the tables")
    return parser


def add_stress_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--targets", type=Path, metavar="FILE", help="the 124 stress languages")
    parser.add_argument(
        "--sample",
        type=int,
        default=20,
        help="without --targets: how many of the typology; 0 is all",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--system", default="stress", help="such as stress:2-3, for shorter words")


def stress_targets(
    system: jaxot.System, file: Path | None, sample: int, seed: int
) -> Sequence[jaxot.Target]:
    if file:
        return list(jaxot.load_targets(file, system).values())
    typology = jaxot.typology(system)
    return typology.sample(sample, seed) if sample else list(typology)


def run(parser: argparse.ArgumentParser, compute: Callable[..., Outcome]) -> None:
    """Call `compute` with the options that are its own, then print and save what it found."""
    sys.stdout.reconfigure(encoding="utf-8")  # pyright: ignore[reportAttributeAccessIssue]
    arguments = vars(parser.parse_args())
    out, no_plots = arguments.pop("out"), arguments.pop("no_plots")
    try:
        arguments["device"] = jaxot.configure_process(arguments["device"])
        with jaxot.show_progress():
            outcome = compute(**arguments)
        text = "\n\n".join(table.text() for table in outcome.tables.values())
        print(text, flush=True)
        jaxot.write_whole(out / "tables.txt", text + "\n")
        for name, table in (outcome.tables | outcome.saved).items():
            jaxot.write_whole(out / f"{name}.csv", table.csv())
        for name, content in outcome.data.items():
            jaxot.write_whole(out / f"{name}.json", json.dumps(content(), ensure_ascii=False))
        for name, draw in {} if no_plots else outcome.pictures.items():
            picture = draw()
            for ending in ("png", "pdf"):
                picture.save(out / f"{name}.{ending}")
    except jaxot.JaxotError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, f"{parser.prog}: interrupted.\n")
    print(f"\nSaved in {out}", file=sys.stderr)


def beside(columns: Sequence[str]) -> list[str]:
    return [f"{column} {source}" for column in columns for source in ("printed", "exact")]


def learnable_table(
    title: str,
    heading: str,
    printed: Mapping[str, Sequence[int]],
    runs: Mapping[str, jaxot.Results],
) -> jaxot.Table:
    """`printed` has an (extensional, superset) pair of counts for each run."""
    rows = []
    for name, counts in printed.items():
        exact = [len(runs[name].learnable(criterion)) for criterion in CRITERIA]
        rows.append([name, *_interleaved(counts, exact)])
    return jaxot.Table(title, [heading, *beside(CRITERIA)], rows)


def probability_table(
    title: str,
    heading: str,
    printed: Mapping[tuple[str, str], Sequence[str | None]],
    runs: Mapping[str, jaxot.Results],
    tokens: int | None = None,
) -> jaxot.Table:
    """`printed` has the three languages' values, as printed, for each (run, criterion)."""
    rows = []
    for (name, criterion), values in printed.items():
        results = [runs[name][language] for language in LANGUAGES]
        exact = [
            r.limit[criterion] if tokens is None else r.curve[criterion][tokens] for r in results
        ]
        rows.append([name, criterion, *_interleaved(values, exact)])
    return jaxot.Table(title, [heading, "success", *beside(LANGUAGES)], rows)


def outputs_table(
    title: str, printed: Mapping[str, str], typology: jaxot.Typology, note: str = ""
) -> jaxot.Table:
    """`printed` has the three languages' outputs for each input."""
    rows = []
    for base, forms in printed.items():
        position = typology.system.inputs.index(base)
        exact = [" ~ ".join(typology[language].outputs[position]) for language in LANGUAGES]
        rows.append([base, *_interleaved(forms.split(), exact)])
    return jaxot.Table(title, ["base", *beside(LANGUAGES)], rows, note)


def _interleaved(printed: Sequence[Any], exact: Sequence[Any]) -> list[Any]:
    return [value for pair in zip(printed, exact, strict=True) for value in pair]
