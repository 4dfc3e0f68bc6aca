"""The results of `triggers` as tables, exports and figures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxot.base.text import bound, counted, fraction, listed, shortened, some
from jaxot.present.parts.blocks import Block
from jaxot.present.parts.diagram import Diagram
from jaxot.present.parts.export import Tidy, flat
from jaxot.present.parts.graph import Arrow, Node
from jaxot.present.parts.table import Table

if TYPE_CHECKING:
    import xarray

    from jaxot.model.parameters import ParameterSpace
    from jaxot.present.parts.figures import Picture
    from jaxot.questions.triggers.results import TriggerResult

_MOST_IN_MATRIX, _MOST_ROWS, _MOST_TRAPS, _MOST_NAMED_PARAMETERS = 16, 100, 4, 4


def setting(space: ParameterSpace, options: Mapping[str, Any]) -> list[str]:
    said, starts = space.shares.data, space.shares.indptr[:-1]
    is_even = (np.maximum.reduceat(said, starts) == np.minimum.reduceat(said, starts)).all()
    lines = [
        f"The parameters are {listed(space.parameters, limit=len(space.parameters))}.",
        f"A teacher says its sentences {'equally often' if is_even else 'by their frequencies'}.",
        f"Learners start from {shortened(options['initial'])}.",
    ]
    if missing := 2 ** len(space.parameters) - len(space.grammars):
        lines.append(
            f"The space lacks {counted(missing, 'setting')} of its parameters. A learner never "
            "moves to one."
        )
    return lines


def blocks(results: Sequence[TriggerResult]) -> list[Block]:
    space, options = results[0].space, results[0].options
    shown = (
        results
        if len(results) <= _MOST_ROWS
        else sorted(results, key=lambda r: r.limit)[:_MOST_ROWS]
    )
    rows = [
        [each.target, each.limit, len(each.reach.hopeless), _traps(each.traps)] for each in shown
    ]
    certain = sum(not len(each.reach.trapped) for each in results)
    notes = [
        "A trap is another grammar, or a cycle of others, that a learner never leaves.",
        f"Reached for certain from anywhere: {certain:,} of {counted(len(results), 'target')}.",
    ]
    if len(shown) < len(results):
        mean = np.mean([each.limit for each in results])
        notes.append(
            f"These are the {len(shown)} least learned. The mean limit is {mean:.4f}. "
            "--csv and --json have all."
        )
    if (space.language_of != np.arange(len(space.grammars))).any():
        notes.append("Some grammars have the same sentences. Reaching any of the target's counts.")
    notes += setting(space, options)
    notes.append(
        f"Every probability is within {bound(max(r.error for r in results))} of the truth."
    )
    title = f"{space.name}: success in the limit for {options['learner']}"
    parts: list[Block] = [
        Table(title, ["target", "limit", "never reached from", "traps"], rows, "\n".join(notes))
    ]
    if len(space.grammars) <= _MOST_IN_MATRIX:
        by_start = [[each.target, *each.by_start.tolist()] for each in results]
        parts.append(Table("The limit from each grammar", ["target", *space.grammars], by_start))
        settings = zip(
            space.grammars,
            space.settings.astype(int).tolist(),
            np.diff(space.has.indptr).tolist(),
            strict=True,
        )
        rows = [[name, *own, count] for name, own, count in settings]
        parts.append(Table("The grammars", ["grammar", *space.parameters, "sentences"], rows))
    return parts


def tidy(results: Sequence[TriggerResult]) -> Tidy:
    header = ["target", "measure", "grammar", "tokens", "value", "error"]
    rows = (row for each in results for row in _tidy_rows(each))
    return Tidy(header, rows, results[0].space.provenance(results[0].options))


def as_xarray(results: Sequence[TriggerResult]) -> xarray.Dataset:
    import xarray

    space, first = results[0].space, results[0].curve
    data: dict[str, Any] = {
        "limit": ("target", [each.limit for each in results]),
        "error": ("target", [each.error for each in results]),
        "by_start": (("target", "grammar"), np.array([each.by_start for each in results])),
    }
    coordinates: dict[str, Any] = {
        "target": [each.target for each in results],
        "grammar": list(space.grammars),
    }
    if first is not None:
        data["curve"] = ("target", "tokens"), np.array([each.curve for each in results])
        coordinates["tokens"] = np.arange(len(first))
    return xarray.Dataset(data, coordinates, flat(space.provenance(results[0].options)))


def plot(results: Sequence[TriggerResult], targets: int, labels: Sequence[str] | None) -> Picture:
    from jaxot.present.parts.figures import labelled, plot_curves

    heading = "" if len(results) == targets else f"{len(results)} of the {targets:,} targets"
    return plot_curves(
        {heading: {each.target: np.asarray(each.curve) for each in results}},
        labelled([each.target for each in results], labels, ()),
        f"{results[0].space.name}: {results[0].options['learner']}",
        limits={heading: {each.target: each.limit for each in results}},
        x="Sentences heard",
        others="other targets",
    )


def diagram(
    result: TriggerResult, shown: list[int], moves: Sequence[tuple[int, int, float, list[str]]]
) -> Diagram:
    """A move is its tail and head among those shown, its probability, and its sentences."""
    space, nodes = result.space, []
    language = space.language_of[space.position(result.target)]
    for grammar in shown:
        kind = "trap" if grammar in result.reach.trapped else "passing"
        if space.language_of[grammar] == language:
            kind = "initial"
        remark = f"reaches the target: {fraction(result.by_start[grammar])}"
        nodes.append(Node((space.grammars[grammar], *_settings(space, grammar)), kind, (remark,)))
    arrows = [
        Arrow(tail, head, "\n".join([fraction(p), *some(sentences, 2)]))
        for tail, head, p, sentences in moves
    ]
    caption = (
        f"Learning {result.target} by {result.options['learner']}.\n"
        "Blue: the target. Orange: traps. Self-loops are left out.\n"
        "An arrow has the probability that one sentence causes the move, and those that can."
    )
    if len(shown) < len(space.grammars):
        total = len(space.grammars)
        caption += f"\nOnly {len(shown)} of {total:,} grammars are shown, on the likeliest paths."
    return Diagram(nodes, arrows, caption)


def _settings(space: ParameterSpace, grammar: int) -> list[str]:
    own = space.settings[grammar].tolist()
    if len(own) > _MOST_NAMED_PARAMETERS:
        bits = "".join("1" if value else "0" for value in own)
        return [] if bits == space.grammars[grammar] else [bits]
    return [
        " ".join(
            f"{'+' if value else '−'}{name}"
            for name, value in zip(space.parameters, own, strict=True)
        )
    ]


def _traps(traps: Sequence[tuple[str, ...]]) -> str | None:
    named = (own[0] if len(own) == 1 else f"the cycle of {listed(own, limit=3)}" for own in traps)
    return listed(named, limit=_MOST_TRAPS) or None


def _tidy_rows(result: TriggerResult) -> Iterator[list[Any]]:
    name, grammars, error = result.target, result.space.grammars, result.error
    yield [name, "limit", None, None, result.limit, error]
    for grammar, limit in zip(grammars, result.by_start.tolist(), strict=True):
        yield [name, "from", grammar, None, limit, error]
    for number, trap in enumerate(result.traps, 1):
        yield from ([name, "trap", grammar, None, number, None] for grammar in trap)
    for tokens, value in enumerate(() if result.curve is None else result.curve.tolist()):
        yield [name, "curve", None, tokens, value, error]
