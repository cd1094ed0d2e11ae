"""The marks in an `.npz`: for each kind, its rows and where each map's begin."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.marks import Marks, as_given
from fastgen.core.ragged import Ragged

_COLUMNS = {
    "room": ("x", "y", "width", "height"),
    "door": ("x", "y", "width", "height"),
    "link": ("room", "room"),
    "place": ("x", "y"),  # all maps' for the first name, then for the second, and so on
}
_NO_ROOMS = Ragged(np.empty((0, 4), np.int64), np.empty(0, np.int64))
_FURTHEST = 2**53

ARRAYS = [name for kind in _COLUMNS for name in (f"{kind}s", f"{kind}_starts")]


def bytes_to_write(marks: Marks) -> int:
    """With the copies that joining and sorting them takes."""
    return 6 * sum(kind.values.nbytes for kind in (*marks[:3], *marks.places.values()) if kind)


def arrays_of(marks: Marks) -> dict[str, NDArray[np.int64]]:
    """Kinds that the maps lack are left out, except rooms."""
    if not marks.is_sorted:  # bands share the marks that cross their edges
        marks = marks.each(Ragged.sorted)
    places = Ragged.joined([*marks.places.values()]) if marks.places else None
    kinds = marks.rooms or _NO_ROOMS, marks.doors, marks.link_indices(), places
    arrays = dict[str, NDArray[np.int64]]()
    for kind, rows in zip(_COLUMNS, kinds, strict=True):
        if rows is not None:
            arrays |= {f"{kind}s": rows.values, f"{kind}_starts": rows.starts}
    return arrays


def marks_in(arrays: Mapping[str, NDArray[Any]], names: list[str], maps: int) -> Marks:
    rooms, doors, links = (_rows(arrays, kind, maps) for kind in ("room", "door", "link"))
    if links:
        counts = np.diff(rooms.starts)[links.owners(), None] if rooms else 0
        if ((links.values < 0) | (links.values >= counts)).any():
            raise ValueError("links should hold indices of each map's own rooms")
    cells = _rows(arrays, "place", len(names) * maps)
    places = {} if cells is None else {name: cells[k * maps : (k + 1) * maps] for k, name in enumerate(names)}
    return as_given(rooms, doors, links, places)._replace(is_checked=False)  # another program may have built walls


def _rows(arrays: Mapping[str, NDArray[Any]], kind: str, lists: int) -> Ragged | None:
    values, starts = (arrays.get(name, np.empty(0)) for name in (f"{kind}s", f"{kind}_starts"))
    if not (values.size or starts.size):
        return None
    if not (
        values.dtype == starts.dtype == np.int64
        and starts.shape == (lists + 1,)
        and values.shape == (starts[-1], len(_COLUMNS[kind]))
        and starts[0] == 0
        and (starts[1:] >= starts[:-1]).all()
    ):
        row = ", ".join(_COLUMNS[kind])
        raise ValueError(f"{kind}s and {kind}_starts should be int64, and list ({row}) rows for each map")
    if ((values < -_FURTHEST) | (values > _FURTHEST)).any() or (values[:, 2:] < 0).any():
        raise ValueError(f"{kind}s has a row whose place or size is out of range")
    return Ragged(values, starts)
