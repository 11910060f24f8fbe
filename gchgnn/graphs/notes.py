"""The record of how graphs differ from the input that they were made from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self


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

    @classmethod
    def join(cls, notes: Sequence["Notes"]) -> Self:
        """The counts added up, and each text once."""
        joined: dict[str, Any] = {}
        for field in fields(cls):
            values = [getattr(note, field.name) for note in notes]
            is_count = isinstance(field.default, int)
            joined[field.name] = sum(values) if is_count else tuple(dict.fromkeys(t for texts in values for t in texts))
        return cls(**joined)
