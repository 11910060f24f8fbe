"""One Adam step on chosen rows of a matrix, in a single pass over them."""

from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import check_indices

DECAY1, DECAY2, EPSILON = 0.9, 0.999, 1e-8


def adam_rows(
    weights: Tensor, mean: Tensor, square: Tensor, rows: Tensor, grad: Tensor, rate: float, step: int
) -> None:
    """Update the ascending `rows` of the weights and of both moments. Steps count from 1."""
    run = adam_rows_twin if native.twins_in_use() else adam_rows_op
    run(weights, mean, square, rows, grad, rate, step)


def adam_rows_twin(
    weights: Tensor, mean: Tensor, square: Tensor, rows: Tensor, grad: Tensor, rate: float, step: int
) -> None:
    mean[rows] = DECAY1 * mean[rows] + (1 - DECAY1) * grad
    square[rows] = DECAY2 * square[rows] + (1 - DECAY2) * grad**2
    spread = (square[rows] / (1 - DECAY2**step)).sqrt()
    weights[rows] -= rate * mean[rows] / (1 - DECAY1**step) / (spread + EPSILON)


def _adam_rows(
    weights: Tensor, mean: Tensor, square: Tensor, rows: Tensor, grad: Tensor, rate: float, step: int
) -> None:
    check_indices("rows", rows, len(weights))
    if (rows[1:] <= rows[:-1]).any():
        raise ValueError("rows must ascend")
    correction = (1 - DECAY2**step) ** 0.5
    native.launch(
        "adam_rows",
        {"weights": weights, "mean": mean, "square": square},
        rows=rows,
        grad=grad,
        step_size=rate * correction / (1 - DECAY1**step),
        decay1=DECAY1,
        decay2=DECAY2,
        epsilon=EPSILON * correction,
    )


adam_rows_op = native.define(
    "adam_rows(Tensor(a!) weights, Tensor(b!) mean, Tensor(c!) square, Tensor rows, Tensor grad, float rate,"
    " int step) -> ()",
    _adam_rows,
    lambda *_: None,
)
