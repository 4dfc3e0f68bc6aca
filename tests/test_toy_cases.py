"""The worked examples of Tauberer (2008), and the four-state chain of his talk."""

import numpy as np
import pytest
from conftest import workspace
from scipy import sparse

import jaxot
from jaxot import Candidate, System, Tableau
from jaxot.markov.limit import Limits
from jaxot.markov.powers import power

ORAL, NASAL = "pænt", "pæ̃nt"


def test_figures_1_to_4_take_one_demotion():
    system = System.generate(
        [ORAL, NASAL],
        lambda base: [ORAL, NASAL],
        {
            "*VoralN": lambda base, out: out == ORAL,
            "*Vnas": lambda base, out: out == NASAL,
            "Ident": lambda base, out: base != out,
        },
    )
    chain = jaxot.Chain(system, "*VoralN >> *Vnas >> Ident", initial="*Vnas >> Ident >> *VoralN")
    assert chain.target.outputs == [[NASAL], [NASAL]]  # Figure 1
    assert chain.success.interpretive[0] == 1  # Figure 2
    assert chain.success.superset[0] == 0  # Figure 3
    assert chain.destinations() == {system.hierarchy("Ident >> {*VoralN, *Vnas}"): 1}  # Figure 4
    assert chain.per_initial().tokens_to_halt[0] == 1


def test_figures_6_and_7_misparse_under_the_adults_own_grammar():
    tableaux = [
        Tableau("a", [Candidate("x", [2]), Candidate("y", [3])]),
        Tableau("b", [Candidate("x", [1]), Candidate("y", [0])]),
    ]
    (result,) = jaxot.learn(System(["C1"], tableaux))
    assert result.target.outputs == [["x"], ["y"]]
    assert result.limit.functional == 1
    with pytest.raises(jaxot.JaxotError, match="no total ranking meets it"):
        result.limit["interpretive"]


def test_figure_8_has_three_mappings_and_no_start_that_learns_them_all():
    forms = ["xx", "xy", "yx", "yy"]
    constraints = {
        "Id[I]": lambda base, out: base[0] != out[0],
        "Id[F]": lambda base, out: base[1] != out[1],
        "OCP": lambda base, out: out[0] == out[1],
    }
    system = System.generate(forms, lambda base: forms, constraints)
    typology = jaxot.typology(system)
    mappings = {" ".join(form for (form,) in each.outputs): each.rankings for each in typology}
    assert mappings == {"xx xy yx yy": 2, "xy xy yx yx": 2, "yx xy yx xy": 2}
    assert len({each.extension for each in typology}) == 2
    results = jaxot.learn(system, initial="stratified", per_initial=True)
    assert np.min([r.per_initial.limit.functional for r in results], axis=0).max() < 0.9
    assert np.min(
        [r.per_initial.limit.extensional for r in results], axis=0
    ).max() == pytest.approx(1)


def test_the_talks_four_state_chain_always_ends_in_d():
    dense = np.array([[0, 12, 0, 0], [0, 3, 3, 6], [4, 4, 0, 4], [0, 0, 0, 12]]) / 12
    matrix = sparse.csr_array(dense)
    limits = Limits(workspace(), matrix)
    long_run = limits.of_states(np.eye(4)[:, 3:])
    assert long_run.limit[:, 0] == pytest.approx(1)
    # By hand: a = 1 + b, b = 1 + b/4 + c/4, c = 1 + a/3 + b/3.
    assert long_run.steps_to_halt == pytest.approx(np.array([23, 16, 20, 0]) / 7)
    assert limits.hitting(np.arange(4) == 2) == pytest.approx([1 / 3, 1 / 3, 1, 0])
    assert power(workspace(), matrix, 2)[0] == pytest.approx([0, 1 / 4, 1 / 4, 1 / 2])
