"""A saved result only ever answers its own question, and what older versions saved still opens."""

import json
import shutil

import jax.numpy as jnp
import numpy as np
import pytest
from conftest import CASES, ROOT

import jaxot
from jaxot.questions.learning import solving

DATA = ROOT / "tests/data"


@pytest.fixture
def solved(monkeypatch):
    """The names of the targets that are computed, rather than read."""
    names, solve = [], solving.Job.solve

    def noted(job, contests, targets):
        names.extend(target.name for target in targets)
        return solve(job, contests, targets)

    monkeypatch.setattr(solving.Job, "solve", noted)
    return names


def answers(folder):
    return sorted(set(folder.iterdir()) - {folder / "run.json"})


def test_a_checkpoint_resumes_with_the_same_results_and_refuses_other_runs(cli, tmp_path, solved):
    command = ["learn", "sim1", "--json", "--per-initial", "--checkpoint", tmp_path]
    first = cli(*command)[1]
    assert (cli(*command)[1], len(solved)) == (first, 16)
    for path in answers(tmp_path)[:3]:
        path.unlink()
    resumed = json.loads(cli(*command)[1])["results"]
    assert len(solved) == 16 + 3
    for a, b in zip(json.loads(first)["results"], resumed, strict=True):
        assert a["limit"] == pytest.approx(b["limit"], abs=1e-12)
    for change, culprit in (("--judge=pooled", "judge"), ("--input-weight=pæk=2", "system")):
        status, _, err = cli(*command, change)
        assert (status, f"another {culprit}" in err) == (2, True)


def test_without_its_run_file_a_checkpoint_answers_for_no_other_learner(load, tmp_path, solved):
    def extensional(learner):
        (result,) = jaxot.learn(load("sim2"), learner, targets="english", checkpoint=tmp_path)
        (tmp_path / "run.json").unlink()
        return round(result.limit.extensional, 4)

    assert list(map(extensional, ["edcd", "rip-cd", "edcd"])) == [0.2965, 0.0208, 0.2965]
    assert len(solved) == 2


def test_an_edited_rule_does_not_get_the_old_rules_results(load, tmp_path):
    def states(distance):
        class Mine(jaxot.UpdateRule):
            def __call__(self, ranks, preference):
                return jnp.where(preference < 0, ranks + distance, ranks)

        learner = jaxot.RIPCD(rule=Mine())
        return jaxot.learn(load("sim1"), learner, targets="english", checkpoint=tmp_path)[0].states

    assert states(1) > states(0) == 1


@pytest.mark.parametrize("damage", ["cut", "digit", "swap"])
def test_a_damaged_result_is_refused_by_name(load, tmp_path, damage):
    options = {"targets": ["english", "french"], "checkpoint": tmp_path}
    jaxot.learn(load("sim1"), **options)
    path, other = answers(tmp_path)
    text = path.read_text()
    edited = text.replace('"sinks": ', '"sinks": 1')
    path.write_text({"cut": text[:-9], "digit": edited, "swap": other.read_text()}[damage])
    with pytest.raises(jaxot.JaxotError, match=f"{path.name} is damaged"):
        jaxot.learn(load("sim1"), **options)


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_each_format_version_resumes(load, tmp_path, solved, version):
    shutil.copytree(DATA / f"checkpoint-{version}", tmp_path / "run")
    options = {"steps": 2, "checkpoint": tmp_path / "run"}
    (result,) = jaxot.learn(load("sim1"), initial="bistratal", targets="mandar", **options)
    assert (result.limit.superset, solved) == (pytest.approx(2 / 3), [])


def test_what_a_checkpoint_of_version_1_holds_for_data_is_computed_again(tmp_path, solved, caplog):
    shutil.copytree(DATA / "checkpoint-1-data", tmp_path / "run")
    system, options = (
        jaxot.load(CASES / "cv-only.csv"),
        {"steps": 2, "checkpoint": tmp_path / "run"},
    )
    for _ in range(2):
        results = jaxot.learn(system, "rip-cd", "Max >> NoCoda", ["data", "L1"], **options)
        assert ([result.limit.extensional for result in results], solved) == ([0, 1], ["data"])
    assert caplog.text.count("computed again") == 1


@pytest.mark.parametrize("version", [1, 2])
def test_an_atlas_of_each_format_version_opens(version):
    opened = jaxot.open_atlas(DATA / f"atlas-{version}.npz")
    assert (len(opened.hierarchies), opened.histogram[16]) == (36, 18)
    assert opened.sets["m-over-f"]["mandar"] == pytest.approx(11 / 12)
    assert opened.score("m-over-f")["m-over-f"] == pytest.approx(opened.sets["m-over-f"])


def test_what_an_atlas_of_version_1_holds_for_data_is_never_shown(tmp_path):
    opened = jaxot.open_atlas(DATA / "atlas-1-data.npz")
    options = {"targets": "L1", "criterion": "extensional", "sets": ["total"]}
    current = jaxot.atlas(opened.system, **options).to_dict()
    for name in ("by_target", "histogram", "best", "sets"):
        assert opened.to_dict()[name] == current[name]
    jaxot.save_atlas(opened, tmp_path / "again.npz")
    assert "figures for data may be wrong" in jaxot.open_atlas(tmp_path / "again.npz").withheld
    assert "left out" in " ".join(str(opened).split())


def test_a_flipped_bit_in_an_atlas_is_harmless_or_refused(tmp_path):
    path, saved = tmp_path / "a.npz", jaxot.atlas(jaxot.load(CASES / "devoice.csv"), sets="total")
    jaxot.save_atlas(saved, path)
    content, refused = path.read_bytes(), 0
    for place in range(0, len(content), 3):
        flipped = content[place] ^ 1 << place % 8
        path.write_bytes(content[:place] + bytes([flipped]) + content[place + 1 :])
        try:
            opened = jaxot.open_atlas(path)
        except jaxot.JaxotError as error:
            refused += "damaged" in str(error)
            continue
        assert opened.to_dict() == saved.to_dict()
        assert np.array_equal(opened.success, saved.success)
        assert np.array_equal(opened.learns, saved.learns)
    assert refused > len(content) // 6
