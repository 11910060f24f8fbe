"""The whole command on up to a million molecule-like graphs."""

import hashlib
from pathlib import Path

import pytest

from benchmarks import molecular


def cached_folder(count):
    source = Path(molecular.__file__)
    version = hashlib.sha256(source.read_bytes()).hexdigest()[:8]
    folder = source.parents[1] / "build" / "molecular" / f"{count}-{version}"
    if not folder.exists():
        molecular.write_molecular(count, folder.with_suffix(".partial"))
        folder.with_suffix(".partial").rename(folder)
    return folder


@pytest.mark.parametrize("count", [10**4, 10**5, 10**6])
def test_train(count, measure_process, quick):
    count //= 500 if quick else 1
    measure_process(f"{count:,} graphs", "command", cached_folder(count), *["--epochs", 1] * quick)
