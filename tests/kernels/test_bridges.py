"""Both searches find the one minimum tree, which is found here by trying every pair of cells."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree

from fastgen import Map, connect, smooth
from fastgen.core.seeds import keys_of
from fastgen.kernels.jit import kernel
from fastgen.kernels.regions.tunnels import dig_tunnel, whole_site
from fastgen.kernels.regions.zones import scan_for_tree
from tests.support import noise, regions


def tree_by_every_pair(walls):
    """Rows of `(x, y, to_x, to_y)`."""
    labels, count = ndimage.label(~walls)
    y, x = np.nonzero(~walls & ndimage.binary_dilation(walls))
    region = labels[y, x] - 1
    one, other = np.nonzero(np.triu(region[:, None] != region))
    down, right = y[other] - y[one], x[other] - x[one]
    ranked = np.lexsort((right > 0, down, x[one] + x[other], y[one] + y[other], down + abs(right)))
    one, other = one[ranked], other[ranked]
    best = np.full((count, count), np.inf)
    np.minimum.at(best, (region[one], region[other]), np.arange(1, len(ranked) + 1))
    chosen = minimum_spanning_tree(best).data.astype(int) - 1
    return np.column_stack([x[one[chosen]], y[one[chosen]], x[other[chosen]], y[other[chosen]]])


@kernel
def dig_between(bits, width, key, ends):
    for x, y, to_x, to_y in ends:
        dig_tunnel(bits, whole_site(width, len(bits), 1, key), (x, y), (to_x, to_y))


@kernel
def scanned(bits, width):
    return scan_for_tree(bits, width)


def assert_digs_the_tree(walls):
    walls = walls.copy()
    walls[[0, 0, -1, -1], [0, -1, 0, -1]] = True  # A corner that is walled in would be freed first.
    if regions(walls) < 2:
        return
    height, width = walls.shape
    tree = tree_by_every_pair(walls)
    expected = Map(walls).bits.copy()
    if max(width, height) <= 1024:  # On a larger map, the scan may take another of two equally short bridges.
        assert sorted(scanned(expected, width)[["x", "y", "to_x", "to_y"]].tolist()) == sorted(
            map(tuple, tree.tolist())
        )
    dig_between(expected, width, keys_of([0])[0], tree)
    assert np.array_equal(connect(Map(walls)).bits, expected)


@settings(max_examples=150)
@given(
    st.sampled_from([3, 20, 63, 64, 65, 130]),
    st.integers(4, 40),
    st.sampled_from([0.3, 0.42, 0.5, 0.55, 0.6, 0.8, 0.95, 0.995]),
    st.integers(0, 4),
    st.integers(0, 2**32),
)
def test_caves_and_specks_are_joined_by_the_minimum_tree(width, height, fill, steps, seed):
    walls = smooth(noise(width, min(height, 1500 // width), fill, seed), steps if fill < 0.7 else 0)
    assert_digs_the_tree(walls)


@pytest.mark.parametrize("gap", [5, 62, 63, 108, 109, 300])
@pytest.mark.parametrize("is_upright", [False, True])
def test_a_thick_wall_is_bridged_whatever_its_thickness(gap, is_upright):
    walls = np.hstack([noise(12, 20, 0.6, 1), np.ones((20, gap), bool), noise(12, 20, 0.6, 2)])
    assert_digs_the_tree(walls.T if is_upright else walls)


@pytest.mark.parametrize("gaps", [(12, 12, 12), (12, 20, 30), (8, 45, 62), (12, 70, 20)])
def test_large_groups_that_the_first_look_leaves_apart_are_joined_by_the_minimum_tree(gaps):
    """Within a band the gaps are narrow, so the first guess at a bridge's length is far too short."""
    parts = [noise(24, 16, 0.6, 0)]
    for seed, gap in enumerate(gaps, 1):
        parts += [np.ones((gap, 24), bool), noise(24, 16, 0.6, seed)]
    assert_digs_the_tree(np.vstack(parts))


@pytest.mark.parametrize("fill", [0.6, 0.95])
def test_the_order_of_bridges_holds_across_a_large_grid(fill):
    walls = np.ones((1100, 40), bool)
    walls[:, 1] = False
    walls[1010:1040, 3:] = noise(37, 30, fill)
    assert_digs_the_tree(walls[:, :20])
    assert_digs_the_tree(walls[:, :20].T)
