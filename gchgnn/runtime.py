"""Where a job runs: the device, the threads, and kernels or their twins."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from gchgnn.errors import InputError
from gchgnn.ops import native
from gchgnn.settings import Settings


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu"):
        raise InputError(f"device must be 'auto' or 'cpu', not {name!r}.")
    return torch.device("cpu")


@contextmanager
def running(settings: Settings) -> Iterator[torch.device]:
    """Check the settings, and apply those that concern the machine for the length of a job, whatever the caller's."""
    settings._check()
    device = choose_device(settings.device)
    threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
    torch.set_num_threads(settings.threads or threads)
    torch.set_default_dtype(torch.float32)
    try:
        with native.use_twins(settings.reference), torch.inference_mode(False), torch.enable_grad():
            yield device
    finally:
        torch.set_num_threads(threads)
        torch.set_default_dtype(dtype)


def backend(device: torch.device) -> str:
    """What runs the operators at this moment."""
    return "reference" if native.twins_in_use() else device.type


def build_info() -> dict[str, object]:
    return {
        "kernels": ["cpu"],
        "simd": native.kernels.simd_level(),
        "cuda_architectures": [],
        "threads": torch.get_num_threads() if native.kernels.threaded() else 1,
        "torch": str(torch.__version__),
    }
