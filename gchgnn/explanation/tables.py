"""Explanations and neighbours as tables, with several rows for each graph."""

from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize

from gchgnn.explanation.reasons import MAX_NODES, Reason, find_reasons
from gchgnn.graphs import GraphCollection
from gchgnn.graphs.molecules import fragment_smiles
from gchgnn.io.tables import Columns, columns_of
from gchgnn.model import Model
from gchgnn.predictors.columns import decide
from gchgnn.predictors.predictor import Head

_CELLS_AT_ONCE = 1 << 24


def reasons_table(model: Model, graphs: GraphCollection, top: int) -> Columns:
    assert model.predictor is not None
    heads, errors = model.predictor.heads, graphs.error_texts()
    errors[np.diff(graphs.node_ptr) > MAX_NODES] = f"A graph of more than {MAX_NODES:,} nodes is too large to explain."
    found = find_reasons(model, graphs[errors == ""], top)
    rows: list[dict[str, Any]] = []
    for position, (name, error) in enumerate(zip(graphs.ids.tolist(), errors, strict=True)):
        if error:
            rows.append({"id": name, "error": error})
            continue
        for head, explained in zip(heads, next(found), strict=True):
            common = {
                "id": name,
                "target": head.name,
                "error": "",
                "probability": explained.output[explained.column].item(),
            }
            common["prediction"] = decide(head, explained.output[None]).item()
            cells = [_cells(graphs, position, head, reason) for reason in explained.reasons]
            rows += [common | row | {"rank": rank} for rank, row in enumerate(cells, 1)] or [common]
    names = ["id", *["target"] * (len(heads) > 1), "prediction", *["probability"] * (heads[0].classes is not None)]
    names += ["rank", "direction", "effect", "type", "copies", "nodes", *["smiles"] * (graphs.molecules is not None)]
    return columns_of(rows, [*names, "error"])


def _cells(graphs: GraphCollection, position: int, head: Head, reason: Reason) -> dict[str, Any]:
    directions = ("down", "up") if head.classes is None else ("against", "for")
    return {
        "direction": directions[reason.effect >= 0],
        "effect": reason.effect,
        "type": reason.type,
        "copies": reason.copies,
        "nodes": graphs.ids_of_nodes(position)[reason.nodes].tolist(),
        "smiles": None if graphs.molecules is None else fragment_smiles(graphs.molecules[position], reason.example),
    }


def neighbours_table(model: Model, graphs: GraphCollection, vectors: torch.Tensor, top: int) -> Columns:
    known, rows = normalize(torch.tensor(model.embeddings, device=vectors.device)), []
    nearest = [
        (chunk @ known.T).clamp_(-1, 1).topk(min(top, len(known)))
        for chunk in normalize(vectors).split(_CELLS_AT_ONCE // len(known) + 1)
    ]
    values, places = (torch.cat(parts).tolist() for parts in zip(*nearest, strict=True))
    ids, several = model.ids.tolist(), len(model.labels) > 1
    labels = {f"similar_label_{name}" if several else "similar_label": column for name, column in model.labels.items()}
    for name, error, cosines, others in zip(graphs.ids.tolist(), graphs.error_texts(), values, places, strict=True):
        found = [
            {"rank": rank, "similar_id": ids[other], "similarity": cosine}
            | {key: column[other] for key, column in labels.items()}
            for rank, (cosine, other) in enumerate(zip(cosines, others, strict=True), 1)
        ]
        rows += [{"id": name, "error": error} | row for row in ([{}] if error else found)]
    return columns_of(rows, ["id", "rank", "similar_id", "similarity", *labels, "error"])
