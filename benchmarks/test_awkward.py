"""The whole command on inputs for which a naive method takes quadratic time or worse."""

import pytest

from benchmarks.folder import write_tu
from benchmarks.shapes import clique, hub, identical

INPUTS = {
    "hub": ("A hub of degree {:,}", hub, 100_000),
    "clique": ("A clique of {:,} nodes", clique, 2000),
    "identical": ("{:,} identical graphs", identical, 100_000),
}


@pytest.mark.parametrize("name", INPUTS)
def test_train(name, measure_process, tmp_path, quick):
    title, make, size = INPUTS[name]
    size //= 100 if quick else 1
    write_tu(make(size), tmp_path)
    measure_process(title.format(size), "command", tmp_path, *["--epochs", 1] * quick)
