"""Does any initial state make every language learnable? The thesis's open question, answered."""

import itertools

import common

import jaxot

FAITHFULNESS_LOW = jaxot.respecting("markedness >> faithfulness")
SETS = {
    "monostratal": "monostratal",
    "bistratal": "bistratal",
    "m-over-f": "m-over-f",
    "total": "total",
    "stratified": "stratified",
    "at most 2 strata": jaxot.at_most(2),
    "M ≫ F, any strata": FAITHFULNESS_LOW,
    "m-over-f, IdV ≫ IdC": "m-over-f" & jaxot.respecting("IdV(nas) >> IdC(nas)"),
}
LEARNERS = ("rip-cd", "variationist-rip-cd")


def explore(device: common.Device = "auto", system: list[str] | None = None) -> common.Outcome:
    outcome, summary, best_states = common.Outcome({}), [], []
    for name, learner, criterion in itertools.product(
        system or ["sim1", "sim2"], LEARNERS, common.CRITERIA
    ):
        atlas = jaxot.atlas(
            jaxot.load(name), learner, criterion=criterion, sets=SETS, keep=False, device=device
        )
        best, cover, dominations = atlas.best(1), atlas.cover(), atlas.dominations()
        size = f"{len(cover.starts)}{'' if cover.proven_smallest else ' or fewer'}"
        row, key = [name, learner, criterion], f"{name}-{learner}-{criterion}"
        counts = [len(atlas.targets), best[0].learnable, best.tied, len(atlas.unlearnable), size]
        summary.append(row + counts)
        best_states.append([*row, str(best[0].hierarchy), "; ".join(dominations.shared)])
        assert atlas.sets
        outcome.tables[f"{key}-sets"] = atlas.sets.table(f"{' '.join(row)}: initial sets")
        drawn = {"histogram": atlas, "sets": atlas.sets, "effects": dominations}
        outcome.pictures |= {f"{key}-{kind}": each.plot for kind, each in drawn.items()}
        found = atlas.to_dict() | {"cover": cover.to_dict(), "dominations": dominations.to_dict()}
        outcome.data[key] = found.copy
    keys = ["system", "learner", "success"]
    outcome.tables["best-states"] = jaxot.Table(
        "A best initial state", [*keys, "hierarchy", "shared by all the best"], best_states
    )
    outcome.tables["summary"] = jaxot.Table(
        "Languages learnable from a single initial state, over all stratified hierarchies",
        [*keys, "languages", "most from one", "states doing so", "from none", "states to cover"],
        summary,
    )
    return outcome


if __name__ == "__main__":
    parser = common.options("initial-states", __doc__)
    parser.add_argument("--system", action="append", choices=["sim1", "sim2"], help="default: both")
    common.run(parser, explore)
