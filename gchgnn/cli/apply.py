"""The commands that apply a saved model to graphs."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gchgnn.cli.options import Data, Device, Files, Json, ModelFolder, Scheduler, Threads, Workers
from gchgnn.cli.reading import Options, reads_data
from gchgnn.errors import InputError

Table = Annotated[Path | None, Option(help="A .csv or .parquet file. By default, CSV is printed.", metavar="FILE")]
Top = Annotated[int, Option(help="How many rows for each graph.", metavar="K")]


def _opened(model: Path, device: str, threads: int | None, predicts: bool) -> Any:
    from gchgnn.estimators.loading import load_for_graphs

    estimator = load_for_graphs(model, device).set_params(threads=threads)
    if predicts and not hasattr(estimator, "predict"):
        raise InputError(f"{model}: was trained without labels, so it can embed graphs but not predict for them.")
    return estimator


def _tabulate(out: Path | None, as_json: bool, make: Callable[[], Any]) -> None:
    from gchgnn.io import tables

    tables.check_output(out)
    columns = make()
    if as_json:
        print(tables.as_json(columns))
    if out is not None or not as_json:
        tables.write_table(columns, out)


@reads_data
def predict(
    reading: Options,
    model: ModelFolder,
    data: Files,
    threshold: Annotated[
        float | None, Option(help="Of two classes, predict the positive one from this probability up.")
    ] = None,
    confidence: Annotated[float, Option(help="The share of values that a number's interval should hold.")] = 0.9,
    out: Table = None,
    device: Device = "auto",
    threads: Threads = None,
    scheduler: Scheduler = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Predict each graph's class with probabilities, or its number with an interval."""
    if len(data) > 1 or scheduler is not None or workers is not None:
        from gchgnn import apply_to_files

        if as_json:
            raise InputError("--json cannot be used with several files or a cluster. Use CSV or Parquet.")
        options: Options = {"threshold": threshold, "confidence": confidence, "device": device, "threads": threads}
        return apply_to_files("predict", model, data, out, scheduler=scheduler, workers=workers, **options, **reading)
    from gchgnn.applying import Query, apply_to_file

    query = Query(False, reading, {"threshold": threshold, "confidence": confidence})
    query.check_output(out)
    apply_to_file(_opened(model, device, threads, predicts=True), query, data[0], out, as_json)


@reads_data
def explain(
    reading: Options,
    model: ModelFolder,
    data: Data,
    top: Top = 5,
    out: Table = None,
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """List the subgraphs behind each prediction."""
    estimator = _opened(model, device, threads, predicts=True)
    _tabulate(out, as_json, lambda: estimator.explain(estimator.read_graphs(data, threads=threads, **reading), top))


@reads_data
def similar(
    reading: Options,
    model: ModelFolder,
    data: Data,
    top: Top = 5,
    out: Table = None,
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """List the training graphs most similar to each graph."""
    estimator = _opened(model, device, threads, predicts=False)
    _tabulate(out, as_json, lambda: estimator.similar(estimator.read_graphs(data, threads=threads, **reading), top))


@reads_data
def embed(
    reading: Options,
    model: ModelFolder,
    data: Files,
    out: Annotated[
        Path | None, Option(help="A .npy, .csv or .parquet file. By default, CSV is printed.", metavar="FILE")
    ] = None,
    device: Device = "auto",
    threads: Threads = None,
    scheduler: Scheduler = None,
    workers: Workers = None,
) -> None:
    """Write a vector for each graph."""
    if len(data) > 1 or scheduler is not None or workers is not None:
        from gchgnn import apply_to_files

        options: Options = {"device": device, "threads": threads}
        return apply_to_files("embed", model, data, out, scheduler=scheduler, workers=workers, **options, **reading)
    from gchgnn.applying import Query, apply_to_file

    query = Query(True, reading)
    query.check_output(out)
    apply_to_file(_opened(model, device, threads, predicts=False), query, data[0], out)
