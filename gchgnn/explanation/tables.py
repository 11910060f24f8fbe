"""Explanations and neighbours as tables, with several rows for each graph."""

from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize

from gchgnn.explanation.reasons import MAX_NODES, find_reasons
from gchgnn.graphs import GraphCollection
from gchgnn.graphs.molecules import fragment_smiles
from gchgnn.io.tables import Columns
from gchgnn.model import Model

_CELLS_AT_ONCE = 1 << 24


def _columns(rows: list[dict[str, Any]], names: list[str]) -> Columns:
    return {name: np.fromiter((row.get(name) for row in rows), object, len(rows)) for name in names}


def reasons_table(model: Model, graphs: GraphCollection, top: int) -> Columns:
    assert model.classes is not None
    errors, classes, sizes = graphs.error_texts(), model.classes.tolist(), np.diff(graphs.node_ptr)
    errors[sizes > MAX_NODES] = f"A graph of more than {MAX_NODES:,} nodes is too large to explain."
    found, rows = find_reasons(model, graphs[errors == ""], top), []
    for position, (name, error) in enumerate(zip(graphs.ids.tolist(), errors, strict=True)):
        common, reasons = {"id": name, "error": error}, []
        if not error:
            probabilities, reasons = next(found)
            common |= {"prediction": classes[probabilities.argmax()], "probability": float(probabilities.max())}
        for rank, reason in enumerate(reasons, 1):
            row = {"rank": rank, "direction": "for" if reason.effect >= 0 else "against", "effect": reason.effect}
            row |= {"type": reason.type, "copies": reason.copies}
            row["nodes"] = graphs.ids_of_nodes(position)[reason.nodes].tolist()
            if graphs.molecules is not None:
                row["smiles"] = fragment_smiles(graphs.molecules[position], reason.example)
            rows.append(common | row)
        if not reasons:
            rows.append(common)
    names = ["id", "prediction", "probability", "rank", "direction", "effect", "type", "copies", "nodes"]
    return _columns(rows, [*names, *["smiles"] * (graphs.molecules is not None), "error"])


def neighbours_table(model: Model, graphs: GraphCollection, vectors: torch.Tensor, top: int) -> Columns:
    known, rows = normalize(torch.tensor(model.embeddings, device=vectors.device)), []
    nearest = [
        (chunk @ known.T).clamp_(-1, 1).topk(min(top, len(known)))
        for chunk in normalize(vectors).split(_CELLS_AT_ONCE // len(known) + 1)
    ]
    values, places = (torch.cat(parts).tolist() for parts in zip(*nearest, strict=True))
    ids, labels = model.ids.tolist(), model.labels.tolist()
    for name, error, cosines, others in zip(graphs.ids.tolist(), graphs.error_texts(), values, places, strict=True):
        found = [
            {"rank": rank, "similar_id": ids[other], "similarity": cosine, "similar_label": labels[other]}
            for rank, (cosine, other) in enumerate(zip(cosines, others, strict=True), 1)
        ]
        rows += [{"id": name, "error": error} | row for row in ([{}] if error else found)]
    return _columns(rows, ["id", "rank", "similar_id", "similarity", "similar_label", "error"])
