"""Kernel ridge regression. What it would predict without a graph, or without a group, comes in closed form."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from gchgnn.checkpoints import resumable
from gchgnn.ops.keys import combine
from gchgnn.ops.ragged import pointers
from gchgnn.predictors.kernel import Kernel
from gchgnn.training import Features

MAX_EXACT = 10_000  # labelled graphs; beyond them, LANDMARKS of them span the model and time is linear
LANDMARKS = 4096
MIN_HELD_OUT = 2048
PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
CHUNK = 4096
_BAND = 512

Solver = Callable[[float], tuple[Tensor, Tensor]]  # from a penalty to weights and held-out residuals


@dataclass(frozen=True, eq=False)
class Ridge:
    weights: Tensor  # [landmarks, outputs]
    offset: Tensor  # [outputs]
    penalty: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """For some training graphs, what the model would have predicted without each one's group."""

    graphs: Tensor
    predictions: Tensor


def fit_ridges(
    graphs: Features, targets: Sequence[Tensor], groups: Tensor, ranking: Tensor, around: Callable[[Features], Kernel]
) -> tuple[Kernel, list[tuple[Ridge, HeldOut]]]:
    """One kernel, and a ridge for each [graphs, outputs] target, whose rows are NaN where it is unknown.

    Where there are too many graphs, the first of `ranking` are the landmarks, `around` which the kernel is built.
    """
    order, exact = _by_group(graphs.supernodes.fingerprints(), groups), len(graphs) <= MAX_EXACT
    # A landmark would keep its own basis function when held out, and so would not stand for a new graph.
    spare = order[-min(len(graphs) // 5, MAX_EXACT) :]
    landmarks = graphs.take(order if exact else _distinct(graphs, ranking[~torch.isin(ranking, spare)])[:LANDMARKS])
    kernel = around(landmarks)
    gram, fits = kernel(landmarks), []
    for target in targets:
        known = ~target[order, 0].isnan()
        rows = order[known]
        wanted = max(MIN_HELD_OUT, len(rows) // 2) if exact else max(1, int(known[-len(spare) :].sum()))
        offset, sizes = target[rows].mean(0), _last_groups(groups[rows], wanted)
        centred, held = (target[rows] - offset).float(), rows[-int(sizes.sum()) :]
        solve = _exact(gram, known, centred, sizes) if exact else _nystrom(kernel, gram, graphs, rows, centred, sizes)
        penalty, weights, residuals = _tuned(solve, len(rows))
        fits.append((Ridge(weights.contiguous(), offset, penalty), HeldOut(held, target[held] - residuals)))
    return kernel, fits


def _distinct(graphs: Features, rows: Tensor) -> Tensor:
    """The rows without those that repeat an earlier one's supernodes and covariates, and so add nothing to the span."""
    keys = graphs.supernodes.fingerprints()
    for column in graphs.covariates.T:
        keys = combine(keys, column.contiguous().view(torch.int32).long())
    keys, order = keys[rows].sort(stable=True)
    return rows[order[pointers(keys.unique_consecutive(return_counts=True)[1])[:-1]].sort().values]


def _by_group(fingerprints: Tensor, groups: Tensor) -> Tensor:
    """An order that keeps each group together, and is otherwise that of a hash of content."""
    least = fingerprints.new_zeros(int(groups.max()) + 1).scatter_reduce(
        0, groups, fingerprints, "amin", include_self=False
    )
    order = groups.argsort(stable=True)
    return order[least[groups[order]].argsort(stable=True)]


def _last_groups(groups: Tensor, count: int) -> Tensor:
    """The sizes of the groups that hold the last `count` graphs. The first is cut only if they would be too many."""
    sizes = groups.unique_consecutive(return_counts=True)[1].flip(0)
    ends = sizes.cumsum(0)
    wanted = ends - sizes < count
    return (sizes - (ends - MAX_EXACT).clamp(min=0))[wanted].flip(0)


def _tuned(solve: Solver, count: int) -> tuple[float, Tensor, Tensor]:
    # The error has one minimum in practice, so walk downhill instead of trying every penalty.
    # A few labels cannot vouch for a large penalty, which would predict their mean for every graph.
    solve, allowed = cache(solve), sum(penalty <= max(0.3, count / 50) for penalty in PENALTIES)
    best, place = -1, 2
    while place != best:
        best = place
        nearby = (p for p in (best, best - 1, best + 1) if 0 <= p < allowed)
        place = min(nearby, key=lambda p: solve(PENALTIES[p])[1].square().sum().item())
    return PENALTIES[best], *solve(PENALTIES[best])


def _factor(gram: Tensor, penalty: float) -> Tensor:
    diagonal = gram.diagonal().clone()
    gram.diagonal().add_(penalty)
    factor = torch.linalg.cholesky(gram.T)  # the same matrix, in the layout that LAPACK need not transpose
    gram.diagonal().copy_(diagonal)
    return factor


def _members(sizes: Tensor) -> Iterator[Tensor]:
    """[groups, size]: the places of consecutive groups, for one size after another."""
    starts = pointers(sizes)[:-1]
    for size in sizes.unique().tolist():
        yield starts[sizes == size, None] + torch.arange(size, device=sizes.device)


def _exact(gram: Tensor, known: Tensor, targets: Tensor, sizes: Tensor) -> Solver:
    """Holds out the last graphs, whose corner of the inverse needs only that corner of the factor."""
    gram, held = gram if known.all() else gram[known][:, known], int(sizes.sum())

    def solve(penalty: float) -> tuple[Tensor, Tensor]:
        factor = _factor(gram, penalty)
        weights = targets.new_zeros(len(known), targets.shape[1])
        weights[known] = torch.cholesky_solve(targets, factor)
        inverse, residuals = torch.cholesky_inverse(factor[-held:, -held:]), weights[known][-held:]
        for group in _members(sizes):
            residuals[group] = torch.linalg.solve(inverse[group[:, :, None], group[:, None]], residuals[group])
        return weights, residuals

    return solve


def _nystrom(kernel: Kernel, gram: Tensor, graphs: Features, rows: Tensor, targets: Tensor, sizes: Tensor) -> Solver:
    """Ridge regression on each graph's coordinates in the span of the landmarks, whose kernel is `gram`."""
    basis, held = _factor(gram, PENALTIES[0]), int(sizes.sum())

    def coordinates(chunk: Tensor) -> Tensor:  # [landmarks, chunk]
        return torch.linalg.solve_triangular(basis, kernel(graphs.take(chunk)).T, upper=False)

    scatter, moments = torch.zeros_like(basis), targets.new_zeros(len(basis), targets.shape[1])
    chunks, values = rows.split(CHUNK), targets.split(CHUNK)
    inputs = [gram, rows, targets, graphs.supernodes.fingerprints(), graphs.embeddings, graphs.sizes, graphs.covariates]
    for step in resumable(len(chunks), [scatter, moments], inputs):
        part = coordinates(chunks[step])
        for start in range(0, len(part), _BAND):  # the upper triangle alone
            scatter[start : start + _BAND, start:].addmm_(part[start : start + _BAND], part[start:].T)
        moments.addmm_(part, values[step])
    scatter = (scatter.triu() + scatter.triu(1).T).double()
    sample = coordinates(rows[-held:])

    def solve(penalty: float) -> tuple[Tensor, Tensor]:
        factor = _factor(scatter, penalty + 1e-6 * len(rows)).float()  # the floor absorbs the sums' rounding
        slopes = torch.cholesky_solve(moments, factor)
        whitened, residuals = (
            torch.linalg.solve_triangular(factor, sample, upper=False).T,
            targets[-held:] - sample.T @ slopes,
        )
        for group in _members(sizes):
            influence = whitened[group] @ whitened[group].mT
            rest = 1.0001 * torch.eye(group.shape[1], device=group.device) - influence
            residuals[group] = torch.linalg.solve(rest, residuals[group])
        return torch.linalg.solve_triangular(basis.T, slopes, upper=True), residuals

    return solve
