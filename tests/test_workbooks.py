"""What a spreadsheet can hide: formulas without values, merged cells, and far-off cells."""

import zipfile

import openpyxl
import pytest
from conftest import FILES

import jaxot
from jaxot import JaxotError

HEADER = [None, None, None, "A", "B"]


def excel(path, rows, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, value in cells.items():
        book.active[name] = value
    for area in merged:
        book.active.merge_cells(area)
    book.save(path / "x.xlsx")
    return path / "x.xlsx"


def edited(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            for old, new in changes.items():
                text = text.replace(old, new)
            archive.writestr(name, text)
    return path


def open_document(path, last_rows):
    def cells(*texts):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return "".join(cell.format(text) if text else "<table:table-cell/>" for text in texts)

    rows = [cells("", "", "", "A", "B"), *(cells(*own) + more for own, more in last_rows)]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path / "x.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{table}</table:table>')
    return path / "x.ods"


def test_a_formula_without_a_saved_value_is_refused_by_its_cell(tmp_path):
    with pytest.raises(JaxotError, match="formula in D2 has no saved value"):
        jaxot.load(FILES / "formulas.xlsx")
    path = open_document(tmp_path, [(("x", "a", "1"), '<table:table-cell table:formula="of:=1"/>')])
    with pytest.raises(JaxotError, match="formula in D2 has no saved value"):
        jaxot.load(path)


def test_a_formulas_saved_value_counts_unless_it_is_a_stand_in(tmp_path):
    rows = [HEADER, ["x", "a", 1, "=1+1", 0], [None, "b", 0, 0, 1]]

    def marks(cell, computed):
        changes = {'"D2"><f>1+1</f><v /></c>': cell, '"D2"><f>1+1</f><v></v></c>': cell}
        changes |= {'fullCalcOnLoad="1"': ""} if computed else {}
        return jaxot.load(edited(excel(tmp_path, rows), changes)).marks[0, 0]

    assert marks('"D2"><f>1+1</f><v>2</v></c>', computed=False) == 2
    assert marks('"D2"><f t="shared" si="0"/><v>0</v></c>', computed=True) == 0
    assert marks('"D2" t="str"><f>""</f><v></v></c>', computed=True) == 0
    with pytest.raises(JaxotError, match="D2 has no saved value"):
        marks('"D2"><f>1+1</f><v>0</v></c>', computed=False)


def test_a_merged_mark_counts_for_all_its_rows(tmp_path):
    system = jaxot.load(FILES / "merged.xlsx")
    assert [each.outputs for each in jaxot.typology(system)] == [[["zub"]], [["zu"]]]
    spanning = 'table:number-rows-spanned="2" office:value-type="float" office:value="3"'
    rows = [
        (("x", "a", "1"), f"<table:table-cell {spanning}/>"),
        (("", "b", ""), "<table:covered-table-cell/>"),
    ]
    assert jaxot.load(open_document(tmp_path, rows)).marks[:, 0].tolist() == [3, 3]


def test_a_merged_title_or_input_stands_once(tmp_path):
    rows = [["Title"], HEADER, ["x", "a", 1, 1], [None, "b"], ["x", "c", 1, 1], [None, "d"]]
    system = jaxot.load(excel(tmp_path, rows, merged=["A1:E1", "A3:A4", "A5:A6", "D5:E5"]))
    assert (system.inputs, system.marks[2].tolist()) == (("x", "x"), [1, 1])


def test_a_far_off_cell_is_passed_over_or_else_refused_by_name(tmp_path):
    rows = [HEADER, ["x", "a", 1, 1, 0], [None, "b", 0, 0, 1]]
    assert jaxot.load(excel(tmp_path, rows, BZ3000=" ")).marks.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(jaxot.TooLargeError, match="XFD5000"):
        jaxot.load(FILES / "far-cell.xlsx")


def test_a_files_name_may_hold_a_number_sign_too(tmp_path):
    (path := tmp_path / "try#2.xlsx").write_bytes((FILES / "workplace.xlsx").read_bytes())
    assert jaxot.load(f"{path}#Toy.#").inputs == ("zub", "kam")
