"""A subgraph, highlighted in a graph that holds it."""

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection

from gchgnn.graphs import GraphCollection
from gchgnn.graphs.molecules import fragment_smiles, molecule
from gchgnn.report.images import GREY, Image, canvas, svg_of

MAX_NODES = 24  # of the subgraph
_WITH_SURROUNDINGS = 16  # nodes, up to which its surroundings are added
_MAX_ATOMS = 120
_MAX_LETTERS = 8
_FILL, _LINE = "#ffd08a", "#d97706"


def draw(graph: GraphCollection, nodes: np.ndarray) -> Image:
    """`graph` is a collection of one."""
    inside, name = nodes.tolist(), graph.ids.tolist()[0]
    if graph.molecules is not None and graph.node_ptr[-1] <= _MAX_ATOMS:
        smiles = fragment_smiles(graph.molecules[0], inside)
        if len(inside) == 1:  # "O" alone would not tell a hydroxyl from a carbonyl
            smiles = graph.node_labels.names[graph.node_labels.codes[inside[0]]].replace(",0,", ",").replace(",", " ")
        return Image(_molecule(graph.molecules[0], inside), f"{smiles} highlighted in the molecule {name}", smiles)
    caption = f"{MAX_NODES} of its {len(inside):,} nodes" if len(inside) > MAX_NODES else ""
    return Image(_network(graph, inside), f"A subgraph highlighted in the graph {name}", caption)


def _molecule(binary: bytes, atoms: list[int]) -> str:
    from rdkit.Chem.Draw import rdMolDraw2D

    mol, drawer = molecule(binary), rdMolDraw2D.MolDraw2DSVG(260, 200)
    bonds = [b.GetIdx() for b in mol.GetBonds() if b.GetBeginAtomIdx() in atoms and b.GetEndAtomIdx() in atoms]
    options: Any = drawer.drawOptions()  # RDKit's stubs give its fields the wrong type
    options.setHighlightColour((1, 0.78, 0.45))
    options.highlightRadius = 0.45
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, mol, highlightAtoms=atoms, highlightBonds=bonds)
    drawer.FinishDrawing()
    return drawer.GetDrawingText()


def excerpt(graph: GraphCollection, inside: list[int]) -> nx.Graph:
    """The subgraph and what lies within three steps of it, as far as there is room."""

    def around(node: int) -> list[int]:
        return graph.neighbours[graph.edge_ptr[node] : graph.edge_ptr[node + 1]].tolist()

    members = set(inside)
    # A hub comes first, so that what is left of a large subgraph hangs together.
    shown = sorted(inside, key=lambda node: -len(members.intersection(around(node))))[:MAX_NODES]
    for _ in range(3):
        near = dict.fromkeys([*shown, *(other for node in shown for other in around(node))])
        shown = list(near)[: max(len(shown), _WITH_SURROUNDINGS)]
    part = nx.empty_graph(shown)
    part.add_edges_from((node, other) for node in shown for other in around(node) if other in part)
    return part


def _network(graph: GraphCollection, inside: list[int]) -> str:
    part, members = excerpt(graph, inside), set(inside)
    if len(part) > 2 and nx.is_connected(part) and nx.density(part) < 0.3:
        at = nx.kamada_kawai_layout(part, pos=nx.spring_layout(part, seed=0))
    else:
        at = nx.spring_layout(part, seed=0, k=0.9)
    with canvas(2.6, 2.0) as axes:
        for marked, colour, width in (False, GREY, 0.8), (True, _LINE, 1.8 if len(part.edges) < 40 else 0.7):
            lines = [(at[u], at[v]) for u, v in part.edges if members.issuperset((u, v)) == marked]
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width, zorder=1))
        labelled = any(graph.node_labels.names)
        for node, (x, y) in at.items():
            fill, line = (_FILL, _LINE) if node in members else ("white", GREY)
            text = _short(graph.node_labels.names[graph.node_labels.codes[node]])
            shape = "circle,pad=0.25" if len(text) < 3 else "round,pad=0.25"
            box = {"boxstyle": shape, "facecolor": fill, "edgecolor": line, "linewidth": 0.8}
            size, layer = 8 if labelled else 5, 3 + (node in members)
            axes.text(x, y, text or "\xa0", size=size, ha="center", va="center", bbox=box, zorder=layer)
        axes.update_datalim(list(at.values()))
        axes.margins(0.08)
        axes.autoscale_view()
        axes.set_axis_off()
        return svg_of(axes)


def _short(label: str) -> str:
    """XML has no place for control characters."""
    text = "".join(letter if letter.isprintable() else " " for letter in label)
    return text if len(text) <= _MAX_LETTERS else text[: _MAX_LETTERS - 1] + "…"
