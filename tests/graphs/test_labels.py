import numpy as np
import pytest

from gchgnn.errors import InputError
from gchgnn.graphs import encode_classes, is_labelled


def test_none_nan_and_empty_text_are_unlabelled_but_minus_one_is_a_class():
    assert is_labelled([None, np.nan, "", -1, 0, "a"]).tolist() == [False] * 3 + [True] * 3
    assert is_labelled(np.array([np.nan, -1])).tolist() == [False, True]
    assert is_labelled(np.array(["", "a"])).tolist() == [False, True]


@pytest.mark.parametrize(
    ("y", "classes", "kind", "codes"),
    [
        ([10, None, -1, 2], [-1, 2, 10], "i", [2, -1, 0, 1]),
        (["b", np.nan, "a", ""], ["a", "b"], "U", [1, -1, 0, -1]),
        (np.array([0.5, np.nan, 0.25]), [0.25, 0.5], "f", [1, -1, 0]),
        ([True, None, False], [False, True], "b", [1, -1, 0]),
        ([1, "a", 1.0], ["1", "a"], "U", [0, 1, 0]),
        ([None, None], [], "f", [-1, -1]),
    ],
)
def test_classes_are_sorted_and_native(y, classes, kind, codes):
    found, found_codes = encode_classes(y)
    assert (found.tolist(), found.dtype.kind) == (classes, kind)
    assert (found_codes.tolist(), found_codes.dtype) == (codes, np.int64)


@pytest.mark.parametrize("y", [None, "ab", 3, {1: 2}, np.zeros((3, 2)), [[1], [2, 3]]])
def test_anything_but_a_flat_list_is_refused(y):
    with pytest.raises(InputError, match=r"1-D|one label"):
        encode_classes(y)
