"""The tables that people really have: each column gets its role, and nothing is guessed unsaid."""

import csv
import io
import json
import random
import re

import pytest
from conftest import FILES, ROOT

import jaxot
from jaxot import Evidence, JaxotError


def case(name, **options):
    return jaxot.load(FILES / name, **options)


def content(system):
    """All that was read, whatever the order of the constraints."""
    order = sorted(range(len(system.constraints)), key=system.constraints.__getitem__)
    rows = system.labels, system.overt, system.frequencies.tolist(), system.marks[:, order].tolist()
    return sorted(system.constraints), system.inputs, system.bounds.tolist(), system.evidence, rows


@pytest.mark.parametrize(
    "name", ["collection.txt", "homophones.csv", "obs-prob.txt", "lexeme.txt", "textbook.csv"]
)
def test_a_file_with_data_has_two_languages_and_its_ranking(name):
    system = case(name)
    assert len(jaxot.typology(system)) == 2
    assert str(jaxot.rank(system).hierarchy) == "NoFinal >> Keep"


@pytest.mark.parametrize(
    "name",
    ["no-frequency.csv", "workplace.xlsx#Toy.vt", "workplace.xlsx#Toy.#", "headless-grammar.txt"],
)
def test_a_file_without_data_has_two_languages(name):
    system = case(name)
    assert (system.constraints, len(jaxot.typology(system))) == (("NoFinal", "Keep"), 2)
    assert not system.frequencies.any()


@pytest.mark.parametrize(
    ("name", "constraints", "languages"),
    [
        ("named-hr.csv", ("HR", "B", "C"), 5),
        ("same-abbreviation.txt", ("Align left", "Align right", "Keep"), 3),
        ("negative-marks.csv", ("FootL", "Bin"), 1),
    ],
)
def test_constraints_are_told_from_what_looks_like_them(name, constraints, languages):
    system = case(name)
    assert (system.constraints, len(jaxot.typology(system))) == (constraints, languages)


@pytest.mark.parametrize(
    "name", ["Gloss", "Parse", "H", "Harmony", "N", "Id", "Weight", "Count", "SR"]
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_column_of_marks_is_a_constraint_whatever_it_is_called(file, name, place):
    names = [name, "B"][:: 1 - 2 * place]
    system = jaxot.load(file(f",,,{','.join(names)}\nx,a,1,1,0\n,b,,0,1\n"))
    assert (list(system.constraints), system.frequencies.tolist()) == (names, [1, 0])


def test_an_inputs_frequency_scales_its_candidates_shares(caplog):
    assert case("input-frequency-as-counts.txt").frequencies.tolist() == [99, 0, 1, 0]
    assert not caplog.text
    assert case("input-frequency.txt").digest == case("input-frequency-as-counts.txt").digest
    (line,) = caplog.messages
    assert 'input-frequency = "tab.prob"' in line


def test_a_table_of_results_gives_its_marks_and_its_observed_data(caplog):
    system = case("negative-marks.csv")
    assert (system.marks.tolist(), system.frequencies.tolist()) == ([[0, 0], [1, 1]], [1, 0])
    assert (system.labels, system.overt) == (("[(O o)]", "[o (O)]"), ("[O o]", "[o O]"))
    (line,) = caplog.messages
    assert all(part in line for part in ('not used: "H" and "p"', "weights in line 2", "negative"))


def test_adjacent_tableaux_of_one_input_stay_apart(file):
    system = case("homophones.csv")
    assert (system.inputs, system.frequencies.tolist()) == (("zub", "zub"), [0, 7, 0, 3])
    text = "input,gloss,output,freq,A\nx,cat,a,1,1\nx,cat,b,0,0\nx,dog,b,2,1\nx,dog,a,0,0\n"
    assert jaxot.load(file(text)).bounds.tolist() == [0, 2, 4]


def test_a_comparative_table_is_ranked_and_is_good_for_nothing_else(cli):
    assert str(jaxot.rank(case("comparative.csv")).hierarchy) == "A >> B >> C"
    for command in ("typology", "learn", "tableau", "sample"):
        status, _, err = cli(command, FILES / "comparative.csv")
        assert (status, "comparative table" in err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C\nW,L,e\ne,W,L\n",
        "ERC#,input,winner,loser,1:A,2:B,3:C\n1.1>2,x,a,b,W,L,\n1.1>3,,,c,,W,L\n",
        "input,W ~ L,A,B,C\nx,a ~ b,1 W,L,1\nx,a ~ c,e,W 2,L\n",
    ],
)
def test_comparative_tables_of_other_styles(file, text):
    assert str(jaxot.rank(jaxot.load(file(text))).hierarchy) == "A >> B >> C"


TOY = ",,,NoFinal,Keep\nzub,zub,,1,\n,zu,1,,1\nkam,kam,,1,\n,ka,1,,1\n"
STYLES = {
    "pointers": "/zub/,NoFinal,Keep\nzub,*!,\n☞ zu,,*\n\n/kam/,NoFinal,Keep\nkam,*!,\n☞ka,,*\n",
    "lettered": ",/zub/,NoFinal,Keep\na.,zub,*!,\nb. ☞,zu,,*\n,/kam/,NoFinal,Keep\na.,kam,*!,\n"
    "b. ☞,ka,,*\n",
    "letters in labels": "zub,NoFinal,Keep\na. zub,*,\n☞ b. zu,,*\nkam,NoFinal,Keep\na. kam,*,\n"
    "b. ☞ ka,,*\n",
    "another order": "/zub/,,NoFinal,Keep\nzub,,*,\nzu,1,,*\n/kam/,,Keep,NoFinal\nkam,,,*\n"
    "ka,1,*,\n",
    "repeated header": TOY.replace("kam,kam", ",,,NoFinal,Keep\nkam,kam"),
    "winner marks": "input,output,opt,NoFinal,Keep\nzub,zub,,1,\n,zu,x,,1\nkam,kam,,1,\n,ka,x,,1\n",
    "truth values": "UR,SR,NoFinal,Keep,Winner\nzub,zub,1,0,FALSE\nzub,zu,0,1,TRUE\n"
    "kam,kam,1,0,FALSE\nkam,ka,0,1,TRUE\n",
    "row numbers": ",input,output,freq,NoFinal,Keep\n0,zub,zub,0,1,0\n1,zub,zu,1,0,1\n"
    "2,kam,kam,0,1,0\n3,kam,ka,1,0,1\n",
    "unknown headings": "Wort,Kandidat,freq,NoFinal,Keep,Quelle\nzub,zub,0,1,0,Duden\n"
    "zub,zu,1,0,1,\nkam,kam,0,1,0,\nkam,ka,1,0,1,\n",
    "counts and shares": "input,output,prob,count,NoFinal,Keep\nzub,zub,0,0,1,0\n"
    "zub,zu,.5,1,0,1\nkam,kam,0,0,1,0\nkam,ka,.5,1,0,1\n",
    "group headings": ",,,Markedness,Faithfulness\n" + TOY,
    "weights above": ",weights,,2.5,1\n" + TOY,
    "a caption": "/zub/,NoFinal,Keep\nzub,*,\n► zu,,*\n(2) Again\n"
    "/kam/,NoFinal,Keep\nkam,*,\n► ka,,*\n",
    "a footnote": TOY + "\nAll data are invented.\n",
    "a gloss and ditto marks": TOY.replace("\n,zu", "\n'dog',zu").replace("\n,ka", "\n〃,ka"),
    "scattered rows": "UR,SR,n,NoFinal,Keep\nzub,zub,0,1,0\nkam,kam,0,1,0\n"
    "zub,zu,1,0,1\nkam,ka,1,0,1\n",
    "W and L beside the marks": TOY.replace(",,1,\n", ",,*W,L\n"),
    "labelled header rows": "Names,,,No final C,Keep it\nShort,v2" + TOY[1:],
    "weights beside sums": ",,,NoFinal,Keep\n,,,1.5,0.7,H,eH,p\nzub,zub,,1,,1.5,.2,.3\n"
    ",zu,1,,1,.7,.5,.7\nkam,kam,,1,,1.5,.2,.3\n,ka,1,,1,.7,.5,.7\n",
    "dashes": TOY.replace(",,1,\n", ",,1,-\n"),
    "R's row names": "input,output,n,NoFinal,Keep\n1,zub,zub,0,1,0\n2,zub,zu,1,0,1\n"
    "3,kam,kam,0,1,0\n4,kam,ka,1,0,1\n",
    "trials and sums": "input,output,n,NoFinal,Keep,Total,Trial id\nzub,zub,0,1,0,1,1\n"
    "zub,zu,1,0,1,1,1\nkam,kam,0,1,0,1,1\nkam,ka,1,0,1,1,1\n",
    "totals": TOY + "Total,,2,2,2\n",
    "exponents": TOY.replace("zub,,1", "zub,,1.000000e+00"),
    "weights below": TOY + "weights:,,,2,1\n",
}  # fmt: skip


@pytest.mark.parametrize("style", STYLES)
def test_other_styles_give_the_plain_tables_system(file, style):
    assert content(jaxot.load(file(STYLES[style]))) == content(jaxot.load(file(TOY)))


LAYOUTS = [
    "input-frequency.txt",
    "homophones.csv",
    "obs-prob.txt",
    "lexeme.txt",
    "no-frequency.csv",
    "comparative.csv",
    "negative-marks.csv",
    "textbook.csv",
    "same-abbreviation.txt",
    "named-hr.csv",
]


def saved(path, separator, ending, title, seed=None):
    """The table, as another program or person would save it."""
    text = path.read_text("utf-8")
    rows = list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))
    if seed is not None:
        order = random.Random(seed).sample(range(len(rows[0])), len(rows[0]))
        rows = [[row[k] for k in order] for row in rows]
    out = io.StringIO()
    titles = [["My data", "2nd try"], []] if title else []
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows(titles + rows)
    return out.getvalue()


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_saved_in_other_ways_gives_the_same(file, name):
    expected = content(case(name))
    for separator, ending, title in [("\t", "\r", True), (";", "\r\n", False), (",", "\n", True)]:
        assert content(jaxot.load(file(saved(FILES / name, separator, ending, title)))) == expected


@pytest.mark.parametrize("name", LAYOUTS[:7])
def test_headed_columns_may_come_in_any_order(file, name):
    for seed in range(12):
        shuffled = file(saved(FILES / name, ",", "\n", title=False, seed=seed))
        assert content(jaxot.load(shuffled)) == content(case(name)), seed


DOUBTS = [
    ("input,output,Data,A\nx,a,250,1\nx,b,3,0\n", "Data=frequency", [250, 3]),
    ("input,output,Share,A\nx,a,.75,1\nx,b,.25,0\n", "Share=frequency", [0.75, 0.25]),
    ("input,output,p,Types,A\nx,a,1,40,1\nx,b,0,40,0\n", "Types=input-frequency", [40, 0]),
    ("input,output,freq,count,A\nx,a,1,2,1\nx,b,3,4,0\n", "count=other", [1, 3]),
    (",,,A\nx,a,1,1,0.5\n,b,,0,0.25\n", "5=other", [1, 0]),
    (",,Values,\n,,,A\nx,a,1,1\n,b,0,0\n", "Values=frequency", [1, 0]),
    ("Sprache,Wort,output,freq,A\nde,xa,a,1,1\nde,xa,b,,0\n", "Sprache=input", [1, 0]),
]


@pytest.mark.parametrize(("text", "option", "frequencies"), DOUBTS, ids=[d[1] for d in DOUBTS])
def test_a_doubt_is_refused_with_the_option_that_settles_it(cli, file, text, option, frequencies):
    status, _, err = cli("inspect", file(text))
    assert (status, err.count("\n"), f"--column '{option}'" in err) == (2, 1, True)
    assert cli("inspect", file(text), "--column", option)[0] == 0
    system = jaxot.load(file(text), columns=dict([option.split("=")]))
    assert (system.constraints, system.frequencies.tolist()) == (("A",), frequencies)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("name,city,age\nAda,Leeds,31\nBo,York,45\n", {}, "no tableaux found"),
        ("a,b,c\n1,2,3\n4,5,6\n", {}, "no tableaux found"),
        ("Dear all, here, as promised, are the data.\nBest, me\n", {}, "no tableaux found"),
        (TOY, {"columns": {"Kep": "other"}}, 'no column "Kep". Did you mean "Keep"'),
        (TOY, {"columns": {"Keep": "constrant"}}, 'Did you mean "constraint"'),
        (TOY.replace("zu,1,,1", "zu,1,,x"), {}, 'line 3: .* "x" under Keep'),
        ("input,winner,loser,A,B\nx,a,b,W,L\nx,a,c,w,L\n", {}, 'line 3: "w" under "A"'),
        ("/a/,A,B\na,*,\n☞b,,*\n/c/,A,C\nc,*,\n☞d,,*\n", {}, "line 4: .* differs .* in B and C"),
        ("/a/,A,B\na,*,\n☞b,,*\n/c/,C,B\nc,*,\n☞d,,*\n", {}, "line 4: .* differs .* in A and C"),
        ("/a/,A,B\na,*,\n/c/,A,B,C,D,E\nc,*\n", {}, "line 3: .* differs .* in C, D and E"),
        (",,,A,Align\nx,a,1,1,\n,b,,,gr\n", {}, 'line 3: .* "gr" under Align'),
        ("input,output,constraint,marks\nx,a,Max,1\nx,b,Max,0\n", {}, "a column of its own"),
        ("input,output,p,tab.prob,A\nx,a,1,5,1\nx,b,0,6,0\n", {}, "line 3: /x/ has both 5 and 6"),
        (TOY + "[faithfulness],,,,maybe\n", {}, 'line 6: "maybe" under Keep'),
        (TOY + "[fixed],Keep >> Kep\n", {}, 'line 6: There is no constraint "Kep"'),
    ],
)
def test_what_cannot_be_read_gets_one_message(file, text, options, message):
    with pytest.raises(JaxotError, match=f"^x.txt.*{message}"):
        jaxot.load(file(text), **options)


def test_a_surface_column_makes_the_candidates_hidden_structures(file):
    text = "input,candidate,surface,obs.prob,A\nx,(a)b,ab,1,1\nx,(ab),ab,1,0\nx,(ba),ba,0,1\n"
    system = jaxot.load(file(text))
    assert (system.overt, system.evidence) == (("ab", "ab", "ba"), Evidence.INPUT_AND_OVERT)


DECLARED = """input,output,frequency,[weight],NoFinal,Keep
[faithfulness],,,,,1
[fixed],NoFinal >> Keep
zub,zub,,3,1,
,zu,1,,,1
kam,kam,,0,1,
,ka,,,,1
"""


def declarations(system):
    return system.faithfulness, system.fixed_pairs, system.weights.tolist()


def test_declarations_can_stand_in_the_file_and_options_override_them(file, caplog):
    assert declarations(jaxot.load(file(DECLARED))) == (("Keep",), (("NoFinal", "Keep"),), [3, 0])
    assert not caplog.text
    changed = jaxot.load(file(DECLARED), faithfulness="NoFinal", weights={"kam": 2})
    assert (changed.faithfulness, changed.weights.tolist()) == (("NoFinal",), [3, 2])


@pytest.mark.parametrize("options", [["out.csv"], ["out.txt", "--declare"]])
def test_convert_writes_the_declarations(cli, file, tmp_path, options):
    given = "--faithfulness", "Keep", "--fixed", "NoFinal >> Keep", "--input-weight", "kam=2.5"
    status, _, err = cli("convert", file(TOY), tmp_path / options[0], *options[1:], *given)
    written = jaxot.load(tmp_path / options[0])
    assert (status, err, content(written)) == (0, "", content(jaxot.load(file(TOY))))
    assert declarations(written) == (("Keep",), (("NoFinal", "Keep"),), [1, 2.5])


@pytest.mark.parametrize("name", ["negative-marks.csv", "homophones.csv", "same-abbreviation.txt"])
def test_a_csv_file_holds_a_whole_system(tmp_path, name):
    (path,) = jaxot.save(case(name), tmp_path / "x.csv")
    assert jaxot.load(path).digest == case(name).digest


def test_a_label_with_a_tab_makes_the_round_trip(tmp_path):
    (path,) = jaxot.save(case("tab-in-label.csv"), tmp_path / "t.txt")
    assert jaxot.load(path).labels == ("a\tb", "c")


def test_faithfulness_takes_a_pattern_and_says_what_it_matched(caplog):
    system = jaxot.load("sim2", faithfulness="re:Id")
    assert system.faithfulness == jaxot.load("sim2").faithfulness
    assert all(name in caplog.text for name in system.faithfulness)
    with pytest.raises(JaxotError, match="No constraint starts like"):
        jaxot.load("sim2", faithfulness="re:Max")


def test_otsofts_own_apriori_file_is_written_and_noticed(file, tmp_path, caplog):
    path = tmp_path / "FilesFortoy/toyAPriori.txt"
    jaxot.save(jaxot.load(file(TOY), fixed="Keep >> NoFinal"), tmp_path / "toy.txt")
    assert jaxot.load(tmp_path / "toy.txt", apriori=path).fixed_pairs == (("Keep", "NoFinal"),)
    (tmp_path / "toy.apriori.txt").unlink()
    jaxot.load(tmp_path / "toy.txt")
    assert f"{path} are not used" in caplog.text
    caplog.clear()
    path.write_text("\tNoFinal\tKeep\nNoFinal\nKeep\n")
    jaxot.load(tmp_path / "toy.txt")
    assert not caplog.text


def test_inspect_shows_roles_sizes_encoding_constraints_and_the_first_tableau(cli, file):
    path = file((FILES / "input-frequency.txt").read_text().encode("utf-16"))
    out = " ".join(cli("inspect", path)[1].split())
    shown = ["UTF-16, separated by tabs", "4 tab.prob input-frequency", "2 tableaux, 4 candidates"]
    assert [part for part in [*shown, "KeepC 1", "do do 99 0 0 1 0"] if part not in out] == []
    found = json.loads(cli("inspect", path, "--json")[1])
    assert (found["columns"][3]["role"], found["tokens"]) == ("input-frequency", 100)


def test_the_manuals_examples_are_read_as_it_says(file):
    """Those of tableaux are all one system, and those of targets all have its winner."""
    of_tableaux, of_targets = (ROOT / "docs/formats.md").read_text("utf-8").split("## Targets")
    examples = re.compile(r"(?ms)^```(?:csv|praat)\n(.*?)^```")
    first, *others = systems = [jaxot.load(file(text)) for text in examples.findall(of_tableaux)]
    assert len(others) > 8
    for system in systems:
        assert system.constraints == ("NoCoda", "Max")
        if system.frequencies.any():
            assert jaxot.Target.data(system).extension <= {"pa", "ta"}
    for text in examples.findall(of_targets):
        assert "pa" in next(iter(jaxot.load_targets(file(text), first).values())).extension
    space = jaxot.load_space(file(of_targets.split("```space\n")[1].split("```")[0]))
    assert (space.parameters, space.language("B")) == (("head", "V2"), ["S V O"])
