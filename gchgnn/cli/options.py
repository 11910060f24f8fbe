"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

DATA_HELP = "Molecules, a table of edges, graph files, a TU set, or the name of a public one such as MUTAG."

Data = Annotated[str, Argument(help=DATA_HELP, metavar="DATA", show_default=False)]
Files = Annotated[list[str], Argument(help=f"{DATA_HELP} Or several paths.", metavar="DATA...", show_default=False)]
ModelFolder = Annotated[Path, Argument(help="A folder that `train --out` wrote.", metavar="MODEL", show_default=False)]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.", rich_help_panel="Running")]
Threads = Annotated[int | None, Option(help="By default, all cores.", rich_help_panel="Running")]
Scheduler = Annotated[
    str | None, Option(help="Share the files out at this Dask scheduler.", metavar="ADDRESS", rich_help_panel="Running")
]
Workers = Annotated[
    int | None, Option(help="Share the files among N local Dask workers.", metavar="N", rich_help_panel="Running")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.", rich_help_panel="Running")]


def model_option(text: str, *flags: str) -> Any:
    return Option(*flags, help=text, rich_help_panel="Model")


def evaluation_option(text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Evaluation")
