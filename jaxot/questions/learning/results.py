"""What `learn` returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jaxot.base.text import bound, listed
from jaxot.learners.learner import Learner
from jaxot.markov.flatness import SHORTEST, flat_from, lengths_to_try
from jaxot.model.initial import Mixture
from jaxot.model.system import System
from jaxot.model.target import Target
from jaxot.present import learning as present
from jaxot.present import learning_curves
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.diagram import Diagram
from jaxot.present.parts.export import Exported, Tidy
from jaxot.questions.by_target import ByTarget
from jaxot.questions.frequencies import Frequencies
from jaxot.questions.learning.drawing import diagram_of
from jaxot.questions.learning.likeliest import for_bounds
from jaxot.questions.learning.per_initial import PerInitial
from jaxot.questions.request import Request, check_threshold
from jaxot.questions.sampling.samples import Sample
from jaxot.questions.scores import Scores
from jaxot.questions.setting import Setting
from jaxot.run.resources import Resources

if TYPE_CHECKING:
    import xarray

    from jaxot.present.parts.figures import Picture

_PLAIN = (
    "exact",
    "states",
    "sinks",
    "halting",
    "cycling",
    "tokens_to_halt",
    "error",
    "unavailable",
)
_SCORED = ("curve", "limit", "halted")
_LOOSE = 0.01
_WORK_PER_STATE = 3
"""For one step of the curves, most states being merged before it."""


class Errors(NamedTuple):
    """Bounds on the absolute error of single figures. `Result.error` is the largest."""

    curve: Scores
    limit: Scores
    """They hold for `halted` too."""
    halting: float
    """It holds for `cycling` too."""


@dataclass(frozen=True, repr=False, eq=False)
class Result(Exported):
    """How learning one target goes, averaged over the initial states."""

    target: Target
    exact: bool
    """False if only the likeliest states were followed, or some could not be judged. `states` and
    `sinks` then count those followed, and each probability is the middle of an interval."""
    states: int
    sinks: int
    curve: Scores
    """The probability of success after 0, 1, ... tokens."""
    limit: Scores
    """The long-run average of `curve`."""
    halted: Scores
    """The probability of ending in a sink and succeeding there."""
    halting: float
    cycling: float
    tokens_to_halt: float | None
    """The expected number, given that the learner halts; None if it never does, or not `exact`."""
    error: float
    """A bound on the absolute error of every probability above."""
    unavailable: dict[str, str]
    """Why the target cannot be judged by the criteria that are missing."""
    per_initial: PerInitial | None = None
    conflict: str | None = None
    """Why no total ranking gives the target's data, if none does."""
    own_errors: Errors | None = None
    proven: tuple[str, ...] = ()
    """If not `exact`: `halting` and the criteria that a theorem gives the limit 1."""
    estimate: Sample | None = None
    """If not `exact`: what sampled learners did."""
    frequencies: Frequencies | None = None
    """For data that no ranking gives: what learners say in the long run, if the chain fits."""
    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, target: Target, fields: dict[str, Any]) -> "Result":
        unavailable, details = fields["unavailable"], fields.get("per_initial")
        values = {name: fields[name] for name in _PLAIN}
        values |= {name: Scores.from_dict(fields[name], unavailable) for name in _SCORED}
        values["per_initial"] = details and PerInitial.from_dict(target, details, unavailable)
        if errors := fields.get("errors"):
            by_criterion = (Scores.from_dict(errors[n], unavailable) for n in ("curve", "limit"))
            values["own_errors"] = Errors(*by_criterion, halting=errors["halting"])
        if frequencies := fields.get("frequencies"):
            values["frequencies"] = Frequencies.from_dict(frequencies)
        found = cls(target, **values, conflict=fields.get("conflict"))
        return found.given(tuple(fields.get("proven", ())))

    @property
    def errors(self) -> Errors:
        """For each figure, how far it may be from the truth."""
        return self.own_errors or Errors(
            self.curve.changed({c: np.full(len(own), self.error) for c, own in self.curve.items()}),
            self.limit.changed(dict.fromkeys(self.limit, self.error)),
            self.error,
        )

    def limit_error(self, criterion: str) -> float:
        return self.own_errors.limit[criterion] if self.own_errors else self.error

    @property
    def is_loose(self) -> bool:
        """Whether a sample could say more than the bounds do."""
        return self.error > _LOOSE

    def wants_estimate(self, tolerance: float | None) -> bool:
        return not self.exact and (self.is_loose or not self.reaches(tolerance))

    def given(self, proven: tuple[str, ...]) -> "Result":
        """With these limits known to be 1. If any is, learners halt."""
        if not proven:
            return self
        certain = {name: 1.0 for name in proven if name in self.limit}
        errors = self.errors._replace(
            limit=self.errors.limit.changed(dict.fromkeys(certain, 0.0)), halting=0.0
        )
        return replace(
            self,
            limit=self.limit.changed(certain),
            halted=self.halted.changed(certain),
            halting=1.0,
            cycling=0.0,
            error=float(max(map(np.max, [0, *errors.curve.values(), *errors.limit.values()]))),
            per_initial=self.per_initial and self.per_initial.given(proven),
            own_errors=errors,
            proven=proven,
        )

    def content(self) -> dict[str, Any]:
        fields = {
            "target": self.target.name,
            "outputs": self.target.outputs,
            "candidates": self.target.candidates,
            **{name: getattr(self, name) for name in (*_PLAIN, "conflict")},
            **{name: getattr(self, name).to_dict() for name in _SCORED},
        }
        if not self.exact:
            curve, limit, halting = self.errors
            fields["errors"] = {
                "curve": curve.to_dict(),
                "limit": limit.to_dict(),
                "halting": halting,
            }
            fields["proven"] = list(self.proven)
            fields["estimate"] = self.estimate and self.estimate.summary()
        if self.frequencies:
            fields["frequencies"] = self.frequencies.to_dict(self.target)
        if self.per_initial:
            fields["per_initial"] = self.per_initial.to_dict()
        return fields

    def stamped(self, provenance: dict[str, Any], seed: int) -> "Result":
        """With what it answers, so that it can be printed and exported on its own."""
        details = self.per_initial and replace(self.per_initial, provenance=provenance)
        estimate = self.estimate and self.estimate.stamped(provenance, seed)
        return replace(self, provenance=provenance, per_initial=details, estimate=estimate)

    def up_to(self, steps: int) -> "Result":
        def cut(curves: Scores) -> Scores:
            return curves.changed({name: curve[: steps + 1] for name, curve in curves.items()})

        errors = self.own_errors and self.own_errors._replace(curve=cut(self.own_errors.curve))
        return replace(self, curve=cut(self.curve), own_errors=errors)

    def reaches(self, tolerance: float | None) -> bool:
        """Whether it is as precise as was asked; None asks for exact results."""
        return self.error <= 1e-6 and self.exact if tolerance is None else self.error <= tolerance

    def blocks(self) -> list[Block]:
        return present.one_result(self)

    def tidy(self) -> Tidy:
        """One row for each measure, criterion and number of tokens."""
        return present.tidy([self], self.provenance)

    def to_xarray(self) -> "xarray.Dataset":
        """Labelled arrays over criterion and tokens."""
        return present.as_xarray([self], self.provenance).isel(target=0)


@dataclass(frozen=True, repr=False, eq=False)
class Results(ByTarget[Result]):
    """One `Result` for each target, by name or by position."""

    request: Request
    options: dict[str, Any]
    results: Sequence[Result]
    learner: Learner
    setting: Setting
    resources: Resources
    """What is left beside these results, for diagrams and explanations."""
    solve_again: Callable[[int], "Results"]
    """For another number of steps."""
    may_lengthen: bool
    """Whether the number of steps was left to the default."""

    @property
    def _entries(self) -> Sequence[Result]:
        return self.results

    @property
    def system(self) -> System:
        return self.request.system

    @property
    def initial(self) -> Mixture:
        return self.request.initial

    @property
    def criteria(self) -> list[str]:
        """Those that at least one target can be judged by."""
        return present.criteria_of(self.results)

    def learnable(self, criterion: str, threshold: float | None = None) -> list[str]:
        """The targets whose limit is certainly at least the threshold."""
        return self._reaching(criterion, threshold, margin=-1)

    def perhaps_learnable(self, criterion: str, threshold: float | None = None) -> list[str]:
        """Those, and the targets whose error leaves it open."""
        return self._reaching(criterion, threshold, margin=1)

    def shortfall(self) -> str:
        """Which results are less precise than was asked, if any."""
        tolerance = self.options["tolerance"]
        if not (short := [result for result in self if not result.reaches(tolerance)]):
            return ""
        goal = "An exact answer" if tolerance is None else f"The tolerance of {tolerance:g}"
        message = (
            f"{goal} was not reached for {listed(r.target.name for r in short)}: the error is up "
            f"to {bound(max(r.error for r in short))}."
        )
        if all(result.exact for result in short):
            return message
        return f"{message} For narrower intervals, give more with --max-memory."

    def content(self) -> dict[str, Any]:
        return {
            **self.system.provenance(self.options),
            "setting": self.setting._asdict(),
            "learnable": {name: len(self.learnable(name)) for name in self.criteria},
            "results": (result.to_dict() for result in self),
        }

    def blocks(self) -> Iterator[Block]:
        return present.all_results(self)

    def tidy(self) -> Tidy:
        """One row for each target, measure, criterion and number of tokens."""
        return present.tidy(self.results, self.system.provenance(self.options))

    def to_xarray(self) -> "xarray.Dataset":
        """Labelled arrays over target, criterion and tokens. NaN marks what is unavailable."""
        return present.as_xarray(self.results, self.system.provenance(self.options))

    def with_steps(self, steps: int) -> "Results":
        """The same results with curves of this length, which is then kept."""
        if steps > self.options["steps"]:
            return self.solve_again(steps)
        options = self.options | {"steps": steps}
        provenance = self.system.provenance(options)
        cut = [replace(each.up_to(steps), provenance=provenance) for each in self]
        return replace(self, options=options, results=cut, may_lengthen=False)

    def until_flat(self) -> "Results":
        """With curves that run until they are close to their limits, unless `steps` was given.

        They stop at 10,000 tokens, and sooner for large chains.
        """
        if not self.may_lengthen or any(each.is_loose for each in self):
            return self
        longer, work = self, _WORK_PER_STATE * sum(each.states for each in self)
        for steps in (SHORTEST, *lengths_to_try(work)):
            longer = longer.with_steps(steps)
            lengths = [
                flat_from(each.curve[name], each.limit[name])
                for each in longer
                for name in each.curve
            ]
            if None not in lengths:
                return longer.with_steps(max(filter(None, lengths), default=SHORTEST))
        return longer

    def plot(
        self,
        criteria: Sequence[str] = ("extensional", "superset"),
        title: str | None = None,
        *,
        labels: Sequence[str] | None = None,
    ) -> "Picture":
        """The curves of `until_flat`, a panel for each criterion. `labels` picks those to name."""
        return learning_curves.plot(self.until_flat(), criteria, title, labels)

    def diagram(self, target: int | str, max_states: int = 40) -> Diagram:
        """One target's state diagram, found within this run's tolerance and memory budget."""
        result = self[target]
        error, resources = None, self.resources
        if not result.exact:
            error, resources = result.error, for_bounds(resources, self.options["tolerance"])
        return diagram_of(self.request, resources, self.learner, result.target, error, max_states)

    def _reaching(self, criterion: str, threshold: float | None, margin: int) -> list[str]:
        if criterion not in self.criteria:
            self[0].limit.require(criterion)
        least = check_threshold(self.options["threshold"] if threshold is None else threshold)
        return [
            result.target.name
            for result in self
            if criterion in result.limit
            and max(0, result.limit[criterion] + margin * result.limit_error(criterion)) >= least
        ]
