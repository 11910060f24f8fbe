"""What the network learned without labels: its loss, and a map of its embeddings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gchgnn.report.images import COLOURS, GREY, Image, canvas, svg_of
from gchgnn.targets import Target

_MAX_POINTS = 2000
_PALE = "#dfe3e8"


def loss_curve(losses: list[float]) -> Image | None:
    if not losses:
        return None
    with canvas(height=2.8) as axes:
        axes.plot(range(1, len(losses) + 1), losses, color=COLOURS[0], marker="o" if len(losses) < 20 else "")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlabel="Step", ylabel="Contrastive loss")
        return Image(svg_of(axes), "The loss at each step of training", f"From {losses[0]:.3g} to {losses[-1]:.3g}.")


def embedding_map(embeddings: np.ndarray, target: Target | None) -> Image | None:
    """The first two principal components of a sample; None if all of it has one vector."""
    rows = np.random.default_rng(0).permutation(len(embeddings))[:_MAX_POINTS]
    vectors = embeddings[rows].astype(np.float64)
    vectors -= vectors.mean(0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    if len(variances) < 2 or not variances[-1] > 1e-10:
        return None
    points = vectors @ directions[:, [-1, -2]]
    caption = f"These two directions hold {variances[-2:].sum() / variances.sum():.0%} of the variance."
    if len(rows) < len(embeddings):
        caption += f" A sample of {len(rows):,} of the {len(embeddings):,} graphs is drawn."
    with canvas() as axes:
        axes.set(xticks=[], yticks=[], xlabel="First principal component", ylabel="Second")
        if target is None:
            _scatter(axes, points, COLOURS[0])
            return Image(svg_of(axes), "A map of the embeddings", caption)
        values, legend = target.values[rows], []
        known = ~np.isnan(values)
        _scatter(axes, points[~known], _PALE)
        if target.classes is not None:
            legend = _by_class(axes, points[known], values[known].astype(int), target.classes)
        elif known.any():
            _scatter(axes, points[known], values[known])
            axes.figure.colorbar(axes.collections[-1], aspect=30).solids.set_alpha(1)  # type: ignore[union-attr]
        legend += [] if known.all() else [(_PALE, "no label")]
        return Image(svg_of(axes), f"A map of the embeddings, coloured by {target.name}", caption, tuple(legend))


def _scatter(axes: Axes, points: np.ndarray, colour: str | list[str] | np.ndarray) -> None:
    size = 10 if len(points) > 300 else 20
    axes.scatter(points[:, 0], points[:, 1], size, colour, alpha=0.75, linewidths=0, rasterized=True)


def _by_class(axes: Axes, points: np.ndarray, codes: np.ndarray, classes: np.ndarray) -> list[tuple[str, str]]:
    """Draw the commonest classes in colours of their own, and give the legend."""
    sizes = np.bincount(codes, minlength=len(classes))
    colours = dict(zip(sorted(np.argsort(-sizes, kind="stable")[: len(COLOURS)].tolist()), COLOURS, strict=False))
    rare = np.isin(codes, list(colours)) & (sizes[codes] < sizes.max() / 5)
    order = np.argsort(rare, kind="stable")  # on top, or they would be buried
    _scatter(axes, points[order], [colours.get(code, GREY) for code in codes[order].tolist()])
    legend = [(colour, str(classes[code])) for code, colour in colours.items()]
    others = len(classes) - len(colours)
    return legend + [(GREY, f"{others:,} other classes")] * bool(others)
