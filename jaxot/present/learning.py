"""The results of `learn` as tables, exports and a plot."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.base.text import bound, listed, probability
from jaxot.model.criteria import CRITERIA
from jaxot.present import frequencies, remarks, sampling
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.export import Tidy, flat
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    import xarray

    from jaxot.questions.learning.per_initial import PerInitial
    from jaxot.questions.learning.results import Result, Results

_MOST_FREQUENCIES = 3
_MEASURES = ("states", "sinks", "halting", "cycling", "tokens_to_halt")
_TIDY = ("target", "initial_state", "measure", "criterion", "tokens", "value", "error")


def one_result(result: Result) -> list[Block]:
    title = _title(result.target.name, result.provenance["options"])
    return _summary(title, [result], None, [])


def all_results(results: Results) -> Iterator[Block]:
    title = _title(results.system.name, results.options)
    notes = [_learnable(results), results.shortfall(), *results.setting]
    yield from _summary(title, results.results, results.request.asked_criteria, notes)
    yield from (per_initial(result.per_initial) for result in results if result.per_initial)


def criteria_of(results: Sequence[Result]) -> list[str]:
    return [name for name in CRITERIA if any(name in result.limit for result in results)]


def per_initial(details: PerInitial) -> Table:
    columns = {"halting": details.halting, **details.limit}
    rows = [
        [str(hierarchy), *(probability(own[i], details.error_of(n)) for n, own in columns.items())]
        for i, hierarchy in enumerate(details.hierarchies)
    ]
    header = ["initial state", "halting", *details.limit]
    worst = max(map(details.error_of, columns))
    note = f"Every probability here is within {bound(worst)} of the truth." if worst else ""
    return Table(f"{details.target}: the limit from each initial state", header, rows, note)


def tidy(results: Sequence[Result], provenance: dict[str, Any]) -> Tidy:
    return Tidy(_TIDY, itertools.chain.from_iterable(map(_tidy_rows, results)), provenance)


def tidy_per_initial(details: PerInitial) -> Tidy:
    return Tidy(_TIDY, _per_initial_rows(details), details.provenance)


def as_xarray(results: Sequence[Result], provenance: dict[str, Any]) -> xarray.Dataset:
    import xarray

    criteria = criteria_of(results)
    tokens = np.arange(max((len(c) for each in results for c in each.curve.values()), default=0))

    def by_criterion(parts: Sequence[Any], name: str, *shape: int) -> np.ndarray:
        missing = np.full(shape, np.nan)
        values = [[getattr(part, name).get(c, missing) for c in criteria] for part in parts]
        return np.reshape(values, (len(results), len(criteria), *shape))

    axes, coordinates = ("target", "criterion"), {"criterion": criteria, "tokens": tokens}
    data: dict[str, Any] = {
        "curve": ((*axes, "tokens"), by_criterion(results, "curve", len(tokens))),
        "conflict": ("target", [result.conflict or "" for result in results]),
        "exact": ("target", [result.exact for result in results]),
    }
    if not all(result.exact for result in results):
        errors = [result.errors for result in results]
        data["curve_error"] = (*axes, "tokens"), by_criterion(errors, "curve", len(tokens))
        data["limit_error"] = axes, by_criterion(errors, "limit")
        data["proven"] = axes, [[c in result.proven for c in criteria] for result in results]
        samples = [result.estimate for result in results]
        data["sampled_tokens"] = "target", [s.tokens[-1] if s else np.nan for s in samples]
        found = [[s and s.success.get(c) for c in criteria] for s in samples]
        for part in ("estimate", "low", "high"):
            parts = [[getattr(each, part, np.nan) for each in own] for own in found]
            data[f"sampled_{part}"] = axes, parts
    if any(result.frequencies for result in results):
        matches = [each.frequencies.match if each.frequencies else np.nan for each in results]
        data["match"] = "target", matches
    for name in (*_MEASURES, "error"):
        data[name] = "target", np.array([getattr(result, name) for result in results], float)
    details = [result.per_initial for result in results if result.per_initial]
    for name in ("limit", "halted"):
        data[name] = axes, by_criterion(results, name)
        if details:
            values = by_criterion(details, name, len(details[0].weights))
            data[f"{name}_per_initial"] = (*axes, "initial"), values
    if details:
        coordinates["initial"] = list(map(str, details[0].hierarchies))
    coordinates["target"] = [result.target.name for result in results]
    return xarray.Dataset(data, coordinates, flat(provenance))


def _title(subject: str, options: dict[str, Any]) -> str:
    return f"{subject}: success in the limit {remarks.for_learner(options)}"


def _learnable(results: Results) -> str:
    counts = []
    for name in results.criteria:
        certain = len(results.learnable(name))
        possible = len(results.perhaps_learnable(name))
        count = f"{certain} to {possible}" if possible > certain else str(certain)
        counts.append(f"{name} {count} of {sum(name in result.limit for result in results)}")
    threshold = results.options["threshold"]
    return f"Learnable (limit at least {threshold}): {', '.join(counts)}." if counts else ""


def _summary(
    title: str, results: Sequence[Result], asked: Sequence[str] | None, notes: list[str]
) -> list[Block]:
    criteria = criteria_of(results)
    rows = [_row(result, criteria) for result in results]
    notes = [*notes, *remarks.unavailable([result.unavailable for result in results], asked)]
    if any(r.conflict and not (r.limit or r.frequencies) for r in results):
        notes.append("`sample` says how well learners match the frequencies of such data.")
    notes += _precision(results)
    header = ["target", "states", "sinks", "halting", "tokens to halt", *criteria]
    conflicts = {result.target.name: result.conflict for result in results}
    judged = {result.target.name: bool(result.limit) for result in results}
    table = Table(title, header, rows, "\n".join(filter(None, notes)))
    tolerance = results[0].provenance["options"]["tolerance"]
    loose = [r.estimate for r in results if r.estimate and r.wants_estimate(tolerance)]
    estimates = [sampling.estimates(loose)] if loose and criteria else []
    return [*remarks.conflicts(conflicts, judged), table, *estimates, *_frequencies(results)]


def _frequencies(results: Sequence[Result]) -> list[Table]:
    found = [(result.target, result.frequencies) for result in results if result.frequencies]
    if len(found) <= _MOST_FREQUENCIES:
        return [frequencies.long_run(*each) for each in found]
    rows = [[target.name, own.match, own.match_of_one] for target, own in found]
    title = "How well learners match the frequencies, in the long run"
    return [Table(title, ["target", "all together", "one at one time"], rows)]


def _precision(results: Sequence[Result]) -> Iterator[str]:
    if not all(result.exact for result in results):
        yield "Intervals certainly hold the truth. Not every state was followed and judged."
    if names := [result.target.name for result in results if result.proven]:
        yield f"A plain 1.0000 is proven for {listed(names)}: {remarks.PROOF}."
    if names := [
        result.target.name for result in results if result.is_loose and not result.estimate
    ]:
        yield f"There is no estimate for {listed(names)}: {remarks.UNSAMPLED}."
    if not any(result.is_loose for result in results):
        scope = " above" if results[0].per_initial else ""
        worst = max(result.error for result in results)
        yield f"Every probability{scope} is within {bound(worst)} of the truth."


def _row(result: Result, criteria: Sequence[str]) -> list[object]:
    def shown(value: float, error: float) -> str:
        return probability(value, error, result.exact or error == 0)

    counts = [count if result.exact else f"{count:,}+" for count in (result.states, result.sinks)]
    tokens = None if result.tokens_to_halt is None else f"{result.tokens_to_halt:,.1f}"
    scores = [
        shown(result.limit[name], result.limit_error(name)) if name in result.limit else None
        for name in criteria
    ]
    halting = shown(
        result.halting, result.own_errors.halting if result.own_errors else result.error
    )
    return [result.target.name, *counts, halting, tokens, *scores]


def _tidy_rows(result: Result) -> Iterator[list[Any]]:
    name, errors = result.target.name, result.errors
    if result.conflict:
        yield [name, None, f"no total ranking gives the data: {result.conflict}", *[None] * 4]
    for measure in _MEASURES:
        is_partial = measure in ("states", "sinks") and not result.exact
        error = errors.halting if measure in ("halting", "cycling") else None
        label = f"{measure}_followed" if is_partial else measure
        yield [name, None, label, None, None, getattr(result, measure), error]
    for measure, criterion in itertools.product(("limit", "halted"), result.limit):
        value = getattr(result, measure)[criterion]
        yield [name, None, measure, criterion, None, value, errors.limit[criterion]]
    for criterion, curve in result.curve.items():
        for tokens, point in enumerate(np.c_[curve, errors.curve[criterion]].tolist()):
            yield [name, None, "curve", criterion, tokens, *point]
    if spoken := result.frequencies:
        figures = {"match": spoken.match, "match_of_one": spoken.match_of_one}.items()
        (rows,), pair = spoken.shares.nonzero(), result.target.system.pair
        shares = ((f"share of {pair(row)}", float(spoken.shares[row])) for row in rows.tolist())
        for measure, value in (*figures, *shares):
            yield [name, None, measure, None, None, value, spoken.error]
    if sample := result.estimate:
        for criterion, estimate in sample.success.items():
            for part, value in estimate._asdict().items():
                yield [
                    name,
                    None,
                    f"sampled_{part}",
                    criterion,
                    int(sample.tokens[-1]),
                    value,
                    None,
                ]
    if result.per_initial:
        yield from _per_initial_rows(result.per_initial)


def _per_initial_rows(details: PerInitial) -> Iterator[list[Any]]:
    states = list(map(str, details.hierarchies))
    columns = {("halting", None): details.halting} | {
        (measure, criterion): getattr(details, measure)[criterion]
        for measure, criterion in itertools.product(("limit", "halted"), details.limit)
    }
    for (measure, criterion), values in columns.items():
        for state, value in zip(states, values.tolist(), strict=True):
            error = details.error_of(criterion or measure)
            yield [details.target, state, measure, criterion, None, value, error]
