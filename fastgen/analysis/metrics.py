"""What a map is like: its start and exit, and figures to filter or split a data set by."""

from typing import Any

import numpy as np

from fastgen.analysis.arguments import Maps
from fastgen.analysis.ends import NOWHERE, find_ends, measures_of
from fastgen.analysis.paths import shortest_path
from fastgen.analysis.set_pieces import set_pieces
from fastgen.core.geometry import Point
from fastgen.maps import Batch, Grid, Map, as_maps, patch_of, provenance_of, wrap


def endpoints(grid: Grid | Batch, *, start: Any = None, threads: int | None = None) -> tuple[Any, Any]:
    """A map's start and exit: two Points, or for a batch two `(N, 2)` arrays.

    They are its places named "start" and "exit". If it has just one of these, the other is as far from it as any cell.
    If it has neither, they are two far ends of its largest region, and the start is usually low on the map.
    An end that fastgen chooses is on no other place and in no set piece, if any other cell can be reached.

    Args:
        grid: One grid, or a Batch or a 3-D array.
        start: The `(x, y)` of a floor cell; for a batch, `(N, 2)`. The exit is then chosen, far from it.
        threads: For the maps of a batch. None is all cores.

    >>> endpoints([[0, 0, 0], [1, 1, 0]])
    (Point(x=2, y=1), Point(x=0, y=0))
    """
    grid = as_maps(grid)
    maps = Maps.of(grid)
    patch = patch_of(grid)
    given = None if start is None else maps.floor_cells("start", start).reshape(-1, 2)
    starts, exits = find_ends(patch, set_pieces(patch, provenance_of(grid)), threads, given)
    if NOWHERE in starts:
        raise ValueError(f"{maps.named(int(starts[:, 0].argmin()))} has no floor, so it has no start or exit")
    return (starts, exits) if maps.is_batch else (Point(*starts[0].tolist()), Point(*exits[0].tolist()))


def metrics(grid: Grid | Batch, *, threads: int | None = None) -> dict[str, Any]:
    """Figures by name: floor_share, regions, largest_share, path_length, dead_ends and digest.

    Args:
        grid: One grid, which gives numbers, or a Batch or a 3-D array, which gives arrays.
        threads: None is all cores.

    >>> metrics([[0, 0, 0], [1, 1, 0]])["path_length"]
    3
    """
    grid = as_maps(grid)
    maps = Maps.of(grid)
    patch = patch_of(grid)
    found = measures_of(patch, set_pieces(patch, provenance_of(grid)), threads)
    length = found.steps_between
    if (is_unknown := length < 0).any():
        starts, exits = (each[is_unknown] for each in found.ends)
        paths = shortest_path(wrap(maps.bits[is_unknown], maps.width), starts, exits, threads=threads)
        length[is_unknown] = np.diff(paths.starts) - 1
    figures = {
        "floor_share": found.floor_cells / (maps.width * maps.height),
        "regions": found.regions,
        "largest_share": found.largest_region / np.maximum(found.floor_cells, 1),
        "path_length": length,
        "dead_ends": found.dead_ends,
        "digest": found.digest.view(np.uint64),
    }
    return figures if maps.is_batch else {name: each.item() for name, each in figures.items()}


def has_floor(level: Map) -> bool:
    return int(np.bitwise_count(level.bits).sum()) < level.width * level.height
