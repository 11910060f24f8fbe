"""Scores of one round, and their summary over the rounds."""

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

Round = dict[str, float | None]
Summary = dict[str, dict[str, float | None]]


def score(codes: np.ndarray, predicted: np.ndarray, evidence: np.ndarray) -> Round:
    """`evidence` [graphs, classes] ranks the graphs for each class. ROC-AUC is one against the rest."""
    present = np.unique(codes)
    areas = [roc_auc_score(codes == c, evidence[:, c]) for c in present if len(present) > 1]
    return {
        "accuracy": float((codes == predicted).mean()),
        "roc_auc": float(np.mean(areas)) if areas else None,
        "macro_f1": float(f1_score(codes, predicted, average="macro", zero_division=0)),
    }


def summarise(rounds: list[Round]) -> Summary:
    """The mean and standard deviation over the rounds in which a metric is defined."""
    summary: Summary = {}
    for metric in rounds[0]:
        values = [value for scores in rounds if (value := scores[metric]) is not None]
        summary[metric] = {
            "mean": float(np.mean(values)) if values else None,
            "std": float(np.std(values)) if values else None,
        }
    return summary
