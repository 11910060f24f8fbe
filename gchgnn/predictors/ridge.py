"""Kernel ridge regression, whose leave-one-out predictions come in closed form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from gchgnn.predictors.kernel import Kernel
from gchgnn.training import Features

MAX_EXACT = 10_000  # labelled graphs; beyond them, LANDMARKS of them span the model and time is linear
LANDMARKS = 4096
MIN_HELD_OUT = 2048
PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Ridge:
    kernel: Kernel
    weights: Tensor  # [landmarks, outputs]
    offset: Tensor  # [outputs]
    penalty: float

    def __call__(self, graphs: Features) -> Tensor:
        """[graphs, outputs], in double precision."""
        chunks = torch.arange(len(graphs)).split(_CHUNK)
        return torch.cat([self.kernel(graphs.take(c)).double() @ self.weights.double() for c in chunks]) + self.offset


@dataclass(frozen=True, eq=False)
class HeldOut:
    """For some training graphs, what the model would have predicted without each."""

    graphs: Tensor
    predictions: Tensor


Solver = Callable[[float], tuple[Tensor, Tensor]]  # from a penalty to weights and held-out residuals


def fit_ridge(graphs: Features, targets: Tensor, order: Tensor, share: float) -> tuple[Ridge, HeldOut]:
    """Choose the penalty by leave-one-out error. Where there are too many graphs, `order` ranks the landmarks."""
    count, offset = len(graphs), targets.mean(0)
    shuffled = graphs.supernodes.fingerprints().argsort(stable=True)
    held = shuffled[-min(max(MIN_HELD_OUT, count // 2), MAX_EXACT) :]
    landmarks = graphs.take(shuffled if count <= MAX_EXACT else order[:LANDMARKS])
    kernel = Kernel(landmarks.supernodes, landmarks.embeddings, share)
    if count <= MAX_EXACT:
        solve = cache(_exact(kernel(landmarks), targets[shuffled] - offset, len(held)))
    else:
        solve = cache(_through_landmarks(kernel, landmarks, graphs, targets - offset, held))

    # The error has one minimum in practice, so walk downhill instead of trying every penalty.
    # A few labels cannot vouch for a large penalty, which would predict their mean for every graph.
    best, place, allowed = -1, 2, sum(penalty <= max(0.3, len(graphs) / 50) for penalty in PENALTIES)
    while place != best:
        best = place
        nearby = (p for p in (best, best - 1, best + 1) if 0 <= p < allowed)
        place = min(nearby, key=lambda p: solve(PENALTIES[p])[1].square().sum().item())
    weights, residuals = solve(PENALTIES[best])
    return Ridge(kernel, weights.contiguous(), offset, PENALTIES[best]), HeldOut(held, targets[held] - residuals)


def _factor(gram: Tensor, penalty: float) -> Tensor:
    diagonal = gram.diagonal().clone()
    gram.diagonal().add_(penalty)
    factor = torch.linalg.cholesky(gram.T)  # the same matrix, in the layout that LAPACK need not transpose
    gram.diagonal().copy_(diagonal)
    return factor


def _exact(gram: Tensor, targets: Tensor, held: int) -> Solver:
    """Holds out each of the last graphs, whose corner of the inverse needs only that corner of the factor."""

    def solve(penalty: float) -> tuple[Tensor, Tensor]:
        factor = _factor(gram, penalty)
        weights = torch.cholesky_solve(targets, factor)
        return weights, weights[-held:] / torch.cholesky_inverse(factor[-held:, -held:]).diagonal()[:, None]

    return solve


def _through_landmarks(kernel: Kernel, landmarks: Features, graphs: Features, targets: Tensor, held: Tensor) -> Solver:
    """The Nyström method: ridge regression on each graph's coordinates in the span of the landmarks."""
    basis = _factor(kernel(landmarks), PENALTIES[0])

    def coordinates(chunk: Tensor) -> Tensor:  # [landmarks, chunk]
        return torch.linalg.solve_triangular(basis, kernel(graphs.take(chunk)).T, upper=False)

    gram, moments = torch.zeros_like(basis), targets.new_zeros(len(basis), targets.shape[1])
    for chunk in torch.arange(len(graphs), device=targets.device).split(_CHUNK):
        part = coordinates(chunk)
        gram.addmm_(part, part.T)
        moments.addmm_(part, targets[chunk])
    sample = coordinates(held)

    def solve(penalty: float) -> tuple[Tensor, Tensor]:
        factor = _factor(gram.double(), penalty + 1e-6 * len(graphs)).float()  # the floor absorbs the sums' rounding
        slopes = torch.cholesky_solve(moments, factor)
        leverage = torch.linalg.solve_triangular(factor, sample, upper=False).square().sum(0)
        residuals = (targets[held] - sample.T @ slopes) / (1 - leverage[:, None]).clamp(min=1e-3)
        return torch.linalg.solve_triangular(basis.T, slopes, upper=True), residuals

    return solve
