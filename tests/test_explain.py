import json

import pytest
from oracle import Oracle, long_run, random_system

import jaxot
from jaxot import Candidate, Evidence, System, Tableau, Target


def test_variationist_english_gets_the_story_of_section_5_2_3(cli):
    options = ["--target", "english", "--learner", "variationist-rip-cd", "--initial", "m-over-f"]
    found = json.loads(cli("explain", "sim2", *options, "--json")[1])
    (failure,) = found["failures"]
    assert (failure["domination"], failure["never_demoted"]) == ("*Vnas >> IdV(nas)", "IdV(nas)")
    assert failure["probability"] == pytest.approx(2 / 3)
    assert "pæ̃g" in failure["overgenerated"]
    assert failure["undergenerated"] == []
    assert {"kind": "never-demoted", "culprits": ["IdV(nas)"]}.items() <= found["hazards"][
        0
    ].items()
    assert "needs *Vnas >> IdV(nas)" in " ".join(cli("explain", "sim2", *options)[1].split())


@pytest.mark.parametrize("criterion", ["functional", "extensional", "superset"])
@pytest.mark.parametrize("seed", [0, 1, 12, 13, 39, 43])
def test_failures_add_up_and_their_paths_are_real(seed, criterion):
    system = random_system(seed, silent=seed % 3 == 1, fixed=seed % 4 == 3)
    slow, learner = Oracle(system), ["rip-cd", "variationist-rip-cd"][seed % 2]
    judge, start = ["refined", "pooled"][seed % 3 == 0], slow.repaired((0, 0, 0, 0))
    for language in jaxot.typology(system):
        found = jaxot.explain(system, language, learner, criterion=criterion, judge=judge, top=99)
        adult = language.example.ranks
        moves = slow.chain(slow.tokens(slow.language(adult)), [start], learner)
        final = long_run(moves, {start: 1})[0]
        failing = sum(p * (1 - slow.success(s, adult, judge)[criterion]) for s, p in final.items())
        assert sum(each.probability for each in found.failures) == pytest.approx(float(failing))
        for failure in found.failures:
            state = failure.start.ranks
            for move in failure.path:
                assert move.probability == pytest.approx(float(moves[state][move.after.ranks]))
                state = move.after.ranks
            assert final[state] > 0
            assert slow.success(state, adult, judge)[criterion] < 1
            if failure.domination and "some constraint" not in failure.domination:
                over, under = failure.domination.split(" >> ")
                over = over.strip("()").split(" or ")
                assert any(language.example.dominates(name, under) for name in over)
                end = jaxot.Hierarchy(system.constraints, state)
                assert not any(end.dominates(name, under) for name in over)


def test_the_misparse_of_figures_6_and_7_is_pointed_out():
    tableaux = [
        Tableau("a", [Candidate("x", [2]), Candidate("y", [3])]),
        Tableau("b", [Candidate("x", [1]), Candidate("y", [0])]),
    ]
    hazards = {each.kind: each for each in jaxot.explain(System(["C1"], tableaux), "L1").hazards}
    assert hazards["wrong-parse"].culprits == ("x",)
    assert "/b/ → [x]" in hazards["wrong-parse"].message


def two_choices(*frequencies, **options):
    pairs = zip("ab", frequencies, strict=True)
    rows = {
        i: [Candidate(f"{i}1", [0, 1], None, x), Candidate(f"{i}2", [1, 0], None, y)]
        for i, (x, y) in pairs
    }
    return System(["A", "B"], [Tableau(*pair) for pair in rows.items()], **options)


def test_inconsistent_data_is_unavailable_rather_than_zero_and_its_conflict_is_named():
    system = two_choices((1, 0), (0, 3))
    (result,) = jaxot.learn(system, targets="data")
    assert result.unavailable["functional"] == "no ranking gives these data"
    assert (result.halting, result.cycling, result.tokens_to_halt) == (0, 1, None)
    chain = jaxot.Chain(system, "data")
    expected = {system.hierarchy("A >> B"): 1 / 4, system.hierarchy("B >> A"): 3 / 4}
    assert chain.destinations() == pytest.approx(expected)
    found = jaxot.explain(system, "data")
    assert found.success is None
    assert found.hazards[-1].culprits == ("/a/ → [a1] over [a2]", "/b/ → [b2] over [b1]")


def test_an_unobserved_input_counts_towards_the_extension_unless_it_has_no_weight():
    system = two_choices((1, 0), (0, 0))
    (result,) = jaxot.learn(system, targets="data")
    assert (result.limit.functional, result.limit.superset) == (1, 1)
    assert "/b/ can only yield" in result.unavailable["extensional"]
    assert "--input-weight 'b=0'" in str(result)
    silent = system.replace(tableaux=[system.tableaux[0], system.tableaux[1]._replace(weight=0)])
    assert jaxot.learn(silent, targets="data")[0].limit.extensional == 1
    overt = Target.observed("heard", system, [(0, 1)], Evidence.OVERT)
    (result,) = jaxot.learn(system, targets=overt)
    assert dict(result.limit) == {"superset": 1}
    with pytest.raises(jaxot.JaxotError, match="Use a RIP learner"):
        jaxot.learn(system, "edcd", targets=overt)


def test_a_known_input_confines_the_parse():
    tableaux = [
        Tableau("a", [Candidate("x", [1, 0]), Candidate("y", [0, 1])]),
        Tableau("b", [Candidate("x", [0, 0])]),
    ]
    system = System(["A", "B"], tableaux)
    for evidence, learned in [(Evidence.INPUT_AND_OVERT, 1), (Evidence.PAIRS, 0)]:
        target = Target.observed("t", system, [(0, 1)], evidence)
        assert jaxot.learn(system, initial="A >> B", targets=target)[0].limit.functional == learned
