"""The contrastive loss, with sparse positives and exclusions."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import Ragged

TILE_CELLS = 1 << 24


def contrast(anchors: Tensor, candidates: Tensor, positives: Ragged, excluded: Ragged, tau: float) -> Tensor:
    """[anchors]: −log(Σ_{j in positives_i} s_ij / Σ_{k not in excluded_i} s_ik), s = exp(anchor · candidate / τ).

    An anchor for which either sum is empty has loss 0.
    """
    if native.twins_in_use():
        return contrast_twin(anchors, candidates, positives, excluded, tau)
    return contrast_op(tau, anchors, candidates, positives.ptr, positives.values, excluded.ptr, excluded.values)


def contrast_twin(anchors: Tensor, candidates: Tensor, positives: Ragged, excluded: Ragged, tau: float) -> Tensor:
    above = positives.dense(len(candidates), anchors.dtype)
    below = (excluded.dense(len(candidates), anchors.dtype) == 0).to(anchors.dtype)
    counts = above.any(1) & below.any(1)
    logits = anchors[counts] @ candidates.T / tau
    loss = (logits + below[counts].log()).logsumexp(1) - (logits + above[counts].log()).logsumexp(1)
    return anchors.new_zeros(len(anchors)).masked_scatter(counts, loss)


_INPUTS = ("anchors", "candidates", "positive_ptr", "positives", "excluded_ptr", "excluded")
_SCHEMA = ", ".join(f"Tensor {name}" for name in _INPUTS)


def _checked(inputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
    Ragged(*inputs[2:4]).check("positives", len(inputs[1]))
    Ragged(*inputs[4:6]).check("excluded", len(inputs[1]))
    return dict(zip(_INPUTS, inputs, strict=True))


def _tiles(tau: float, anchors: Tensor, candidates: Tensor, *lists: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """The GPU's form. For some anchors: their rows, the logarithms of both sums' terms, and which of them count."""
    positives, excluded, count = Ragged(*lists[:2]), Ragged(*lists[2:]), len(candidates)
    for rows in torch.arange(len(anchors), device=anchors.device).split(-(-TILE_CELLS // max(count, 1))):
        logits = anchors[rows] @ candidates.T / tau
        above, left_out = (
            positives.take(rows).dense(count, logits.dtype),
            excluded.take(rows).dense(count, logits.dtype) > 0,
        )
        yield rows, logits + above.log(), logits.masked_fill(left_out, -torch.inf), above.any(1) & ~left_out.all(1)


def _empty(tau: float, anchors: Tensor, *_: Tensor) -> Tensor:
    return anchors.new_empty(anchors.shape[0])


def _contrast(tau: float, *inputs: Tensor) -> Tensor:
    loss = _empty(tau, *inputs)
    arguments = _checked(inputs)
    if not native.cuda_stream(loss):
        native.launch("contrast", {"loss": loss}, **arguments, tau=tau)
        return loss
    for rows, above, below, counts in _tiles(tau, *inputs):
        loss[rows] = torch.where(counts, below.logsumexp(1) - above.logsumexp(1), 0)
    return loss


def _backward(grad_loss: Tensor, tau: float, *inputs: Tensor) -> tuple[Tensor, Tensor]:
    grad_anchors, grad_candidates = native.empty_like(*inputs[:2])
    arguments = _checked(inputs)
    if not native.cuda_stream(grad_anchors):
        outputs = {"grad_anchors": grad_anchors, "grad_candidates": grad_candidates}
        native.launch("contrast_backward", outputs, **arguments, tau=tau, grad_loss=grad_loss)
        return grad_anchors, grad_candidates
    grad_candidates.zero_()
    for rows, above, below, counts in _tiles(tau, *inputs):
        grad = torch.where(counts[:, None], below.softmax(1) - above.softmax(1), 0) * (grad_loss[rows, None] / tau)
        grad_anchors[rows] = grad @ arguments["candidates"]
        grad_candidates.addmm_(grad.T, arguments["anchors"][rows])
    return grad_anchors, grad_candidates


def _save(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    ctx.tau = inputs[0]
    ctx.save_for_backward(*inputs[1:])


contrast_op = native.define(f"contrast(float tau, {_SCHEMA}) -> Tensor", _contrast, _empty)
_backward_op = native.define(
    f"contrast_backward(Tensor grad_loss, float tau, {_SCHEMA}) -> (Tensor, Tensor)",
    _backward,
    lambda *arguments: native.empty_like(*arguments[2:4]),
)
native.differentiate(
    contrast_op,
    _save,
    lambda ctx, grad: (None, *_backward_op(grad, ctx.tau, *ctx.saved_tensors), None, None, None, None),
)
