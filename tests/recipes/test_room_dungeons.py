"""Rooms, doors and links against the cells alone."""

import random

import numpy as np
import pytest
from scipy import ndimage

from fastgen import EndlessRooms, RoomDungeon
from tests.maps.test_doors import check_ways
from tests.support import regions


def any_settings(draw):
    least = draw.randint(1, 7)
    return {
        "min_room": least,
        "max_room": draw.choice([None, least, least + draw.randint(1, 20)]),
        "margin": draw.choice([0, 1, 1, 1, 2, 3]),
        "corridor": draw.choice([1, draw.randint(1, least)]),
        "loops": draw.choice([0, 0.1, 1]),
        "room_share": draw.choice([0, 0.5, 0.75, 1]),
        "shape": draw.choice(["rectangle", "rectangle", "walk"]),
    }


def check(level, recipe):
    floor, rooms, doors = level.floor, level.rooms.tolist(), level.doors.tolist()
    assert regions(level) == 1
    assert floor.sum() == floor[1:-1, 1:-1].sum()
    in_door, in_room, in_wall = np.zeros((3, *floor.shape), bool)
    for x, y, width, height in doors:
        assert not recipe.margin or sorted((width, height)) == [1, recipe.corridor]
        in_door[y : y + height, x : x + width] = True
    for x, y, width, height in rooms:
        assert (
            recipe.min_room <= min(width, height) <= max(width, height) <= (recipe.max_room or 2 * recipe.min_room + 4)
        )
        assert not in_room[
            y - recipe.margin : y + height + recipe.margin, x - recipe.margin : x + width + recipe.margin
        ].any()
        assert recipe.shape == "walk" or floor[y : y + height, x : x + width].all()
        in_room[y : y + height, x : x + width] = in_wall[y - 1 : y + height + 1, x - 1 : x + width + 1] = True
        if recipe.margin:
            around = floor[y - 1 : y + height + 1, x - 1 : x + width + 1]
            assert not around[:: height + 1, :: width + 1].any()
            assert max(side.sum() for side in (around[0], around[-1], around[:, 0], around[:, -1])) <= recipe.corridor
    assert not recipe.margin or np.array_equal(floor & in_wall & ~in_room, in_door)
    assert floor[in_door].all()

    corridors = ndimage.label(floor & ~in_room)[0]
    met = [
        {*corridors[y - 1 : y + h + 1, x : x + w].flat, *corridors[y : y + h, x - 1 : x + w + 1].flat}
        for x, y, w, h in rooms
    ]
    groups = [{index} for index in range(len(rooms))]
    for first, second in level.links.tolist():
        assert met[first] & met[second] - {0}
        groups[first] |= groups[second]
        for member in groups[first]:
            groups[member] = groups[first]
    assert len(groups[0]) == len(rooms)
    assert recipe.loops or not recipe.margin or len(level.links) == len(rooms) - 1


@pytest.mark.parametrize("part", range(4))
def test_ten_thousand_dungeons_are_sound(part):
    draw = random.Random(part)
    for _ in range(500):
        settings = any_settings(draw)
        least = settings["min_room"] + 2 * max(settings["margin"], 1)
        recipe = RoomDungeon(draw.randint(least, 7 * least), draw.randint(least, 4 * least), **settings)
        for level in recipe.batch(draw.sample(range(10**9), 5)):
            check(level, recipe)


def touching(rectangles, x, y, width, height):
    return [
        [a - x, b - y, c, d] for a, b, c, d in rectangles.tolist() if x - c < a < x + width and y - d < b < y + height
    ]


@pytest.mark.parametrize("seed", range(40))
def test_windows_equal_the_whole_with_their_rooms_doors_and_links(seed):
    settings = any_settings(draw := random.Random(seed))
    if seed % 2:
        whole = (recipe := RoomDungeon(260, 150, **settings)).generate(seed)
    else:
        whole = (recipe := EndlessRooms(**settings)).window(draw.randrange(-(2**45), 2**45), -70, 260, 150, seed=seed)
    for _ in range(15):
        (x, right), (y, bottom) = (sorted(draw.sample(range(side + 1), 2)) for side in (260, 150))
        window = x, y, right - x, bottom - y
        part = recipe.window(whole.origin[0] + x, whole.origin[1] + y, *window[2:], seed=seed)
        assert np.array_equal(part.walls, whole.walls[y:bottom, x:right])
        assert part.rooms.tolist() == touching(whole.rooms, *window)
        if not recipe.margin:  # The cells alone then tell the ways.
            check_ways(part)
            continue
        assert part.doors.tolist() == touching(whole.doors, *window)
        pairs = [pair for link in whole.links if len(pair := touching(whole.rooms[link], *window)) == 2]
        assert part.rooms[part.links].tolist() == pairs


def test_a_large_dungeon_is_the_same_on_threads_and_in_a_world():
    recipe = RoomDungeon(2100, 1500, loops=0.5)
    whole = recipe.generate(7, threads=1)
    assert regions(whole) == 1
    for other in (recipe.generate(7, threads=3), recipe.world(7).window(0, 0, 2100, 1500)):
        assert other == whole
        assert all(np.array_equal(getattr(other, kind), getattr(whole, kind)) for kind in ("rooms", "doors", "links"))


def test_rooms_vary_and_some_pieces_stay_rock():
    levels = [RoomDungeon(600, 600, room_share=share).generate(7) for share in (0.3, 0.75, 1)]
    assert np.bincount(levels[1].rooms[:, 2:].ravel())[5:].min() > len(levels[1].rooms) / 20
    assert [len(level.rooms) / len(levels[2].rooms) for level in levels] == pytest.approx([0.35, 0.75, 1], abs=0.1)


@pytest.mark.parametrize(
    ("keywords", "message"), [({"max_room": 4}, "at least min_room=5"), ({"corridor": 6}, "a door fits")]
)
def test_sizes_that_do_not_go_together(keywords, message):
    with pytest.raises(ValueError, match=message):
        RoomDungeon(80, 50, **keywords)
