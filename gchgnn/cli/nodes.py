"""`gchgnn nodes gtn` and `gchgnn nodes imssl`"""

import inspect
import json
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from gchgnn.cli.display import console, progress_bar, scores_table
from gchgnn.cli.options import Device, Json, Threads, evaluation_option, model_option
from gchgnn.errors import InputError

app = Typer(help="Classify the nodes of one graph.", no_args_is_help=True)

_DATA = "An .npz file, a table of edges with --nodes, or a folder with nodes.csv and edges.csv."


def _reading(text: str, metavar: str = "NAME") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Reading")


def _running(text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Running")


def _parted(entries: list[str] | None) -> list[str] | None:
    return [name.strip() for entry in entries for name in entry.split(",")] if entries else None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _run(
    make: Callable[[], Any],
    data: Annotated[str, Argument(help=_DATA, metavar="DATA", show_default=False)],
    dim: Annotated[int | None, model_option("The network's width. By default 64.")] = None,
    epochs: Annotated[int | None, model_option("The most epochs; validation nodes choose among them.")] = None,
    seed: Annotated[int, model_option("Seeds the first run.")] = 0,
    runs: Annotated[int, evaluation_option("Fit and score this often, with rising seeds.")] = 5,
    controls: Annotated[
        bool, evaluation_option("Also score a plain GCN under the same protocol.", "--controls")
    ] = False,
    imbalance_ratio: Annotated[
        float | None, evaluation_option("Minority classes keep this many times fewer training labels than the largest.")
    ] = None,
    minority: Annotated[
        list[str] | None, evaluation_option("Those classes, parted by commas. By default, the later half.")
    ] = None,
    nodes: Annotated[str | None, _reading("The table of nodes.", "FILE")] = None,
    target_type: Annotated[str | None, _reading("The type of the nodes to classify.")] = None,
    node_column: Annotated[str | None, _reading("The column that names each node.")] = None,
    type_column: Annotated[str | None, _reading("The column of node types.")] = None,
    label_column: Annotated[str | None, _reading("The column of the nodes' classes.")] = None,
    split_column: Annotated[str | None, _reading("A column of train, valid and test.")] = None,
    feature_columns: Annotated[list[str] | None, _reading("Parted by commas. By default, all others.", "NAMES")] = None,
    source_column: Annotated[str | None, _reading("The column of each edge's first node.")] = None,
    target_column: Annotated[str | None, _reading("The column of each edge's second node.")] = None,
    edge_type_column: Annotated[str | None, _reading("The column of edge types.")] = None,
    edge_weight_column: Annotated[str | None, _reading("The column of edge weights.")] = None,
    directed: Annotated[
        bool, Option("--directed", help="GTN tells the two directions of an edge apart.", rich_help_panel="Reading")
    ] = False,
    out: Annotated[Path | None, _running("Write each node's prediction to a .csv or .parquet file.", "FILE")] = None,
    save: Annotated[Path | None, _running("Save the model here, for gchgnn.load.", "DIR")] = None,
    device: Device = "auto",
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    start = time.perf_counter()
    with progress_bar() as monitor:
        from gchgnn.io.tables import check_output, write_table
        from gchgnn.nodes import evaluate_nodes, read_nodes
        from gchgnn.runtime import backend, choose_device
        from gchgnn.storage.folder import check_destination

        check_output(out)
        if save is not None:
            check_destination(save)
            if out is not None and out.resolve().is_relative_to(save.resolve()):
                raise InputError(f"{out}: cannot lie in the model's folder, which holds the model alone.")
        estimator = make().set_params(
            **_given(dim=dim, epochs=epochs, random_state=seed, device=device, threads=threads)
        )
        with monitor.stage("read"):
            graph = read_nodes(
                data,
                nodes,
                target_type=target_type,
                node_column=node_column,
                type_column=type_column,
                label_column=label_column,
                split_column=split_column,
                feature_columns=_parted(feature_columns),
                source_column=source_column,
                target_column=target_column,
                edge_type_column=edge_type_column,
                edge_weight_column=edge_weight_column,
                directed=directed,
            )
        if out is not None and out.exists() and any(out.samefile(path) for path in graph.files):
            raise InputError(f"{out}: is part of the input, which the predictions would replace.")
        protocol = {"runs": runs, "imbalance_ratio": imbalance_ratio, "minority": _parted(minority)}
        study = evaluate_nodes(graph, estimator, controls=controls, monitor=monitor, **protocol)  # type: ignore[arg-type]
        if out is not None:
            write_table(study.predictions(), out)
        if save is not None:
            study.model.save(save)
    result: dict[str, Any] = {"data": study.data, "target_type": graph.target_type}
    result |= {"backend": backend(choose_device(device))}
    result |= protocol | {"split": "drawn" if study.drawn else "given", "scores": study.scores}
    if hasattr(study.model, "metapaths"):
        result["metapaths"] = [{"path": path, "weight": weight} for path, weight in study.model.metapaths()]
    result["seconds"] = {**monitor.seconds, "total": time.perf_counter() - start}
    if as_json:
        print(json.dumps(result))
    else:
        _show(graph, result, out)


def _show(graph: Any, result: dict[str, Any], out: Path | None) -> None:
    show, data = console().print, result["data"]
    show(f"{graph.name}: {data['nodes']:,} nodes, {data['edges']:,} edges, {data['features']:,} features")
    show(
        f"Of {data['targets']:,} nodes of the type {graph.target_type}, "
        f"{data['labelled']:,} are labelled, in {data['classes']} classes"
    )
    if graph.feature_columns:
        show(f"Features come from the columns {', '.join(graph.feature_columns)}")
    if result["scores"]:
        split = "the given split" if result["split"] == "given" else "drawn splits"
        show(f"Scores on the test nodes of {split}, over {result['runs']} run(s):")
        show(scores_table(result["scores"]), soft_wrap=False)
    else:
        show("There are too few labels to hold any out, so there are no scores.")
    if "metapaths" in result:
        show("Metapaths, by weight:")
        for each in result["metapaths"][:5]:
            show(f"  {each['weight']:.3f}  {each['path']}")
    show(f"{result['seconds']['total']:.1f} s on {result['backend']}")
    show("Add --out FILE to write each node's prediction." if out is None else f"Wrote the predictions to {out}")


def _command(make: Callable[..., Any]) -> None:
    """A command with the flags of `_run`, and those from which `make` builds the estimator."""
    own, (_, data, *shared) = inspect.signature(make).parameters, inspect.signature(_run).parameters.values()

    @wraps(make)
    def command(**arguments: Any) -> None:
        settings = {name: arguments.pop(name) for name in own}
        _run(lambda: make(**settings), **arguments)

    parameters = [data, *own.values(), *shared]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command()(command)


@_command
def gtn(
    layers: Annotated[int | None, model_option("Metapaths have up to one edge more than this. By default 2.")] = None,
    channels: Annotated[int | None, model_option("Metapath graphs side by side. By default 2.")] = None,
    no_identity: Annotated[bool, model_option("Learn only metapaths of full length.", "--no-identity")] = False,
) -> Any:
    """The Graph Transformer Network, which learns metapaths on a graph with several types of nodes or edges."""
    from gchgnn.nodes import GTNClassifier

    return GTNClassifier(identity=not no_identity, **_given(layers=layers, channels=channels))


@_command
def imssl(
    augmentation: Annotated[
        str | None, model_option("attributes, which is the default, nodes, edges or walks.")
    ] = None,
    no_semantic: Annotated[bool, model_option("Leave the semantic constraint out.", "--no-semantic")] = False,
    no_contrast: Annotated[bool, model_option("Leave the contrast out.", "--no-contrast")] = False,
) -> Any:
    """ImSSL, for a graph in which some classes have few labels."""
    from gchgnn.nodes import ImSSLClassifier

    supervised, semantic, contrastive = ImSSLClassifier.weights
    weights = supervised, 0.0 if no_semantic else semantic, 0.0 if no_contrast else contrastive
    return ImSSLClassifier(weights=weights, **_given(augmentation=augmentation))
