"""Every learner on both simulations and the stress benchmark. Which escape the subset problem?"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import common
import numpy as np

import jaxot

EXACT = ["edcd", "variationist-edcd", "rip-cd", "variationist-rip-cd"]
EXACT += ["variationist-rrip-cd", "variationist-eip-cd"]
GRADUAL = {"gla": "none", "rip-gla": "rip", "rrip-gla": "rrip", "eip-gla": "eip"}
BATCH = ["rcd", "bcd", "lfcd", "mrcd", "biased-mrcd"]
TOLD_THE_CANDIDATE = {"edcd", "variationist-edcd", "gla", "rcd", "bcd", "lfcd"}
BIASED = {"bcd", "lfcd", "biased-mrcd"}
LEARNERS = [*EXACT, *GRADUAL, "rip-gla, calibrated", *BATCH]
EIP_TRIES = 30
"""For the GLA. Fewer than its default, as each may cost an evaluation on every token."""


@dataclasses.dataclass
class Setting:
    system: jaxot.System
    targets: Sequence[jaxot.Target]
    initial: str
    learners: int
    gla_steps: int
    sampled_steps: int | None
    """How long hierarchy learners are sampled for, or None to solve for their limit."""

    def success(self, name: str, device: common.Device, seed: int) -> tuple[np.ndarray, str] | None:
        """[target, criterion] and how it was found, or None where the learner does not apply."""
        system, targets = self.system, self.targets
        overt_only = targets[0].evidence is not jaxot.Evidence.PAIRS
        if (overt_only and name in TOLD_THE_CANDIDATE) or (
            name in BIASED and not system.faithfulness
        ):
            return None
        if name in BATCH:
            rankings = [jaxot.rank(system, name, target) for target in targets]
            capped = sum(each.consistent is None for each in rankings)
            scores, method = (
                [each.success for each in rankings],
                f"batch, {capped} capped" if capped else "batch",
            )
        elif name in EXACT and self.sampled_steps is None:
            scores, method = (
                [r.limit for r in jaxot.learn(system, name, self.initial, targets, device=device)],
                "exact",
            )
        else:
            samples = self._sample(name, device, seed)
            scores = [{c: each.success[c].estimate for c in common.CRITERIA} for each in samples]
            method = f"sampled, {samples.options['steps']:,} tokens"
        return np.array([[each[c] for c in common.CRITERIA] for each in scores]), method

    def _sample(self, name: str, device: common.Device, seed: int) -> jaxot.Samples:
        base, _, variant = name.partition(", ")
        if base in GRADUAL:
            learner, steps = (
                jaxot.GLA(
                    GRADUAL[base],
                    plasticity=0.1,
                    calibrated=bool(variant),
                    spacing=2,
                    tries=EIP_TRIES,
                ),
                self.gla_steps,
            )
        else:
            learner, steps = jaxot.as_learner(base), self.sampled_steps or 0
        options: dict[str, Any] = {
            "learners": self.learners,
            "steps": steps,
            "seed": seed,
            "points": 1,
        }
        return jaxot.sample(
            self.system,
            learner,
            self.initial,
            self.targets,
            criteria=common.CRITERIA,
            device=device,
            **options,
        )


def compare(
    device: common.Device,
    targets: Path | None,
    sample: int,
    seed: int,
    system: str,
    learners: int,
    gla_steps: int,
) -> common.Outcome:
    settings = {}
    for name in ("sim1", "sim2"):
        nasal = jaxot.load(name)
        settings[name] = Setting(
            nasal, list(jaxot.typology(nasal)), "m-over-f", learners, gla_steps, None
        )
    stress = jaxot.load(system)
    languages = common.stress_targets(stress, targets, sample, seed)
    settings["stress"] = Setting(stress, languages, "monostratal", learners, gla_steps, 1000)

    found = {
        (key, name): own.success(name, device, seed)
        for key, own in settings.items()
        for name in LEARNERS
    }
    means = {
        key: [np.nan] * 2 if each is None else each[0].mean(axis=0).tolist()
        for key, each in found.items()
    }
    rows = []
    for name in LEARNERS:
        cells = [None if np.isnan(mean) else mean for key in settings for mean in means[key, name]]
        methods = dict.fromkeys(each[1] for key in settings if (each := found[key, name]))
        rows.append(
            [
                name,
                "candidate" if name in TOLD_THE_CANDIDATE else "overt form",
                *cells,
                "; ".join(methods),
            ]
        )
    header = [f"{key} {criterion[:3]}" for key in settings for criterion in common.CRITERIA]
    spread = 0.98 / (learners * min(len(each.targets) for each in settings.values())) ** 0.5
    note = (
        "Mean probability of extensional and superset success over each system's languages.\n"
        f"Sampled means are within {spread:.3f} at 95% confidence ({learners} learners each).\n"
        f"EIP/GLA gives up on a form after {EIP_TRIES} productions.\n"
        "GLAs are judged without noise.\n"
        "For RIP/GLA on the 124 stress languages, Boersma and Pater print 59%."
    )
    table = jaxot.Table(
        "The learners side by side", ["learner", "is told", *header, "method"], rows, note
    )
    panels = {
        key: {c: [means[key, name][k] for name in LEARNERS] for k, c in enumerate(common.CRITERIA)}
        for key in settings
    }
    picture = {
        "comparison": lambda: jaxot.plot_bars(panels, LEARNERS, "Mean probability of success")
    }
    return common.Outcome({"comparison": table}, picture)


if __name__ == "__main__":
    parser = common.options("compare", __doc__)
    common.add_stress_options(parser)
    parser.add_argument(
        "--learners", type=int, default=10, help="sampled learners for each language"
    )
    parser.add_argument("--gla-steps", type=int, default=10_000, metavar="N")
    common.run(parser, compare)
