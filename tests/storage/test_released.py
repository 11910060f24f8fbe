"""Models that earlier releases saved. Never regenerate a fixture: add one for each new format version."""

import json
from pathlib import Path

import numpy as np
import pytest

from gchgnn import GraphCollection, load

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("name", ["v1-default", "v1-paper"])
def test_a_released_model_gives_the_results_that_it_gave_then(name):
    record = json.loads((FIXTURES / f"{name}.json").read_text())
    model, graphs = load(FIXTURES / name), GraphCollection.from_edges(**record["graphs"])
    np.testing.assert_allclose(model.transform(graphs), record["vectors"], atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(graphs), record["probabilities"], atol=1e-5)
    assert model.classes_.tolist() == record["classes"]
