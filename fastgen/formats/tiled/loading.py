"""From a document to a map, which carries the document along."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

from fastgen.core.checks import brief
from fastgen.core.collector import without_collecting
from fastgen.core.geometry import Area
from fastgen.formats.metadata import MARKS_CHECKSUM, place_names, unless_edited, verified
from fastgen.formats.reading import Walls, cut
from fastgen.formats.tiled import as_json, as_xml
from fastgen.formats.tiled.cells import Reading, cells_in
from fastgen.formats.tiled.document import Document, Syntax, is_map
from fastgen.formats.tiled.marks import MarkObjects, mark_objects
from fastgen.formats.tiled.masks import masks_in
from fastgen.formats.tiled.objects import marks_checksum
from fastgen.formats.tiled.own_marks import marks_of, warn_of_left_out, without_chosen_ends
from fastgen.formats.tiled.paths import folder_of
from fastgen.formats.tiled.record import PLACE_CLASSES, SURROUNDINGS, record_in
from fastgen.formats.tiled.surroundings import ALONE, Surroundings
from fastgen.maps import Batch, Map, from_patch, patch_of, provenance_of


@dataclass(frozen=True, eq=False)
class LoadedFile:
    """The file that a map was loaded from. Maps share it, so only a copy may be changed."""

    document: Document
    record: Document  # empty, unless fastgen made the map
    level: Map
    reading: Reading
    objects: MarkObjects
    surroundings: Surroundings
    folder: Path
    was_xml: bool

    def copied(self) -> "LoadedFile":
        document, objects = copy.deepcopy((self.document, self.objects))
        return replace(self, document=document, objects=objects)

    def leaves_xml(self, syntax: Syntax) -> bool:
        """Whether the map goes from XML to JSON. It is then made fit for Phaser, which skips a compressed layer."""
        return self.was_xml and syntax is as_json


def syntax_of(path: Path) -> Syntax:
    return as_xml if path.suffix.lower() == ".tmx" else as_json


@without_collecting()
def read(path: Path, window: Area | None, *, layer: str | None = None, walls: Walls | None = None) -> Map | Batch:
    syntax = syntax_of(path)
    document = syntax.parse(path.read_bytes())
    _check_grid(document)
    folder = folder_of(path)
    record = {} if (found := record_in(document)) is None else verified(found)
    cells, reading = cells_in(document, folder, record, layer, walls)
    names = place_names(record)
    objects = mark_objects(document, reading.origin, folder, names, bool(record.get(PLACE_CLASSES)), reading.is_ours)
    objects = without_chosen_ends(objects, record, cells, names)
    patch = patch_of(cells)._replace(marks=marks_of(objects, record, cells), planes=masks_in(document, reading, cells))
    level = from_patch(patch)
    has_other_marks = record.get(MARKS_CHECKSUM) != marks_checksum(level)
    made = provenance_of(unless_edited(level, record, has_other_marks=has_other_marks) if record else level)
    surroundings = _surroundings(record, level)
    source = LoadedFile(document, record, level, reading, objects, surroundings, folder, was_xml=syntax is as_xml)
    warn_of_left_out(path, objects, record, level)
    return cut(from_patch(patch, made._replace(document=source)), window)


def _surroundings(record: Document, level: Map) -> Surroundings:
    """The surroundings that the record gives, unless the chunk was resized in Tiled and no longer fits its world."""
    if SURROUNDINGS in record and record.get("shape") == [*level.shape]:
        return Surroundings.from_record(record[SURROUNDINGS], level)
    return ALONE


def _check_grid(document: Document) -> None:
    if not is_map(document):
        keys = document if isinstance(document, dict) else {}
        if "format_version" in keys:
            raise ValueError("is not a Tiled map, but the record of the file beside it; load that one")
        if "recipe" in keys:
            raise ValueError("is not a Tiled map, but a recipe file, for `fastgen run`")
        raise ValueError("is not a Tiled map")
    if (orientation := document.get("orientation", "orthogonal")) not in ("orthogonal", "isometric"):
        raise ValueError(
            f"has the orientation {brief(orientation)}; only orthogonal and isometric maps are grids of squares"
        )
