import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import joblib
import pytest

from gchgnn import GChgnn, GChgnnClassifier, InputError, read_graphs
from gchgnn.graphs import molecules
from gchgnn.graphs.processes import map_on_cores, usable_cores

pytest.importorskip("rdkit")

# The second task has no atoms at all, and each of the others brings labels of its own.
SMILES = ["CCO", "c1ccccc1", "C(", "", "C[C@H](N)C(=O)O", "[H]O[2H]", "F/C=C/F", "[Na+].[Cl-]", "N#N"]

UNGUARDED = f"""
import pickle, sys
import joblib, torch
from gchgnn import read_graphs
from gchgnn.graphs import molecules, processes

print("started")
joblib.cpu_count = lambda: 2
molecules._TASK = molecules._WORTH_PROCESSES = 2
with open(sys.argv[1], "wb") as file:
    pickle.dump(read_graphs({SMILES}, stereo=True, threads=2), file)
probe = lambda _: ("rdkit" in sys.modules, "torch" in sys.modules)
print(*map(any, zip(*processes.map_on_cores(probe, range(200), 2))))
"""


def contents(graphs):
    arrays = graphs.node_ptr, graphs.edge_ptr, graphs.neighbours, graphs.node_ids, graphs.molecules, graphs.errors
    arrays += graphs.ids, graphs.node_labels.codes, graphs.edge_labels.codes
    return [(a.dtype, a.tolist()) for a in arrays], graphs.node_labels.names, graphs.edge_labels.names, graphs.notes


def test_a_script_without_a_guard_gets_the_graphs_of_one_core_from_workers_without_torch(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, tmp_path / "script.py", tmp_path / "out"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\nTrue False\n", "")
    assert contents(pickle.loads((tmp_path / "out").read_bytes())) == contents(read_graphs(SMILES, stereo=True))


def test_small_inputs_and_one_thread_start_no_process(monkeypatch):
    monkeypatch.setattr(joblib, "Parallel", None)
    expected = contents(read_graphs(SMILES, threads=2))
    for name in "_TASK", "_WORTH_PROCESSES", "_ROUND":
        monkeypatch.setattr(molecules, name, 2)
    assert contents(read_graphs(SMILES, threads=1)) == expected


def test_cores_follow_threads_and_then_the_environment(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [usable_cores(threads) for threads in (None, 3, 100)] == [8, 3, 8]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert [usable_cores(threads) for threads in (None, 3)] == [2, 3]
    with pytest.raises(InputError, match="threads must be a whole number from 1"):
        read_graphs(SMILES, threads=0)


def test_a_worker_process_starts_none_of_its_own():
    context = multiprocessing.get_context("spawn")
    with context.Pool(1) as daemonic, ProcessPoolExecutor(1, context) as other:
        assert daemonic.apply(usable_cores, (4,)) == other.submit(usable_cores, 4).result() == 1


def test_a_process_that_dies_gives_one_error():
    with pytest.raises(InputError, match="--threads 1"):
        map_on_cores(os._exit, [1, 1], 2)


def test_an_estimators_threads_limit_the_processes(monkeypatch, tmp_path):
    asked, smiles = [], ["CCO", "CCN", "CCC", "COC"]
    (tmp_path / "new.smi").write_text("\n".join(smiles))
    monkeypatch.setattr(molecules, "_WORTH_PROCESSES", 2)
    monkeypatch.setattr(molecules, "usable_cores", lambda threads: asked.append(threads) or 1)
    settings = {"dim": 4, "epochs": 0, "threads": 1}
    GChgnn(**settings).fit(smiles).fit_transform(smiles)
    model = GChgnnClassifier(**settings).fit(smiles, [0, 0, 1, 1])
    model.predict(smiles)
    model.read_graphs(tmp_path / "new.smi")
    assert asked == [1] * 5
