"""Progress on standard error, and results on standard output."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from gchgnn.monitor import Monitor

_STAGES = {
    "read": "Reading graphs",
    "extract": "Extracting supernodes",
    "metapaths": "Following metapaths",
    "train": "Training",
    "evaluate": "Evaluating",
    "classifier": "Fitting the classifier",
    "report": "Writing the report",
}
_METRICS = {"accuracy": "Accuracy %", "roc_auc": "ROC-AUC %", "macro_f1": "Macro-F1 %"}
_PREDICTORS = {
    "model": "the saved classifier",
    "embedding": "embedding alone",
    "untrained": "before training",
    "counts": "without embedding",
    "majority": "commonest class",
}


def console(stderr: bool = False) -> Console:
    """Names come from users, so nothing in a text is read as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


class _Bar(Monitor):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress, self.task = progress, progress.add_task("Starting", total=None)

    def show(self, stage: str, done: int, total: int | None) -> None:
        if total is None:
            self.progress.remove_task(self.task)
            self.task = self.progress.add_task(_STAGES[stage], total=None)
        else:
            self.progress.update(self.task, completed=done, total=total)


@contextmanager
def progress_bar() -> Iterator[Monitor]:
    """It is drawn on a terminal only."""
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    errors = console(stderr=True)
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        yield _Bar(progress)


def data_line(name: str, data: Mapping[str, int]) -> str:
    counts = ", ".join(f"{data[key]:,} {key}" for key in ("graphs", "nodes", "edges"))
    labels = f"{data['labelled']:,} labelled, {data['classes']:,} classes" if data["labelled"] else "no labels"
    return f"{name}: {counts}; {labels}" + (f"; {data['skipped']:,} records skipped" if data["skipped"] else "")


def scores_table(scores: Mapping[str, Any]) -> Table:
    table = Table("", "", box=SIMPLE_HEAD, pad_edge=False)
    for title in _METRICS.values():
        table.add_column(title, justify="right", no_wrap=True)
    spread = any(value["std"] for metrics in scores.values() for value in metrics.values())
    for name, metrics in scores.items():
        values = (metrics[metric] for metric in _METRICS)
        cells = (
            "-" if v["mean"] is None else f"{100 * v['mean']:.1f}" + f" ± {100 * v['std']:4.1f}" * spread
            for v in values
        )
        table.add_row(name, _PREDICTORS[name], *cells)
    return table
