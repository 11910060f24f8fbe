"""The flags that say how to read DATA, which every command takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

Options = dict[str, Any]  # for read_graphs

_FLAGS: dict[str, tuple[Any, str]] = {
    "format": (str, "By default, chosen by the file."),
    "smiles_column": (str, "The column of SMILES."),
    "id_column": (str, "The column that names each molecule or graph."),
    "label_column": (list[str], "The column of labels. It may repeat, for several targets."),
    "graph_column": (str, "In a table of edges, the column of graphs."),
    "source_column": (str, "The column of each edge's first node."),
    "target_column": (str, "The column of each edge's second node."),
    "nodes": (str, "A table of nodes, beside a table of edges."),
    "labels": (str, "A table of the graphs' labels."),
    "node_column": (str, "The column that names each node."),
    "node_label_column": (str, "The column or attribute of node labels."),
    "attribute_columns": (str, "The continuous node attributes, parted by commas."),
    "edge_label_column": (str, "The column or attribute of edge types."),
    "edge_weight_column": (str, "The column or attribute of edge weights."),
    "directed": (bool, "Keep the edges' direction."),
    "node_ids_as_labels": (bool, "A node's id means the same in every graph."),
    "stereo": (bool, "Tell stereoisomers apart, by CIP labels."),
    "no_attributes": (bool, "Leave continuous node attributes out."),
}


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Show the flags in place of the command's parameter `reading`, and gather their values into it.

    A command with the parameter `label_columns` gets all of those there.
    """

    own = inspect.signature(command).parameters

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        reading = {name: value for name in _FLAGS if (value := arguments.pop(name))}
        if reading.pop("no_attributes", False):
            reading["attributes"] = False
        if "attribute_columns" in reading:
            reading["attribute_columns"] = reading["attribute_columns"].split(",")
        if columns := reading.get("label_column"):
            reading["label_column"] = columns[0]
        if "label_columns" in own:
            arguments["label_columns"] = columns
        command(reading, **arguments)

    parameters = [parameter for name, parameter in own.items() if name not in ("reading", "label_columns")]
    for name, (kind, text) in _FLAGS.items():
        metavar = None if kind is bool else "FILE" if name in ("nodes", "labels") else "NAME"
        option = Option(f"--{name.replace('_', '-')}", help=text, metavar=metavar, rich_help_panel="Reading")
        annotation, default = Annotated[kind if kind is bool else kind | None, option], False if kind is bool else None
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
