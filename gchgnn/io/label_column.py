"""Which of the columns that describe whole graphs is the label."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.io import columns
from gchgnn.io.cells import FRACTION, fits, label_texts

_MOST_CLASSES = 20
_NEVER = "|".join([columns.ID, columns.ID_LIKE, columns.NAME, columns.SPLIT, columns.ROW_NUMBER, columns.SMILES_LIKE])
_PARTS = r"(?i:train(ing)?|val(id(ation)?)?|dev|test(ing)?)"


def guess_label(table: Mapping[str, pa.Array]) -> tuple[str | None, tuple[str, ...]]:
    """The obvious label column, or else None and the candidates. Doubt is no error: only training needs labels."""
    if named := columns.matching(table, columns.LABEL):
        return (named[0], ()) if len(named) == 1 else (None, tuple(named))
    values = {name: _filled(cells) for name, cells in table.items() if not columns.matching([name], _NEVER)}
    values = {name: cells for name, cells in values.items() if not _is_bookkeeping(cells)}
    classes = [name for name, cells in values.items() if looks_like_classes(cells)]
    return (classes[0], ()) if len(classes) == 1 else (None, tuple(values))


def looks_like_classes(cells: pa.Array) -> bool:
    """Whether a few values repeat, and none is a fraction."""
    distinct = cells.unique()
    few = 2 <= len(distinct) <= min(_MOST_CLASSES, max(2, len(cells) // 2))
    return few and not fits(distinct, FRACTION).any()


def _filled(cells: pa.Array) -> pa.Array:
    texts = label_texts(cells)
    return texts.filter(pc.not_equal(texts, ""))


def _is_bookkeeping(cells: pa.Array) -> bool:
    """Whether the cells are none at all, the parts of a split, or running numbers."""
    if fits(cells, _PARTS).all():
        return True
    counted = len(cells) > 2 and fits(cells, r"\d{1,18}").all()
    return bool(counted and (np.diff(cells.cast(pa.int64()).to_numpy()) == 1).all())
