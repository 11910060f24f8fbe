import pytest
import torch

from gchgnn.runtime import choose_device


def pytest_addoption(parser):
    parser.addoption("--device", default="auto", help="where the benchmarks run")


@pytest.fixture(scope="session")
def device(request):
    return choose_device(request.config.getoption("--device"))


@pytest.fixture
def measure(benchmark, device):
    """A function that times work to its end, also on a GPU, which returns before it has finished."""

    def run(group, work, rounds=5, warmup=1):
        def finished():
            result = work()
            if device.type == "cuda":
                torch.cuda.synchronize()
            return result

        benchmark.group = group
        benchmark.extra_info["device"] = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
        if device.type == "cuda":
            rounds, warmup = 3 * rounds, 1
        return benchmark.pedantic(finished, rounds=rounds, warmup_rounds=warmup)

    return run
