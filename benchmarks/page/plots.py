"""Curves on log-log axes."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.page.results import Curves

COLOURS = ("#0072B2", "#56B4E9", "#009E73", "#D55E00", "#E69F00", "#CC79A7")
MARKERS = "os^vDP"


def plot_curves(rows: dict[str, Curves], path: Path) -> None:
    """A row of panels for each quantity, and a column for each thing that is varied."""
    columns = len(next(iter(rows.values())))
    figure = Figure((max(9, 2.3 * columns), 0.8 + 2.3 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), columns, sharex="col", sharey="row", squeeze=False)
    for panels, (quantity, studies) in zip(grid, rows.items(), strict=True):
        panels[0].set_ylabel(quantity)
        for panel, (varied, curves) in zip(panels, studies.items(), strict=True):
            for (name, curve), colour, marker in zip(curves.items(), COLOURS, MARKERS, strict=False):
                panel.loglog(curve.x, curve.y, color=colour, marker=marker, markersize=4, label=name)
            panel.set_xticks(curve.x, [f"{x:,}" for x in curve.x], fontsize=8)
            panel.xaxis.set_minor_locator(NullLocator())
            panel.yaxis.set_major_formatter("{x:,g}")
            panel.set_xlabel(varied)
            panel.grid(color="0.9")
            panel.spines[["top", "right"]].set_visible(False)
            panel.label_outer()
    handles, names = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=len(names), frameon=False, fontsize=9)
    figure.savefig(path, dpi=90)
