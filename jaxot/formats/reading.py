"""How a file was read: kept for `inspect`, and said in one line where it is not the plain way."""

import collections
import enum
import logging
from dataclasses import dataclass, field
from typing import NamedTuple

from jaxot.base.text import listed


class Role(enum.StrEnum):
    """What a column holds. The values are the words of `--column`."""

    INPUT = "input"
    CANDIDATE = "candidate"
    HIDDEN = "hidden"
    FREQUENCY = "frequency"
    INPUT_FREQUENCY = "input-frequency"
    WINNER = "winner"
    WEIGHT = "weight"
    LOSER = "loser"
    LANGUAGE = "language"
    CONSTRAINT = "constraint"
    OTHER = "other"


class ColumnRead(NamedTuple):
    number: int
    heading: str
    role: Role

    def __str__(self) -> str:
        return f'"{self.heading}"' if self.heading else f"column {self.number}"


def _some(names: list[str]) -> str:
    """A column that is no constraint stands at either end of them, so both ends are shown."""
    return listed(names if len(names) <= 8 else [*names[:3], f"{len(names) - 6} more", *names[-3:]])


@dataclass
class Reading:
    file: str
    encoding: str = ""
    layout: str = ""
    columns: list[ColumnRead] = field(default_factory=list)
    has_plain_roles: bool = True
    remarks: list[str] = field(default_factory=list)
    """Whole sentences, on what was skipped, turned round or split."""

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)

    def tell(self) -> None:
        sentences = self.remarks if self.has_plain_roles else [self._roles(), *self.remarks]
        if sentences:
            logging.getLogger("jaxot").warning("%s: %s", self.file, " ".join(sentences))

    def _roles(self) -> str:
        by_role = collections.defaultdict(list)
        for column in self.columns:
            by_role[column.role].append(str(column))
        unused = by_role.pop(Role.OTHER, None)
        parts = [f"{role} = {_some(names)}" for role, names in by_role.items()]
        if unused:
            parts.append(f"not used: {listed(unused, limit=20)}")
        return f"Read as {'; '.join(parts)}."
