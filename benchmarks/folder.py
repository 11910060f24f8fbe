"""Generated graphs as arrays, and as the TU folder that a user would hand to gchgnn."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv


@dataclass(frozen=True)
class Chunk:
    sizes: np.ndarray  # [graphs]
    node_labels: np.ndarray  # [nodes]
    edges: np.ndarray  # [edges, 4]: the graph, two of its nodes and the label, in the order of the graphs
    labels: np.ndarray  # [graphs]

    @property
    def ends(self) -> np.ndarray:
        """[edges, 2], with the nodes numbered from 0 through all graphs."""
        return self.edges[:, 1:3] + (self.sizes.cumsum() - self.sizes)[self.edges[:, :1]]


def write_tu(chunks: Iterable[Chunk], folder: Path, name: str = "GENERATED") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    parts = ("A", "edge_labels", "graph_indicator", "node_labels", "graph_labels")
    with ExitStack() as stack:
        files = [stack.enter_context((folder / f"{name}_{part}.txt").open("wb")) for part in parts]
        graphs = nodes = 1
        for chunk in chunks:
            ends = nodes + chunk.ends
            tables = (
                [ends.ravel(), ends[:, ::-1].ravel()],  # both directions, as the TU collection lists them
                [chunk.edges[:, 3].repeat(2)],
                [(graphs + np.arange(len(chunk.sizes))).repeat(chunk.sizes)],
                [chunk.node_labels],
                [chunk.labels],
            )
            for file, columns in zip(files, tables, strict=True):
                table = pa.table({str(index): column for index, column in enumerate(columns)})
                csv.write_csv(table, file, csv.WriteOptions(include_header=False))
            graphs, nodes = graphs + len(chunk.sizes), nodes + len(chunk.node_labels)
