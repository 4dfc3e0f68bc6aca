"""What `triggers` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.learners.triggering import TLA
from jaxot.markov.limit import Limits
from jaxot.markov.paths import likeliest_states
from jaxot.model.parameters import ParameterSpace
from jaxot.present import triggers as present
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.diagram import Diagram, check_size
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.by_target import ByName
from jaxot.questions.triggers.chains import Chains, Reach
from jaxot.run.resources import Resources

if TYPE_CHECKING:
    import xarray

    from jaxot.present.parts.figures import Picture

_DRAWN_OF_MANY = 8


@dataclass(frozen=True, repr=False, eq=False)
class TriggerResult(Exported):
    """How learning one target goes. Any grammar with just the target's sentences is a success."""

    space: ParameterSpace
    target: str
    limit: float
    """The probability of success in the end, over the initial grammars."""
    curve: np.ndarray | None
    """After 0, 1, ... sentences. Of over 100 targets, only if `steps` was given."""
    error: float
    """A bound on the absolute error of every probability."""
    reach: Reach
    options: dict[str, Any]

    @property
    def by_start(self) -> np.ndarray:
        """The limit from each grammar of the space."""
        return self.reach.by_start

    @property
    def traps(self) -> list[tuple[str, ...]]:
        """Where other learners end: a grammar that nothing changes, or the grammars of a cycle."""
        found: dict[int, list[str]] = {}
        for grammar, trap in zip(
            self.reach.trapped.tolist(), self.reach.trap_of.tolist(), strict=True
        ):
            found.setdefault(trap, []).append(self.space.grammars[grammar])
        return list(map(tuple, found.values()))

    @property
    def hopeless(self) -> list[str]:
        """The grammars from which the target is never reached."""
        return list(map(self.space.grammars.__getitem__, self.reach.hopeless.tolist()))

    def blocks(self) -> list[Block]:
        return present.blocks([self])

    def tidy(self) -> Tidy:
        """One row for each initial grammar, and for each point of the curve."""
        return present.tidy([self])

    def content(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "limit": self.limit,
            "from": self.by_start.tolist(),
            "curve": None if self.curve is None else self.curve.tolist(),
            "traps": list(map(list, self.traps)),
            "error": self.error,
        }


@dataclass(frozen=True, repr=False, eq=False)
class Triggers(ByName[TriggerResult]):
    """One `TriggerResult` for each target, by name or by position."""

    space: ParameterSpace
    learner: TLA
    start: np.ndarray
    results: Sequence[TriggerResult]
    resources: Resources

    @property
    def _entries(self) -> Sequence[TriggerResult]:
        return self.results

    def _name_of(self, entry: TriggerResult) -> str:
        return entry.target

    def blocks(self) -> list[Block]:
        return present.blocks(self.results)

    def tidy(self) -> Tidy:
        """One row for each target and initial grammar, and for each point of a curve."""
        return present.tidy(self.results)

    def to_xarray(self) -> "xarray.Dataset":
        """Labelled arrays over target, initial grammar and tokens."""
        return present.as_xarray(self.results)

    def content(self) -> dict[str, Any]:
        results = (each.to_dict() for each in self)
        return {**self.space.provenance(self[0].options), "results": results}

    def plot(self, *, labels: Sequence[str] | None = None) -> "Picture":
        """The curves, with the targets of `labels` named.

        If curves were left out, it draws those targets, or else some from the worst to the best.
        """
        if self[0].curve is not None:
            return present.plot(self.results, len(self), labels)
        ranked = sorted(self, key=lambda each: each.limit)
        spread = np.linspace(0, len(self) - 1, _DRAWN_OF_MANY).astype(int)
        some = [self[name] for name in labels] if labels else [ranked[k] for k in spread]
        points, _ = self._chains(some).curves(np.array([each.limit for each in some]), None)
        curves = zip(some, points.T, strict=True)
        return present.plot([replace(each, curve=curve) for each, curve in curves], len(self), None)

    def diagram(self, target: int | str, max_states: int = 40) -> Diagram:
        """One target's chain. A larger one is cut to its likeliest paths, and says so."""
        result, size = self[target], len(self.start)
        chains = self._chains([result])
        heard = self.space.shares[chains.teachers]
        matrix = chains.triggering.matrix(chains.workspace, heard)
        limits = Limits(chains.workspace, matrix)
        shown = likeliest_states(matrix, self.start, limits, size, check_size(max_states)).tolist()
        moves = matrix[shown][:, shown].tocoo()
        arrows = [
            (tail, head, p, chains.triggering.causes(heard, shown[tail], shown[head]))
            for tail, head, p in zip(
                *(x.tolist() for x in (*moves.coords, moves.data)), strict=True
            )
            if tail != head
        ]
        return present.diagram(result, shown, arrows)

    def _chains(self, results: Sequence[TriggerResult]) -> Chains:
        teachers = np.array([self.space.position(each.target) for each in results])
        return Chains(self.resources.workspace(), self.space, self.learner, self.start, teachers)
