"""How the predictions for held-out graphs compare with the truth."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import PercentFormatter

from gchgnn.report.images import COLOURS, GREY, Image, canvas, svg_of

MAX_CLASSES = 12
_MAX_BINS, _LEAST_IN_BIN = 10, 15
_MAX_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Confusion:
    names: list[str]
    counts: np.ndarray  # [true, predicted]
    merged: int  # rare classes that share the last row and column


def confusion(names: list[str], codes: np.ndarray, probabilities: np.ndarray) -> Confusion:
    place, merged = np.arange(len(names)), 0
    if len(names) > MAX_CLASSES:
        kept = np.sort(np.argsort(-np.bincount(codes, minlength=len(names)), kind="stable")[: MAX_CLASSES - 1])
        place, merged = np.full(len(names), len(kept)), len(names) - len(kept)
        place[kept] = np.arange(len(kept))
        names = [*(names[code] for code in kept), f"{merged:,} others"]
    counts = np.zeros((len(names), len(names)), np.int64)
    np.add.at(counts, (place[codes], place[probabilities.argmax(1)]), 1)
    return Confusion(names, counts, merged)


def quantile_bins(stated: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """[3, bins]: the mean probability, the observed share and the size. Equal probabilities share a bin."""
    count = np.clip(len(stated) // _LEAST_IN_BIN, 1, _MAX_BINS)
    edges = np.quantile(stated, np.arange(1, count) / count)
    _, bins, sizes = np.unique(np.searchsorted(edges, stated), return_inverse=True, return_counts=True)
    return np.array([np.bincount(bins, stated) / sizes, np.bincount(bins, happened) / sizes, sizes])


def calibration(names: list[str], codes: np.ndarray, probabilities: np.ndarray, positive: int | None) -> Image:
    if positive is None:
        event, stated, happened = "the predicted class", probabilities.max(1), probabilities.argmax(1) == codes
    else:
        event, stated, happened = f"the class “{names[positive]}”", probabilities[:, positive], codes == positive
    mean, share, size = quantile_bins(stated, happened)
    centre, half = (share * size + 2) / (size + 4), 2 * np.sqrt(size * share * (1 - share) + 1) / (size + 4)  # Wilson
    top = min(1, 1.1 * max(mean.max(), (centre + half).max()))  # a rare class fills the picture too
    with canvas() as axes:
        axes.plot([0, top], [0, top], "--", color=GREY, linewidth=1)
        axes.vlines(mean, centre - half, centre + half, color=COLOURS[0], alpha=0.35)
        axes.plot(mean, share, "o-", color=COLOURS[0], markersize=5, linewidth=1.2)
        axes.set(xlabel="Stated probability", ylabel="Observed share")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(PercentFormatter(1))
        gap = 100 * np.average(abs(mean - share), weights=size)
        caption = f"The probability of {event}, in quantile bins with 95% intervals. The mean gap is {gap:.1f} points."
        return Image(svg_of(axes), "Calibration: the observed share against the stated probability", caption)


def predicted_against_true(values: np.ndarray, outputs: np.ndarray) -> Image:
    """`outputs` [graphs, 3] holds each prediction, and the ends of its interval."""
    predicted, lower, upper = outputs.T
    inside = (lower <= values) & (values <= upper)
    shown = np.random.default_rng(0).permutation(len(values)) < _MAX_POINTS
    with canvas() as axes:
        ends = [min(values.min(), predicted.min()), max(values.max(), predicted.max())]
        axes.plot(ends, ends, "--", color=GREY, linewidth=1)
        for chosen, colour in (shown & inside, COLOURS[0]), (shown & ~inside, COLOURS[1]):
            axes.scatter(values[chosen], predicted[chosen], 12, colour, alpha=0.65, linewidths=0, rasterized=True)
        axes.set(xlabel="True value", ylabel="Predicted value")
        caption = f"The 90% intervals hold the true value for {inside.mean():.1%} of {len(values):,} graphs"
        width = np.median(upper - lower)
        caption += f", and their median width is {width:.3g}." if np.isfinite(width) else "."
        caption += "" if shown.all() else f" A sample of {_MAX_POINTS:,} is drawn."
        legend = (COLOURS[0], "inside its interval"), (COLOURS[1], "outside")
        return Image(svg_of(axes), "Predicted against true values", caption, legend)
