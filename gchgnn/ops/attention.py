"""Hierarchical attention: over the supernodes of one type, then across the types."""

from typing import Any

import torch
from torch import Tensor

from gchgnn.ops import native
from gchgnn.ops.ragged import Ragged
from gchgnn.ops.transpose import transpose


def attend_within(
    links: Ragged, values: Tensor, core_scores: Tensor, supernode_scores: Tensor, keep: Tensor | None = None
) -> Tensor:
    """[rows, width]: Σ_j α_ij values_j, with α_i = softmax over row i of ReLU(core_i + supernode_j).

    `keep` multiplies each α, for dropout. An empty row gives zeros.
    """
    if native.twins_in_use():
        return attend_within_twin(links, values, core_scores, supernode_scores, keep)
    return attend_within_op(links.ptr, links.values, values, core_scores, supernode_scores, keep)[0]


def attend_across(vectors: Tensor, hidden: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
    """Σ_k β_k vectors_k and the detached β, where β = softmax_k(mean_i queryᵀ tanh(hidden_ki))."""
    if native.twins_in_use():
        return attend_across_twin(vectors, hidden, query)
    return attend_across_op(vectors, hidden, query)[:2]


def attend_within_twin(
    links: Ragged, values: Tensor, core_scores: Tensor, supernode_scores: Tensor, keep: Tensor | None = None
) -> Tensor:
    rows, columns = links.rows, links.values.long()
    scores = (core_scores[rows] + supernode_scores.index_select(0, columns)).relu()  # [links]
    top = torch.zeros_like(core_scores).scatter_reduce(0, rows, scores.detach(), "amax")
    weights = (scores - top[rows]).exp()
    alpha = weights / torch.zeros_like(core_scores).index_add(0, rows, weights)[rows]
    if keep is not None:
        alpha = alpha * keep
    messages = alpha[:, None] * values.index_select(0, columns)  # [links, width]
    return values.new_zeros(len(links), values.shape[1]).index_add(0, rows, messages)


def attend_across_twin(vectors: Tensor, hidden: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
    beta = ((hidden.tanh() @ query).sum(1) / max(hidden.shape[1], 1)).softmax(0)  # [types]
    return torch.einsum("k,kgd->gd", beta, vectors), beta.detach()


_WITHIN = ("ptr", "columns", "values", "core_scores", "supernode_scores", "keep")
_WITHIN_SCHEMA = "Tensor ptr, Tensor columns, Tensor values, Tensor core_scores, Tensor supernode_scores, Tensor? keep"


def _empty_within(ptr: Tensor, columns: Tensor, values: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return values.new_empty(ptr.shape[0] - 1, values.shape[1]), values.new_empty(columns.shape)


def _within(*inputs: Any) -> tuple[Tensor, Tensor]:
    Ragged(*inputs[:2]).check("columns", len(inputs[2]))
    out, alpha = _empty_within(*inputs)
    native.launch("attend_within", {"out": out, "alpha": alpha}, **dict(zip(_WITHIN, inputs, strict=True)))
    return out, alpha


def _within_backward(grad_out: Tensor, alpha: Tensor, *inputs: Any) -> tuple[Tensor, ...]:
    positions, segments = transpose(Ragged(*inputs[:2]), len(inputs[2]))
    grads = dict(zip((f"grad_{name}" for name in _WITHIN[2:5]), native.empty_like(*inputs[2:5]), strict=True))
    native.launch(
        "attend_within_backward",
        grads | {"grad_links": alpha.new_empty(alpha.shape)},
        **dict(zip(_WITHIN, inputs, strict=True)),
        transposed_ptr=positions.ptr,
        transposed_links=positions.values,
        transposed_segments=segments,
        alpha=alpha,
        grad_out=grad_out,
    )
    return tuple(grads.values())


def _empty_across(vectors: Tensor, hidden: Tensor, query: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    types = vectors.shape[0]
    return (
        vectors.new_empty(vectors.shape[1:]),
        vectors.new_empty(types),
        vectors.new_empty(types, *query.shape),
    )


def _across(vectors: Tensor, hidden: Tensor, query: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    out, beta, mean_tanh = _empty_across(vectors, hidden, query)
    partial = vectors.new_empty(len(vectors), native.kernels.SHARES, len(query))
    outputs = {"out": out, "beta": beta, "mean_tanh": mean_tanh, "partial": partial}
    native.launch("attend_across", outputs, vectors=vectors, hidden=hidden, query=query)
    return out, beta, mean_tanh


def _across_backward(
    grad_out: Tensor, beta: Tensor, mean_tanh: Tensor, vectors: Tensor, hidden: Tensor, query: Tensor
) -> tuple[Tensor, ...]:
    names = ("grad_vectors", "grad_hidden", "grad_query")
    grads = dict(zip(names, native.empty_like(vectors, hidden, query), strict=True))
    partial = beta.new_empty(len(beta), native.kernels.SHARES)
    native.launch(
        "attend_across_backward",
        grads | {"partial": partial, "grad_theta": beta.new_empty(len(beta))},
        vectors=vectors,
        hidden=hidden,
        query=query,
        mean_tanh=mean_tanh,
        beta=beta,
        grad_out=grad_out,
    )
    return tuple(grads.values())


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.mark_non_differentiable(*output[1:])
    ctx.save_for_backward(*output[1:], *inputs)


attend_within_op = native.define(f"attend_within({_WITHIN_SCHEMA}) -> (Tensor, Tensor)", _within, _empty_within)
_within_backward_op = native.define(
    f"attend_within_backward(Tensor grad_out, Tensor alpha, {_WITHIN_SCHEMA}) -> (Tensor, Tensor, Tensor)",
    _within_backward,
    lambda *arguments: native.empty_like(*arguments[4:7]),
)
native.differentiate(
    attend_within_op,
    _save,
    lambda ctx, grad, _: (None, None, *_within_backward_op(grad, *ctx.saved_tensors), None),
)

attend_across_op = native.define(
    "attend_across(Tensor vectors, Tensor hidden, Tensor query) -> (Tensor, Tensor, Tensor)",
    _across,
    _empty_across,
)
_across_backward_op = native.define(
    "attend_across_backward(Tensor grad_out, Tensor beta, Tensor mean_tanh, Tensor vectors, Tensor hidden,"
    " Tensor query) -> (Tensor, Tensor, Tensor)",
    _across_backward,
    lambda *arguments: native.empty_like(*arguments[3:]),
)
native.differentiate(attend_across_op, _save, lambda ctx, grad, *_: _across_backward_op(grad, *ctx.saved_tensors))
