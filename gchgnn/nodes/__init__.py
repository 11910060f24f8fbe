"""Classifiers of the nodes of one graph: GTN learns metapaths, and ImSSL copes with rare classes."""

from gchgnn.nodes.convert import as_node_graph
from gchgnn.nodes.evaluating import evaluate_nodes
from gchgnn.nodes.gcn import GCN
from gchgnn.nodes.gcn_classifier import GCNClassifier
from gchgnn.nodes.gtn import GTN
from gchgnn.nodes.gtn_classifier import GTNClassifier
from gchgnn.nodes.imssl import ImSSL, Objective
from gchgnn.nodes.imssl_classifier import ImSSLClassifier
from gchgnn.nodes.reading import read_nodes
from gchgnn.nodes.supernodes import supernode_graph

__all__ = [
    "GCN",
    "GTN",
    "GCNClassifier",
    "GTNClassifier",
    "ImSSL",
    "ImSSLClassifier",
    "Objective",
    "as_node_graph",
    "evaluate_nodes",
    "read_nodes",
    "supernode_graph",
]
