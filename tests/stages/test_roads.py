"""Roads are checked against scipy's Dijkstra, on a graph that is built here."""

import gc
import math
import weakref

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from fastgen import Cave, EndlessTerrain, Sketch, Terrain
from fastgen.fields import Clouds, Floor, Marked, Wall, X, Y
from fastgen.formats.pictures import layer_colours
from fastgen.stages import Paint, Pick, Roads, Scatter, roads

COSTS = [1, 1 + 6 * Clouds(9), 0.01 + 90 * (Clouds(4) < 0.5), 1 + math.inf * (Clouds(6, salt=1) < 0.2)]
LAND = Terrain(139, 50, walls=Clouds(14) < 0.35)


def costs_of(level, cost, seed):
    numbers = cost if cost == 1 else cost.sample(0, 0, level.width, level.height, seed=seed)
    return np.where(level.floor, numbers, math.inf)


def lengths_from(cells, costs, allowed=True):
    """`[source, y, x]`, by steps in eight directions that enter only `allowed` cells and cut no closed corner."""
    padded = np.pad(costs, 1, constant_values=math.inf)
    y, x = np.nonzero(np.isfinite(costs) & allowed)
    tails, heads, weights = [], [], []
    for dx, dy in np.ndindex(3, 3):
        weight = padded[y + dy, x + dx] * math.hypot(dx - 1, dy - 1) if (dx, dy) != (1, 1) else math.inf
        is_step = np.isfinite(weight + padded[y + dy, x + 1] + padded[y + 1, x + dx])
        tails.append((y * costs.shape[1] + x)[is_step])
        heads.append(tails[-1] + (dy - 1) * costs.shape[1] + dx - 1)
        weights.append(np.broadcast_to(weight, y.shape)[is_step])
    steps = np.concatenate(weights), (np.concatenate(tails), np.concatenate(heads))
    graph = sparse.csr_matrix(steps, (costs.size, costs.size))
    found = csgraph.dijkstra(graph, indices=cells[:, 1] * costs.shape[1] + cells[:, 0])
    return np.where(allowed, found.reshape(-1, *costs.shape), math.inf)


def between(towns, costs, allowed=True):
    return lengths_from(towns, costs, allowed)[:, towns[:, 1], towns[:, 0]]


def tree_of(table):
    """The costs of the links of the cheapest tree, each in its cheaper direction."""
    table = np.minimum(table, table.T)
    return np.sort(csgraph.minimum_spanning_tree(np.where(np.isfinite(table), table, 0)).data)


def groups_of(linked):
    labels = csgraph.connected_components(linked)[1]
    return labels[:, None] == labels


def joined_by(road, towns):
    labels = ndimage.label(road)[0][towns[:, 1], towns[:, 0]]
    return (labels[:, None] == labels) & (labels > 0) | np.eye(len(towns), dtype=bool)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("spacing", [6, 25])
def test_the_roads_hold_a_cheapest_tree_of_cheapest_ways(cost, spacing):
    for seed, level in enumerate(LAND.then(Scatter("town", spacing=spacing), Roads("town", cost=cost)).batch(range(3))):
        towns, road, costs = level.places["town"], level.layers["road"], costs_of(level, cost, seed)
        best = between(towns, costs)
        assert tree_of(between(towns, costs, road)) == pytest.approx(tree_of(best), rel=1e-9)
        assert (joined_by(road, towns) == np.isfinite(best)).all()
        assert np.isfinite(costs[road]).all()


@pytest.mark.parametrize("cost", COSTS)
def test_a_large_map_that_is_searched_in_squares_has_cheapest_ways_too(cost):
    towns = Scatter("town", spacing=30, where=abs(X - 270) < 90)
    ways = Roads("town", cost=cost), Roads("town", to=Marked("well"), cost=cost, name="path")
    land = Terrain(400, 290, walls=Clouds(30) < 0.2).then(Scatter("well", spacing=50), towns, *ways)
    level = land.generate(seed=4)
    towns, wells, costs = level.places["town"], level.places["well"], costs_of(level, cost, 4)
    wells = wells[np.isfinite(costs[wells[:, 1], wells[:, 0]])]
    best, by_road, by_path = (lengths_from(towns, costs, each) for each in (True, *level.layers.values()))
    assert tree_of(by_road[:, *towns.T[::-1]]) == pytest.approx(tree_of(best[:, *towns.T[::-1]]), rel=1e-9)
    assert by_path[:, *wells.T[::-1]].min(axis=1) == pytest.approx(best[:, *wells.T[::-1]].min(axis=1), rel=1e-9)


def test_a_way_has_no_more_cells_than_its_steps_and_their_corners():
    ends = Pick("town", where=(X < 1) & (Y < 1)), Pick("town", where=(X > 98) & (Y > 38))
    level = Terrain(100, 40, walls=X < 0).then(*ends, Roads("town")).generate(seed=1)
    assert level.layers["road"].sum() == 100 + 39


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("to", [Wall & (X > 127), X < 3, Clouds(9, salt=2) < 0.02])
def test_a_way_leads_from_each_place_to_the_nearest_cell_of_the_mask(cost, to):
    recipe = LAND.then(Paint("sea", to), Scatter("spring", spacing=15), Roads("spring", to=to, cost=cost, name="river"))
    for seed, level in enumerate(recipe.batch(range(2))):
        springs, sea, river = level.places["spring"], level.layers["sea"], level.layers["river"]
        costs = costs_of(level, cost, seed)
        mouths = (sea | ndimage.binary_dilation(sea & level.walls)) & np.isfinite(costs)
        best, found = (
            lengths_from(springs, costs, allowed)[:, mouths].min(axis=1, initial=math.inf) for allowed in (True, river)
        )
        assert found == pytest.approx(best, rel=1e-9)
        labels, count = ndimage.label(river)
        assert set(labels[mouths & river]) == set(range(1, count + 1))


@pytest.mark.parametrize("cost", COSTS)
def test_a_reach_joins_the_places_that_are_so_near(cost):
    recipe = LAND.then(Scatter("town", spacing=12), Roads("town", cost=cost, reach=16))
    for seed, level in enumerate(recipe.batch(range(3))):
        towns, road, costs = level.places["town"], level.layers["road"], costs_of(level, cost, seed)
        best = between(towns, costs)
        is_near = (np.linalg.norm(towns[:, None] - towns, axis=2) <= 16) & np.isfinite(best)
        is_cheapest = np.isclose(between(towns, costs, road), best, rtol=1e-9)
        assert (groups_of(is_near & is_cheapest) == groups_of(is_near)).all()
        assert joined_by(road, towns)[is_near].all()


def test_places_beyond_the_reach_get_no_way():
    land = Terrain(60, 9, walls=X > 50).then(Scatter("town", spacing=20, where=X < 30))
    assert (
        not land.then(Roads("town", reach=19), Roads("town", to=Wall, reach=19)).generate(seed=1).layers["road"].any()
    )


@pytest.mark.parametrize("cost", COSTS[:2])
def test_the_blocks_of_a_reach_leave_no_gap(cost):
    land = Terrain(700, 600, walls=X < 0).then(Scatter("town", spacing=14), Roads("town", cost=cost, reach=40))
    level = land.generate(seed=3)
    assert joined_by(level.layers["road"], level.places["town"]).all()


@pytest.mark.parametrize("to", [None, Wall])
@pytest.mark.parametrize("corner", [0, -300, 2**40 + 77])
def test_windows_agree_with_a_reach(to, corner):
    world = EndlessTerrain(walls=Clouds(60) < 0.25).then(
        Scatter("town", spacing=20), Roads("town", to=to, cost=COSTS[1], reach=45)
    )
    whole = world.window(corner, corner, 600, 400, seed=5).layers["road"]
    for x, y, width, height in (0, 0, 70, 50), (150, 170, 200, 133), (530, 301, 70, 99):
        part = world.window(corner + x, corner + y, width, height, seed=5).layers["road"]
        assert part.any()
        assert (part == whole[y : y + height, x : x + width]).all()


def test_roads_add_to_their_layer_and_change_no_cell():
    cave = Cave(80, 45).then(Paint("road", Floor & (X < 9)), Scatter("town", spacing=12))
    before, after = cave.generate(seed=2), cave.then(Roads("town", cost=1 + Marked("road"))).generate(seed=2)
    assert (before.walls == after.walls).all()
    assert (before.layers["road"] <= after.layers["road"]).all()
    assert before.layers["road"].sum() < after.layers["road"].sum()


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        (X - 1, r"Roads, seed 1: cost is -1 at \(0, 0\): should be above 0 on all floor"),
        (X, r"cost is 0 at \(0, 0\): should be above 0"),
        (1 + 1e6 * X, "the highest should be at most 100,000 times the lowest"),
        (0, "should be above 0"),
        (-2, "should be above 0"),
        (math.nan, "cost=nan"),
    ],
)
def test_bad_costs_are_refused(cost, message):
    with pytest.raises(ValueError, match=message):
        Sketch(".....").then(Pick("town", count=2), Roads("town", cost=cost)).generate(seed=1)


def test_a_bad_cost_is_named_by_its_place_in_the_world():
    world = EndlessTerrain(walls=X < 0).then(Scatter("town", spacing=9), Roads("town", cost=abs(X - 5000), reach=20))
    with pytest.raises(ValueError, match=r"cost is 0 at \(5000, "):
        world.window(4990, 0, 20, 20, seed=1)


def test_an_unknown_name_and_an_endless_world_without_a_reach_are_refused():
    with pytest.raises(ValueError, match="no places and no layer called 'twon'"):
        LAND.then(Scatter("town", spacing=9), Roads("twon"))
    with pytest.raises(ValueError, match="give it a reach"):
        EndlessTerrain(walls=X < 0).then(Scatter("town", spacing=9), Roads("town"))


def test_a_river_stays_blue_beside_other_water_and_a_bridge_is_brown():
    colours = layer_colours(["sea", "water", "river", "road", "bridge"])
    assert sorted(colours["river"]) == list(colours["river"])
    assert sorted(colours["bridge"], reverse=True) == list(colours["bridge"])


@pytest.mark.parametrize("spacing", [40, 500])
def test_a_long_search_can_be_stopped_and_keeps_no_memory(monkeypatch, spacing):
    def interrupt():
        raise KeyboardInterrupt

    def space_for(*arguments, usual=roads.space_for):
        space = usual(*arguments)
        seen.extend(weakref.ref(part) for part in space[1:])
        return space

    seen = []
    monkeypatch.setattr(roads, "space_for", space_for)
    monkeypatch.setattr("fastgen.core.threads.stop_if_failed", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Sketch(np.zeros((1100, 1100), bool)).then(Scatter("town", spacing=spacing), Roads("town")).generate(7)
    gc.collect()
    assert seen
    assert all(part() is None for part in seen)
