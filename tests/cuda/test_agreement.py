"""The CUDA kernels, emulated or on a GPU, give the CPU's results on whole collections."""

import pytest
import torch
from torch.testing import assert_close

from gchgnn import demo_graphs, read_graphs
from gchgnn.nn import SubgraphView
from gchgnn.ops.metapaths import top_neighbours
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.supernodes.vocabulary import Vocabulary
from tests.ops.cases import seeded


def pipeline(graphs, device):
    supernodes = extract(graphs, LABELLED_TYPES + STRUCTURAL_TYPES, device)
    exact = {name: vars(keys) for name, keys in supernodes.by_type.items()}
    del supernodes.by_type["radius3"], supernodes.by_type["radius4"]  # emulation is slow
    vocabulary = Vocabulary.of(supernodes, min_graphs=2)
    links = vocabulary.link(supernodes)
    exact["neighbours"] = top_neighbours(links, links, 8, skip_self=True)
    view = SubgraphView(vocabulary.sizes, 2, 40, table_scale=0.5, generator=seeded()).to(device)
    out = view(links, view.project_cores(torch.rand(len(graphs), 2, generator=seeded()).to(device)))
    grads = torch.autograd.grad(out, list(view.parameters()), torch.randn(out.shape, generator=seeded()).to(device))
    return exact, [out, *(grad.to_dense() for grad in grads)]


@pytest.mark.parametrize("place", ["emulate", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("name", ["generated", "MUTAG"])
def test_keys_and_neighbours_are_equal_and_attention_is_close(name, place, request):
    graphs = demo_graphs(20) if name == "generated" else read_graphs(request.getfixturevalue("data") / "tu/MUTAG.zip")
    fixture = request.getfixturevalue(place)
    expected = pipeline(graphs, torch.device("cpu"))
    found = pipeline(graphs, fixture() if place == "emulate" else fixture)
    assert_close(found[0], expected[0], rtol=0, atol=0, check_device=False)
    assert_close(found[1], expected[1], rtol=1e-5, atol=1e-5, check_device=False)
