"""The tables of Tauberer's talk at PLC 32 (2008), exactly.

The talk's learner takes what it heard as the base form, and is judged with its strata pooled.
"""

import common

import jaxot

# The values printed on the slides: learnable languages, then English, French and Mandar.
LEARNABLE = {
    "sim1-talk": {
        "total": (1, 8),
        "m-over-f": (3, 9),
        "bistratal": (7, 16),
        "monostratal": (1, 16),
    },
    "sim2-talk": {"m-over-f": (7, 24), "bistratal": (19, 44), "monostratal": (2, 46)},
}
PROBABILITIES = {
    "sim1-talk": {
        ("total", "extensional"): ("14%", None, None),
        ("m-over-f", "extensional"): ("17%", None, None),
        ("bistratal", "extensional"): ("0%", None, None),
        ("monostratal", "extensional"): ("0%", None, None),
        ("total", "superset"): ("100%", None, "46%"),
        ("m-over-f", "superset"): ("100%", None, "67%"),
        ("bistratal", "superset"): ("100%", None, "100%"),
        ("monostratal", "superset"): ("100%", None, "100%"),
    },
    "sim2-talk": {
        ("m-over-f", "extensional"): ("8%", None, "0%"),
        ("bistratal", "extensional"): ("0%", None, "0%"),
        ("monostratal", "extensional"): ("0%", None, "0%"),
        ("m-over-f", "superset"): ("86%", None, "66%"),
        ("bistratal", "superset"): ("100%", None, "100%"),
        ("monostratal", "superset"): ("100%", None, "100%"),
    },
}


def simulate(device: common.Device = "auto") -> common.Outcome:
    outcome = common.Outcome({})
    for number, (name, printed) in enumerate(LEARNABLE.items(), 1):
        system = jaxot.load(name)
        runs = {
            initial: jaxot.learn(
                system, initial=initial, judge="pooled", criteria=common.CRITERIA, device=device
            )
            for initial in printed
        }
        title = f"Talk, Simulation {number}: "
        outcome.tables[f"{name}-learnable"] = common.learnable_table(
            f"{title}learnable languages, of {len(runs['m-over-f'])}",
            "initial states",
            printed,
            runs,
        )
        outcome.tables[f"{name}-probabilities"] = common.probability_table(
            f"{title}probability of success in the limit",
            "initial states",
            PROBABILITIES[name],
            runs,
        )
        outcome.pictures[f"{name}-curves"] = runs["m-over-f"].plot
        outcome.data |= {f"{name}-{initial}": results.to_dict for initial, results in runs.items()}
    return outcome


if __name__ == "__main__":
    common.run(common.options("talk", __doc__), simulate)
