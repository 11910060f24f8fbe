"""The subgraphs that mark each class."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from gchgnn.explanation.reasons import Reason, find_reasons
from gchgnn.graphs import GraphCollection
from gchgnn.model import Model

_SAMPLE = 48  # graphs explained for each class
_MAX_NODES = 1000


@dataclass(frozen=True, eq=False)
class Marker:
    graph: GraphCollection  # one graph that holds the subgraph
    reason: Reason  # there
    share: float  # of the explained graphs of the class that have it among their ten strongest reasons
    effect: float  # its mean in those


def class_markers(model: Model, members: GraphCollection, code: int, top: int) -> list[Marker]:
    """The reasons that most often and most strongly speak for a class, in a sample of its graphs."""
    small = np.flatnonzero(np.diff(members.node_ptr) <= _MAX_NODES)
    sample = members[np.random.default_rng(0).permutation(small)[:_SAMPLE]]
    found: dict[tuple[str, int], list[tuple[int, Reason]]] = defaultdict(list)
    explained = 0
    for position, (probabilities, reasons) in enumerate(find_reasons(model, sample, 10)):
        if probabilities.argmax() == code:
            explained += 1
            for reason in reasons:
                if reason.effect > 0:
                    found[reason.type, reason.key].append((position, reason))
    markers = []
    for cases in sorted(found.values(), key=lambda cases: -sum(reason.effect for _, reason in cases))[:top]:
        position, reason = min(cases, key=lambda case: len(case[1].example))
        effect = float(np.mean([reason.effect for _, reason in cases]))
        markers.append(Marker(sample[position], reason, len(cases) / explained, effect))
    return markers
