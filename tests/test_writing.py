"""Files and pages that jaxot writes: they say the same thing, and users' text stays text."""

import csv
import io
import json
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from oracle import Oracle, random_system

import jaxot
from jaxot import Candidate, System, Tableau
from jaxot.base.files import replacing

needs_praat = pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
NASTY = ["*NC", "[bold]", "$x_1$", "<b>", "=A1", 'a"b\\', "%&#{}", "\x1b[31m", "_æ̃"]


@pytest.fixture(scope="module")
def nasty():
    marks = np.eye(len(NASTY), dtype=int)
    rows = [Candidate(label, marks[k], None, k == 4) for k, label in enumerate(NASTY)]
    return System(
        NASTY, [Tableau("=B2<i>", rows[3:6]), Tableau("$y", rows[:3] + rows[6:])], name="<s>"
    )


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("ending", [".txt", ".OTGrammar"])
@pytest.mark.parametrize("seed", range(4))
def test_a_converted_system_is_learned_in_the_same_way(tmp_path, ending, seed):
    system = random_system(seed, fixed=seed % 2 == 1)
    path, *beside = jaxot.save(system, tmp_path / f"x{ending}")
    weights = dict(zip(system.inputs, system.weights, strict=True))
    again = jaxot.load(path, weights=weights, apriori=beside[0] if beside else None)
    assert (again.overt, again.fixed_pairs) == (system.overt, system.fixed_pairs)
    assert [r.limit for r in jaxot.learn(again)] == [r.limit for r in jaxot.learn(system)]


def test_labels_and_data_survive_both_formats(tmp_path, nasty):
    (sheet,) = jaxot.save(nasty, tmp_path / "x.txt")
    grammar, data = jaxot.save(nasty, tmp_path / "x.OTGrammar")
    assert "\t=" not in sheet.read_text("utf-8")
    assert jaxot.load(sheet).digest == nasty.digest
    again = jaxot.load(grammar)
    assert (again.labels, again.constraints) == (nasty.labels, nasty.constraints)
    assert jaxot.load_targets(data, again)["x"].outputs == [["=A1"], []]


@needs_praat
@pytest.mark.parametrize("seed", range(3))
def test_praat_opens_a_converted_system_and_picks_the_same_winners(tmp_path, load, seed):
    system = load("sim2") if seed == 0 else random_system(seed, 6, 9, 9, fixed=True)
    ranking = jaxot.typology(system)[seed + 3].example
    jaxot.save(system, tmp_path / "x.OTGrammar", ranking)
    script = 'Read from file: "x.OTGrammar"\n' + "".join(
        f"winner = Get winner: {t + 1}\nappendInfoLine: winner - 1\n"
        for t in range(len(system.inputs))
    )
    (tmp_path / "x.praat").write_text(script)
    run = subprocess.run(["praat", "--run", tmp_path / "x.praat"], capture_output=True, text=True)
    assert run.stderr == ""
    winners = set(enumerate(map(int, run.stdout.split())))
    assert len(winners) == len(system.inputs)
    assert winners <= Oracle(system).language(ranking.ranks)


def test_a_tableau_has_the_hand_and_the_fatal_marks_of_figure_1():
    rows = [Candidate("pænt", [1, 0, 1]), Candidate("pæ̃nt", [0, 1, 0])]
    system = System(["*VoralN", "*Vnas", "Ident"], [Tableau("pæ̃nt", rows)])
    assert jaxot.tableaux(system, "*VoralN >> {*Vnas, Ident}").text().splitlines() == [
        "  /pæ̃nt/  │ *VoralN │ *Vnas ┊ Ident",
        "──────────┼─────────┼──────────────",
        "  a. pænt │ *!      │       ┊ *",
        "☞ b. pæ̃nt │         │ *     ┊",
    ]


def test_the_fatal_mark_is_the_first_beyond_the_pooled_best():
    marks = {"a": [1, 1], "b": [2, 0], "c": [1, 3], "d": [0, 40]}
    system = System(["A", "B"], [Tableau("i", [Candidate(*pair) for pair in marks.items()])])
    cells = [each.cells() for each in jaxot.tableaux(system).drawn[0].contenders]
    assert cells == [["*", "*"], ["**", ""], ["*", "**!*"], ["", "40!"]]


def test_labels_stay_text_in_terminals_latex_and_html(nasty):
    drawn = jaxot.tableaux(nasty)
    assert all(label in drawn.text() for label in NASTY if "\x1b" not in label)
    assert "\x1b" not in drawn.text() + str(jaxot.typology(nasty))
    for escaped in (r"\$x\_1\$", r"\%\&\#\{\}", r"\textless{}b\textgreater{}", "{[}bold]"):
        assert escaped in drawn.latex()
    for shown in (drawn, jaxot.typology(nasty), jaxot.typology(nasty)[0].example):
        page = Page(shown._repr_html_())
        assert "<b>" in page.text
        assert not page.tags & {"b", "i", "s"}


def test_labels_stay_text_in_reports_plots_dot_and_csv(nasty, tmp_path):
    targets = [jaxot.Target.observed(name, nasty, [(1, 1.0), (4, 1.0)]) for name in NASTY[1:]]
    results = jaxot.learn(nasty, targets=targets)
    jaxot.write_report(results, tmp_path / "x.html")
    page = Page((tmp_path / "x.html").read_text("utf-8"))
    assert not page.tags & {"b", "i", "s", "script", "link"}
    assert len(page.links) == 1 + 3 * 3
    assert all(link.startswith("data:image/svg+xml") for link in page.links)
    legend = [text.get_text() for text in results.plot().legends[0].get_texts()]
    assert {"$x_1$", "_æ̃"} <= set(legend)
    assert not any(text.get_parse_math() for text in results.plot().legends[0].get_texts())
    assert r"a\"b\\" in jaxot.Chain(nasty, "data").diagram().dot()
    cells = {cell for row in csv.reader(io.StringIO(results.to_csv())) for cell in row}
    assert "'=A1" in cells
    assert "=A1" not in cells


def test_csv_json_and_xarray_hold_the_same_numbers_and_their_origin(load):
    results = jaxot.learn(load("sim1"), initial="m-over-f", steps=5, per_initial=True)
    expected, data = results["mandar"].curve.superset[3], results.to_xarray()
    assert data.curve.sel(target="mandar", criterion="superset", tokens=3) == expected
    assert np.allclose(data.limit_per_initial.mean("initial"), data.limit)
    wanted = {"target": "mandar", "criterion": "superset", "tokens": "3"}.items()
    (row,) = (r for r in csv.DictReader(io.StringIO(results.to_csv())) if wanted <= r.items())
    assert float(row["value"]) == expected
    for record in (row, data.attrs, results.to_dict()):
        assert (record["jaxot"], record["digest"]) == (jaxot.__version__, load("sim1").digest)
    assert json.loads(row["options"])["initial"] == "m-over-f"


def test_a_command_saves_what_it_is_asked_to(cli, tmp_path):
    files = {"csv": "x.csv", "plot": "x.pdf", "diagram": "x.png", "report": "x.html"}
    options = [part for name, file in files.items() for part in (f"--{name}", tmp_path / file)]
    assert cli("learn", "sim1", "--target", "mandar", *options)[0] == 0
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == {
        "x.csv": b"\xef\xbb\xbft",
        "x.pdf": b"%PDF",
        "x.png": b"\x89PNG",
        "x.html": b"<!DO",
    }


def test_no_command_overwrites_its_input_or_a_file_it_was_not_told_of(cli, tmp_path, nasty):
    (sheet,) = jaxot.save(nasty, tmp_path / "x.txt")
    (tmp_path / "x.PairDistribution").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cli("learn", sheet, "--csv", sheet)[0] == 2
    assert cli("convert", sheet, sheet)[0] == 2
    assert cli("convert", sheet, tmp_path / "x.OTGrammar")[0] == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "x").write_text("old")
    with pytest.raises(jaxot.JaxotError, match="No space left"), replacing(tmp_path / "x") as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_long_work_shows_progress_and_stops_cleanly_on_ctrl_c(python, tmp_path):
    # A shell that runs the tests in the background makes them ignore Ctrl-C.
    start = "import signal; signal.signal(2, signal.default_int_handler); import jaxot.__main__"
    command = [sys.executable, "-c", start, "learn", "stress", "--csv", tmp_path / "x.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=python.environment, **pipes) as process:
        assert any("targets done" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out, list(tmp_path.iterdir())) == (130, "", [])
    assert "Traceback" not in err
