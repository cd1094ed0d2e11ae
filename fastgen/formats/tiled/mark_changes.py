"""Adding, moving and removing the objects of a designer's document, so that they are the marks of a map."""

import itertools

import numpy as np

from fastgen.analysis.set_pieces import set_pieces
from fastgen.core.geometry import Area, Point
from fastgen.core.packing import unpack
from fastgen.formats.tiled.document import (
    LINK,
    PLACES_LAYER,
    Document,
    id_of,
    new_layer_id,
    next_id,
    object_units,
    placed_layers,
    placed_objects,
    remove_from_layers,
)
from fastgen.formats.tiled.fresh import places_layer
from fastgen.formats.tiled.loading import LoadedFile
from fastgen.formats.tiled.marks import NO_PLACES, MarkObjects, is_link
from fastgen.formats.tiled.objects import ENDS, add_importers_properties, ends_of, place_kind, runs_of, shown_names
from fastgen.formats.tiled.own_marks import ends_record, has_other_cells, own_ways, ways_record, ways_with_ids
from fastgen.formats.tiled.record import CHOSEN_ENDS, OWN_WAYS, PLACE_CLASSES
from fastgen.maps import Map, patch_of, provenance_of
from fastgen.maps.marks import DOORS, ROOMS, Kind, Rows, touch

_Row = tuple[int, ...]


def put_marks(source: LoadedFile, level: Map, place_classes: bool) -> Document:
    """Give a copy of a loaded file the marks of `level`. Returns more fields for the record."""
    editor = _Editor(source, place_classes)
    objects = source.objects
    for name in dict.fromkeys([*objects.places, *level.places]):
        _put_places(editor, objects, name, source.level, level)
    if place_classes != source.record.get(PLACE_CLASSES, False):
        _reclass(objects, place_classes)
    chosen = _freed_ends(editor, objects.chosen_ends, source.level, level)

    own = own_ways(objects, source.record, source.level)
    doors, links = ways_with_ids(objects)
    doors = doors[own.doors]
    links = links[own.links]
    rooms = _put_rooms(editor, objects, level)
    has_new_rooms = {*_tuples(level.rooms)} != {*_tuples(source.level.rooms)}
    has_new_cells = level != source.level or has_other_cells(source.record, level)
    if (own and has_new_cells) or (source.record and has_new_rooms):
        doors = _put_doors(editor, objects, own.doors.tolist(), level)
        links = _put_links(objects, rooms, {*_tuples(links)}, level)
    return {CHOSEN_ENDS: ends_record(chosen), OWN_WAYS: ways_record(doors, links)}


class _Editor:
    """Adds, moves and removes a document's objects. Positions are given in cells."""

    def __init__(self, source: LoadedFile, place_classes: bool) -> None:
        self._document = source.document
        self._units = object_units(source.document)
        self._origin = source.reading.origin
        self._place_classes = place_classes
        held = [each for each, _ in placed_objects(source.document, self._origin)]
        self._next_id = next_id(source.document, "nextobjectid", held)

    def add(self, kind: Kind | str, rows: list[_Row]) -> list[Document]:
        runs = runs_of([(kind, rows)], self._units, self._place_classes, self._next_id)
        if new := [each for run in runs for each in run]:
            self._layer_for_places().setdefault("objects", []).extend(new)
            self._document["nextobjectid"] = self._next_id = self._next_id + len(new)
        return new

    def remove(self, items: list[Document]) -> None:
        if items:  # Each name of places comes here, and a map may have thousands.
            remove_from_layers(self._document, "objects", items)

    def move(self, item: Document, old: _Row, new: _Row) -> None:
        """Move an object from `old` to `new`, which are both cells or both rectangles."""
        for key, before, after, unit in zip(("x", "y", "width", "height"), old, new, 2 * self._units, strict=False):
            if after != before:
                item[key] = item.get(key, 0) + (after - before) * unit

    def _layer_for_places(self) -> Document:
        """The layer for new objects.

        It is fastgen's own, or a new one if that is gone or no longer lies on the cells.
        """
        for layer, x, y, _ in placed_layers(self._document):
            if (layer["type"], layer.get("name"), x, y) == ("objectgroup", PLACES_LAYER, *self._origin):
                return layer
        layer = places_layer(new_layer_id(self._document), [])
        layer["offsetx"], layer["offsety"] = self._origin
        self._document["layers"].append(layer)
        return layer


def _put_places(editor: _Editor, objects: MarkObjects, name: str, before: Map, after: Map) -> None:
    """Update the objects for one name of places. Those whose cells are gone move to the new cells, in order.

    This may take one of `objects.chosen_ends` as a place's object, and remove it from there.
    """
    found = objects.places.get(name, NO_PLACES)
    if name not in after.places:
        editor.remove(found.objects)
        return
    held = _tuples(found.rows)
    wanted = _tuples(after.places[name])
    missing = {*wanted}.difference(held)
    new = [cell for cell in wanted if cell in missing]
    # A place on a wall is in neither map, though nobody removed it.
    shown = _tuples(before.places.get(name, NO_PLACES.rows))
    gone = {cell for cell in {*shown}.difference(wanted) if not after.walls[cell[::-1]]}
    spare = [(item, cell) for item, cell in zip(found.objects, held, strict=True) if cell in gone]
    editor.remove([item for item, _ in spare[len(new) :]])
    if name in ENDS and len(new) > len(spare):  # A game looks for one start, so any that is there gives way.
        taken = gone.union(wanted)
        spare += [(item, cell) for item, cell in zip(found.objects, held, strict=True) if cell not in taken]
        if name in objects.chosen_ends:
            item, end = objects.chosen_ends.pop(name)
            spare.append((item, tuple(end)))
    for (item, old), cell in zip(spare, new, strict=False):
        editor.move(item, old, cell)
    if rest := new[len(spare) :]:
        editor.add(shown_names(after.places)[name], rest)


def _reclass(objects: MarkObjects, place_classes: bool) -> None:
    """Give each place the type that it would have in a new map."""
    for name, found in objects.places.items():
        for item in found.objects:
            if name not in ENDS and "name" in item:
                is_class = "class" in item and not item.get("type")  # Tiled 1.9 calls it that.
                item["class" if is_class else "type"] = place_kind(item["name"], place_classes)
                add_importers_properties(item)


def _freed_ends(editor: _Editor, ends: dict[str, tuple[Document, Point]], before: Map, after: Map) -> dict[str, Point]:
    """Move a start or an exit that fastgen chose, if its cell is no longer free. Returns the cell of each."""
    cells = {kind: cell for kind, (_, cell) in ends.items()}
    on_map = [kind for kind, (x, y) in cells.items() if 0 <= x < after.width and 0 <= y < after.height]
    if lost := [kind for kind in on_map if _is_free(before, cells[kind]) and not _is_free(after, cells[kind])]:
        for kind, cell in ends_of(after).items():
            if kind in lost:
                editor.move(ends[kind][0], tuple(cells[kind]), tuple(cell))
                cells[kind] = cell
    return cells


def _is_free(level: Map, cell: Point) -> bool:
    """Whether a cell is floor, and neither a place nor in a set piece."""
    pieces = set_pieces(patch_of(level), provenance_of(level))
    if level.walls[cell.yx] or (pieces is not None and unpack(pieces[0, cell.y], level.width)[cell.x]):
        return False
    return not any((places == tuple(cell)).all(axis=1).any() for places in level.places.values())


def _put_rooms(editor: _Editor, objects: MarkObjects, level: Map) -> list[Document]:
    """Update the rooms, and return the object for each. A new room takes the object of the one that had its index."""
    held = _tuples(objects.rooms.rows)
    wanted = _tuples(level.rooms)
    item_for = dict(zip(held[::-1], objects.rooms.objects[::-1], strict=True))
    # `Map.replace` takes no room that is flat or off the map, so the absence of such a room says nothing.
    rows = objects.rooms.rows
    could_stay = touch(rows, Area(0, 0, level.width, level.height)) & rows[:, 2:].all(axis=1)
    gone = {*itertools.compress(held, could_stay)}.difference(wanted)
    removed = []
    for index, (item, old) in enumerate(zip(objects.rooms.objects, held, strict=True)):
        if old not in gone:
            continue
        new = wanted[index] if len(wanted) == len(held) else None
        is_upright = not any(map(item.get, ("rotation", "gid", "template")))
        if new and new not in item_for and (is_upright or new[2:] == old[2:]):
            editor.move(item, old, new)
            item_for[new] = item
        else:
            removed.append(item)
    editor.remove(removed)
    removed_ids = {*map(id_of, removed)} - {0}
    for item in objects.rooms.objects if removed_ids else ():
        _unlink(item, removed_ids)
    rest = [room for room in wanted if room not in item_for]
    item_for |= zip(rest, editor.add(ROOMS, rest), strict=True)
    return [item_for[room] for room in wanted]


def _put_doors(editor: _Editor, objects: MarkObjects, is_own: list[bool], level: Map) -> Rows:
    """Replace fastgen's own doors with those of `level`. Returns the id and the rectangle of each."""
    held = _tuples(objects.doors.rows)
    wanted = {*_tuples(level.doors)}
    own = [*itertools.compress(zip(objects.doors.objects, held, strict=True), is_own)]
    editor.remove([item for item, door in own if door not in wanted])
    new = sorted(wanted.difference(held))
    own += zip(editor.add(DOORS, new), new, strict=True)
    return np.array([(id_of(item), *door) for item, door in own if door in wanted], np.int64).reshape(-1, 5)


def _put_links(objects: MarkObjects, rooms: list[Document], own: set[_Row], level: Map) -> Rows:
    """Replace fastgen's `own` links, which are pairs of ids, with those of `level`. Returns the new pairs."""
    wanted = {(id_of(rooms[one]), id_of(rooms[other])): rooms[one] for one, other in level.links.tolist()}
    stale = {pair for pair in own if pair not in wanted and pair[::-1] not in wanted}
    old_rooms = {id_of(item): item for item in objects.rooms.objects}
    for one, other in stale:
        _unlink(old_rooms[one], {other})
    held = {*_tuples(ways_with_ids(objects)[1])}
    new = [pair for pair in wanted if all(pair) and pair not in held and pair[::-1] not in held]
    for pair in new:
        properties = wanted[pair].setdefault("properties", [])
        taken = {each.get("name") for each in properties}
        name = next(name for number in itertools.count(1) if (name := f"{LINK}{number}") not in taken)
        properties.append({"name": name, "type": "object", "value": pair[1]})
    return np.array([*sorted(own - stale), *new], np.int64).reshape(-1, 2)


def _unlink(room: Document, ids: set[int]) -> None:
    if "properties" in room:
        room["properties"] = [each for each in room["properties"] if not (is_link(each) and each["value"] in ids)]
        if not room["properties"]:
            del room["properties"]


def _tuples(rows: Rows) -> list[_Row]:
    return [*map(tuple, rows.tolist())]
