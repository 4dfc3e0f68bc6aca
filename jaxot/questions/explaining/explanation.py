"""What `explain` returns."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from jaxot.model.hierarchy import Hierarchy
from jaxot.present import explanation as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Exported, Tidy
from jaxot.present.parts.tableau import DrawnTableau
from jaxot.questions.chain import Chain
from jaxot.questions.explaining.hazards import Hazard
from jaxot.questions.setting import Setting


@dataclass(frozen=True)
class Move:
    """One token that changes the hierarchy. The tableau is under the hierarchy before it."""

    token: str
    parse: str
    produced: str
    demoted: tuple[str, ...]
    after: Hierarchy
    probability: float
    """Of reaching `after` with the next token, whichever it is."""
    tableau: DrawnTableau


@dataclass(frozen=True)
class Failure:
    """The learners who end without one domination, and the likeliest way to be one of them."""

    domination: str | None
    probability: float
    lacking: float
    """The probability of failing without it, including learners counted under earlier failures."""
    cycling: float
    """The part of `probability` that never halts."""
    states: int
    start: Hierarchy
    path: tuple[Move, ...]
    path_probability: float
    cycle_size: int
    """The number of states in the cycle where the path ends, or 0 for a sink."""
    never_demoted: str | None
    tableau: DrawnTableau | None
    overgenerated: tuple[str, ...]
    undergenerated: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        def plain(part: Any) -> dict[str, Any]:
            fields = {k: v for k, v in vars(part).items() if k != "tableau"}
            return {k: str(v) if isinstance(v, Hierarchy) else v for k, v in fields.items()}

        return plain(self) | {"path": list(map(plain, self.path))}


@dataclass(frozen=True, repr=False)
class Explanation(Exported):
    """Why learners of one target fail. `failures` and `other_failures` sum to 1 - `success`."""

    chain: Chain
    options: dict[str, Any]
    setting: Setting
    success: float | None
    """The limit, or None if no ranking gives the data."""
    halting: float
    error: float
    failures: tuple[Failure, ...]
    other_failures: float
    hazards: tuple[Hazard, ...]

    def blocks(self) -> list[Block]:
        return present.blocks(self)

    def tidy(self) -> Tidy:
        """One row for success, one for each failure, and one for the other failures."""
        return present.tidy(self)

    def content(self) -> dict[str, Any]:
        plain = ("success", "halting", "error", "other_failures")
        return {
            **self.chain.system.provenance(self.options),
            "setting": self.setting._asdict(),
            "target": self.chain.target.name,
            **{name: getattr(self, name) for name in plain},
            "failures": [failure.to_dict() for failure in self.failures],
            "hazards": list(map(dataclasses.asdict, self.hazards)),
        }
