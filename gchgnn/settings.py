"""What a user may set, and the recipe that a fit resolves it to."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from gchgnn.errors import InputError

MAX_DIM = 4096


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """The parameters of every estimator. Not frozen, because scikit-learn assigns to them."""

    preset: str = "default"
    dim: int | None = None
    epochs: int | None = None
    types: Sequence[str | Callable[..., Any]] | None = None
    smarts: Sequence[str] | None = None
    feature_columns: Sequence[str] | None = None
    descriptors: bool = False
    random_state: int | np.random.RandomState | None = 0
    device: str = "auto"
    threads: int | None = None
    reference: bool = False

    def _check(self) -> None:
        if self.preset not in ("default", "paper"):
            raise InputError(f"preset must be 'default' or 'paper', not {self.preset!r}.")
        if self.preset == "paper" and (self.types is not None or self.smarts):
            raise InputError("The paper preset has its own types. Choose types and SMARTS under the default preset.")
        check_integer("dim", self.dim, 1, MAX_DIM)
        check_integer("epochs", self.epochs, 0, 1_000_000)
        check_integer("threads", self.threads, 1, max(256, os.cpu_count() or 1))
        if not isinstance(self.random_state, np.random.RandomState):
            check_integer("The seed", self.random_state, 0, 2**32 - 1)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


def listed(value: Any) -> list[Any]:
    """One type, pattern or column stands for a list of one."""
    return [] if value is None else [value] if isinstance(value, str) or callable(value) else list(value)


def check_integer(name: str, value: Any, low: int, high: int) -> None:
    """None passes: it asks for the default."""
    if value is not None and not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


def check_number(name: str, value: Any, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise InputError(f"{name} must be a number from {low:g} to {high:,g}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Any) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


@dataclass(frozen=True)
class Recipe:
    """Every setting of one fit. The defaults are those of the default preset."""

    preset: str = "default"
    seed: int = 0
    dim: int = 256
    epochs: int | None = None  # as asked for; `steps` is what follows from it
    steps: int = 50
    batch: int | None = 1024  # None: all graphs
    tau: float = 0.5
    balance: float = 0.5  # λ, the weight of the loss whose anchors are the subgraph view
    positives: int = 5
    neighbours: int | None = 8  # None: every graph that shares a supernode
    similarity_weight: float = 100.0
    rate: float = 1e-3
    table_rate: float = 0.03
    table_scale: float | None = 0.5  # large enough that training refines the random projection, not erases it
    min_graphs: int = 2
    max_rows: int | None = 100_000
    cap: int | None = None
    feature_dropout: float = 0.0
    attention_dropout: float = 0.0
