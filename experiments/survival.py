"""Which languages of the two simulations survive being handed on?"""

import itertools
from collections.abc import Sequence

import common
import numpy as np

import jaxot

SYSTEMS = ("sim1", "sim2")
LEARNERS = ("rip-cd", "edcd", "variationist-rip-cd", "variationist-edcd")
INITIAL = ("m-over-f", "bistratal", "monostratal")
TOKENS, GENERATIONS, SURVIVING = 50, 100, 0.01


def survive(systems: Sequence[str], device: common.Device = "auto") -> common.Outcome:
    rows, changes, survivors, pictures = [], [], [], {}
    for system in map(jaxot.load, systems):
        for learner, initial in itertools.product(LEARNERS, INITIAL):
            options = {"generations": GENERATIONS, "attested": common.LANGUAGES, "device": device}
            patient = jaxot.generations(system, learner, initial, **options)
            brief = jaxot.generations(system, learner, initial, steps=TOKENS, **options)
            figures = [len(patient.stable()), *_survival(patient), *_survival(brief)]
            rows.append([system.name, learner, initial, *figures])
            if (learner, initial) != ("rip-cd", "m-over-f"):
                continue
            mixed = jaxot.generations(
                system, learner, initial, steps=TOKENS, population=True, **options
            )
            changes += _changes(system, patient)
            survivors += _survivors(system, [patient, brief, mixed])
            pictures[f"{system.name}-outcomes"] = patient.heat_map
            pictures[f"{system.name}-one-teacher"] = patient.plot
            pictures[f"{system.name}-population"] = mixed.plot
    hearing = ["in the limit", f"{TOKENS} tokens"]
    figures = [
        f"{figure}, {time}" for time in hearing for figure in ("surviving", "attested share")
    ]
    tables = {
        "survival": jaxot.Table(
            f"After {GENERATIONS} generations with one teacher each, from equal shares",
            ["system", "learner", "initial states", "stable", *figures],
            rows,
            f"Surviving takes a share of {SURVIVING}. English, French and Mandar are attested.",
        ),
        "attested": jaxot.Table(
            "What pupils make of the attested languages, for RIP/CD from m-over-f in the limit",
            ["system", "language", "kept", "likeliest change", "its probability", "new forms"],
            changes,
        ),
        "survivors": jaxot.Table(
            f"The largest shares after {GENERATIONS} generations, for RIP/CD from m-over-f",
            ["system", "language", *hearing, f"population, {TOKENS} tokens", "forms"],
            survivors,
        ),
    }
    return common.Outcome(tables, pictures)


def _survival(found: jaxot.Generations) -> tuple[int, float]:
    last = found.shares[-1]
    return int((last >= SURVIVING).sum()), float(
        last[list(map(found.position, found.attested))].sum()
    )


def _changes(system: jaxot.System, found: jaxot.Generations) -> list[list[object]]:
    assert found.outcomes is not None
    typology, rows = jaxot.typology(system), []
    for name in found.attested:
        own = found.position(name)
        others = np.where(np.arange(len(typology)) == own, 0, found.outcomes[own])
        heir = typology[int(others.argmax())]
        new = " ".join(sorted(heir.extension - typology[name].extension))
        figures = float(found.outcomes[own, own]), heir.name, float(others.max())
        rows.append([system.name, name, *figures, new])
    return rows


def _survivors(system: jaxot.System, runs: list[jaxot.Generations]) -> list[list[object]]:
    typology, shares = jaxot.typology(system), np.array([run.shares[-1] for run in runs]).T
    largest = np.argsort(-shares.max(axis=1), kind="stable")[:6].tolist()
    return [
        [
            system.name,
            typology[k].name,
            *shares[k].tolist(),
            " ".join(sorted(typology[k].extension)),
        ]
        for k in largest
    ]


if __name__ == "__main__":
    parser = common.options("survival", __doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    common.run(parser, survive)
