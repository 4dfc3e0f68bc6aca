"""Files of targets in every layout, and Praat's and Jarosz's own."""

import shutil
import subprocess

import pytest
from conftest import FILES
from test_layouts import saved

import jaxot
from jaxot import Evidence, JaxotError

TWO = jaxot.load(FILES / "two-inputs.csv")
FEET = jaxot.load(FILES / "feet.txt")


def tokens(path, system=TWO, **options):
    """By target: how often each pair, or each overt form, is heard."""

    def heard(target):
        is_overt = target.evidence is Evidence.OVERT
        inputs = [None if is_overt else system.inputs[system.input_of[r]] for r in target.rows]
        pairs = zip(inputs, (system.overt[row] for row in target.rows), strict=True)
        return dict(zip(pairs, target.frequencies, strict=True))

    return {name: heard(t) for name, t in jaxot.load_targets(path, system, **options).items()}


TRIALS = {("zub", "zu"): 2, ("zub", "zub"): 1, ("zud", "zu"): 1}
TWO_LANGUAGES = {"first": {("/o o/", "[O o]"): 1}, "last": {("/o o/", "[o O]"): 1}}
CASES = {
    "two-inputs-trials.csv": (TWO, {"two-inputs-trials": TRIALS}),
    "two-inputs-dist.txt": (TWO, {"two-inputs-dist": {("zub", "zu"): 3, ("zud", "zu"): 3}}),
    "headless-dist.txt": (TWO, {"headless-dist": {("zub", "zu"): 5}}),
    "collection.txt": (TWO, {"toy": {("zub", "zu"): 10}}),
    "feet-forms.txt": (FEET, {"feet-forms": {(None, "[O o]"): 1}}),
    "feet-columns.csv": (FEET, TWO_LANGUAGES),
    "feet-probabilities.txt": (FEET, TWO_LANGUAGES),
}


@pytest.mark.parametrize("name", CASES)
def test_each_layout_gives_its_tokens(name):
    system, expected = CASES[name]
    assert tokens(FILES / name, system) == expected


@pytest.mark.parametrize(
    "name", ["two-inputs-trials.csv", "feet-columns.csv", "feet-probabilities.txt"]
)
def test_a_table_saved_in_other_ways_gives_the_same(file, name):
    system, expected = CASES[name]
    for seed, separator in enumerate("\t;,\t;,"):
        text = saved(FILES / name, separator, "\r\n", title=seed % 2, seed=seed)
        assert tokens(file(text, name), system) == expected, text


STRINGS = '"Strings" "{}" 4 "{}" "{}" "{}" "{}"\n'
LISTS = {
    "no header": "zub,zu\nzub,zu\nzub,zub\nzud,zu\n",
    "counts without a header": "zub\tzu\t2\nzub\tzub\t1\nzud\tzu\t1\n",
    "brackets": "UR,SR,N\n/zub/,[zu],2\n,[zub],1\n/zud/,[zu],1\n",
    "an experiment's log": "subject,trial,input,response\n1,1,zub,zu\n1,2,zub,zu\n"
    "2,1,zub,zub\n2,2,zud,zu\n",
    "counts and shares": "input,output,n,%,year\nzub,zu,2,66.7,1990\nzub,zub,1,33.3,1990\n"
    "zud,zu,1,100,1991\n",
    "arrows": "zub -> zu\nzub -> zu\nzub -> zub\nzud -> zu\n",
    "several inputs": "input,output,count\nzub zud,zu,2\nzub,zu,1\nzub,zub,1\n",
    "tableaux": ",,,C1,C2\nzub,zub,1,1,\n,zu,2,,1\nzud,zud,,1,\n,zu,1,,1\n",
    "unquoted": "3 pairs\nzu zu 2 1 zub\nzub zub 1 1 zub\nzu zu 1 2 zud\n",
    "fractions": '"ooTextFile" "PairDistribution" 3 "zub" "zu" 4/2 "zub" "zub" 1 "zud" "zu" 3/3',
    "two Strings": '"ooTextFile" "Collection" 2\n'
    + STRINGS.format("in", "zub", "zub", "zub", "zud")
    + STRINGS.format("x", "zu", "zu", "zub", "zu"),
}  # fmt: skip


@pytest.mark.parametrize("style", LISTS)
def test_other_lists_of_tokens_give_the_same(file, style):
    assert tokens(file(LISTS[style])) == {"x": TRIALS}


@pytest.mark.parametrize(
    "text",
    [
        "O o\n[O o]\no O\n",
        "form\n[O o]\n[O o]\n[o O]\n",
        "[O o],2\n[o O],1\n",
        '"ooTextFile" "Strings" 3 "[O o]" "[o O]" "[O o]"',
    ],
)
def test_lists_of_overt_forms_match_with_or_without_brackets(file, text):
    assert tokens(file(text), FEET) == {"x": {(None, "[O o]"): 2, (None, "[o O]"): 1}}


def test_a_column_may_name_each_rows_language(file):
    text = "language,input,output\nold,zub,zub\nold,zud,zud\nnew,zub,zu\n"
    expected = {"old": {("zub", "zub"): 1, ("zud", "zud"): 1}, "new": {("zub", "zu"): 1}}
    assert tokens(file(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zup\nzu\nzub\n", r"line 1: no candidate has the overt form \[zup\]"),
        ("UR,old,new\nzub,zub,zu\nzud,zud,zub\n", r"line 3: no candidate of /zud/ has"),
        ("old,new\nzub,zoo\nzud,zuu\nzu,zu\n", r"line 2: no candidate has the overt form"),
        ("input,output\nzub,zu\nzuk,zu\n", 'line 3: There is no input "zuk"'),
        ("input,output,RT\nzub,zu,512\nzub,zu,480\n", "line 1: .*--column 'targets:RT=other'"),
        ("input,output,age\nzub,zu,3\nzud,zu,4\n", "line 1: .*--column 'targets:age=other'"),
        ("UR,old,new\nzub,zub,zoo\nzud,zud,zuu\n", 'line 1: "new" stands among the languages'),
        ("some prose\n", "no targets found"),
    ],
)
def test_a_mistake_or_a_doubt_is_named(file, text, message):
    with pytest.raises(JaxotError, match=f"^x.txt.*{message}"):
        tokens(file(text))


def test_the_option_reaches_a_column_of_the_targets(cli, file):
    path = file("input,output,RT\nzub,zu,512\nzub,zu,480\n")
    options = FILES / "two-inputs.csv", "--targets", path, "--column", "targets:RT=other"
    assert "NoFinal" in cli("rank", *options)[1]
    assert "a row for each token" in cli("inspect", *options)[1]


GRAMMAR = '"OTGrammar" "{}" 2 "A" 1 1 "B" 1 1 0 1 "x" 2 "a" {} 0 "b" 0 1\n'
COLLECTION = (
    '"ooTextFile" "Collection" 4\n"Matrix 2" "m" 1 2 "z" 3\n'
    + GRAMMAR.format("one", 1)
    + GRAMMAR.format("two", 2)
    + '"PairDistribution" "two" 2 "x" "a" 15/17 "x" "b" 2/17\n'
)


def test_a_name_chooses_among_a_collections_grammars_and_brings_its_data(file):
    with pytest.raises(JaxotError, match=r"several grammars \(one and two\).*'x.txt#one'"):
        jaxot.load(file(COLLECTION))
    one, two = (jaxot.load(f"{file(COLLECTION)}#{name}") for name in ("one", "two"))
    assert (one.marks[0, 0], one.frequencies.any()) == (1, False)
    assert (two.marks[0, 0], two.frequencies.tolist()) == (2, [15 / 17, 2 / 17])
    with pytest.raises(JaxotError, match='no object "three"'):
        jaxot.load(f"{file(COLLECTION)}#three")


def test_a_praat_grammars_settings_are_kept_and_ot_commands_say_what_they_leave_aside(cli, file):
    text = (
        (FILES / "harmonic.OTGrammar")
        .read_text()
        .replace("0 ! leak", "0.01")
        .replace("2 2", "-2 1")
    )
    path = file(text, "a.OTGrammar")
    status, _, err = cli("convert", path, path.with_stem("b"))
    assert (status, err) == (0, "")
    stored = jaxot.load(path.with_stem("b")).stored
    assert stored == ("HarmonicGrammar", 0.01, (3, -2), (3, 1), (0, 1))
    (line,) = cli("typology", path)[2].splitlines()
    assert "strategy (HarmonicGrammar), ranking values, plasticities and leak" in line


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
@pytest.mark.parametrize("style", ["text", "short text"])
def test_a_collection_that_praat_wrote_is_read(tmp_path, style):
    jaxot.save(jaxot.load(FILES / "harmonic.OTGrammar"), tmp_path / "g.OTGrammar")
    (tmp_path / "g.PairDistribution").write_text(
        '"ooTextFile"\n"PairDistribution"\n1 "x" "a" 1/4\n'
    )
    script = 'g = Read from file: "g.OTGrammar"\nRead from file: "g.PairDistribution"\n'
    script += f'plusObject: g\nSave as {style} file: "both.Collection"\n'
    (tmp_path / "s.praat").write_text(script)
    subprocess.run(["praat", "--run", tmp_path / "s.praat"], check=True, capture_output=True)
    system = jaxot.load(tmp_path / "both.Collection")
    assert (system.stored.strategy, system.frequencies.tolist()) == ("HarmonicGrammar", [0.25, 0])


@pytest.mark.parametrize("quote", ['"', ""])
def test_jaroszs_grammar_needs_no_header_and_may_name_its_structure_symbols(file, quote):
    text = (
        (FILES / "headless-grammar.txt").read_text().replace('"zu"', '"(zu)"').replace('"', quote)
    )
    system = jaxot.load(file(text.replace("1 tableaus", "structure symbols: ( )\n1 tableaus")))
    assert (system.labels, system.overt) == (("zub", "(zu)"), ("zub", "zu"))
    assert system.marks.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(JaxotError, match="line 4: 2 tableaus are announced, but 1 follow"):
        jaxot.load(file(text.replace("1 tableaus", "2 tableaus")))
