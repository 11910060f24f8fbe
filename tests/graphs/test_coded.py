import numpy as np
import pytest

from gchgnn.graphs import Coded, canonical_text


@pytest.mark.parametrize("value", [3, 3.0, "3", " 3.0 ", "+3", "3.000e+00", np.int8(3), np.float32(3)])
def test_equal_numbers_have_one_text(value):
    assert canonical_text(value) == "3"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (10**40 + 1, "1" + "0" * 39 + "1"),
        ("9007199254740993.0", "9007199254740993"),
        (-0.0, "0"),
        ("2.50", "2.5"),
        (np.float32(0.1), "0.1"),
        (" Cl ", "Cl"),
        ("1_000", "1_000"),
        ("1e999999999", "1e999999999"),
        (None, ""),
        (float("nan"), ""),
        ((1.0, " a"), "1,a"),
    ],
)
def test_canonical_texts_are_pinned(value, text):
    assert canonical_text(value) == text
    assert canonical_text(text) == text


def test_values_with_one_text_share_a_code():
    coded = Coded.from_values([3, "b", "3.0", None, 3.0])
    assert coded.names == ("", "3", "b")
    assert coded.codes.tolist() == [1, 2, 1, 0, 1]
    assert coded.codes.dtype == np.int32


def test_labels_vary_only_if_several_codes_are_in_use():
    coded = Coded.from_values(["a", "b", "a"])
    assert coded.varies
    assert not coded.take(np.array([0, 2])).varies
    assert not coded.take(np.array([], int)).varies
    assert not Coded.blank(3).varies
