"""Searches with costs, against scipy's Dijkstra."""

import math

import numba
import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

import fastgen
from fastgen.kernels.bitwise import has_cell
from fastgen.kernels.paths.cheapest import Prices, cheapest
from fastgen.kernels.paths.search import trace
from fastgen.kernels.paths.space import NO_GOAL, add_goal, add_source, costed_space, forget, new_space, set_cost
from fastgen.kernels.paths.strips import cell_at, place_of

DIAGONALS = {"cardinal": 0, "octile": math.sqrt(2), "chebyshev": 1}
KINDS_OF_COST = [
    lambda rng, shape: rng.integers(1, 10, shape),
    lambda rng, shape: rng.integers(1, 256, shape, np.uint8),
    lambda rng, shape: rng.choice([1, 300, 100_000], shape),
    lambda rng, shape: rng.uniform(0.3, 4, shape),
    lambda rng, shape: rng.choice([0.1, 0.2, 0.3, 7, math.inf], shape),
    lambda rng, shape: (10 ** rng.uniform(-9, -5, shape)).astype(np.float32),
]


def by_scipy(walls, costs, sources, metric="cardinal"):
    is_open = ~walls & np.isfinite(costs)
    is_open[sources[:, 1], sources[:, 0]] = True
    framed = np.pad(is_open, 1)
    y, x = np.nonzero(is_open)
    edges = []
    for dx, dy in fastgen.directions.EIGHT if DIAGONALS[metric] else fastgen.directions.CARDINAL:
        may = framed[y + 1 + dy, x + 1 + dx] & framed[y + 1, x + 1 + dx] & framed[y + 1 + dy, x + 1]
        cell = y[may] * walls.shape[1] + x[may]
        near = cell + dy * walls.shape[1] + dx
        edges.append((costs.flat[near].astype(float) * (DIAGONALS[metric] if dx and dy else 1), cell, near))
    weights, cells, nears = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_array((weights, (cells.astype(np.int32), nears.astype(np.int32))), (walls.size, walls.size))
    return csgraph.dijkstra(graph, indices=sources @ [1, walls.shape[1]], min_only=True).reshape(walls.shape)


@pytest.mark.parametrize("metric", DIAGONALS)
def test_a_thousand_maps_match_scipy_to_the_last_bit(metric):
    rng = np.random.default_rng(7)
    for number in range(1000):
        shape = rng.integers(1, 16), rng.integers(1, 140 if number % 5 == 0 else 20)
        walls = rng.random(shape) < rng.uniform(0, 0.4)
        walls[0, 0] = False
        costs = KINDS_OF_COST[number % len(KINDS_OF_COST)](rng, shape)
        start, goal, other = rng.choice(np.argwhere(~walls)[:, ::-1], 3)
        sources = np.array([start, other] if number % 7 == 0 else [start])
        expected = by_scipy(walls, costs, sources, metric)
        assert np.array_equal(fastgen.distances(walls, sources, metric=metric, cost=costs), expected)
        if len(sources) > 1:
            continue
        way = fastgen.shortest_path(walls, start, goal, metric=metric, cost=costs)
        if math.isinf(expected[goal[1], goal[0]]):
            assert not len(way)
            continue
        steps = abs(np.diff(way, axis=0))
        assert np.array_equal(way[[0, -1]], [start, goal])
        assert (steps.max(axis=1) == 1).all()
        assert not (walls[way[1:, 1], way[:-1, 0]] | walls[way[:-1, 1], way[1:, 0]]).any()
        paid = costs[way[1:, 1], way[1:, 0]] * np.where(steps.all(axis=1), DIAGONALS[metric], 1.0)
        assert paid.sum() == pytest.approx(expected[goal[1], goal[0]], rel=1e-12)


@pytest.mark.parametrize("kind", KINDS_OF_COST)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_takes_costs_for_all_maps_or_for_each(kind, threads):
    batch = fastgen.Cave(70, 30, connect=True).batch(range(7))
    starts, goals = (each[:, 0] for each in fastgen.sample_pairs(batch, seed=7))
    costs = kind(np.random.default_rng(7), batch.shape)
    for given in (costs, costs[0]):
        found = fastgen.distances(batch, starts, cost=given, threads=threads)
        ways = fastgen.shortest_path(batch, starts, goals, cost=given, threads=threads)
        for index, own in enumerate(np.broadcast_to(given, batch.shape)):
            assert np.array_equal(found[index], by_scipy(batch.walls[index], own, starts[[index]]))
            assert np.array_equal(
                ways[index], fastgen.shortest_path(batch[index], starts[index], goals[index], cost=own)
            )


@pytest.mark.parametrize("kind", KINDS_OF_COST)
@pytest.mark.parametrize("shape", [(64, 64), (40, 200), (530, 520)])
def test_cheap_lanes_between_dear_cells_overtake_ways_that_were_found_earlier(kind, shape):
    rng = np.random.default_rng(7)
    walls, costs = rng.random(shape) < 0.15, kind(rng, shape)
    costs[3::7, 1:] = costs[:, 5::11] = costs.min()
    sources = rng.choice(np.argwhere(~walls)[:, ::-1], 2)
    expected = by_scipy(walls, costs, sources)
    costs[walls] = 0
    assert np.array_equal(fastgen.distances(walls, sources, cost=costs), expected)


def test_the_highest_layer_counts_and_other_cells_cost_one():
    rows = {"mud": [0, 1, 1, 0, 0, 0], "road": [0, 0, 1, 1, 0, 0], "deep": [0, 0, 0, 0, 0, 1]}
    level = fastgen.Map([[0] * 6], layers={name: np.array([row], bool) for name, row in rows.items()})
    cost = {"deep": math.inf, "mud": 3, "road": 0.5}
    assert fastgen.distances(level, (0, 0), cost=cost).tolist() == [[0, 3, 6, 6.5, 7.5, math.inf]]
    assert fastgen.distances(fastgen.Batch([level] * 2), (5, 0), cost=cost)[1].tolist() == [[8.5, 7.5, 4.5, 1.5, 1, 0]]


@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.int64])
@pytest.mark.parametrize("cost", [7, 300])
def test_whole_costs_go_into_int_types_and_those_of_walls_are_ignored(dtype, cost):
    found = fastgen.distances([[0, 0, 1, 0]], (0, 0), cost=[[1, cost, 0, 1]], dtype=dtype)
    assert (found.dtype, found.tolist()) == (dtype, [[0, cost, -1, -1]])


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ([[1, 0, 1]], r"cost is 0 at \(1, 0\): should be above 0"),
        ([[1, 1, -255]], r"cost is -255 at \(2, 0\)"),
        ([[math.nan, 1, 1]], r"cost is nan at \(0, 0\)"),
        (-math.inf, "cost is -inf"),
        (1e308, r"should be from 2\*\*-500 to 2\*\*500"),
        ([[1, math.inf, 1e6]], r"cost runs from 1 to 1e\+06: the highest should be at most 100,000 times"),
        ([1, 1, 1], r"cost has shape \(3,\): should have the grid's, \(1, 3\)"),
        ("mud", "should be an array of numbers"),
        ({"mod": 2}, "'mod' is not a layer: .*'mud'"),
        ({"mud": 0}, "'mud' should cost a number above 0"),
    ],
)
def test_bad_costs_are_refused(cost, message):
    level = fastgen.Map([[0, 0, 0]], layers={"mud": np.ones((1, 3), bool)})
    with pytest.raises((ValueError, TypeError), match=message):
        fastgen.distances(level, (0, 0), cost=cost)
    with pytest.raises((ValueError, TypeError), match=message):
        fastgen.shortest_path(level, (0, 0), (1, 0), cost=cost, metric="octile")


def test_an_error_names_the_map_and_a_type_that_is_too_small():
    walls, costs = np.zeros((9, 1, 3), bool), np.ones((9, 1, 3))
    costs[7, 0, 1] = 0
    with pytest.raises(ValueError, match="in map 7, cost is 0"):
        fastgen.distances(walls, (0, 0), cost=costs, threads=3)
    with pytest.raises(ValueError, match="in map 7, cost is 0"):
        fastgen.shortest_path(walls, (0, 0), (2, 0), cost=costs, threads=3)
    for cost, dtype, length in [(1.5, int, "1.5"), (100, np.int8, "200"), (2**30, np.int32, "2147483648")]:
        with pytest.raises(ValueError, match=f"cannot hold a distance of {length}$"):
            fastgen.distances(walls, (0, 0), cost=cost, dtype=dtype)


def test_a_kernel_can_search_one_space_again_and_again_for_the_cheapest_goal():
    @numba.njit
    def ways_to_goals(costs, goals, sources, limit):
        height, width = costs.shape
        space = costed_space(width, height)
        for (y, x), cost in np.ndenumerate(costs):
            set_cost(space, cell_at(x, y, height), cost)
            if goals[y, x]:
                add_goal(space, cell_at(x, y, height))
        found = np.full(len(sources), math.inf)
        for index, (x, y) in enumerate(sources):
            source = cell_at(x, y, height)
            goal = cheapest(space, add_source(space, 0, source), Prices(math.sqrt(2), 1.0, 5.0), limit)
            if goal != NO_GOAL and place_of(trace(space, goal, source, math.sqrt(2))[-1], height) == (x, y):
                found[index] = space.lengths[goal]
            forget(space, source)
        return found

    rng = np.random.default_rng(7)
    costs, goals = rng.uniform(1, 5, (20, 150)), rng.random((20, 150)) < 0.01
    sources = rng.integers(0, (150, 20), (40, 2))
    nearest = np.array([by_scipy(np.zeros_like(goals), costs, each[None], "octile")[goals].min() for each in sources])
    assert 5 < (nearest <= 12).sum() < 35
    assert np.array_equal(ways_to_goals(costs, goals, sources, 12.0), np.where(nearest <= 12, nearest, math.inf))


@pytest.mark.parametrize(("limit", "has_goal"), [(math.inf, True), (900.0, False)])
def test_a_search_that_ends_early_leaves_a_true_length_in_every_cell_that_it_has_seen(limit, has_goal):
    @numba.njit
    def seen_lengths(costs, limit, has_goal):
        height, width = costs.shape
        space = new_space(width, height, np.uint32, np.uint8, True, True)
        for y, x in np.ndindex(costs.shape):
            set_cost(space, cell_at(x, y, height), costs[y, x])
        if has_goal:
            add_goal(space, cell_at(70, 25, height))
        cheapest(space, add_source(space, 0, cell_at(60, 20, height)), Prices(0.0, 1.0, 255.0), limit)
        lengths = np.full(costs.shape, -1)
        for y, x in np.ndindex(costs.shape):
            if not has_cell(space.unseen, cell_at(x, y, height)):
                lengths[y, x] = space.lengths[cell_at(x, y, height)]
        return lengths

    costs = np.random.default_rng(7).integers(1, 256, (40, 130), np.uint8)
    expected = by_scipy(np.zeros(costs.shape, bool), costs, np.array([[60, 20]]))
    lengths = seen_lengths(costs, limit, has_goal)
    is_seen = lengths >= 0
    assert not is_seen.all()
    assert expected[is_seen].max() > (expected[25, 70] if has_goal else limit)  # Some cells were still waiting.
    assert np.array_equal(lengths[is_seen], expected[is_seen])
