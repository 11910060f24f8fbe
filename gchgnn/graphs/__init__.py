"""Many graphs held in a few flat arrays."""

from gchgnn.graphs.coded import Coded, canonical_text
from gchgnn.graphs.collection import GraphCollection
from gchgnn.graphs.convert import as_collection
from gchgnn.graphs.demo import demo_graphs
from gchgnn.graphs.join import concatenate
from gchgnn.graphs.labels import encode_classes, is_labelled
from gchgnn.graphs.networkx import to_networkx
from gchgnn.graphs.notes import Notes
from gchgnn.graphs.reading import Reading

__all__ = [
    "Coded",
    "GraphCollection",
    "Notes",
    "Reading",
    "as_collection",
    "canonical_text",
    "concatenate",
    "demo_graphs",
    "encode_classes",
    "is_labelled",
    "to_networkx",
]
