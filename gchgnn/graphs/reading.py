"""The choices that turn a file into graphs."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Reading:
    """None leaves a choice to the reader. Names of columns and attributes match in any letter case."""

    format: str | None = None
    smiles_column: str | None = None
    id_column: str | None = None  # names each molecule or graph
    label_column: str | None = None
    graph_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    node_column: str | None = None  # names each node in a table of nodes
    node_label_column: str | None = None  # also the node attribute of GraphML, GML and node-link JSON
    attribute_columns: tuple[str, ...] | None = None  # the continuous node attributes, in order
    attributes: bool = True
    directed: bool = False  # each half-edge's label says which way the edge runs
    edge_label_column: str | None = None  # also an edge attribute, like the next
    edge_weight_column: str | None = None
    node_ids_as_labels: bool = False
    stereo: bool = False  # atoms and bonds carry their CIP labels
