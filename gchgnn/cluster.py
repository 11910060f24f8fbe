"""Applying a saved model to many files, in this process or on Dask."""

import logging
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gchgnn.applying import Query, answer
from gchgnn.errors import DataWarning, InputError
from gchgnn.graphs.processes import check_threads
from gchgnn.io import tables
from gchgnn.io.read import Source

CONNECT_SECONDS = 5
POLL_SECONDS = 1.0  # between looks at the number of workers
FILES_PER_WORKER = 2  # in flight: one at work, and one so that the worker need not wait for the writer
_ONE_FILE_AT_A_TIME = threading.Lock()  # warning filters and torch's settings belong to the whole process


@dataclass(frozen=True)
class _Job:
    """With a file's path, all that a task gets, so any worker can do it again."""

    model: Path
    checksum: str
    device: str
    threads: int | None
    query: Query


@dataclass(frozen=True)
class _Warned:
    message: str
    category: type[Warning]


_Output = tables.Part | _Warned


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
    deciding = {name: x for name, x in {"threshold": threshold, "confidence": confidence}.items() if x is not None}
    query = Query(command == "embed", reading, deciding)
    query.check_output(target)
    check_threads(threads)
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
    job = _Job(folder, checksum, device, threads, query)

    with ExitStack() as stack:
        results: Iterator[Iterable[_Output]]
        if scheduler is None and workers is None:
            estimator = _load(folder, checksum, device)
            results = (_outputs(job, estimator, _absolute(name)) for name in names)
        else:
            client = stack.enter_context(_client(scheduler, workers))
            results = stack.enter_context(closing(_on_dask(client, job, names)))
        append = stack.enter_context(tables.appending(target))
        texts = dict.fromkeys(("file", "id"), np.array([""]))  # a later file may have ids of another kind
        for name, outputs in zip(names, results, strict=True):
            for output in outputs:
                if isinstance(output, _Warned):
                    warnings.warn(f"{name}: {output.message}", output.category, stacklevel=2)
                else:
                    file = np.full(len(output.columns["id"]), name, object)
                    append(tables.Part({"file": file} | output.columns, output.typical | texts))


def _absolute(path: Source) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def _load(model: Path, checksum: str, device: str) -> Any:
    from gchgnn.estimators.loading import load_for_graphs
    from gchgnn.storage.folder import saved_checksum

    estimator = load_for_graphs(model, device)
    if saved_checksum(model) != checksum:
        raise InputError(f"{model}: is not the model that the run began with.")
    return estimator


_kept_by_worker = lru_cache(maxsize=1)(_load)


def _outputs(job: _Job, estimator: Any, path: Path) -> Iterator[_Output]:
    """A file's rows a chunk at a time, and its warnings."""
    if not job.query.embed and not hasattr(estimator, "predict"):
        raise InputError(f"{job.model}: was trained without labels, so it can embed graphs but not predict.")
    parts = answer(estimator.set_params(threads=job.threads), job.query, path)
    while True:
        try:
            with warnings.catch_warnings(record=True) as caught:  # not across a yield, where the caller warns
                warnings.simplefilter("always", DataWarning)
                part = next(parts, None)
        except (InputError, OSError) as error:
            raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None
        for each in caught:
            category = DataWarning if issubclass(each.category, DataWarning) else each.category  # which takes a text
            yield _Warned(str(each.message).removeprefix(f"{path}: "), category)
        if part is None:
            return
        yield part


def _task(job: _Job, path: Path) -> list[_Output] | InputError:
    """Bad input is returned, because Dask would log a traceback for what is raised."""
    from distributed import get_worker

    # By default torch would take every core of the machine, in each of its workers.
    job = replace(job, threads=job.threads or min(get_worker().state.nthreads, os.cpu_count() or 1))
    with _ONE_FILE_AT_A_TIME:
        try:
            return list(_outputs(job, _kept_by_worker(job.model, job.checksum, job.device), path))
        except (InputError, OSError) as error:
            return InputError(str(error))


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


def _on_dask(client: Any, job: _Job, names: Sequence[str]) -> Generator[list[_Output], None, None]:
    """Each file's result, in order. Dask forgets a result once its future is dropped."""
    from distributed import KilledWorker

    waiting = iter(enumerate(names))
    flying: deque[Any] = deque()
    warned, checked = False, None
    for name in names:
        try:
            while True:  # a cluster may grow, or lose its workers, while one file is at work
                if (workers := set(client.nthreads())) != checked:
                    _check_versions(client)
                    checked = workers
                if not workers and not warned:
                    warnings.warn("The scheduler has no workers. Waiting for one.", stacklevel=3)
                    warned = True
                for rank, file in islice(waiting, max(0, FILES_PER_WORKER * max(len(workers), 1) - len(flying))):
                    flying.append(client.submit(_task, job, _absolute(file), pure=False, priority=-rank))
                if _ends_soon(flying[0]):
                    break
            result = flying.popleft().result()
        except KilledWorker:
            raise InputError(
                f"{name}: workers kept dying while they held this file. "
                "If it or a file after it is too large for a worker's memory, split it."
            ) from None
        except (OSError, CancelledError):
            raise InputError(f"{name}: the scheduler was lost, or cancelled the work on this file.") from None
        if isinstance(result, InputError):
            raise result
        yield result


def _check_versions(client: Any) -> None:
    """Another release might give other rows, and a worker shuts down on a task that it cannot import."""
    found = client.get_versions(packages=["gchgnn"])
    places = {"The scheduler": found["scheduler"]} | {f"The worker {at}": own for at, own in found["workers"].items()}
    ours = found["client"]["packages"]["gchgnn"]  # None where it runs from a checkout that is not installed
    for place, versions in places.items():
        if ours and (version := versions["packages"]["gchgnn"]) != ours:
            has = f"gchgnn {version}" if version else "no gchgnn"
            raise InputError(f"{place} has {has}, and this command has {ours}. Install the same there.")


def _ends_soon(future: Any) -> bool:
    """A timeout on `result` would also cut the transfer of a large result short."""
    deadline = time.monotonic() + POLL_SECONDS
    while not future.done() and time.monotonic() < deadline:
        time.sleep(0.01)
    return future.done()
