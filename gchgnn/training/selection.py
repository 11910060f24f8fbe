"""Which types and which graphs the default preset trains on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection
from gchgnn.settings import Recipe, Settings, listed
from gchgnn.supernodes.context import Context, TypeFunction, fit_bins, fit_weight_bins
from gchgnn.supernodes.custom import compile_smarts
from gchgnn.supernodes.extraction import Supernodes, extract
from gchgnn.supernodes.types import ATTRIBUTE_TYPES, BUILT_IN, LABELLED_TYPES, STRUCTURAL_TYPES
from gchgnn.supernodes.vocabulary import Vocabulary, coverage

MAX_TRAINING_GRAPHS = 50_000  # about what the default steps can visit
LOW_COVERAGE = 0.75
RARE_MIN_GRAPHS = 5
REGULAR_SHARE = 0.1


def named_functions(types: Sequence[Any]) -> dict[str, TypeFunction]:
    functions: dict[str, Any] = {}
    for function in (entry for entry in types if not isinstance(entry, str) and callable(entry)):
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        if functions.setdefault(name, function) is not function:
            raise InputError(f"Two type functions are named {name}; a model tells them apart by name.")
    return functions


def choose_types(graphs: GraphCollection, settings: Settings, device: torch.device) -> tuple[Supernodes, Context, int]:
    """The supernodes under the chosen types, their context, and how many graphs a supernode needs."""
    wanted = ["auto"] if settings.types is None else listed(settings.types)
    names = [name for name in wanted if not callable(name)]
    for name in names:
        if not isinstance(name, str) or name not in ("auto", *BUILT_IN):
            raise InputError(f"There is no type {name!r}. Choose among auto, {', '.join(BUILT_IN)}.")
    smarts, functions = tuple(dict.fromkeys(listed(settings.smarts))), named_functions(wanted)
    for pattern in smarts:
        compile_smarts(pattern)
    auto, attributed = "auto" in names, any(name in ATTRIBUTE_TYPES for name in names)
    context = Context(fit_bins(graphs) if auto or attributed else None, fit_weight_bins(graphs), smarts, functions)
    if attributed and context.bin_edges is None:
        raise InputError("An attribute type was chosen, but the nodes have no continuous attribute that varies.")

    nodes, edges = graphs.node_labels.varies, graphs.edge_labels.varies or context.weight_edges is not None
    labelled = LABELLED_TYPES if nodes or edges else ("exact_degree",)
    first = labelled + STRUCTURAL_TYPES * (not nodes) if auto else ()
    others = [name for name in names if name != "auto"] + [*ATTRIBUTE_TYPES] * (auto and context.bin_edges is not None)
    others += ["distances"] * (auto and _regular_share(graphs) >= REGULAR_SHARE)
    others += ["smarts"] * bool(smarts) + [f"function:{name}" for name in functions]
    if not first and not others:
        raise InputError("At least one supernode type is needed.")
    supernodes = extract(graphs, first or others, device, context)
    sample = supernodes.take(training_graphs(supernodes)[0])
    rare = coverage(Vocabulary.of(sample, Recipe.min_graphs).link(sample)).mean() < LOW_COVERAGE
    # Where few supernodes recur, label-free types keep the structure visible, and rare supernodes would only
    # make new graphs look unlike the training ones.
    rest = [name for name in [*STRUCTURAL_TYPES * bool(auto and rare), *others] if name not in supernodes.by_type]
    if rest:
        supernodes |= extract(graphs, rest, device, context)
    return supernodes, context, RARE_MIN_GRAPHS if rare and len(graphs) >= 100 else Recipe.min_graphs


def _regular_share(graphs: GraphCollection) -> float:
    """Of graphs whose nodes all have one degree, which is all that the other types see. Cliques do not count."""
    sizes, degrees = np.diff(graphs.node_ptr), np.diff(graphs.edge_ptr)
    if not len(starts := graphs.node_ptr[:-1][sizes > 0]):
        return 0
    low, high = np.minimum.reduceat(degrees, starts), np.maximum.reduceat(degrees, starts)
    return float(((low == high) & (low >= 2) & (high < sizes[sizes > 0] - 1)).sum() / len(graphs))


def training_graphs(supernodes: Supernodes, sampled: bool = True) -> tuple[Tensor, Tensor]:
    """The graphs that train, with and without their duplicates.

    Both are in the order of a hash of content, so that no tie is broken by a graph's place in the file.
    """
    hashes, order = supernodes.fingerprints().sort(stable=True)
    counts = hashes.unique_consecutive(return_counts=True)[1][: MAX_TRAINING_GRAPHS if sampled else None]
    return order[: int(counts.sum())], order[counts.cumsum(0) - counts]
