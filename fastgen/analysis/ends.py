"""Each map's start and exit: its places of those names, or else far cells that nothing else has a claim on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen import kernels
from fastgen.analysis.arguments import Maps
from fastgen.analysis.paths import check_searchable, space_for
from fastgen.core.packing import Bits, read_only
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import EXIT, START, Rows, no_rows, on_floor
from fastgen.maps.patch import Patch

NOWHERE = -1  # Both coordinates of an end that a map lacks are this.


class Ends(NamedTuple):
    starts: Rows
    exits: Rows


class Measures(NamedTuple):
    """Each map's ends and figures."""

    ends: Ends
    steps_between: NDArray[np.int64]  # They are -1 if both ends are among the places.
    floor_cells: NDArray[np.int64]
    regions: NDArray[np.int64]
    largest_region: NDArray[np.int64]
    dead_ends: NDArray[np.int64]
    digest: NDArray[np.int64]


def find_ends(patch: Patch, avoided: Bits | None, threads: int | None = None, starts: Rows | None = None) -> Ends:
    """The start and exit of each map, or `NOWHERE` if it has no floor.

    An end that is not among the places keeps off them and off `avoided`, if any other cell can be reached.

    Args:
        patch: Whole maps with their places, and with their corner at (0, 0).
        avoided: A plane of cells, such as the locks.
        threads: None is all cores.
        starts: These replace the maps' own. The exits are then chosen anew, and the old ones have no claim on a cell.
    """
    if starts is not None:
        patch = patch._replace(marks=patch.marks.without(EXIT))
    return measures_of(patch, avoided, threads, starts, is_counting=False).ends


def measures_of(
    patch: Patch, avoided: Bits | None, threads: int | None, starts: Rows | None = None, is_counting: bool = True
) -> Measures:
    """`find_ends`, with the figures too if `is_counting`."""
    maps = Maps(read_only(patch.bits), patch.area.width, is_batch=True)
    ends = np.stack([_first_places(patch, START) if starts is None else starts, _first_places(patch, EXIT)], axis=1)
    figures = np.zeros((len(ends), 6), np.int64)
    plane = read_only(np.empty((len(ends), 0, 0), np.uint64) if avoided is None else np.ascontiguousarray(avoided))
    places = _all_places(patch)
    cells = read_only(np.ascontiguousarray(places.values))

    def measure(some: slice) -> None:
        level = maps.bits[some], maps.width, cells, places.starts[some.start :], plane[some]
        kernels.paths.measures.measure(figures[some], ends[some], *level, is_counting, space_for(maps))

    if is_counting or NOWHERE in ends:
        check_searchable(maps, 6, "measuring")
        maps.in_slices(measure, threads)
    return Measures(Ends(ends[:, 0].copy(), ends[:, 1].copy()), *figures.T.copy())


def with_ends(patch: Patch, ends: Ends) -> Patch:
    """The patch with each of these `ends` as a place, in the maps that have no place of its name."""
    marks = patch.marks
    for name, cells in zip((START, EXIT), ends, strict=True):
        is_new = (_first_places(patch, name)[:, 0] == NOWHERE) & (cells[:, 0] != NOWHERE)
        if is_new.any() or name not in marks.kinds:
            marks = marks.with_rows(name, Ragged.counted(cells[is_new], is_new.astype(np.int64)))
    return patch._replace(marks=marks)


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
