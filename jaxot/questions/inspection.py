"""What was read from a file, and how."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jaxot.base.files import PathLike
from jaxot.formats.load import read_system, with_declarations
from jaxot.formats.reading import Reading
from jaxot.formats.source import Source
from jaxot.formats.targets import targets_in
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.present import inspection as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Exported, Tidy


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Exported):
    system: System
    reading: Reading
    targets: dict[str, Target]
    targets_reading: Reading | None

    def blocks(self) -> list[Block]:
        return present.blocks(self)

    def tidy(self) -> Tidy:
        """One row for each constraint."""
        table = present.constraints(self.system)
        header = [name.replace(" ", "_") for name in table.header]
        return Tidy(header, table.rows, self.system.provenance({}))

    def content(self) -> dict[str, Any]:
        system = self.system
        fields = {
            **system.provenance({}),
            **_plain(self.reading),
            "tableaux": len(system.inputs),
            "candidates": len(system.labels),
            "tokens": float(system.frequencies.sum()),
            "stored": system.stored and system.stored._asdict(),
        }
        if self.targets_reading:
            tokens = {name: sum(target.frequencies) for name, target in self.targets.items()}
            fields["targets"] = _plain(self.targets_reading) | {"tokens": tokens}
        return fields


def inspect(
    source: PathLike,
    targets: PathLike | None = None,
    *,
    overt: str | None = None,
    columns: Mapping[str, str] | None = None,
    target_columns: Mapping[str, str] | None = None,
    **declarations: Any,
) -> Inspection:
    """Read a system, and perhaps its `targets`, and show how. The options are those of `load`."""
    notice = declarations.get("apriori") is None
    system, reading = read_system(source, overt, columns or {}, notice_apriori=notice)
    system = with_declarations(system, **declarations)
    if targets is None:
        return Inspection(system, reading, {}, None)
    file = Source(targets)
    return Inspection(system, reading, targets_in(file, system, target_columns or {}), file.reading)


def _plain(reading: Reading) -> dict[str, Any]:
    fields = dataclasses.asdict(reading)
    del fields["has_plain_roles"]
    return fields | {"columns": [column._asdict() for column in reading.columns]}
