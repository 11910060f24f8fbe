"""What training minimises."""

from torch import Tensor
from torch.nn.functional import mse_loss, normalize

from gchgnn.ops.contrast import contrast
from gchgnn.ops.ragged import Ragged


def contrast_views(
    sub: Tensor, cross: Tensor, positives: Ragged, excluded: Ragged, tau: float, balance: float
) -> Tensor:
    """J, from the two views after the head."""
    u, v = normalize(sub), normalize(cross)
    forth, back = contrast(u, v, positives, excluded, tau), contrast(v, u, positives, excluded, tau)
    return (balance * forth + (1 - balance) * back).mean()


def match_similarity(views: Tensor, similarity: Tensor) -> Tensor:
    """How far the cosines are from the metapath similarities."""
    unit = normalize(views)
    return mse_loss(unit @ unit.T, similarity)
