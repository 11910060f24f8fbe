import io
from pathlib import PurePosixPath

import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.graphs import Reading
from gchgnn.io.files import File
from gchgnn.io.molecules import holds_molecules, read_molecule_sheet, read_sdf, read_smi
from gchgnn.io.sheet import read_sheet

Chem = pytest.importorskip("rdkit.Chem")
FREE = Reading()


def file(text):
    return File(PurePosixPath("mine.csv"), lambda: io.BytesIO(text.encode()))


def read(text, hints=FREE, **named):
    return read_molecule_sheet(read_sheet(file(text)), Reading(**named), hints).whole()


def sizes(graphs):
    return np.diff(graphs.node_ptr).tolist()


def test_rows_keep_their_ids_labels_and_places():
    graphs = read("Name,Mol ID,SMILES,Label,Split\nx,007,CC,1.0,train\ny,7,C(,0,test\nz,=1+1,,N/A,test\n")
    assert (graphs.name, sizes(graphs)) == ("mine", [2, 0, 0])
    assert (graphs.ids.tolist(), graphs.labels.tolist()) == (["007", "7", "=1+1"], [1, 0, None])
    assert graphs.reading == Reading(smiles_column="SMILES", id_column="Mol ID", label_column="Label")
    assert list(graphs.columns) == ["Name", "Mol ID", "Split"]


def test_the_label_is_the_only_column_of_classes():
    rows = ["1,C,0,train,1.5,a", "2,N,1,test,2.5,a", "3,O,1,test,1.5,b", "4,S,0,train,2.5,b"]
    graphs = read("\n".join(["n,smiles,fold,part,mass,toxic", *rows]))
    assert (graphs.labels.tolist(), graphs.ids.tolist()) == (list("aabb"), [1, 2, 3, 4])
    graphs = read("\n".join(["n,smiles,active,part,mass,toxic", *rows]))
    assert (graphs.labels.tolist(), graphs.notes.label_candidates) == ([None] * 4, ("active", "mass", "toxic"))


def test_named_columns_must_exist_and_remembered_ones_need_not():
    text = "smiles,parent_smiles\nCCC,CCCC\n"
    with pytest.raises(InputError, match=r"'smiles', 'parent_smiles' could each .* --smiles-column"):
        read(text)
    assert sizes(read(text, Reading(smiles_column="PARENT_SMILES", label_column="gone"))) == [4]
    with pytest.raises(InputError, match=r"no column 'gone'.* 'smiles', 'parent_smiles'"):
        read(text, smiles_column="smiles", label_column="gone")


@pytest.mark.parametrize("text", ["structure,kind\nCCO,CI\nCCCN,CI\n", "CCO,a\nCCCN,b\n", "CCO\nCCCN\n"])
def test_smiles_are_found_by_content(text):
    assert holds_molecules(read_sheet(file(text)), FREE, FREE)
    assert sizes(read(text)) == [3, 4]


@pytest.mark.parametrize("text", ["source,target\nCCO,CCN\n", "p,q\nn1,n2\nC,N\n", "1,2\n2,3\n"])
def test_edges_are_not_molecules(text):
    assert not holds_molecules(read_sheet(file(text)), FREE, FREE)


@pytest.mark.parametrize(
    "text",
    [
        "CCO ethyl alcohol\n\n# note\nCC |$a;b$| b\n",
        "SMILES Name\nCCO ethyl alcohol\nCC b",
        "CCO\tethyl alcohol\t1\r\nCC\tb\t0\r\n",
    ],
)
def test_smi(text):
    graphs = read_smi(file(text), FREE, FREE).whole()
    assert (sizes(graphs), graphs.ids.tolist()) == ([3, 2], ["ethyl alcohol", "b"])


def test_sdf_records_keep_their_properties_even_if_they_fail():
    def record(title, smiles, label):
        block = Chem.MolToMolBlock(Chem.MolFromSmiles(smiles, sanitize=False))
        return f"{title}{block}>  <class>  (1)\n{label}\n\n> <note>\n\n$$$$\n"

    text = record("a", "CCO", "x") + record("b", "CN(C)(C)(C)C", "y") + record("", "C", "x")
    for form in text, text.replace("\n", "\r\n"), text.replace("$$$$\n", "$$$$\n\n"), text.removesuffix("$$$$\n"):
        graphs = read_sdf(file(form), FREE, FREE).whole()
        assert (sizes(graphs), graphs.ids.tolist(), graphs.labels.tolist()) == ([3, 0, 1], ["a", "b", ""], list("xyx"))
    with pytest.raises(InputError, match="several molecules"):
        read_sdf(file(text.replace("$$$$\n", "")), FREE, FREE)


@pytest.mark.parametrize(
    ("name", "records", "rejected", "label"),
    [
        ("BBBP.csv", 2050, 11, "p_np"),
        ("HIV.csv", 41127, 7, None),
        ("Tox21.csv", 7831, 8, None),
        ("ESOL.csv", 1128, 0, None),
        ("solubility.test.sdf", 257, 0, "SOL_classification"),
    ],
)
def test_public_files(data, name, records, rejected, label):
    found = File.on_disk(data / "molecules" / name)
    sdf = name.endswith(".sdf")
    graphs = (read_sdf(found, FREE, FREE) if sdf else read_molecule_sheet(read_sheet(found), FREE, FREE)).whole()
    assert (len(graphs), (~graphs.parsed).sum(), graphs.reading.label_column) == (records, rejected, label)
    assert label or graphs.notes.label_candidates
