"""What a map is like: its start and exit, and figures to filter or split a data set by."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.analysis.paths import check_searchable, space_for
from fastgen.core.geometry import Point
from fastgen.core.maps import Batch, Grid, Map


def endpoints(grid: Grid | Batch, *, start: Any = None, threads: int | None = None) -> tuple[Any, Any]:
    """A start and an exit that is as far from it as any cell: two Points, or for a batch two `(N, 2)` arrays.

    Args:
        grid: One grid, or a Batch or a 3-D array.
        start: The `(x, y)` of a floor cell; for a batch, `(N, 2)`. Without it, a far end of the largest region,
            which is usually low on the map.
        threads: For the maps of a batch. None is all cores.

    >>> endpoints([[0, 0, 0], [1, 1, 0]])
    (Point(x=2, y=1), Point(x=0, y=0))
    """
    maps = Maps.of(grid)
    if start is None:
        table = _measured(maps, threads)
        if len(solid := np.flatnonzero(table[:, 0] == 0)):
            raise ValueError(f"{maps.named(solid[0])} has no floor, so it has no start or exit")
        starts, exits = table[:, 3:5].copy(), table[:, 5:7].copy()
    else:
        check_searchable(maps, 6, "measuring")
        exits = np.empty_like(starts := maps.floor_cells("start", start).reshape(-1, 2))
        far_ends = kernels.paths.measures.far_ends
        maps.in_slices(
            lambda some: far_ends(exits[some], maps.bits[some], maps.width, starts[some], space_for(maps)), threads
        )
    return (starts, exits) if maps.is_batch else (Point(*starts[0].tolist()), Point(*exits[0].tolist()))


def metrics(grid: Grid | Batch, *, threads: int | None = None) -> dict[str, Any]:
    """Figures by name: floor_share, regions, largest_share, path_length, dead_ends and digest.

    Args:
        grid: One grid, which gives numbers, or a Batch or a 3-D array, which gives arrays.
        threads: None is all cores.

    >>> metrics([[0, 0, 0], [1, 1, 0]])["path_length"]
    3
    """
    maps = Maps.of(grid)
    floor, regions, largest, *_, length, dead_ends, digest = _measured(maps, threads).T.copy()
    figures = {
        "floor_share": floor / (maps.width * maps.height),
        "regions": regions,
        "largest_share": largest / np.maximum(floor, 1),
        "path_length": length,
        "dead_ends": dead_ends,
        "digest": digest.view(np.uint64),
    }
    return figures if maps.is_batch else {name: each.item() for name, each in figures.items()}


def has_floor(level: Map) -> bool:
    return int(np.bitwise_count(level.bits).sum()) < level.width * level.height


def _measured(maps: Maps, threads: int | None) -> NDArray[np.int64]:
    check_searchable(maps, 6, "measuring")
    table, measure = np.zeros((len(maps.bits), 10), np.int64), kernels.paths.measures.measure
    maps.in_slices(lambda some: measure(table[some], maps.bits[some], maps.width, space_for(maps)), threads)
    return table
