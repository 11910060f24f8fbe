"""GChgnn's heterogeneous graph, for node classifiers."""

from typing import Any

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted

from gchgnn.errors import InputError
from gchgnn.estimators import GChgnn
from gchgnn.estimators.base import Estimator
from gchgnn.graphs import as_collection
from gchgnn.graphs.labels import encode_classes


def supernode_graph(graphs: Any, model: Any = None) -> Any:
    """PyG's `HeteroData`: a node of the type "graph" for each graph, linked both ways to the supernodes that it holds.

    The supernodes are those of a fitted `model`, or else those that the default would learn from these graphs.
    A graph's `x` is its log numbers of nodes and edges, and its `y` the place of its label in `classes`, or −1.
    Supernodes have a `key`.
    """
    try:
        from torch_geometric.data import HeteroData
    except ImportError:
        raise InputError("HeteroData needs PyTorch Geometric. Install it with: pip install torch-geometric") from None
    if model is None:
        model = GChgnn(dim=1, epochs=0).fit(graphs := as_collection(graphs))
    if not isinstance(model, Estimator):
        raise InputError(f"The supernodes come from a fitted GChgnn estimator, not from a {type(model).__name__}.")
    check_is_fitted(model)
    graphs, vocabulary, data, start = model._graphs(graphs), model.model_.encoder.vocabulary, HeteroData(), 0
    features = model._describe(graphs)
    links, (classes, codes) = vocabulary.link(features.supernodes), encode_classes(graphs.labels)
    data["graph"].x, data.classes = features.sizes.cpu(), classes.tolist()
    if np.any(codes >= 0):
        data["graph"].y = torch.tensor(codes)
    for index, (name, keys) in enumerate(vocabulary.by_type.items()):
        held = links.of_type(index).matrix
        ends = torch.stack([held.rows, held.values.long() - start]).cpu()
        data[name].num_nodes, data[name].key = len(keys), keys.cpu()
        data["graph", "holds", name].edge_index, data[name, "in", "graph"].edge_index = ends, ends.flip(0)
        start += len(keys)
    return data
