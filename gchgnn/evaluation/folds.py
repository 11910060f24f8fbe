"""Which graphs each round of an evaluation tests."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs import GraphCollection, canonical_text
from gchgnn.io.columns import find_column

_ROLES = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_ROLES |= dict.fromkeys(("valid", "validation", "val", "dev", ""), "valid")


def deal(codes: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Stratified folds: shuffled graphs are dealt out class after class, so any class size works."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    folds = np.empty(len(codes), np.int64)
    folds[shuffled[codes[shuffled].argsort(kind="stable")]] = np.arange(len(codes)) % count
    return folds


@dataclass(frozen=True, eq=False)
class Part:
    """The masks of one round. A graph in neither takes no part in it."""

    train: np.ndarray
    test: np.ndarray


def column_of(graphs: GraphCollection, column: Any, what: str) -> np.ndarray:
    """Texts for the records that are graphs, from the name of one of the input's columns or from a value for each."""
    if isinstance(column, str):
        if (name := find_column(graphs.columns, column)) is None:
            others = ", ".join(map(repr, graphs.columns)) or "none"
            raise InputError(f"{graphs.name}: there is no {what} column {column!r}. Its other columns: {others}.")
        column = graphs.columns[name]
    texts = np.array([value.strip() if isinstance(value, str) else canonical_text(value) for value in column], object)
    if len(texts) != len(graphs):
        raise InputError(f"There are {len(graphs):,} graphs but {len(texts):,} {what} values.")
    return texts[graphs.parsed]


def given_split(names: np.ndarray, ids: np.ndarray, labelled: np.ndarray) -> Part:
    roles = np.array([_ROLES.get(name.lower()) for name in names])
    if len(unknown := np.flatnonzero(np.equal(roles, None))):  # type: ignore[call-overload]
        raise InputError(f"The split of {ids[unknown[0]]} is {names[unknown[0]]!r}; it must be train, valid or test.")
    for role in ("train", "test"):
        if not (labelled & (roles == role)).any():
            raise InputError(f"The split has no labelled graph in its {role} part.")
    return Part(roles == "train", roles == "test")


def cross_validation(folds: Any, classes: np.ndarray, codes: np.ndarray, seed: int) -> list[Part]:
    """The rounds, from a number of folds or from each graph's fold."""
    labelled = codes >= 0
    if isinstance(folds, Integral):
        count = int(folds)
        if count < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
        if count > labelled.sum():
            raise InputError(
                f"{count} folds need {count} labelled graphs, and there are {labelled.sum()}. "
                "Ask for fewer folds, or for 0 to skip the evaluation."
            )
        sizes = np.bincount(codes[labelled])
        if sizes.min() < count:
            warnings.warn(
                f"The class {classes.tolist()[sizes.argmin()]!r} has fewer graphs ({sizes.min()}) than there are "
                f"folds ({count}), so some folds do not test it and the scores are rough.",
                DataWarning,
                stacklevel=2,
            )
        folds = np.full(len(codes), -1)
        folds[labelled] = deal(codes[labelled], count, seed)
    if isinstance(folds, list | tuple) and not all(isinstance(fold, Integral) for fold in folds):
        folds = None
    folds = np.asarray(folds)
    if folds.shape != codes.shape or folds.dtype.kind not in "iu":
        raise InputError(f"folds must be a number, or {len(codes):,} whole numbers that give each graph's fold.")
    used = np.unique(folds[labelled])
    if len(used) < 2:
        raise InputError("The folds put every labelled graph in one fold, which leaves none to train on.")
    return [Part(folds != fold, folds == fold) for fold in used]
