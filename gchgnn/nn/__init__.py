"""The network as plain torch modules."""

from gchgnn.nn.layers import Head, TypeAttention
from gchgnn.nn.views import MetapathView, NeighbourView, SubgraphView

__all__ = ["Head", "MetapathView", "NeighbourView", "SubgraphView", "TypeAttention"]
