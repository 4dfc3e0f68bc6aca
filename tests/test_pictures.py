"""Pictures explain: they name words and speech, run until flat, and say whose curves they are."""

import csv
import json

import pytest
from conftest import CASES

import jaxot


def legend(picture):
    return [text.get_text() for text in picture.legends[0].get_texts()]


def test_a_state_diagram_names_the_words_and_what_each_state_says():
    dutch = jaxot.load(CASES / "dutch.csv", faithfulness="Faith")
    start = "Onset >> *ComplexCoda >> *ComplexOnset >> Faith >> NoCoda"
    diagram = jaxot.Chain(dutch, "data", "edcd", start).diagram()
    assert diagram.nodes[0].remarks[0] == "/VC/ /CVCC/ /CCVC/ +2 → [CVC]"
    # VC and V are 11.99 + 3.85 of the tokens, and demote Onset alone.
    assert "0.16\n[VC]\n[V]" in [arrow.label for arrow in diagram.arrows if arrow.tail == 0]
    assert ("all as the target does",) in [node.remarks for node in diagram.nodes]


def test_stages_orders_and_triggers_are_drawn_with_their_words(tmp_path):
    dutch = jaxot.load(CASES / "dutch.csv", faithfulness="Faith")
    found = jaxot.stages(dutch, "edcd", "m-over-f", "data")
    assert "0.58\n+ /CVC/" in [arrow.label for arrow in found.diagram().arrows]
    order = found.order_diagram()
    arrows = {(order.nodes[a.tail].lines[0], order.nodes[a.head].lines[0]) for a in order.arrows}
    assert ("/CV/", "/CVC/") in arrows
    assert not {("/CV/", "/CCVCC/"), ("/CVCC/", "/CCV/"), ("/CCV/", "/CVCC/")} & arrows
    triggers = jaxot.triggers(jaxot.load_space("gibson-wexler"))["L5"].diagram()
    assert "1/18\nS V\nAdv S V" in [arrow.label for arrow in triggers.arrows]
    assert [node.lines[0] for node in triggers.nodes if node.kind == "trap"] == ["L2"]


def test_a_plot_runs_until_its_curves_are_flat_unless_steps_are_given():
    dutch = jaxot.load(CASES / "dutch.csv", faithfulness="Faith")
    results, short = (jaxot.learn(dutch, "edcd", "m-over-f", "data", steps=k) for k in (None, 50))
    curve, flat = results[0].curve.extensional, results.until_flat()[0].curve.extensional
    assert (len(curve), len(flat), curve[-1] < 0.9, flat[-1] > 0.99) == (51, 201, True, True)
    assert flat[:51] == pytest.approx(curve)
    assert [each.plot().axes[0].get_xlim()[1] for each in (results, short)] == [200, 50]
    assert legend(short.plot()) == ["data", "limit"]
    assert short.plot().axes[0].lines[-1].get_ydata() == pytest.approx([1])


def test_every_language_is_named_or_a_note_says_how(load, caplog):
    assert len(legend(jaxot.learn(load("sim1"), steps=2).plot())) == 17
    many = jaxot.learn(load("sim2"), steps=2)
    assert legend(many.plot(labels=["L7"])) == ["L7", "other languages", "limit"]
    assert not caplog.text
    many.plot()
    assert "names 3 of its 54 curves. Choose which with --label" in caplog.text


def test_learners_and_initial_sets_are_overlaid_from_the_command_line(cli, load, tmp_path):
    versus = "--versus-learner=edcd", "--versus-initial=m-over-f"
    files = f"--plot={tmp_path}/p.svg", f"--csv={tmp_path}/p.csv"
    found = json.loads(cli("learn", "sim1", "--target=english", *versus, *files, "--json")[1])
    runs = [found, *found["versus"]]
    assert [run["results"][0]["limit"]["extensional"] for run in runs[:2]] == pytest.approx(
        [1 / 18, 1 / 3]
    )
    assert len({len(run["results"][0]["curve"]["superset"]) for run in runs}) == 1
    rows = csv.DictReader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines())
    assert len({(row["learner"], row["initial"]) for row in rows}) == 4
    assert "edcd, m-over-f" in (tmp_path / "p.svg").read_text("utf-8")
    means = jaxot.overlay(jaxot.learn(load("sim1"), name, steps=2) for name in ("edcd", "rip-cd"))
    assert legend(means.plot()) == ["edcd", "rip-cd", "limit"]


@pytest.mark.parametrize("slip", ["--label=L99", "--versus-initial=bistrata", "--versus-learner=x"])
def test_a_slip_is_refused_before_any_run(cli, monkeypatch, slip):
    monkeypatch.setattr(jaxot, "learn", None)
    assert cli("learn", "sim1", slip)[0] == 2


def test_the_report_says_what_each_language_is_and_holds_the_stages(load, tmp_path):
    results = jaxot.learn(load("sim1"), initial="bistratal", targets=["english", "L1"], steps=5)
    jaxot.write_report(results, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    languages = page.split("What each language says")[1].split("</table>")[0]
    assert all(form in languages for each in results for (form,) in each.target.outputs)
    assert page.count("the path of acquisition") == page.count('alt="The stages"') == 2


def test_users_text_stays_text_in_the_new_pictures(tmp_path):
    name = '$\\frac{<b>"&'
    rows = [jaxot.Candidate(name, [1, 0], frequency=1), jaxot.Candidate("=x", [0, 1])]
    system = jaxot.System(["A", "B"], [(name, rows)])
    found, handed_on = jaxot.stages(system, targets="data"), jaxot.generations(system)
    space = jaxot.ParameterSpace([name], [(name, [0], [name]), ("b", [1], ["=b"])])
    pictures = found.order_diagram(), jaxot.words(system, "data").plot(), handed_on.heat_map()
    for picture in (
        *pictures,
        handed_on.plot(),
        jaxot.triggers(space).diagram(name),
        jaxot.triggers(space)[0].plot(),
    ):
        picture.save(tmp_path / "p.svg")
    jaxot.write_report(found, tmp_path / "r.html")
    assert "<b>" not in (tmp_path / "r.html").read_text("utf-8")
    assert "'=x" in found.to_csv()
    assert '$\\\\frac{<b>\\"&amp;' in found.diagram().dot()
