"""Collecting the targets' columns into an atlas."""

import enum
from typing import Any

import numpy as np

from jaxot.model.hierarchy import Hierarchies
from jaxot.model.membership import Membership
from jaxot.model.target import Target
from jaxot.questions.atlases.atlas import Atlas, Sets, least_success, named_sets
from jaxot.questions.atlases.columns import Column
from jaxot.questions.atlases.findings import SetScores
from jaxot.questions.atlases.searches import check_size
from jaxot.questions.request import Request

BY_TARGET = np.dtype([("mean", float), ("best", float), ("learners", np.int64), ("tokens", float)])


class Kept(enum.IntEnum):
    """How much of each column. Each includes those before it."""

    SUMMARIES = 0
    VERDICTS = 1
    """Whether the target is learnable from each hierarchy."""
    VALUES = 2


class Tally:
    def __init__(
        self,
        request: Request,
        options: dict[str, Any],
        ranks: np.ndarray,
        sets: Sets,
        kept: Kept,
        *,
        complete: bool,
    ) -> None:
        self._system, self._options, self._complete = request.system, options, complete
        self._ranks, self._error = ranks, 0.0
        self._position = {target: t for t, target in enumerate(request.targets)}
        shape = targets, count = len(request.targets), len(ranks)
        self._learnable = np.zeros(count, np.min_scalar_type(targets))
        self._total = np.zeros(count)
        self._by_target = np.zeros(targets, BY_TARGET)
        self._success = np.empty(shape) if kept >= Kept.VALUES else None
        self._tokens = (
            np.empty(shape) if kept >= Kept.VALUES and options["tokens_to_halt"] else None
        )
        self._learns = (
            np.zeros((-(-targets // 8), count), np.uint8) if kept >= Kept.VERDICTS else None
        )

        self._set_names, mixtures = named_sets(sets)
        self._states = Membership(ranks)
        self._scores = np.zeros((len(mixtures), targets))
        self._parts: list[tuple[int, np.ndarray, float]] = []
        """Each set's position, the bits of one part's members, and the weight of each member."""
        for position, mixture in enumerate(mixtures):
            for initial, share in mixture.parts:
                bits = initial.holds(self._system, self._states)
                size = int(np.bitwise_count(bits).sum())
                check_size(self._system, initial, size, complete=complete)
                self._parts.append((position, bits, share / size))

    @property
    def nbytes(self) -> int:
        """Of what grows with the targets."""
        return sum(
            each.nbytes for each in (self._success, self._tokens, self._learns) if each is not None
        )

    def add(self, target: Target, column: Column) -> None:
        t = self._position[target]
        success = column.success.clip(0, 1)
        tokens = column.tokens_to_halt
        learned = (success >= least_success(self._options, column.error)).view(np.uint8)
        self._learnable += learned
        self._total += success
        self._error = max(self._error, column.error)
        halts = np.zeros(0) if tokens is None else tokens[~np.isnan(tokens)]
        mean_tokens = halts.mean() if len(halts) else np.nan
        self._by_target[t] = success.mean(), success.max(), np.count_nonzero(learned), mean_tokens
        for position, bits, weight in self._parts:
            self._scores[position, t] += weight * success[self._states.mask(bits)].sum()
        for table, values in ((self._success, success), (self._tokens, tokens)):
            if table is not None:
                table[t] = values
        if self._learns is not None:
            self._learns[t // 8] |= learned << t % 8

    def atlas(self, setting: tuple[str, ...]) -> Atlas:
        names, sets = tuple(target.name for target in self._position), None
        if self._parts:
            least = least_success(self._options, self._error)
            sets = SetScores(
                self._set_names,
                names,
                self._scores.clip(0, 1),
                least,
                provenance=self._system.provenance(self._options),
            )
        return Atlas(
            self._system,
            self._options,
            Hierarchies(self._system.constraints, self._ranks),
            self._complete,
            names,
            self._error,
            success=self._success,
            tokens_to_halt=self._tokens,
            learns=self._learns,
            learnable=self._learnable,
            mean=np.divide(self._total, len(names), out=self._total),
            by_target=self._by_target,
            sets=sets,
            setting=setting,
        )
