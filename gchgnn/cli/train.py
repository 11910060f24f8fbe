"""`gchgnn train`"""

import json
import re
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gchgnn.cli.display import console, data_line, progress_bar, scores_table
from gchgnn.cli.options import DATA_HELP, Device, Json, Threads


def _model(text: str) -> Any:
    return Option(help=text, rich_help_panel="Model")


def _evaluation(text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Evaluation")


def train(
    data: Annotated[str | None, Argument(help=f"{DATA_HELP} Without it, a generated demo.", metavar="[DATA]")] = None,
    preset: Annotated[str, _model("default, or paper for the published recipe.")] = "default",
    dim: Annotated[int | None, _model("The network's width. By default 256; 64 for paper.")] = None,
    epochs: Annotated[int | None, _model("Passes over the graphs. By default 50 steps; 200 epochs for paper.")] = None,
    seed: Annotated[int, _model("Seeds the network and the folds.")] = 0,
    folds: Annotated[
        str,
        _evaluation("A number of folds, or a file with each graph's fold. 0 skips evaluation.", metavar="N|FILE"),
    ] = "10",
    inductive: Annotated[bool, _evaluation("Learn embeddings again without each test fold.", "--inductive")] = False,
    controls: Annotated[bool, _evaluation("Also score what tells you what training bought.", "--controls")] = False,
    out: Annotated[Path | None, Option(help="Save the model here.", metavar="DIR", rich_help_panel="Running")] = None,
    device: Device = "auto",
    threads: Threads = None,
    reference: Annotated[
        bool, Option("--reference", help="Run the kernels' slow torch twins.", rich_help_panel="Running")
    ] = False,
    as_json: Json = False,
) -> None:
    """Learn embeddings, evaluate, and fit a classifier on all the labels."""
    start = time.perf_counter()
    with progress_bar() as monitor:
        from gchgnn import GChgnn, demo_graphs, evaluate, read_graphs
        from gchgnn.io import read_folds
        from gchgnn.storage.folder import check_destination

        if out is not None:
            check_destination(out)
        with monitor.stage("read"):
            graphs = demo_graphs() if data is None else read_graphs(data)
            split = int(folds) if re.fullmatch(r"-?\d{1,18}", folds) else read_folds(folds, len(graphs))
        estimator = GChgnn(
            preset=preset,
            dim=dim,
            epochs=epochs,
            random_state=seed,
            device=device,
            threads=threads,
            reference=reference,
        )
        study = evaluate(
            graphs, estimator=estimator, folds=split, inductive=inductive, controls=controls, monitor=monitor
        )
        if out is not None:
            study.model.save(out)
    seconds = study.seconds | {"total": time.perf_counter() - start}
    if data is None:
        console(stderr=True).print("No DATA was given, so this is a demo on generated graphs.")
    summary, types = graphs.summary(), list(study.model.model_.encoder.vocabulary.by_type)
    if as_json:
        result = {"name": graphs.name, "data": summary, "backend": study.backend, "protocol": study.protocol}
        print(json.dumps(result | {"split": study.split, "types": types, "scores": study.scores, "seconds": seconds}))
        return
    show = console().print
    show(data_line(graphs.name, summary))
    show(f"Supernode types: {', '.join(types)}")
    if study.scores:
        show(f"Mean ± standard deviation over {study.split}, {study.protocol}:")
        show(scores_table(study.scores))
    elif not summary["labelled"]:
        show("No graph has a label, so only embeddings were learned.")
    stages = ", ".join(f"{stage} {value:.1f}" for stage, value in study.seconds.items())
    show(f"{seconds['total']:.1f} s on {study.backend} ({stages})")
    show("The model was not saved; add --out DIR to keep it." if out is None else f"Saved the model to {out}")
