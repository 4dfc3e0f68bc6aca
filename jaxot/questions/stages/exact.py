"""The path of acquisition from the chain. Nearly every figure is a first passage."""

import enum
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.arrays import csr
from jaxot.base.errors import OutOfPatienceError
from jaxot.base.workspace import Workspace
from jaxot.markov import halting
from jaxot.markov.curves import curve_error, forward_curves
from jaxot.markov.flatness import until_flat
from jaxot.markov.limit import Limits
from jaxot.markov.lumping import lumped
from jaxot.markov.passage import Passage, Region, passages, reached_before
from jaxot.markov.routes import Route, Routes, likeliest_routes
from jaxot.model.conditions import as_sets
from jaxot.questions.stages.acquisition import QUANTILES, Acquisition, Curves, Halting
from jaxot.questions.stages.mastery import WANDERING, ByGroup, ByStage, Mastery


class Followed(NamedTuple):
    """One target's chain. If it is cut short, a last state stands for all that was not followed."""

    ranks: np.ndarray
    matrix: sparse.csr_array
    start: np.ndarray
    limits: Limits


class TooManyPassagesError(OutOfPatienceError):
    """The chain fits, but its stages would take too long. Its likeliest part might not."""


class _Fate(enum.IntEnum):
    PASSING = 0
    SINK = 1
    CYCLE_IN_ONE_STAGE = 2
    CYCLE_THROUGH_STAGES = 3


def exact_acquisition(
    workspace: Workspace, chain: Followed, mastery: Mastery, steps: int | None, top: int
) -> Acquisition:
    followed, visits = len(chain.ranks), chain.limits.visits(chain.start)
    history = _History(workspace, chain, mastery, visits.steps, visits.final)
    by_group, by_stage = history.by_group(), history.by_stage()
    sequences, orders = history.sequences(top), history.orders(top)

    limit = np.bincount(mastery.profile_of, visits.final[:followed]) @ mastery.right
    right = _right_curves(workspace, chain, mastery, limit, steps)
    sinks = chain.limits.sinks & (np.arange(len(chain.start)) < followed)
    halted = float(visits.final[sinks].sum())
    updates = halting.updates(chain.limits.flow, chain.start, sinks)
    is_whole = followed == len(chain.start)
    # Lumping may double the error of each probability, and `lost` takes two passages.
    error = 4 * (visits.error.sum() + history.error) + visits.final[followed:].sum()
    return Acquisition.of(
        mastery,
        by_group,
        Curves(right.clip(0, 1), limit.clip(0, 1)),
        mastery.stages(by_stage, (visits.steps + visits.final)[:followed]),
        sequences,
        mastery.orders(orders),
        Halting(
            min(1.0, halted),
            updates if is_whole else updates._replace(most=None),
            *history.quantiles(halted),
        ),
        states=followed,
        exact=is_whole,
        error=float(error + curve_error(chain.matrix, followed, right.shape[1], forwards=True)),
    )


def _right_curves(
    workspace: Workspace, chain: Followed, mastery: Mastery, limit: np.ndarray, steps: int | None
) -> np.ndarray:
    """[input, tokens]"""
    count = len(mastery.profile_of)
    bounds = np.minimum(np.arange(len(chain.start) + 1), count)
    by_profile = csr(bounds, mastery.profile_of, np.ones(count), len(mastery.right)).T.tocsr()

    def curves(steps: int) -> np.ndarray:
        workspace.require(100 * (steps + 1) * len(limit))
        parts = forward_curves(workspace, chain.matrix, chain.start, by_profile, steps)
        return np.concatenate([part @ mastery.right for part in parts])

    work = chain.matrix.nnz + count + mastery.right.size // 8
    return (until_flat(curves, limit, work) if steps is None else curves(steps)).T


class _History:
    """The chain with its states lumped by stage and fate. Arrays are indexed by lump.

    The state that was not followed has a stage of its own, the last, which masters nothing.
    """

    def __init__(
        self,
        workspace: Workspace,
        chain: Followed,
        mastery: Mastery,
        steps: np.ndarray,
        final: np.ndarray,
    ) -> None:
        self._workspace, self._stages, self.error = workspace, len(mastery.inputs), 0.0
        stage_of = np.full(len(chain.start), self._stages)
        stage_of[: len(chain.ranks)] = mastery.stage_of
        fates = _fates(chain.limits, stage_of)
        stays = sparse.diags_array((np.diff(chain.matrix.indptr) == 0) * 1.0)
        self._matrix, lump_of, examples = lumped(
            workspace, sparse.csr_array(chain.matrix + stays), len(_Fate) * stage_of + fates
        )
        self._stage_of, self._fates = stage_of[examples], fates[examples]
        self._start, self._steps, self._final = (
            np.bincount(lump_of, each) for each in (chain.start, steps, final)
        )
        self._groups = np.pad(mastery.groups, ((0, 1), (0, 0)))
        regions = mastery.groups.shape[1] ** 2 // 2 + self._stages
        if regions * (self._matrix.nnz + len(examples)) > workspace.patience:
            raise TooManyPassagesError(
                f"The stages of {len(chain.ranks):,} states take more work than a budget of "
                f"{workspace.stated} allows. Raise --max-memory."
            )

    def by_group(self) -> ByGroup:
        """Of two groups, the first is the one that is mastered where either first is."""
        masters = self._groups[self._stage_of].T.copy()
        not_yet = [reached_before(self._matrix, self._start, own) for own in masters]
        firsts = list(self._from_start(not_yet, "first mastery", timed=True))
        mastered = np.array([each.exits.sum() for each in firsts])
        steps = np.array([each.steps for each in firsts])
        kept = map(Region, masters, (each.exits for each in firsts))
        is_followed = self._stage_of < self._stages
        lost = np.array([each.exits @ is_followed for each in self._passages(kept, "losses")])

        # Where one group always comes first, the other makes no difference to the region.
        pairs_of: dict[bytes, list[tuple[int, int]]] = {}
        for i, j in itertools.combinations(range(len(masters)), 2):
            pairs_of.setdefault(np.packbits(not_yet[i] & not_yet[j]).tobytes(), []).append((i, j))
        regions = (not_yet[i] & not_yet[j] for (i, j), *_ in pairs_of.values())
        before = np.zeros((len(masters), len(masters)))
        for pairs, passage in zip(
            pairs_of.values(), self._from_start(regions, "pairs"), strict=True
        ):
            by_stage = np.bincount(self._stage_of, passage.exits, len(self._groups))
            for i, j in pairs:
                first, second = self._groups[:, i], self._groups[:, j]
                before[i, j], before[j, i] = (
                    by_stage @ (first > second),
                    by_stage @ (second > first),
                )
        first = np.divide(steps, mastered, np.full(len(steps), np.nan), where=mastered > 0)
        return ByGroup(before.clip(0, 1), mastered.clip(0, 1), first, lost.clip(0, 1))

    def by_stage(self) -> ByStage:
        duration, visited, following = np.full(self._stages, np.nan), np.zeros(self._stages), []

        def first_stays() -> Iterator[Region]:
            for stage, approach in enumerate(self._passages(self._approaches(), "stages")):
                inside = self._stage_of == stage
                visited[stage] = approach.exits @ inside
                yield Region(inside, approach.exits * inside / (visited[stage] or 1))

        for stage, stay in enumerate(self._passages(first_stays(), "stays", timed=True)):
            if stay.exits.any():
                duration[stage] = stay.steps / stay.exits.sum()
            ends = np.bincount(self._stage_of, stay.exits, self._stages)[: self._stages]
            following.append({int(later): float(ends[later]) for later in np.flatnonzero(ends)})
        initial, final = (
            np.bincount(self._stage_of, each, self._stages) for each in (self._start, self._final)
        )
        return ByStage(initial, visited, final, duration, following)

    def sequences(self, count: int) -> Routes[int]:
        """Those that end in the state that was not followed are left out."""
        wandering = self._stages + 1
        kinds = np.where(self._fates == _Fate.CYCLE_THROUGH_STAGES, wandering, self._stage_of)
        found = likeliest_routes(
            self._workspace,
            self._matrix,
            self._start,
            kinds,
            lambda _, kind: WANDERING if kind == wandering else kind,
            count,
        )
        whole = [each for each in found.likeliest if each.labels[-1] != self._stages]
        return Routes[int]([Route(*each) for each in whole], found.others)

    def orders(self, count: int) -> Routes[int]:
        """A label is the groups that have been mastered so far, as bits."""
        bits = as_sets(self._groups)
        bits[-1] = unfollowed = 1 << self._groups.shape[1]
        found = likeliest_routes(
            self._workspace,
            self._matrix,
            self._start,
            self._stage_of,
            lambda so_far, stage: (so_far or 0) | bits[stage],
            count,
        )
        return Routes(
            [each for each in found.likeliest if each.labels[-1] < unfollowed], found.others
        )

    def quantiles(self, halted: float) -> tuple[dict[float, int | None], int]:
        found, tried = [], 0
        if halted:
            sinks = (self._fates == _Fate.SINK) & (self._stage_of < self._stages)
            wanted = [halted * share for share in QUANTILES]
            found, tried = halting.steps_to_halt(
                self._workspace, self._matrix, self._start, sinks, wanted
            )
        return dict(itertools.zip_longest(QUANTILES, found)), tried

    def _approaches(self) -> Iterator[Region]:
        """The way into each stage. Only states between two of its visits need solving anew."""
        arriving, nothing = self._matrix.T.tocsr(), np.zeros(len(self._start), bool)
        for stage in range(self._stages):
            own = self._stage_of == stage
            later, earlier = (
                reached_before(each, own, nothing) for each in (self._matrix, arriving)
            )
            yield Region(later & earlier & ~own, self._start + arriving @ (self._steps * ~later))

    def _from_start(
        self, insides: Iterable[np.ndarray], doing: str, *, timed: bool = False
    ) -> Iterator[Passage]:
        return self._passages((Region(each, self._start) for each in insides), doing, timed=timed)

    def _passages(
        self, regions: Iterable[Region], doing: str, *, timed: bool = False
    ) -> Iterator[Passage]:
        for done, passage in enumerate(
            passages(self._workspace, self._matrix, regions, timed=timed)
        ):
            self._workspace.pause(f"{doing}: {done:,} done")
            self.error = max(self.error, passage.error)
            yield passage


def _fates(limits: Limits, stage_of: np.ndarray) -> np.ndarray:
    component, example = limits.flow.component, np.zeros(len(limits.flow.component_sizes), int)
    example[component] = stage_of
    is_mixed = np.bincount(component, stage_of != example[component])[component] > 0
    cycle = np.where(is_mixed, _Fate.CYCLE_THROUGH_STAGES, _Fate.CYCLE_IN_ONE_STAGE)
    return np.select([limits.sinks, limits.cyclic], [_Fate.SINK, cycle], _Fate.PASSING)
