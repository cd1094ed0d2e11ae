"""Where `Connect` sees the whole map, it digs only what is needed."""

import numpy as np
import pytest
from scipy import ndimage, sparse

from fastgen import Cave, CorridorDungeon, EndlessCave, Maze, RoomDungeon, Sketch, WalkDungeon
from fastgen.stages import Connect, Cull
from tests.support import regions


def one_room():
    walls = np.ones((80, 80), bool)
    walls[5:15, 5:15] = False
    return Sketch(walls)


@pytest.mark.parametrize(
    "source",
    [
        one_room(),
        WalkDungeon(200, 200),
        CorridorDungeon(300, 90),
        RoomDungeon(2048, 2048),
        Maze(1001, 1001),
        Maze(2501, 2001),
    ],
    ids=lambda source: repr(source)[:30],
)
def test_a_floor_that_is_one_region_stays_as_it_is(source):
    assert source.then(Connect(passage=2)).batch(range(2)) == source.batch(range(2))


def test_it_digs_one_tunnel_fewer_than_there_are_regions():
    """Tunnels that leave a room at one corner touch, so each dug shape counts as often as it joins a further room."""
    random = np.random.default_rng(0)
    for count in (2, 3, 9, 30):
        spots = random.permutation(np.mgrid[:12, :12].reshape(2, -1).T)[:count] * 60 + 20
        walls = np.ones((750, 750), bool)
        for y, x in spots.tolist():
            walls[y : y + 12, x : x + 12] = False
        made = Sketch(walls).then(Connect()).generate(7)
        tunnels, found = ndimage.label(made.floor & walls, np.ones((3, 3)))
        rooms = ndimage.maximum_filter(ndimage.label(~walls)[0], 3)
        joined = [len(set(rooms[tunnels == tunnel]) - {0}) - 1 for tunnel in range(1, found + 1)]
        assert (regions(made), sum(joined), min(joined)) == (1, count - 1, 1)
        gaps = np.maximum(abs(spots[:, None] - spots) - 11, 0).sum(axis=2)
        assert np.count_nonzero(tunnels) < 1.7 * sparse.csgraph.minimum_spanning_tree(gaps).sum()


@pytest.mark.parametrize("passage", [1, 3])
def test_a_cave_that_needs_no_chamber_gets_the_tunnels_that_it_does_in_blocks(passage):
    cave = Cave(120, 90, fill=0.5)
    whole, in_blocks = (cave.then(Connect(passage=passage, blocks=each)).batch(range(50)) for each in (False, True))
    assert whole == in_blocks != cave.batch(range(50))


def test_solid_rock_gets_its_least_floor_and_no_more_than_a_little_beyond():
    for level in Cave(300, 200, fill=1).then(Cull(min_floor=40), Connect()).batch(range(9)):
        assert regions(level) == 1
        assert 40 <= level.floor.sum() < 120


def test_a_larger_or_endless_map_is_connected_in_blocks():
    for cave in (Cave(2049, 2048, fill=0.6), EndlessCave(fill=0.6)):
        plain, in_blocks = (cave.then(Connect(blocks=each)).window(9, 9, 600, 99, seed=7) for each in (False, True))
        assert plain == in_blocks


def test_a_long_map_that_is_made_whole_is_connected_once(monkeypatch):
    areas = []
    recipe = Maze(60_001, 41).then(Connect())
    step = recipe.plan.chain.last
    apply = step.apply
    monkeypatch.setattr(step, "apply", lambda *arguments: areas.append(arguments[1]) or apply(*arguments))
    recipe.generate(7, threads=2)
    assert areas == [(0, 0, 60_001, 41)]
