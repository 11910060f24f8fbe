"""The paper preset against a dense transcription of the paper's equations, in float64."""

import math
import time
from copy import deepcopy
from itertools import pairwise

import networkx as nx
import pytest
import torch
from torch.nn.functional import elu
from torch.testing import assert_close

from gchgnn import GraphCollection, InputError
from gchgnn.metapaths.paper import adjacency, most_metapaths
from gchgnn.monitor import Monitor
from gchgnn.ops.metapaths import Links
from gchgnn.settings import Settings
from gchgnn.training import fit_encoder
from gchgnn.training.paper import PaperEncoder, Sampler, paper_recipe
from tests.ops.cases import ragged, seeded
from tests.supernodes import oracle

CPU, PAPER = torch.device("cpu"), Settings(preset="paper")
TAU, LAMBDA, L, ATOMS = 0.8, 0.5, 5, "CNO"
TYPES = {
    "MUTAG": ["edge_of:d", "edge_of:s"],
    "NCI1": ["edge:"],
    "PROTEINS": ["edge_at:C", "edge_at:N", "edge_at:O"],
    "IMDB-BINARY": ["tie:affiliation", "tie:interaction"],
}
# The last star has edges, but shares no supernode, so its P_i is empty too.
GRAPHS = [*oracle.assorted(20), oracle.labelled(nx.star_graph(40), 0)]


def core_features(graph):
    atoms = [atom for _, atom in graph.nodes(data="label")]
    return [*(atoms.count(atom) / max(len(atoms), 1) for atom in ATOMS), math.log(1 + len(atoms))]


class Transcription:
    """Takes only weights from the encoder. Its graphs are numbered as in GRAPHS."""

    def __init__(self, encoder, types, order):
        self.w = {name: p.detach().double().requires_grad_() for name, p in encoder.named_parameters()}
        self.x = torch.tensor([core_features(graph) for graph in GRAPHS], dtype=torch.float64)
        self.b, self.table_rows = [], []
        held = oracle.rows(encoder.links.matrix)
        for k, name in enumerate(types):
            # Supernodes are in no set order. Those that the same graphs hold are interchangeable,
            # so a column of our B_k may take the weights of any with the same holders.
            columns = sorted(oracle.holders(oracle.supernodes(graph, name) for graph in GRAPHS).values())
            theirs = oracle.holders(held[k * len(GRAPHS) + order.index(i)] for i in range(len(GRAPHS)))
            assert sorted(theirs.values()) == columns
            self.table_rows.append(sorted(theirs, key=theirs.get))
            self.b.append(torch.tensor([[i in c for c in columns] for i in range(len(GRAPHS))]).double())
        self.metapaths = sum(b @ b.T for b in self.b).fill_diagonal_(0)

    def affine(self, name, x):
        return x @ self.w[f"{name}.weight"].T + self.w[f"{name}.bias"]

    def across(self, name, vectors):
        theta = [(self.affine(f"{name}.hidden", g).tanh() @ self.w[f"{name}.query"]).mean() for g in vectors]
        return sum(beta * g for beta, g in zip(torch.stack(theta).softmax(0), vectors, strict=True))

    def within(self, k, cores):
        w, vectors = self.w, []
        g = elu(w["subgraph_view.table"][self.table_rows[k]] + w["subgraph_view.bias"][k])
        a = torch.cat([w["subgraph_view.core_query"][k], w["subgraph_view.supernode_query"][k]])
        for core, row in zip(cores, self.b[k], strict=True):
            members = g[row > 0]
            alpha = (torch.cat([core.expand_as(members), members], 1) @ a).relu().softmax(0)
            vectors.append(elu(alpha @ members))
        return torch.stack(vectors)

    def convolve(self, b, cores):
        paths, count = (b @ b.T).tolist(), len(b)
        near = [{i} | {j for j in range(count) if paths[i][j]} for i in range(count)]
        d = [len(members) - 1 for members in near]
        weights = [[(j in near[i]) / math.sqrt((d[i] + 1) * (d[j] + 1)) for j in range(count)] for i in range(count)]
        return cores.new_tensor(weights) @ cores

    def views(self):
        cores = elu(self.affine("subgraph_view.core", self.x))
        sub = self.across("subgraph_view.across", [self.within(k, cores) for k in range(len(self.b))])
        cross = self.across("cross_view.across", [self.convolve(b, cores) for b in self.b])
        return [self.affine("head.2", elu(self.affine("head.0", z))) for z in (sub, cross)]

    def positives(self, order):
        """The paper leaves ties open; they go to the earlier in `order`."""
        return [sorted((j for j in order if row[j]), key=lambda j: -row[j])[:L] for row in self.metapaths.tolist()]

    def loss(self, positives):
        def total(u, v):
            s = (torch.cosine_similarity(u[:, None], v[None], dim=2) / TAU).exp()
            others = [[k for k in range(len(s)) if k != i] for i in range(len(s))]
            return sum(-(s[i, p].sum() / s[i, others[i]].sum()).log() for i, p in enumerate(positives) if p)

        sub, cross = self.views()
        return (LAMBDA * total(sub, cross) + (1 - LAMBDA) * total(cross, sub)) / len(GRAPHS)


def fitted(name, epochs):
    """The fit, and which graph stands at each of the encoder's places."""
    settings = Settings(preset="paper", dim=12, epochs=epochs)
    fit = fit_encoder(oracle.collection(GRAPHS, name), settings, CPU, Monitor())
    own = fit.encoder.vocabulary.link(fit.features.supernodes)
    left, order = list(range(len(GRAPHS))), []
    for place, x in enumerate(fit.encoder.memory["features"].tolist()):
        held = oracle.rows(fit.encoder.links.take(torch.tensor([place])).matrix)
        alike = (i for i in left if x == pytest.approx(core_features(GRAPHS[i]), abs=1e-6))
        order.append(next(i for i in alike if oracle.rows(own.take(torch.tensor([i])).matrix) == held))
        left.remove(order[-1])
    return fit, order


@pytest.fixture(scope="module", params=TYPES)
def both(request):
    fit, order = fitted(request.param, epochs=8)
    assert list(fit.encoder.vocabulary.by_type) == TYPES[request.param]
    return fit, order, Transcription(fit.encoder, TYPES[request.param], order)


def test_embeddings_are_both_views_after_the_head(both):
    fit, _, paper = both
    assert all((b.sum(1) == 0).any() for b in paper.b)
    assert_close(fit.features.embeddings.double(), torch.cat(paper.views(), 1), rtol=1e-5, atol=1e-5)


def test_a_fitted_model_keeps_its_beta(both):
    fit, _, paper = both
    embeddings = fit.encoder.describe(oracle.collection(GRAPHS[11:13])).embeddings
    assert_close(embeddings.double(), torch.cat(paper.views(), 1)[11:13], rtol=1e-5, atol=1e-5)


def test_the_loss_and_its_gradients_are_the_papers(both):
    fit, order, paper = both
    encoder, positives = deepcopy(fit.encoder).train(), paper.positives(order)
    encoder.subgraph_view.feature_dropout = encoder.subgraph_view.attention_dropout = 0.0
    assert positives[0] == positives[-1] == []
    links = encoder.links
    found = encoder.loss(links, adjacency(links, links), most_metapaths(links, encoder.recipe.positives))
    expected = paper.loss(positives)
    assert found.item() == pytest.approx(expected.item(), abs=1e-5)
    grads = torch.autograd.grad(found, list(encoder.parameters()))
    wanted = torch.autograd.grad(expected, list(paper.w.values()))
    for name, grad, value in zip(paper.w, grads, wanted, strict=True):
        limit = 1e-5 * value.abs().max().item() + 1e-8  # some gradients are themselves below 1e-5
        assert_close({name: grad.to_dense().double()}, {name: value}, rtol=1e-5, atol=limit)


def test_each_epoch_trains_on_a_new_capped_sample(monkeypatch):
    samples, loss = [], PaperEncoder.loss
    monkeypatch.setattr(PaperEncoder, "loss", lambda *given: samples.append(given[1].matrix) or loss(*given))
    fit, _ = fitted("NCI1", epochs=2)
    assert [sample.lengths.max() for sample in samples] == [10, 10]
    assert oracle.rows(samples[0]) != oracle.rows(samples[1])
    assert fit.encoder.links.matrix.lengths.max() > 10


@pytest.mark.parametrize("cap", [1, 7, 10])
def test_successive_samples_overlap_as_little_as_possible(cap):
    held = [list(range(n, 2 * n)) for n in range(25)]
    sampler = Sampler(Links(ragged(held), torch.arange(25.0)[None], 48), cap, seeded())
    epochs = [oracle.rows(sampler.draw(epoch).matrix) for epoch in range(30)]
    for members, samples in zip(held, zip(*epochs, strict=True), strict=True):
        n, taken = len(members), min(cap, len(members))
        assert {len(set(sample)) for sample in samples} == {taken}
        assert {len(set(a) & set(b)) for a, b in pairwise(samples)} == {max(0, 2 * taken - n)}
        assert set().union(*samples[: math.ceil(n / cap)]) == set(members)


def test_the_seed_decides_the_samples():
    links = Links(ragged([range(40)]), torch.tensor([[40.0]]), 40)
    first, again, other = (oracle.rows(Sampler(links, 7, seeded(seed)).draw(0).matrix) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "node_labels", "edge_labels", "like", "rate", "cap"),
    [
        ("MUTAG", True, True, "MUTAG", 5e-4, 7),
        ("NCI1", True, True, "NCI1", 8e-4, 10),
        ("proteins", True, True, "PROTEINS", 5e-4, 7),
        ("IMDB-BINARY", True, True, "IMDB-BINARY", 5e-4, 7),
        ("REDDIT-BINARY", True, True, "IMDB-BINARY", 5e-4, 10),
        ("COLLAB", True, True, "IMDB-BINARY", 8e-4, 10),
        ("other", True, True, "MUTAG", 5e-4, 7),
        ("other", False, True, "MUTAG", 5e-4, 7),
        ("other", True, False, "NCI1", 8e-4, 10),
        ("other", False, False, "IMDB-BINARY", 5e-4, 7),
    ],
)
def test_the_recipe_follows_the_name_or_else_the_labels(name, node_labels, edge_labels, like, rate, cap):
    r, types = paper_recipe(oracle.collection(GRAPHS, name, node_labels, edge_labels), PAPER)
    assert (types, r.rate, r.table_rate, r.cap) == (TYPES[like], rate, rate, cap)
    assert (r.dim, r.steps, r.tau, r.balance, r.positives) == (64, 200, TAU, LAMBDA, L)
    assert (r.feature_dropout, r.attention_dropout) == (0.3, 0.5)


@pytest.mark.parametrize(
    "graphs",
    [
        GraphCollection.from_edges([1] * 23_000, []),
        GraphCollection.from_edges([301], list(pairwise(range(301))), edge_labels=list(range(300))),
    ],
    ids=["graphs", "types"],
)
def test_too_much_data_is_refused_before_any_work(graphs):
    monitor, start = Monitor(), time.process_time()
    with pytest.raises(InputError, match="Use the default preset"):
        fit_encoder(graphs, Settings(preset="paper", epochs=0), CPU, monitor)
    assert not monitor.seconds
    assert time.process_time() - start < 1
