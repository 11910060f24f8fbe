"""The contrastive loss, with sparse positives and exclusions."""

from typing import Any

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import Ragged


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


def _empty(tau: float, anchors: Tensor, *_: Tensor) -> Tensor:
    return anchors.new_empty(anchors.shape[0])


def _contrast(tau: float, *inputs: Tensor) -> Tensor:
    loss = _empty(tau, *inputs)
    native.launch("contrast", {"loss": loss}, **_checked(inputs), tau=tau)
    return loss


def _backward(grad_loss: Tensor, tau: float, *inputs: Tensor) -> tuple[Tensor, Tensor]:
    grad_anchors, grad_candidates = native.empty_like(*inputs[:2])
    outputs = {"grad_anchors": grad_anchors, "grad_candidates": grad_candidates}
    native.launch("contrast_backward", outputs, **_checked(inputs), tau=tau, grad_loss=grad_loss)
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
