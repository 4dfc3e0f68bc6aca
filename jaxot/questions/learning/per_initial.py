"""Results for each initial state, rather than averaged over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from jaxot.markov.limit import LongRun
from jaxot.model.hierarchy import Hierarchies
from jaxot.model.target import Target
from jaxot.present import learning as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.scores import Scores


@dataclass(frozen=True, repr=False, eq=False)
class PerInitial(Exported):
    """Each array has one entry for each of `hierarchies`."""

    target: str
    hierarchies: Hierarchies
    weights: np.ndarray
    limit: Scores
    halted: Scores
    halting: np.ndarray
    cycling: np.ndarray
    tokens_to_halt: np.ndarray
    error: float
    proven: tuple[str, ...] = ()
    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        target: str,
        hierarchies: Hierarchies,
        weights: np.ndarray,
        long_run: LongRun,
        criteria: Sequence[str],
        unavailable: dict[str, str],
    ) -> "PerInitial":
        return cls(
            target,
            hierarchies,
            weights,
            limit=Scores.of(criteria, long_run.limit, unavailable),
            halted=Scores.of(criteria, long_run.halted, unavailable),
            halting=long_run.halting.clip(0, 1),
            cycling=long_run.cycling.clip(0, 1),
            tokens_to_halt=long_run.steps_to_halt.copy(),
            error=float(long_run.error.max()),
        )

    @classmethod
    def from_dict(
        cls, target: Target, fields: dict[str, Any], unavailable: dict[str, str]
    ) -> "PerInitial":
        system = target.system
        ranks = np.array([system.hierarchy(text).ranks for text in fields["hierarchies"]], np.uint8)
        limit, halted = (Scores.from_dict(fields[n], unavailable) for n in ("limit", "halted"))
        ends: dict[str, Any] = {
            name: np.array(fields[name], float) for name in ("halting", "cycling", "tokens_to_halt")
        }
        states = Hierarchies(system.constraints, ranks), np.array(fields["weights"])
        return cls(target.name, *states, limit, halted, **ends, error=fields["error"])

    def given(self, proven: tuple[str, ...]) -> "PerInitial":
        """With all learners known to halt, and to meet the criteria among these."""
        ones = np.ones(len(self.weights))
        met = {name: ones for name in proven if name in self.limit}
        limit, halted = self.limit.changed(met), self.halted.changed(met)
        ends: dict[str, Any] = {"halting": ones, "cycling": 0 * ones}
        return replace(self, limit=limit, halted=halted, **ends, proven=proven)

    def error_of(self, column: str) -> float:
        return 0.0 if column in self.proven else self.error

    def blocks(self) -> list[Block]:
        return [present.per_initial(self)]

    def tidy(self) -> Tidy:
        return present.tidy_per_initial(self)

    def content(self) -> dict[str, Any]:
        return {
            "hierarchies": list(map(str, self.hierarchies)),
            "weights": self.weights.tolist(),
            "limit": self.limit.to_dict(),
            "halted": self.halted.to_dict(),
            "halting": self.halting.tolist(),
            "cycling": self.cycling.tolist(),
            "tokens_to_halt": [None if np.isnan(t) else t for t in self.tokens_to_halt.tolist()],
            "error": self.error,
        }
