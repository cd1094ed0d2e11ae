import numpy as np
import pytest

from fastgen import Ragged

NESTED = Ragged.counted(Ragged.counted(np.arange(6), [1, 2, 0, 3]), [2, 0, 2])
LISTED = [[[0], [1, 2]], [], [[], [3, 4, 5]]]


def as_lists(nested):
    return [[inner.tolist() for inner in outer] for outer in nested]


@pytest.mark.parametrize("chosen", [slice(None), slice(1, 3), slice(2, 2), slice(None, None, -1)])
def test_a_nested_one_slices_as_lists_do(chosen):
    assert as_lists(NESTED[chosen]) == LISTED[chosen]


def test_a_nested_one_differs_from_a_flat_one():
    flat = Ragged(np.arange(4), NESTED.starts)
    assert flat != NESTED != flat
    assert Ragged.joined([NESTED[:1], NESTED[1:]]) == NESTED
