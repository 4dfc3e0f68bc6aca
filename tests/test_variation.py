"""Output frequencies of partial orders, of varying adults and of learners, against brute force."""

import itertools
import json

import numpy as np
import pytest
from oracle import Oracle, long_run, random_system

import jaxot

VARYING = ",,,A,B,C\nx,x1,2,1,,\n,x2,1,,1,1\ny,y1,,1,,\n,y2,,,,1\n"


def shares(oracle, rankings):
    return [
        [
            np.mean([(row in (won := oracle.best(r, rivals))) / len(won) for r in rankings])
            for row in rivals
        ]
        for rivals in map(oracle.rivals.__getitem__, oracle.weights)
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "chains", [["{C0, C3} >> {C1, C2, C4}"], ["C0 >> C1"], ["C0 >> {C1, C4}", "C3 >> C1 >> C2"]]
)
def test_predictions_are_the_shares_of_the_total_rankings(seed, chains):
    system = random_system(seed, constraints=5, silent=seed == 1)
    system = system.replace(fixed=[("C3", "C4")]) if seed == 2 else system
    pairs = [
        (int(a[-1]), int(b[-1]))
        for chain in chains
        for upper, lower in itertools.pairwise(
            s.strip("{}").split(", ") for s in chain.split(" >> ")
        )
        for a, b in itertools.product(upper, lower)
    ]
    oracle = Oracle(system)
    every = filter(oracle.legal, itertools.permutations(range(5)))
    rankings = [ranks for ranks in every if all(ranks[a] < ranks[b] for a, b in pairs)]
    found = jaxot.predict(system, chains)
    assert found.rankings == len(rankings)
    for own, expected in zip(found.probabilities, shares(oracle, rankings), strict=True):
        assert own == pytest.approx(expected)


def test_fixed_rankings_add_no_other_domination(file):
    system = jaxot.load(file(VARYING, "v.csv"), fixed="A >> B", faithfulness="B")
    for hierarchy in ("monostratal", "{A, B, C}"):
        found = jaxot.predict(system, hierarchy)
        assert (found.rankings, found.probabilities[0]) == (3, pytest.approx([1 / 3, 2 / 3]))
    assert jaxot.predict(system, "bistratal").rankings == 2
    assert jaxot.predict(system, "L1").rankings == 1
    with pytest.raises(jaxot.JaxotError, match="is a set of hierarchies"):
        jaxot.predict(system, "total")


def test_predictions_stand_beside_the_observed_frequencies(cli, file):
    path = file(VARYING, "v.csv")
    found = json.loads(cli("predict", path, "--hierarchy={A, B, C}", "--json")[1])
    assert np.array(found["probabilities"]) == pytest.approx(np.array([[2, 1], [1.5, 1.5]]) / 3)
    assert (found["match"], found["forms"][2]["observed"]) == (pytest.approx(1), None)
    out = " ".join(cli("predict", path, "--hierarchy=A >> B")[1].split())
    assert "x x1 0.3333 0.6667" in out
    assert "leaves C free to go anywhere. The match with data is 0.6667" in out
    assert "cycle" in cli("predict", path, "--hierarchy=A >> B", "--hierarchy=B >> A")[2]


@pytest.mark.parametrize(
    ("seed", "learner"), [(0, "edcd"), (3, "variationist-rip-cd"), (6, "rip-cd")]
)
def test_a_learner_of_a_varying_adult_has_the_oracles_long_run_frequencies(seed, learner, tmp_path):
    system, adult = random_system(seed, inputs=3), "{C0, C1, C2} >> C3"
    oracle = Oracle(system)
    spoken = shares(oracle, oracle.refinements((0, 0, 0, 1)))
    total = sum(oracle.weights.values())
    weights = [float(weight / total) for weight in oracle.weights.values()]
    tokens = {
        (i, k): weights[i] * p for i, own in enumerate(spoken) for k, p in enumerate(own) if p
    }
    final = long_run(oracle.chain(tokens, [(0,) * 4], learner), {(0,) * 4: 1})[0]
    said = {state: np.concatenate(shares(oracle, oracle.refinements(state))) for state in final}
    mean, by_row = sum(p * said[s] for s, p in final.items()), np.take(weights, system.input_of)

    def match(own):
        return by_row @ np.minimum(own, np.concatenate(spoken))

    for _ in range(2):
        (result,) = jaxot.learn(system, learner, targets=adult, checkpoint=tmp_path)
        assert result.frequencies.shares == pytest.approx(mean)
        assert result.frequencies.match == pytest.approx(match(mean))
        assert result.frequencies.match_of_one == pytest.approx(
            sum(p * match(said[s]) for s, p in final.items())
        )
    assert "what learners say in the long run" in str(result)
