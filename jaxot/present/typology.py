"""A typology as a table and as CSV."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

from jaxot.base.text import counted
from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.questions.typology import Typology

_MOST_LANGUAGES, _MOST_INPUTS = 5000, 16


def table(typology: Typology) -> Table:
    """Each language with its winners, leaving out the inputs on which all agree."""
    inputs = [typology.system.inputs[tableau] for tableau in typology.system.lexicon]
    varying = np.flatnonzero(typology.languages.varies).tolist()
    shown, rows = varying[:_MOST_INPUTS], []
    for position, others in enumerate(itertools.islice(typology.contained(), _MOST_LANGUAGES)):
        language = typology[position]
        outputs = language.outputs
        winners = (" ~ ".join(outputs[i]) for i in shown)
        rows.append([language.name, language.rankings, len(others), *winners])
    notes = ["`contains` counts the other languages whose extension lies within this one's."]
    if len(shown) < len(inputs):
        notes.append(
            f"{len(varying)} of the {len(inputs)} inputs vary, and {len(shown)} of those are shown."
        )
    if len(rows) < len(typology):
        notes.append(f"These are the first {len(rows):,} languages.")
    if len(notes) > 1:
        notes.append("--csv and --json have all.")
    header = ["language", "rankings", "contains", *(f"/{inputs[i]}/" for i in shown)]
    title = f"Typology of {typology.system.name}: {counted(len(typology), 'language')}"
    return Table(title, header, rows, " ".join(notes))


def tidy(typology: Typology) -> Tidy:
    head = typology.system.provenance({})
    rows = (
        [language.name, language.rankings, base, label]
        for language in typology.listing()
        for base, labels in zip(head["inputs"], language.outputs, strict=True)
        for label in labels
    )
    return Tidy(["language", "rankings", "input", "output"], rows, head)
