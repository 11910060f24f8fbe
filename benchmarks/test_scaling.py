"""Each stage's time and memory as one property of the input grows, with the exponents that bound them."""

import json
import sys

import pytest

from benchmarks.folder import write_tu
from benchmarks.shapes import random_graphs
from gchgnn.supernodes.types import LABELLED_TYPES

BASE = {"graphs": 2000, "nodes": 64, "degree": 3, "alphabet": 4, "dim": 256}
STAGES = ("read", "extract", "metapaths", "train", "predictor", "predict")
# The title, the values, and for each stage the bound on the exponent of its time and of its memory.
STUDIES = {
    "graphs": ("Graphs", (1000, 2000, 4000, 8000), (1, 1, 2, 1, 3, 1), (1, 1, 1, 1, 2, 1)),
    "nodes": ("Nodes a graph", (16, 64, 256, 1024), (1, 1, 1, 1, 1, 1), (1, 1, 1, 1, 1, 1)),
    "degree": ("Mean degree", (2, 5, 12, 30), (1, 1, 1, 1, 1, 1), (1, 1, 1, 1, 1, 1)),
    "alphabet": ("Supernodes", (2, 6, 18, 54), (0, 0, 0, 1, 0, 1), (0, 1, 1, 1, 1, 1)),
    "dim": ("Width", (128, 256, 512, 1024), (0, 0, 0, 2, 1, 1), (0, 0, 0, 2, 1, 1)),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize(("varied", "value"), [(name, value) for name, study in STUDIES.items() for value in study[1]])
def test_stages(varied, value, measure_process, record, tmp_path, quick):
    title, values, time_bounds, memory_bounds = STUDIES[varied]
    if quick and value not in values[:2]:
        pytest.skip("a quick run takes two points of each study")
    shape = BASE | {varied: value}
    # With more labels, most deep neighbourhoods occur once and are dropped, so their supernodes would get fewer.
    types = ("node", "bond") if varied == "alphabet" else LABELLED_TYPES
    settings = {"dim": shape.pop("dim"), "epochs": 1 if quick else 5, "types": types}
    shape["graphs"] //= 10 if quick else 1
    write_tu([random_graphs(**shape)], tmp_path)
    measure_process(title, "stages", tmp_path, json.dumps(settings))
    record["x"] = record["supernodes"] if varied == "alphabet" else shape.get(varied, value)
    record["bounds"] = {
        "seconds": dict(zip(STAGES, time_bounds, strict=True)),
        "megabytes": dict(zip(STAGES, memory_bounds, strict=True)),
    }
