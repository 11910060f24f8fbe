"""The graph isomorphism network (Xu et al., ICLR 2019) from PyG's layers, with the defaults of its authors' code."""

from copy import deepcopy
from itertools import islice, pairwise

import numpy as np
import torch
from sklearn.model_selection import train_test_split
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import MLP, GINConv, global_add_pool

from gchgnn import GraphCollection

LAYERS, WIDTH, BATCH = 4, 64, 32
EPOCHS, STEPS = 350, 50  # the authors' epoch is a number of random batches, here under half the graphs


def to_pyg(graphs: GraphCollection) -> list[Data]:
    x = nn.functional.one_hot(torch.tensor(graphs.node_labels.codes).long()).float()
    y = torch.tensor(np.unique(graphs.labels, return_inverse=True)[1])
    data = []
    for index, (start, end) in enumerate(pairwise(graphs.node_ptr)):
        ptr = graphs.edge_ptr[start : end + 1]
        edges = np.stack([graphs.neighbours[ptr[0] : ptr[-1]], np.arange(end - start).repeat(np.diff(ptr))])
        data.append(Data(x[start:end], torch.tensor(edges), y=y[index, None]))
    return data


class Gin(nn.Module):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        widths = [features] + [WIDTH] * LAYERS
        self.layers = nn.ModuleList(GINConv(MLP([width, WIDTH, WIDTH], plain_last=False)) for width in widths[:-1])
        self.scores = nn.ModuleList(nn.Sequential(nn.Linear(width, classes), nn.Dropout(0.5)) for width in widths)

    def forward(self, batch: Batch) -> Tensor:
        states = [batch.x]
        for layer in self.layers:
            states.append(layer(states[-1], batch.edge_index))
        pooled = (global_add_pool(x, batch.batch, len(batch)) for x in states)
        return torch.stack([score(x) for score, x in zip(self.scores, pooled, strict=True)]).sum(0)

    @torch.no_grad()
    def accuracy(self, batch: Batch) -> float:
        return (self.eval()(batch).argmax(1) == batch.y).float().mean().item()


def fold_accuracy(data: list[Data], tested: np.ndarray, epochs: int) -> tuple[float, int]:
    """The accuracy on the `tested` graphs, and the epoch that a tenth of the others chose."""
    torch.manual_seed(0)
    seen = [data[index] for index in np.flatnonzero(~tested)]
    y = [int(graph.y) for graph in seen]
    train, valid = train_test_split(seen, test_size=0.1, stratify=y, random_state=0)
    loader, valid = DataLoader(train, BATCH, shuffle=True), Batch.from_data_list(valid)
    model = Gin(data[0].num_features, max(y) + 1)
    adam = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    schedule = torch.optim.lr_scheduler.StepLR(adam, 50, 0.5)
    best, chosen, kept = -1.0, 0, model
    for epoch in range(1, epochs + 1):
        model.train()
        for batch in islice(loader, STEPS):
            adam.zero_grad()
            nn.functional.cross_entropy(model(batch), batch.y).backward()
            adam.step()
        schedule.step()
        if (accuracy := model.accuracy(valid)) > best:
            best, chosen, kept = accuracy, epoch, deepcopy(model)
    return kept.accuracy(Batch.from_data_list([data[index] for index in np.flatnonzero(tested)])), chosen
