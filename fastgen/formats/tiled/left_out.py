"""Telling which of a file's objects stand for marks that the loaded map does not have."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from fastgen.core.checks import brief
from fastgen.formats.tiled.document import Document, label, type_of
from fastgen.formats.tiled.marks import Found, MarkObjects
from fastgen.formats.tiled.own_marks import own_ways
from fastgen.maps import Map
from fastgen.maps.marks import Rows

_MOST_NAMED = 10


def warn_of_left_out(path: Path, objects: MarkObjects, record: Document, level: Map) -> None:
    if left_out := [*_left_out(objects, record, level)]:
        named = "; ".join(left_out[:_MOST_NAMED])
        more = f"; and {len(left_out) - _MOST_NAMED} more" if len(left_out) > _MOST_NAMED else ""
        warnings.warn(f"{path}: the loaded map leaves out {named}{more}", stacklevel=1)


def _left_out(objects: MarkObjects, record: Document, level: Map) -> Iterator[str]:
    for name, found in objects.places.items():
        for x, y in _missing(found, level.places[name]).rows.tolist():
            yield f"the place {brief(name)} at ({x}, {y}), which is not on floor"
    if objects.doors.objects:
        # The doors that fastgen worked out follow the cells, so none of those is a loss.
        designers = objects.doors.where(~own_ways(objects, record, level).doors)
        doors = _missing(designers, level.doors)
        for door, (x, y, _, _) in zip(doors.objects, doors.rows.tolist(), strict=True):
            yield f"the door {label(door)} at ({x}, {y}), which is not on floor"
    for item in objects.unreadable:
        yield f"the {type_of(item) or 'object'} {label(item)}, whose shape, size, rotation or template cannot be read"


def _missing(found: Found, loaded: Rows) -> Found:
    known = {*map(tuple, loaded.tolist())} if found.objects else set()
    return found.where([tuple(row) not in known for row in found.rows.tolist()])
