"""Rows of unequal length as CSR pointers and values, and the checks that kernels rely on."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


def pointers(lengths: Tensor) -> Tensor:
    return torch.nn.functional.pad(lengths.cumsum(0), (1, 0))


def ranges(starts: Tensor, lengths: Tensor) -> Tensor:
    """The concatenation of arange(start, start + length) for each pair."""
    ptr = pointers(lengths)
    total = int(ptr[-1])
    shifts = (starts - ptr[:-1]).repeat_interleave(lengths, output_size=total)
    return shifts + torch.arange(total, device=starts.device)


def _broken(ptr: Tensor, total: int) -> Tensor | bool:
    return ptr.ndim != 1 or not len(ptr) or (ptr[0] != 0) | (ptr[-1] != total) | (ptr[1:] < ptr[:-1]).any()


def _outside(indices: Tensor, count: int) -> Tensor | bool:
    if not indices.numel():
        return False
    low, high = indices.aminmax()
    return (low < 0) | (high >= count)


def check_pointers(name: str, ptr: Tensor, total: int) -> None:
    if _broken(ptr, total):
        raise ValueError(f"{name} must rise from 0 to {total}")


def check_indices(name: str, indices: Tensor, count: int) -> None:
    if _outside(indices, count):
        raise ValueError(f"{name} must lie in [0, {count})")


@dataclass(frozen=True, eq=False)
class Ragged:
    ptr: Tensor  # [rows + 1]
    values: Tensor

    @staticmethod
    def from_padded(matrix: Tensor) -> "Ragged":
        """The entries of each row that are not negative."""
        present = matrix >= 0
        return Ragged(pointers(present.sum(1)), matrix[present].int())

    @staticmethod
    def stack(parts: Sequence["Ragged"]) -> "Ragged":
        """The rows of all parts, one part after another."""
        lengths = torch.cat([part.lengths for part in parts])
        return Ragged(pointers(lengths), torch.cat([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.ptr) - 1

    @property
    def lengths(self) -> Tensor:
        return self.ptr.diff()

    @property
    def rows(self) -> Tensor:
        """The row of each value."""
        return torch.repeat_interleave(self.lengths, output_size=len(self.values))

    def to(self, device: torch.device) -> "Ragged":
        return Ragged(self.ptr.to(device), self.values.to(device))

    def take(self, rows: Tensor) -> "Ragged":
        starts = self.ptr[rows]
        lengths = self.ptr[rows + 1] - starts
        return Ragged(pointers(lengths), self.values[ranges(starts, lengths)])

    def where(self, keep: Tensor) -> "Ragged":
        return Ragged(pointers(keep)[self.ptr], self.values[keep])

    def sums(self) -> Tensor:
        """The wrapping sum of each row of integers."""
        return pointers(self.values)[self.ptr].diff()

    def dense(self, columns: int, dtype: torch.dtype) -> Tensor:
        """How often each row holds each column."""
        matrix = torch.zeros(len(self), columns, dtype=dtype, device=self.ptr.device)
        return matrix.index_put_((self.rows, self.values.long()), matrix.new_ones(()), accumulate=True)

    def check(self, name: str, columns: int) -> None:
        if _broken(self.ptr, len(self.values)) | _outside(self.values, columns):  # one wait for a GPU, not two
            check_pointers(f"the pointers of {name}", self.ptr, len(self.values))
            check_indices(name, self.values, columns)
