"""OTSoft's file of a-priori rankings."""

from pathlib import Path

from jaxot.formats.source import Source
from jaxot.model.system import System


def apriori_paths(tableaux: Path) -> list[Path]:
    """Where OTSoft looks for a file's rankings, and then where people keep them beside it."""
    stem = tableaux.stem
    beside = (f"{stem}{ending}.txt" for ending in (".apriori", "APriori", "Apriori", "apriori"))
    names = f"FilesFor{stem}/{stem}APriori.txt", *beside
    return [tableaux.parent / name for name in names]


def read_apriori(source: Source, system: System) -> list[tuple[str, str]]:
    """OTSoft's a-priori rankings: any filled cell puts its row's constraint over its column's."""
    rows = source.grid()
    header = next((row for row in rows if any(row.cells[1:])), rows[0])
    with source.at(header.line):
        for name in filter(None, header.cells[1:]):
            system.position(name)
    if not any(header.cells[1:]):
        raise source.error(
            header.line, "expected the constraints' names, from the second column on."
        )
    pairs: list[tuple[str, str]] = []
    for row in rows[rows.index(header) + 1 :]:
        filled = [column for column, cell in enumerate(row.cells) if cell and column]
        if not all(map(header.cell, filled)):
            raise source.error(row.line, "a filled cell stands under no constraint.")
        pairs += [(row.cells[0], header.cells[column]) for column in filled]
        with source.at(row.line):
            system.position(row.cells[0])
            system.partial_order([*system.fixed_pairs, *pairs])
    return pairs
