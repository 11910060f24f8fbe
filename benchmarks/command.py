"""The time and peak memory of `gchgnn train DIR --folds 0 --out MODEL`, as JSON: python -m benchmarks.command DIR

A child starts with its parent's peak memory as its own, so this small process stands between it and pytest.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from typing import Any


def run_train(arguments: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--folds", "0", "--out", f"{scratch}/model", "--device", "cpu", "--json"]
        start = time.perf_counter()
        result = json.loads(subprocess.check_output([sys.executable, "-m", "gchgnn", "train", *arguments, *options]))
        wall = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": result["seconds"] | {"total": wall}, "gigabytes": peak / 1e9, "data": result["data"]}


if __name__ == "__main__":
    print(json.dumps(run_train(sys.argv[1:])))
