"""The time and peak memory of `gchgnn train DIR --folds 0 --out MODEL`, as JSON: python -m benchmarks.command DIR

python -m benchmarks.command nodes ARGUMENTS measures `gchgnn nodes ARGUMENTS` instead.

A child starts with its parent's peak memory as its own, so this small process stands between it and pytest.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from typing import Any


def run_command(arguments: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        if arguments[0] != "nodes":
            arguments = ["train", *arguments, "--folds", "0", "--out", f"{scratch}/model"]
        start = time.perf_counter()
        result = json.loads(
            subprocess.check_output([sys.executable, "-m", "gchgnn", *arguments, "--device=cpu", "--json"])
        )
        wall = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return result | {"seconds": result["seconds"] | {"total": wall}, "gigabytes": peak / 1e9}


if __name__ == "__main__":
    print(json.dumps(run_command(sys.argv[1:])))
