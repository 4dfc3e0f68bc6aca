"""Simulation II of Tauberer (2008): Figures 16 to 22, exactly."""

import common

import jaxot

# The values printed in the thesis.
FIGURE_16 = {
    f"p{vowel}{rest}": forms
    for vowel in ("æ", "æ̃")
    for rest, forms in {
        "kz": "pæks pækz pæks",
        "gz": "pægz pægz pægz",
        "nkz": "pænks pænkz pætks",
        "ngz": "pængz pængz pængz",
    }.items()
}
FIGURE_18 = {"m-over-f": (15, 36), "bistratal": (15, 35), "monostratal": (5, 13)}
FIGURE_19 = {
    ("m-over-f", "extensional"): (".29", ".90", ".04"),
    ("m-over-f", "superset"): (".89", ".90", ".71"),
    ("bistratal", "extensional"): (".00", "1.00", ".00"),
    ("bistratal", "superset"): (".52", "1.00", ".50"),
    ("monostratal", "extensional"): (".00", "1.00", ".00"),
    ("monostratal", "superset"): (".20", "1.00", ".16"),
}
FIGURE_20 = {"standard": (15, 36), "variationist": (22, 54)}
FIGURE_22 = {
    ("standard", "extensional"): (".29", ".90", ".04"),
    ("variationist", "extensional"): (".33", "1.00", ".00"),
}


def simulate(device: common.Device = "auto") -> common.Outcome:
    system = jaxot.load("sim2")
    typology = jaxot.typology(system, device=device)

    def learn(learner: str, initial: str) -> jaxot.Results:
        return jaxot.learn(
            system, learner, initial, typology, steps=50, criteria=common.CRITERIA, device=device
        )

    runs = {initial: learn("rip-cd", initial) for initial in FIGURE_18}
    standard, variationist = runs["m-over-f"], learn("variationist-rip-cd", "m-over-f")
    learners = {"standard": standard, "variationist": variationist}
    tables = {
        "figure-16": common.outputs_table(
            "Figure 16: outputs for the plural forms", FIGURE_16, typology,
            "The printed forms are given without tildes, which our copy of this figure has lost.",
        ),
        "figure-18": common.learnable_table(
            "Figure 18: languages, of 54, that RIP/CD learns with probability at least .9",
            "initial states", FIGURE_18, runs,
        ),
        "figure-19": common.probability_table(
            "Figure 19: probability of success after 34 tokens",
            "initial states", FIGURE_19, runs, tokens=34,
        ),
        "figure-19-limit": common.probability_table(
            "Figure 19 again, with the exact values in the limit", "initial states", FIGURE_19, runs
        ),
        "figure-20": common.learnable_table(
            "Figure 20: languages, of 54, learnable from m-over-f", "RIP/CD", FIGURE_20, learners
        ),
        "figure-22": common.probability_table(
            "Figure 22: probability of success in the limit, from m-over-f",
            "RIP/CD", FIGURE_22, learners,
        ),
    }  # fmt: skip
    pictures = {
        "figure-17": lambda: standard.plot(
            title="Simulation II: RIP/CD from M ≫ F", labels=common.LANGUAGES
        ),
        "figure-21": lambda: variationist.plot(
            title="Simulation II: Variationist RIP/CD from M ≫ F", labels=common.LANGUAGES
        ),
    }
    data = {f"rip-cd-{initial}": results.to_dict for initial, results in runs.items()}
    data["variationist-rip-cd-m-over-f"] = variationist.to_dict
    return common.Outcome(tables, pictures, data)


if __name__ == "__main__":
    common.run(common.options("sim2", __doc__), simulate)
