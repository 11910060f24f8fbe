"""The torch twin of csrc/keys.h. Saved models hold these keys, so nothing here may change."""

from hashlib import blake2b

import torch
from torch import Tensor

NO_ITEM = 0


def text_key(text: str) -> int:
    """The key of a label's canonical text. The absence of a label has key 0."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if text else 0


def _fold_down(x: Tensor, bits: int) -> Tensor:
    return x ^ ((x >> bits) & ((1 << (64 - bits)) - 1))  # the mask makes the shift a logical one


def combine(first: Tensor, second: Tensor | int) -> Tensor:
    x = (first + 1) * (0x9E3779B97F4A7C15 - 2**64) + second
    x = _fold_down(x, 30) * (0xBF58476D1CE4E5B9 - 2**64)
    x = _fold_down(x, 27) * (0x94D049BB133111EB - 2**64)
    return _fold_down(x, 31)


def item_key(first: Tensor, second: Tensor | int) -> Tensor:
    return combine(first, second) | 1


def interval(value: Tensor) -> Tensor:
    """Exact below 8, then three intervals to a doubling."""
    octave = torch.frexp(value.clamp(min=8).double()).exponent.long() - 1
    return torch.where(value < 8, value, 3 * octave - 4 + (3 * value >> octave))


def is_threshold(count: Tensor) -> Tensor:
    """Whether a count is one of 1, 2, 3, 4, 6, 8, 12, ..."""
    return count <= 3 * (count & -count)
