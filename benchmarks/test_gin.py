"""GIN on the folds of test_classifiers.py. It is a part of its own because it is slow and does not depend on gchgnn."""

import numpy as np

from benchmarks.peers.gin import EPOCHS, fold_accuracy, to_pyg


def test_gin(measure, record, nci1, nci1_folds, quick, request):
    data, folds = to_pyg(nci1), np.unique(nci1_folds)[: None if request.config.getoption("--all-folds") else 1]

    def work():
        return [fold_accuracy(data, nci1_folds == fold, 2 if quick else EPOCHS) for fold in folds]

    accuracies, epochs = zip(*measure("Ten folds of NCI1", work, 1, 0), strict=True)
    record.update(method=f"GIN, best at epoch {np.median(epochs):.0f} of {EPOCHS}", accuracies=accuracies)
