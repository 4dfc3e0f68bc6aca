"""Do MAX, DEP and LINEARITY break Robust Interpretive Parsing? (Tauberer 2008, section 6)

Evidence is faulty if a parse causes a demotion, though no ranking for the target prefers it.
Every hierarchy is tried, for every language.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import common
import numpy as np

import jaxot

CHANGES = {"Max": ("Max",), "Dep": ("Dep-C", "Dep-V"), "Linearity": ("Linearity",)}
KINDS = ("never", "in some states", "in a right ranking")
INITIAL = ("monostratal", "bistratal", "m-over-f")


class RightParses(jaxot.RIPCD):
    """A control: it chooses only among the parses that the target has."""

    def parses(self, target: jaxot.Target) -> list[tuple[int, ...]]:
        right = set(target.rows)
        return [tuple(filter(right.__contains__, rows)) for rows in super().parses(target)]


class Faults(NamedTuple):
    """Of one language."""

    language: jaxot.Language
    states: Sequence[jaxot.Hierarchy]
    ranks: np.ndarray
    """[state, constraint]"""
    is_faulty: np.ndarray
    is_right: np.ndarray
    """Whether the state is a total ranking that yields the language."""

    @property
    def kind(self) -> str:
        return KINDS[int(self.is_faulty.any()) + int((self.is_faulty & self.is_right).any())]

    def safe_under(self) -> str:
        """The single dominations that rule faulty evidence out."""
        names, faulty = self.language.system.constraints, self.ranks[self.is_faulty]
        pairs = itertools.permutations(range(len(names)), 2) if len(faulty) else ()
        safe = [(a, b) for a, b in pairs if (faulty[:, a] >= faulty[:, b]).all()]
        return "; ".join(f"{names[a]} >> {names[b]}" for a, b in safe)


def faults_of(system: jaxot.System, device: common.Device) -> Iterator[Faults]:
    for language in jaxot.typology(system):
        chain = jaxot.Chain(system, language, initial="stratified", device=device)
        ranks = chain.states.ranks
        is_right = (ranks.max(axis=1) == ranks.shape[1] - 1) & (chain.success.functional > 0.5)
        yield Faults(language, chain.states, ranks, chain.misparsing().faulty > 0, is_right)


def allowing(system: jaxot.System, changes: Sequence[str]) -> jaxot.System:
    """Other changes are inviolable. An input that then has no candidate is left out."""
    barred = [system.position(c) for name in CHANGES if name not in changes for c in CHANGES[name]]
    kept = [c for c in range(len(system.constraints)) if c not in barred]
    tableaux = []
    for tableau in system.tableaux:
        rows = [row for row in tableau.candidates if not np.take(row.marks, barred).any()]
        if rows := [row._replace(marks=np.take(row.marks, kept)) for row in rows]:
            tableaux.append(tableau._replace(candidates=rows))
    names = [system.constraints[c] for c in kept]
    faithfulness = [name for name in system.faithfulness if name in names]
    return system.replace(constraints=names, tableaux=tableaux, faithfulness=faithfulness)


def smallest_example(system: jaxot.System, device: common.Device) -> list[object] | None:
    """One input has nothing to be confused with, so pairs are tried, from the shortest."""
    pairs = itertools.combinations(system.tableaux, 2)
    for pair in sorted(pairs, key=lambda pair: len(pair[0].input + pair[1].input)):
        if {row.overt for row in pair[0].candidates}.isdisjoint(
            r.overt for r in pair[1].candidates
        ):
            continue
        for faults in faults_of(small := system.replace(tableaux=pair), device):
            if (shown := faults.is_faulty & faults.is_right).any():
                (result,) = jaxot.learn(small, targets=faults.language, device=device)
                language = ", ".join(map(small.pair, faults.language.rows))
                return [
                    language,
                    faults.states[int(shown.argmax())],
                    result.halting,
                    result.limit.superset,
                ]
    return None


def smallest_examples(device: common.Device) -> jaxot.Table:
    words = ["".join(each) for n in range(1, 5) for each in itertools.product("CV", repeat=n)]
    system = jaxot.syllable_system(words)
    found = {change: smallest_example(allowing(system, [change]), device) for change in CHANGES}
    return jaxot.Table(
        "The smallest languages in which a right ranking gives faulty evidence",
        ["only change", "language", "the ranking", "halting", "superset"],
        [[change, *(row or ["none", None, None, None])] for change, row in found.items()],
        "Pairs of inputs of up to four segments were tried. The limits are RIP/CD's, from "
        "monostratal.",
    )


def effects(
    faults: Sequence[Faults], device: common.Device
) -> dict[tuple[str, str, str], np.ndarray]:
    """By learner, initial set and kind of language: mean halting, extensional and superset."""
    system, found = faults[0].language.system, {}
    learners = {
        "RIP/CD": (system, jaxot.RIPCD()),
        "Variationist": (system, jaxot.RIPCD(variationist=True)),
        "right parses only": (system, RightParses()),
        "surface inputs": (jaxot.load("cv-surface"), jaxot.RIPCD()),
    }
    for (name, (own, learner)), initial in itertools.product(learners.items(), INITIAL):
        results = jaxot.learn(own, learner, initial, steps=0, device=device)
        for kind in KINDS:
            some = [results[each.language.name] for each in faults if each.kind == kind]
            values = [[r.halting, r.limit.extensional, r.limit.superset] for r in some]
            found[name, initial, kind] = np.mean(values, axis=0)
    return found


def simulate(device: common.Device = "auto") -> common.Outcome:
    system = jaxot.load("cv")
    faults = list(faults_of(system, device))
    variants = {
        "cv": faults,
        "cv-surface": list(faults_of(jaxot.load("cv-surface"), device)),
        "sim1": list(faults_of(jaxot.load("sim1"), device)),
    }
    for size in (1, 2):
        for changes in itertools.combinations(CHANGES, size):
            name = f"cv with only {' and '.join(changes)}"
            variants[name] = list(faults_of(allowing(system, changes), device))
    counts = [
        [name, len(own), *(sum(each.kind == kind for each in own) for kind in KINDS)]
        for name, own in variants.items()
    ]
    means = effects(faults, device)
    tables = {
        "systems": jaxot.Table(
            "Languages by where RIP gives faulty evidence", ["system", "languages", *KINDS], counts
        ),
        "smallest": smallest_examples(device),
        "effects": jaxot.Table(
            "Exact limits in cv, averaged over the languages of each kind",
            ["learner", "initial states", "faulty evidence", "halting", *common.CRITERIA],
            [[*key, *values.tolist()] for key, values in means.items()],
        ),
    }
    languages = jaxot.Table(
        "The languages of cv",
        ["language", "ranking", "faulty evidence", "faulty states", "safe under"],
        [
            [
                f.language.name,
                str(f.language.example),
                f.kind,
                int(f.is_faulty.sum()),
                f.safe_under(),
            ]
            for f in faults
        ],
    )
    learners = dict.fromkeys(name for name, _, _ in means)
    panels = {
        title: {name: [means[name, "bistratal", kind][k] for kind in KINDS] for name in learners}
        for k, title in enumerate(["Halting", "Extensional success", "Superset success"])
    }
    names = [f"Faulty {kind}" if kind != KINDS[0] else "Never faulty" for kind in KINDS]
    pictures = {"faulty-evidence": lambda: jaxot.plot_bars(panels, names, "Mean probability")}
    return common.Outcome(tables, pictures, saved={"languages": languages})


if __name__ == "__main__":
    common.run(common.options("faulty_evidence", __doc__), simulate)
