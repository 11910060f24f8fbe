"""Molecules as labelled graphs, through RDKit.

Supernode keys are hashed from the texts of atoms and bonds, so saved models rely on them never changing.
"""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.ragged import pointers

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_WRITTEN_AT = "gchgnn_written_at"
_LOG_PREFIX = re.compile(r"^\[[\d:]+\] *(ERROR: *)?")


class _Unreadable(Exception):
    """Why one record is no molecule."""


def from_molecules(items: Iterable[Any]) -> GraphCollection:
    """A graph of the heavy atoms for each SMILES, mol block or RDKit molecule.

    An item that is missing or cannot be parsed becomes a graph of no nodes, with the reason in `errors`.
    """
    rdkit = import_rdkit()
    kinds: dict[tuple[Any, ...], int] = {}
    atoms, written_at, bonds = array("i"), array("i"), array("i")
    records: list[tuple[int, int, bytes, str]] = []  # atoms, bonds, binary form, error
    stereo = False
    with rdkit.rdBase.BlockLogs():
        for item in items:
            try:
                mol, places, has_stereo = _standardised(item)
            except _Unreadable as error:
                records.append((0, 0, b"", str(error)))
                continue
            stereo |= has_stereo
            written_at.extend(places)
            for a in _atoms(mol):
                kind = a.GetSymbol(), a.GetTotalNumHs(), a.GetFormalCharge(), a.IsInRing(), a.GetIsAromatic()
                atoms.append(kinds.setdefault(kind, len(kinds)))
            for bond in _bonds(mol):
                bonds.extend((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondType()))
            records.append((mol.GetNumAtoms(), mol.GetNumBonds(), mol.ToBinary(), ""))

    sizes, bond_counts, binaries, errors = np.array(records, object).reshape(-1, 4).T
    sizes, rows = sizes.astype(np.int64), np.array(bonds).reshape(-1, 3)
    types, type_codes = np.unique(rows[:, 2], return_inverse=True)
    graphs = GraphCollection.from_edges(
        sizes,
        rows[:, :2] + np.repeat(pointers(sizes)[:-1], bond_counts.astype(np.int64))[:, None],
        node_labels=Coded(np.array(atoms), tuple(_atom_text(*kind) for kind in kinds)),
        edge_labels=Coded(type_codes, tuple(rdkit.Chem.BondType.values[t].name.lower() for t in types.tolist())),
    )
    notes = replace(graphs.notes, one_way_edges=0, unused=("stereochemistry",) if stereo else ())
    return replace(graphs, node_ids=np.array(written_at), molecules=binaries, errors=errors, notes=notes)


def molecule(binary: bytes) -> "Mol":
    """The molecule of an entry of `GraphCollection.molecules`, with no atoms if its record failed."""
    chem = import_rdkit().Chem
    return chem.Mol(binary) if binary else chem.Mol()


def fragment_smiles(binary: bytes, nodes: Iterable[int]) -> str:
    """The SMILES of some nodes, numbered within their graph, and of the bonds between them."""
    atoms = sorted({int(node) for node in nodes})
    return (
        import_rdkit().Chem.MolFragmentToSmiles(
            molecule(binary), atoms, isomericSmiles=False, allHsExplicit=len(atoms) == 1
        )
        if atoms
        else ""
    )


def import_rdkit() -> Any:
    try:
        import rdkit.Chem
    except ImportError:
        raise InputError('Reading molecules needs RDKit. Install it with: pip install ".[molecules]"') from None
    return rdkit


def _atom_text(element: str, hydrogens: int, charge: int, ring: bool, aromatic: bool) -> str:
    return f"{element},H{hydrogens},{charge},{'ring' if ring else 'chain'},{'aromatic' if aromatic else 'aliphatic'}"


# By index, because RDKit's own iterators take twice as long.
def _atoms(mol: "Mol") -> Iterable[Any]:
    return map(mol.GetAtomWithIdx, range(mol.GetNumAtoms()))


def _bonds(mol: "Mol") -> Iterable[Any]:
    return map(mol.GetBondWithIdx, range(mol.GetNumBonds()))


def _standardised(item: Any) -> tuple["Mol", Iterable[int], bool]:
    """A molecule in one form for all its spellings, where each atom was written, and whether it has stereo."""
    chem = import_rdkit().Chem
    mol = _as_written(item)
    if not mol.GetNumAtoms():
        raise _Unreadable("The molecule has no atoms.")
    # Most SMILES show at a glance that they have no map numbers and no stereochemistry, which saves two passes.
    plain = isinstance(item, str) and not re.search(r"[:@/\\\s]", item)
    if not plain:
        for atom in _atoms(mol):
            atom.SetAtomMapNum(0)
    try:
        chem.SanitizeMol(mol)
        mol, places = _without_hydrogens(mol)
        if plain:
            return mol, places, False
        chem.AssignStereochemistry(mol, cleanIt=True)
    except (ValueError, RuntimeError) as error:
        raise _Unreadable(" ".join(str(error).split())) from None
    mol.RemoveAllConformers()
    centres = any(atom.GetChiralTag() for atom in _atoms(mol))
    return mol, places, centres or any(bond.GetStereo() > chem.BondStereo.STEREOANY for bond in _bonds(mol))


def _as_written(item: Any) -> "Mol":
    """A molecule of our own, unsanitised and with every atom that the item has."""
    chem = import_rdkit().Chem
    if isinstance(item, chem.Mol):
        return chem.Mol(item)
    if isinstance(item, str):
        return _parsed(item)
    if item is None or (item == item) is not True:  # NaN gives False, and pandas' NA gives NA
        raise _Unreadable("The molecule is missing.")
    raise InputError(f"Expected a SMILES or an RDKit molecule, not {type(item).__name__}.")


def _parsed(text: str) -> "Mol":
    rdkit = import_rdkit()
    smiles = text.strip()
    if not smiles:
        raise _Unreadable("The SMILES is empty.")
    with rdkit.rdBase.CaptureErrorLog() as log:
        if "\n" in smiles and "M  END" in smiles:
            mol = rdkit.Chem.MolFromMolBlock(text, sanitize=False, removeHs=False)
        elif smiles.isascii() and smiles.isprintable():  # RDKit would stop at another character, and say nothing
            options = rdkit.Chem.SmilesParserParams()
            options.sanitize = options.removeHs = options.parseName = False
            mol = rdkit.Chem.MolFromSmiles(smiles, options)
        elif "\n" in smiles:
            raise _Unreadable("The record has several lines, but is no mol block: it lacks 'M  END'.")
        else:
            raise _Unreadable("The SMILES holds a character that is not printable ASCII.")
    if mol is None:
        raise _Unreadable(_LOG_PREFIX.sub("", log.messages.partition("\n")[0]) or "RDKit cannot parse the record.")
    return mol


def _without_hydrogens(mol: "Mol") -> tuple["Mol", Iterable[int]]:
    if mol.GetNumHeavyAtoms() == mol.GetNumAtoms():
        return mol, range(mol.GetNumAtoms())
    chem = import_rdkit().Chem
    for place, atom in enumerate(_atoms(mol)):
        atom.SetIntProp(_WRITTEN_AT, place)
    # Only hydrogens that no one heavy atom can count stay nodes: lone, bridging, or in H2.
    options = chem.RemoveHsParameters()
    options.removeIsotopes = options.removeDefiningBondStereo = options.removeDummyNeighbors = True
    options.removeNontetrahedralNeighbors = options.removeWithQuery = True
    mol = chem.RemoveHs(mol, options)
    return mol, [atom.GetIntProp(_WRITTEN_AT) for atom in _atoms(mol)]
