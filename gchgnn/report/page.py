"""From a study to what the template shows."""

from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from gchgnn import __version__
from gchgnn.evaluation.metrics import METRICS
from gchgnn.evaluation.rounds import PREDICTORS
from gchgnn.explanation.markers import Marker, markers
from gchgnn.report.drawings import draw
from gchgnn.report.held_out import MAX_CLASSES, Confusion, calibration, confusion, predicted_against_true
from gchgnn.report.images import Image
from gchgnn.report.learning import embedding_map, loss_curve
from gchgnn.study import Study
from gchgnn.supernodes.types import STRUCTURAL_TYPES
from gchgnn.targets import Target

_MAX_TARGETS = 3  # that get figures
_MAX_TYPES = 16


@dataclass(frozen=True, eq=False)
class _Figures:
    """Of one target."""

    target: Target
    confusion: Confusion | None
    agreement: Image | None  # calibration, or predicted against true
    groups: list[tuple[str, list[tuple[Marker, Image]]]]


def render(study: Study) -> str:
    model, drawn = study.model.model_, study.targets[:_MAX_TARGETS]
    weights = model.encoder.get_buffer("subgraph_view.across.beta").tolist()
    vocabulary = model.encoder.vocabulary
    templates = Environment(
        loader=PackageLoader("gchgnn", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["grouped"] = "{:,}".format
    return templates.get_template("page.html").render(
        study=study,
        summary=study.data,
        scores=study.scores,
        target_scores=study.target_scores,
        labels=[(target.name, *_labels(target)) for target in study.targets],
        recipe=model.encoder.recipe,
        figures=[_figures(study, index) for index in range(len(drawn))],
        maps=[(target, embedding_map(model.embeddings, target)) for target in drawn or [None]],
        loss=loss_curve(model.losses),
        types=sorted(zip(vocabulary.by_type, weights, vocabulary.sizes, strict=True), key=lambda row: -row[1]),
        max_types=_MAX_TYPES,
        metrics=METRICS,
        predictors=PREDICTORS,
        shape_only=STRUCTURAL_TYPES,
        format_like=_format_like,
        version=__version__,
    )


def _format_like(value: float | None) -> str:
    """A format with three digits of the model's score, for its whole column."""
    power = np.floor(np.log10(abs(value))) if value else 0
    return f"%.{int(max(0, 2 - power))}f" if -5 < power < 9 else "%.2e"


def _labels(target: Target) -> tuple[int, str]:
    """How many graphs have a value, and what the values are."""
    values = target.values[target.known]
    if target.classes is None:
        return len(values), f"from {values.min():.4g} to {values.max():.4g}, with median {np.median(values):.4g}"
    sizes = np.bincount(values.astype(int), minlength=len(target.classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CLASSES])
    text = ", ".join(f"“{target.classes[code]}”\xa0×\xa0{sizes[code]:,}" for code in shown)
    return len(values), text + (f", and {len(sizes) - len(shown):,} more classes" if len(sizes) > len(shown) else "")


def _figures(study: Study, index: int) -> _Figures:
    target, outputs = study.targets[index], study.held_out[index]
    tested = target.known & ~np.isnan(outputs[:, 0])
    values, outputs, matrix, agreement = target.values[tested], outputs[tested], None, None
    if tested.any() and target.classes is None:
        agreement = predicted_against_true(values, outputs)
    elif tested.any() and target.classes is not None:
        names, codes = list(map(str, target.classes.tolist())), values.astype(int)
        matrix = confusion(names, codes, outputs)
        agreement = calibration(names, codes, outputs, target.positive if len(names) == 2 else None)
    groups = [
        (title, [(marker, draw(marker.graph, marker.reason.example)) for marker in found])
        for title, found in markers(study.model, study.graphs, study.targets, index, top=4)
    ]
    return _Figures(target, matrix, agreement, groups)
