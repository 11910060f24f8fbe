"""Molecules as labelled graphs, through RDKit.

Supernode keys are hashed from the texts of atoms and bonds, so saved models rely on them never changing.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sized
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.checks import check_size
from gchgnn.graphs.coded import Coded
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.options import check_fits_molecules
from gchgnn.graphs.processes import batches, map_on_cores, usable_cores
from gchgnn.graphs.ragged import pointers
from gchgnn.graphs.reading import Reading

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_TASK = 256  # molecules that a process gets at a time
_ROUND = 256 * _TASK  # molecules whose texts are held at a time
_WORTH_PROCESSES = 32 * _TASK  # a few seconds of work, where starting them takes about one
_WRITTEN_AT = "gchgnn_written_at"
_CIP = "_CIPCode"
_CIP_STEPS = 1_250_000  # about a second; most molecules need fewer than 10,000
_LOG_PREFIX = re.compile(r"^\[[\d:]+\] *(ERROR: *)?")


class _Unreadable(Exception):
    """Why one record is no molecule."""


@dataclass(frozen=True, eq=False)
class _Parsed:
    """Some molecules, in flat arrays."""

    records: np.ndarray  # objects [molecules, 4]: the numbers of atoms and of bonds, the binary form, the error
    atoms: Coded
    written_at: np.ndarray  # int32 [atoms]
    bonds: Coded
    ends: np.ndarray  # int32 [bonds, 2], numbered within their molecule
    stereo: bool


def from_molecules(items: Iterable[Any], reading: Reading | None = None, threads: int | None = None) -> GraphCollection:
    """A graph of the heavy atoms for each SMILES, mol block or RDKit molecule.

    An item that is missing or cannot be parsed becomes a graph of no nodes, with the reason in `errors`.
    Many texts are parsed on `threads` cores, by default all.
    """
    check_fits_molecules(reading := reading or Reading())
    check_size(len(items) if isinstance(items, Sized) else 0, 0)
    import_rdkit()
    parse, parts = partial(_parse, cip=reading.stereo), []
    for some in batches(items, _ROUND):
        # An RDKit molecule would lose its properties on the way to another process.
        worth = len(some) >= _WORTH_PROCESSES and all(isinstance(item, str) for item in some)
        parts += map_on_cores(parse, list(batches(some, _TASK)), usable_cores(threads) if worth else 1)
    parts = parts or [parse([])]

    sizes, bond_counts, binaries, errors = np.concatenate([part.records for part in parts]).T
    sizes, ends = sizes.astype(np.int64), np.concatenate([part.ends for part in parts])
    atoms, bonds = Coded.join([part.atoms for part in parts]), Coded.join([part.bonds for part in parts])
    written_at, stereo = np.concatenate([part.written_at for part in parts]), any(part.stereo for part in parts)
    del parts
    ends += np.repeat(pointers(sizes)[:-1].astype(np.int32), bond_counts.astype(np.int64))[:, None]
    graphs = GraphCollection.from_edges(sizes, ends, node_labels=atoms, edge_labels=bonds)
    notes = replace(graphs.notes, one_way_edges=0, unused=("stereochemistry",) if stereo and not reading.stereo else ())
    return replace(
        graphs, node_ids=written_at, molecules=binaries.copy(), errors=errors.copy(), notes=notes, reading=reading
    )


def _parse(items: list[Any], cip: bool) -> _Parsed:
    """RDKit's getters are mapped over the atoms and bonds, which is much faster than a loop that calls them."""
    rdkit = import_rdkit()
    atom, bond = rdkit.Chem.Atom, rdkit.Chem.Bond
    traits = atom.GetSymbol, atom.GetTotalNumHs, atom.GetFormalCharge, atom.IsInRing, atom.GetIsAromatic
    kinds: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
    bond_kinds: dict[tuple[Any, str], int] = defaultdict(count().__next__)
    atom_codes, written_at, bond_codes, begins, ends = (array("i") for _ in range(5))
    records: list[tuple[int, int, bytes, str]] = []
    stereo = False
    with rdkit.rdBase.BlockLogs():
        for item in items:
            try:
                mol, places, may_have_stereo = _standardised(item)
                atoms, bonds = list(_atoms(mol)), list(_bonds(mol))
                has_stereo = may_have_stereo and (
                    any(map(atom.GetChiralTag, atoms))
                    or max(map(bond.GetStereo, bonds), default=0) > rdkit.Chem.BondStereo.STEREOANY
                )
                atom_cip, bond_cip = _cip_suffixes(mol) if has_stereo and cip else (repeat(""), repeat(""))
            except _Unreadable as error:
                records.append((0, 0, b"", str(error)))
                continue
            stereo |= has_stereo
            written_at.extend(places)
            atom_codes.extend(map(kinds.__getitem__, zip(*(map(get, atoms) for get in traits), atom_cip, strict=False)))
            bond_codes.extend(map(bond_kinds.__getitem__, zip(map(bond.GetBondType, bonds), bond_cip, strict=False)))
            begins.extend(map(bond.GetBeginAtomIdx, bonds))
            ends.extend(map(bond.GetEndAtomIdx, bonds))
            records.append((len(atoms), len(bonds), mol.ToBinary(), ""))
    return _Parsed(
        np.array(records, object).reshape(-1, 4),
        Coded(np.array(atom_codes), tuple(_atom_text(*kind) for kind in kinds)),
        np.array(written_at),
        Coded(np.array(bond_codes), tuple(kind.name.lower() + suffix for kind, suffix in bond_kinds)),
        np.column_stack([begins, ends]),
        stereo,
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
    """A molecule in one form for all its spellings, where each atom was written, and whether it may have stereo."""
    chem = import_rdkit().Chem
    mol = _as_written(item)
    if not mol.GetNumAtoms():
        raise _Unreadable("The molecule has no atoms.")
    # Most SMILES show at a glance that they have no map numbers and no stereochemistry, which saves passes.
    plain = isinstance(item, str) and not re.search(r"[:@/\\\s]", item)
    if not plain and (not isinstance(item, str) or re.search(r"[:\s]", item)):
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
    return mol, places, True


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
