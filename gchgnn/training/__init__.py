"""Learning an encoder from graphs, without labels."""

from dataclasses import replace

import torch

from gchgnn.errors import InputError
from gchgnn.graphs import GraphCollection
from gchgnn.monitor import Monitor
from gchgnn.settings import Settings, listed
from gchgnn.training.covariates import fit_covariates
from gchgnn.training.default import DefaultEncoder
from gchgnn.training.encoder import Encoder, Features, Fit
from gchgnn.training.paper import PaperEncoder

ENCODERS: dict[str, type[Encoder]] = {"default": DefaultEncoder, "paper": PaperEncoder}


def fit_encoder(
    graphs: GraphCollection,
    settings: Settings,
    device: torch.device,
    monitor: Monitor,
    untrained: bool = False,
) -> Fit:
    """With `untrained`, the result also keeps the encoder as it was before the first step."""
    if not len(graphs):
        raise InputError("There are no graphs to learn from.")
    covariates = fit_covariates(graphs, [str(name) for name in listed(settings.feature_columns)], settings.descriptors)
    fit = ENCODERS[settings.preset].fit(graphs, settings, device, monitor, untrained)
    fit.encoder.covariates = covariates
    return replace(fit, features=fit.encoder.with_covariates(fit.features, graphs))


__all__ = ["ENCODERS", "Encoder", "Features", "Fit", "fit_encoder"]
