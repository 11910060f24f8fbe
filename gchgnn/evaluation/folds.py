"""Which graphs each round of an evaluation tests."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np

from gchgnn.errors import DataWarning, InputError


def deal(codes: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Stratified folds: shuffled graphs are dealt out class after class, so any class size works."""
    shuffled = np.random.default_rng(seed).permutation(len(codes))
    folds = np.empty(len(codes), np.int64)
    folds[shuffled[codes[shuffled].argsort(kind="stable")]] = np.arange(len(codes)) % count
    return folds


def held_out_parts(folds: Any, classes: np.ndarray, codes: np.ndarray, seed: int) -> list[np.ndarray]:
    """A mask for each round, from a number of folds or from each graph's fold."""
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
    return [folds == fold for fold in used]
