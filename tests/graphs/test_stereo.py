import pytest

from gchgnn.errors import InputError
from gchgnn.graphs import Reading, as_collection, molecules

Chem = pytest.importorskip("rdkit.Chem")
STEREO = Reading(stereo=True)
L_ALANINE, D_ALANINE = "N[C@@H](C)C(=O)O", "N[C@H](C)C(=O)O"


def texts(item, hints=STEREO):
    graphs = as_collection([item], hints)
    return sorted(coded.names[code] for coded in (graphs.node_labels, graphs.edge_labels) for code in coded.codes)


def spellings(smiles):
    mol = Chem.MolFromSmiles(smiles)
    mapped = Chem.Mol(mol)
    for atom in mapped.GetAtoms():
        atom.SetAtomMapNum(50 - atom.GetIdx())
    mols = [mol, Chem.AddHs(mol), mapped, Chem.RenumberAtoms(mol, list(range(mol.GetNumAtoms()))[::-1])]
    mols.append(Chem.MolFromMolBlock(Chem.MolToMolBlock(mol)))
    mols.append(molecules.molecule(as_collection([smiles], STEREO).molecules[0]))
    blocks = [Chem.MolToMolBlock(mol), Chem.MolToMolBlock(Chem.AddHs(mol))]
    return [*mols, *map(Chem.MolToSmiles, mols), *blocks, *Chem.MolToRandomSmilesVect(mol, 5, randomSeed=1)]


@pytest.mark.parametrize(
    ("smiles", "labels"),
    [
        (L_ALANINE, "S"),
        (D_ALANINE, "R"),
        ("N[C@@H](CS)C(=O)O", "R"),  # L-cysteine, where sulphur outranks the acid
        ("C/C=C/C", "EE"),  # once for each half of the bond
        ("C/C=C\\C", "ZZ"),
        ("C[C@H]1CC[C@H](C)CC1", "rr"),  # trans
        ("C[C@H]1CC[C@@H](C)CC1", "ss"),  # cis
        ("C[C@H](C)O", ""),
    ],
)
def test_cip_labels_are_the_same_for_every_spelling(smiles, labels):
    for item in spellings(smiles):
        assert "".join(text[-1] for text in texts(item) if text[-2] == ",") == labels


def test_mirror_images_differ_only_with_stereo():
    assert texts(L_ALANINE, None) == texts(D_ALANINE, None)
    assert set(texts(L_ALANINE)) - set(texts(L_ALANINE, None)) == {"C,H1,0,chain,aliphatic,S"}
    graphs = as_collection(L_ALANINE, STEREO)
    assert (graphs.reading, graphs.notes.unused) == (STEREO, ())


def test_a_molecule_that_exhausts_the_labeler_keeps_its_place(monkeypatch):
    monkeypatch.setattr(molecules, "_CIP_STEPS", 1)
    graphs = as_collection(["C[C@H]1CC[C@H](C)CC1", "CC"], STEREO)
    assert graphs.parsed.tolist() == [False, True]
    assert "CIP labels cannot be assigned" in graphs.errors[0]


@pytest.mark.parametrize("option", [{"directed": True}, {"edge_weight_column": "w"}, {"node_ids_as_labels": True}])
def test_molecules_refuse_the_options_of_other_graphs(option):
    with pytest.raises(InputError, match="does not apply to molecules"):
        as_collection(["CC"], Reading(**option))
