"""Each operator beside its twin and the best plain torch, on generated work the size of NCI1."""

import pytest
import torch

from benchmarks import plain
from benchmarks.steps import BATCH, WIDTH, attention_step, weights
from gchgnn import GChgnn, demo_graphs, evaluate
from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.ops import native
from gchgnn.ops.attention import attend_across_twin
from gchgnn.ops.contrast import contrast
from gchgnn.ops.metapaths import similarity, top_neighbours
from gchgnn.ops.ragged import Ragged
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.supernodes.vocabulary import Vocabulary

GRAPHS = 4110


def forms(*names):
    return pytest.mark.parametrize("form", ["kernel", *names], indirect=True)


@pytest.fixture
def form(request):
    with native.use_twins(request.param == "twin"):
        yield request.param


@pytest.fixture(scope="module")
def graphs(quick):
    return demo_graphs(BATCH if quick else GRAPHS)


@pytest.fixture(scope="module")
def links(graphs, device):
    supernodes = extract(graphs, LABELLED_TYPES, device)
    return Vocabulary.of(supernodes, min_graphs=2).link(supernodes)


@pytest.fixture(scope="module")
def batch(links, device):
    return links.take(torch.arange(BATCH, device=device))


@forms("twin")
def test_extraction(form, measure, graphs, device):
    measure("Extraction, 11 types", lambda: extract(graphs, LABELLED_TYPES + STRUCTURAL_TYPES, device))


@forms("twin", "plain")
def test_top_neighbours(form, measure, links):
    def ours():
        return top_neighbours(links, links, 8, skip_self=True)[1]

    work = (lambda: plain.top_neighbours(links, 8)) if form == "plain" else ours
    found = measure("Metapaths, top 8", work, *(() if form == "kernel" else (1, 0)))
    if form == "plain":
        torch.testing.assert_close(found, ours())


@forms("twin", "plain")
def test_batch_similarity(form, measure, batch):
    work = (lambda: plain.similarities(batch)) if form == "plain" else (lambda: similarity(batch, batch))
    measure("Metapaths, all pairs in a batch", work)


@forms("twin", "plain")
def test_attention(form, measure, batch):
    work = attention_step(batch)
    chosen = (plain.attend_within, attend_across_twin) if form == "plain" else ()
    found = measure("Attention, forward and backward", lambda: work(*chosen), rounds=10)
    torch.testing.assert_close(found, work(), rtol=1e-3, atol=1e-3)


@forms("twin")
def test_contrast(form, measure, batch, device):
    positives = Ragged.from_padded(Neighbours.search(batch, 8, 5).positives)
    nothing = Ragged.from_padded(torch.full((BATCH, 1), -1, device=device))
    views = weights(device, (BATCH, WIDTH), (BATCH, WIDTH))

    def work():
        return torch.autograd.grad(contrast(*views, positives, nothing, 0.5).sum(), views)

    measure("Contrast, forward and backward", work, rounds=20)


@forms()
def test_ten_thousand_graphs(form, measure, device):
    if device.type != "cuda":
        pytest.skip("takes minutes on a CPU")
    graphs, estimator = demo_graphs(10_000), GChgnn(device="cuda")
    measure("10,000 graphs, trained and evaluated in 10 folds", lambda: evaluate(graphs, estimator=estimator), 1)
