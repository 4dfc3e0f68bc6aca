"""Simulation I of Tauberer (2008): Figures 10 to 15, exactly."""

import itertools

import common

import jaxot

# The values printed in the thesis.
FIGURE_10 = {
    "pæk": "pæk pæk pæk",
    "pæg": "pæg pæg pæg",
    "pænk": "pæ̃nk pæ̃nk pætk",
    "pæng": "pæ̃ng pæ̃ng pæ̃ng",
    "pæ̃k": "pæk pæ̃k pæk",
    "pæ̃g": "pæg pæ̃g pæg",
    "pæ̃nk": "pæ̃nk pæ̃nk pætk",
    "pæ̃ng": "pæ̃ng pæ̃ng pæ̃ng",
}
FIGURE_13 = {"total": (4, 12), "m-over-f": (7, 16), "bistratal": (5, 12), "monostratal": (4, 12)}
FIGURE_14 = {
    ("total", "extensional"): (".19", ".33", ".07"),
    ("total", "superset"): (".99", "1.00", ".93"),
    ("m-over-f", "extensional"): (".33", ".50", ".08"),
    ("m-over-f", "superset"): ("1.00", "1.00", ".92"),
    ("bistratal", "extensional"): (".00", ".50", ".00"),
    ("bistratal", "superset"): ("1.00", "1.00", ".67"),
    ("monostratal", "extensional"): (".08", ".33", ".00"),
    ("monostratal", "superset"): (".71", "1.00", ".24"),
}
FIGURE_15 = {"standard": (4, 12), "variationist": (4, 16)}


def simulate(device: common.Device = "auto") -> common.Outcome:
    system = jaxot.load("sim1")
    typology = jaxot.typology(system, device=device)

    def learn(learner: str, initial: str) -> jaxot.Results:
        return jaxot.learn(
            system, learner, initial, typology, steps=50, criteria=common.CRITERIA, device=device
        )

    def diagram() -> jaxot.Diagram:
        # Faithfulness is never demoted, so each of its six orders has a subgraph of its own.
        markedness = itertools.permutations(["*VoralN", "*Vnas", "*NC"])
        initial = [" >> ".join([*order, "Id(voc)", "IdC(nas)", "IdV(nas)"]) for order in markedness]
        return jaxot.Chain(system, "english", initial=initial, device=device).diagram()

    runs = {initial: learn("rip-cd", initial) for initial in FIGURE_13}
    learners = {"standard": runs["total"], "variationist": learn("variationist-rip-cd", "total")}
    tables = {
        "figure-10": common.outputs_table("Figure 10: outputs", FIGURE_10, typology),
        "figure-13": common.learnable_table(
            "Figure 13: languages, of 16, that RIP/CD learns with probability at least .9",
            "initial states", FIGURE_13, runs,
        ),
        "figure-14": common.probability_table(
            "Figure 14: probability of success in the limit", "initial states", FIGURE_14, runs
        ),
        "figure-15": common.learnable_table(
            "Figure 15: languages, of 16, learnable from all 720 rankings",
            "RIP/CD", FIGURE_15, learners,
        ),
    }  # fmt: skip
    pictures = {
        "figure-11": diagram,
        "figure-12": lambda: runs["m-over-f"].plot(
            title="Simulation I: RIP/CD from M ≫ F", labels=common.LANGUAGES
        ),
    }
    data = {f"rip-cd-{initial}": results.to_dict for initial, results in runs.items()}
    data["variationist-rip-cd-total"] = learners["variationist"].to_dict
    return common.Outcome(tables, pictures, data)


if __name__ == "__main__":
    common.run(common.options("sim1", __doc__), simulate)
