"""`gchgnn nodes gtn` on the public heterogeneous graphs."""

import pytest

FLAGS = {"default": ["--controls"], "no identity": ["--no-identity"]}


@pytest.mark.parametrize("form", FLAGS)
@pytest.mark.parametrize("name", ["DBLP", "ACM", "IMDB"])
def test_gtn(name, form, measure_process, data, quick):
    flags = FLAGS[form] + ["--runs=1", "--epochs=2"] * quick
    measure_process(name, "command", "nodes", "gtn", data / "hetero" / f"{name.lower()}.npz", *flags)
