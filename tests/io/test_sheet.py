import io
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.parquet
import pytest

from gchgnn.errors import DataWarning, InputError
from gchgnn.io.columns import find_column
from gchgnn.io.files import File
from gchgnn.io.sheet import read_sheet

CLEAN = "id,smiles,y\n007,CC,1\nb,CO,\n"
CELLS = {"id": ["007", "b"], "smiles": ["CC", "CO"], "y": ["1", ""]}


def read(content, name="t.csv"):
    data = content.encode() if isinstance(content, str) else content
    return read_sheet(File(PurePosixPath(name), lambda: io.BytesIO(data)))


def cells(sheet):
    return {name: column.to_pylist() for name, column in sheet.columns.items()}


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", mark) for mark in [",", ";", "\t", "|", " , "]),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", "\n,,\n", ",\n", "\n  \n"]),
        *(top + CLEAN for top in ["\ufeff", "My data\n\n", "My data,,\n", "Made by, me, today\n", "sep=,\n", "# a\n"]),
        CLEAN.replace(",CC,", ', "CC",'),
        CLEAN.rstrip(),
    ],
)
def test_other_ways_to_save_a_table_give_the_clean_one(text):
    assert cells(read(text)) == CELLS


def test_lines_are_those_of_the_file():
    assert read("Title\n\nid,smiles\na,C\n\nb,C\n").lines.tolist() == [4, 6]
    assert read('id,smiles\n"a\nb",C\nc,C\n').lines.tolist() == [2, 4]


def test_numbers_alone_are_no_header():
    assert cells(read("# edges\n1  2\n2 3\n")) == {"column 1": ["1", "2"], "column 2": ["2", "3"]}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "c,C,1,2\n", "t.csv", "line 4: the row has 4 cell"),
        (CLEAN + "c,C\n", "t.csv", "line 4: the row has 2 cell"),
        ("smiles,y\na,C,1\nb,C,0\n", "t.csv", "line 2: the row has 3 cell"),
        (CLEAN + 'c,C,"1\nd,C,1\n', "t.csv", "line 4: a quote"),
        (CLEAN + CLEAN, "t.csv", "line 4: the header stands here again"),
        ("y,smiles,y\n1,C,0\n", "t.csv", "more than one column 'y'"),
        (CLEAN.encode("utf-16"), "t.csv", "not UTF-8"),
        ("\n", "t.csv", "empty"),
        (CLEAN, "t.parquet", "not a Parquet file"),
    ],
)
def test_a_fault_is_named(content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_row_of_totals_warns():
    with pytest.warns(DataWarning, match="line 4, 'Total'"):
        read(CLEAN + "Total,,1\n")


def test_excel(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ["My data"], [], list(CELLS), ["007", "CC", 1.0], ["b", "CO"]:
        book.active.append(row)
    book.create_sheet("Notes").append(["more"])
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(DataWarning, match="not 'Notes'"):
        sheet = read_sheet(File.on_disk(tmp_path / "t.xlsx"))
    assert (cells(sheet), sheet.lines.tolist()) == (CELLS, [4, 5])
    with pytest.raises(InputError, match="damaged"):
        read(CLEAN, "t.xlsx")


def test_parquet(tmp_path):
    table = pa.table(CELLS | {"y": [1.0, float("nan")], "on": [True, None], "list": [[1], None]})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    assert cells(read_sheet(File.on_disk(tmp_path / "t.parquet"))) == CELLS | {"on": ["True", ""], "list": ["[1]", ""]}


def test_a_column_is_found_in_any_case_but_its_own_first():
    assert [find_column(["Y", "y", "Id"], name) for name in ["y", " ID", "x"]] == ["y", "Id", None]
