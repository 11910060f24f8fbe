import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from gchgnn import DataWarning, GChgnn, InputError, demo_graphs, evaluate, evaluating
from gchgnn.evaluation.folds import deal
from gchgnn.evaluation.metrics import score_classes, summarise
from gchgnn.evaluation.svm import svm_scores

GRAPHS = demo_graphs(200)
QUICK = GChgnn(dim=32, epochs=3)


def accuracies(result):
    return {name: metrics["accuracy"]["mean"] for name, metrics in result.scores.items()}


def test_dealt_folds_are_balanced_in_size_and_in_every_class():
    codes = np.repeat([0, 1, 2], [50, 23, 2])
    folds = deal(codes, 10, seed=0)
    assert all(np.ptp(np.bincount(folds[chosen], minlength=10)) <= 1 for chosen in (codes >= 0, codes == 1, codes == 2))


def test_metrics_are_those_of_a_hand_calculation_and_null_where_undefined():
    evidence = np.array([0.1, 0.6, 0.4, 0.9])
    both = score_classes(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), np.c_[1 - evidence, evidence])
    single = score_classes(np.array([1]), np.array([1]), np.array([[0.2, 0.8]]))
    assert both == pytest.approx(
        {
            "accuracy": 0.75,
            "roc_auc": 0.75,
            "macro_f1": (2 / 3 + 4 / 5) / 2,
            "average_precision": (1 + 2 / 3) / 2,
            "balanced_accuracy": 0.75,
        }
    )
    assert summarise([single])["roc_auc"] == {"mean": None, "std": None}
    assert summarise([both, single])["accuracy"] == {"mean": 0.875, "std": 0.125}


def test_the_embedding_control_is_scikit_learns_tuned_machine():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 4))
    y = (x[:, 0] * x[:, 1] > 0).astype(int) + (x[:, 2] > 1)
    machine = SVC(gamma=1 / (4 * x[:200].var()))
    search = GridSearchCV(machine, {"C": [1, 10, 100]}, cv=PredefinedSplit(deal(y[:200], 5, 0))).fit(x[:200], y[:200])
    np.testing.assert_array_equal(svm_scores(x[:200], y[:200], x[200:], 3, 0)[0], search.predict(x[200:]))


@pytest.mark.parametrize("inductive", [False, True])
def test_true_labels_are_learned_and_shuffled_ones_are_not(inductive):
    options = {"estimator": QUICK, "folds": 4, "controls": True, "inductive": inductive}
    real = accuracies(evaluate(GRAPHS, **options))
    shuffled = accuracies(evaluate(GRAPHS, np.random.default_rng(0).permutation(GRAPHS.labels), **options))
    assert list(real) == ["model", "embedding", "untrained", "counts", "majority"]
    assert min(real["model"], real["counts"]) > 0.9
    assert max(shuffled.values()) < shuffled["majority"] + 0.1


def test_an_inductive_round_never_sees_its_test_graphs(monkeypatch):
    seen, fit = [], evaluating.fit_encoder
    monkeypatch.setattr(evaluating, "fit_encoder", lambda g, *a, **k: seen.append(set(g.ids)) or fit(g, *a, **k))
    folds = np.arange(200) // 100
    assert evaluate(GRAPHS, estimator=QUICK, folds=folds, inductive=True).protocol == "inductive"
    assert seen == [set(GRAPHS.ids), set(GRAPHS.ids[100:]), set(GRAPHS.ids[:100])]


def test_partial_labels_are_scored_and_no_labels_give_embeddings():
    partial = [label if i < 80 else None for i, label in enumerate(GRAPHS.labels)]
    assert accuracies(evaluate(GRAPHS, partial, estimator=QUICK, folds=4))["model"] > 0.8
    unlabelled = evaluate(GRAPHS, [None] * 200, estimator=QUICK)
    assert (unlabelled.scores, type(unlabelled.model)) == ({}, GChgnn)


def test_a_class_smaller_than_the_folds_is_scored_with_a_warning():
    with pytest.warns(DataWarning, match=r"'rare' has fewer graphs \(1\) than there are folds \(5\)"):
        result = evaluate(GRAPHS[:20], ["rare"] + ["usual"] * 19, estimator=QUICK, folds=5, controls=True)
    assert accuracies(result)["majority"] == pytest.approx(19 / 20)


@pytest.mark.parametrize(
    ("folds", "cause"),
    [
        (1, "at least 2"),
        (-3, "at least 2"),
        (201, "201 folds need"),
        ([0, 1], "200 whole"),
        ([7] * 200, "one fold"),
        ([([0], [1, 2])], "200 whole"),
    ],
)
def test_impossible_folds_are_refused(folds, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(GRAPHS, folds=folds)
