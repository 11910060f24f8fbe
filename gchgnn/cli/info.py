"""`gchgnn info`"""

import json
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument

import gchgnn
from gchgnn.cli.display import console, data_line
from gchgnn.cli.options import DATA_HELP, Json
from gchgnn.cli.reading import Options, reads_data

_NOTES = {
    "repeated_edges": "Repeated edge rows merged",
    "self_loops": "Self-loops dropped",
    "one_way_edges": "Edges listed in one direction, read as undirected",
    "mixed_label_edges": "Edges with several labels, merged into a set",
    "ignored": "Not read",
    "unused": "Not used",
    "label_candidates": "Columns that may be the label",
}
_BUILD = {
    "version": "gchgnn",
    "torch": "torch",
    "kernels": "Kernels",
    "simd": "SIMD level",
    "cuda_architectures": "CUDA architectures",
    "gpu": "GPU",
    "threads": "Threads",
}


@reads_data
def info(
    reading: Options,
    data: Annotated[str | None, Argument(help=DATA_HELP, metavar="[DATA]")] = None,
    as_json: Json = False,
) -> None:
    """Describe this build, or what is read from DATA."""
    if data is None:
        from gchgnn.runtime import build_info

        result: dict[str, Any] = {"version": gchgnn.__version__} | build_info()
        lines = [f"{title}: {_text(result[key])}" for key, title in _BUILD.items()]
    else:
        graphs = gchgnn.read_graphs(data, **reading)
        summary, notes = graphs.summary(), asdict(graphs.notes)
        if summary["classes"] > 2:
            from gchgnn.targets import looks_numeric

            summary["classes"] *= not looks_numeric(graphs.labels, graphs)
        result = {"name": graphs.name, "data": summary, "notes": notes, "reading": asdict(graphs.reading)}
        lines = [data_line(graphs.name, summary)]
        for title, coded in (("Node", graphs.node_labels), ("Edge", graphs.edge_labels)):
            lines.append(f"{title} labels: {_text(sum(map(bool, coded.names)))}")
        if graphs.node_attributes is not None:
            lines.append(f"Node attributes: {graphs.node_attributes.shape[1]}")
        found = {name: value for name, value in result["reading"].items() if name != "attributes" and value}
        lines += [f"{name.replace('_', ' ').capitalize()}: {_text(value)}" for name, value in found.items()]
        lines += [f"{title}: {_text(notes[key])}" for key, title in _NOTES.items() if notes[key]]
    if as_json:
        print(json.dumps(result))
    else:
        console().print("\n".join(lines))


def _text(value: Any) -> str:
    if not value:
        return "none"
    return ", ".join(value) if isinstance(value, list | tuple) else f"{value:,}" if isinstance(value, int) else value
