"""Values that describe a whole graph, such as a dose. The predictor sees them; the embedding does not."""

import warnings
from dataclasses import dataclass

import numpy as np

from gchgnn.errors import DataWarning, ExampleWarning, InputError
from gchgnn.graphs import GraphCollection
from gchgnn.graphs.molecules import molecule
from gchgnn.io.values import as_numbers, column_of, has_decimal_commas, resembles_number, why_no_number, without_gaps

DESCRIPTORS = (
    "MolLogP",
    "MolWt",
    "TPSA",
    "NumHDonors",
    "NumHAcceptors",
    "NumRotatableBonds",
    "RingCount",
    "FractionCSP3",
)
MAX_LEVELS = 100
_CLIP = 10  # standard deviations


@dataclass(frozen=True)
class Covariate:
    name: str
    descriptor: bool  # computed by RDKit, and not read from a column
    levels: list[str]  # of a category; none for a number
    mean: float
    spread: float
    had_gaps: bool  # in the training graphs
    decimal_commas: bool = False

    def encoded(self, graphs: GraphCollection) -> np.ndarray:
        """[graphs, width]: a standard score or a one-hot level. Zeros stand for a missing or an unknown value."""
        texts = _texts(graphs, self.name, self.descriptor)
        if self.levels:
            return texts[:, None] == np.array(self.levels, object)
        return np.nan_to_num((as_numbers(texts, self.decimal_commas)[:, None] - self.mean) / self.spread).clip(
            -_CLIP, _CLIP
        )

    def faults(self, graphs: GraphCollection) -> np.ndarray:
        """For each graph, why its value cannot be used; empty if it can."""
        faults = np.full(len(graphs), "", object)
        if self.descriptor:
            return faults
        texts = _texts(graphs, self.name, False)
        if not self.levels:
            wrong = np.isnan(as_numbers(texts, self.decimal_commas)) & (texts != "")
            faults[wrong] = [f"The covariate {self.name!r} is {why_no_number(text)}." for text in texts[wrong]]
        elif new := set(texts) - {*self.levels, ""}:
            finding = f"The covariate {self.name!r} has values that training did not see"
            warnings.warn(ExampleWarning(finding, min(new)), stacklevel=2)
        if not self.had_gaps:
            faults[texts == ""] = f"The covariate {self.name!r} is missing."
        return faults


def _texts(graphs: GraphCollection, name: str, descriptor: bool) -> np.ndarray:
    if not descriptor:
        return without_gaps(column_of(graphs, name, "covariate"))
    if graphs.molecules is None:
        raise InputError("RDKit's descriptors need molecules, and these graphs were not read from SMILES or SDF.")
    from rdkit.Chem import Descriptors

    return np.array([repr(getattr(Descriptors, name)(molecule(binary))) for binary in graphs.molecules], object)


def fit_covariates(graphs: GraphCollection, columns: list[str], descriptors: bool) -> tuple[Covariate, ...]:
    wanted = [(name, False) for name in dict.fromkeys(columns)] + [(name, True) for name in DESCRIPTORS * descriptors]
    return tuple(_fit(graphs, name, descriptor) for name, descriptor in wanted)


def _fit(graphs: GraphCollection, name: str, descriptor: bool) -> Covariate:
    texts = _texts(graphs, name, descriptor)
    numbers, filled = as_numbers(texts), texts != ""
    wrong, gaps = np.flatnonzero(filled & np.isnan(numbers)), not filled.all()
    if not filled.any():
        raise InputError(f"The covariate {name!r} has no values.")
    if gaps:
        message = f"The covariate {name!r} is missing for some graphs, which are taken to have a typical value."
        warnings.warn(message, DataWarning, stacklevel=2)
    if not len(wrong) or descriptor:
        return Covariate(
            name,
            descriptor,
            [],
            float(np.nanmean(numbers)),
            float(np.nanstd(numbers)) or 1.0,
            gaps,
            has_decimal_commas(texts),
        )
    if 2 * len(wrong) < filled.sum() or sum(map(resembles_number, set(texts))) > max(10, len(set(texts)) / 2):
        raise InputError(
            f"The covariate {name!r} is numeric, but {graphs.ids[wrong[0]]} has {why_no_number(texts[wrong[0]])}."
        )
    if len(levels := np.unique(texts[filled]).tolist()) > MAX_LEVELS:
        raise InputError(f"The covariate {name!r} has {len(levels):,} different texts; the limit is {MAX_LEVELS}.")
    return Covariate(name, False, levels, 0.0, 1.0, gaps)
