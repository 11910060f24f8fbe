"""Registering an operator with torch, and calling its kernel or its twin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import torch  # before the extension, so that both share one OpenMP pool
from torch.utils.dlpack import to_dlpack

kernels: Any = import_module("gchgnn._C")
_library = torch.library.Library("gchgnn", "DEF")
_twins = ContextVar("twins", default=False)


def define(schema: str, run: Callable[..., Any], fake: Callable[..., Any]) -> Any:
    """Register `run` under `schema`. `fake` returns empty outputs of the right shapes."""
    name = _library.define(schema)
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"gchgnn::{name}", fake, lib=_library)
    return getattr(torch.ops.gchgnn, name).default


def differentiate(operator: Any, save: Callable[..., None], backward: Callable[..., Any]) -> None:
    torch.library.register_autograd(operator, backward, setup_context=save, lib=_library)


def empty_like(*tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Contiguous outputs, whatever the strides of their models."""
    return tuple(tensor.new_empty(tensor.shape) for tensor in tensors)


def cuda_stream(tensor: torch.Tensor) -> tuple[int, int] | None:
    """The number of a tensor's GPU, and torch's current stream there; None on the CPU."""
    return (tensor.device.index, torch.cuda.current_stream(tensor.device).cuda_stream) if tensor.is_cuda else None


def workspace(like: torch.Tensor, words: int) -> torch.Tensor:
    """Scratch memory for a CUDA kernel, from torch's allocator. The CPU kernels keep their own."""
    return like.new_empty(words if cuda_stream(like) else 0, dtype=torch.int64)


def launch(kernel: str, outputs: dict[str, torch.Tensor], **inputs: Any) -> None:
    """Run a kernel, which writes to `outputs` in place."""
    # DLPack drops the lazy negation bit, and the gradient of a sum arrives with stride 0.
    plain = {k: v.resolve_neg().contiguous() if isinstance(v, torch.Tensor) else v for k, v in inputs.items()}
    arguments = {
        name: to_dlpack(value.detach()) if isinstance(value, torch.Tensor) else value
        for name, value in (plain | outputs).items()
    }
    first = next(iter(outputs.values()))
    with torch.cuda.device_of(first):  # restores the thread's device, which a launch sets
        getattr(kernels, kernel)(kernels.Call(arguments, torch.get_num_threads(), cuda_stream(first)))


@contextmanager
def use_twins(enabled: bool = True) -> Iterator[None]:
    token = _twins.set(enabled)
    try:
        yield
    finally:
        _twins.reset(token)


def twins_in_use() -> bool:
    return _twins.get()
