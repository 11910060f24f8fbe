"""Node-link JSON, as networkx and D3 write it, and the JSON of graph2vec: one graph or a list of them."""

import json
from dataclasses import replace
from typing import Any

from gchgnn.errors import InputError
from gchgnn.graphs.networkx import MissingNetworkx, import_networkx, networkx_record
from gchgnn.graphs.records import Record
from gchgnn.io.files import File
from gchgnn.io.text import natural_key, parsing, written_ids

_STRUCTURE = ("nodes", "links", "edges", "features", "graph", "directed", "multigraph")


def read_json(file: File) -> list[Record]:
    with parsing(file, "JSON"):
        content = json.loads(file.read())
    if not isinstance(content, list):
        return [_record(file, content, "graph JSON")]
    records = []
    for number, item in enumerate(content, 1):
        try:
            records.append(_record(file, item, f"graph JSON in item {number}"))
        except MissingNetworkx:
            raise
        except InputError as error:
            records.append(Record(error=str(error)))
    if all(record.error for record in records):
        raise InputError(records[0].error) if records else file.error("the list holds no graphs.")
    return records


def _record(file: File, item: Any, what: str) -> Record:
    with parsing(file, what):
        if not isinstance(item, dict) or not item.keys() & {"nodes", "edges"}:
            raise ValueError('expected an object with "nodes" and "links" or "edges", or with "edges" and "features"')
        own = {key: value for key, value in item.items() if key not in _STRUCTURE}
        return _node_link(item, own) if "nodes" in item else _graph2vec(item, own)


def _node_link(item: dict[str, Any], own: dict[str, Any]) -> Record:
    links = item.get("links", item.get("edges", []))
    if not all(
        isinstance(part, list) and all(isinstance(row, dict) for row in part) for part in (item["nodes"], links)
    ):
        raise ValueError('"nodes" and "links" or "edges" must be lists of objects')
    # Unless the file says that it is undirected, the ends of its edges keep their order.
    data = (
        {"directed": True} | item | {"multigraph": True, "graph": own | dict(item.get("graph") or {}), "edges": links}
    )
    graph = import_networkx().node_link_graph(data, edges="edges")
    listed = import_networkx().node_link_graph(data | {"edges": []}, edges="edges")
    if len(listed) < len(item["nodes"]):
        raise ValueError("two nodes have the same id")
    if len(graph) > len(listed):
        raise ValueError(f'an edge names the node {list(graph)[len(listed)]!r}, which is not among the "nodes"')
    record = networkx_record(graph, graph.graph.get("id", graph.graph.get("name")))
    return record if "directed" in item else replace(record, directed=None)


def _graph2vec(item: dict[str, Any], own: dict[str, Any]) -> Record:
    edges, features = item["edges"], item.get("features", {})
    if not isinstance(edges, list) or not all(isinstance(edge, list) and len(edge) == 2 for edge in edges):
        raise ValueError('without "nodes", "edges" must be a list of pairs')
    if not isinstance(features, dict):
        raise ValueError('"features" must be an object with a label for each node')
    # The keys of an object are texts, while the edges name the same nodes by numbers.
    nodes = sorted(dict.fromkeys([*features, *(str(node) for edge in edges for node in edge)]), key=natural_key)
    place = {node: index for index, node in enumerate(nodes)}
    return Record(
        written_ids(nodes),
        [(place[str(source)], place[str(target)]) for source, target in edges],
        {"label": [features.get(node) for node in nodes]} if features else {},
        graph_data=own,
        id=own.get("id"),
        label_is="label",
    )
