"""Doors and links are true of the cells after any stages, by a check that uses only scipy."""

import random

import numpy as np
import pytest
from scipy import ndimage, sparse

from fastgen import Batch, Map, RoomDungeon, Sketch, connect, smooth
from fastgen.pipeline import Area
from fastgen.stages import Connect, Cull, Local, Scatter, Smooth, Stamp, Widen, Zoom
from tests.support import drawn

SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def openings(level):
    """Each floor cell just outside a room's floor, with that room and all the other rooms that it leads to."""
    owners = np.full(level.shape, -1)
    for room, box in enumerate(level.rooms.tolist()):
        owners[Area(*box).within(Area(0, 0, level.width, level.height)).slices()] = room
    owners[level.walls] = -2
    labels = ndimage.label(owners == -1)[0]
    owners, labels = np.pad(owners, 1, constant_values=-2), np.pad(labels, 1)
    found, reached = [], {}
    for dx, dy in SIDES:
        beyond = np.roll(owners, (-dy, -dx), (0, 1))
        for y, x in np.argwhere((owners >= 0) & (beyond != owners) & (beyond != -2)).tolist():
            way = ("label", labels[y + dy, x + dx]) if beyond[y, x] == -1 else ("room", beyond[y, x], owners[y, x])
            reached.setdefault(way, set()).update({owners[y, x], beyond[y, x]} - {-1})
            found.append(((x + dx - 1, y + dy - 1), owners[y, x], way))
    return [(cell, room, reached[way] - {room}) for cell, room, way in found]


def groups(count, pairs):
    ends = np.array(list(pairs), int).reshape(-1, 2).T
    return sparse.csgraph.connected_components(sparse.coo_array((np.ones(ends.shape[1]), ends), (count, count)))[1]


def check_ways(level):
    found = openings(level)
    walkable = {(room, other) for _, room, others in found for other in others}
    links = [tuple(link) for link in level.links.tolist()]
    assert set(links) <= walkable
    assert len({frozenset(link) for link in links}) == len(links)
    assert np.array_equal(groups(len(level.rooms), links), groups(len(level.rooms), walkable))

    leading_on = {cell for cell, _, others in found if others}
    doors = [{(x + i, y + j) for i in range(w) for j in range(h)} for x, y, w, h in level.doors.tolist()]
    assert leading_on <= set().union(*doors) <= {cell for cell, _, _ in found}
    assert all(door & leading_on for door in doors)


def any_pipeline(draw):
    source = RoomDungeon(
        draw.choice([40, 64, 90]),
        draw.randint(25, 45),
        min_room=draw.randint(3, 6),
        margin=draw.choice([0, 1, 1, 2]),
        shape=draw.choice(["rectangle", "walk"]),
        loops=draw.random(),
        corridor=draw.randint(1, 3),
    )
    choices = [
        Smooth(draw.randint(1, 3), rule=draw.choice(["B5678/S45678", "B678/S345678", "B678/S5678"])),
        Cull(min_floor=draw.randrange(40), min_wall=draw.randrange(20)),
        Connect(passage=draw.randint(1, 3), blocks=draw.random() < 0.3),
        Zoom(),
        Widen(2),
        Local(ndimage.binary_erosion, reach=1),
    ]
    stages = draw.sample(choices, draw.randint(1, 4))
    stages += draw.choice([[], [], [Stamp("###/#.#/#.#")], [Stamp("#####")], [Scatter("rat", spacing=5)]])
    return source.then(*stages)


@pytest.mark.parametrize("first", range(0, 2000, 250))
def test_random_pipelines_have_true_doors_and_links(first):
    for seed in range(first, first + 250):
        recipe = any_pipeline(random.Random(seed))
        try:
            level = recipe.generate(seed)
        except ValueError as error:  # Eroding the ring can leave a unit stuck in a corner.
            assert "outermost ring" in str(error)  # noqa: PT017
        else:
            check_ways(level)


@pytest.mark.parametrize("shape", ["rectangle", "walk"])
def test_the_cells_of_a_plain_dungeon_show_the_doors_that_it_was_made_with(shape):
    for level in RoomDungeon(90, 60, shape=shape, loops=0.5).batch(range(20)):
        check_ways(level)
        shown = Map(level, rooms=level.rooms)
        assert {*map(tuple, level.doors.tolist())} == {*map(tuple, shown.doors.tolist())}


def test_a_dungeon_without_margins_lists_the_ways_that_its_corridors_open_in_passing():
    assert [5, 6] in RoomDungeon(40, 24, margin=0).generate(seed=1).links.tolist()
    for level in RoomDungeon(60, 40, margin=0, corridor=2).batch(range(20)):
        check_ways(level)


def test_a_bulge_and_a_dead_end_have_no_door():
    picture = """
        ###########
        ##.########
        #...###...#
        #.........#
        #...###...#
        ##.########
        ##....#####
    """
    level = Map(drawn(picture), rooms=[(1, 2, 3, 3), (7, 2, 3, 3)])
    assert (level.doors.tolist(), level.links.tolist()) == ([[4, 3, 1, 1], [6, 3, 1, 1]], [[0, 1]])


def test_rooms_that_touch_are_linked():
    level = Map(np.zeros((2, 6), bool), rooms=[(0, 0, 2, 2), (2, 0, 2, 2), (4, 0, 9, 9)])
    check_ways(level)
    assert level.links.tolist() == [[0, 1], [1, 2]]


def test_zoom_does_not_bring_back_a_door_that_was_walled_up():
    level = RoomDungeon(60, 40).generate(7)
    walls = level.walls.copy()
    for door in level.doors.tolist():
        walls[Area(*door).slices()] = True
    closed = level.replace(walls=walls)
    assert (len(closed.doors), len(closed.links)) == (0, 0)
    assert len(Sketch(closed).then(Zoom(roughness=0)).generate(7).doors) == 0
    check_ways(connect(closed))


def test_a_window_has_those_that_its_own_cells_show():
    ruins = RoomDungeon(200, 150).then(Smooth(2), Connect())
    for part in (ruins.window(37, 21, 90, 70, seed=7), ruins.world(7).window(37, 21, 90, 70)):
        assert len(part.links)
        check_ways(part)


def test_a_batch_has_those_of_its_maps_even_if_only_some_were_changed():
    plain = RoomDungeon(70, 40).batch(range(6))
    maps = [*plain, *smooth(plain, 1), *Batch(plain.walls)]
    both = Batch.concatenate([plain, smooth(plain, 1), Batch(plain.walls)])
    for kind in ("rooms", "doors", "links"):
        wanted = [getattr(level, kind).tolist() for level in maps]
        assert [each.tolist() for each in getattr(both, kind)] == wanted
        assert [each.tolist() for each in getattr(smooth(plain, 1), kind)] == wanted[6:12]
