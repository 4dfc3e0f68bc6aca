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


def test_praats_escapes_are_signs_in_its_own_files_and_text_elsewhere(tmp_path):
    rows = [jaxot.Candidate(r"[b\aed] \-> /b\swd/", [0], r"[b\aed]"), jaxot.Candidate(r"r\at", [1])]
    system = jaxot.System([r"P\s{ARSE}"], [("bad", rows)])
    assert r"[b\aed] → /b\swd/" in jaxot.tableaux(system).text()
    assert r"r\at" in str(jaxot.typology(system))
    praat = jaxot.load(jaxot.save(system, tmp_path / "g.OTGrammar")[0])
    assert all(sign in jaxot.tableaux(praat).text() for sign in ("[bæd] → /bəd/", "Parse"))
    assert jaxot.typology(praat).to_dict()["languages"][0]["outputs"] == [[rows[0].label]]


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
