import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from gchgnn import read_graphs
from gchgnn.io import read_folds
from gchgnn.runtime import build_info, choose_device


def pytest_addoption(parser):
    parser.addoption("--device", default="auto", help="where the operators run; all other parts use the CPU")
    parser.addoption("--quick", action="store_true", help="small sizes and one round, to check that everything runs")
    parser.addoption("--all-folds", action="store_true", help="train GIN on all ten folds, not on the first alone")


@pytest.hookimpl(optionalhook=True)
def pytest_benchmark_update_machine_info(config, machine_info):
    machine_info["gchgnn"] = build_info() | {"quick": config.getoption("--quick")}


@pytest.fixture(scope="session")
def device(request):
    return choose_device(request.config.getoption("--device"))


@pytest.fixture(scope="session")
def quick(request):
    return request.config.getoption("--quick")


@pytest.fixture(scope="session")
def threads():
    """Torch's number, which every peer is given too."""
    return torch.get_num_threads()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GCHGNN_DATA"):
        pytest.skip("set GCHGNN_DATA to the folder of public data sets")
    return Path(os.environ["GCHGNN_DATA"])


@pytest.fixture(scope="session")
def nci1_rows(quick):
    return slice(None, None, 10 if quick else 1)


@pytest.fixture(scope="session")
def nci1(data, nci1_rows):
    return read_graphs(data / "tu" / "NCI1.zip")[nci1_rows]


@pytest.fixture(scope="session")
def nci1_folds(data, nci1_rows):
    return read_folds(data / "folds" / "NCI1.txt", 4110)[nci1_rows]


@pytest.fixture
def record(benchmark):
    """What the tables show beside the time."""
    return benchmark.extra_info


@pytest.fixture
def measure(benchmark, device, quick):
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
        return benchmark.pedantic(finished, rounds=1 if quick else rounds, warmup_rounds=0 if quick else warmup)

    return run


@pytest.fixture
def measure_process(benchmark, record):
    """A function that runs a module of benchmarks/ once in a fresh process, and records the JSON that it prints."""

    def run(group, module, *arguments):
        command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
        benchmark.group = group
        printed = benchmark.pedantic(subprocess.check_output, (command,), {"cwd": Path(__file__).parents[1]})
        record.update(json.loads(printed))

    return run
