"""The commands that apply a saved model to graphs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gchgnn.cli.options import Data, Device, ModelFolder, Threads
from gchgnn.errors import InputError


def predict(
    model: ModelFolder,
    data: Data,
    out: Annotated[Path | None, Option(help="A .csv or .parquet file. By default, CSV is printed.")] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Predict each graph's class, with probabilities."""
    from gchgnn import GChgnnClassifier, load, read_graphs
    from gchgnn.io.tables import check_output, write_table

    check_output(out)
    estimator = load(model, device=device).set_params(threads=threads)
    if not isinstance(estimator, GChgnnClassifier):
        raise InputError(f"{model}: was trained without labels, so it can embed graphs but not classify them.")
    write_table(estimator.predict_table(read_graphs(data)), out)


def embed(
    model: ModelFolder,
    data: Data,
    out: Annotated[Path | None, Option(help="A .npy, .csv or .parquet file. By default, CSV is printed.")] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Write a vector for each graph."""
    from gchgnn import load, read_graphs
    from gchgnn.io.tables import TABLE_SUFFIXES, check_output, write_vectors

    check_output(out, (".npy", *TABLE_SUFFIXES))
    estimator = load(model, device=device).set_params(threads=threads)
    graphs = read_graphs(data)
    write_vectors(graphs.ids, estimator.transform(graphs), out)
