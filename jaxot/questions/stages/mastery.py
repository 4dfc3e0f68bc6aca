"""Which inputs some hierarchies have mastered, and the stages and groups that follow from that."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from jaxot.base.index import KeyIndex
from jaxot.markov.routes import Route, Routes
from jaxot.tables.speech import Speech

WANDERING = -1
"""In a sequence of stages: a closed cycle through several."""


class ByGroup(NamedTuple):
    before: np.ndarray
    """[group, group]"""
    mastered: np.ndarray
    first: np.ndarray
    lost: np.ndarray


class ByStage(NamedTuple):
    initial: np.ndarray
    visited: np.ndarray
    final: np.ndarray
    duration: np.ndarray
    following: list[dict[int, float]]


class Stage(NamedTuple):
    """A set of mastered inputs. Inputs and stages are given by position."""

    mastered: tuple[int, ...]
    initial: float
    """The probability of starting in it."""
    visited: float
    """The probability of ever being in it."""
    final: float
    """The probability of being in it in the long run, or at the end of a sampled run."""
    duration: float | None
    """The mean tokens in a learner's first stay, of those that end."""
    following: dict[int, float]
    """The share of first stays that each other stage follows."""
    says: dict[int, dict[str, float]]
    """For each input that is not mastered, how often each output is said, the likeliest first."""


class Mastery:
    """Of some states, each given by its profile of `speech`.

    A *group* is inputs that the same states have mastered. Stages go from small to large.
    """

    def __init__(self, speech: Speech, profiles: np.ndarray) -> None:
        self.speech = speech
        distinct, self.profile_of = np.unique(profiles, return_inverse=True)
        self._said = said = speech.said(distinct)
        self.right: np.ndarray = said.right[said.habits]
        """[profile, input]"""
        found = KeyIndex(np.bool, len(speech.inputs))
        numbers = found.add(said.mastered[said.habits])
        order = np.lexsort([*~found.keys.T[::-1], found.keys.sum(axis=1)])
        self.inputs: np.ndarray = found.keys[order]
        """[stage, input]: whether it is mastered."""
        self._stage_of_profile = np.argsort(order)[numbers]
        self.stage_of: np.ndarray = self._stage_of_profile[self.profile_of]
        """[state]"""
        columns = KeyIndex(np.bool, len(self.inputs))
        self.group_of: np.ndarray = columns.add_in_order(self.inputs.T)
        """[input]"""
        self.groups: np.ndarray = columns.keys.T
        """[stage, group]: whether it is mastered."""

    def stages(self, found: ByStage, weights: np.ndarray) -> list[Stage]:
        """What a stage says is the mean over its states, by these weights."""
        outputs = self._outputs(weights)
        initial, visited, final = (each.clip(0, 1).tolist() for each in found[:3])
        return [
            Stage(
                tuple(np.flatnonzero(mastered).tolist()),
                initial[stage],
                visited[stage],
                final[stage],
                None if np.isnan(found.duration[stage]) else float(found.duration[stage]),
                found.following[stage],
                self._says(outputs, stage),
            )
            for stage, mastered in enumerate(self.inputs)
        ]

    def orders(self, routes: Routes[int]) -> Routes[tuple[int, ...]]:
        """From the growing sets of groups, as bits, to the inputs that each adds."""

        def inputs(groups: int) -> tuple[int, ...]:
            return tuple(i for i, group in enumerate(self.group_of.tolist()) if groups >> group & 1)

        found = []
        for sets, probability in routes.likeliest:
            added = (later & ~earlier for earlier, later in zip((0, *sets), sets, strict=False))
            found.append(Route(tuple(map(inputs, added)), probability))
        return Routes(found, routes.others)

    def _outputs(self, weights: np.ndarray) -> sparse.csr_array:
        """[stage, row]"""
        habits, stages = self._said.habits, self._stage_of_profile
        # A state too unlikely for a float still says something.
        by_profile = np.bincount(self.profile_of, weights) + np.finfo(float).tiny
        shares = by_profile / np.bincount(stages, by_profile)[stages]
        profiles, inputs = np.nonzero(~self.inputs[stages])
        cells = stages[profiles], habits[profiles, inputs]
        by_habit = sparse.csr_array(
            (shares[profiles], cells), shape=(len(self.inputs), len(self._said.right))
        )
        return sparse.csr_array(by_habit @ self._said.outputs).sorted_indices()

    def _says(self, outputs: sparse.csr_array, stage: int) -> dict[int, dict[str, float]]:
        own = slice(*outputs.indptr[stage : stage + 2])
        return self.speech.by_input(outputs.indices[own], outputs.data[own])
