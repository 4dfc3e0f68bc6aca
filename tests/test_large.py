"""The stress system, bounds, checkpoints and clusters. Check values are from a separate program."""

import json
import math
import shutil

import numpy as np
import pytest
from conftest import ROOT
from oracle import random_system

import jaxot
from jaxot.questions.learning import solving
from jaxot.tables import steps

SMALL = ["learn", "stress:2-3", "--sample", 10, "--json", "--steps", 5]


def probabilities(result):
    scores = (np.ravel([*each.values()]) for each in (result.limit, result.halted, result.curve))
    return np.r_[result.halting, result.cycling, *scores]


def same_results(first, second):
    first, second = (json.loads(each)["results"] for each in (first, second))
    assert [(r["target"], r["states"]) for r in first] == [
        (r["target"], r["states"]) for r in second
    ]
    for a, b in zip(first, second, strict=True):
        assert a["limit"] == pytest.approx(b["limit"], abs=1e-10)
        assert a["curve"]["superset"] == pytest.approx(b["curve"]["superset"], abs=1e-12)


def test_the_stress_system_has_its_candidates_forms_and_languages(load):
    system = load("stress")
    assert (len(system.inputs), len(system.labels), len(system.parses)) == (62, 15_344, 3_824)
    typology = jaxot.typology(system)
    assert (len(typology), sum(each.rankings for each in typology)) == (4013, 479_001_600)
    row = system.labels.index("[L H2 H L1 L] \\-> /(L H2) H (L1) L/")
    assert system.marks[row].tolist() == [1, 2, 0, 2, 1, 0, 1, 3, 1, 3, 4, 0]


def test_word_lengths_are_a_parameter():
    assert jaxot.load("stress:2-2+4-4").inputs == ("|L L|", "|L H|", "|H L|", "|H H|", "|L L L L|")


@pytest.fixture(scope="module")
def exact(load):
    system = load("stress")
    return jaxot.learn(system, targets=jaxot.typology(system).sample(4, seed=1), steps=20)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5])
def test_intervals_hold_the_exact_values_within_the_tolerance(exact, tolerance):
    targets = [result.target for result in exact]
    bounded = jaxot.learn(exact.system, targets=targets, steps=20, tolerance=tolerance)
    assert any(result.cycling > 0.01 for result in exact)
    assert sum(r.states for r in bounded) < sum(r.states for r in exact)
    for whole, part in zip(exact, bounded, strict=True):
        assert np.abs(probabilities(whole) - probabilities(part)).max() <= part.error + whole.error
        assert part.error <= tolerance


@pytest.mark.parametrize("seed", range(12))
def test_intervals_hold_on_random_systems_with_cycles(seed):
    system, learner = random_system(seed, 7, 6, 6), ["rip-cd", "variationist-rip-cd"][seed % 2]
    options = {"initial": ["monostratal", "bistratal"], "per_initial": True, "steps": 9}
    for whole in jaxot.learn(system, learner, targets=jaxot.typology(system).sample(3), **options):
        (part,) = jaxot.learn(system, learner, targets=whole.target, tolerance=0.02, **options)
        assert np.abs(probabilities(whole) - probabilities(part)).max() <= part.error + whole.error
        assert part.error <= 0.02
        gap = whole.per_initial.limit.superset - part.per_initial.limit.superset
        assert np.abs(gap).max() <= part.per_initial.error + whole.per_initial.error


def test_a_chain_over_the_budget_gets_intervals_and_says_so(exact, caplog):
    whole = max(exact, key=lambda result: result.states)
    results = jaxot.learn(exact.system, targets=whole.target, steps=20, max_memory="12MB")
    (part,) = results
    assert (part.exact, part.tokens_to_halt) == (False, None)
    assert np.abs(probabilities(whole) - probabilities(part)).max() <= part.error + whole.error
    assert "An exact answer was not reached" in caplog.text
    assert f"{part.states:,}+" in str(results)
    assert "[0." in str(results)


def test_sharing_the_tokens_out_among_graphs_changes_nothing(load, monkeypatch):
    options = {"learner": "variationist-rip-cd", "initial": "m-over-f"}
    expected = jaxot.learn(load("sim1"), **options)
    monkeypatch.setattr(steps, "MAX_JOINT_BYTES", 2000)
    for a, b in zip(expected, jaxot.learn(load("sim1"), **options), strict=True):
        assert (a.states, probabilities(a)) == (
            b.states,
            pytest.approx(probabilities(b), abs=1e-13),
        )


def test_eighty_constraints_with_marks_in_the_thousands():
    """Half prefer each candidate, so half of all rankings do; pooled, the totals decide."""
    marks = np.zeros((2, 80), int)
    marks[0, :40], marks[1, 40:] = 5000, 5001
    rows = [jaxot.Candidate(label, row) for label, row in zip("ab", marks, strict=True)]
    system = jaxot.System([f"C{c}" for c in range(80)], [jaxot.Tableau("i", rows)])
    assert [each.rankings for each in jaxot.typology(system)] == [math.factorial(80) // 2] * 2
    assert [r.limit.functional for r in jaxot.learn(system)] == pytest.approx([0.5, 1])
    assert [r.limit.functional for r in jaxot.learn(system, "variationist-edcd")] == pytest.approx(
        [1, 1]
    )


def test_a_typology_too_large_to_list_is_refused_with_the_way_out():
    marks = np.eye(60, dtype=int)
    tableaux = [
        (f"i{i}", [jaxot.Candidate(f"c{k}", marks[k]) for k in (i, 59 - i)]) for i in range(30)
    ]
    with pytest.raises(jaxot.TooLargeError, match=r"too large to list.* --target"):
        jaxot.typology(jaxot.System([f"C{c}" for c in range(60)], tableaux))


def test_a_checkpoint_resumes_with_the_same_results_and_refuses_other_runs(
    cli, tmp_path, monkeypatch
):
    command = [*SMALL, "--per-initial", "--checkpoint", tmp_path]
    first = cli(*command)[1]
    for path in sorted(tmp_path.glob("[0-9a-f]*.json"))[:3]:
        path.unlink()
    solved, solve = [], solving.Job.solve
    monkeypatch.setattr(solving.Job, "solve", lambda *call: solved.extend(call[2]) or solve(*call))
    again = cli(*command)[1]
    same_results(first, again)
    assert len(solved) == 3
    assert cli(*command)[1] == again
    for change, culprit in (
        (["--judge", "pooled"], "judge"),
        (["--faithfulness", "WSP"], "system"),
    ):
        status, _, err = cli(*command, *change)
        assert (status, f"another {culprit}" in err) == (2, True)


def test_a_checkpoint_of_format_version_1_resumes(load, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/data/checkpoint-1", tmp_path / "run")
    monkeypatch.delattr(solving.Job, "_results")
    options = {"steps": 2, "checkpoint": tmp_path / "run"}
    (result,) = jaxot.learn(load("sim1"), initial="bistratal", targets="mandar", **options)
    assert result.limit.superset == pytest.approx(2 / 3)


def test_helper_processes_and_several_devices_give_the_same(python, cli):
    options = ["learn", "stress", "--sample", 8, "--seed", 1, "--tolerance", 0.1, "--json"]
    helped = python("-m", "jaxot", *options)
    assert helped.returncode == 0, helped.stderr
    same_results(helped.stdout, cli(*options)[1])
    several = python(
        "-m", "jaxot", "learn", "stress:2-3", "--steps", 5, "--json", JAX_NUM_CPU_DEVICES="3"
    )
    same_results(several.stdout, cli("learn", "stress:2-3", "--steps", 5, "--json")[1])


def test_the_stress_experiment_accounts_for_every_learner(python, tmp_path):
    options = [
        "--system",
        "stress:2-3",
        "--sample",
        3,
        "--steps",
        5,
        "--no-plots",
        "--out",
        tmp_path,
    ]
    run = python(ROOT / "experiments/stress.py", *options)
    assert run.returncode == 0, run.stderr
    rows = np.loadtxt(tmp_path / "averages.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5))
    assert rows.sum(axis=1) == pytest.approx(np.ones(12), abs=4e-3)
