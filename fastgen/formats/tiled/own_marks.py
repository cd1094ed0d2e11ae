"""Which objects are there only because of the cells: the start, exit, doors and links that fastgen worked out.

These follow the cells when those change. Whatever a designer adds or moves is theirs, and stays. It can look just like
fastgen's own, so the record tells them apart.
"""

import base64
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import bad_value, brief, wholes
from fastgen.core.geometry import Point
from fastgen.core.ragged import Ragged
from fastgen.formats.metadata import checksum, is_sealed
from fastgen.formats.tiled.document import Document, id_of, label, type_of
from fastgen.formats.tiled.marks import Found, MarkObjects, open_doors
from fastgen.formats.tiled.objects import ENDS, ends_of, first_room_id, importers_properties
from fastgen.formats.tiled.record import CHOSEN_ENDS, OWN_WAYS
from fastgen.maps import Map, wrap
from fastgen.maps.doors import listed
from fastgen.maps.marks import NO_MARKS, Marks, Rows

# A fingerprint is the upper half of a row's 64-bit dot product with these. Saved files depend on them.
_FACTORS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93, 0xC2B2AE3D27D4EB4F], np.uint64
)
_MOST_NAMED = 10


class OwnWays(NamedTuple):
    """Whether each of a file's doors, and each of its links, is fastgen's."""

    doors: NDArray[np.bool_]
    links: NDArray[np.bool_]

    def __bool__(self) -> bool:
        return bool(self.doors.any() or self.links.any())


def marks_of(objects: MarkObjects, record: Document, cells: Map) -> Marks:
    """The marks that these objects stand for. Doors on walls are left out."""
    places = Marks({name: _of_one_map(found.rows) for name, found in objects.places.items()})
    doors = objects.doors.rows
    links = objects.links
    if not objects.has_ways:
        return _rooms_alone(objects).updated(places)
    if has_other_cells(record, cells) and (own := own_ways(objects, record, cells)):
        shown = _with_ways_worked_out(objects, cells)
        doors = np.vstack([doors[~own.doors], shown.doors[~_among(shown.doors, doors[~own.doors])]])
        links = np.vstack([links[~own.links], shown.links[~_among(np.sort(shown.links), np.sort(links[~own.links]))]])
    return listed(*map(_of_one_map, (objects.rooms.rows, open_doors(doors, cells), links))).updated(places)


def warn_of_left_out(path: Path, objects: MarkObjects, record: Document, level: Map) -> None:
    """Name the objects that stand for marks which the loaded map does not have, unless they are fastgen's own."""
    if left_out := [*_left_out(objects, record, level)]:
        named = "; ".join(left_out[:_MOST_NAMED])
        more = f"; and {len(left_out) - _MOST_NAMED} more" if len(left_out) > _MOST_NAMED else ""
        warnings.warn(f"{path}: the loaded map leaves out {named}{more}", stacklevel=1)


def _left_out(objects: MarkObjects, record: Document, level: Map) -> Iterator[str]:
    for name, found in objects.places.items():
        for x, y in found.rows[~_among(found.rows, level.places[name])].tolist():
            yield f"the place {brief(name)} at ({x}, {y}), which is not on floor"
    if objects.doors.objects:
        # The doors that fastgen worked out follow the cells, so none of those is a loss.
        designers = objects.doors.where(~own_ways(objects, record, level).doors)
        doors = designers.where(~_among(designers.rows, level.doors))
        for door, (x, y, _, _) in zip(doors.objects, doors.rows.tolist(), strict=True):
            yield f"the door {label(door)} at ({x}, {y}), which is not on floor"
    for item in objects.unreadable:
        yield f"the {type_of(item) or 'object'} {label(item)}, whose shape, size, rotation or template cannot be read"


def has_other_cells(record: Document, cells: Map) -> bool:
    """Whether the cells have changed since fastgen saved them."""
    return bool(record) and not is_sealed(record, cells.shape, checksum(cells.bits))


def without_chosen_ends(objects: MarkObjects, record: Document, cells: Map, names: list[str]) -> MarkObjects:
    """Set aside the start and exit that are still where fastgen chose to put them, since those are not places."""
    places = dict(objects.places)
    chosen = {}
    # Version 0.2 could write a place called start as well as a start, so the type counts too.
    ends = {
        kind: found.where([type_of(each) == kind for each in found.objects])
        for kind, found in places.items()
        if kind in ENDS
    }
    for kind, cell in _chosen_cells(ends, record, cells).items():
        there = ends[kind].where((ends[kind].rows == tuple(cell)).all(axis=1)).objects if kind in ends else []
        if there:
            chosen[kind] = (there[0], cell)
            places[kind] = places[kind].where([each is not there[0] for each in places[kind].objects])
            if not places[kind].objects and kind not in names:
                del places[kind]
    return objects._replace(places=places, chosen_ends=chosen)


def _chosen_cells(ends: dict[str, Found], record: Document, cells: Map) -> dict[str, Point]:
    if CHOSEN_ENDS in record:
        if not isinstance(recorded := record[CHOSEN_ENDS], dict):
            raise bad_value(CHOSEN_ENDS, recorded, "should be a table of cells")
        return {kind: Point(*wholes(kind, cell, "(x, y)")) for kind, cell in recorded.items()}
    if not (record and ends):
        return {}
    # Versions before 0.3 did not record them. They can be worked out from the cells, but once those have changed,
    # nothing shows whether someone has moved them.
    if has_other_cells(record, cells):
        return {kind: Point(*found.rows[0].tolist()) for kind, found in ends.items() if found.objects}
    return ends_of(cells)


def own_ways(objects: MarkObjects, record: Document, cells: Map) -> OwnWays:
    """Tell fastgen's own doors and links from a designer's."""
    doors = objects.doors
    if OWN_WAYS in record or not (record and objects.has_ways):
        recorded = np.frombuffer(base64.b64decode(record.get(OWN_WAYS, "")), "<u4")
        own = OwnWays(*(np.isin(_fingerprints(rows), recorded) for rows in ways_with_ids(objects)))
    else:  # Versions before 0.3 had no fingerprints. What the cells show can be worked out again, so nothing is lost.
        shown = _with_ways_worked_out(objects, cells)
        own = OwnWays(_among(doors.rows, shown.doors), _among(np.sort(objects.links), np.sort(shown.links)))
    return own._replace(doors=own.doors & np.array([*map(_is_plain, doors.objects)], np.bool_))


def _is_plain(door: Document) -> bool:
    """Whether a door has no name, and no property that a designer gave it or changed."""
    ours = importers_properties(door)
    return not door.get("name") and all(each in ours for each in door.get("properties", []))


def ways_with_ids(objects: MarkObjects) -> tuple[Rows, Rows]:
    """Each door's id and rectangle, and the ids of each link's rooms."""
    door_ids, room_ids = (np.array([*map(id_of, found.objects)], np.int64) for found in (objects.doors, objects.rooms))
    return np.column_stack([door_ids, objects.doors.rows]), room_ids[objects.links]


def ways_record(doors: Rows, links: Rows) -> str:
    """The record of fastgen's own doors and links, which are given as by `ways_with_ids`."""
    return base64.b64encode(_fingerprints(doors).tobytes() + _fingerprints(links).tobytes()).decode()


def fresh_ways_record(level: Map, ends: dict[str, Point]) -> str:
    """As `ways_record`, for a fresh document, in which the doors are numbered after the rooms."""
    door_ids = first_room_id(ends) + len(level.rooms) + np.arange(len(level.doors))
    return ways_record(np.column_stack([door_ids, level.doors]), level.links + first_room_id(ends))


def ends_record(ends: dict[str, Point]) -> Document:
    return {kind: [*cell] for kind, cell in ends.items()}


def _fingerprints(rows: Rows) -> NDArray[np.uint32]:
    return (rows.astype(np.uint64) @ _FACTORS[: rows.shape[1]] >> np.uint64(32)).astype("<u4")


def _among(rows: Rows, others: Rows) -> NDArray[np.bool_]:
    known = {*map(tuple, others.tolist())} if len(rows) else set()  # A large map has many, so this saves time.
    return np.array([tuple(row) in known for row in rows.tolist()], np.bool_)


def _with_ways_worked_out(objects: MarkObjects, cells: Map) -> Map:
    return wrap(cells.bits, cells.width, marks=_rooms_alone(objects))


def _rooms_alone(objects: MarkObjects) -> Marks:
    return listed(_of_one_map(objects.rooms.rows), None, None) if objects.rooms.objects else NO_MARKS


def _of_one_map(rows: Rows) -> Ragged:
    return Ragged.counted(rows, [len(rows)])
