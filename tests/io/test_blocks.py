"""Where a file is cut into blocks makes no difference."""

import os
import threading

import numpy as np
import pytest

from gchgnn import InputError, demo_graphs, read_graphs
from gchgnn.io import integers, lines, molecules, sheet
from gchgnn.io.read import open_graphs

Chem = pytest.importorskip("rdkit.Chem")


def record(title, smiles, **properties):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))
    return title + block + "".join(f"> <{name}>\n{value}\n\n" for name, value in properties.items()) + "$$$$\n"


SDF = record("a", "C", x=1) + record("b", "CC") + record("c", "CCC", y=2) + record("d", "O") + record("e", "CN", x=3)
FILES = {
    "regular.csv": "title\nid,smiles,label\na,C,1\nb,CC,0\n,,\nc,CCC,1\nd,O,0\ne,CN,1\n\n\n",
    "quoted.csv": 'id,smiles,note\r\na,C,\r\n\r\nb,CC,"two\r\nlines"\r\nc,CCC,\r\nd,O,x\r\ne,CN,',
    "names.smi": "C a\n# comment\nCC b\nCCC c\nO d\nCN\te\t1",
    "late.sdf": SDF,
}


def contents(graphs):
    arrays = graphs.node_ptr, graphs.edge_ptr, graphs.neighbours, graphs.ids, graphs.labels, *graphs.columns.values()
    labels = [np.array(coded.names)[coded.codes] for coded in (graphs.node_labels, graphs.edge_labels)]
    return [array.tolist() for array in (*arrays, *labels)], list(graphs.columns), graphs.reading


def shrink(monkeypatch):
    for module, name in (lines, "_BLOCK"), (integers, "_BLOCK"), (sheet, "_ROWS"), (molecules, "_ROWS"):
        monkeypatch.setattr(module, name, 2 if name == "_ROWS" else 40)


@pytest.mark.parametrize("name", FILES)
def test_molecules(tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    whole = read_graphs(tmp_path / name)
    assert (whole.ids.tolist(), np.diff(whole.node_ptr).tolist()) == (list("abcde"), [1, 2, 3, 1, 2])
    shrink(monkeypatch)
    assert contents(read_graphs(tmp_path / name)) == contents(whole)


def test_a_tu_set(tmp_path, monkeypatch, write_tu):
    write_tu(demo_graphs(10), tmp_path / "set")
    whole = read_graphs(tmp_path / "set")
    shrink(monkeypatch)
    assert contents(read_graphs(tmp_path / "set")) == contents(whole)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_though_it_gives_its_text_only_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.sdf")
    threading.Thread(target=pipe.write_text, args=(SDF,), daemon=True).start()
    assert read_graphs(pipe).ids.tolist() == list("abcde")


def test_an_sdf_that_changes_between_its_two_readings_is_refused(tmp_path):
    (path := tmp_path / "mine.sdf").write_text(SDF)
    with open_graphs(path) as found:
        path.write_text(record("a", "C", x=1))
        with pytest.raises(InputError, match=r"mine\.sdf, line \d+: the file changed"):
            found.whole()


def test_too_many_molecules_are_refused_before_any_is_parsed(tmp_path, monkeypatch):
    (path := tmp_path / "mine.sdf").write_text(SDF)
    monkeypatch.setattr(molecules, "MAX_GRAPHS", 4)
    monkeypatch.setattr(molecules, "from_molecules", None)
    with pytest.raises(InputError, match=r"mine\.sdf: a collection holds at most 4 graphs, not 5"):
        read_graphs(path)
