import networkx as nx
import numpy as np
import pytest

from gchgnn import GChgnn, GChgnnClassifier, InputError, demo_graphs, load

QUICK = {"dim": 8, "epochs": 2}
SMILES = [chain * n + end for n in range(1, 7) for chain in ("C", "CO") for end in ("C(=O)O", "C(=O)N")]
ACID = [smiles.endswith(")O") for smiles in SMILES]


def components(graph):
    for nodes in nx.connected_components(graph):
        yield len(nodes), nodes


def rings():
    """One ring of 24 nodes, or two of 12: the same to every local type."""
    return [nx.cycle_graph(24), nx.disjoint_union(nx.cycle_graph(12), nx.cycle_graph(12))] * 10, ["one", "two"] * 10


def test_chosen_types_replace_the_default_ones_and_auto_keeps_them():
    def names(types):
        return list(GChgnn(types=types, **QUICK).fit(demo_graphs(200)).model_.encoder.vocabulary.by_type)

    assert names(["triangles", "node"]) == ["triangles", "node"]
    assert names(["auto", "triangles"])[: len(names(None))] == names(None)


def test_a_function_sees_what_built_in_types_cannot_and_explains_the_answer():
    graphs, y = rings()
    assert GChgnnClassifier(types=["radius4"], **QUICK).fit(graphs, y).score(graphs, y) == 0.5
    model = GChgnnClassifier(types=["radius4", components], **QUICK).fit(graphs, y)
    reason = model.explain(graphs[1:2], top=1)
    assert model.score(graphs, y) == 1
    assert [reason[name][0] for name in ("type", "copies", "direction")] == ["function:components", 2, "for"]


def test_a_saved_model_holds_no_code_and_asks_for_its_function(tmp_path):
    graphs, y = rings()
    model = GChgnnClassifier(types=[components, "degree"], **QUICK).fit(graphs, y)
    model.save(tmp_path)
    with pytest.raises(InputError, match=r"load\(path, types=\[components\]\)"):
        load(tmp_path)
    np.testing.assert_array_equal(load(tmp_path, types=[components]).predict_proba(graphs), model.predict_proba(graphs))


def test_smarts_alone_classify_and_survive_saving(tmp_path):
    GChgnnClassifier(types=[], smarts=["C(=O)[OH]", "[NH2]"], **QUICK).fit(SMILES, ACID).save(tmp_path)
    reason = load(tmp_path).explain(["c1ccccc1C(=O)O"], top=1)
    assert [reason[name][0] for name in ("prediction", "type", "nodes")] == [True, "smarts", [6, 7, 8]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"types": ["rings"]}, "no type 'rings'. Choose among auto, node"),
        ({"types": []}, "At least one"),
        ({"types": "attribute"}, "no continuous attribute"),
        ({"types": [lambda g: [1]]}, "must give pairs"),
        ({"types": [lambda g: None]}, "must give pairs"),
        ({"types": [lambda g: [("far", [999])]]}, "must give pairs"),
        ({"types": [lambda g: [], lambda g: []]}, "Two type functions"),
        ({"smarts": "C("}, "not a valid SMARTS"),
        ({"smarts": "CC"}, "need molecules"),
        ({"smarts": "CC", "preset": "paper"}, "its own types"),
    ],
)
def test_bad_types_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        GChgnn(**settings).fit(demo_graphs(4))
