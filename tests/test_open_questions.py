"""The syllable system, faulty evidence, and the experiments on the thesis's open questions."""

import csv

import numpy as np
import pytest
from conftest import ROOT
from oracle import Oracle, random_system

import jaxot


@pytest.mark.parametrize(
    ("base", "label", "marks"),
    [
        ("VC", "VC", [1, 1, 0, 0, 0, 0]),
        ("VC", "V (1 deleted)", [1, 0, 1, 0, 0, 0]),
        ("VC", "CV (1 reversed)", [0, 0, 0, 0, 0, 1]),
        ("VC", "CVCV (1 C inserted, 1 V inserted)", [0, 0, 0, 1, 1, 0]),
        ("VVC", "CVV (2 reversed)", [1, 0, 0, 0, 0, 2]),
        ("CCV", "CVC (1 reversed)", [0, 1, 0, 0, 0, 1]),
    ],
)
def test_the_syllable_systems_marks(load, base, label, marks):
    (tableau,) = (each for each in load("cv").tableaux if each.input == base)
    assert [row.marks for row in tableau.candidates if row.label == label] == [marks]


def test_epenthesis_misleads_a_learner_with_a_right_ranking():
    """[CV], half of all tokens, is from /C/. It is taken for /V/ while Dep-C is the lower."""
    system = jaxot.syllable_system(["C", "V"])
    misled = "Linearity >> Dep-V >> Dep-C >> Max >> NoCoda >> Onset"
    safe = "Linearity >> Dep-C >> Dep-V >> Max >> NoCoda >> Onset"
    chain = jaxot.Chain(system, misled, initial=[misled, safe])
    assert chain.target.outputs == [["CV (1 V inserted)"], ["V"]]
    assert chain.misparsing().faulty[[chain.index(misled), chain.index(safe)]].tolist() == [0.5, 0]


@pytest.mark.parametrize("seed", range(6))
def test_misparsing_agrees_with_the_oracle(seed):
    system = random_system(seed)
    slow, language = Oracle(system), jaxot.typology(system).sample(1, seed)[0]
    right = slow.language(language.example.ranks)
    rankings = [r for r in slow.refinements((0,) * 4) if slow.language(r) >= right]
    chain = jaxot.Chain(system, language, initial="stratified")
    expected = np.zeros((2, len(chain.states)))
    for state, ranks in enumerate(map(tuple, chain.states.ranks.tolist())):
        for token, p in slow.tokens(right).items():
            for parse in (parses := slow.best(ranks, slow.parses(token))):
                for own in (outputs := slow.best(ranks, slow.rivals[parse[0]])):
                    share = float(p) / len(parses) / len(outputs) * (parse not in right)
                    is_barred = all(parse not in slow.best(r, (parse, own)) for r in rankings)
                    moves = slow.demote(ranks, parse, own) != ranks
                    expected[:, state] += share, share * is_barred * moves
    assert np.array(chain.misparsing()) == pytest.approx(expected)


def test_the_scaling_experiment_starts_from_the_thesis(python, tmp_path):
    run = python(ROOT / "experiments/scaling.py", "--contrasts=1", "--sample=16", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    with (tmp_path / "success.csv").open(encoding="utf-8-sig") as file:
        rows = {tuple(row[:4]): row for row in csv.reader(file)}
    # Figure 13: 5 of the 16 languages are learnable from bistratal.
    assert float(rows["sim1", "rip-cd", "bistratal", "extensional"][6]) == pytest.approx(5 / 16)
    # A contrast that nothing else interacts with is kept or lost in each language.
    with (tmp_path / "systems.csv").open(encoding="utf-8-sig") as file:
        assert [row[4] for row in csv.reader(file)][1:] == ["16", "54", "108"]
