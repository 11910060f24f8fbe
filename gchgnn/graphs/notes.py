"""The record of how graphs differ from the input that they were made from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notes:
    """What reading merged, dropped or ignored."""

    repeated_edges: int = 0  # rows that repeat an earlier row in the same direction
    self_loops: int = 0  # rows dropped
    one_way_edges: int = 0  # edges that were listed in one direction only
    mixed_label_edges: int = 0  # edges whose rows had different labels
    ignored: tuple[str, ...] = ()  # files that were not read
    label_candidates: tuple[str, ...] = ()  # columns that might be the label, where none or several were obvious
    unused: tuple[str, ...] = ()  # what only the input holds, such as "direction", "weights" or "stereochemistry"
