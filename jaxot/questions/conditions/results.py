"""What `conditions` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jaxot.base.errors import JaxotError
from jaxot.model.conditions import Condition, members
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.present import conditions as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.diagram import Diagram
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.by_target import ByTarget
from jaxot.tables.arguments import Pair


class Requirement(NamedTuple):
    """One of the constraints `over` must dominate all those `under`."""

    over: tuple[str, ...]
    under: tuple[str, ...]
    letters: str
    """W, L or e for each constraint of the system."""
    pairs: tuple[Pair, ...]
    """Rows of the system: winners and rivals that together demand it, with none to spare."""
    fixed: bool = False
    """Whether it also takes the fixed rankings."""

    @classmethod
    def of(
        cls, system: System, condition: Condition, pairs: Sequence[Pair], *, fixed: bool = False
    ) -> "Requirement":
        letters, names = ["e"] * len(system.constraints), []
        for side, letter in zip(condition, "WL", strict=True):
            names.append(tuple(system.constraints[c] for c in members(side)))
            for c in members(side):
                letters[c] = letter
        return cls(names[0], names[1], "".join(letters), tuple(pairs), fixed)

    def __str__(self) -> str:
        return present.in_words(self)


@dataclass(frozen=True, repr=False, eq=False)
class Basis(Exported):
    """The ranking conditions of one target. A ranking gives it just if it obeys them all.

    Where the target leaves some form's analysis open, they are those that are certain, and each of
    `analyses` has the whole set for one way of settling it.
    """

    target: Target
    consistent: bool
    rankings: int | None
    """How many legal total rankings give the target. None if they are too hard to count."""
    conditions: list[Requirement] = field(default_factory=list)
    unneeded: tuple[str, ...] = ()
    """The constraints without any one of which the same winners can still be had."""
    jointly_unneeded: bool = True
    """Whether they can all go together."""
    conflict: str | None = None
    """Why no ranking gives it. With known winners, `conditions` has the pairs that conflict."""
    twins: tuple[Pair, ...] = ()
    """Rivals that no ranking can exclude, as they have the very marks of the winner."""
    open_forms: tuple[str, ...] = ()
    analyses: Sequence["Basis"] | None = ()
    """None if they are too many to list."""
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def system(self) -> System:
        return self.target.system

    @property
    def basis(self) -> list[str]:
        """The rows as letters. It is empty if no ranking gives the target."""
        return [each.letters for each in self.conditions] if self.consistent else []

    def blocks(self) -> list[Block]:
        return present.one_target(self)

    def content(self) -> dict[str, Any]:
        return present.content(self)

    def tidy(self) -> Tidy:
        """One row for each condition, with a column for each constraint."""
        return present.tidy([self], self.provenance)

    def diagram(self) -> Diagram:
        """The Hasse diagram. A condition with several W's is drawn as a choice."""
        if not self.consistent:
            raise JaxotError(f'No ranking gives "{self.target.name}", so there is no diagram.')
        return present.diagram(self)


@dataclass(frozen=True, repr=False, eq=False)
class Conditions(ByTarget[Basis]):
    """One `Basis` for each target, by name or by position."""

    system: System
    options: dict[str, Any]
    results: Sequence[Basis]

    @property
    def _entries(self) -> Sequence[Basis]:
        return self.results

    def blocks(self) -> list[Block]:
        return present.all_targets(self)

    def content(self) -> dict[str, Any]:
        return {**self.system.provenance(self.options), "results": map(present.content, self)}

    def tidy(self) -> Tidy:
        """One row for each target and condition, with a column for each constraint."""
        return present.tidy(self.results, self.system.provenance(self.options))
