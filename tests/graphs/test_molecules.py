import sys

import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.graphs.molecules import fragment_smiles, from_molecules, molecule

Chem = pytest.importorskip("rdkit.Chem")

SMILES = ["Cc1ccc2[nH]ccc2c1", "C[C@H](N)C(=O)[O-].[Na+]", "F/C=C/c1ccncc1", "O=[N+]([O-])c1ccco1", "[H]/N=C(/C)O"]


def labelled(item):
    """Each atom with its bonds and neighbours, in no order."""
    graphs = from_molecules([item])
    atoms = np.array(graphs.node_labels.names)[graphs.node_labels.codes]
    bonds = np.array(graphs.edge_labels.names)[graphs.edge_labels.codes]
    rows = zip(atoms, graphs.edge_ptr, graphs.edge_ptr[1:], strict=False)
    return sorted((atom, sorted(zip(bonds[a:b], atoms[graphs.neighbours[a:b]], strict=True))) for atom, a, b in rows)


def test_the_texts_that_models_hash_are_pinned():
    graphs = from_molecules(["[O-]c1ccccc1", "N#CC=[NH2+]"])
    assert graphs.node_labels.names == (
        "C,H0,0,chain,aliphatic",
        "C,H0,0,ring,aromatic",
        "C,H1,0,chain,aliphatic",
        "C,H1,0,ring,aromatic",
        "N,H0,0,chain,aliphatic",
        "N,H2,1,chain,aliphatic",
        "O,H0,-1,chain,aliphatic",
    )
    assert graphs.edge_labels.names == ("aromatic", "double", "single", "triple")


@pytest.mark.parametrize("smiles", SMILES)
def test_every_spelling_gives_the_same_graph(smiles):
    mol = Chem.MolFromSmiles(smiles)
    kekule, half, mapped = Chem.Mol(mol), Chem.Mol(mol), Chem.AddHs(mol)
    Chem.Kekulize(kekule, clearAromaticFlags=True)
    Chem.Kekulize(half)
    for atom in mapped.GetAtoms():
        atom.SetAtomMapNum(atom.GetIdx() + 1)
    mols = [mol, kekule, half, mapped, Chem.MolFromSmiles(smiles, sanitize=False)]
    texts = [Chem.MolToSmiles(kekule), Chem.MolToSmiles(mapped), Chem.MolToMolBlock(mol), Chem.MolToMolBlock(mapped)]
    before = [item.ToBinary() for item in mols]
    for item in [*mols, *texts, *Chem.MolToRandomSmilesVect(mol, 5, randomSeed=1)]:
        assert labelled(item) == labelled(smiles)
    assert [item.ToBinary() for item in mols] == before


def test_node_ids_count_the_atoms_as_written():
    graphs = from_molecules(["[H][O:7]C([H])([H])[NH2:1]", "CC"])
    assert graphs.node_ids.tolist() == [1, 2, 5, 0, 1]
    assert [atom.GetSymbol() for atom in molecule(graphs.molecules[0]).GetAtoms()] == ["O", "C", "N"]
    assert fragment_smiles(graphs.molecules[0], np.array([0, 1])) == "CO"


def test_a_bad_record_keeps_its_place_and_rdkit_stays_quiet(capfd):
    graphs = from_molecules(["CC", "C(", None, float("nan"), " ", "CN(C)(C)(C)C", "C C", "CCé", "CC\nO", "O"])
    assert np.diff(graphs.node_ptr).tolist() == [2, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    assert graphs.parsed.tolist() == [True, *[False] * 8, True]
    assert "valence" in graphs.errors[5]
    assert graphs.molecules[1] == b""
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("smiles", "stereo"), [("C[C@H](N)O", True), ("F/C=C/F", True), ("FC=CF", False)])
def test_stereochemistry_is_noted(smiles, stereo):
    mol = Chem.MolFromSmiles(smiles)
    for item in smiles, mol, Chem.MolToMolBlock(mol):
        assert from_molecules([item]).notes.unused == (("stereochemistry",) if stereo else ())


def test_other_items_and_a_missing_rdkit_are_explained(monkeypatch):
    with pytest.raises(InputError, match="not int"):
        from_molecules([3])
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    with pytest.raises(InputError, match=r"\[molecules\]"):
        from_molecules(["C"])
