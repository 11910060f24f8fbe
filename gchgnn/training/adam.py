"""Adam that touches only the table rows of a batch. It also spares torch.optim's import of the compiler."""

import torch
from torch import Tensor, nn

from gchgnn.ops.adam import adam_rows
from gchgnn.settings import Recipe


class Adam:
    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.recipe = recipe
        self.parameters = list(network.parameters())
        matrices = [weights.detach().view(-1, weights.shape[-1]) for weights in self.parameters]
        self.state = [(matrix, torch.zeros_like(matrix), torch.zeros_like(matrix)) for matrix in matrices]

    @property
    def tensors(self) -> list[Tensor]:
        """All that a step changes."""
        return [tensor for state in self.state for tensor in state]

    def descend(self, loss: Tensor, step: int) -> None:
        """Steps count from 0."""
        for state, grad in zip(self.state, torch.autograd.grad(loss, self.parameters), strict=True):
            rate = self.recipe.table_rate if grad.is_sparse else self.recipe.rate
            if grad.is_sparse and self.recipe.batch:
                rows, grad = grad._indices()[0], grad._values()
            else:  # without batches, a row that sampling passed over still moves by its momentum
                rows, grad = (
                    torch.arange(len(state[0]), device=grad.device),
                    grad.to_dense().reshape_as(state[0]),
                )
            adam_rows(*state, rows, grad, rate, step + 1)
