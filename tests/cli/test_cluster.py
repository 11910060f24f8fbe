import csv
import io
import os
import signal
import socket
import sys
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pyarrow import parquet

from gchgnn import GChgnnClassifier, cluster

FILES = ["broken.csv", "named.csv", "=plain.csv"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pytest.importorskip("rdkit")
    folder = tmp_path_factory.mktemp("cluster") / "model"
    smiles = ["C" * length + end for length in range(1, 9) for end in "ON"]
    GChgnnClassifier(dim=8, epochs=1).fit(smiles, [0, 1] * 8).save(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def files(run):
    Path("broken.csv").write_text("smiles\nC1CC\n")
    Path("named.csv").write_text("id,smiles\n=a,CCO\nb,C1CC\nc,CCN\n")
    Path("=plain.csv").write_text("smiles\nCCCO\nCCCN\n")
    Path("empty.csv").touch()


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False, "allowed_failures": 1}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def refused(outcome, cause):
    status, _, err = outcome
    assert (status, err.count("error: ")) == (2, 1)
    assert cause in err
    assert not list(Path().glob("*out.*"))


@pytest.mark.parametrize("command", ["predict", "embed"])
def test_several_files_give_each_files_rows_in_order_without_dask(run, model, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    alone = [rows(run(command, model, file)[1]) for file in FILES]
    status, out, err = run(command, model, *FILES)
    shown = ["broken.csv", "named.csv", "'=plain.csv"]
    expected = [[name, *row] for name, table in zip(shown, alone, strict=True) for row in table[1:]]
    assert (status, rows(out)) == (0, [["file", *alone[0][0]], *expected])
    assert "warning: named.csv: 1 of 3 records" in err
    run(command, model, *FILES, "--out", "out.csv")
    assert Path("out.csv").read_text() == out


def test_parquet_has_one_schema_though_the_first_file_fails_and_ids_differ(run, model):
    assert run("predict", model, *FILES, "--out", "out.parquet")[0] == 0
    table = parquet.read_table("out.parquet")
    assert parquet.read_metadata("out.parquet").num_row_groups == 3
    assert table["prediction"].type == "int64"
    assert table["prediction"].is_null().to_pylist() == [True, False, True, False, False, False]
    assert table["id"].to_pylist()[1:4] == ["=a", "b", "c"]


def test_npy_stacks_the_files_vectors(run, model):
    for index, file in enumerate(FILES):
        run("embed", model, file, "--out", f"{index}.npy")
    run("embed", model, *FILES, "--out", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), np.vstack([np.load(f"{index}.npy") for index in range(3)]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "absent: no such file"),
        (["empty.csv"], "empty.csv"),
        (["--json"], "--json cannot"),
        (["--nodes", "named.csv"], "--nodes belongs"),
        (["--labels", "named.csv"], "--labels belongs"),
        (["--workers", "0"], "workers"),
        (["--workers", "1", "--scheduler", ""], "not both"),
        (["--workers", "1"], "gchgnn[cluster]"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(run, model, arguments, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused(run("predict", model, *FILES, *arguments, "--out", "out.parquet"), cause)


def test_an_unreachable_scheduler_is_refused(run, model, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        refused(run("embed", model, *FILES, "--scheduler", address), "no Dask scheduler")


def test_local_workers_give_the_rows_and_warnings_of_one_process(run, model):
    pytest.importorskip("distributed")
    command = ("embed", model, *FILES, "--threads", "1")
    assert run(*command, "--workers", "1") == run(*command)


def test_a_scheduler_gives_the_rows_of_one_process_also_when_a_worker_dies(run, model, client):
    marker = Path("killed").absolute()

    def die_once_while_reading():
        from gchgnn import applying

        read = applying.open_graphs

        def dying(path, **options):
            if path.name == "named.csv" and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return read(path, **options)

        applying.open_graphs = dying

    command, address = ("predict", model, *FILES * 2, "--threads", "1"), client.scheduler.address
    expected = run(*command)[:2]
    assert run(*command, "--scheduler", address)[:2] == expected
    refused(run(*command, "empty.csv", "--scheduler", address, "--out", "out.csv"), "empty.csv")
    client.run(die_once_while_reading)
    assert run(*command, "--scheduler", address)[:2] == expected
    assert marker.exists()


@pytest.mark.parametrize(("version", "cause"), [("0.0.1", "has gchgnn 0.0.1, and"), (None, "has no gchgnn")])
def test_a_worker_with_another_release_or_none_is_named_before_it_gets_work(run, model, client, version, cause):
    def pretend(dask_worker):
        dask_worker.handlers["versions"] = lambda packages: {"packages": {"gchgnn": version}}

    if not any(metadata.distributions(name="gchgnn")):
        pytest.skip("Dask knows the versions of installed packages only")
    client.wait_for_workers(2, timeout=60)
    worker = min(client.nthreads())
    client.run(pretend, workers=[worker])
    outcome = run("predict", model, *FILES, "--scheduler", client.scheduler.address, "--out", "out.csv")
    client.run(lambda dask_worker: dask_worker.handlers.update(versions=dask_worker.versions), workers=[worker])
    refused(outcome, f"{worker} {cause}")


def test_workers_that_join_during_the_first_file_get_work_at_once(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0)
    sizes, submitted, same = iter([0, 0, 3]), [], {"packages": {"gchgnn": "1"}}
    future = SimpleNamespace(done=lambda: len(submitted) == 6, result=list)
    growing = SimpleNamespace(
        nthreads=lambda: range(next(sizes)),
        get_versions=lambda packages: {"client": same, "scheduler": same, "workers": {}},
        submit=lambda *task, **_: submitted.append(task) or future,
    )
    with pytest.warns(UserWarning, match="no workers") as caught:
        next(cluster._on_dask(growing, None, ["file"] * 10))
    assert (len(submitted), len(caught)) == (6, 1)


def test_a_warning_names_its_file_once(run, model):
    Path("summed.csv").write_text("id,smiles\na,CCO\ntotal,CCN\n")
    assert "warning: summed.csv: line 3, 'total'" in run("embed", model, "summed.csv", "named.csv")[2]


def test_a_file_that_keeps_killing_workers_is_named(run, model, client):
    from distributed import WorkerPlugin

    class Fatal(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing":
                os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2, timeout=60)
    client.register_plugin(Fatal(), name="fatal")
    outcome = run("embed", model, "named.csv", "--scheduler", client.scheduler.address, "--out", "out.npy")
    client.unregister_worker_plugin("fatal")
    refused(outcome, "named.csv: workers kept dying")
