"""Graphs that a model cannot tell apart, which flatter or cap its scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gchgnn.evaluation.folds import Part
from gchgnn.targets import Target


@dataclass(frozen=True)
class Duplicates:
    """Numbers of graphs."""

    across_folds: int  # that are tested while a duplicate's label is in the training part
    conflicting: int  # that have a duplicate with another label


def find_duplicates(fingerprints: np.ndarray, targets: Sequence[Target], parts: Sequence[Part]) -> Duplicates:
    kinds = np.unique(fingerprints, return_inverse=True)[1]
    labelled, conflicting = np.zeros((2, len(kinds)), bool)
    for target in targets:
        low, high = np.full((2, len(kinds)), np.nan)
        np.fmin.at(low, kinds, target.values)
        np.fmax.at(high, kinds, target.values)
        labelled |= target.known
        conflicting |= target.known & (low < high)[kinds]
    across = sum((part.test & labelled & np.isin(kinds, kinds[part.train & labelled])).sum() for part in parts)
    return Duplicates(int(across), int(conflicting.sum()))
