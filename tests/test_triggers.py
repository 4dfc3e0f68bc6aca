"""The Triggering Learning Algorithm, against the reference values and dense matrices."""

import itertools
import json

import numpy as np
import pytest
from history_oracle import long_run

import jaxot


def test_gibson_and_wexlers_word_orders_have_the_reference_values(cli):
    space = jaxot.load_space("gibson-wexler")
    assert ([len(space.language(g)) for g in space.grammars], len(space.sentences)) == (
        [12, 18] * 4,
        72,
    )
    assert {"Adv S Aux V O1 O2", "S V"} <= set(space.language("L5"))
    assert {"O2 Aux S O1 V", "Adv V S O"} <= set(space.language("L8"))
    found = json.loads(cli("triggers", "gibson-wexler", "--json")[1])
    expected = dict.fromkeys(found["grammars"], (1,) * 8) | {
        "L3": [1, 1, 1, 1, 1 / 2, 0, 6 / 7, 0],
        "L5": [2 / 3, 0, 2 / 5, 0, 1, 1, 1, 1],
        "L7": [2 / 3, 0, 12 / 13, 0, 1, 1, 1, 1],
    }
    for result in found["results"]:
        assert result["from"] == pytest.approx(expected[result["target"]], abs=1e-12)
        assert result["limit"] == pytest.approx(np.mean(expected[result["target"]]))
        assert result["curve"][-1] == pytest.approx(result["limit"], abs=0.01)
    assert found["results"][4]["traps"] == [["L2"]]
    assert jaxot.triggers(space)["L5"].hopeless == ["L2", "L4"]


def test_a_population_of_l1_gains_verb_second(cli):
    options = "--population", "--start=L1", "--steps=128", "--generations=30", "--json"
    found = json.loads(cli("triggers", "gibson-wexler", *options)[1])
    assert found["shares"][30][1] == pytest.approx(0.8604, abs=5e-5)


def random_space(seed, parameters=4, sentences=9):
    """Some settings are missing, and two grammars have one language."""
    random = np.random.default_rng(seed)
    settings = [s for s in itertools.product((0, 1), repeat=parameters) if random.random() < 0.9]
    counts = random.integers(1, 5, (len(settings), sentences)) * (
        random.random((len(settings), sentences)) < 0.4
    )
    counts[:, 0], counts[-1] = 1, counts[0] * 2 + (np.arange(sentences) == 0)
    grammars = [
        (f"G{g}", own, {f"s{k}": n for k, n in enumerate(row.tolist()) if n})
        for g, (own, row) in enumerate(zip(settings, counts, strict=True))
    ]
    return (
        jaxot.ParameterSpace([f"P{k}" for k in range(parameters)], grammars),
        np.array(settings),
        counts,
    )


def dense_chain(settings, counts, heard, learner):
    size, has = len(settings), counts > 0
    distance = abs(settings[:, None] - settings).sum(axis=2)
    tries = (
        (distance == 1) / settings.shape[1] if learner.single_value else (distance > 0) / (size - 1)
    )
    matrix = sum(
        p * ~has[:, [s]] * tries * (has[:, s] if learner.greedy else 1) for s, p in enumerate(heard)
    )
    return matrix + np.diag(1 - matrix.sum(axis=1))


@pytest.mark.parametrize(
    ("parameters", "sentences", "single_value", "greedy"),
    [(4, 9, *flags) for flags in itertools.product((True, False), repeat=2)]
    + [(8, 40, True, True)],
)
def test_every_variant_agrees_with_dense_matrices(parameters, sentences, single_value, greedy):
    space, settings, counts = random_space(parameters, parameters, sentences)
    learner, shares = jaxot.TLA(single_value, greedy), counts / counts.sum(axis=1, keepdims=True)
    found = jaxot.triggers(space, learner, {"G1": 3, "G2": 1}, steps=5)
    start = np.pad([0, 0.75, 0.25], (0, len(counts) - 3))
    for target in range(0, len(counts), len(counts) // 7):
        matrix = dense_chain(settings, counts, shares[target], learner)
        succeeds, result = ((counts > 0) == (counts[target] > 0)).all(axis=1), found[target]
        assert result.by_start == pytest.approx(long_run(matrix) @ succeeds, abs=1e-10)
        assert result.limit == pytest.approx(start @ result.by_start)
        assert result.curve[5] == pytest.approx(
            start @ np.linalg.matrix_power(matrix, 5) @ succeeds
        )
        trapped = (long_run(matrix).diagonal() > 1e-9) & ~succeeds
        assert sorted(itertools.chain(*result.traps)) == sorted(np.array(space.grammars)[trapped])

    handed_on = jaxot.trigger_generations(space, learner, steps=4, generations=1, population=True)
    mixed = dense_chain(settings, counts, shares.mean(axis=0), learner)
    assert handed_on.shares[1] == pytest.approx(np.linalg.matrix_power(mixed, 4).mean(axis=0))
    of_first = np.linalg.matrix_power(dense_chain(settings, counts, shares[0], learner), 4)
    assert handed_on.outcomes[0] == pytest.approx(of_first.mean(axis=0))


def table(*rows):
    return "\n".join(rows) + "\n"


CLEAN = table(
    "grammar,head,V2,sentence",
    *["A,0,0,S V", "A,0,0,S O V", "B,1,0,S V", "B,1,0,S V O", "C,1,1,O V S", "C,1,1,S V O"],
)
LAYOUTS = {
    "tabs and a title": "Word orders\n\n" + CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "parameters named like counts": CLEAN.replace("head,V2", "weight,N"),
    "signs": CLEAN.replace(",0", ",-").replace(",1", ",+"),
    "words": CLEAN.replace("A,0", "A,last").replace(",1,0", ",first,0").replace(",1,1", ",first,1"),
    "names once": table(
        "Language;head;V2;Sentences",
        *["A;0;0;S V", ";;;S O V", "B;1;0;S V", ";;;S V O", "C;1;1;O V S", "C;;;S  V O"],
    ),
    "other order": table(
        "sentence,V2,name,head,gloss",
        *["S V,0,A,0,x", "S V,0,B,1,y", "S O V,0,A,0,", "S V O,0,B,1,", "O V S,1,C,1,"],
        "S V O,1,C,1,z",
    ),
    "no names": table(*(row.partition(",")[2] for row in CLEAN.splitlines())),
    "bits": table(
        "grammar,sentence",
        *["00,S V", "00,S O V", "10,S V", "10,S V O", "11,O V S", "11,S V O", "11,S V O"],
    ),
    "frequencies": table(
        "grammar,head,V2,sentence,count",
        *["A,0,0,S V,2", "A,0,0,S O V,1", "A,0,0,S O V,1", "B,1,0,S V,5", "B,1,0,S V O,5"],
        *["C,1,1,O V S,1/2", "C,1,1,S V O,0.5"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_as_people_type_it_gives_the_clean_result(file, layout):
    found = jaxot.triggers(jaxot.load_space(file(LAYOUTS[layout])), steps=1)
    # A neighbour gets there with half of the target's sentences, and one flip in two.
    assert [each.curve[1] for each in found] == pytest.approx(
        [(1 + 1 / 4) / 3, (1 + 1 / 2) / 3, (1 + 1 / 4) / 3]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("sentence", "item"), "--column HEADING=sentence"),
        (CLEAN.replace("A,0,0,S O", "A,0,1,S O"), 'line 3: "V2" differs from line 2'),
        (CLEAN.replace("C,1,1", "C,2,1"), '"head" has the values 0, 1 and 2'),
        (CLEAN.replace("B,1,0", "B,1,1"), '"B" and "C" have the same settings'),
        (CLEAN.replace("C,1,1", "C,1,"), 'line 6: "V2" has no value'),
        (CLEAN + "C,1,1,\n", 'line 8: "sentence" is empty'),
        (LAYOUTS["bits"].replace("00,", "0,"), "drops leading zeros"),
        (LAYOUTS["frequencies"].replace(",5", ",0"), "at least one sentence"),
        (CLEAN.replace("\n", ",1\n"), "is always 1, so it may be no parameter"),
        ("grammar,head,sentence\n", "no sentences follow"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(cli, file, content, message):
    status, _, err = cli("triggers", file(content))
    assert (status, message in err) == (2, True), err


def test_a_column_can_be_given_its_role(cli, file):
    path = file(CLEAN.replace("sentence", "item").replace("\n", ",7\n"))
    status, out, _ = cli("triggers", path, "--column=item=sentence", "--column=5=other", "--json")
    assert (status, json.loads(out)["parameters"]) == (0, ["head", "V2"])
