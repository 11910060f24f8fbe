import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.io import read_folds


@pytest.mark.parametrize("text", ["0\n2\n1\n", "\ufefffold\r\n0\r\n\r\n2.0\r\n1"])
def test_folds_come_in_graph_order(tmp_path, text):
    (tmp_path / "folds.txt").write_bytes(text.encode())
    folds = read_folds(tmp_path / "folds.txt", 3)
    assert (folds.tolist(), folds.dtype) == ([0, 2, 1], np.int64)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot be read"),
        ("0\n1\n", "2 fold numbers for 3 graphs"),
        ("0\ntest\n1\n", "line 2: 'test' is not a whole number"),
        ("0\n\n1\n-1\n", "line 4: .* negative"),
        ("1,0\n2,1\n3,0\n", "line 1: expected one whole number"),
    ],
)
def test_bad_folds_are_refused_with_place_and_cause(tmp_path, text, message):
    if text:
        (tmp_path / "folds.txt").write_text(text)
    with pytest.raises(InputError, match=rf"folds\.txt.*{message}"):
        read_folds(tmp_path / "folds.txt", 3)
