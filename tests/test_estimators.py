import pickle

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from gchgnn import DataWarning, GChgnn, GChgnnClassifier, GraphCollection, InputError, demo_graphs

QUICK = {"dim": 16, "epochs": 3}
GRAPHS = demo_graphs(120)
NEW = demo_graphs(60, seed=1)
ODD = GraphCollection.from_edges([0, 1, 3, 4], [(4, 5), (6, 7)])  # empty, one node, edgeless, disconnected


@pytest.fixture(scope="module", params=["default", "paper"])
def classifier(request):
    return GChgnnClassifier(preset=request.param, **QUICK).fit(GRAPHS, GRAPHS.labels)


def test_new_graphs_are_classified_with_probabilities_that_match_the_labels():
    model = GChgnnClassifier(**QUICK).fit(GRAPHS, GRAPHS.labels)
    probabilities = model.predict_proba(NEW)
    assert model.score(NEW, NEW.labels) > 0.9
    np.testing.assert_allclose(probabilities.sum(1), 1)
    assert model.classes_[probabilities.argmax(1)].tolist() == model.predict(NEW).tolist()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_seed_alone_decides_the_vectors(preset):
    state = torch.get_rng_state()
    first, again, other = (GChgnn(preset=preset, random_state=s, **QUICK).fit_transform(GRAPHS) for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other, atol=1e-3)
    assert torch.equal(state, torch.get_rng_state())


def test_transform_of_the_training_graphs_is_what_fitting_gave(classifier):
    np.testing.assert_array_equal(classifier.transform(GRAPHS), classifier.model_.embeddings)


def test_renumbering_nodes_changes_no_vector(classifier, renumbered):
    np.testing.assert_array_equal(classifier.transform(renumbered(NEW)), classifier.transform(NEW))


def test_neither_node_numbers_nor_the_order_of_the_file_change_training(renumbered):
    order = np.random.default_rng(0).permutation(len(GRAPHS))
    shuffled = GChgnn(**QUICK).fit_transform(renumbered(GRAPHS)[order])
    np.testing.assert_allclose(shuffled, GChgnn(**QUICK).fit_transform(GRAPHS)[order], atol=1e-6)


def test_the_rest_of_the_batch_changes_no_result(classifier):
    np.testing.assert_allclose(classifier.transform(NEW[[7, 3]]), classifier.transform(NEW)[[7, 3]], atol=1e-5)
    np.testing.assert_allclose(classifier.predict_proba(NEW[7]), classifier.predict_proba(NEW)[[7]], atol=1e-5)


def test_degenerate_graphs_keep_their_place_and_get_finite_results(classifier):
    assert np.isfinite(classifier.transform(ODD)).all()
    np.testing.assert_allclose(classifier.predict_proba(ODD).sum(1), np.ones(4))
    assert classifier.predict_proba(NEW[:0]).shape == (0, 2)


@pytest.mark.filterwarnings("ignore::gchgnn.DataWarning")
@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("chosen", [[0], [0, 0], [1, 1, 1], [3], [0, 1, 2, 3]])
def test_degenerate_collections_train(preset, chosen):
    vectors = GChgnn(preset=preset, **QUICK).fit_transform(ODD[chosen])
    assert len(vectors) == len(chosen)
    assert np.isfinite(vectors).all()


def test_graphs_that_share_nothing_get_a_warning():
    with pytest.warns(DataWarning, match="No subgraph occurs in more than one graph"):
        GChgnn(**QUICK).fit(GRAPHS[0])


def test_unfamiliar_graphs_have_low_coverage_and_a_warning():
    model = GChgnnClassifier(**QUICK).fit(GRAPHS)
    strange = GraphCollection.from_edges([40], [(0, leaf) for leaf in range(1, 40)], node_labels=["x"] * 40)
    with pytest.warns(DataWarning, match="1 of 1 graphs"):
        assert model.predict_table(strange)["coverage"][0] < 0.2


def test_unlabelled_graphs_train_the_embedding_and_minus_one_is_a_class():
    y = [[None, np.nan, ""][i % 3] if i >= 60 else -1 if c == "ring" else 5 for i, c in enumerate(GRAPHS.labels)]
    model = GChgnnClassifier(**QUICK).fit(GRAPHS, y)
    assert model.classes_.tolist() == [-1, 5]
    assert model.predict(NEW).dtype == np.int64
    assert model.score(GRAPHS, y) == model.score(GRAPHS[:60], y[:60]) == 1
    np.testing.assert_array_equal(model.transform(GRAPHS), GChgnn(**QUICK).fit_transform(GRAPHS))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_twins_train_the_same_model(preset):
    native, twins = (GChgnn(preset=preset, reference=r, dim=16, epochs=2).fit(GRAPHS) for r in (False, True))
    np.testing.assert_allclose(native.model_.losses, twins.model_.losses, rtol=1e-4)
    np.testing.assert_allclose(native.model_.embeddings, twins.model_.embeddings, atol=2e-3)


def test_scikit_learn_clones_pipes_and_searches():
    model = GChgnnClassifier(random_state=3, **QUICK)
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, GRAPHS, GRAPHS.labels, cv=3, scoring="roc_auc", error_score="raise").min() > 0.9
    pipeline = make_pipeline(GChgnn(dim=64, epochs=3), LogisticRegression(C=100))
    assert pipeline.fit(GRAPHS, GRAPHS.labels).score(NEW, NEW.labels) > 0.7
    search = GridSearchCV(model, {"dim": np.array([4, 8])}, cv=2, error_score="raise").fit(GRAPHS, GRAPHS.labels)
    assert search.best_estimator_.transform(NEW).shape == (60, search.best_params_["dim"])


def test_labels_may_be_a_list_of_tensors():
    assert GChgnnClassifier(**QUICK).fit(GRAPHS, list(torch.arange(120) % 2)).classes_.tolist() == [0, 1]


def test_a_pipeline_can_set_its_output():
    pipeline = make_pipeline(GChgnn(**QUICK)).set_output(transform="default").fit(GRAPHS)
    assert pipeline.get_feature_names_out().tolist() == [f"z{i}" for i in range(16)]


def test_a_pickled_model_predicts_the_same(classifier):
    copy = pickle.loads(pickle.dumps(classifier))
    np.testing.assert_array_equal(copy.predict_proba(NEW), classifier.predict_proba(NEW))


def test_fitting_works_without_gradients_and_restores_the_threads():
    before = torch.get_num_threads()
    with torch.inference_mode():
        losses = GChgnn(dim=16, epochs=20, threads=before + 1).fit(GRAPHS).model_.losses
    assert losses[-1] < losses[0]
    assert torch.get_num_threads() == before


@pytest.mark.parametrize("method", ["predict", "predict_proba", "transform", "save"])
def test_an_unfitted_model_says_so(method):
    with pytest.raises(NotFittedError):
        getattr(GChgnnClassifier(), method)(NEW)


@pytest.mark.parametrize(
    ("settings", "y", "cause"),
    [
        ({}, ["a"] * 120, "class 'a'; a classifier needs two"),
        ({}, [None] * 120, "No graph has a label"),
        ({}, [0, 1], "120 graphs but 2 labels"),
        ({"dim": 0}, None, "dim must be"),
        ({"dim": 10**9}, None, "dim must be"),
        ({"epochs": -1}, None, "epochs must be"),
        ({"threads": 10**6}, None, "threads must be"),
        ({"random_state": -1}, None, "seed must be"),
        ({"preset": "best"}, None, "preset must be"),
        ({"device": "abacus"}, None, "device must be"),
    ],
)
def test_bad_settings_and_labels_are_refused(settings, y, cause):
    with pytest.raises(InputError, match=cause):
        GChgnnClassifier(**settings).fit(GRAPHS, y)


def test_slicing_a_large_input_changes_no_result(monkeypatch):
    graphs = demo_graphs(50).with_columns(dose=np.arange(50))
    model = GChgnnClassifier(dim=8, epochs=1, feature_columns="dose").fit(graphs)
    methods = model.transform, model.predict_proba, model.coverage
    whole = [method(graphs) for method in methods]
    monkeypatch.setattr("gchgnn.estimators.base.SLICE", 7)
    for method, expected in zip(methods, whole, strict=True):
        np.testing.assert_allclose(method(graphs), expected, atol=1e-5)
