"""Does success keep falling as constraints are added? (Tauberer 2008, section 6)

Simulation II grows by four contrasts. Each brings a markedness and a faithfulness constraint.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import common
import numpy as np

import jaxot

LEARNERS = ("rip-cd", "variationist-rip-cd", "edcd", "variationist-edcd")
INITIAL = ("monostratal", "bistratal", "m-over-f")
MOST_EXACT_STARTS, DRAWN_STARTS, SAMPLED_LEARNERS = 20_000, 2000, 200


class Contrast(NamedTuple):
    """`other` gives a word's counterpart, which is the word itself where it has none."""

    other: Callable[[str], str]
    markedness: str
    violated_by: str
    """A regular expression."""
    faithfulness: str


def _velar_coda(word: str) -> str:
    return word.replace("n", "ŋ").replace("t", "k")


CONTRASTS = [
    Contrast(lambda word: word.replace("p", "pʰ"), "*Aspirated", "ʰ", "Id(asp)"),
    Contrast(lambda word: word.replace("æ", "ɪ"), "*HighNasal", "ɪ\u0303", "Id(high)"),
    Contrast(_velar_coda, "Agree(place)", "[nt][kg]", "Id(place)"),
    Contrast(lambda word: re.sub("([æɪ]\u0303?)", r"\1ː", word), "*VːCC", "ː..", "Id(long)"),
]


class Point(NamedTuple):
    """Mean success over the targets."""

    mean: float
    error: float
    """The standard error that comes of drawing the targets, or the learners."""
    learnable: float
    method: str


def extended(system: jaxot.System, contrast: Contrast) -> jaxot.System:
    """Every input and every candidate gets its counterpart. The old constraints ignore it."""

    def forms(word: str) -> Iterator[tuple[int, str]]:
        return enumerate(dict.fromkeys([word, contrast.other(word)]))

    def candidates(tableau: jaxot.Tableau, underlying: int) -> Iterator[jaxot.Candidate]:
        for row in tableau.candidates:
            for value, form in forms(row.label):
                marked = len(re.findall(contrast.violated_by, form))
                yield jaxot.Candidate(form, [*row.marks, marked, int(value != underlying)])

    tableaux = [
        jaxot.Tableau(base, list(candidates(tableau, value)))
        for tableau in system.tableaux
        for value, base in forms(tableau.input)
    ]
    return jaxot.System(
        [*system.constraints, contrast.markedness, contrast.faithfulness],
        tableaux,
        faithfulness=[*system.faithfulness, contrast.faithfulness],
        name=f"+ {contrast.faithfulness}",
    )


def measured(
    targets: Sequence[jaxot.Language], total: int, learner: str, initial: str, device: common.Device
) -> dict[str, Point]:
    """By criterion. The targets are drawn from `total` languages."""
    system, options = targets[0].system, {"criteria": common.CRITERIA, "device": device}
    lower = list(system.faithfulness)
    upper = [name for name in system.constraints if name not in lower]
    starts = math.factorial(len(upper)) * math.factorial(len(lower))
    undrawn = 1 - len(targets) / total
    if initial == "m-over-f" and starts > MOST_EXACT_STARTS:
        shuffled = np.random.default_rng(0).permutation
        drawn = [" >> ".join([*shuffled(upper), *shuffled(lower)]) for _ in range(DRAWN_STARTS)]
        samples = jaxot.sample(
            system, learner, drawn, targets, learners=SAMPLED_LEARNERS, steps=2000, **options
        )
        values = {c: [each.success[c].estimate for each in samples] for c in common.CRITERIA}
        method, undrawn = "sampled after 2,000 tokens", 1
    else:
        results = jaxot.learn(system, learner, initial, targets, steps=0, **options)
        values = {c: [each.limit[c] for each in results] for c in common.CRITERIA}
        error = max(each.limit_error(c) for each in results for c in common.CRITERIA)
        method = "exact" if error < 1e-6 else f"within {error:.1g}"
    return {
        name: Point(
            float(np.mean(own)),
            float(np.std(own, ddof=1) * math.sqrt(undrawn / len(own))),
            float(np.mean(np.array(own) >= 0.9 - 1e-9)),
            method,
        )
        for name, own in values.items()
    }


def simulate(
    sample: int = 60, contrasts: int = len(CONTRASTS), device: common.Device = "auto"
) -> common.Outcome:
    grown = itertools.accumulate(CONTRASTS[:contrasts], extended, initial=jaxot.load("sim2"))
    sizes, points = [], {}
    for system in [jaxot.load("sim1"), *grown]:
        typology = jaxot.typology(system)
        targets = typology.sample(min(sample, len(typology)))
        counts = len(system.constraints), len(system.faithfulness), len(system.inputs)
        sizes.append([system.name, *counts, len(typology), len(targets)])
        for learner, initial in itertools.product(LEARNERS, INITIAL):
            for name, point in measured(targets, len(typology), learner, initial, device).items():
                points[system.name, learner, initial, name] = point
    header = ["system", "constraints", "faithfulness", "inputs", "languages", "targets"]
    tables = {
        "systems": jaxot.Table("The systems", header, sizes),
        "success": jaxot.Table(
            "Success in the limit, averaged over the targets",
            ["system", "learner", "initial states", "success", *Point._fields],
            [[*key, *point] for key, point in points.items()],
            "`error` is the standard error from drawing targets. `learnable` is the share of "
            "them with at least .9.",
        ),
    }
    return common.Outcome(tables, {"scaling": lambda: picture(sizes, points)})


def picture(sizes: list[list], points: dict[tuple[str, str, str, str], Point]) -> object:
    """Simulation I has the faithfulness constraints of Simulation II, and stands just before it."""
    names, places = [row[0] for row in sizes], np.array([row[2] for row in sizes], float)
    places[0] -= 0.3
    series = {
        f"{criterion.capitalize()} success from {initial}": {
            learner: [points[name, learner, initial, criterion] for name in names]
            for learner in LEARNERS
        }
        for criterion in common.CRITERIA
        for initial in INITIAL
    }
    return jaxot.plot_points(
        {
            title: {
                learner: [(p.mean, p.error, p.method == "exact") for p in own]
                for learner, own in lines.items()
            }
            for title, lines in series.items()
        },
        places.tolist(),
        "Faithfulness constraints",
        columns=len(INITIAL),
    )


if __name__ == "__main__":
    parser = common.options("scaling", __doc__)
    parser.add_argument("--sample", type=int, default=60, help="how many targets of each system")
    parser.add_argument("--contrasts", type=int, default=len(CONTRASTS), help="how many to add")
    common.run(parser, simulate)
