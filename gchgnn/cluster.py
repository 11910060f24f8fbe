"""Applying a saved model to many files, in this process or on Dask."""

import logging
import os
import threading
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gchgnn.errors import DataWarning, InputError
from gchgnn.io import tables
from gchgnn.io.read import Source

CONNECT_SECONDS = 5
FILES_PER_WORKER = 2  # in flight: one at work, and one so that the worker need not wait for the writer
_ONE_FILE_AT_A_TIME = threading.Lock()  # warning filters and torch's settings belong to the whole process


@dataclass(frozen=True)
class _Job:
    """With a file's path, all that a task gets, so any worker can do it again."""

    model: Path
    checksum: str
    embed: bool
    device: str
    threads: int | None
    reading: dict[str, Any]
    deciding: dict[str, float]


@dataclass(frozen=True)
class _Result:
    columns: tables.Columns
    classes: tables.Columns  # what each column of predicted classes may hold
    warnings: list[tuple[str, type[Warning]]]


def apply_to_files(
    command: Literal["predict", "embed"],
    model: Source,
    files: Iterable[Source],
    out: Source | None = None,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    threshold: float | None = None,
    confidence: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    **reading: Any,
) -> None:
    """Write the rows of all `files`, in their order, to `out`, or as CSV to standard output.

    The work is done at the Dask `scheduler` of that address, by that many local `workers`, or else in this process.
    `reading` holds options of `read_graphs`.
    """
    from gchgnn.settings import check_integer
    from gchgnn.storage.folder import saved_checksum

    if command not in ("predict", "embed"):
        raise InputError(f"The command must be 'predict' or 'embed', not {command!r}.")
    if scheduler is not None and workers is not None:
        raise InputError("Give --scheduler for a running cluster or --workers for a local one, not both.")
    for table in ("nodes", "labels"):
        if reading.get(table) is not None:
            raise InputError(f"--{table} belongs to one file, so it cannot be used with several files or a cluster.")
    target = None if out is None else Path(out).expanduser()
    tables.check_output(target, (".npy",) * (command == "embed") + tables.TABLE_SUFFIXES)
    names = [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    if not names:
        raise InputError("There are no files to read.")
    for name in names:
        if not name or not os.path.exists(_absolute(name)):
            raise InputError(f"{name or repr('')}: no such file or folder.")
    if workers is not None:
        check_integer("workers", workers, 1, 1024)
        workers = min(workers, len(names))
    folder = _absolute(model)
    checksum = saved_checksum(folder)
    if workers and threads is None:
        import torch

        threads = max(1, torch.get_num_threads() // workers)
    deciding = {name: x for name, x in {"threshold": threshold, "confidence": confidence}.items() if x is not None}
    job = _Job(folder, checksum, command == "embed", device, threads, reading, deciding)

    with ExitStack() as stack:
        results: Iterator[_Result | InputError] = (_task(job, _absolute(name)) for name in names)
        if scheduler is not None or workers is not None:
            client = stack.enter_context(_client(scheduler, workers))
            results = stack.enter_context(closing(_on_dask(client, job, names)))
        append = stack.enter_context(tables.appending(target))
        for name, result in zip(names, results, strict=True):
            if isinstance(result, InputError):
                raise result
            for message, category in result.warnings:
                warnings.warn(f"{name}: {message}", category, stacklevel=2)
            append({"file": np.full(len(result.columns["id"]), name, object)} | result.columns, result.classes)


def _absolute(path: Source) -> Path:
    return Path(os.path.expanduser(path)).absolute()


@lru_cache(maxsize=1)
def _estimator(model: Path, checksum: str, device: str) -> Any:
    from gchgnn.estimators import load
    from gchgnn.storage.folder import saved_checksum

    estimator = load(model, device=device)
    if saved_checksum(model) != checksum:
        raise InputError(f"{model}: is not the model that the run began with.")
    return estimator


def _task(job: _Job, path: Path) -> _Result | InputError:
    """Bad input is returned, because Dask would log a traceback for what is raised."""
    with _ONE_FILE_AT_A_TIME:
        try:
            estimator = _estimator(job.model, job.checksum, job.device).set_params(threads=job.threads)
        except (InputError, OSError) as error:
            return InputError(str(error))
        if not job.embed and not hasattr(estimator, "predict"):
            return InputError(f"{job.model}: was trained without labels, so it can embed graphs but not predict.")
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", DataWarning)
                columns, classes = _columns(job, estimator, path)
        except (InputError, OSError) as error:
            return InputError(str(error) if str(path) in str(error) else f"{path}: {error}")
    return _Result(columns, classes, [(str(each.message), each.category) for each in caught])


def _columns(job: _Job, estimator: Any, path: Path) -> tuple[tables.Columns, tables.Columns]:
    graphs = estimator.read_graphs(path, **job.reading)
    if job.embed:
        return tables.vector_columns(graphs.ids, estimator.transform(graphs), graphs.error_texts()), {}
    columns = estimator.predict_table(graphs, **job.deciding)
    decisions = (name for name in columns if name.startswith("prediction"))
    heads = zip(decisions, estimator.model_.predictor.heads, strict=True)
    return columns, {name: head.classes for name, head in heads if head.classes is not None}


@contextmanager
def _client(scheduler: str | None, workers: int | None) -> Iterator[Any]:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError("A cluster needs Dask. Install it with: pip install 'gchgnn[cluster]'") from None
    with ExitStack() as stack:
        log = logging.getLogger("distributed.client")  # it prints tracebacks for a lost scheduler
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        if scheduler is None:
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=True,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",  # Dask serves its health routes even without a dashboard
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,  # near a limit Dask pauses a worker, for ever if it has nothing to spill
                silence_logs=logging.CRITICAL,
            )
            client = Client(stack.enter_context(cluster), set_as_default=False)
        elif not scheduler.strip():  # for which Dask would start a cluster of its own
            raise InputError("The scheduler's address is empty.")
        else:
            try:
                client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise InputError(f"{scheduler}: no Dask scheduler can be reached there ({error}).") from None
        yield stack.enter_context(closing(client))


def _on_dask(client: Any, job: _Job, names: Sequence[str]) -> Generator[_Result | InputError, None, None]:
    """Each file's result, in order. Dask forgets a result once its future is dropped."""
    from distributed import KilledWorker

    waiting = iter(enumerate(names))
    flying: deque[Any] = deque()
    for position, name in enumerate(names):
        try:
            workers = len(client.nthreads())  # asked each time, because a cluster may grow
            if not workers and not position:
                warnings.warn("The scheduler has no workers yet. Waiting for one.", stacklevel=3)
            for rank, file in islice(waiting, max(0, FILES_PER_WORKER * max(workers, 1) - len(flying))):
                flying.append(client.submit(_task, job, _absolute(file), pure=False, priority=-rank))
            result = flying.popleft().result()
        except KilledWorker:
            raise InputError(
                f"{name}: workers kept dying while they held this file. "
                "If it or a file after it is too large for a worker's memory, split it."
            ) from None
        except (OSError, CancelledError):
            raise InputError(f"{name}: the scheduler was lost, or cancelled the work on this file.") from None
        yield result
