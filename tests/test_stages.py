"""The path of acquisition, against closed forms, brute force, sampling and real Praat."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import CASES
from history_oracle import History, long_run
from oracle import Oracle, random_system

import jaxot
from jaxot.markov import halting
from jaxot.questions.stages import exact

DUTCH = CASES / "dutch.csv", "--faithfulness=Faith", "--learner=edcd", "--initial=m-over-f"
CV, CVC, VC, V, CVCC, CCVC, CCV, VCC, CCVCC = range(9)


@pytest.fixture(scope="module")
def dutch():
    return jaxot.load(CASES / "dutch.csv", faithfulness="Faith")


def test_the_dutch_syllables_have_the_reference_values(cli):
    (result,) = json.loads(cli("stages", *DUTCH, "--target=data", "--json")[1])["results"]
    assert result["before"][CVCC][CCV] == pytest.approx(3.67 / 7.29, abs=1e-12)
    assert result["before"][CCV][CVCC] == pytest.approx(3.36 / 7.29, abs=1e-12)
    assert result["right"][CVCC][20] == pytest.approx(0.55154355, abs=1e-8)
    stages = {tuple(stage["mastered"]): stage for stage in result["stages"]}
    assert (len(stages), stages[CV, CVC]["visited"]) == (12, pytest.approx(0.58082639, abs=1e-8))
    assert result["updates"] == {"mean": pytest.approx(3.60297533, abs=1e-8), "most": 4}
    assert result["quantiles"] == {"0.5": 32, "0.9": 78, "0.99": 139}
    # Only a complex onset ends this stage, and any token but CV ends the first.
    without_onsets = stages[CV, CVC, VC, V, CVCC, VCC]
    assert without_onsets["duration"] == pytest.approx(99.99 / (1.98 + 1.38 + 0.26))
    assert without_onsets["says"][0] == {"input": CCVC, "outputs": {"CVC": 1}}
    assert result["first"][CVC] == pytest.approx(99.99 / (99.99 - 44.81 - 3.85 - 1.38))
    assert min(curve[-1] for curve in result["right"]) > 0.99


CONDITIONS = [
    (seed, learner, judge)
    for seed, (learner, judge) in zip(
        (1, 2, 3, 5, 8, 13, 16, 19, 27, 44),
        itertools.cycle(
            [("rip-cd", "refined"), ("variationist-rip-cd", "refined"), ("rip-cd", "pooled")]
        ),
    )
]


def seeded(seed, learner, judge):
    system = random_system(seed, silent=seed % 2, fixed=seed % 5 == 0)
    every = Oracle(system).hierarchies()
    adult = [ranks for ranks in every if len(set(ranks)) == 4][seed % 3]
    initial = every[:: len(every) // 4]
    arguments = learner, [jaxot.Hierarchy(system.constraints, each) for each in initial]
    target = jaxot.Hierarchy(system.constraints, adult)
    return (system, *arguments, target), History(system, adult, initial, learner, judge)


@pytest.mark.parametrize(("seed", "learner", "judge"), CONDITIONS)
def test_every_figure_agrees_with_brute_force(seed, learner, judge):
    arguments, history = seeded(seed, learner, judge)
    (found,) = jaxot.stages(*arguments, judge=judge, steps=6, top=100)
    close = {"abs": 1e-10}
    pairs, matrix, start = history.joined(lambda *_: None)
    right = np.array([history.right[state] for state, _ in pairs])
    curves = [start @ np.linalg.matrix_power(matrix, k) @ right for k in range(7)]
    assert found.right == pytest.approx(np.transpose(curves), **close)
    assert found.limit == pytest.approx(start @ long_run(matrix) @ right, **close)

    orders, inputs = history.orders(), range(len(found.inputs))
    assert dict(found.orders.likeliest) == pytest.approx(orders, **close)
    for i, j in itertools.product(inputs, repeat=2):
        places = (
            [next((k for k, step in enumerate(o) if x in step), 99) for x in (i, j)] for o in orders
        )
        expected = sum(p for (a, b), p in zip(places, orders.values(), strict=True) if a < b)
        assert found.before[i, j] == pytest.approx(expected, **close)
    assert found.lost == pytest.approx(list(map(history.lost, inputs)), **close)
    visited = {stage: history.visited(stage) for stage in set(history.stage.values())}
    assert {s.mastered: s.visited for s in found.stages} == pytest.approx(visited, **close)
    for stage in found.stages:
        following = {
            found.stages[k].mastered: p * stage.visited for k, p in stage.following.items()
        }
        expected, duration = history.first_stay(stage.mastered)
        assert (following, stage.duration) == (
            pytest.approx(expected),
            duration and pytest.approx(duration),
        )
    for stages, p in found.sequences.likeliest[:4]:
        if stages[-1] >= 0:
            assert p == pytest.approx(history.follows([found.stages[k].mastered for k in stages]))

    is_sink = matrix.diagonal() == 1
    assert found.halting == pytest.approx(start @ long_run(matrix) @ is_sink, **close)
    if found.halting:
        halts = long_run(matrix) @ is_sink
        moves = (matrix - np.diag(matrix.diagonal())) @ halts
        masses = list(itertools.accumulate([start, *[matrix] * 3000], np.matmul))
        assert found.updates.mean == pytest.approx(sum(masses) @ moves / found.halting)
        halted = np.array(masses) @ is_sink / found.halting + 1e-12
        assert found.quantiles == {q: np.argmax(halted >= q) for q in (0.5, 0.9, 0.99)}


def test_the_seeded_systems_have_cycles_and_lose_forms():
    found = [jaxot.stages(*seeded(*each)[0], judge=each[2], steps=0)[0] for each in CONDITIONS]
    assert any(each.halting < 0.99 for each in found)
    assert any(each.updates.mean and each.updates.most is None for each in found)
    assert any(-1 in route.labels for each in found for route in each.sequences.likeliest)
    assert sum(each.lost.max() > 0.01 for each in found) >= 3


def test_sampled_learners_give_the_same_report_within_their_margin(load):
    arguments = load("sim2"), "variationist-rip-cd", "bistratal", "english"
    (truth,), (found,) = (
        jaxot.stages(*arguments, steps=300),
        jaxot.stages(*arguments, steps=300, learners=6000),
    )
    close = {"abs": found.sampling.margin}
    for name in ("right", "before", "mastered", "lost", "halting"):
        assert getattr(found, name) == pytest.approx(getattr(truth, name), **close)
    assert found.first == pytest.approx(truth.first, rel=0.1, nan_ok=True)
    assert found.updates.mean == pytest.approx(truth.updates.mean, rel=0.03)
    assert found.quantiles[0.5] == pytest.approx(truth.quantiles[0.5], abs=1)
    assert found.orders.likeliest[0] == (
        truth.orders.likeliest[0].labels,
        pytest.approx(truth.orders.likeliest[0].probability, **close),
    )
    by_inputs = {stage.mastered: stage for stage in found.stages}
    for stage in (each for each in truth.stages if each.visited > 0.2):
        own = by_inputs[stage.mastered]
        assert own[1:4] == pytest.approx(stage[1:4], **close)
        assert (own.duration or 0) == pytest.approx(stage.duration or 0, rel=0.1)
    assert "SAMPLED" in str(found)
    assert (found.error, set(found.to_pandas().basis.str[:7])) == (None, {"sampled"})


def test_a_gla_acquires_frequent_syllables_first_and_is_judged_with_noise_too(dutch):
    (found,) = jaxot.stages(dutch, "gla", "bistratal", "data", learners=200, steps=1000)
    (ends,) = jaxot.sample(dutch, "gla", "bistratal", "data", learners=200, steps=1000)
    assert min(found.before[CVC, V], found.before[V, CCV], found.before[VC, CCVCC]) > 0.8
    # `sample` runs the same learners.
    assert found.stages[-1].final == ends.success.functional.estimate
    assert found.right_with_noise[CCV, 100] != found.right[CCV, 100]
    assert found.halting is None
    assert "with noise" in str(found)


PRAAT = """random_initializeWithSeedUnsafelyButPredictably: 1
grammar = Read from file: "dutch.OTGrammar"
data = Read from file: "dutch.PairDistribution"
for learner to 1000
    selectObject: grammar
    Set ranking: 5, 100, 100
    order# = shuffle# ({101, 102, 103, 104})
    for c to 4
        Set ranking: c, order# [c], order# [c]
    endfor
    repeat
        plusObject: data
        Learn: 0, "EDCD", 1, 1, 1, 1, 0, "yes", 1
        selectObject: grammar
        above = 0
        for c to 4
            value = Get ranking value: c
            above += (value > 100) * 2 ^ (c - 1)
        endfor
        appendInfo: above, " "
    until above = 0
    appendInfoLine: ""
endfor
"""


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
def test_real_praat_acquires_the_dutch_syllables_in_the_same_order(dutch, tmp_path):
    """A syllable is mastered once Faith is above every constraint that it violates."""
    jaxot.save(dutch, tmp_path / "dutch.OTGrammar")
    (tmp_path / "run.praat").write_text(PRAAT)
    done = subprocess.run(
        ["praat", "--run", tmp_path / "run.praat"], capture_output=True, text=True
    )
    violated = dutch.marks[dutch.frequencies > 0, :4] @ (1, 2, 4, 8)
    courses = [np.array([15, *map(int, line.split())]) for line in done.stdout.splitlines()]
    first = np.array([np.argmax(course[:, None] & violated == 0, axis=0) for course in courses])
    (found,) = jaxot.stages(dutch, "edcd", "m-over-f", "data")
    assert len(courses) == 1000, done.stderr
    before = (first[:, :, None] < first[:, None]).mean(axis=0)
    assert (
        abs(before - found.before) <= 4 * np.sqrt(found.before * (1 - found.before) / 1000) + 1e-9
    ).all()
    assert first.mean(axis=0) == pytest.approx(found.first, rel=0.12)
    assert np.median(first.max(axis=1)) == pytest.approx(found.quantiles[0.5], abs=3)


def test_a_tolerance_bounds_every_probability_and_many_inputs_share_rows(load):
    system = load("stress:2-4")
    target = "L592"
    (whole,), (part,) = (
        jaxot.stages(system, targets=target, steps=20, tolerance=t) for t in (None, 0.02)
    )
    assert (whole.exact, part.exact, part.states < whole.states) == (True, False, True)
    assert 1e-6 < part.error <= 0.02
    for name in ("right", "limit", "before", "mastered", "lost", "halting"):
        assert getattr(part, name) == pytest.approx(getattr(whole, name), abs=part.error)
    assert len(whole.groups) > 12 == len(whole.blocks()[1].rows)
    assert "likeliest states were followed" in " ".join(str(part).split())


def test_learners_that_are_not_followed_are_no_linguistic_event(dutch):
    (part,) = jaxot.stages(dutch, "edcd", "m-over-f", "data", tolerance=0.3, top=20)
    assert (part.error > 0.1, part.lost.max()) == (True, 0)
    assert {sum(map(len, route.labels)) for route in part.orders.likeliest} == {9}
    assert "LOWER BOUNDS" in str(part).splitlines()[0]
    assert "LOWER BOUNDS" in part.diagram().caption
    assert "always mastered together" not in str(part)


def test_no_learner_is_said_to_stay_in_a_stage_that_all_leave(dutch):
    noisy = jaxot.stages(dutch, jaxot.EDCD(noisy_input=0.05), "bistratal", "data")
    assert noisy[0].stages[-1].final > 0.5
    assert "trap" not in {node.kind for node in noisy.diagram().nodes}
    assert "leave by arrows not drawn" in noisy.diagram(3).dot()


@pytest.mark.parametrize("learner", ["edcd", "gla"])
def test_each_initial_state_has_its_own_path_and_a_checkpoint_keeps_all(
    dutch, tmp_path, monkeypatch, learner
):
    starts = ["bistratal", "Onset >> Faith >> {NoCoda, *ComplexOnset, *ComplexCoda}"]
    options = {"steps": 30, "per_initial": True, "checkpoint": tmp_path, "threshold": 0.5}
    found = jaxot.stages(dutch, learner, starts, "data", **options)
    first, second = (own[0] for own in found.per_initial)
    assert (first.first[CVC] > 0, second.first[CVC], second.reached[CVC]) == (True, 0, 0)
    if learner == "edcd":
        assert found[0].before == pytest.approx((first.before + second.before) / 2)
        # Only V, VC and VCC move the second: 1 - (1 - .1626)^k passes a half at k = 4.
        assert second.reached[V] == 4
    monkeypatch.setattr("jaxot.run.batches.Batches.run", None)
    again = jaxot.stages(dutch, learner, starts, "data", **options)
    assert (again.to_dict(), str(again), again.to_csv()) == (
        found.to_dict(),
        str(found),
        found.to_csv(),
    )
    with pytest.raises(jaxot.JaxotError, match="from a run with another"):
        jaxot.learn(dutch, "edcd", starts, "data", steps=30, checkpoint=tmp_path)


def test_stages_that_would_take_too_long_are_sampled_and_say_so(load, monkeypatch, caplog):
    def refuse(*_):
        raise exact.TooManyPassagesError("Too much.")

    monkeypatch.setattr(exact._History, "__init__", refuse)
    (found,) = jaxot.stages(load("sim1"), targets="english")
    assert (found.exact, found.sampling.learners) == (False, 1000)
    assert "Sampling learners for english" in caplog.text


def test_quantiles_of_a_rare_word_are_those_of_a_geometric_wait():
    tableaux = [
        ("a", [jaxot.Candidate("a", [0, 0])], 1 - 1e-7),
        ("b", [jaxot.Candidate("b", [0, 1]), jaxot.Candidate("c", [1, 0])], 1e-7),
    ]
    (found,) = jaxot.stages(jaxot.System(["A", "B"], tableaux), "edcd", "B >> A", "A >> B")
    assert found.quantiles == {q: np.ceil(np.log1p(-q) / np.log1p(-1e-7)) for q in (0.5, 0.9, 0.99)}
    assert found.quantiles[0.5] > halting._STEPS_BEFORE_SQUARING
    assert (found.first[1], found.is_flat) == (pytest.approx(1e7), False)


def test_inputs_without_a_form_keep_their_place_and_conflicts_come_first(cli, file):
    path = file(",,,A,B\nx,x1,,1,\n,x2,,,1\ny,y1,1,1,\n,y2,,,1\nz,z1,1,,1\n,z2,,1,\n", "x.csv")
    content = json.loads(cli("stages", path, "--target=data", "--json")[1])
    (result,) = content["results"]
    assert (content["inputs"], result["right"][0], result["before"][1][0]) == (
        list("xyz"),
        None,
        None,
    )
    assert sorted(stage["mastered"] for stage in result["stages"]) == [[], [1], [2]]
    assert (result["halting"], result["updates"]["mean"], result["quantiles"]["0.5"]) == (
        0,
        None,
        None,
    )
    assert [stage["duration"] for stage in result["stages"][1:]] == pytest.approx([2, 2])
    assert cli("stages", path, "--target=data")[1].split("\n\n")[1].startswith("No ranking gives")


def test_forms_heard_without_their_inputs_are_right_from_any_input_that_may_have_them(load):
    system = load("sim1")
    english = jaxot.typology(system)["english"]
    counts = zip(english.rows, english.frequencies, strict=True)
    heard = jaxot.Target.observed("heard", system, counts, jaxot.Evidence.OVERT)
    by_form, by_pair = jaxot.stages(system, initial="m-over-f", targets=[heard, english], steps=9)
    assert (by_form.right >= by_pair.right - 1e-12).all()
    assert (by_form.right > by_pair.right + 0.1).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--plot=x.png"], "exactly one target"),
        (["--learner=gla", "--tolerance=0.01"], "these are sampled"),
        (["--learners=0"], "number of learners"),
        (["--top=0"], "from 1 to 100"),
    ],
)
def test_a_slip_is_refused(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli("stages", "sim1", *arguments)
    assert (status, message in err) == (2, True)
