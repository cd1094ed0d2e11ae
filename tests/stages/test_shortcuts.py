"""Shortcuts, checked by scipy and by plain loops."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import fastgen
from fastgen.fields import Marked, Near
from fastgen.stages import Paint, Shortcuts, Vaults, Zoom

AROUND = np.ones((3, 3), bool)
HUT = "#####/#...#/##.##"


def gaps_of(floor, reach):
    """The `(y, x)` of the two ends of each straight stretch of wall that lies inside the ring."""
    height, width = floor.shape
    for (y, x), (dy, dx) in itertools.product(np.argwhere(floor).tolist(), [(0, 1), (1, 0)]):
        for steps in range(1, reach + 2):
            end = y + steps * dy, x + steps * dx
            if end[0] < height and end[1] < width and floor[end]:
                if steps > 1:
                    yield (y, x), end
                break
            if not (0 < end[0] < height - 1 and 0 < end[1] < width - 1):
                break


def is_within(floor, start, end, steps):
    reached = np.zeros_like(floor)
    reached[start] = True
    return ndimage.binary_dilation(reached, iterations=steps, mask=floor)[end]


def before_and_after(recipe, stage, seeds):
    return zip(recipe.batch(range(seeds)), recipe.then(stage).batch(range(seeds)), strict=True)


@pytest.mark.parametrize(
    ("recipe", "detour", "reach"),
    [
        (fastgen.Cave(150, 70, fill=0.55, connect=True), 40, 6),
        (fastgen.Cave(140, 70, fill=0.52), 21, 3),
        (fastgen.Cave(200, 60, fill=0.54, connect=True), 127, 12),
    ],
)
def test_no_gap_keeps_a_long_walk(recipe, detour, reach):
    for before, after in before_and_after(recipe, Shortcuts(detour, reach=reach), 2):
        assert (after.floor > before.floor).any()
        assert not (after.floor < before.floor).any()
        assert all(is_within(after.floor, *ends, detour) for ends in gaps_of(before.floor, reach))


@pytest.mark.parametrize(("detour", "reach"), [(12, 4), (31, 6), (70, 8)])
def test_among_rooms_only_gaps_with_a_long_walk_are_dug(detour, reach):
    for before, after in before_and_after(fastgen.RoomDungeon(150, 80), Shortcuts(detour, reach=reach), 2):
        explained = before.floor.copy()
        for (y, x), (to_y, to_x) in gaps_of(before.floor, reach):
            tunnel = np.s_[y : to_y + 1, x : to_x + 1]
            if after.floor[tunnel].all() and not is_within(before.floor, (y, x), (to_y, to_x), detour):
                explained[tunnel] = True
        assert after.floor.sum() > before.floor.sum()
        assert np.array_equal(after.floor, explained)


def test_an_even_wall_gets_one_door_in_its_middle():
    halls = fastgen.Sketch("/".join(["#########", *["#...#...#"] * 7, "#########"]))
    assert np.flatnonzero(halls.then(Shortcuts()).generate().floor[:, 4]).tolist() == [4]


@pytest.mark.parametrize("picture", ["#######/#.#####/#####.#/#######", "####/##.#/####/####/####/#.##/####"])
def test_a_gap_in_a_cave_may_slant(picture):
    regions = [ndimage.label(fastgen.Sketch(picture).then(Shortcuts(reach=n)).generate().floor)[1] for n in (2, 3)]
    assert regions == [2, 1]


@pytest.mark.parametrize("depth", [4, 31, 32, 64, 150])
@pytest.mark.parametrize("turned", [False, True])
def test_the_walk_must_be_longer_than_the_detour(depth, turned):
    cells = np.array([list(row) for row in ["#####", *["#.#.#"] * depth, "#...#", "#####"]])
    hairpin = fastgen.Sketch("/".join(map("".join, cells.T if turned else cells)))
    walk = 2 * depth + 2
    dug = [
        hairpin.then(Shortcuts(each)).generate().floor.sum() - hairpin.generate().floor.sum()
        for each in (walk - 1, walk)
    ]
    assert dug == [1, 0]


def test_most_caves_get_a_loop_for_little_floor():
    cave = fastgen.Cave(80, 45, fill=0.55, connect=True)
    before, after = cave.batch(range(1000)), cave.then(Shortcuts()).batch(range(1000))
    assert np.mean([ndimage.label(walls, AROUND)[1] > 1 for walls in after.walls]) >= 0.85
    assert after.floor.sum() < 1.03 * before.floor.sum()


@pytest.mark.parametrize(
    "source", [fastgen.Cave(90, 50, fill=0.55), fastgen.Cave(45, 25).then(Zoom()), fastgen.RoomDungeon(90, 50)]
)
def test_tunnels_join_the_floor_and_keep_off_locks_and_the_ring(source):
    recipe = source.then(Vaults(HUT, count=5), Paint("near", Near(Marked("vault"), 1)))
    for before, after in before_and_after(recipe, Shortcuts(16, reach=10), 20):
        dug = after.floor & before.walls
        assert dug.sum() == dug[1:-1, 1:-1].sum()
        assert not (dug & before.layers["near"]).any()
        assert np.array_equal(ndimage.binary_propagation(before.floor, mask=after.floor), after.floor)


@pytest.mark.parametrize("corridor", [1, 2, 3])
def test_a_maze_is_opened_from_post_to_post(corridor):
    pitch = corridor + 1
    maze = fastgen.Maze(20 * pitch + 1, 12 * pitch + 1, corridor=corridor)
    for before, after in before_and_after(maze, Shortcuts(), 3):
        assert after.walls[::pitch, ::pitch].all()
        openings, count = ndimage.label(after.floor & before.walls)
        assert count
        assert (np.bincount(openings.ravel())[1:] == corridor).all()


def test_tunnels_in_caves_wander():
    halls = fastgen.Sketch("/".join(["#" * 16, *["#..##########..#"] * 9, "#" * 16]))
    rows = halls.then(Shortcuts(reach=10)).batch(range(20)).floor[:, :, 3:13].any(axis=2).sum(axis=1)
    assert rows.min() >= 1
    assert rows.max() > 1


@pytest.mark.parametrize("source", [fastgen.EndlessCave(fill=0.54), fastgen.EndlessRooms()])
@pytest.mark.parametrize("stage", [Shortcuts(), Shortcuts(90, reach=14)])
@pytest.mark.parametrize("corner", [-300, 2**50 + 17])
def test_windows_agree(source, stage, corner):
    world = source.then(stage)
    whole = world.window(corner, corner, 700, 500, seed=3).walls
    assert (whole != source.window(corner, corner, 700, 500, seed=3).walls).any()
    for x, y in itertools.product(range(0, 600, 97), range(0, 400, 131)):
        window = world.window(corner + x, corner + y, 97, 90, seed=3)
        assert np.array_equal(window.walls, whole[y : y + 90, x : x + 97])
