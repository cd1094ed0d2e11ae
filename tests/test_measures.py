"""Distances, endpoints, metrics and autotiling."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage, sparse

from fastgen import Cave, Point, autotile, distances, endpoints, load, metrics
from fastgen.algorithms.autotile import TILE_MASKS
from tests.support import MOVINGAI, grids, needs_movingai, noise

CLOCKWISE = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]


def scipy_distances(walls, source, metric):
    floor = np.pad(~walls, 1)
    graph = sparse.lil_array((floor.size, floor.size))
    for (y, x), (dx, dy) in itertools.product(np.argwhere(floor), CLOCKWISE[:: 1 + (metric == "cardinal")]):
        if floor[y + dy, x + dx] and floor[y, x + dx] and floor[y + dy, x]:
            graph[y * floor.shape[1] + x, (y + dy) * floor.shape[1] + x + dx] = math.hypot(dx, dy)
    start = (source[1] + 1) * floor.shape[1] + source[0] + 1
    return sparse.csgraph.dijkstra(graph.tocsr(), indices=start).reshape(floor.shape)[1:-1, 1:-1]


@given(grids(12), st.sampled_from(["cardinal", "octile"]), st.data())
def test_distances_equal_scipy(grid, metric, data):
    assume(not grid.all())
    source = data.draw(st.sampled_from(np.argwhere(~grid.T).tolist()))
    assert np.allclose(distances(grid, source, metric=metric), scipy_distances(grid, source, metric))


def test_a_wide_front():
    y, x = abs(np.indices((700, 900)) - 300)
    assert np.array_equal(distances(np.zeros((700, 900)), (300, 300)), x + y)
    assert np.allclose(
        distances(np.zeros((700, 900)), (300, 300), metric="octile"), abs(x - y) + np.minimum(x, y) * 2**0.5
    )


@needs_movingai
@pytest.mark.parametrize("scenarios", ["Boston_0_256.map.scen", "random-32-32-10-random-1.scen"])
def test_published_lengths(scenarios):
    rows = [line.split() for line in (MOVINGAI / scenarios).read_text().splitlines()[1:] if line.strip()]
    level = load(MOVINGAI / rows[0][1])
    for *_, x, y, to_x, to_y, length in rows:
        found = distances(level, (int(x), int(y)), metric="octile")[int(to_y), int(to_x)]
        assert found == pytest.approx(float(length), abs=1e-5)


@given(grids())
def test_endpoints_and_metrics(grid):
    assume(not grid.all())
    labels, count = ndimage.label(~grid)
    sizes = np.bincount(labels.ravel())[1:]
    start, end = endpoints(grid)
    reach = distances(grid, start)
    assert labels[start.yx] == labels[end.yx] == sizes.argmax() + 1
    assert reach[end.yx] == reach[np.isfinite(reach)].max()
    around = ndimage.convolve((~grid).astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="constant")
    figures = metrics(grid)
    del figures["digest"]
    assert figures == pytest.approx(
        {
            "floor_share": (~grid).mean(),
            "regions": count,
            "largest_share": sizes.max() / sizes.sum(),
            "path_length": reach[end.yx],
            "dead_ends": (~grid & (around == 1)).sum(),
        }
    )


def test_a_batch_gives_arrays_and_digests_follow_content():
    batch = Cave(8, 8, fill=0.4).batch(range(20_000))
    figures = metrics(batch, threads=3)
    assert {name: values[-1] for name, values in figures.items()} == metrics(batch[-1].walls)
    assert len(set(figures["digest"])) == len(set(batch)) < len(batch)
    assert len({metrics(np.zeros(shape))["digest"] for shape in [(2, 3), (3, 2), (2, 4), (1, 2), (2, 1)]}) == 5


def test_a_point_cannot_read_the_wrong_cell():
    point = Point(3, 1)
    assert (tuple(point), point.yx) == ((3, 1), (1, 3))
    with pytest.raises(IndexError):
        noise(9, 9)[point]


@given(grids(), st.sampled_from([4, 8]))
def test_masks(grid, neighbours):
    weights = np.zeros((3, 3), int)
    for bit, (dx, dy) in enumerate(CLOCKWISE[:: 8 // neighbours]):
        weights[1 + dy, 1 + dx] = 1 << bit
    expected = ndimage.correlate(grid.astype(int), weights, mode="constant", cval=1)
    assert np.array_equal(autotile(grid, neighbours=neighbours), expected)


def test_the_47_tiles():
    grid = noise(200, 200, 0.6)
    tiles, masks = autotile(grid, index=True), autotile(grid)
    assert np.array_equal(np.unique(tiles), np.arange(47))
    for corner in (1, 3, 5, 7):
        trio = 1 << corner - 1 | 1 << corner | 1 << (corner + 1) % 8
        assert np.array_equal(TILE_MASKS[tiles] >> corner & 1, masks & trio == trio)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distances([[0, 1]], (1, 0)), "is a wall"),
        (lambda: distances([[0, 1]], (-1, 0)), "within 2x1"),
        (lambda: distances([[0, 1]], (0, 0), metric="euclid"), "metric="),
        (lambda: endpoints([[1]]), "no floor"),
        (lambda: autotile([[1]], neighbours=6), "4 or 8"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
