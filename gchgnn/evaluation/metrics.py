"""Scores of one round, and their summary over the rounds."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

Round = dict[str, float | None]
Summary = dict[str, dict[str, float | None]]

# Each metric's title, and whether it is a fraction that reads best in per cent.
_OF_CLASSES = {
    "accuracy": ("Accuracy", True),
    "roc_auc": ("ROC-AUC", True),
    "macro_f1": ("Macro-F1", True),
    "average_precision": ("Average precision", True),
    "balanced_accuracy": ("Balanced accuracy", True),
}
_OF_NUMBERS = {
    "rmse": ("RMSE", False),
    "mae": ("MAE", False),
    "r2": ("R²", False),
    "interval_coverage": ("In 90% interval", True),
}
METRICS = _OF_CLASSES | _OF_NUMBERS


def score_classes(codes: np.ndarray, predicted: np.ndarray, evidence: np.ndarray, positive: int = 1) -> Round:
    """`evidence` [graphs, classes] ranks the graphs for each class, against the rest.

    With two classes, the average precision is that of the `positive` one.
    """
    if not len(codes):
        return dict.fromkeys(_OF_CLASSES)
    present = np.unique(codes).tolist()
    ranked = [] if len(present) < 2 else [positive] if evidence.shape[1] == 2 else present
    return {
        "accuracy": float((codes == predicted).mean()),
        "roc_auc": _mean(roc_auc_score(codes == c, evidence[:, c]) for c in ranked),
        "macro_f1": float(f1_score(codes, predicted, average="macro", zero_division=0)),
        "average_precision": _mean(average_precision_score(codes == c, evidence[:, c]) for c in ranked),
        "balanced_accuracy": _mean((predicted[codes == c] == c).mean() for c in present),
    }


def score_numbers(values: np.ndarray, output: np.ndarray) -> Round:
    """`output` has a column of predictions, and two of bounds if there are intervals."""
    if not len(values):
        return dict.fromkeys(_OF_NUMBERS)
    errors = output[:, 0] - values
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(abs(errors).mean()),
        "r2": float(1 - np.mean(errors**2) / values.var()) if np.ptp(values) else None,
        "interval_coverage": _mean((output[:, 1] <= values) & (values <= output[:, 2]))
        if output.shape[1] > 1
        else None,
    }


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def average(rounds: Sequence[Round]) -> Round:
    return {metric: _mean(scores[metric] for scores in rounds) for metric in rounds[0]}


def summarise(rounds: Sequence[Round]) -> Summary:
    """The mean and standard deviation over the rounds in which a metric is defined."""
    summary: Summary = {}
    for metric, mean in average(rounds).items():
        values = [value for scores in rounds if (value := scores[metric]) is not None]
        summary[metric] = {"mean": mean, "std": float(np.std(values)) if values else None}
    return summary
