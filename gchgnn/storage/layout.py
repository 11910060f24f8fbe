"""Which arrays and manifest entries make up a model."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gchgnn.graphs import Reading
from gchgnn.model import Model
from gchgnn.ops.ragged import Ragged
from gchgnn.predictors.classifier import Classifier
from gchgnn.predictors.kernel import Kernel
from gchgnn.predictors.ridge import Ridge
from gchgnn.settings import Recipe
from gchgnn.supernodes.context import Context, TypeFunction
from gchgnn.supernodes.extraction import Supernodes
from gchgnn.supernodes.vocabulary import Vocabulary
from gchgnn.training import ENCODERS

Manifest = dict[str, Any]
Arrays = dict[str, Tensor]


def pack(model: Model) -> tuple[Manifest, Arrays]:
    encoder, context = model.encoder, model.encoder.context
    types = list(encoder.vocabulary.by_type)
    manifest: Manifest = {
        "encoder": {
            "kind": encoder.recipe.preset,
            "recipe": asdict(encoder.recipe),
            "types": types,
            "smarts": list(context.smarts),
            "bin_edges": None if context.bin_edges is None else context.bin_edges.tolist(),
        },
        "reading": asdict(model.reading),
        "predictor": None,
        "training": {
            "least_coverage": model.least_coverage,
            "losses": model.losses,
            "ids": _listed(model.ids),
            "labels": _listed(model.labels),
        },
    }
    arrays = _under("weights", encoder.state_dict()) | _under("memory", encoder.memory)
    arrays |= _under("vocabulary", dict(enumerate(encoder.vocabulary.by_type.values())))
    arrays |= {
        "training/embeddings": torch.tensor(model.embeddings),
        "training/examples": torch.tensor(model.examples),
    }
    if model.classifier is not None and model.classes is not None:
        ridge = model.classifier.ridge
        manifest["predictor"] = {
            "kind": "kernel_ridge_classifier",
            "classes": _listed(model.classes),
            "embedding_share": ridge.kernel.share,
            "penalty": ridge.penalty,
            "slope": model.classifier.slope,
            "bias": model.classifier.bias.tolist(),
        }
        arrays |= _under("predictor", {"weights": ridge.weights, "offset": ridge.offset})
        arrays["predictor/embeddings"] = ridge.kernel.embeddings
        for index, name in enumerate(types):
            arrays |= _under(f"landmarks/{index}", vars(ridge.kernel.supernodes.by_type[name]))
    return manifest, arrays


def unpack(manifest: Manifest, arrays: Arrays, device: torch.device, functions: dict[str, TypeFunction]) -> Model:
    training = _below("training", arrays)
    arrays = {name: array.to(device) for name, array in arrays.items() if not name.startswith("training/")}
    types = dict(enumerate(manifest["encoder"]["types"]))
    vocabulary = Vocabulary({name: arrays[f"vocabulary/{index}"] for index, name in types.items()})
    recipe = Recipe(**manifest["encoder"]["recipe"])
    edges = manifest["encoder"]["bin_edges"]
    context = Context(edges and np.array(edges, np.float32), tuple(manifest["encoder"]["smarts"]), functions)
    reading: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in manifest["reading"].items()
    }
    encoder = ENCODERS[manifest["encoder"]["kind"]](recipe, vocabulary, _below("memory", arrays), context)
    encoder.to(device).eval().load_state_dict(_below("weights", arrays))
    classes = classifier = None
    if predictor := manifest["predictor"]:
        landmarks = {name: Ragged(**_below(f"landmarks/{index}", arrays)) for index, name in types.items()}
        kernel = Kernel(Supernodes(landmarks), arrays["predictor/embeddings"], predictor["embedding_share"])
        ridge = Ridge(kernel, arrays["predictor/weights"], arrays["predictor/offset"], predictor["penalty"])
        classes = _array(predictor["classes"])
        classifier = Classifier(ridge, predictor["slope"], np.array(predictor["bias"]))
    return Model(
        encoder,
        Reading(**reading),
        _array(manifest["training"]["ids"]),
        _array(manifest["training"]["labels"]),
        training["embeddings"].numpy(),
        training["examples"].numpy(),
        manifest["training"]["losses"],
        manifest["training"]["least_coverage"],
        classes,
        classifier,
    )


def _listed(array: np.ndarray) -> dict[str, Any]:
    """Values of a kind that JSON lacks become text."""
    values = [value if isinstance(value, str | int | float | None) else str(value) for value in array.tolist()]
    return {"dtype": array.dtype.str if array.dtype.kind in "biufU" else "O", "values": values}


def _array(listed: dict[str, Any]) -> np.ndarray:
    return np.array(listed["values"], listed["dtype"])


def _under(folder: str, arrays: dict[Any, Tensor]) -> Arrays:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def _below(folder: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{folder}/"): a for name, a in arrays.items() if name.startswith(f"{folder}/")}
