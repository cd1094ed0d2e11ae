"""The masks for corner sets."""

import numpy as np
import pytest
from hypothesis import given

from fastgen import Cave, autotile
from tests.support import grids


@given(grids())
def test_a_corner_has_the_four_cells_round_it(grid):
    framed = np.pad(grid, 1, constant_values=True)
    expected = framed[:-1, 1:] + 2 * framed[1:, 1:] + 4 * framed[1:, :-1] + 8 * framed[:-1, :-1]
    assert np.array_equal(autotile(grid, corners=True), expected)


def test_batches_and_windows_agree_with_the_whole_map():
    cave = Cave(70, 40)
    masks = autotile(cave.generate(1), corners=True)
    assert np.array_equal(autotile(cave.batch(range(3)), corners=True)[1], masks)
    for x, y, width, height in ((0, 0, 70, 40), (5, 7, 20, 9), (69, 39, 1, 1)):
        part = cave.world(1).autotile(x, y, width, height, corners=True)
        assert np.array_equal(part, masks[y : y + height + 1, x : x + width + 1])


@pytest.mark.parametrize("options", [{"index": True}, {"neighbours": 4}])
def test_corners_have_no_other_options(options):
    with pytest.raises(ValueError, match="corners=True takes neither"):
        autotile([[1]], corners=True, **options)
