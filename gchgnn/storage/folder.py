"""Writing a model folder atomically, and reading it back only if it is whole."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from gchgnn.errors import InputError
from gchgnn.io.tables import Columns, write_table

FORMAT, VERSION = "gchgnn-model", 1
MANIFEST, ARRAYS = "manifest.json", "arrays.safetensors"
FOLD_SCORES, OUT_OF_FOLD = "fold_scores.csv", "out_of_fold.csv"  # for the user; loading does not read them


def check_destination(path: Path) -> None:
    """Refuse a place that cannot take a model, or where saving would destroy something else."""
    if path.is_symlink() and not path.exists():
        raise InputError(f"{path}: is a link that leads nowhere.")
    if not path.exists():
        parent = next(folder for folder in path.absolute().parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"{path}: cannot be made, because {parent} is not a writable folder.")
    elif not path.is_dir():
        raise InputError(f"{path}: is a file, and a model is saved as a folder. Choose another name.")
    elif path.samefile("."):
        raise InputError(f"{path}: is the working folder, which saving would replace. Name a folder inside it.")
    elif names := {entry.name for entry in path.iterdir()}:
        if others := names - {MANIFEST, ARRAYS, FOLD_SCORES, OUT_OF_FOLD}:
            raise InputError(f"{path}: holds {min(others)}, which is no part of a model, so it is not replaced.")
        try:
            _read_manifest(path)
        except InputError as error:
            raise InputError(f"{error} The folder is not replaced.") from None


def write_folder(
    path: Path, manifest: dict[str, Any], arrays: dict[str, Tensor], tables: Mapping[str, Columns]
) -> None:
    check_destination(path)
    path = path.resolve()
    data = safetensors.torch.save({name: array.cpu().contiguous().clone() for name, array in arrays.items()})
    manifest = {"format": FORMAT, "version": VERSION} | manifest
    manifest["checksum"] = _checksum(manifest, data)
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{path.name}-", dir=path.parent))
    new, old = staging / "new", staging / "old"
    try:
        new.mkdir()
        (new / ARRAYS).write_bytes(data)
        (new / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        for name, columns in tables.items():
            write_table(columns, new / name)
        if path.exists():
            shutil.copymode(path, new)
            path.rename(old)
        new.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(staging)


def _read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        cause = f"is not a model folder: it has no {MANIFEST}" if path.exists() else "no such model folder"
        raise InputError(f"{path}: {cause}.")
    try:
        manifest = json.loads((path / MANIFEST).read_text(encoding="utf-8"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path / MANIFEST}: is damaged ({error}).") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{path / MANIFEST}: does not describe a gchgnn model.")
    return manifest


def saved_checksum(path: Path) -> str:
    """What tells one saved model from another, without reading its arrays."""
    return str(_read_manifest(path).get("checksum"))


def read_folder(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    manifest = _read_manifest(path)
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path}: has the newer format version {version}; this release reads up to {VERSION}. Upgrade gchgnn."
        )
    if not (path / ARRAYS).is_file():
        raise InputError(f"{path}: is damaged: {ARRAYS} is missing.")
    data = (path / ARRAYS).read_bytes()
    if manifest.pop("checksum", None) != _checksum(manifest, data):
        raise InputError(f"{path}: is damaged: {MANIFEST} or {ARRAYS} has changed since the model was saved.")
    return manifest, safetensors.torch.load(data)


def _checksum(manifest: dict[str, Any], data: bytes) -> str:
    """Of the manifest's content, not its text, which a change of line ends would alter."""
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode())
    digest.update(data)
    return digest.hexdigest()
