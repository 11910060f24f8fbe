"""Node and edge labels, as codes into a table of canonical texts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np

# The short exponent keeps a text such as "1e999999999" from being written out in full.
NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)


def canonical_text(value: object) -> str:
    """One spelling for equal labels: 3, 3.0, "3" and " 3.0 " all give "3".

    None and NaN give "", and the parts of a tuple, list or array are joined by commas.
    Supernode keys are hashed from this text, so saved models rely on it never changing.
    """
    if isinstance(value, np.ndarray):
        value = list(value) if value.ndim else value[()]
    if isinstance(value, tuple | list):
        return ",".join(map(canonical_text, value))
    if value is None or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    text = str(value).strip()
    if not NUMBER.fullmatch(text):
        return text
    number = Decimal(text)
    whole = number.to_integral_value()
    if number != whole:
        return repr(float(number)).removesuffix(".0")
    return f"{whole:f}" if whole else "0"


def is_missing(value: object) -> bool:
    """Whether it is None, NaN or pandas' NA."""
    return (
        value is None or (isinstance(value, float | np.floating) and value != value) or type(value).__name__ == "NAType"
    )


@dataclass(frozen=True, eq=False)
class Coded:
    """Item i has the label `names[codes[i]]`. Some names may be out of use."""

    codes: np.ndarray  # int32
    names: tuple[str, ...]

    @classmethod
    def blank(cls, count: int) -> Self:
        """Items without labels."""
        return cls(np.zeros(count, np.int32), ("",))

    @classmethod
    def from_table(cls, codes: np.ndarray, values: Iterable[object]) -> Self:
        """Item i has the label `values[codes[i]]`. Values with one canonical text get one code."""
        texts = [canonical_text(value) for value in values]
        names = tuple(sorted(set(texts))) or ("",)
        code_of = {name: code for code, name in enumerate(names)}
        return cls(np.array([code_of[text] for text in texts], np.int32)[codes], names)

    @classmethod
    def from_values(cls, values: Sequence[Any] | np.ndarray) -> Self:
        """One value of any kind for each item."""
        if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype != object:
            distinct, codes = np.unique(values, return_inverse=True)
            return cls.from_table(codes, distinct)
        # Plain texts are far cheaper to tell apart than to make canonical.
        code_of: dict[str, int] = {}
        texts = (str(value) if isinstance(value, str | int) else canonical_text(value) for value in values)
        codes = np.fromiter((code_of.setdefault(text, len(code_of)) for text in texts), np.int32)
        return cls.from_table(codes, code_of)

    @classmethod
    def join(cls, parts: Sequence["Coded"]) -> Self:
        """The items of all the parts, in order."""
        # Pieces of one collection share one table of names, which may be long: take it once.
        names: list[str] = []
        offsets: dict[int, int] = {}
        for part in parts:
            if id(part.names) not in offsets:
                offsets[id(part.names)] = len(names)
                names += part.names
        table = cls.from_table(np.arange(len(names)), names)
        return cls(np.concatenate([table.codes[offsets[id(part.names)] :][part.codes] for part in parts]), table.names)

    @property
    def varies(self) -> bool:
        """Whether more than one code is in use."""
        return bool(len(self.names) > 1 and self.codes.size and self.codes.min() != self.codes.max())

    def take(self, index: np.ndarray) -> "Coded":
        return Coded(self.codes[index], self.names)
