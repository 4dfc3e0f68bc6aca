"""Tableaux and tables that are fit for a paper."""

import shutil
import subprocess

import pytest
from conftest import CASES

import jaxot
from jaxot.base import praat_signs

ROWS = [jaxot.Candidate("pat", [1, 0, 6], frequency=1), jaxot.Candidate("pa", [0, 1, 6])]
SYSTEM = jaxot.System(["NoCoda", "Max(seg)", "Align"], [("pat", ROWS)])


def test_a_comparative_tableau_has_letters_numbers_and_small_capitals():
    own = jaxot.tableaux(SYSTEM, "NoCoda >> Max(seg) >> Align", comparative=True)
    observed = jaxot.tableaux(SYSTEM, "NoCoda >> Max(seg) >> Align", target="data", stars=6)
    assert own.text().splitlines()[2:] == [
        "  a. pat │ * W    │ L        │ 6",
        "☞ b. pa  │        │ *        │ 6",
    ]
    assert observed.text().splitlines()[3] == "  b. pa  │ L      │ * W      │ ******"
    assert r"\textsc{Max}(seg)" in own.latex()
    assert observed.to_dict()["tableaux"][0]["candidates"][1]["comparison"] == "LWe"


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        (r"[b\aed] \-> /b\swd/", "[bæd] → /bəd/"),
        (r"k\a'.l\ct", "ká.lɔ"),
        (r"r\at", r"r\at"),
        (r"\sigma", r"\sigma"),
    ],
)
def test_praats_escapes_are_signs_and_other_backslashes_are_text(label, shown):
    drawn = jaxot.tableaux(jaxot.System(["A"], [("i", [jaxot.Candidate(label, [0])])]))
    assert shown in str(drawn)
    assert drawn.to_dict()["tableaux"][0]["winners"] == [label]


def test_all_escapes_in_a_praat_file_are_signs(tmp_path):
    system = jaxot.System([r"P\s{ARSE}"], [("i", [jaxot.Candidate(r"r\at", [0])])])
    praat = jaxot.load(jaxot.save(system, tmp_path / "g.OTGrammar")[0])
    assert all(sign in jaxot.tableaux(praat).text() for sign in ("rɐ", "Parse"))
    assert "Parse" in jaxot.Chain(praat, "L1").diagram().dot()


def test_a_targets_tableau_tells_its_winners_from_the_hierarchys(file):
    rows = "input,candidate,frequency,A,B\nx,a,3,1,\nx,b,1,,1\ny,c,,1,\ny,d,,,1\n"
    drawn = jaxot.tableaux(jaxot.load(file(rows, "v.csv")), "A >> B", target="data")
    assert all(each in drawn.text() for each in ("b (also observed)", "d (predicted, not"))
    assert drawn.to_pandas().comparison.tolist()[:4] == ["", "", "L", "W"]


def test_a_tall_tableau_and_a_long_cell_are_cut_to_fit_the_page():
    rows = [jaxot.Candidate(f"c{k}", [k]) for k in range(100)]
    tall = jaxot.tableaux(jaxot.System(["A"], [("i", rows)])).latex()
    assert (tall.count(r"\begin{tabular}"), tall.count(". c")) == (3, 100)
    long = jaxot.Table("", ["ranking"], [[" >> ".join(["Name"] * 30)]]).latex()
    assert long.count(r"\gg") == 29 and long.count(r"\\") > 3


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
def test_real_praat_gives_the_same_signs(tmp_path):
    escapes = "".join(f"\\{name}" for name in praat_signs._SIGNS)
    quoted = escapes.replace('"', '""')
    (tmp_path / "s.praat").write_text(f'writeInfoLine: backslashTrigraphsToUnicode$ ("{quoted}")')
    done = subprocess.run(
        ["praat", "--run", tmp_path / "s.praat"], capture_output=True, encoding="utf-8"
    )
    assert done.stdout.strip("\n") == praat_signs.with_signs(escapes)


@pytest.mark.parametrize(
    "command", ["typology", "conditions", "predict", "learn", "explain", "atlas", "rank", "tableau"]
)
def test_every_commands_tables_are_saved_as_latex(cli, tmp_path, command):
    assert cli(command, CASES / "dutch.csv", f"--latex={tmp_path}/t.tex")[0] == 0
    document = (tmp_path / "t.tex").read_text("utf-8")
    assert document.count(r"\begin{") == document.count(r"\end{")
    assert r"\begin{tabular}" in document or "No learner fails" in document


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_users_text_compiles(tmp_path):
    rows = [jaxot.Candidate(r"[$x_1^%&#{\end}", [1, 0], frequency=1), jaxot.Candidate("*~", [0, 1])]
    jaxot.conditions(jaxot.System(["*A_(b)", "[B]"], [("<i>", rows)])).to_latex(tmp_path / "t.tex")
    done = subprocess.run(["xelatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-500:]
