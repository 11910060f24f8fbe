"""Node features as a fitted model expects them."""

import warnings
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gchgnn.errors import ExampleWarning, InputError
from gchgnn.io.columns import find_column
from gchgnn.nodes.graph import NodeGraph

_CLIP = 10  # standard deviations


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises a table's numbers, so that a missing one is their mean. Flags of 0 and 1 stay as they are."""

    names: tuple[str, ...] | None
    columns: tuple[str, ...]
    measured: tuple[int, ...]
    means: np.ndarray  # [width]
    spreads: np.ndarray

    @staticmethod
    def of(graph: NodeGraph) -> "Scaling":
        width, by_column = graph.features.shape[1], graph.features.tocsc()
        means, spreads = np.zeros(width), np.ones(width)
        for column in graph.measured:
            values = by_column.data[by_column.indptr[column] : by_column.indptr[column + 1]].astype(np.float64)
            if not np.isin(values, (0, 1)).all():
                means[column], spreads[column] = values.mean(), values.std() or 1
        return Scaling(graph.feature_names, graph.feature_columns, graph.measured, means, spreads)

    def _places(self, graph: NodeGraph, known: tuple[str, ...], names: tuple[str, ...]) -> np.ndarray:
        """The model's column for each of the graph's features, or −1. A name is "column" or "column=value"."""
        spelt = {}
        for column in self.columns:
            if (found := find_column(graph.feature_columns, column)) is None:
                raise InputError(f"{graph.name} lacks the features {column!r}, which the model needs.")
            spelt[found] = column
        place, places = {name: column for column, name in enumerate(known)}, []
        for name in names:
            column, *value = name.partition("=")
            places.append(place.get(spelt.get(column, column) + "".join(value), -1))
        if new := [name for name, at in zip(names, places, strict=True) if at < 0 and name.partition("=")[0] in spelt]:
            warnings.warn(ExampleWarning("Some features have values that training did not see", min(new)), stacklevel=1)
        return np.array(places)

    def __call__(self, graph: NodeGraph) -> sp.coo_array:
        entries, width = graph.features.tocoo(), len(self.means)
        (rows, columns), values = entries.coords, entries.data.astype(np.float64)
        if self.names is not None and graph.feature_names is not None:
            columns = self._places(graph, self.names, graph.feature_names)[columns]
        elif entries.shape[1] != width:
            raise InputError(f"{graph.name} has {entries.shape[1]:,} features, and the model was fitted on {width:,}.")
        scores = (values - self.means[columns]) / self.spreads[columns]
        values = np.where(np.isin(columns, self.measured), scores.clip(-_CLIP, _CLIP), values)
        kept = (columns >= 0) & (values != 0)
        return sp.coo_array((values[kept], (rows[kept], columns[kept])), shape=(entries.shape[0], width))
