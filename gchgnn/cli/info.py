"""`gchgnn info`"""

import json
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument

import gchgnn
from gchgnn.cli.display import console, data_line
from gchgnn.cli.options import DATA_HELP, Json

_NOTES = {
    "repeated_edges": "Repeated edge rows merged",
    "self_loops": "Self-loops dropped",
    "one_way_edges": "Edges listed in one direction, read as undirected",
    "mixed_label_edges": "Edges with several labels, merged into a set",
    "ignored": "Not used",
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


def info(data: Annotated[str | None, Argument(help=DATA_HELP, metavar="[DATA]")] = None, as_json: Json = False) -> None:
    """Describe this build, or what is read from DATA."""
    if data is None:
        from gchgnn.runtime import build_info

        result = {"version": gchgnn.__version__} | build_info()
        lines = [f"{title}: {_text(result[key])}" for key, title in _BUILD.items()]
    else:
        graphs = gchgnn.read_graphs(data)
        summary, notes = graphs.summary(), asdict(graphs.notes)
        result = {"name": graphs.name, "data": summary, "notes": notes}
        lines = [data_line(graphs.name, summary)]
        for title, coded in (("Node", graphs.node_labels), ("Edge", graphs.edge_labels)):
            lines.append(f"{title} labels: {_text(sum(map(bool, coded.names)))}")
        lines += [f"{title}: {_text(notes[key])}" for key, title in _NOTES.items() if notes[key]]
    if as_json:
        print(json.dumps(result))
    else:
        console().print("\n".join(lines))


def _text(value: Any) -> str:
    if not value:
        return "none"
    return ", ".join(value) if isinstance(value, list | tuple) else f"{value:,}" if isinstance(value, int) else value
