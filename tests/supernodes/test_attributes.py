from dataclasses import replace

import numpy as np
import pytest
import torch

from gchgnn import GChgnnClassifier, InputError, demo_graphs, load
from gchgnn.supernodes.context import Context, fit_bins
from gchgnn.supernodes.extraction import extract


def attributed(seed):
    """The class shows only in the second attribute, and a tenth of the values are missing."""
    rng, graphs = np.random.default_rng(seed), demo_graphs(100, seed)
    y = rng.integers(2, size=100)
    values = rng.normal(size=(graphs.node_ptr[-1], 2)).astype(np.float32)
    values[:, 1] += 1.5 * np.repeat(y, np.diff(graphs.node_ptr))
    values[rng.random(values.shape) < 0.1] = np.nan
    return replace(graphs, node_attributes=values, labels=y)


@pytest.fixture(scope="module")
def model():
    return GChgnnClassifier(dim=16, epochs=3).fit(attributed(0))


def test_attributes_decide_a_class_that_structure_does_not(model):
    assert model.score(attributed(1)) > 0.9


def test_new_graphs_use_the_training_bins_also_after_saving(model, tmp_path):
    new = attributed(1)
    model.save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).transform(new[5]), model.transform(new)[[5]], atol=1e-6)


def test_graphs_without_the_attributes_are_refused(model):
    with pytest.raises(InputError, match="trained on 2 node attributes, and these graphs have none"):
        model.predict(demo_graphs(3))


@pytest.mark.parametrize("usual", [0, 1])
def test_a_rare_value_stays_apart_from_one_that_fills_every_bin(usual):
    graphs = demo_graphs(20)
    values = np.full((graphs.node_ptr[-1], 1), usual, np.float32)
    values[0] = 1 - usual
    graphs = replace(graphs, node_attributes=values)
    keys = extract(graphs, ["attribute"], torch.device("cpu"), Context(fit_bins(graphs))).by_type["attribute"]
    assert (~torch.isin(keys.values[: keys.ptr[1]], keys.values[keys.ptr[1] :])).sum() == 1
