"""Node features as a fitted model expects them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gchgnn.errors import InputError
from gchgnn.nodes.graph import NodeGraph

_CLIP = 10  # standard deviations


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises a table's numbers, so that a missing one is their mean. Flags of 0 and 1 stay as they are."""

    names: tuple[str, ...] | None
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
        return Scaling(graph.feature_names, graph.measured, means, spreads)

    def __call__(self, graph: NodeGraph) -> sp.coo_array:
        entries, width = graph.features.tocoo(), len(self.means)
        (rows, columns), values = entries.coords, entries.data.astype(np.float64)
        if self.names is not None and graph.feature_names is not None:
            if missing := {self.names[column] for column in self.measured} - {*graph.feature_names}:
                raise InputError(f"{graph.name} has no numbers in a column {min(missing)!r}, which the model needs.")
            place = {name: column for column, name in enumerate(self.names)}
            columns = np.array([place.get(name, -1) for name in graph.feature_names])[columns]
        elif entries.shape[1] != width:
            raise InputError(f"{graph.name} has {entries.shape[1]:,} features, and the model was fitted on {width:,}.")
        scores = (values - self.means[columns]) / self.spreads[columns]
        values = np.where(np.isin(columns, self.measured), scores.clip(-_CLIP, _CLIP), values)
        kept = (columns >= 0) & (values != 0)
        return sp.coo_array((values[kept], (rows[kept], columns[kept])), shape=(entries.shape[0], width))
