"""Tesar and Smolensky's stress benchmark: halting in success, halting in failure, and cycling."""

import itertools
from pathlib import Path

import common
import numpy as np

import jaxot

LEARNERS = ("rip-cd", "variationist-rip-cd")
JUDGES = ("refined", "pooled")
TOP_STRATA = {
    "monostratal": [],
    "foot form first": [["FtNonfinal", "Iambic"]],
    "WSP first": [["WSP"], ["FtNonfinal", "Iambic"]],
}
FATES = ["halts in success", "halts in failure", "cycles"]


def classic_hierarchy(system: jaxot.System, top: list[list[str]]) -> str:
    rest = [name for name in system.constraints if not any(name in stratum for stratum in top)]
    return " >> ".join(f"{{{', '.join(stratum)}}}" for stratum in [*top, rest])


def fates(result: jaxot.Result) -> list[float]:
    success = result.halted.extensional
    return [success, max(0, result.halting - success), result.cycling]


def cycles_table(results: jaxot.Results, device: common.Device) -> jaxot.Table:
    """The likeliest closed cycle of some languages that cycle often and have small chains."""
    rows = []
    cycling = (result for result in results if result.cycling > 0.5)
    for result in sorted(cycling, key=lambda result: result.states)[:6]:
        chain = jaxot.Chain(results.system, result.target, device=device)
        cycles = chain.cycles
        cycle, mass = max(cycles, key=lambda each: each.probability)
        names, ranks = cycle.constraints, cycle.ranks
        swapping = {
            names[c]
            for pair in itertools.combinations(range(len(names)), 2)
            if len({-1, 1} & set(np.sign(np.diff(ranks[:, pair].astype(int))).flat)) == 2
            for c in pair
        }
        sizes = [len(each.states) for each in cycles]
        moving = ", ".join(name for name in names if name in swapping)
        rows.append(
            [result.target.name, result.cycling, len(cycles), max(sizes), len(cycle), mass, moving]
        )
    header = ["language", "cycles", "closed cycles", "largest", "likeliest", "its probability"]
    title = "Closed cycles of RIP/CD from monostratal, and their sizes"
    return jaxot.Table(title, [*header, "constraints that trade places in it"], rows)


def benchmark(
    device: common.Device,
    targets: Path | None,
    sample: int,
    seed: int,
    steps: int,
    tolerance: float,
    checkpoint: Path | None,
    system: str,
) -> common.Outcome:
    stress, outcome, averages, curves = jaxot.load(system), common.Outcome({}), [], {}
    languages = common.stress_targets(stress, targets, sample, seed)
    for learner, (start, top), judge in itertools.product(LEARNERS, TOP_STRATA.items(), JUDGES):
        key = f"{learner}-{start.replace(' ', '-')}-{judge}"
        results = jaxot.learn(
            stress,
            learner,
            classic_hierarchy(stress, top),
            languages,
            steps=steps,
            judge=judge,
            criteria="extensional",
            tolerance=(tolerance or None) if "variationist" in learner else None,
            checkpoint=checkpoint and checkpoint / key,
            device=device,
        )
        # Failure is a difference of two probabilities, so its error is twice theirs.
        rows = [[r.target.name, *fates(r), 2 * r.error] for r in results]
        outcome.saved[key] = jaxot.Table(key, ["language", *FATES, "error"], rows)
        *means, error = np.mean([row[1:] for row in rows], axis=0).tolist()
        learned = sum(r.halted.extensional - r.error >= 0.9 for r in results)
        averages.append([learner, start, judge, *means, f"{error:.0e}", learned])
        mean_curve = np.mean([result.curve.extensional for result in results], axis=0)
        curves.setdefault(f"{learner}, {judge}", {})[start] = mean_curve
        outcome.pictures[key] = lambda results=results: results.plot(["extensional"], labels=[])
        if key == "rip-cd-monostratal-refined":
            outcome.tables["cycles"] = cycles_table(results, device)
    outcome.tables["averages"] = jaxot.Table(
        f"Probabilities averaged over {len(languages)} stress languages",
        ["learner", "start", "judged", *FATES, "within", "languages at 0.9"],
        averages,
    )
    outcome.pictures["averages"] = lambda: jaxot.plot_curves(curves, list(TOP_STRATA))
    return outcome


if __name__ == "__main__":
    parser = common.options("stress", __doc__)
    common.add_stress_options(parser)
    parser.add_argument("--steps", type=int, default=200, help="how far the curves run")
    parser.add_argument(
        "--tolerance", type=float, default=1e-3, help="for the Variationist learner; 0 is exact"
    )
    parser.add_argument("--checkpoint", type=Path, metavar="DIR", help="keep and resume results")
    common.run(parser, benchmark)
