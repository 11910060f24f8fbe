"""From a model folder's content to the node classifier that it names."""

from typing import Any

from torch import Tensor

from gchgnn.errors import InputError
from gchgnn.nodes.base import NodeClassifier
from gchgnn.nodes.gcn_classifier import GCNClassifier
from gchgnn.nodes.gtn_classifier import GTNClassifier
from gchgnn.nodes.imssl_classifier import ImSSLClassifier

KINDS = {kind._kind: kind for kind in (GCNClassifier, GTNClassifier, ImSSLClassifier)}


def restore(
    path: object, manifest: dict[str, Any], arrays: dict[str, Tensor], encoder: Any, device: str
) -> NodeClassifier:
    parameters: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in manifest["parameters"].items()
    }
    if manifest.get("own_encoder"):
        if encoder is None:
            raise InputError(f"{path}: was fitted with an encoder of your own. Open it with load(path, encoder=...).")
        parameters["encoder"] = encoder
    return KINDS[manifest["kind"]](**parameters, device=device)._restore(manifest, arrays)
