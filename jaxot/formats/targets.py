"""Targets from files: Praat's and Jarosz's distributions, and tables with a language per row."""

import collections
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from jaxot.base.errors import JaxotError, unknown
from jaxot.base.files import PathLike
from jaxot.formats import praat
from jaxot.formats.overt import ARROW
from jaxot.formats.praat import Observation
from jaxot.formats.source import Source
from jaxot.model.parts import Evidence
from jaxot.model.system import System
from jaxot.model.target import Target


def load_targets(path: PathLike, system: System) -> dict[str, Target]:
    """The targets in a file, by name. A single distribution is named after its file."""
    source = Source(path)
    matcher = _Matcher(source, system)
    kind = praat.kind_of(source)
    stem = Path(source.name).stem
    if kind is None:
        return _read_languages(source, matcher)
    if kind == "PairDistribution":
        if overt_pairs := praat.read_jarosz_pairs(source):
            return {stem: matcher.target(stem, overt_pairs, overt_only=True)}
        return {stem: matcher.target(stem, praat.read_pairs(source))}
    if kind != "Distributions":
        raise source.error(
            None, f"a Praat {kind} holds no targets. Give a PairDistribution or Distributions."
        )
    columns, targets = praat.read_distributions(source), {}
    for number, (label, rows) in enumerate(columns, 1):
        name = label or (stem if len(columns) == 1 else str(number))
        if name in targets:
            raise source.error(None, f'two columns are labelled "{name}".')
        if all(ARROW.search(row.form) and row.form not in system.parses for row in rows):
            rows = list(map(_as_pair, rows))
        targets[name] = matcher.target(name, rows)
    return targets


def _as_pair(row: Observation) -> Observation:
    base, form = ARROW.split(row.form, maxsplit=1)
    return row._replace(input=base.strip(), form=form.strip())


class _Lookup:
    """Positions by text. Failing an exact match, `loose` forms are compared, if that is clear."""

    def __init__(self, texts: Iterable[tuple[str, int]], loose: Callable[[str], str]) -> None:
        self.exact, self._loose = collections.defaultdict(list), loose
        for text, position in texts:
            self.exact[text].append(position)
        self._spellings = collections.defaultdict(list)
        for text in self.exact:
            self._spellings[loose(text)].append(text)

    def __call__(self, text: str) -> list[int]:
        if text in self.exact:
            return self.exact[text]
        spellings = self._spellings.get(self._loose(text), [])
        return self.exact[spellings[0]] if len(spellings) == 1 else []


def _loose_form(text: str) -> str:
    """Files separate syllables by spaces or by hyphens."""
    return re.sub(r"[-\s]+", " ", text)


def _loose_input(text: str) -> str:
    """Files also differ in the brackets around an input."""
    return _loose_form(re.sub(r"(?s)^[\[|/](.*)[\]|/]$", r"\1", text))


class _Matcher:
    """Finds the system's rows for what a file says was observed."""

    def __init__(self, source: Source, system: System) -> None:
        self.source, self.system = source, system
        self.inputs = _Lookup(((name, t) for t, name in enumerate(system.inputs)), _loose_input)
        self._forms = _Lookup(((form, r) for r, form in enumerate(system.overt)), _loose_form)
        self._labels = _Lookup(((label, r) for r, label in enumerate(system.labels)), str)

    def target(self, name: str, rows: Sequence[Observation], *, overt_only: bool = False) -> Target:
        evidence = Evidence.OVERT if any(row.input is None for row in rows) else Evidence.PAIRS
        found = []
        for row in rows:
            with self.source.at(row.line):
                found.append(self.rows(self._tableau(row.input), row.form))
        # A label is the whole candidate, unless several different candidates bear it.
        marks = self.system.marks
        exact = [named and (marks[r] == marks[r[0]]).all() for r, named in found]
        if evidence is Evidence.PAIRS and (overt_only or not all(exact)):
            evidence = Evidence.INPUT_AND_OVERT
            for row, (_, named), is_exact in zip(rows, found, exact, strict=True):
                if named and not overt_only and not self._forms(row.form):
                    fault = (
                        "other pairs give only overt forms"
                        if is_exact
                        else "several candidates have that label"
                    )
                    raise self.source.error(
                        row.line,
                        f"[{row.form}] names a hidden structure, but {fault}. "
                        "Give overt forms throughout.",
                    )
        pairs = zip(rows, found, strict=True)
        counts = [(r, row.frequency / len(own)) for row, (own, _) in pairs for r in own]
        with self.source.at(None):
            return Target.observed(name, self.system, counts, evidence)

    def rows(self, tableau: int | None, form: str) -> tuple[list[int], bool]:
        """The rows with this label or else this overt form, and whether it was a label."""
        system = self.system
        within = range(len(system.labels)) if tableau is None else system.rows(tableau)
        for lookup in (self._forms,) if tableau is None else (self._labels, self._forms):
            if rows := [row for row in lookup(form) if row in within]:
                return rows, lookup is self._labels
        whose = "" if tableau is None else f" of /{system.inputs[tableau]}/"
        raise JaxotError(f"no candidate{whose} has the overt form [{form}].")

    def _tableau(self, base: str | None) -> int | None:
        if base is None:
            return None
        if not (tableaux := self.inputs(base)):
            raise unknown("input", base, self.system.inputs)
        system = self.system
        contents = {
            tuple(
                (system.labels[r], system.overt[r], system.marks[r].tobytes())
                for r in system.rows(t)
            )
            for t in (tableaux if len(tableaux) > 1 else ())
        }
        if len(contents) > 1:
            raise JaxotError(
                f"{len(tableaux)} different tableaux have the input /{base}/. Rename them."
            )
        return tableaux[0]


def _read_languages(source: Source, matcher: _Matcher) -> dict[str, Target]:
    """A header of inputs, then a row of overt forms for each language, with its name first."""
    system, grid = matcher.system, source.grid()
    header = max(
        grid[:20], key=lambda row: sum(bool(matcher.inputs(cell)) for cell in row.cells[1:])
    )
    if not any(map(matcher.inputs, header.cells[1:])):
        raise source.error(
            None, f"no row names inputs of {system.name}. A table of languages has the inputs "
            "as its header, from the second column on."
        )  # fmt: skip
    tableau_of: dict[int, int] = {}
    for column, base in enumerate(header.cells):
        if column and base:
            unused = [t for t in matcher.inputs(base) if t not in tableau_of.values()]
            if not unused:
                fault = (
                    f"/{base}/ heads two columns."
                    if matcher.inputs(base)
                    else unknown("input", base, system.inputs)
                )
                raise source.error(header.line, str(fault))
            tableau_of[column] = unused[0]
    targets = {}
    for row in grid[grid.index(header) + 1 :]:
        name, counts = row.cells[0], []
        with source.at(row.line):
            if not name or name in targets:
                raise JaxotError(f'each language needs a name of its own, not "{name}".')
            if (
                row is grid[-1]
                and len(row.cells) <= max(tableau_of)
                and not source.text.endswith("\n")
            ):
                raise JaxotError(
                    "the last row is short. If the file was not cut off, end it with a line break."
                )
            for column, cell in enumerate(row.cells):
                if column and cell:
                    if column not in tableau_of:
                        raise JaxotError(f"[{cell}] stands under no input.")
                    tableau = tableau_of[column]
                    forms = [cell] if cell in system.parses else re.split(r"\s+~\s+", cell)
                    share = float(system.weights[tableau]) / len(forms)
                    counts += [(matcher.rows(tableau, form)[0][0], share) for form in forms]
            targets[name] = Target.observed(name, system, counts, Evidence.INPUT_AND_OVERT)
    if not targets:
        raise source.error(header.line, "no languages follow the header.")
    return targets
