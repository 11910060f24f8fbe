"""Molecules as labelled graphs, through RDKit.

Supernode keys are hashed from the texts of atoms and bonds, so saved models rely on them never changing.
"""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.options import check_fits_molecules
from gchgnn.graphs.ragged import pointers
from gchgnn.graphs.reading import Reading

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_WRITTEN_AT = "gchgnn_written_at"
_CIP = "_CIPCode"
_CIP_STEPS = 1_250_000  # about a second; most molecules need fewer than 10,000
_LOG_PREFIX = re.compile(r"^\[[\d:]+\] *(ERROR: *)?")


class _Unreadable(Exception):
    """Why one record is no molecule."""


def from_molecules(items: Iterable[Any], reading: Reading | None = None) -> GraphCollection:
    """A graph of the heavy atoms for each SMILES, mol block or RDKit molecule.

    An item that is missing or cannot be parsed becomes a graph of no nodes, with the reason in `errors`.
    """
    check_fits_molecules(reading := reading or Reading())
    rdkit = import_rdkit()
    kinds: dict[tuple[Any, ...], int] = {}
    bond_kinds: dict[tuple[Any, str], int] = {}
    atoms, written_at, bonds = array("i"), array("i"), array("i")
    records: list[tuple[int, int, bytes, str]] = []  # atoms, bonds, binary form, error
    stereo = False
    with rdkit.rdBase.BlockLogs():
        for item in items:
            try:
                mol, places, has_stereo = _standardised(item)
                atom_cip, bond_cip = _cip_suffixes(mol) if has_stereo and reading.stereo else (repeat(""), repeat(""))
            except _Unreadable as error:
                records.append((0, 0, b"", str(error)))
                continue
            stereo |= has_stereo
            written_at.extend(places)
            for a, cip in zip(_atoms(mol), atom_cip, strict=False):
                kind = a.GetSymbol(), a.GetTotalNumHs(), a.GetFormalCharge(), a.IsInRing(), a.GetIsAromatic(), cip
                atoms.append(kinds.setdefault(kind, len(kinds)))
            for bond, cip in zip(_bonds(mol), bond_cip, strict=False):
                code = bond_kinds.setdefault((bond.GetBondType(), cip), len(bond_kinds))
                bonds.extend((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), code))
            records.append((mol.GetNumAtoms(), mol.GetNumBonds(), mol.ToBinary(), ""))

    sizes, bond_counts, binaries, errors = np.array(records, object).reshape(-1, 4).T
    sizes, rows = sizes.astype(np.int64), np.array(bonds).reshape(-1, 3)
    graphs = GraphCollection.from_edges(
        sizes,
        rows[:, :2] + np.repeat(pointers(sizes)[:-1], bond_counts.astype(np.int64))[:, None],
        node_labels=Coded(np.array(atoms), tuple(_atom_text(*kind) for kind in kinds)),
        edge_labels=Coded(rows[:, 2], tuple(kind.name.lower() + cip for kind, cip in bond_kinds)),
    )
    notes = replace(graphs.notes, one_way_edges=0, unused=("stereochemistry",) if stereo and not reading.stereo else ())
    return replace(
        graphs, node_ids=np.array(written_at), molecules=binaries, errors=errors, notes=notes, reading=reading
    )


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


def _atom_text(element: str, hydrogens: int, charge: int, ring: bool, aromatic: bool, cip: str) -> str:
    place = f"{'ring' if ring else 'chain'},{'aromatic' if aromatic else 'aliphatic'}"
    return f"{element},H{hydrogens},{charge},{place}{cip}"


def _cip_suffixes(mol: "Mol") -> tuple[Iterable[str], Iterable[str]]:
    """For each atom and each bond, its CIP label after a comma, or "" if it has none."""
    from rdkit.Chem import rdCIPLabeler

    mol = import_rdkit().Chem.Mol(mol)  # the labeler rewrites the stereo of bonds
    atoms, bonds = list(_atoms(mol)), list(_bonds(mol))
    for part in atoms + bonds:
        part.ClearProp(_CIP)  # left by RDKit's older, approximate rules
    try:
        rdCIPLabeler.AssignCIPLabels(mol, maxRecursiveIterations=_CIP_STEPS)
    except (ValueError, RuntimeError) as error:  # the labels found so far would depend on the order of the atoms
        raise _Unreadable(f"Its CIP labels cannot be assigned ({error}). Read it without --stereo.") from None
    suffixes = [f",{part.GetProp(_CIP)}" if part.HasProp(_CIP) else "" for part in atoms + bonds]
    return suffixes[: len(atoms)], suffixes[len(atoms) :]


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
