"""Each operator beside its torch twin, on generated work the size of NCI1. Run with `pytest benchmarks`."""

import pytest
import torch

from gchgnn import demo_graphs
from gchgnn.metapaths.neighbours import Neighbours
from gchgnn.ops import native
from gchgnn.ops.attention import attend_across, attend_within
from gchgnn.ops.contrast import contrast
from gchgnn.ops.metapaths import similarity, top_neighbours
from gchgnn.ops.ragged import Ragged
from gchgnn.supernodes.extraction import extract
from gchgnn.supernodes.types import LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.supernodes.vocabulary import Vocabulary

GRAPHS, BATCH, WIDTH, HIDDEN = 4110, 1024, 256, 64
CPU = torch.device("cpu")


@pytest.fixture(params=["kernel", "twin"])
def measure(request, benchmark):
    def run(group, work, rounds=5, slow_twin=False):
        benchmark.group, twin = group, request.param == "twin"
        once = twin and slow_twin
        with native.use_twins(twin):
            benchmark.pedantic(work, rounds=1 if once else rounds, warmup_rounds=0 if once else 1)

    return run


@pytest.fixture(scope="module")
def graphs():
    return demo_graphs(GRAPHS)


@pytest.fixture(scope="module")
def links(graphs):
    supernodes = extract(graphs, LABELLED_TYPES, CPU)
    return Vocabulary.of(supernodes, min_graphs=2).link(supernodes)


@pytest.fixture(scope="module")
def batch(links):
    return links.take(torch.arange(BATCH))


def weights(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [(torch.randn(shape, generator=generator) / WIDTH**0.5).requires_grad_() for shape in shapes]


def test_extraction(measure, graphs):
    measure("extraction", lambda: extract(graphs, LABELLED_TYPES + STRUCTURAL_TYPES, CPU))


def test_top_neighbours(measure, links):
    measure("metapaths: top 8", lambda: top_neighbours(links, links, 8, skip_self=True), slow_twin=True)


def test_batch_similarity(measure, batch):
    measure("metapaths: similarity in a batch", lambda: similarity(batch, batch))


def test_attention(measure, batch):
    used, columns = batch.matrix.values.unique(return_inverse=True)
    matrix, types = Ragged(batch.matrix.ptr, columns.int()), len(batch.sizes)
    inputs = weights((len(used), WIDTH), (len(matrix),), (len(used),), (types, BATCH, HIDDEN), (HIDDEN,))

    def work():
        vectors = attend_within(matrix, *inputs[:3]).unflatten(0, (types, BATCH))
        return torch.autograd.grad(attend_across(vectors, *inputs[3:])[0].sum(), inputs)

    measure("attention: forward and backward", work)


def test_contrast(measure, batch):
    positives = Ragged.from_padded(Neighbours.search(batch, 8, 5).positives)
    nothing, views = Ragged.from_padded(torch.full((BATCH, 1), -1)), weights((BATCH, WIDTH), (BATCH, WIDTH))

    def work():
        return torch.autograd.grad(contrast(*views, positives, nothing, 0.5).sum(), views)

    measure("contrast: forward and backward", work, rounds=20)
