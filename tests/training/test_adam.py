from copy import deepcopy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from gchgnn.ops import native
from gchgnn.settings import Recipe
from gchgnn.training.adam import Adam

BATCHES = [[0, 1, 4], [1, 2], [0, 4], [2], [0, 1, 2, 4]] * 4  # row 3 is in none


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        generator = torch.Generator().manual_seed(0)
        self.table, self.weight, self.bias = (
            nn.Parameter(torch.randn(shape, generator=generator)) for shape in [(5, 33), (33, 3), (3,)]
        )

    def forward(self, rows, sparse=True):
        vectors = nn.functional.embedding(torch.tensor(rows), self.table, sparse=sparse)
        return (vectors @ self.weight + self.bias).square().mean()


@pytest.mark.parametrize("twins", [False, True])
@pytest.mark.parametrize("batch", [None, 4], ids=["every row moves", "only the batch's rows move"])
def test_steps_equal_those_of_torch(batch, twins):
    ours = Network()
    theirs = deepcopy(ours)
    adam = Adam(ours, Recipe(batch=batch, rate=0.01, table_rate=0.05))
    optimisers = [
        torch.optim.Adam([theirs.weight, theirs.bias], lr=0.01),
        (torch.optim.SparseAdam if batch else torch.optim.Adam)([theirs.table], lr=0.05),
    ]
    for step, rows in enumerate(BATCHES):
        with native.use_twins(twins):
            adam.descend(ours(rows), step)
        theirs.zero_grad()
        theirs(rows, sparse=bool(batch)).backward()
        for optimiser in optimisers:
            optimiser.step()
    tolerance = 1e-4 if batch else 1e-5  # SparseAdam adds its epsilon before the bias correction
    assert_close(ours.state_dict(), theirs.state_dict(), rtol=tolerance, atol=tolerance)
    assert torch.equal(ours.table[3], Network().table[3])
