"""The `cost` argument of a search: what it costs to enter each cell."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.core.checks import bad_type, bad_value, fits_in_memory, suggestion
from fastgen.core.packing import read_only, unpack
from fastgen.maps import Batch, Map

# They are `[map, y, x]`, with one array for all maps, or one for each, or none if every cell costs 1.
Costs = NDArray[Any]
NO_COSTS = read_only(np.empty((0, 0, 0), np.uint8))


def costs_for(grid: Map | Batch, cost: Any) -> Costs:
    """What a caller gave as `cost`, as `Costs`."""
    if isinstance(cost, Mapping):
        cost = _by_layer(grid, cost)
    costs = np.asarray(cost)
    if costs.dtype.kind not in "biuf":
        raise bad_type("cost", cost, 'should be an array of numbers, or a dict by layer, such as {"mud": 3}')
    one_map = grid.height, grid.width
    if costs.shape not in ((), one_map, grid.shape):
        shapes = " or ".join(map(str, dict.fromkeys([one_map, grid.shape])))
        raise ValueError(f"cost has shape {costs.shape}: should have the grid's, {shapes}")
    return costs if costs.ndim == 3 else np.broadcast_to(costs, (1, *one_map))


def for_kernels(costs: Costs, diagonal: float) -> Costs:
    """The costs as bytes if the search can count in uint32, which is much faster, and otherwise as float64."""
    is_whole = not diagonal and 255 * math.prod(costs.shape[1:]) < 2**32
    if is_whole and costs.dtype != np.uint8:
        is_whole = _fit_bytes(costs[:, costs.shape[1] // 2]) and _fit_bytes(costs)  # One row rules out most.
    return read_only(np.ascontiguousarray(costs, np.uint8 if is_whole else np.float64))


def _fit_bytes(costs: Costs) -> bool:
    with np.errstate(invalid="ignore"):
        return np.array_equal(costs.astype(np.uint8), costs)


def fault_in(costs: Costs, maps: Maps, index: int, corner: tuple[int, int] = (0, 0)) -> str:
    """Why the search refused the costs of this map, whose first cell lies at `corner` in the world."""
    space = kernels.paths.space
    own = costs[index % len(costs)].astype(float)
    is_open = ~unpack(maps.bits[index], maps.width) & (own != math.inf)
    if len(wrong := np.argwhere(is_open & ~((own >= space.LEAST_COST) & (own <= space.MOST_COST)))):
        y, x = wrong[0]
        allowed = "from 2**-500 to 2**500" if own[y, x] > 0 else "above 0"
        place = f"({corner[0] + int(x)}, {corner[1] + int(y)})"
        return f"cost is {own[y, x]:g} at {place}: should be {allowed} on all floor, or inf to close a cell"
    return (
        f"cost runs from {own[is_open].min():g} to {own[is_open].max():g}: the highest should be at most "
        f"{space.MAX_SPREAD:,} times the lowest, or inf to close a cell"
    )


def _by_layer(grid: Map | Batch, by_name: Mapping[str, Any]) -> Costs:
    for name, cost in by_name.items():
        if name not in grid.layers:
            cure = suggestion(str(name), grid.layers) if grid.layers else "the grid has none"
            raise bad_value("cost", by_name, f"{name!r} is not a layer: {cure}")
        if not isinstance(cost, Real) or not float(cost) > 0:
            raise bad_value("cost", by_name, f"{name!r} should cost a number above 0, or inf to close its cells")
    fits_in_memory(8 * math.prod(grid.shape), "these costs")
    costs = np.ones(grid.shape)
    for name in sorted(by_name, key=by_name.__getitem__):  # The highest is written last, so it counts.
        np.putmask(costs, grid.layers[name], float(by_name[name]))
    return costs
