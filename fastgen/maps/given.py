"""A caller's rooms, places and layers, checked."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fastgen.core.cells import as_cells
from fastgen.core.checks import bad_type, bad_value
from fastgen.core.geometry import Area, Point
from fastgen.core.packing import Bits, pack, walls_at
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import ROOMS, Marks, Rows, touch
from fastgen.maps.patch import Patch

FURTHEST = 2**53  # Files hold marks up to this far out.


def replaced(patch: Patch, rooms: Any, places: object, layers: object) -> Patch:
    """The patch of one map, with what a caller gave to `Map` or to `replace`."""
    marks = patch.marks
    if rooms is not None:
        marks = patch.without_ways().marks.updated(Marks({ROOMS: _as_rooms(rooms, patch.area)}))
    for name, cells in by_name("places", places).items():
        if name not in marks.kinds:  # A file may have given it any name.
            place_name(name)
        marks = marks.without(name) if cells is None else marks.updated(Marks({name: _as_places(name, cells, patch)}))
    planes = dict(patch.planes)
    for name, mask in by_name("layers", layers).items():
        if mask is None:
            planes.pop(name, None)
        else:
            planes[layer_name(name)] = as_plane(f"layers[{name!r}]", mask, patch.area)
    return Patch(patch.bits, patch.area, marks, planes)


def place_name(name: object) -> str:
    """Any such name fits in a command line and in every format."""
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,64}", name):
        raise bad_value("name", name, "should be 1 to 64 letters, digits, underscores or hyphens")
    return name


def layer_name(name: object) -> str:
    if name in ("wall", "floor"):
        raise bad_value("name", name, "stands for the cells themselves: give the layer another name")
    return place_name(name)


def by_name(parameter: str, given: object) -> Mapping[Any, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise bad_type(parameter, given, "should be a dict by name")
    return given


def as_rows(parameter: str, given: Any, form: str) -> Rows:
    """New `(n, columns)` rows in the `form` that is given, such as "(x, y)". One row may stand alone."""
    columns = form.count(",") + 1
    if isinstance(given, Iterable) and not isinstance(given, np.ndarray | str):
        given = [tuple(row) if isinstance(row, Point) else row for row in given]
    try:
        rows = np.array(given, ndmin=2)
    except ValueError:
        raise bad_type(parameter, given, f"should be a list of {form}") from None
    if rows.size and (rows.dtype.kind not in "iu" or rows.shape[1:] != (columns,)):
        raise bad_type(parameter, given, f"should be a list of {form}, in whole numbers")
    if rows.size and not -FURTHEST <= rows.min() <= rows.max() <= FURTHEST:
        raise bad_value(parameter, given, "should lie within ±2**53")
    return np.ascontiguousarray(rows, np.int64).reshape(-1, columns)


def as_rectangles(given: Any) -> Rows:
    rooms = as_rows("rooms", given, "(x, y, width, height)")
    if len(flat := rooms[(rooms[:, 2:] < 1).any(axis=1)]):
        raise bad_value("rooms", tuple(flat[0].tolist()), "should have a width and a height of at least 1")
    return rooms


def _as_rooms(given: Any, whole: Area) -> Ragged:
    """One map's rooms. They may stick out of it, as those of a window do."""
    rooms = as_rectangles(given)
    if len(outside := rooms[~touch(rooms, whole)]):
        raise bad_value("rooms", tuple(outside[0].tolist()), f"lies outside the {whole.width}x{whole.height} map")
    corners, counts = np.unique(rooms[:, :2], axis=0, return_counts=True)
    if len(shared := corners[counts > 1]):
        problem = "is the top left corner of two rooms: links tell rooms apart by it, so move one or leave it out"
        raise bad_value("rooms", tuple(shared[0].tolist()), problem)
    return Ragged.counted(rooms, [len(rooms)])


def _as_places(name: str, given: Any, patch: Patch) -> Ragged:
    """One map's places of one name. A place on a wall would be dropped when it is read, so it is refused here."""
    parameter = f"places[{name!r}]"
    whole = patch.area
    cells = as_rows(parameter, given, "(x, y)")
    if len(outside := cells[~touch(cells, whole)]):
        raise bad_value(
            parameter, tuple(outside[0].tolist()), f"should be an (x, y) within {whole.width}x{whole.height}"
        )
    if len(buried := cells[walls_at(patch.bits, np.zeros(len(cells), np.int64), *cells.T)]):
        raise bad_value(parameter, tuple(buried[0].tolist()), "is a wall, and should be the (x, y) of a floor cell")
    return Ragged.counted(cells, [len(cells)])


def as_plane(parameter: str, given: Any, whole: Area) -> Bits:
    """One map's mask, packed."""
    cells = as_cells(given, name=parameter)
    if cells.shape != (shape := (whole.height, whole.width)):
        raise ValueError(f"{parameter} has shape {cells.shape}: should be shaped like the map, {shape}")
    return pack(cells)[None]
