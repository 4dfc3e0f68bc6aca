"""The path of acquisition as JSON, tidy rows and labelled arrays."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.present.parts.export import Tidy, flat
from jaxot.present.stages.naming import stage_name

if TYPE_CHECKING:
    import xarray

    from jaxot.questions.stages.acquisition import Acquisition

_BY_INPUT = ("limit", "mastered", "first", "lost", "reached")
_TOKENS = ("first", "reached")
_CURVES = ("right", "right_with_noise")
_BY_STAGE = ("initial", "visited", "final", "duration")
_FIGURE = ("measure", "input", "stage", "detail", "tokens", "value")


def content(acquisition: Acquisition, listed: Sequence[int]) -> dict[str, Any]:
    """Inputs have their positions in `listed`. One without a form has null for its figures."""
    places = np.searchsorted(listed, acquisition.tableaux).tolist()

    def placed(inputs: Sequence[int]) -> list[int]:
        return [places[i] for i in inputs]

    def spread(values: Sequence[Any]) -> list[Any]:
        found = dict(zip(places, values, strict=True))
        return list(map(found.get, range(len(listed))))

    fields: dict[str, Any] = {"target": acquisition.target.name, "exact": acquisition.exact}
    for name in (*_CURVES, *_BY_INPUT):
        values = getattr(acquisition, name)
        fields[name] = None if values is None else spread(list(map(_known, values.tolist())))
    stages = [
        stage._asdict()
        | {
            "mastered": placed(stage.mastered),
            "following": [{"stage": k, "share": p} for k, p in stage.following.items()],
            "says": [{"input": places[i], "outputs": said} for i, said in stage.says.items()],
        }
        for stage in acquisition.stages
    ]
    sequences, orders = acquisition.sequences, acquisition.orders
    return fields | {
        "before": spread(list(map(spread, acquisition.before.tolist()))),
        "groups": list(map(placed, acquisition.groups)),
        "stages": stages,
        "sequences": [{"stages": list(own), "probability": p} for own, p in sequences.likeliest],
        "orders": [
            {"inputs": list(map(placed, own)), "probability": p} for own, p in orders.likeliest
        ],
        "others_at_most": {"sequences": sequences.others, "orders": orders.others},
        "halting": acquisition.halting,
        "updates": acquisition.updates._asdict(),
        "quantiles": {str(share): tokens for share, tokens in acquisition.quantiles.items()},
        "flat": acquisition.is_flat,
        "states": acquisition.states,
        "error": acquisition.error,
        "sampled": acquisition.sampling and acquisition.sampling._asdict(),
        "conflict": acquisition.conflict,
    }


def tidy(
    results: Sequence[Acquisition], provenance: dict[str, Any], by_start: Sequence[Acquisition] = ()
) -> Tidy:
    """`error` is that of a probability: a certain bound, or if sampled a 95% margin."""

    def rows(each: Acquisition) -> Iterator[list[Any]]:
        basis, error = _basis(each)
        start = None if each in results else each.provenance["options"]["initial"]
        for *row, is_probability in _rows(each):
            yield [each.target.name, start, *row, basis, error if is_probability else None]

    header = ["target", "initial_state", *_FIGURE, "basis", "error"]
    return Tidy(header, itertools.chain.from_iterable(map(rows, [*results, *by_start])), provenance)


def as_xarray(acquisition: Acquisition) -> xarray.Dataset:
    """Inputs go by position, since their names may repeat."""
    import xarray

    data: dict[str, Any] = {"before": (("input", "later_input"), acquisition.before)}
    for name in (*_CURVES, *_BY_INPUT):
        if (values := getattr(acquisition, name)) is not None:
            data[name] = ("input", "tokens")[: values.ndim], values
    for name in _BY_STAGE:
        data[name] = "stage", np.array([getattr(each, name) for each in acquisition.stages], float)
    data["basis"], data["error"] = _basis(acquisition)
    data["name"] = "input", acquisition.inputs
    coordinates = {
        "input": acquisition.tableaux,
        "later_input": acquisition.tableaux,
        "tokens": np.arange(acquisition.right.shape[1]),
        "stage": np.arange(len(acquisition.stages)),
    }
    return xarray.Dataset(data, coordinates, flat(acquisition.provenance))


def stacked(results: Sequence[Acquisition]) -> xarray.Dataset:
    import xarray

    found = xarray.concat(list(map(as_xarray, results)), "target", join="outer")
    return found.assign_coords(target=[each.target.name for each in results])


def _basis(acquisition: Acquisition) -> tuple[str, float | None]:
    if sampling := acquisition.sampling:
        moving = ", still moving" if sampling.still_moving else ""
        return (
            f"sampled: {sampling.learners} learners, {sampling.tokens} tokens{moving}",
            sampling.margin,
        )
    return "exact" if acquisition.exact else "likeliest states", acquisition.error


def _known(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _rows(acquisition: Acquisition) -> Iterator[tuple[Any, ...]]:
    """Measure, input, stage, detail, tokens, value, and whether that is a probability."""
    names = acquisition.inputs
    if acquisition.conflict:
        yield "no total ranking gives the data", None, None, acquisition.conflict, None, None, False
    yield "halting", None, None, None, None, acquisition.halting, True
    for measure, value in acquisition.updates._asdict().items():
        yield f"{measure}_updates", None, None, None, None, value, False
    for share, tokens in acquisition.quantiles.items():
        yield "quantile", None, None, str(share), None, tokens, False
    for measure in _BY_INPUT:
        if (values := getattr(acquisition, measure)) is not None:
            for name, value in zip(names, values.tolist(), strict=True):
                yield measure, name, None, None, None, _known(value), measure not in _TOKENS
    for i, j in itertools.permutations(range(len(names)), 2):
        yield "before", names[i], None, names[j], None, float(acquisition.before[i, j]), True
    for label, stage in zip(map(stage_name, itertools.count()), acquisition.stages, strict=False):
        for measure in _BY_STAGE:
            yield measure, None, label, None, None, getattr(stage, measure), measure != "duration"
        for i in stage.mastered:
            yield "masters", names[i], label, None, None, 1, False
        for i, outputs in stage.says.items():
            yield from (("says", names[i], label, *(o, None, p), False) for o, p in outputs.items())
    for stages, p in acquisition.sequences.likeliest:
        yield "sequence", None, None, " → ".join(map(stage_name, stages)), None, p, True
    for steps, p in acquisition.orders.likeliest:
        order = " → ".join("{" + ", ".join(names[i] for i in inputs) + "}" for inputs in steps)
        yield "order", None, None, order, None, p, True
    for measure in _CURVES:
        if (curves := getattr(acquisition, measure)) is not None:
            for name, curve in zip(names, curves.tolist(), strict=True):
                yield from ((measure, name, None, None, *point, True) for point in enumerate(curve))
