"""What the sampler runs: a hierarchy learner, or the Gradual Learning Algorithm."""

import abc
import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxot.base.errors import JaxotError, unknown
from jaxot.kernels.chance import Key, normals, uniforms
from jaxot.kernels.tableaux import Tables
from jaxot.kernels.update import repair, update
from jaxot.learners.learner import (
    EDCD,
    EIPCD,
    LEARNERS,
    RIPCD,
    RRIPCD,
    Draw,
    Learner,
    check_instance,
)
from jaxot.model.ranks import longest_chain
from jaxot.model.system import System


class Sampled(eqx.Module):
    """A state is one number for each constraint, and lower numbers dominate."""

    @property
    @abc.abstractmethod
    def parser(self) -> Learner:
        """Finds the tokens and the comparisons."""

    @property
    @abc.abstractmethod
    def name(self) -> str: ...

    @abc.abstractmethod
    def start(self, system: System, ranks: np.ndarray) -> np.ndarray:
        """The states that initial hierarchies stand for."""

    @abc.abstractmethod
    def draw(self, state: Array, key: Key) -> Array:
        """A grammar to evaluate with."""

    @abc.abstractmethod
    def learn(self, state: Array, grammar: Array, preference: Array, fixed: Array | None) -> Array:
        """The state after one comparison."""

    def compare(
        self, tables: Tables, token: Array, draw: Draw, key: Key
    ) -> tuple[Array, Array, Array]:
        return self.parser.compare(tables, token, draw, key)

    @property
    def is_random(self) -> bool:
        """Whether `draw` varies."""
        return self.parser.variationist

    @property
    def has_noise(self) -> bool:
        """Whether `draw` can reverse the order of the state's values."""
        return False

    def compared(self, state: Array) -> Array:
        """The state, as it is compared."""
        return state

    def stages(self) -> "Sequence[Sampled]":
        """The learner in each of the equal parts of a run, without what only `start` needs."""
        return [self]

    def errors_needed(self, starts: np.ndarray) -> float:
        """Roughly how many errors on one form it takes to reverse a ranking."""
        return 1


class Ordinal(Sampled):
    """A hierarchy learner. With `keep_gaps`, an emptied stratum stays, as it does in Praat."""

    learner: Learner
    keep_gaps: bool = eqx.field(default=False, static=True)

    @property
    def parser(self) -> Learner:
        return self.learner

    @property
    def name(self) -> str:
        return f"{self.learner.name} keeping gaps" if self.keep_gaps else self.learner.name

    def start(self, system: System, ranks: np.ndarray) -> np.ndarray:
        return ranks.astype(np.int32)

    def draw(self, state: Array, key: Key) -> Array:
        return state + uniforms(key, len(state)) if self.learner.variationist else state

    def learn(self, state: Array, grammar: Array, preference: Array, fixed: Array | None) -> Array:
        if not self.keep_gaps:
            return update(self.learner.rule, state, preference, fixed)
        return repair(self.learner.rule(state, preference).astype(jnp.int32), fixed)


_PARSERS = {"none": EDCD, "rip": RIPCD, "rrip": RRIPCD, "eip": EIPCD}
_TIE = 2.0**-20
"""The share of a step within which two ranking values count as equal."""


def _parser(parsing: str, tries: int, **options: Any) -> Learner:
    return EIPCD(tries=tries, **options) if parsing == "eip" else _PARSERS[parsing](**options)


def _stages(plasticity: float | Sequence[float]) -> tuple[float, ...]:
    return tuple(np.atleast_1d(plasticity).astype(float).tolist())


def _pairs(
    values: Mapping[str, float] | Sequence[tuple[str, float]],
) -> tuple[tuple[str, float], ...]:
    return tuple(dict(values).items())


class GLA(Sampled):
    """The Gradual Learning Algorithm on Stochastic OT (Boersma & Hayes 2001).

    Args:
        parsing: `none` (it is told the candidate), `rip`, `rrip` or `eip`.
        noise: the standard deviation added to each ranking value at each evaluation.
        plasticity: the size of a step; several divide the run into equal stages.
        calibrated: demote only the loser-preferrers above all winner-preferrers, and promote
            each of those by (number demoted) / (number promoted + 1), after Magri (2012).
        spacing: initial strata get the values 100, 100 - spacing, and so on.
        values: initial values by constraint, which override those.
        noisy_input, tries, knows_input: as for the hierarchy learners.
    """

    parsing: str = eqx.field(default="none", static=True)
    noise: float = eqx.field(default=2.0, converter=float)
    plasticity: tuple[float, ...] = eqx.field(default=1.0, converter=_stages)
    calibrated: bool = eqx.field(default=False, static=True)
    spacing: float = eqx.field(default=10.0, converter=float)
    values: tuple[tuple[str, float], ...] = eqx.field(default=(), converter=_pairs)
    noisy_input: float = eqx.field(default=0.0, converter=float)
    tries: int = eqx.field(default=1000, static=True)
    knows_input: bool = eqx.field(default=False, static=True)

    def __check_init__(self) -> None:
        if self.parsing not in _PARSERS:
            raise unknown("way of parsing", self.parsing, _PARSERS)
        numbers = [self.noise, *self.plasticity, self.spacing, *dict(self.values).values()]
        if (
            not all(map(math.isfinite, numbers))
            or self.noise < 0
            or min(self.spacing, *self.plasticity or [0]) <= 0
        ):
            raise JaxotError(
                "The GLA needs finite values, noise from 0, and plasticity and spacing above 0."
            )

    @classmethod
    def named(cls, name: str, **settings: Any) -> "GLA":
        """By its name on the command line, such as `rip-gla`."""
        if name not in GRADUAL:
            raise unknown("learner", name, [*LEARNERS, *GRADUAL])
        return cls(GRADUAL[name], **settings)

    @property
    def parser(self) -> Learner:
        return _parser(
            self.parsing, self.tries, noisy_input=self.noisy_input, knows_input=self.knows_input
        )

    @property
    def name(self) -> str:
        details = {
            f"noise {self.noise:g}": True,
            f"plasticity {' '.join(f'{p:g}' for p in self.plasticity)}": True,
            "calibrated": self.calibrated,
            f"spacing {self.spacing:g}": True,
            **{f"{name}={value:g}": True for name, value in self.values},
            f"{self.noisy_input:g} noisy input": self.noisy_input,
            "known inputs": self.knows_input,
            f"{self.tries} tries": self.parsing == "eip",
        }
        shown = ", ".join(text for text, applies in details.items() if applies)
        return f"{self.parsing}-gla ({shown})".removeprefix("none-")

    @property
    def is_random(self) -> bool:
        return self.has_noise

    @property
    def has_noise(self) -> bool:
        return self.noise > 0

    def stages(self) -> Sequence[Sampled]:
        return [dataclasses.replace(self, plasticity=step, values=()) for step in self.plasticity]

    def errors_needed(self, starts: np.ndarray) -> float:
        return (np.ptp(starts, axis=1).max() + 5 * self.noise) / np.mean(self.plasticity)

    def compare(
        self, tables: Tables, token: Array, draw: Draw, key: Key
    ) -> tuple[Array, Array, Array]:
        return _parser(self.parsing, self.tries).compare(tables, token, draw, key)

    def compared(self, state: Array) -> Array:
        # Values that differ only by rounding, as 100 - 0.1 and 99.9 do, are tied.
        grain = _TIE * self.plasticity[0]
        return jnp.round(state / grain) * grain

    def start(self, system: System, ranks: np.ndarray) -> np.ndarray:
        states = ranks * float(self.spacing) - 100
        for name, value in self.values:
            states[:, system.position(name)] = -value
        for higher, lower in np.argwhere(system.fixed):
            if (states[:, higher] >= states[:, lower]).any():
                pair = f"{system.constraints[higher]} >> {system.constraints[lower]}"
                raise JaxotError(f"The initial values break the fixed ranking {pair}.")
        return states

    def draw(self, state: Array, key: Key) -> Array:
        return self.compared(state) + self.noise * normals(key, len(state)).astype(state.dtype)

    def learn(self, state: Array, grammar: Array, preference: Array, fixed: Array | None) -> Array:
        (step,) = self.plasticity
        change = preference
        if self.calibrated:
            up = preference > 0
            down = (preference < 0) & (grammar <= grammar.min(where=up, initial=jnp.inf)) & up.any()
            change = up * down.sum() / (up.sum() + 1.0) - down
        state -= step * change
        if fixed is None:
            return state

        def below_dominators(_: Array, state: Array) -> Array:
            # As in Praat, a constraint that has caught up is pushed down by whole steps.
            lead = jnp.where(fixed, state[:, None] - state, -jnp.inf).max(axis=0) / step + 2 * _TIE
            return state + jnp.where(lead >= 0, jnp.floor(lead) + 1, 0) * step

        return jax.lax.fori_loop(0, longest_chain(fixed), below_dominators, state)


GRADUAL = {"gla": "none", "rip-gla": "rip", "rrip-gla": "rrip", "eip-gla": "eip"}


def as_sampled(learner: str | Learner | Sampled, keep_gaps: bool = False) -> Sampled:
    check_instance(learner)
    if isinstance(learner, str):
        learner = LEARNERS[learner] if learner in LEARNERS else GLA.named(learner)
    if isinstance(learner, Learner):
        if keep_gaps and not learner.can_compare:
            raise JaxotError("To keep gaps, as Praat's learners do, EIP needs a number of `tries`.")
        return Ordinal(learner, keep_gaps)
    if keep_gaps:
        raise JaxotError("The GLA has no strata, so it has no gaps to keep.")
    return learner
