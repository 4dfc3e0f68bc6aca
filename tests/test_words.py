"""Derivatives by frequency, against finite differences of `learn` and closed forms."""

import numpy as np
import pytest
from conftest import CASES
from oracle import random_system

import jaxot
from jaxot.markov import gradients


def reweighted(target, word, change):
    inputs = np.unique(target.system.input_of[list(target.rows)], return_inverse=True)[1]
    shares = np.bincount(inputs, target.probabilities)
    counts = target.probabilities * np.where(inputs == word, 1 + change / shares[word], 1)
    return jaxot.Target.observed(
        f"{word}{change:+}", target.system, zip(target.rows, counts, strict=True)
    )


CONDITIONS = {
    "ties": (lambda: random_system(3), jaxot.RIPCD(), 1, "total"),
    "cycles": (lambda: random_system(2), jaxot.RIPCD(variationist=True), 5, "total"),
    "noise": (lambda: jaxot.load("sim1"), jaxot.EDCD(noisy_input=0.1), 12, "bistratal"),
    "resampling": (lambda: jaxot.load("sim1"), jaxot.RRIPCD(), 12, "m-over-f"),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_derivatives_agree_with_finite_differences(condition):
    make, learner, language, initial = CONDITIONS[condition]
    system = make()
    target, step = jaxot.typology(system)[language], 1e-5
    found = jaxot.words(system, target, learner, initial, steps=7)
    changed = [reweighted(target, w, h) for w in range(len(found.words)) for h in (step, -step)]
    results = jaxot.learn(system, learner, initial, changed, steps=7, criteria=["functional"])
    for effect, values in (
        (found.after_steps, [each.curve.functional[7] for each in results]),
        (found.limit, [each.limit.functional for each in results]),
    ):
        up, down = np.reshape(values, (-1, 2)).T
        assert effect.derivatives == pytest.approx((up - down) / (2 * step), abs=2e-6)
        assert effect.success == pytest.approx(np.mean(values), abs=1e-7)
    assert abs(found.after_steps.derivatives).max() > 1e-3
    assert condition in ("ties", "resampling") or abs(found.limit.derivatives).max() > 1e-3


def test_two_lessons_are_best_taught_equally_often_and_an_idle_word_never(monkeypatch):
    """Both must be heard within k tokens: 1 - (1 - a)^k - (1 - b)^k + (1 - a - b)^k."""
    monkeypatch.setattr(gradients, "_EDGES_PER_CALL", 4096)  # So that there are several stretches.
    row = jaxot.Candidate
    tableaux = [
        ("a", [row("a", [1, 0, 0], frequency=1), row("x", [0, 0, 1])]),
        ("b", [row("b", [0, 1, 0], frequency=3), row("y", [0, 0, 1])]),
        ("c", [row("c", [0, 0, 0], frequency=6)]),
    ]
    found = jaxot.words(
        jaxot.System(["A", "B", "F"], tableaux), "data", "edcd", "A >> B >> F", steps=10
    )
    assert found.after_steps.success == pytest.approx(1 - 0.9**10 - 0.7**10 + 0.6**10)
    assert found.best.shares == pytest.approx([0.5, 0.5, 0], abs=1e-4)
    assert (found.best.success, found.best.converged) == (pytest.approx(1 - 2 * 0.5**10), True)


def test_the_best_frequencies_teach_as_well_as_is_said():
    dutch = jaxot.load(CASES / "dutch.csv", faithfulness="Faith")
    found = jaxot.words(dutch, "data", "edcd", "m-over-f", steps=5)
    taught = jaxot.Target.observed(
        "best", dutch, zip(found.target.rows, found.best.shares, strict=True)
    )
    chain = jaxot.Chain(dutch, taught, "edcd", "m-over-f")
    whole = jaxot.Chain(dutch, "data", "edcd", "m-over-f")
    success = whole.success.functional[list(map(whole.index, chain.states))]
    assert chain.distribution(5) @ success == pytest.approx(found.best.success)
    assert found.best.success > 0.9 > 0.1 > found.after_steps.success


def test_data_that_no_ranking_gives_have_no_derivative(cli, file):
    path = file(",,,A,B\ny,y1,1,1,\n,y2,1,,1\n", "x.csv")
    status, _, err = cli("words", path)
    assert (status, "no ranking gives these data" in err) == (2, True)
