"""The objects of type `room`, `door` and `place`, in cells."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import brief
from fastgen.core.marks import Marks, as_given
from fastgen.core.ragged import Ragged
from fastgen.formats.tiled.document import (
    LINK,
    WITHOUT_FLIPS,
    Document,
    Origin,
    is_isometric,
    label,
    object_units,
    placed_objects,
    type_of,
)
from fastgen.formats.tiled.objects import shown_names
from fastgen.formats.tiled.runs import Run, one_by_one
from fastgen.formats.tiled.tilesets import opened

_Opener = Callable[[Path], Document]
_Found = list[tuple[Any, Any]]  # objects, each with two opposite corners; or runs, with those of each row

_NOT_RECTANGLES = ("point", "ellipse", "capsule", "polygon", "polyline")
_UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError)
_QUARTER_TURNS = (1, 1j, -1, -1j)  # clockwise, as y points down
_LINK = re.compile(rf"{LINK}\d+")


def marks_in(document: Document, origin: Origin, folder: Path, names: list[str], is_ours: bool) -> Marks:
    """`names` are those of the places that the map was saved with. Doors and places on walls are left out."""
    rooms, doors, places = _found(document, origin, folder, is_ours)
    boxes, openings = _rectangles(rooms, document), _rectangles(doors, document)
    links = _links([room for room, _ in rooms])
    openings, named = openings[openings[:, 2:].all(axis=1)], _by_name(places, document, names)
    return as_given(_if_any(boxes), _if_any(openings), _if_any(links), named)._replace(is_checked=False)


def _found(document: Document, origin: Origin, folder: Path, is_ours: bool) -> tuple[_Found, _Found, _Found]:
    """In a map that `is_ours`, a room that cannot be read is an error. All else is the designer's own affair."""
    found: dict[str, _Found] = {"room": [], "door": [], "place": []}
    open_file = cache(partial(opened, purpose="to tell which objects are rooms"))
    for each, x, y in placed_objects(document, origin):
        if isinstance(each, Run) and not is_isometric(document):
            near = each.rows[:, 1] + 1j * each.rows[:, 2] + complex(x, y)
            found[each.kind].append((each, np.column_stack([near, near + each.rows[:, 3] + 1j * each.rows[:, 4]])))
            continue
        for own in one_by_one([each]):
            kind = type_of(own)
            try:
                if kind in ("", "room"):
                    kind = type_of(item := _complete(own, "room", document, folder, open_file))
                if kind in ("door", "place"):
                    item = _complete(own, kind, document, folder, open_file)
                if kind in found:
                    found[kind].append((item, _corners(item, complex(x, y), document)))
            except _UNREADABLE:
                if is_ours and kind in ("", "room"):
                    raise
    return found["room"], found["door"], found["place"]


def _in_cells(found: _Found, document: Document) -> NDArray[np.float64]:
    """`[object, corner, axis]`."""
    if not found:
        return np.empty((0, 2, 2))
    pixels = np.concatenate([corners for _, corners in found], axis=None).view(np.float64)
    return pixels.reshape(-1, 2, 2) / object_units(document)


def _rectangles(found: _Found, document: Document) -> NDArray[np.int64]:
    edges = np.floor(np.sort(_in_cells(found, document), axis=1) + 0.5).astype(np.int64)
    return np.hstack([edges[:, 0], edges[:, 1] - edges[:, 0]])


def _by_name(places: _Found, document: Document, names: list[str]) -> dict[str, Ragged]:
    """A place is the cell under an object's middle."""
    cells = np.floor(_in_cells(places, document).mean(axis=1)).astype(np.int64)
    exact = {shown: name for name, shown in shown_names(dict.fromkeys(names)).items()}
    rows: dict[str, list[int]] = {name: [] for name in names}
    for row, (place, _) in enumerate(places):
        shown = str(place.get("name", ""))
        rows.setdefault(exact.get(shown, shown), []).append(row)
    return {name: _of_one_map(cells[chosen]) for name, chosen in rows.items()}


def _links(rooms: list[Any]) -> NDArray[np.int64]:
    """Pairs of indices, in order."""
    ids: list[int] = []
    links, in_runs = [], []  # a room's index, and the id that it refers to
    for room in rooms:
        if isinstance(room, Run):
            in_runs.append(room.links + np.array([len(ids), 0]))
            ids += room.rows[:, 0].tolist()
        else:
            links += [(len(ids), each["value"]) for each in room.get("properties", []) if _is_link(each)]
            ids.append(room.get("id") or 0)
    firsts, targets = np.concatenate([np.array(links, np.int64).reshape(-1, 2), *in_runs]).T
    order = np.argsort(known := np.array(ids, np.int64), kind="stable")
    seconds = order[np.searchsorted(known[order], targets, "right") - 1]
    pairs = np.column_stack([firsts, seconds])[(known[seconds] == targets) & (targets != 0)]
    return pairs[np.lexsort(pairs.T[::-1])]


def _is_link(each: Document) -> bool:
    return (
        each.get("type") == "object" and type(each.get("value")) is int and bool(_LINK.fullmatch(each.get("name", "")))
    )


def _if_any(rows: NDArray[np.int64]) -> Ragged | None:
    return _of_one_map(rows) if len(rows) else None


def _of_one_map(rows: NDArray[np.int64]) -> Ragged:
    return Ragged.counted(rows, [len(rows)])


def _complete(item: Document, wanted: str, holder: Document, folder: Path, open_file: _Opener) -> Document:
    """An object of the map `holder`, with what it takes from its template, and from its tile if it may be `wanted`."""
    if "template" in item:
        template = open_file(path := folder / item["template"])
        base = template["object"] if "object" in template else template["objects"][0]
        own = {key: value for key, value in item.items() if value != ""}
        kind = type_of(item) or type_of(base)
        item = base | own | {"type": kind}
        if "gid" not in own:
            holder, folder = template, path.parent
    if not item.get("gid") or type_of(item) not in ("", wanted):
        return item
    gid, tilesets = item["gid"] & WITHOUT_FLIPS, holder.get("tilesets") or [holder["tileset"]]
    entry = max((each for each in tilesets if each["firstgid"] <= gid), key=lambda each: each["firstgid"])
    tileset = open_file(folder / entry["source"]) if "source" in entry else entry
    tile: Document = next((each for each in tileset.get("tiles", []) if each["id"] == gid - entry["firstgid"]), {})
    size = {side: item.get(side) or tile.get(f"image{side}", tileset[f"tile{side}"]) for side in ("width", "height")}
    alignment = tileset.get("objectalignment", "unspecified").replace("unspecified", "bottomleft")
    return item | size | {"type": type_of(item) or type_of(tile), "alignment": alignment}


def _corners(item: Document, shift: complex, document: Document) -> tuple[complex, complex]:
    """Two opposite ones, as x + yj. An object turns about its (x, y), which for a tile need not be the top left."""
    if is_isometric(document) and (shift or item.get("rotation") or item.get("gid")):
        raise ValueError(f"its room {label(item)} is shifted, turned or a tile, which needs an orthogonal map")
    if type_of(item) != "place" and (shape := next(filter(item.get, _NOT_RECTANGLES), None)):
        raise ValueError(f"its room {label(item)} has the shape {shape!r}; a room is a rectangle")
    turns, rest = divmod(item.get("rotation", 0), 90)
    if rest:
        raise ValueError(f"its room {label(item)} has the rotation {brief(item['rotation'])}; use a multiple of 90")
    x, y, width, height = (float(item.get(key, 0)) for key in ("x", "y", "width", "height"))
    alignment, turn = item.get("alignment", "topleft"), _QUARTER_TURNS[int(turns) % 4]
    anchor = complex(width * _share(alignment, "left", "right"), height * _share(alignment, "top", "bottom"))
    corner = complex(x, y) + shift - anchor * turn
    opposite = corner + complex(width, height) * turn
    if not (abs(corner) < 2**53 and abs(opposite) < 2**53):
        raise ValueError("has a room whose place or size is out of range")
    return corner, opposite


def _share(alignment: str, near: str, far: str) -> float:
    return 0 if near in alignment else 1 if far in alignment else 0.5
