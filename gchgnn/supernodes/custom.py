"""The user's own types, which are found in Python, one graph at a time."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection, canonical_text
from gchgnn.graphs.molecules import import_rdkit, molecule
from gchgnn.supernodes.context import TypeFunction

Occurrence = tuple[str, list[int]]  # a subgraph's name, and its nodes' numbers within the graph

MAX_MATCHES = 10_000  # of one pattern in one molecule


@cache
def compile_smarts(pattern: str) -> Any:
    rdkit = import_rdkit()
    with rdkit.rdBase.BlockLogs():
        query = rdkit.Chem.MolFromSmarts(pattern) if isinstance(pattern, str) else None
    if query is None or not query.GetNumAtoms():
        raise InputError(f"{pattern!r} is not a valid SMARTS pattern.")
    return query


def smarts_matches(graphs: GraphCollection, patterns: tuple[str, ...]) -> Iterator[list[Occurrence]]:
    if graphs.molecules is None and graphs.node_ptr[-1]:
        raise InputError("SMARTS patterns need molecules, and these graphs were not read from SMILES or SDF.")
    for binary in [b""] * len(graphs) if graphs.molecules is None else graphs.molecules:
        found = molecule(binary)
        yield [
            (pattern, list(atoms))
            for pattern in patterns
            for atoms in found.GetSubstructMatches(compile_smarts(pattern), maxMatches=MAX_MATCHES)
        ]


def function_results(graphs: GraphCollection, name: str, function: TypeFunction) -> Iterator[list[Occurrence]]:
    from gchgnn.graphs import to_networkx

    for position in range(len(graphs)):
        graph = to_networkx(graphs, position)
        size = len(graph)
        results: Any = function(graph) if size else ()
        found = []
        for result in results if isinstance(results, Iterator | list | tuple | set) else [results]:
            try:
                key, nodes = result
                found.append((canonical_text(key), [range(size).index(node) for node in nodes]))
            except (TypeError, ValueError):
                raise InputError(
                    f"The type {name} must give pairs of a name and a list of the graph's nodes, "
                    f"but gave {result!r:.80} for the graph {graphs.ids[position]}."
                ) from None
        yield found
