import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree

from fastgen import Cave, Map, Sketch, UnityCave, connect, cull, floor_regions
from fastgen.stages import Connect
from tests.support import drawn, grids, noise, regions


def spiral(side):
    y, x = np.indices((side, side))
    ring = np.minimum(np.minimum(x, y), side - 1 - np.maximum(x, y))
    return (ring % 2 == 0) ^ ((y == x + 1) & (y < side // 2))


AWKWARD = [
    np.indices((67, 130)).sum(0) % 2 == 0,
    spiral(131),
    ~spiral(131),
    np.indices((40, 129))[1] % 2 == 0,
]


def scipy_cull(walls, min_floor, min_wall):
    labels, _ = ndimage.label(np.pad(walls, 1, constant_values=True))
    walls = walls & ((np.bincount(labels.ravel()) >= min_wall)[labels] | (labels == 1))[1:-1, 1:-1]
    labels, _ = ndimage.label(~walls)
    return walls | (np.bincount(labels.ravel()) < min_floor)[labels]


@settings(max_examples=200)
@given(st.one_of(grids(), st.sampled_from(AWKWARD)), st.integers(0, 30), st.integers(0, 30))
def test_regions_and_culling_equal_scipy(grid, min_floor, min_wall):
    (labels, count), (expected, expected_count) = floor_regions(grid), ndimage.label(~grid)
    assert (labels.dtype, count) == (np.int32, expected_count)
    assert np.array_equal(labels, expected)
    assert np.array_equal(cull(grid, min_floor=min_floor, min_wall=min_wall), scipy_cull(grid, min_floor, min_wall))


@pytest.mark.parametrize(("min_floor", "min_wall"), [(2, 2), (50, 0), (0, 50), (70, 40), (10**12, 5)])
def test_culling_in_pieces_leaves_no_seam(min_floor, min_wall):
    grid = noise(2100, 2100, 0.42)
    expected = scipy_cull(grid, min_floor, min_wall)
    assert cull(Map(grid), min_floor=min_floor, min_wall=min_wall, threads=4) == Map(expected)


@pytest.mark.parametrize("kind", [Cave, UnityCave])
def test_a_recipe_culls_as_the_function_does(kind):
    raw = kind(2100, 2100, fill=0.5).generate(3)
    assert kind(2100, 2100, fill=0.5, min_floor=60, min_wall=30).generate(3, threads=4) == cull(
        raw, min_floor=60, min_wall=30
    )


@settings(max_examples=300)
@given(st.one_of(grids(40), st.sampled_from(AWKWARD)), st.integers(1, 4))
def test_connect_is_the_stage_with_seed_0(grid, passage):
    if min(grid.shape) < passage + 2 or grid.shape == (3, 3):
        with pytest.raises(ValueError, match="too small"):
            connect(grid, passage=passage)
    else:
        joined = connect(grid, passage=passage)
        assert np.array_equal(joined, Sketch(grid).then(Connect(passage=passage)).generate(0).walls)
        assert regions(joined) == 1
        assert (joined <= grid).all()
        assert (joined != grid).sum() - (joined != grid)[1:-1, 1:-1].sum() <= 4  # Only a corner opens the ring.


def test_a_connected_grid_is_left_alone():
    level = drawn("##### #...# #.#.# #####")
    assert connect(level, passage=2) == level


@pytest.mark.parametrize("passage", [1, 2, 3, 5])
def test_a_tunnel_lets_a_square_of_its_width_through(passage):
    walls = np.ones((60, 200), bool)
    walls[1:7, 1:7] = walls[50:56, 90:96] = walls[2:8, 190:196] = False
    floor, square = ~connect(walls, passage=passage), np.ones((passage, passage))
    fits, _ = ndimage.label(ndimage.binary_erosion(floor, square))
    assert fits[3, 3] == fits[52, 92] == fits[4, 192] != 0
    assert (floor & walls).sum() < 280 * 1.4 * passage


@pytest.mark.parametrize("fill", [0.5, 0.6])
def test_digging_is_near_the_minimum(fill):
    raw = Cave(200, 150, fill=fill).generate(1)
    labels, count = ndimage.label(raw.floor)
    numbers = np.arange(1, count + 1)
    gaps = [ndimage.minimum(ndimage.distance_transform_cdt(labels != n, "taxicab"), labels, numbers) for n in numbers]
    least = minimum_spanning_tree(np.array(gaps)).sum() - (count - 1)
    assert (connect(raw).floor & raw.walls).sum() < 1.5 * least


@pytest.mark.parametrize("fill", [0.45, 0.52, 0.58])
def test_blocks_dig_about_as_much_as_one_tree(fill):
    raw = Cave(2000, 2000, fill=fill).generate(1)
    by_blocks = Cave(2000, 2000, fill=fill, connect=True).generate(1)
    assert (by_blocks.floor & raw.walls).sum() < 1.03 * (connect(raw).floor & raw.walls).sum()


@pytest.mark.parametrize("least", [2, 17, 64, 400])
@pytest.mark.parametrize("fill", [0.42, 0.5, 0.58])
def test_culling_a_smooth_cave_equals_scipy(fill, least):
    walls = Cave(300, 200, fill=fill).generate(7).walls
    assert np.array_equal(cull(walls, min_floor=least, min_wall=least), scipy_cull(walls, least, least))
