"""Short names for sets of inputs, for stages, and for what a stage says."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxot.base.text import base_form, bound, shortened, surface_form

if TYPE_CHECKING:
    from jaxot.questions.stages.acquisition import Acquisition

MOST_SETS = 12
_OFTEN, _MOST_VARIANTS = 0.1, 3


class InputSet(NamedTuple):
    name: str
    inputs: list[int]


def input_sets(acquisition: Acquisition) -> list[InputSet]:
    """The groups, the earliest first. Of too many, those mastered nearly together are joined."""
    groups, before = acquisition.groups, acquisition.before
    labels = np.arange(len(groups))
    if len(groups) > MOST_SETS:
        from scipy.cluster import hierarchy

        examples = [group[0] for group in groups]
        apart = (before + before.T)[np.ix_(examples, examples)][np.triu_indices(len(groups), 1)]
        labels = hierarchy.cut_tree(hierarchy.linkage(apart, "complete"), MOST_SETS)[:, 0]
    chance, tokens = acquisition.mastered, np.nan_to_num(acquisition.first)
    members = [
        sorted(i for k in np.flatnonzero(labels == label) for i in groups[k])
        for label in np.unique(labels)
    ]
    # An input that few ever master is late, however soon those few do.
    members.sort(key=lambda own: (-chance[own].mean().round(1), tokens[own].mean().round(9)))
    names = acquisition.inputs
    return [InputSet(some_inputs(names, inputs, 1), inputs) for inputs in members]


def some_inputs(names: Sequence[str], inputs: Sequence[int], most: int) -> str:
    """`/pa/ /pat/ +3`"""
    shown = [shortened(base_form(names[i]), 30) for i in inputs[:most]]
    return " ".join([*shown, f"+{len(inputs) - most}"] if len(inputs) > most else shown)


def caution(acquisition: Acquisition) -> str:
    """For the title of whatever is not exact."""
    if acquisition.sampling:
        return "(SAMPLED)"
    if acquisition.exact:
        return ""
    return f"(LOWER BOUNDS, up to {bound(acquisition.error or 0)} too low)"


def stage_name(stage: int) -> str:
    return "cycles for ever" if stage < 0 else f"S{stage + 1}"


def likeliest_stages(acquisition: Acquisition, count: int) -> list[int]:
    """In their own order. The stages of the likeliest sequence are among them."""
    visited = np.array([stage.visited for stage in acquisition.stages])
    for route in acquisition.sequences.likeliest[:1]:
        visited[[stage for stage in route.labels if stage >= 0]] += 1
    return sorted(np.argsort(-visited, kind="stable")[:count].tolist())


def sayings(names: Sequence[str], says: Mapping[int, Mapping[str, float]], most: int) -> list[str]:
    """`/pat/ /pak/ → [pa] ~ [paʔ]`, for some of the inputs that are not mastered."""
    if not says:
        return ["all as the target does"]
    by_outputs = collections.defaultdict(list)
    for i, outputs in says.items():
        by_outputs[" ~ ".join(_usual(outputs))].append(i)
    lines = [
        f"{some_inputs(names, inputs, 3)} → {outputs}" for outputs, inputs in by_outputs.items()
    ]
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"and {sum(map(len, list(by_outputs.values())[most:])):,} more"]


def _usual(outputs: Mapping[str, float]) -> Iterable[str]:
    likeliest, *others = outputs
    often = [output for output in others if outputs[output] >= _OFTEN]
    shown = list(map(surface_form, [likeliest, *often][:_MOST_VARIANTS]))
    return shown if len(shown) == len(outputs) else [*shown, "…"]
