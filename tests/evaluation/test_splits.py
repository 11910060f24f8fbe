"""Splits, groups, repeats and duplicates."""

import csv

import networkx as nx
import numpy as np
import pytest

from gchgnn import GChgnn, GChgnnClassifier, InputError, demo_graphs, evaluate, read_graphs
from gchgnn.evaluation.plan import group_codes, make_plan
from gchgnn.graphs import as_collection
from gchgnn.targets import Target

QUICK = GChgnn(dim=16, epochs=2)
GRAPHS = demo_graphs(100)


def near_copies():
    """60 families of 5 graphs, each family with a random label."""
    rng, graphs = np.random.default_rng(0), []
    for family in range(60):
        for _ in range(5):
            graphs.append(nx.gnm_random_graph(25, 40, seed=family))
            graphs[-1].add_edge(25, int(rng.integers(25)))
    return as_collection(graphs), rng.permutation(60).repeat(5) % 2, np.arange(60).repeat(5)


def test_groups_of_near_copies_score_at_chance_where_plain_folds_do_not():
    graphs, y, families = near_copies()
    plain, grouped = (evaluate(graphs, y, estimator=QUICK, folds=5, groups=g, controls=True) for g in (None, families))
    assert plain.scores["model"]["accuracy"]["mean"] > 0.95
    assert max(metrics["accuracy"]["mean"] for metrics in grouped.scores.values()) < 0.65
    assert (grouped.protocol, grouped.split) == ("inductive", "5 grouped folds")


def test_calibration_on_groups_is_not_confident_about_a_new_family():
    graphs, y, families = near_copies()
    fits = (GChgnnClassifier(dim=16, epochs=2).fit(graphs[:200], y[:200], groups=g) for g in (None, families[:200]))
    plain, grouped = (model.predict_proba(graphs[200:]).max(1).mean() for model in fits)
    assert grouped < 0.62 < plain


def test_graphs_without_a_group_are_not_one_group():
    assert len(set(group_codes(GRAPHS[:6], ["a", "a", "NA", "NA", "", None]))) == 5


def scaffold_part(molecules):
    targets = [Target("y", None, np.zeros(molecules.parsed.sum()))]
    options = {"folds": 10, "split_column": None, "groups": None, "repeats": 1, "seed": 0}
    return make_plan(molecules, targets, split="scaffold", **options).repeats[0][0]


def test_a_scaffold_split_fills_train_with_the_largest_and_then_the_latest_scaffolds():
    smiles = ["C1CC1", "C1CCC1", "C1CCCC1", *("C" * n + "c1ccccc1" for n in range(4)), "CC", "CCO", "CCN"]
    part = scaffold_part(as_collection(smiles))
    assert (np.flatnonzero(part.test).tolist(), np.flatnonzero(part.train).tolist()) == ([0], list(range(2, 10)))


def test_the_scaffold_split_of_bbbp_is_the_published_one(data):
    molecules = read_graphs(data / "molecules/BBBP.csv")
    part, given = scaffold_part(molecules), molecules.columns["split"][molecules.parsed]
    assert (part.train.tolist(), part.test.tolist()) == ((given == "train").tolist(), (given == "test").tolist())


def test_molecules_at_random_get_a_hint():
    smiles, y = [f"C1{'C' * n}C1{end}" for n in range(1, 11) for end in "ON"], [0, 1] * 10
    hinted = [
        any("scaffold" in note for note in evaluate(smiles, y, estimator=QUICK, **options).notes)
        for options in ({"folds": 2}, {"split": "random"}, {"split": "scaffold"})
    ]
    assert hinted == [True, True, False]


def test_no_label_outside_the_training_part_changes_a_prediction():
    roles = np.array(["TRAIN", "train", "Valid", "test"] * 25)
    flipped = np.where(np.char.lower(roles) == "train", GRAPHS.labels, GRAPHS.labels[::-1])
    first, second = (evaluate(GRAPHS, y, estimator=QUICK, split=roles).held_out[0] for y in (GRAPHS.labels, flipped))
    np.testing.assert_array_equal(first, second)
    assert np.isfinite(first[:, 0]).tolist() == (roles == "test").tolist()


def test_repeats_draw_new_folds_and_are_saved_with_their_predictions(tmp_path):
    study = evaluate(GRAPHS, np.random.default_rng(0).permutation(GRAPHS.labels), estimator=QUICK, folds=4, repeats=2)
    study.save(tmp_path)
    study.save(tmp_path)  # the tables are part of a model, and do not block its replacement
    scores, rows = (
        list(csv.DictReader((tmp_path / f"{n}.csv").read_text().splitlines())) for n in ("fold_scores", "out_of_fold")
    )
    assert [row["id"] for row in rows] == [str(name) for name in GRAPHS.ids] * 2
    assert [row["fold"] for row in rows[:100]] != [row["fold"] for row in rows[100:]]
    assert len(scores) == 8
    for score in scores:
        own = [
            r["label"] == r["prediction"] for r in rows if (r["repeat"], r["fold"]) == (score["repeat"], score["fold"])
        ]
        assert np.mean(own) == pytest.approx(float(score["accuracy"]))


def test_duplicates_are_counted_across_folds_and_where_labels_conflict():
    graphs = [nx.path_graph(n) for n in (2, 2, 3, 3, 3, 4, 4, 5)]
    study = evaluate(graphs, list("aaabbaab"), estimator=QUICK, folds=[0, 0, 0, 1, 1, 0, 1, 1])
    assert (study.duplicates.across_folds, study.duplicates.conflicting) == (5, 3)
    assert len(study.notes) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"split": "scaffold"}, "needs molecules"),
        ({"split": "time"}, "must be 'scaffold' or 'random'"),
        ({"split_column": "part"}, "no split column 'part'"),
        ({"split": ["train", "tset"] * 50}, "is 'tset'"),
        ({"split": ["train"] * 100}, "test part has no labelled graph"),
        ({"split": ["test"] * 100}, "training part has no graph"),
        ({"split": "random", "folds": [0, 1] * 50}, "only one of"),
        ({"groups": [0, 1] * 50}, "10 labelled groups, and there are 2"),
        ({"groups": [0, 0, 1, 1] * 25, "folds": [0, 1] * 50}, "lies in both"),
        ({"groups": 5}, "as a column's name"),
        ({"repeats": 0}, "repeats must be"),
    ],
)
def test_impossible_plans_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(GRAPHS, **options)
