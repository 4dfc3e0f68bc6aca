"""The path of acquisition as curves and diagrams."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from jaxot.base.text import base_form, counted, shortened, some
from jaxot.present.parts.diagram import Diagram, check_size
from jaxot.present.parts.graph import Arrow, Node
from jaxot.present.stages import naming

if TYPE_CHECKING:
    from jaxot.present.parts.figures import Picture
    from jaxot.questions.stages.acquisition import Acquisition
    from jaxot.questions.stages.mastery import Stage

_NEARLY_ALWAYS, _USUALLY = 0.9, 0.6
_LEAST_TRAFFIC, _WORTH_SAYING = 0.03, 0.2


def plot(acquisition: Acquisition) -> Picture:
    from jaxot.present.parts.figures import plot_curves

    spell = acquisition.target.system.spelled
    sets = [(spell(name), own) for name, own in naming.input_sets(acquisition)]
    curves, limits = {"": acquisition.right}, None
    if sampling := acquisition.sampling:
        curves = {f"Sampled: {counted(sampling.learners, 'learner')}": acquisition.right}
    if acquisition.right_with_noise is not None:
        curves = {
            "Sampled, without noise": acquisition.right,
            "Sampled, with noise": acquisition.right_with_noise,
        }
    if acquisition.limit is not None:
        limits = {"": {name: acquisition.limit[own] for name, own in sets}}
    groups = {title: {name: right[own] for name, own in sets} for title, right in curves.items()}
    names = [name for name, _ in sets]
    return plot_curves(
        groups, names, _title(acquisition), limits=limits, y="Probability of being right"
    )


def stage_diagram(acquisition: Acquisition, max_stages: int) -> Diagram:
    shown, names = naming.likeliest_stages(acquisition, check_size(max_stages)), acquisition.inputs
    stages = [acquisition.stages[position] for position in shown]
    shares = np.array([[stage.following.get(later, 0) for later in shown] for stage in stages])
    traffic = shares * np.array([stage.visited for stage in stages])[:, None]
    # No box is left without its main way in and out.
    is_main = (traffic == traffic.max(axis=0)) | (traffic == traffic.max(axis=1, keepdims=True))
    is_drawn = (traffic >= _LEAST_TRAFFIC) | (is_main & (traffic > 0))
    arrows = [
        Arrow(
            tail,
            head,
            "\n".join([f"{shares[tail, head]:.2f}", *_changes(names, stages[tail], stages[head])]),
            width=0.6 + 4 * traffic[tail, head],
        )
        for tail, head in np.argwhere(is_drawn).tolist()
    ]
    caption = [
        _title(acquisition),
        "A box is a stage, with what is said for the inputs that are not mastered.",
        "Blue: learners can start there. Orange: most who get there stay.",
        "An arrow has the share of first stays that end so, and the inputs gained (+) or lost (−).",
    ]
    if len(shown) < (total := len(acquisition.stages)):
        caption.append(f"Only the likeliest {len(shown)} of {total:,} stages are shown.")
    if len(arrows) < sum(len(stage.following) for stage in stages):
        caption.append("Thicker arrows are taken by more learners. Not all are drawn.")
    drawn = (shares * is_drawn).sum(axis=1)
    nodes = [_box(names, *each) for each in zip(shown, stages, drawn, strict=True)]
    return Diagram(nodes, arrows, "\n".join(caption)).spelled(acquisition.target.system.spelled)


def _box(names: Sequence[str], position: int, stage: Stage, drawn: float) -> Node:
    lines = [f"{naming.stage_name(position)}: visited by {stage.visited:.1%}"]
    if stage.duration is not None:
        lines.append(f"for {stage.duration:,.1f} tokens")
    if round(stage.final, 3):
        lines.append(f"{stage.final:.1%} are here in the end")
    kind = "initial" if stage.initial else "passing"
    unshown = sum(stage.following.values()) - drawn
    if unshown >= _WORTH_SAYING:
        lines.append(f"{unshown:.0%} leave by arrows not drawn")
    if stage.final > stage.visited / 2 > sum(stage.following.values()) * stage.visited:
        kind = "trap"
    return Node(tuple(lines), kind, tuple(naming.sayings(names, stage.says, 3)))


def _changes(names: Sequence[str], stage: Stage, later: Stage) -> Iterator[str]:
    before, after = set(stage.mastered), set(later.mastered)
    for sign, inputs in (("+", after - before), ("−", before - after)):
        forms = [base_form(names[i]) for i in sorted(inputs)]
        yield from (f"{sign} {line.removeprefix('and ')}" for line in some(forms, 2))


def order_diagram(acquisition: Acquisition) -> Diagram:
    sets, names = naming.input_sets(acquisition), acquisition.inputs
    before = np.array(
        [[acquisition.before[np.ix_(a.inputs, b.inputs)].min() for b in sets] for a in sets]
    )
    sure, likely = before >= _NEARLY_ALWAYS, before >= _USUALLY
    drawn = likely & ~(likely @ likely)
    arrows = [
        Arrow(tail, head, f"{before[tail, head]:.2f}", dashed=not sure[tail, head])
        for tail, head in np.argwhere(drawn).tolist()
    ]
    nodes = []
    for _, own in sets:
        lines = [
            naming.some_inputs(names, own[k : k + 2], 2) for k in range(0, min(len(own), 8), 2)
        ]
        lines += [f"and {len(own) - 8} more"] if len(own) > 8 else []
        kind = "initial" if (acquisition.first[own] == 0).all() else "passing"
        ever = acquisition.mastered[own].min()
        remarks = (f"ever mastered: {ever:.2f}",) if ever < 0.995 else ()
        nodes.append(Node(tuple(lines), kind, remarks))
    caption = [
        _title(acquisition),
        "An arrow has the probability that its tail is mastered first.",
        f"Solid: at least {_NEARLY_ALWAYS}. Dashed: at least {_USUALLY}.",
        "Arrows that a longer path stands for are left out.",
    ]
    if len(sets) < len(acquisition.groups):
        caption.append("Each figure is the least over the inputs of a box.")
    return Diagram(nodes, arrows, "\n".join(caption)).spelled(acquisition.target.system.spelled)


def _title(acquisition: Acquisition) -> str:
    options, name = acquisition.provenance["options"], acquisition.target.name
    what = f'Learning "{name}" by {options["learner"]} from {shortened(options["initial"], 60)}'
    return f"{naming.caution(acquisition)} {what}".strip()
