"""To and from the graphs of networkx, which is optional."""

from types import ModuleType
from typing import Any

import numpy as np

from gchgnn.errors import InputError
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.records import Record, to_columns


class MissingNetworkx(InputError):
    """No fault of one file, so it ends the reading of a folder."""


def import_networkx() -> ModuleType:
    try:
        import networkx
    except ImportError:
        raise MissingNetworkx(
            "GraphML, GML, node-link JSON and to_networkx need networkx. Install it: pip install networkx"
        ) from None
    return networkx


def networkx_record(graph: Any, id_: Any = None) -> Record:
    place = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    own = dict(graph.graph)
    node_default, edge_default = own.pop("node_default", {}), own.pop("edge_default", {})  # from GraphML
    return Record(
        list(place),
        [(place[source], place[target]) for source, target, _ in edges],
        to_columns([node_default | data for data in graph.nodes.values()]),
        to_columns([edge_default | data for _, _, data in edges]),
        own,
        id_,
        graph.is_directed(),
    )


def to_networkx(graphs: GraphCollection, position: int) -> Any:
    """An `nx.Graph` whose nodes 0, 1, 2, ... have "id", "label" and any "attributes", and whose edges have "label"."""
    one, graph = graphs[position], import_networkx().Graph()
    for node, (id_, code) in enumerate(zip(one.ids_of_nodes(0).tolist(), one.node_labels.codes, strict=True)):
        graph.add_node(node, id=id_, label=one.node_labels.names[code])
        if one.node_attributes is not None:
            graph.nodes[node]["attributes"] = one.node_attributes[node].tolist()
    sources = np.repeat(np.arange(len(graph)), np.diff(one.edge_ptr))
    for source, target, code in zip(sources.tolist(), one.neighbours.tolist(), one.edge_labels.codes, strict=True):
        graph.add_edge(source, target, label=one.edge_labels.names[code])
    return graph
