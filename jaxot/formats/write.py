"""Writing a system for OTSoft or for Praat."""

import csv
import io
import logging
from pathlib import Path

import numpy as np

from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, write_whole
from jaxot.base.text import looks_like_formula
from jaxot.formats.overt import ARROW
from jaxot.model.hierarchy import Hierarchy
from jaxot.model.initial import one_hierarchy
from jaxot.model.parts import Evidence
from jaxot.model.system import System

_log = logging.getLogger("jaxot")


def save(system: System, path: PathLike, hierarchy: str | Hierarchy = "monostratal") -> list[Path]:
    """Write a `.txt` file for OTSoft or an `.OTGrammar` for Praat, and return all files written.

    What the format cannot hold goes beside it: fixed rankings in `NAME.apriori.txt`, frequencies
    in `NAME.PairDistribution`. Praat's ranking values follow `hierarchy`.
    """
    path, labels = Path(path), _labels(system)
    ranks = one_hierarchy(system, hierarchy).ranks
    for_praat = path.suffix.lower() == ".otgrammar"
    if not for_praat and path.suffix.lower() != ".txt":
        raise JaxotError(f"Cannot tell how to write {path}: end it in .txt or .OTGrammar.")
    beside = {}
    if system.frequencies.any() and (for_praat or system.evidence is not Evidence.PAIRS):
        beside[path.with_suffix(".PairDistribution")] = _pair_distribution(system, labels)
    if system.fixed.any() and not for_praat:
        beside[path.with_suffix(".apriori.txt")] = _apriori(system)
    main = _grammar(system, labels, ranks) if for_praat else _otsoft(system, labels)
    for other, content in beside.items():
        if other.exists() and other.read_bytes() != content.encode():
            raise JaxotError(f"{other} would be overwritten. Move it, or choose another name.")
    for file, content in ({path: main} | beside).items():
        write_whole(file, content)
    if system.is_faithfulness.any():
        _log.warning("%s cannot say what is faithfulness: declare that again to read it.", path)
    if (system.weights != 1).any():
        _log.warning("%s cannot hold the inputs' weights: declare them again to read it.", path)
    return [path, *beside]


def _labels(system: System) -> list[str]:
    """Labels from which the overt forms can be read back."""
    labels = []
    for label, form in zip(system.labels, system.overt, strict=True):
        if ARROW.search(form):
            raise JaxotError(f"The overt form [{form}] holds an arrow, so no label can show it.")
        shown = ARROW.split(label, maxsplit=1)[0].strip() == form
        labels.append(label if shown else f"{form} \\-> {label}")
    return labels


def _otsoft(system: System, labels: list[str]) -> str:
    rows: list[list] = [["", "", "", *names] for names in (system.full_names, system.constraints)]
    counts = system.frequencies * (system.evidence is Evidence.PAIRS)
    for tableau, base in enumerate(system.inputs):
        own = system.rows(tableau)
        merges = len(own) == 1 and system.inputs[tableau + 1 : tableau + 2] == (base,)
        if merges or not base.strip() or not all(labels[row].strip() for row in own):
            raise JaxotError(f"OTSoft's layout cannot show the tableau of /{base}/. Use Praat's.")
        for row in own:
            numbers = [_number(counts[row]) if counts[row] else "", *system.marks[row].tolist()]
            rows.append([base if row == own[0] else "", labels[row], *numbers])
    return _tabbed(rows)


def _apriori(system: System) -> str:
    cells = np.where(system.fixed, "1", "").tolist()
    rows = [[name, *row] for name, row in zip(system.constraints, cells, strict=True)]
    return _tabbed([["", *system.constraints], *rows])


def _tabbed(rows: list[list]) -> str:
    out = io.StringIO()
    # A leading space stops a spreadsheet from running the cell, and is trimmed on reading.
    csv.writer(out, dialect="excel-tab").writerows(
        [" " + c if isinstance(c, str) and looks_like_formula(c) else c for c in row]
        for row in rows
    )
    return out.getvalue()


def _grammar(system: System, labels: list[str], ranks: tuple[int, ...]) -> str:
    lines = [*_header("OTGrammar 2"), "<OptimalityTheory>", "0 ! leak", f"{len(ranks)} constraints"]
    for number, (name, rank) in enumerate(zip(system.constraints, ranks, strict=True), 1):
        lines.append(f"constraint [{number}]: {_quoted(name)} {100 - rank} {100 - rank} 1")
    pairs = np.argwhere(system.fixed) + 1
    lines += ["", f"{len(pairs)} fixed rankings", *(f"   {high} {low}" for high, low in pairs)]
    lines += ["", f"{len(system.inputs)} tableaus"]
    for tableau, base in enumerate(system.inputs):
        lines.append(f"input [{tableau + 1}]: {_quoted(base)} {len(system.rows(tableau))}")
        for number, row in enumerate(system.rows(tableau), 1):
            marks = " ".join(map(str, system.marks[row].tolist()))
            lines.append(f"   candidate [{number}]: {_quoted(labels[row])} {marks}")
    return "\n".join(lines) + "\n"


def _pair_distribution(system: System, labels: list[str]) -> str:
    forms = labels if system.evidence is Evidence.PAIRS else system.overt
    lines = [
        f"{_quoted(system.inputs[system.input_of[row]])} {_quoted(forms[row])} {_number(count)}"
        for row, count in enumerate(system.frequencies.tolist())
        if count
    ]
    return "\n".join([*_header("PairDistribution"), f"{len(lines)} pairs", *lines]) + "\n"


def _header(kind: str) -> list[str]:
    return ['File type = "ooTextFile"', f'Object class = "{kind}"', ""]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
