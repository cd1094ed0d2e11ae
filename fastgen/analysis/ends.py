"""Each map's start and exit: its places of those names, or else far cells that nothing else has a claim on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.analysis.paths import check_searchable, space_for
from fastgen.core.packing import Bits, read_only, walls_at
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import EXIT, START, Rows, no_rows, on_floor
from fastgen.maps.patch import Patch

NOWHERE = -1  # Both coordinates of an end that a map lacks are this.

Choice = NDArray[np.bool_]  # It says of each map whether it is meant.


class Ends(NamedTuple):
    starts: Rows
    exits: Rows


class Measures(NamedTuple):
    """Figures for each map, which go by its walls alone."""

    floor_cells: NDArray[np.int64]
    regions: NDArray[np.int64]
    largest_region: NDArray[np.int64]
    far_ends: Ends  # These lie in the largest region.
    steps_between: NDArray[np.int64]
    dead_ends: NDArray[np.int64]
    digest: NDArray[np.uint64]


def measures_of(maps: Maps, threads: int | None) -> Measures:
    check_searchable(maps, 6, "measuring")
    table = np.zeros((len(maps.bits), 10), np.int64)
    table[:, 3:7] = NOWHERE
    measure = kernels.paths.measures.measure
    maps.in_slices(lambda some: measure(table[some], maps.bits[some], maps.width, space_for(maps)), threads)
    floor, regions, largest, *_, steps, dead_ends, digest = table.T.copy()
    far_ends = Ends(table[:, 3:5].copy(), table[:, 5:7].copy())
    return Measures(floor, regions, largest, far_ends, steps, dead_ends, digest.view(np.uint64))


def find_ends(patch: Patch, avoided: Bits | None, threads: int | None = None, far_ends: Ends | None = None) -> Ends:
    """The start and exit of each map, or `NOWHERE` if it has no floor.

    An end that is not among the places keeps off them and off `avoided`, if any other cell can be reached.

    Args:
        patch: Whole maps with their places, and with their corner at (0, 0).
        avoided: A plane of cells, such as the locks.
        threads: None is all cores.
        far_ends: Those of `measures_of`, if the caller has them already.
    """
    maps = _walls_of(patch)
    if avoided is None and not patch.marks.places:
        return far_ends or measures_of(maps, threads).far_ends
    places = _all_places(patch)
    starts, exits = _first_places(patch, START), _first_places(patch, EXIT)
    has_start, has_exit = starts[:, 0] != NOWHERE, exits[:, 0] != NOWHERE
    has_neither = ~has_start & ~has_exit
    if far_ends:
        starts[has_neither], exits[has_neither] = (each[has_neither] for each in far_ends)
    elif has_neither.any():
        starts[has_neither], exits[has_neither] = measures_of(_some(maps, has_neither), threads).far_ends
    has_floor = (starts[:, 0] != NOWHERE) | has_exit
    needs_start = has_floor & ~has_start & (has_exit | _is_taken(starts, places, avoided))
    needs_exit = has_floor & ~has_exit & (has_start | needs_start | _is_taken(exits, places, avoided))
    for ends, origins, is_needed in ((starts, exits, needs_start), (exits, starts, needs_exit)):
        if len(some := np.flatnonzero(is_needed)):
            own = None if avoided is None else avoided[some]
            ends[some] = _farthest_free(_some(maps, is_needed), origins[some], places[some], own, threads)
    return Ends(starts, exits)


def exits_from(starts: Rows, patch: Patch, avoided: Bits | None, threads: int | None) -> Rows:
    """The exit that each map would get with this start. The map's own exit has no claim on its cell."""
    places = _all_places(patch._replace(marks=patch.marks.without(EXIT)))
    return _farthest_free(_walls_of(patch), starts, places, avoided, threads)


def with_ends(patch: Patch, ends: Ends) -> Patch:
    """The patch with each of these `ends` as a place, in the maps that have no place of its name."""
    marks = patch.marks
    for name, cells in zip((START, EXIT), ends, strict=True):
        is_new = (_first_places(patch, name)[:, 0] == NOWHERE) & (cells[:, 0] != NOWHERE)
        if is_new.any() or name not in marks.kinds:
            marks = marks.with_rows(name, Ragged.counted(cells[is_new], is_new.astype(np.int64)))
    return patch._replace(marks=marks)


def _walls_of(patch: Patch) -> Maps:
    return Maps(read_only(patch.bits), patch.area.width, is_batch=True)


def _all_places(patch: Patch) -> Ragged:
    if listed := list(patch.marks.places.values()):
        return on_floor(Ragged.merged(listed), patch.bits, patch.area)
    return no_rows(START, len(patch.bits))


def _first_places(patch: Patch, name: str) -> Rows:
    """Each map's first place of that name, or `NOWHERE`."""
    firsts = np.full((len(patch.bits), 2), NOWHERE, np.int64)
    if name in patch.marks.kinds:
        places = on_floor(patch.marks.tidy(name), patch.bits, patch.area)
        has_one = np.diff(places.starts) > 0
        firsts[has_one] = places.values[places.starts[:-1][has_one]]
    return firsts


def _some(maps: Maps, is_meant: Choice) -> Maps:
    return maps if is_meant.all() else maps._replace(bits=read_only(maps.bits[is_meant]))


def _is_taken(cells: Rows, places: Ragged, avoided: Bits | None) -> Choice:
    """Whether each map's cell is a place or is avoided."""
    is_taken = np.zeros(len(cells), np.bool_)
    owners = places.owners()
    is_taken[owners[(places.values == cells[owners]).all(axis=1)]] = True
    if avoided is not None:
        is_taken |= walls_at(avoided, np.arange(len(cells)), *np.maximum(cells, 0).T)
    return is_taken


def _farthest_free(maps: Maps, origins: Rows, places: Ragged, avoided: Bits | None, threads: int | None) -> Rows:
    check_searchable(maps, 6, "measuring")
    found = np.empty_like(origins)
    plane = read_only(np.empty((len(found), 0, 0), np.uint64) if avoided is None else avoided)
    cells, firsts = read_only(np.ascontiguousarray(places.values)), read_only(places.starts)
    far_ends = kernels.paths.measures.far_ends

    def search(some: slice) -> None:
        claims = cells, firsts[some.start :], plane[some]
        far_ends(found[some], maps.bits[some], maps.width, origins[some], *claims, space_for(maps))

    maps.in_slices(search, threads)
    return found
