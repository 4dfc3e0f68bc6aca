"""What `triggers` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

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


class Run(NamedTuple):
    """What the targets of one call share."""

    space: ParameterSpace
    learner: TLA
    start: np.ndarray
    resources: Resources
    options: dict[str, Any]

    def chains(self, targets: Sequence[str]) -> Chains:
        teachers = np.array(list(map(self.space.position, targets)))
        return Chains(self.resources.workspace(), self.space, self.learner, self.start, teachers)


@dataclass(frozen=True, repr=False, eq=False)
class TriggerResult(Exported):
    """How learning one target goes. Any grammar with just the target's sentences is a success."""

    run: Run
    target: str
    limit: float
    """The probability of success in the end, over the initial grammars."""
    curve: np.ndarray | None
    """After 0, 1, ... sentences. Of over 100 targets, only if `steps` was given."""
    error: float
    """A bound on the absolute error of every probability."""
    reach: Reach

    @property
    def space(self) -> ParameterSpace:
        return self.run.space

    @property
    def options(self) -> dict[str, Any]:
        return self.run.options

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

    def plot(self) -> "Picture":
        return Triggers([self]).plot(labels=[self.target])

    def diagram(self, max_states: int = 40) -> Diagram:
        """The chain. A larger one is cut to its likeliest paths, and says so."""
        chains, start = self.run.chains([self.target]), self.run.start
        heard = self.space.shares[chains.teachers]
        matrix = chains.triggering.matrix(chains.workspace, heard)
        limits = Limits(chains.workspace, matrix)
        shown = likeliest_states(matrix, start, limits, len(start), check_size(max_states)).tolist()
        moves = matrix[shown][:, shown].todok()
        arrows = [
            (
                int(tail),
                int(head),
                float(p),
                chains.triggering.causes(heard, shown[tail], shown[head]),
            )
            for (tail, head), p in sorted(moves.items())
            if tail != head
        ]
        return present.diagram(self, shown, arrows)


@dataclass(frozen=True, repr=False, eq=False)
class Triggers(ByName[TriggerResult]):
    """One `TriggerResult` for each target, by name or by position."""

    results: Sequence[TriggerResult]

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
        return {**self[0].space.provenance(self[0].options), "results": results}

    def plot(self, *, labels: Sequence[str] | None = None) -> "Picture":
        """The curves, with the targets of `labels` named.

        If curves were left out, it draws those targets, or else some from the worst to the best.
        """
        if self[0].curve is not None:
            return present.plot(self.results, len(self), labels)
        ranked = sorted(self, key=lambda each: each.limit)
        spread = np.linspace(0, len(self) - 1, _DRAWN_OF_MANY).astype(int)
        some = [self[name] for name in labels] if labels else [ranked[k] for k in spread]
        chains = self[0].run.chains([each.target for each in some])
        points, _ = chains.curves(np.array([each.limit for each in some]), None)
        curves = zip(some, points.T, strict=True)
        return present.plot([replace(each, curve=curve) for each, curve in curves], len(self), None)

    def diagram(self, target: int | str, max_states: int = 40) -> Diagram:
        return self[target].diagram(max_states)
