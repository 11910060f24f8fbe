"""One forward pass of PyG's pooling layers, with their inputs made beforehand."""

from collections.abc import Callable

import torch
from torch_geometric import nn
from torch_geometric.loader import DataLoader
from torch_geometric.utils import to_dense_adj

from benchmarks.peers.gin import to_pyg
from gchgnn import GraphCollection

WIDTH, BATCH = 64, 128


def pooling_pass(name: str, graphs: GraphCollection) -> Callable[[], None]:
    """The graphs must be of one size. DiffPool is given its assignments, to a quarter as many clusters as nodes."""
    torch.manual_seed(0)
    dense, inputs = name == "dense_diff_pool", []
    for batch in DataLoader(to_pyg(graphs), BATCH):
        x = torch.randn(batch.num_nodes, WIDTH)
        if dense:
            adjacency = to_dense_adj(batch.edge_index, batch.batch)
            count, nodes, _ = adjacency.shape
            inputs.append(
                {"x": x.view(count, nodes, WIDTH), "adj": adjacency, "s": torch.randn(count, nodes, nodes // 4)}
            )
        else:
            inputs.append({"x": x, "edge_index": batch.edge_index, "batch": batch.batch})
    layer = nn.dense_diff_pool if dense else getattr(nn, name)(WIDTH).eval()

    @torch.no_grad()
    def forward() -> None:
        for arguments in inputs:
            layer(**arguments)

    return forward
