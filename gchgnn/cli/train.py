"""`gchgnn train`"""

import json
import re
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gchgnn.cli.display import console, data_line, progress_bar, scores_table
from gchgnn.cli.options import DATA_HELP, Device, Json, Threads
from gchgnn.cli.reading import Options, reads_data


def _model(text: str) -> Any:
    return Option(help=text, rich_help_panel="Model")


def _evaluation(text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Evaluation")


@reads_data
def train(
    reading: Options,
    data: Annotated[str | None, Argument(help=f"{DATA_HELP} Without it, a generated demo.", metavar="[DATA]")] = None,
    preset: Annotated[str, _model("default, or paper for the published recipe.")] = "default",
    dim: Annotated[int | None, _model("The network's width. By default 256; 64 for paper.")] = None,
    epochs: Annotated[int | None, _model("Passes over the graphs. By default 50 steps; 200 epochs for paper.")] = None,
    types: Annotated[str | None, _model("Supernode types, parted by commas; auto is the default choice.")] = None,
    smarts: Annotated[list[str] | None, _model("A SMARTS pattern whose matches are supernodes. May repeat.")] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Learn embeddings alone.", rich_help_panel="Model")] = False,
    seed: Annotated[int, _model("Seeds the network and the folds.")] = 0,
    folds: Annotated[
        str,
        _evaluation("A number of folds, or a file with each graph's fold. 0 skips evaluation.", metavar="N|FILE"),
    ] = "10",
    split_column: Annotated[
        str | None, _evaluation("A column of train, valid and test, in place of folds.", metavar="NAME")
    ] = None,
    inductive: Annotated[bool, _evaluation("Learn embeddings again without each test fold.", "--inductive")] = False,
    controls: Annotated[bool, _evaluation("Also score what tells you what training bought.", "--controls")] = False,
    out: Annotated[Path | None, Option(help="Save the model here.", metavar="DIR", rich_help_panel="Running")] = None,
    report: Annotated[
        Path | None, Option(help="Write an HTML report.", metavar="FILE", rich_help_panel="Running")
    ] = None,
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
        if report is not None:
            from gchgnn.report import check_report

            check_report(report)
        with monitor.stage("read"):
            graphs = demo_graphs() if data is None else read_graphs(data, **reading)
            parts = int(folds) if re.fullmatch(r"-?\d{1,18}", folds) else read_folds(folds, len(graphs))
        estimator = GChgnn(
            preset=preset,
            dim=dim,
            epochs=epochs,
            types=None if types is None else types.replace(",", " ").split(),
            smarts=smarts,
            random_state=seed,
            device=device,
            threads=threads,
            reference=reference,
        )
        study = evaluate(
            graphs,
            [None] * len(graphs) if no_labels else None,
            estimator=estimator,
            folds=parts,
            split=split_column,
            inductive=inductive,
            controls=controls,
            monitor=monitor,
        )
        if out is not None:
            study.model.save(out)
        if report is not None:
            with monitor.stage("report"):
                study.write_report(report)
    seconds = study.seconds | {"total": time.perf_counter() - start}
    if data is None:
        console(stderr=True).print("No DATA was given, so this is a demo on generated graphs.")
    summary, names = graphs.summary(), list(study.model.model_.encoder.vocabulary.by_type)
    if as_json:
        result = {"name": graphs.name, "data": summary, "backend": study.backend, "protocol": study.protocol}
        print(json.dumps(result | {"split": study.split, "types": names, "scores": study.scores, "seconds": seconds}))
        return
    show = console().print
    show(data_line(graphs.name, summary))
    if graphs.reading.label_column and not no_labels:
        show(f"Labels: the column {graphs.reading.label_column}")
    show(f"Supernode types: {', '.join(names)}")
    if study.scores:
        show(f"Scores on {study.split}, {study.protocol}:")
        show(scores_table(study.scores))
    elif no_labels or not summary["labelled"]:
        show("Without labels, only embeddings were learned.")
    stages = ", ".join(f"{stage} {value:.1f}" for stage, value in study.seconds.items())
    show(f"{seconds['total']:.1f} s on {study.backend} ({stages})")
    show("The model was not saved; add --out DIR to keep it." if out is None else f"Saved the model to {out}")
