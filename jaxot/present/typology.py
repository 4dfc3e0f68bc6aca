"""A typology as a table and as CSV."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jaxot.present.parts.export import Tidy
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    from jaxot.questions.typology import Typology


def table(typology: Typology) -> Table:
    """Each language with its winners, leaving out the inputs on which all agree."""
    inputs = [typology.system.inputs[tableau] for tableau in typology.system.lexicon]
    outputs = [[" ~ ".join(labels) for labels in language.outputs] for language in typology]
    varying = [i for i in range(len(inputs)) if len({row[i] for row in outputs}) > 1]
    shown = varying[:16]
    rows = [
        [language.name, language.rankings, len(typology.contains[language.name])]
        + [row[i] for i in shown]
        for language, row in zip(typology, outputs, strict=True)
    ]
    note = "`contains` counts the other languages whose extension lies within this one's."
    if len(shown) < len(inputs):
        note += (
            f" {len(varying)} of the {len(inputs)} inputs vary, and {len(shown)} of those are "
            "shown; the JSON has all."
        )
    header = ["language", "rankings", "contains", *(f"/{inputs[i]}/" for i in shown)]
    return Table(
        f"Typology of {typology.system.name}: {len(typology)} languages", header, rows, note
    )


def tidy(typology: Typology) -> Tidy:
    head = typology.system.provenance({})
    rows = (
        [language.name, language.rankings, base, label]
        for language in typology
        for base, labels in zip(head["inputs"], language.outputs, strict=True)
        for label in labels
    )
    return Tidy(["language", "rankings", "input", "output"], rows, head)
