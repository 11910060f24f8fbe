"""Numbers, several targets, covariates and thresholds, from Python."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from gchgnn import DataWarning, GChgnn, GChgnnClassifier, GChgnnRegressor, InputError, demo_graphs, evaluate, load

QUICK = {"dim": 16, "epochs": 2}
GRAPHS, NEW = demo_graphs(400), demo_graphs(400, seed=1)


def size(graphs):
    return np.diff(graphs.node_ptr)


def noisy(graphs, seed):
    return 1e6 + 3.0 * (graphs.labels == "ring") + np.random.default_rng(seed).normal(size=len(graphs))


@pytest.fixture(scope="module")
def regressor():
    return GChgnnRegressor(**QUICK).fit(GRAPHS, noisy(GRAPHS, 0))


@pytest.mark.parametrize("confidence", [0.5, 0.9])
def test_intervals_hold_their_share_of_new_values(regressor, confidence):
    (lower, upper), y = regressor.predict_interval(NEW, confidence).T, noisy(NEW, 1)
    deviation = np.sqrt(2 * confidence * (1 - confidence) / 400)  # of two samples of 400
    assert ((lower <= y) & (y <= upper)).mean() == pytest.approx(confidence, abs=3 * deviation)
    assert regressor.score(NEW, y) > 0.55  # the noise leaves at most 0.69


def test_a_regressor_survives_saving_pickling_and_cross_validation(regressor, tmp_path):
    regressor.save(tmp_path)
    for copy in load(tmp_path), pickle.loads(pickle.dumps(regressor)):
        np.testing.assert_array_equal(copy.predict_interval(NEW), regressor.predict_interval(NEW))
    assert cross_val_score(GChgnnRegressor(**QUICK), GRAPHS, size(GRAPHS), cv=2).min() > 0.5


def test_a_numbers_explanation_has_a_sign(regressor):
    found = regressor.explain(NEW[:20], top=1)
    assert "probability" not in found
    assert found["direction"].tolist() == ["up" if effect >= 0 else "down" for effect in found["effect"]]
    assert (found["direction"][NEW.labels[:20] == "ring"] == "up").mean() > 0.7


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0.5, 1.25, 3, 4.5, 7], "regress"),
        (["1,5", "2,25", "3", "4,5", "7"], "regress"),
        (["−1.5", "−2.25", "−3", "4.5", "7"], "regress"),
        (list(range(30)), "regress"),
        (list(range(5)) * 6, "classify"),
        ([0.5, 1.5] * 5, "classify"),
        (list("abcdefghijklmnopqrstuvwxyz"), "classify"),
    ],
)
def test_auto_tells_numbers_from_classes(values, task):
    study = evaluate(GRAPHS[: len(values)], values, estimator=GChgnn(**QUICK), folds=0)
    assert study.task == task
    assert task == "classify" or "chosen as regress" in study.notes[0]


def two_targets(graphs):
    y = np.c_[graphs.labels == "ring", size(graphs) > 21].astype(float)
    y[::3, 0] = y[1::3, 1] = np.nan
    return y


def test_several_targets_with_gaps_share_one_embedding_and_get_a_head_each(tmp_path):
    GChgnnClassifier(**QUICK).fit(GRAPHS, pd.DataFrame(two_targets(GRAPHS), columns=["ring", "big"])).save(tmp_path)
    model = load(tmp_path)
    alone = GChgnnClassifier(**QUICK).fit(GRAPHS, two_targets(GRAPHS)[:, 0])
    assert model.predict(NEW).shape == (400, 2)
    assert model.score(NEW, two_targets(NEW)) > 0.85
    np.testing.assert_allclose(model.predict_proba(NEW)[0], alone.predict_proba(NEW), atol=0.02)
    assert list(model.predict_table(GRAPHS[:2]))[1:5] == [
        "prediction_ring",
        "p_ring_0.0",
        "p_ring_1.0",
        "prediction_big",
    ]
    assert model.explain(NEW[0], top=1)["target"].tolist() == ["ring", "big"]
    assert "similar_label_big" in model.similar(NEW[0])


@pytest.mark.parametrize(("task", "metric"), [("classify", "roc_auc"), ("regress", "rmse")])
def test_the_score_of_several_targets_is_their_mean(task, metric):
    study = evaluate(
        GRAPHS[:120], two_targets(GRAPHS[:120]), estimator=GChgnn(**QUICK), task=task, folds=3, controls=True
    )
    for predictor, metrics in study.scores.items():
        each = [scores[predictor][metric]["mean"] for scores in study.target_scores.values()]
        assert metrics[metric]["mean"] == pytest.approx(np.mean(each))
    assert (study.scores["model"][metric]["mean"] > study.scores["majority"][metric]["mean"]) == (task == "classify")


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([*np.arange(29) / 7, ">10"], r"numeric, but the graph \d+ has '>10'"),
        ([f"{n}.5 uM" for n in range(30)], "'0.5 uM', which is no plain number"),
        ([f"{n + 1},250" for n in range(30)], "decimal one or may part thousands"),
        (np.c_[np.arange(30) % 2, np.full(30, np.nan)], "No graph has a label in 'y1'"),
        ({"a": np.arange(30) / 7, "b": np.arange(30) % 2}, "'a' looks numeric and 'b' looks like classes"),
    ],
)
def test_bad_targets_get_one_message(y, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(GRAPHS[:30], y)


def dosed(graphs, seed):
    rng = np.random.default_rng(seed)
    dose, sex = rng.random(len(graphs)) * 50, rng.choice(["f", "m"], len(graphs))
    return graphs.with_columns(Dose=dose, sex=sex), dose / 10 + 2 * (sex == "f") + 2 * (graphs.labels == "ring")


def test_covariates_count_only_when_named_and_show_in_explanations(tmp_path):
    GChgnnRegressor(feature_columns=["dose", "sex"], **QUICK).fit(*dosed(GRAPHS, 0)).save(tmp_path)
    model, (new, y) = load(tmp_path), dosed(NEW, 1)
    assert model.score(new, y) > 0.95
    assert GChgnnRegressor(**QUICK).fit(*dosed(GRAPHS, 0)).score(new, y) < 0.35
    top = model.explain(NEW[0].with_columns(dose=[50], sex=["m"]), top=1)
    assert (top["type"][0], top["effect"][0]) == ("covariate:dose", pytest.approx(2.5, abs=0.5))


def test_a_covariate_missing_at_prediction_gets_one_message():
    model = GChgnnRegressor(feature_columns="dose", **QUICK).fit(*dosed(GRAPHS[:50], 0))
    gaps = NEW[:3].with_columns(dose=[1, None, "high"])
    with pytest.raises(InputError, match="no covariate column 'dose'"):
        model.predict(NEW)
    with pytest.raises(InputError, match="'dose' is missing"):
        model.predict(gaps)
    with pytest.warns(DataWarning):
        table = model.predict_table(gaps)
    assert np.isnan(table["prediction"]).tolist() == [False, True, True]
    assert "'high', which is no plain number" in table["error"][2]
    assert model.transform(NEW[:3]).shape == (3, 16)


def test_a_covariates_comma_means_what_it_meant_in_training():
    y = np.arange(20.0)
    points, commas = (
        GChgnnRegressor(feature_columns="dose", **QUICK).fit(
            GRAPHS[:20].with_columns(dose=[f"{n}{mark}5" for n in range(20)]), y
        )
        for mark in ".,"
    )
    new = GRAPHS[[0, 0, 0]].with_columns(dose=["1,250", "1.25", "0,5"])
    assert commas.predict(new)[0] == pytest.approx(commas.predict(new)[1])
    with pytest.raises(InputError, match="may part thousands"):
        points.predict(new)


def test_named_targets_are_scored_by_name():
    y = {"a": size(GRAPHS), "b": -size(GRAPHS)}
    assert GChgnnRegressor(**QUICK).fit(GRAPHS, y).score(GRAPHS, dict(reversed(y.items()))) > 0.9


def test_classes_that_differ_in_letter_case_get_a_warning():
    with pytest.warns(DataWarning, match="differ only in letter case"):
        GChgnnClassifier(**QUICK).fit(GRAPHS[:9], ["active", "Active", "inactive"] * 3)


def test_a_target_cannot_be_its_own_covariate():
    with pytest.raises(InputError, match="give the answer away"):
        GChgnnRegressor(feature_columns=["dose"]).fit(dosed(GRAPHS, 0)[0], label_columns=["Dose"])


def test_descriptors_extend_a_trend_beyond_the_training_molecules():
    chains = ["C" * n + "O" for n in range(1, 21)]
    plain, described = (GChgnnRegressor(descriptors=d, **QUICK).fit(chains, np.arange(1.0, 21)) for d in (False, True))
    assert plain.predict(["C" * 40 + "O"])[0] < 21 < described.predict(["C" * 40 + "O"])[0]


def test_a_threshold_applies_to_the_rarer_of_two_named_classes():
    y = np.where((GRAPHS.labels == "ring") & (size(GRAPHS) % 3 == 0), "active", "inactive")
    model = GChgnnClassifier(**QUICK).fit(GRAPHS, y)
    expected = model.predict_proba(NEW)[:, 0] >= 0.2
    assert (model.predict(NEW, threshold=0.2) == "active").tolist() == expected.tolist()
    assert expected.sum() > (model.predict(NEW) == "active").sum()
    with pytest.raises(InputError, match="needs two classes"):
        GChgnnClassifier(**QUICK).fit([nx.path_graph(n) for n in (2, 3, 4)], list("abc")).predict(NEW, threshold=0.2)
