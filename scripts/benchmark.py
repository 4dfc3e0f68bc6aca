"""Time jaxot. Each part takes under ten minutes; without names, all run but the GPU's.

S is the time to start JAX and the other libraries. B is the time of `--reference`, a plain Python
program for Simulation II; without one, goals that are stated in B are left open.
"""

import argparse
import importlib.util
import itertools
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import jax
import numpy as np
import praat_peer
import workloads
from measuring import JAXOT, ROOT, Run, Timer

import jaxot
from jaxot.base.compiling import Kernel

Row = Sequence[object]


class Bench(NamedTuple):
    timer: Timer
    files: Path | None
    device: str
    start: float
    baseline: float

    def goal(self, what: str, run: Run, b: float, s: int = 0) -> Row:
        """A row for a goal of `s` times S plus `b` times B."""
        stated = "S + " * s + (f"{b:.2g}B" if b > 0.5 else f"B/{1 / b:g}")
        return self.limit(what, run, s * self.start + b * self.baseline, stated)

    def limit(self, what: str, run: Run, limit: float, stated: str = "") -> Row:
        verdict = None if np.isnan(limit) else "met" if run.seconds <= limit else "missed"
        return [
            what,
            f"{run.seconds:.2f}",
            f"{run.megabytes:,.0f}",
            stated,
            f"{limit:.2f}",
            verdict,
        ]

    def command(self, *arguments: object, repeats: int = 3, warm: bool = True) -> Run:
        arguments = (*JAXOT, *arguments, "--device", self.device)
        if warm:
            self.timer.once(*arguments)
        return self.timer.median(*arguments, repeats=repeats)

    def call(self, setup: str, call: str, repeats: int = 3) -> Run:
        return self.timer.call(setup, call, self.device, repeats)[1]

    @property
    def stress(self) -> list[object]:
        """The 124 languages, or else as many from the typology."""
        chosen = ["--targets", self.files / "stress-124.tsv"] if self.files else ["--sample", 124]
        return ["learn", "stress", *chosen, "--json"]

    def language(self, name: str) -> jaxot.Target:
        system = jaxot.load("stress")
        if self.files:
            return jaxot.load_targets(self.files / "stress-124.tsv", system)[name]
        return jaxot.typology(system).sample(124)[int(name)]


GOALS = ["what", "seconds", "MB", "goal", "in seconds", ""]
VARIATIONIST_EDCD = "--learner", "variationist-edcd"
SIM2 = ROOT / "experiments/sim2.py", "--no-plots"


def core(bench: Bench) -> Iterator[Row]:
    timer = bench.timer
    yield GOALS
    timer.forget()
    yield bench.goal("sim2.py, empty cache", timer.once(*SIM2), 1 / 4, s=1)
    yield bench.goal("sim2.py", timer.median(*SIM2, repeats=7), 1 / 25, s=1)
    yield bench.goal(
        "Simulation II, repeated", bench.call("import sim2", "sim2.simulate()", 7), 1 / 50
    )
    yield bench.limit("jaxot --help", timer.median(*JAXOT, "--help"), 0.3)
    timer.forget()
    small = "learn", ROOT / "docs/examples/syllables.csv"
    first = bench.command(*small, repeats=1, warm=False)
    yield bench.goal("learn syllables.csv, empty cache", first, 1 / 4, s=1)
    yield bench.goal("learn syllables.csv", bench.command(*small, repeats=7), 1 / 25, s=1)
    for name in ("ilokano.txt", "trochaic.txt") if bench.files else ():
        yield bench.goal(
            f"learn {name}",
            bench.command("learn", Path(bench.files or "") / "otsoft" / name),
            1 / 5,
            s=1,
        )
    yield bench.goal("typology stress", bench.command("typology", "stress"), 1 / 15, s=1)


def reading(bench: Bench) -> Iterator[Row]:
    yield GOALS
    folder = bench.timer.folder
    files = {
        "a Praat grammar of 1.3 MB": (lambda times: workloads.write_metrics(folder, times), 50),
        "a corpus of 20,000 rows": (
            lambda times: workloads.write_corpus(folder, 20_000 * times),
            30,
        ),
    }
    for name, (write, share) in files.items():
        once, tenfold = (bench.call("", f"jaxot.load({str(write(times))!r})") for times in (1, 10))
        yield bench.goal(name, once, 1 / share)
        yield bench.limit("ten times that file", tenfold, 12 * once.seconds, "12 times")


def atlas(bench: Bench) -> Iterator[Row]:
    yield GOALS
    yield bench.goal("atlas sim2", bench.command("atlas", "sim2"), 2 / 3)
    variationist = bench.command("atlas", "sim2", "--learner", "variationist-rip-cd", repeats=1)
    yield bench.goal("the same, Variationist", variationist, 2)
    setup = "import workloads\nsystem = jaxot.load('sim2')\n"
    eight = bench.call(setup, "jaxot.atlas(system, keep=False)")
    warmed = (
        "import workloads\nsystem = workloads.nine_constraints()\njaxot.atlas(system, targets='L1')"
    )
    nine = bench.call(warmed, "jaxot.atlas(system, keep=False)", repeats=0)
    growth = 7_087_261 * len(jaxot.typology(workloads.nine_constraints())) / (545_835 * 54)
    yield bench.limit("9 constraints", nine, 1.5 * growth * eight.seconds, "1.5 times per cell")
    setup += "atlas, sets = jaxot.atlas(system), workloads.random_sets(system, 1000)"
    yield bench.goal(
        "score 1,000 sets, the first time", bench.call(setup, "atlas.score(sets)", 0), 1 / 10
    )


def stress(bench: Bench) -> Iterator[Row]:
    yield GOALS
    yield bench.goal(
        "124 languages, to 1e-4", bench.command(*bench.stress, "--tolerance", 1e-4, repeats=1), 1.5
    )
    yield bench.goal("124 languages, exact", bench.command(*bench.stress, repeats=1), 2)
    variationist = *bench.stress, "--learner", "variationist-rip-cd", "--tolerance", 1e-3
    yield bench.goal(
        "Variationist, to 1e-3", bench.command(*variationist, repeats=1, warm=False), 12
    )


def wide(bench: Bench) -> Iterator[Row]:
    """Real and seeded systems with many constraints. Each command compiles what it needs."""
    yield GOALS
    data = "--target", "data"
    runs = [
        (f"{size} constraints", workloads.write_sparse(bench.timer.folder, size), learner)
        for size in (20, 40, 80, 150)
        for learner in ("rip-cd", "variationist-edcd")
    ]
    if bench.files:
        seto, sanskrit = (bench.files / f"otsoft/{name}.txt" for name in ("seto", "sanskrit"))
        edcd = seto, *data, "--learner", "edcd"
        yield bench.goal("learn seto.txt", bench.command("learn", *edcd), 1 / 2, s=1)
        yield bench.goal("explain seto.txt", bench.command("explain", *edcd), 1, s=1)
        runs += [("seto.txt", seto, "variationist-edcd"), ("sanskrit.txt", sanskrit, "rip-cd")]
    for name, path, learner in runs:
        options = "--learner", learner, "--json"
        run = bench.command("learn", path, *data, *options, repeats=1, warm=False)
        kind = "exact" if json.loads(run.output)["results"][0]["exact"] else "bounds"
        yield bench.goal(f"{name}, {learner}: {kind}", run, 4, s=1)
    many = "typology", ROOT / "tests/cases/results/many-languages.txt"
    yield bench.goal("count 175,200 languages", bench.command(*many, "--count"), 1 / 3, s=1)


def paths(bench: Bench) -> Iterator[Row]:
    """Stages, generations and triggers."""
    yield GOALS
    dutch = ROOT / "docs/examples/dutch.csv", "--faithfulness=Faith", "--target=data"
    dutch += "--learner=edcd", "--initial=m-over-f"
    yield bench.goal("stages dutch.csv", bench.command("stages", *dutch), 1 / 20, s=1)
    if bench.files:
        first = "stress", "--targets", bench.files / "stress-124.tsv", "--target=1"
        yield bench.goal("stages, stress language 1", bench.command("stages", *first), 1, s=1)
    yield bench.goal("generations sim2", bench.command("generations", "sim2"), 1 / 10, s=1)
    for options in ([], ["--steps=50", "--initial=m-over-f"]):
        run = bench.command("generations", "sim2", "--population", "--generations=100", *options)
        yield bench.goal(" ".join(["a population, 100 generations", *options]), run, 1 / 2, s=1)
    for sentences, cues in ((200, (1, 5)), (3000, (3, 9))):
        space = workloads.write_space(bench.timer.folder, 12, sentences, cues)
        run = bench.command("triggers", space, "--json", repeats=1)
        yield bench.goal(f"triggers, 4,096 grammars and {sentences:,} sentences", run, 2, s=1)


def analysis(bench: Bench) -> Iterator[Row]:
    """Ranking conditions and implications."""
    yield GOALS
    yield bench.goal("conditions stress", bench.command("conditions", "stress", "--json"), 1, s=1)
    if bench.files:
        seto, trochaic = (bench.files / f"otsoft/{name}.txt" for name in ("seto", "trochaic"))
        run = bench.command("conditions", seto, "--target=data")
        yield bench.goal("conditions seto.txt", run, 1 / 10, s=1)
        run = bench.command("typology", trochaic, "--implications")
        yield bench.goal("implications of trochaic.txt", run, 1 / 10, s=1)


def kernels(bench: Bench) -> Iterator[Row]:
    """Single chains, once compiled. Waiting for each kernel shows its share of the time."""
    yield ["language", "learner", "states", "seconds", "µs a state", "in kernels"]
    call, waits = Kernel.__call__, []

    def waited_for(*arguments: Any, **settings: Any) -> Any:
        started = time.perf_counter()
        output = jax.block_until_ready(call(*arguments, **settings))
        waits.append(time.perf_counter() - started)
        return output

    chains = [(name, "rip-cd") for name in ("3", "51", "30")]
    for name, learner in [*chains, *((name, "variationist-rip-cd") for name in ("2", "119", "3"))]:
        target = bench.language(name)
        jaxot.learn(target.system, learner, targets=target, device=bench.device)
        waits.clear()
        with mock.patch.object(Kernel, "__call__", waited_for):
            started = time.perf_counter()
            (result,) = jaxot.learn(target.system, learner, targets=target, device=bench.device)
            seconds = time.perf_counter() - started
        figures = seconds, 1e6 * seconds / result.states, sum(waits) / seconds
        yield [name, learner, result.states, *(f"{figure:.2f}" for figure in figures)]


def budget(bench: Bench) -> Iterator[Row]:
    """The peak over all processes, under a small budget and a larger one."""
    yield ["command", "budget", "outcome", "seconds", "MB"]
    cases, chosen = ROOT / "tests/cases/results", bench.stress[2:4]
    one = [*chosen, "--target", 30] if bench.files else ["--sample", 1]
    drawn = "--report", "r.html", "--diagram", "d.png"
    commands = {
        "atlas, 9 constraints": [
            "atlas",
            cases / "nine.csv",
            "--target",
            "data",
            *VARIATIONIST_EDCD,
        ],
        "learn, 3,628,800 starts": ["learn", cases / "ten.csv", "--target=data", "--initial=total"],
        "learn, 300,000 tokens": ["learn", "sim2", "--steps", 300_000, "--json"],
        "learn, report and diagram": ["learn", "stress", *one, "--tolerance", 0.01, *drawn],
        "learn, 124 languages": bench.stress,
    }
    for (name, command), size in itertools.product(commands.items(), ("800MB", "3GB")):
        run = bench.timer.once(*JAXOT, *command, "--max-memory", size, may_refuse=True)
        outcome = "refused" if run.status else "answered"
        yield [name, size, outcome, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}"]


def variationist(bench: Bench) -> Iterator[Row]:
    yield GOALS
    run = bench.command(*bench.stress, "--learner", "variationist-rip-cd", repeats=1, warm=False)
    assert all(result["exact"] for result in json.loads(run.output)["results"])
    states = sum(result["states"] for result in json.loads(run.output)["results"])
    yield bench.goal(f"124 languages, exact ({states:,} states)", run, 15)


def peers(bench: Bench) -> Iterator[Row]:
    yield ["job", "peer", "its seconds", "jaxot's", "times as fast"]

    def row(job: str, peer: str, theirs: float, ours: float) -> Row:
        return [job, peer, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}"]

    def best(work: Callable[[], object]) -> float:
        times = []
        for _ in range(3):
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
        return min(times)

    english = jaxot.typology(jaxot.load("sim2"))["english"]
    parsing = "rip-cd", "variationist-rip-cd"
    cases = [
        (english, parsing, 40, 40_000, 1_000_000),
        (bench.language("3"), parsing, 1000, 100, 2000),
    ]
    if bench.files:
        seto = jaxot.Target.data(jaxot.load(bench.files / "otsoft/seto.txt"))
        cases.append((seto, ("variationist-edcd", "gla"), 1000, 1000, 4000))
    in_praat = praat_peer.THESIS_LEARNERS | {"gla": praat_peer.Settings(False, "Symmetric all", 2)}
    for target, learners, steps, theirs, ours in cases if shutil.which("praat") else ():
        for learner in learners:
            settings, cores = in_praat[learner], os.cpu_count() or 1
            seconds = praat_peer.learn_in_praat(
                target, settings, "monostratal", theirs, steps, cores
            )[1]
            options = {"targets": target, "learners": ours, "steps": steps, "device": bench.device}
            own = best(lambda t=target, name=learner, o=options: jaxot.sample(t.system, name, **o))
            job = f"1,000 {learner} learners, {target.system.name}, {steps:,} tokens"
            yield row(job, f"Praat on {cores} cores", 1000 * seconds / theirs, 1000 * own / ours)
    for name in ("3", "30") if importlib.util.find_spec("stormpy") else ():
        import storm_peer

        chain = jaxot.Chain((target := bench.language(name)).system, target)
        check, (value, error) = storm_peer.halting(chain), chain.halting()
        assert abs(check() - value) < 1e-6 and error < 1e-9
        yield row(
            f"halting, {len(chain.states):,} states", "Storm", best(check), best(chain.halting)
        )

    sys.path.append(str(ROOT / "tests"))
    oracle, system = (
        importlib.import_module("oracle"),
        workloads.random_system(*workloads.SHAPES["4 constraints"]),
    )

    def plainly() -> None:
        slow = oracle.Oracle(system)
        for language in slow.typology():
            oracle.long_run(
                slow.chain(slow.tokens(language), slow.hierarchies(), "rip-cd"), {(0,) * 4: 1}
            )

    own = best(lambda: jaxot.learn(system, initial="stratified"))
    yield row("4 constraints, all hierarchies", "the tests' oracle", best(plainly), own)


FEATURES = {
    "typology": ([], "typology(system)"),
    "learn": (["--target", "data"], "learn(system, targets='data')"),
    "learn, 20 targets": (
        ["--sample", 20],
        "learn(system, targets=jaxot.typology(system).sample(20))",
    ),
    "atlas": (["--target", "data"], "atlas(system, targets='data')"),
    "sample": (["--target", "data", "--steps", 50], "sample(system, targets='data', steps=50)"),
    "explain": ([], "explain(system, 'data')"),
    "stages": (["--target", "data"], "stages(system, targets='data')"),
    "words": ([], "words(system, 'data')"),
    "conditions": (["--target", "data"], "conditions(system, 'data')"),
    "predict": ([], "predict(system)"),
    "rank": ([], "rank(system)"),
    "tableau": ([], "tableaux(system).text()"),
    "convert": (["x.OTGrammar"], "save(system, 'x.OTGrammar')"),
}


def features(bench: Bench) -> Iterator[Row]:
    """Commands with an empty cache and after it; Python calls once the process is warm."""
    yield [
        "feature",
        "input",
        "first run",
        "later runs",
        "MB",
        "Python call",
        "times 7 constraints",
    ]
    inputs = workloads.write_inputs(bench.timer.folder)
    if bench.files:
        inputs |= {name: bench.files / "otsoft" / name for name in ("chukchee.txt", "harmony.txt")}
    for feature, (options, call) in FEATURES.items():
        bench.timer.forget()
        base = np.nan
        for name, path in inputs.items():
            system = jaxot.load(path)
            if (feature == "atlas" and len(system.constraints) > 9) or (
                name == "4 constraints" and "20" in feature
            ):
                continue
            for written in bench.timer.folder.glob("x.*"):
                written.unlink()
            arguments = feature.split(",")[0], path, *options
            first, later = (bench.command(*arguments, repeats=1, warm=False) for _ in range(2))
            warm = bench.call(f"system = jaxot.load({str(path)!r})", f"jaxot.{call}", 1).seconds
            base = warm if name == "7 constraints" else base
            growth = f"{warm / base:.1f}" if name.startswith("10x") else None
            yield [
                feature,
                name,
                f"{first.seconds:.2f}",
                f"{later.seconds:.2f}",
                f"{later.megabytes:,.0f}",
                f"{warm:.3f}",
                growth,
            ]


def experiments(bench: Bench) -> Iterator[Row]:
    yield ["experiment", "first run", "later run", "MB"]
    small = "--system", "stress:2-4", "--sample", 5
    scripts = {
        "sim1": (),
        "sim2": (),
        "talk": (),
        "initial_states": (),
        "faulty_evidence": (),
        "survival": (),
        "scaling": ("--contrasts", 1),
        "stress": small,
        "compare": small,
    }
    for name, options in scripts.items():
        bench.timer.forget()
        command = ROOT / f"experiments/{name}.py", *options, "--device", bench.device
        first, later = bench.timer.once(*command), bench.timer.once(*command)
        yield [
            " ".join(map(str, [name, *options])),
            f"{first.seconds:.1f}",
            f"{later.seconds:.1f}",
            f"{later.megabytes:,.0f}",
        ]


def gpu(bench: Bench) -> Iterator[Row]:
    """The tests, which compare the GPU with the CPU, then the goals for an H100."""
    bench, timer = bench._replace(device="gpu"), bench.timer
    timer.once("-m", "pytest", ROOT / "tests", "-k", "gpu_gives")
    yield GOALS
    timer.forget()
    yield bench.limit("sim2.py, empty cache", timer.once(*SIM2, "--device", "gpu"), 25)
    yield bench.limit("sim2.py", timer.once(*SIM2, "--device", "gpu"), 8)
    setup = "system = jaxot.load('sim2')"
    yield bench.limit(
        "atlas sim2, repeated",
        bench.call(setup, "jaxot.atlas(system, keep=False, device='gpu')"),
        0.5,
    )
    billion = "jaxot.sample(system, targets='english', learners=10**6, steps=1000, device='gpu')"
    yield bench.limit("a billion sampled steps", bench.call(setup, billion), 1)
    if bench.files:
        ilokano = bench.command("atlas", bench.files / "otsoft/ilokano.txt", repeats=1, warm=False)
        yield bench.limit("atlas ilokano.txt, 12 targets", ilokano, 120)


def gpu_stress(bench: Bench) -> Iterator[Row]:
    bench = bench._replace(device="gpu")
    yield GOALS
    target, times = bench.language("3"), {}
    for device in ("cpu", "cpu", "gpu", "gpu"):
        started = time.perf_counter()
        jaxot.learn(target.system, "variationist-rip-cd", targets=target, device=device)
        times[device] = time.perf_counter() - started
    chain = Run(times["gpu"], np.nan, "")
    yield bench.limit("one Variationist chain", chain, times["cpu"] / 10, "a tenth of one core's")
    yield bench.limit("124 languages", bench.command(*bench.stress, repeats=1), 10)
    variationist = *bench.stress, "--learner", "variationist-rip-cd"
    yield bench.limit("Variationist", bench.command(*variationist, repeats=1, warm=False), 40)
    yield bench.limit(
        "all 4,013 languages", bench.command("learn", "stress", repeats=1, warm=False), 300
    )


ON_CPU = (
    core,
    reading,
    atlas,
    stress,
    variationist,
    wide,
    paths,
    analysis,
    kernels,
    budget,
    peers,
    features,
)
PARTS = {part.__name__: part for part in (*ON_CPU, experiments, gpu, gpu_stress)}


def _shown(row: Row) -> Row:
    """A part takes minutes, so its rows also appear on standard error as they come."""
    print(*(cell for cell in row if cell is not None), sep="  ", file=sys.stderr)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--reference", type=Path, help="run as `python REFERENCE sim2` to find B")
    parser.add_argument("--files", type=Path, help="a folder with stress-124.tsv and otsoft/")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    if wrong := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(wrong)}")
    jaxot.configure_process(options.device)
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(Path(folder))
        start = timer.median(
            "-c", "import jax, equinox, scipy.sparse; jax.devices()", repeats=5
        ).seconds
        baseline = (
            timer.once(options.reference.resolve(), "sim2").seconds if options.reference else np.nan
        )
        print(f"S = {start:.2f} s, B = {baseline:.1f} s, {os.cpu_count()} cores")
        bench = Bench(
            timer, options.files and options.files.resolve(), options.device, start, baseline
        )
        for name in options.parts or [name for name in PARTS if "gpu" not in name]:
            header, *rows = map(_shown, PARTS[name](bench))
            print(f"\n{jaxot.Table(name, list(map(str, header)), rows)}", flush=True)


if __name__ == "__main__":
    main()
