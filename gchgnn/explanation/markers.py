"""The subgraphs that mark each class, or that raise and lower a number."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gchgnn.explanation.reasons import Reason, find_reasons
from gchgnn.graphs import GraphCollection
from gchgnn.runtime import running
from gchgnn.targets import Target

_SAMPLE = 48  # graphs explained for each class
_MAX_NODES = 1000
_MAX_CLASSES = 8


@dataclass(frozen=True, eq=False)
class Marker:
    graph: GraphCollection  # one graph that holds the subgraph
    reason: Reason  # there
    share: float  # of the explained graphs that have it among their ten strongest reasons
    effect: float  # its mean in those


def markers(
    estimator: Any, graphs: GraphCollection, targets: Sequence[Target], index: int, top: int = 4
) -> list[tuple[str, list[Marker]]]:
    """The reasons that speak most often and most strongly for the largest classes, or for the outer thirds."""
    target = targets[index]
    if target.classes is None:
        low, high = np.nanquantile(target.values, [1 / 3, 2 / 3])
        sides = [("higher", target.values >= high, 0, 1), ("lower", target.values <= low, 0, -1)]
    else:
        largest = np.argsort(-np.bincount(target.values[target.known].astype(np.int64)), kind="stable")[:_MAX_CLASSES]
        sides = [(str(target.classes[code]), target.values == code, code, 1) for code in sorted(largest)]
    small, found = np.diff(graphs.node_ptr) <= _MAX_NODES, []
    with running(estimator):
        for title, members, column, sign in sides:
            sample = graphs[np.random.default_rng(0).permutation(np.flatnonzero(members & small))[:_SAMPLE]]
            explained = [by_target[index] for by_target in find_reasons(estimator.model_, sample, 10)]
            agreeing = {place: each.reasons for place, each in enumerate(explained) if each.column == column}
            found.append((title, _commonest(sample, agreeing, sign)[:top]))
    return found


def _commonest(sample: GraphCollection, reasons: dict[int, list[Reason]], sign: int) -> list[Marker]:
    found: dict[tuple[str, int], list[tuple[int, Reason]]] = defaultdict(list)
    for place, own in reasons.items():
        for reason in own:
            if sign * reason.effect > 0 and len(reason.nodes):
                found[reason.type, reason.key].append((place, reason))
    drawn: dict[tuple[int, bytes], Marker] = {}
    for cases in sorted(found.values(), key=lambda cases: -sum(abs(reason.effect) for _, reason in cases)):
        place, reason = min(cases, key=lambda case: len(case[1].example))
        effect = float(np.mean([reason.effect for _, reason in cases]))
        drawn.setdefault(
            (place, reason.example.tobytes()), Marker(sample[place], reason, len(cases) / len(reasons), effect)
        )
    return list(drawn.values())
