"""Distances and ways over the floor."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.analysis.arguments import Maps, Points
from fastgen.analysis.costs import NO_COSTS, Costs, costs_for, fault_in, for_kernels
from fastgen.core.checks import bad_type, bad_value, check_whole_map, fits_in_memory, one_of, whole
from fastgen.core.packing import Bits, pack, read_only, unpack
from fastgen.core.ragged import Ragged
from fastgen.core.seeds import Seed, as_seed, key_of
from fastgen.maps import Batch, Grid, as_maps

# In each metric, a diagonal step costs this many times a straight one. It is 0 where there are no such steps.
DIAGONALS = {"cardinal": 0.0, "octile": math.sqrt(2), "chebyshev": 1.0}
SEARCH_BYTES = 20  # for each cell, in `steps_from` and `cells_within`
COST_BYTES = 24  # more for each cell, in a search with costs


def distances(
    grid: Grid | Batch,
    source: Any,
    *,
    metric: str = "cardinal",
    cost: Any = None,
    dtype: Any = float,
    threads: int | None = None,
) -> NDArray[Any]:
    """The length of the shortest way to each cell, from the nearest source.

    Args:
        grid: A Map or a 2-D array in which 1 is wall; or a Batch or a 3-D array, for a result with a leading axis.
        source: Floor cells: an `(x, y)`, `(k, 2)` of them, or a bool mask; for a batch, `(N, 2)` or `(N, k, 2)` too.
        metric: "cardinal"; or "octile" or "chebyshev", where a diagonal step past two free cells costs √2 or 1.
        cost: What it costs to enter each cell: an array for one map or for each, or a dict by layer, in which the
            highest counts and other cells cost 1. A cost is above 0, and inf closes a cell. None is 1 everywhere.
        dtype: A float type, with inf where there is no way, or a signed int type, with -1.
        threads: For the maps of a batch. None is all cores.

    >>> distances([[0, 0, 0], [0, 1, 0]], (0, 1), dtype=int).tolist()
    [[1, 2, 3], [0, -1, 4]]
    >>> distances([[0, 0, 0]], (0, 0), cost=[[1, 5, 0.5]]).tolist()
    [[0.0, 5.0, 5.5]]
    """
    maps, costs = _with_costs(grid, cost)
    diagonal = _diagonal(metric)
    dtype = np.dtype(dtype)
    if dtype.kind not in ("f" if metric == "octile" else "fi"):
        kinds = "a float" if metric == "octile" else "a float or a signed int"
        raise bad_type("dtype", dtype, f"should be {kinds} type for {metric} steps")
    points, masks = _sources(maps, source)
    no_way = math.inf if dtype.kind == "f" else -1.0
    length_bytes = 12 if diagonal else 4
    check_searchable(maps, length_bytes + max(dtype.itemsize, 8) + COST_BYTES * bool(len(costs)), "searching")
    fits_in_memory(math.prod(maps.shape) * dtype.itemsize, "these distances")
    out: NDArray[Any] = np.empty(maps.shape, dtype)

    def search(some: slice) -> None:
        own = for_kernels(costs[some] if len(costs) > 1 else costs, diagonal)
        # The kernel writes int32 or float64. With costs, any other int type may need more than int32 can hold.
        is_int32 = (dtype == np.int32 and own.dtype == np.uint8) if len(costs) else dtype.kind == "i"
        native = np.int32 if is_int32 else np.float64
        found = out[some] if dtype == native else np.empty(out[some].shape, native)
        space = space_for(maps, diagonal, own)
        refused = kernels.paths.search.fields(
            found, maps.bits[some], own, points[some], masks[some], diagonal, no_way, space
        )
        if refused >= 0:
            raise _refusal(costs, maps, some.start + refused)
        if is_int32 and len(costs) and 255 * maps.width * maps.height >= 2**31 and found.min() < -1:
            raise bad_value("dtype", dtype, "cannot hold a distance of 2**31")  # It has wrapped round.
        if dtype != native:
            _copy_exactly(out[some], found)

    maps.in_slices(search, threads)
    return maps.as_given(out)


def shortest_path(
    grid: Grid | Batch, start: Any, goal: Any, *, metric: str = "cardinal", cost: Any = None, threads: int | None = None
) -> Any:
    """The `(n, 2)` cells of a shortest way, with both ends; empty if there is none. A batch gives a `Ragged` of them.

    Args:
        grid, metric, cost, threads: As for `distances`.
        start, goal: Each the `(x, y)` of a floor cell; for a batch, `(N, 2)`. Several for a map, `(k, 2)` or
            `(N, k, 2)` as from `sample_pairs`, give a `Ragged` of k ways for it. A single cell then serves all k.

    >>> shortest_path([[0, 0], [1, 0]], (0, 0), (1, 1)).tolist()
    [[0, 0], [1, 0], [1, 1]]
    >>> [len(way) for way in shortest_path([[0, 0], [1, 0]], (0, 0), [(1, 0), (1, 1)])]
    [2, 3]
    """
    maps, costs = _with_costs(grid, cost)
    diagonal = _diagonal(metric)
    ends = _paired(maps.floor_cells("start", start, several=True), maps.floor_cells("goal", goal, several=True))
    check_searchable(maps, 12 + COST_BYTES * bool(len(costs)), "searching")
    costs = for_kernels(costs, diagonal)
    has_several = ends.ndim == 3
    each = ends.shape[1] if has_several else 1
    owners = np.arange(len(ends)).repeat(each)
    ends = ends.reshape(-1, 4)

    def search(some: slice) -> Ragged:
        return ways_between(maps, ends[some], owners[some], diagonal, costs)

    ways = maps.gathered(search, threads, each)
    if not has_several:
        return ways if maps.is_batch else ways.values.copy()
    return Ragged.counted(ways, [each] * len(maps.bits)) if maps.is_batch else ways


def sample_pairs(
    grid: Grid | Batch, count: int = 1, *, seed: Seed, min_length: int = 0, threads: int | None = None
) -> Any:
    """`(starts, goals)`, each `(count, 2)`, drawn evenly among the pairs that reach each other. No cell comes up twice.

    Args:
        grid, threads: As for `distances`.
        count: The pairs for each map. Where there are too few, it raises and names the map.
        seed: A map's pairs depend only on this and on its own cells.
        min_length: The fewest cardinal steps from a start to its goal.

    >>> starts, goals = sample_pairs([[0, 0, 0, 0]], seed=7, min_length=3)
    >>> abs(starts - goals).tolist()
    [[3, 0]]
    """
    maps = Maps.of(grid)
    key = key_of(as_seed(seed))
    least = whole("min_length", min_length, 0, 2**31)
    count = whole("count", count, 0)
    check_searchable(maps, 18, "drawing pairs")
    cells = maps.width * maps.height
    room = min(count, cells)
    fits_in_memory(64 * len(maps.bits) * room, "these pairs")
    pairs = np.empty((len(maps.bits), room, 4), np.int64)
    found = np.full(len(maps.bits), count)

    def draw(some: slice) -> None:
        # No map has more regions than a checkerboard. Most of that room is never touched.
        lists = np.empty(cells, np.int64), np.empty((cells // 2 + 2, 3), np.int64)
        draw_pairs = kernels.paths.pairs.draw_pairs
        draw_pairs(pairs[some], found[some], maps.bits[some], maps.width, key, least, space_for(maps), *lists)

    maps.in_slices(draw, threads)
    if len(short := np.flatnonzero(found < count)):
        apart = f" and {least} steps apart" if least > 1 else ""
        raise ValueError(
            f"{maps.named(short[0])} gave {found[short[0]]:,} of {count:,} pairs: no other cells are joined{apart}"
        )
    return maps.as_given(pairs[..., :2].copy()), maps.as_given(pairs[..., 2:].copy())


class Steps(NamedTuple):
    lengths: NDArray[np.floating]
    reached: Bits  # These cells have a finite length.


def steps_from(sources: Bits, walls: Bits, width: int, costs: Costs, naming: Callable[[int], str]) -> Steps:
    """Cardinal `distances` in packed maps, on this thread. A source may be a wall.

    The lengths are float32 where that is sure to be exact, since writing them takes as long as finding them.
    `naming` gives the start of an error about the costs of a map.
    """
    maps = _opened_at(sources, walls, width)
    if len(costs) and (sources & walls).any():
        costs = np.where(unpack(sources & walls, width), math.inf, costs)  # A wall's cost may be anything.
    costs = for_kernels(costs, 0.0)
    is_short = not len(costs) and maps.width * maps.height <= 2**24
    out = np.empty(maps.shape, np.float32 if is_short else np.float64)
    reached = sources.copy()
    no_points = np.empty((len(walls), 0, 2), np.int64)
    space = space_for(maps, 0.0, costs)
    refused = kernels.paths.search.fields(out, maps.bits, costs, no_points, reached, 0.0, math.inf, space)
    if refused >= 0:
        raise ValueError(naming(refused) + fault_in(costs, maps, refused))
    return Steps(out, reached)


def cells_within(limit: int, sources: Bits, walls: Bits, width: int) -> Bits:
    """The cells that `steps_from` puts at `limit` or nearer. The search goes no further than that."""
    if limit < 0:
        return np.zeros_like(sources)
    maps = _opened_at(sources, walls, width)
    cells = sources.copy()
    kernels.paths.search.within(cells, maps.bits, width, min(limit, kernels.paths.queues.NO_LIMIT), space_for(maps))
    return cells


def ways_between(maps: Maps, ends: Points, owners: NDArray[np.int64], diagonal: float, costs: Costs) -> Ragged:
    """A way for each row of `ends`, which is a start and a goal in the map that `owners` names."""
    starts = np.zeros(len(ends) + 1, np.int64)
    space = space_for(maps, diagonal, costs)
    cells = kernels.paths.search.ways(starts, maps.bits, costs, maps.width, ends, owners, diagonal, space)
    if len(costs) and starts.min() < 0:
        raise _refusal(costs, maps, owners[starts.argmin()])
    return Ragged(cells, starts)


def check_searchable(maps: Maps, bytes_each: int, job: str) -> None:
    """Refuse a map that is too large to search.

    A search numbers its cells in 32 bits. It rounds each row up to whole words and adds a word at each end, which makes
    up to 191 more cells. It also adds a row above and below.
    """
    if (cells := (maps.width + 191) * (maps.height + 2)) > 2**20:
        check_whole_map(maps.width, maps.height, bytes_each, job)
        if cells > 2**32:
            limit = "about 4 billion cells, and counts a narrow map as about 200 wide"
            raise ValueError(f"{job} takes at most {limit}; this map is {maps.width}x{maps.height}")


def space_for(maps: Maps, diagonal: float = 0.0, costs: Costs = NO_COSTS) -> tuple[Any, ...]:
    """What the kernels search these maps in. `costs` come from `for_kernels`."""
    lengths = np.uint32 if costs.dtype == np.uint8 else np.float64
    has_costs = bool(len(costs))
    space = kernels.paths.space.new_space(
        maps.width, maps.height, lengths, costs.dtype, has_costs, bool(diagonal or has_costs)
    )
    return tuple(space)


def _with_costs(grid: Grid | Batch, cost: Any) -> tuple[Maps, Costs]:
    grid = as_maps(grid)
    return Maps.of(grid), NO_COSTS if cost is None else costs_for(grid, cost)


def _refusal(costs: Costs, maps: Maps, index: int) -> ValueError:
    return ValueError(f"in {maps.named(index)}, {fault_in(costs, maps, index)}")


def _copy_exactly(out: NDArray[Any], found: NDArray[Any]) -> None:
    """Refuse distances that are too large for the type of `out`, or fractions if it is an int type."""
    is_int = out.dtype.kind == "i"
    most = found.max(initial=0, where=found < math.inf)
    if most > (np.iinfo(out.dtype).max if is_int else np.finfo(out.dtype).max):
        raise bad_value("dtype", out.dtype, f"cannot hold a distance of {most:.15g}")
    out[...] = found
    if is_int and found.dtype.kind == "f" and len(fractions := found[out != found]):
        raise bad_value("dtype", out.dtype, f"cannot hold a distance of {fractions[0]}")


def _opened_at(sources: Bits, walls: Bits, width: int) -> Maps:
    maps = Maps(read_only(np.bitwise_and(walls, ~sources, order="C")), width, is_batch=True)
    check_searchable(maps, SEARCH_BYTES, "searching")
    return maps


def _diagonal(metric: str) -> float:
    one_of("metric", metric, DIAGONALS)
    return DIAGONALS[metric]


def _paired(starts: Points, goals: Points) -> Points:
    """Each start beside its goal: `(maps, 4)`, or `(maps, k, 4)` if either has several cells for a map."""
    if starts.ndim < goals.ndim:
        starts = np.broadcast_to(starts[:, None], goals.shape)
    elif goals.ndim < starts.ndim:
        goals = np.broadcast_to(goals[:, None], starts.shape)
    elif starts.shape != goals.shape:
        raise ValueError(
            f"start has {starts.shape[1]} cells for a map and goal has {goals.shape[1]}: "
            "should have as many, or one of them should be a single (x, y)"
        )
    return np.ascontiguousarray(np.concatenate([starts, goals], axis=-1))


def _sources(maps: Maps, source: Any) -> tuple[Points, Bits]:
    """Points and masks for each map, of which one is empty."""
    if not (isinstance(source, np.ndarray) and source.dtype == np.bool_):
        points = maps.floor_cells("source", source, several=True, other_form="a mask")
        return points if points.ndim == 3 else points[:, None], np.empty((0, 0, 0), np.uint64)
    grid_shape = maps.shape if maps.is_batch else maps.shape[1:]
    if source.shape not in (maps.shape[1:], grid_shape):
        raise ValueError(f"source has shape {source.shape}: a mask should have the grid's, {grid_shape}")
    masks = np.array(np.broadcast_to(pack(source), maps.bits.shape), order="C")
    if len(walled := np.flatnonzero((masks & maps.bits).any(axis=(1, 2)))):
        raise ValueError(
            f"source holds a wall of {maps.named(walled[0])}: should hold only floor, as in mask & level.floor"
        )
    return np.empty((len(masks), 0, 2), np.int64), masks
