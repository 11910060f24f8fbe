"""ImSSL on the citation graphs: over imbalance ratios beside its controls, and with one part changed at ratio 10."""

import pytest

from gchgnn.nodes import ImSSLClassifier, evaluate_nodes, read_nodes

VARIANTS = {
    "Without the semantic constraint": {"weights": (0.2, 0, 0.8)},
    "Without that and the contrast": {"weights": (0.2, 0, 0)},
    "KL divergence": {"divergence": "kl"},
    "Dropping nodes": {"augmentation": "nodes"},
    "Perturbing edges": {"augmentation": "edges"},
    "Random-walk subgraphs": {"augmentation": "walks"},
    '`balance="weights"`': {"balance": "weights"},
}


@pytest.fixture(params=["Cora", "CiteSeer"])
def scored(request, measure, record, data, quick):
    def run(ratio, controls=False, **settings):
        graph = read_nodes(data / "citation" / f"{request.param.lower()}.npz")
        model = ImSSLClassifier(device="cpu", **settings, **{"epochs": 2} if quick else {})
        protocol = {"runs": 1 if quick else 5, "controls": controls, "imbalance_ratio": ratio}
        record["scores"] = measure(request.param, lambda: evaluate_nodes(graph, model, **protocol), 1, 0).scores

    return run


@pytest.mark.parametrize("form", [10, 1, 2, 5, 20])
def test_ratio(form, scored):
    scored(form, controls=True)


@pytest.mark.parametrize("form", VARIANTS)
def test_variant(form, scored):
    scored(10, **VARIANTS[form])
