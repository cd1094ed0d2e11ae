import pickle
from collections import Counter

import contourpy
import numpy as np
import pytest
import shapely
from hypothesis import example, given
from scipy import ndimage

from fastgen import Cave, mesh, outlines
from tests.support import drawn, grids, noise

AWKWARD = [
    np.indices((7, 65)).sum(0) % 2 == 0,
    np.indices((6, 64)).sum(0) % 2 == 1,
    noise(130, 1),
    noise(1, 70),
    np.zeros((3, 64), bool),
    np.ones((3, 128), bool),
    drawn("...# .#.. ..#. ....").walls,
]


def on_all_grids(test):
    for grid in AWKWARD:
        test = example(grid)(test)
    return given(grids())(test)


def sides(ring):
    return np.roll(ring, -1, axis=0) - ring


def cross(a, b):
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def area(ring):
    return cross(ring, sides(ring)).sum() / 2


def polygons(rings):
    groups = np.split(np.arange(len(rings)), np.flatnonzero([area(ring) > 0 for ring in rings]))[1:]
    return [shapely.Polygon(rings[int(first)], [rings[int(each)] for each in rest]) for first, *rest in groups]


@on_all_grids
def test_square_outlines_hold_the_floor(grid):
    assert sum(map(area, outlines(grid, style="square"))) == (~grid).sum()


@on_all_grids
def test_marching_outlines_are_as_long_as_contourpys(grid):
    lines = contourpy.contour_generator(z=np.pad(grid, 1, constant_values=True).astype(float)).lines(0.5)
    length = sum(np.hypot(*sides(ring).T).sum() for ring in outlines(grid))
    assert length == pytest.approx(sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines))


@pytest.mark.parametrize("style", ["marching", "square"])
@on_all_grids
def test_each_region_is_one_valid_polygon_with_no_spare_point(style, grid):
    rings, (labels, count) = outlines(grid, style=style), ndimage.label(~grid)
    assert all(cross(sides(ring), sides(sides(ring))).all() for ring in rings)
    assert all(len(np.unique(ring, axis=0)) == len(ring) for ring in rings)
    assert len(polygons(rings)) == count
    y, x = np.indices(grid.shape) + 0.5
    for label, shape in enumerate(polygons(rings), 1):
        assert shape.is_valid
        assert np.array_equal(shapely.contains_xy(shape, x, y), labels == label)


@pytest.mark.parametrize("style", ["marching", "square"])
def test_a_caves_polygons_are_valid_together(style):
    assert shapely.MultiPolygon(polygons(outlines(Cave(300, 200, steps=2).generate(7), style=style))).is_valid


@on_all_grids
def test_a_mesh_is_the_walls_tops_and_sides(grid):
    vertices, triangles = mesh(grid, wall_height=2.5)
    assert len(np.unique(vertices, axis=0)) == len(vertices) == len(np.unique(triangles))
    a, b, c = vertices[triangles].swapaxes(0, 1)
    normals = np.cross(b - a, c - a) / 2
    areas, is_top = np.linalg.norm(normals, axis=1), normals[:, 1] != 0
    framed = np.pad(grid, 1)
    assert areas.all()
    assert (normals[is_top, 1] > 0).all()
    assert (vertices[triangles[is_top], 1] == 2.5).all()
    assert areas[is_top].sum() == grid.sum()
    assert areas[~is_top].sum() == 2.5 * (np.diff(framed, axis=0).sum() + np.diff(framed, axis=1).sum())
    for depth, is_wall in ((-0.01, np.ones_like(is_top)), (0.01, is_top)):
        x, _, z = np.floor((a + b + c) / 3.0 + depth * normals / areas[:, None]).astype(int).T
        assert np.array_equal(framed[z + 1, x + 1], is_wall)


@on_all_grids
def test_a_mesh_is_open_only_at_the_ground(grid):
    vertices, triangles = mesh(grid)
    edges = Counter(map(tuple, triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()))
    assert all(edges[b, a] == count or not vertices[[a, b], 1].any() for (a, b), count in edges.items())


def test_solid_rock_takes_few_triangles():
    walls = np.ones((900, 700), bool)
    walls[400:410, 300:320] = False
    assert len(mesh(walls)[1]) < 50


@pytest.mark.parametrize("shape", [(0, 9, 9), (1, 9, 9), (70, 30, 65), (40, 300, 300)], ids=str)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_is_its_maps(shape, threads):
    batch = Cave(shape[2], shape[1]).batch(range(shape[0]))
    rings, (vertices, triangles) = outlines(batch, threads=threads), mesh(batch, threads=threads)
    assert len(rings) == len(vertices) == len(triangles) == len(batch)
    assert list(rings) == [outlines(level) for level in batch]
    assert all(map(np.array_equal, vertices, (mesh(level)[0] for level in batch)))
    assert all(map(np.array_equal, triangles, (mesh(level)[1] for level in batch)))
    assert list(pickle.loads(pickle.dumps(rings))[::-2]) == list(rings)[::-2]


@pytest.mark.parametrize("height", [0, -1, float("nan"), float("inf"), "2", True])
def test_a_bad_wall_height_is_named(height):
    with pytest.raises((ValueError, TypeError), match="wall_height="):
        mesh([[1]], wall_height=height)


def test_a_bad_style_is_named():
    with pytest.raises(ValueError, match="style='round': should be one of 'marching', 'square'"):
        outlines([[1]], style="round")
