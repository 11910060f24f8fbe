"""GraphML, in which one file may hold several graphs."""

import warnings

from gchgnn.graphs.networkx import import_networkx, networkx_record
from gchgnn.graphs.records import Record
from gchgnn.io.files import File
from gchgnn.io.text import parsing


def read_graphml(file: File) -> list[Record]:
    # Not nx.read_graphml, which gives the first graph alone.
    reader = import_networkx().readwrite.graphml.GraphMLReader(force_multigraph=True)
    data = file.read().replace(b"<graphml>", f'<graphml xmlns="{reader.NS_GRAPHML}">'.encode(), 1)
    with parsing(file, "GraphML"), warnings.catch_warnings(action="ignore"):  # of ports and untyped keys
        graphs = list(reader(string=data))
    if not graphs:
        raise file.error("not valid GraphML: it holds no <graph>.")
    elements = reader.xml.findall(f"{{{reader.NS_GRAPHML}}}graph")
    if any("None" in graph for graph in graphs):  # what networkx makes of an absent id
        for tag, key in ("node", "id"), ("edge", "source"), ("edge", "target"):
            if any(element.get(key) is None for element in reader.xml.iter(f"{{{reader.NS_GRAPHML}}}{tag}")):
                raise file.error(f"not valid GraphML: one <{tag}> has no {key}.")
    return [networkx_record(graph, element.get("id")) for graph, element in zip(graphs, elements, strict=True)]
