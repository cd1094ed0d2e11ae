"""From a document to a map, which carries the document along."""

from dataclasses import dataclass
from pathlib import Path

from fastgen.core.checks import brief
from fastgen.core.geometry import Area
from fastgen.core.maps import Batch, Map, wrap
from fastgen.formats.metadata import place_names, unless_edited, verified
from fastgen.formats.reading import Walls, cut
from fastgen.formats.tiled import as_xml
from fastgen.formats.tiled.bulk import parsed
from fastgen.formats.tiled.document import Document, is_map
from fastgen.formats.tiled.marks import marks_in
from fastgen.formats.tiled.record import TERRAIN, record_in
from fastgen.formats.tiled.syntaxes import syntax_of_map
from fastgen.formats.tiled.walls import Reading, cells_in


@dataclass(frozen=True, eq=False)
class Source:
    """The file that a map was loaded from. It never changes."""

    document: Document
    level: Map
    reading: Reading
    folder: Path
    was_xml: bool


def read(path: Path, window: Area | None, *, layer: str | None = None, walls: Walls | None = None) -> Map | Batch:
    syntax = syntax_of_map(path)
    document, folder = parsed(path.read_bytes(), syntax), path.parent.resolve()
    _check_grid(document)
    names = [] if (record := record_in(document)) is None else place_names(verified(record))
    cells, reading = cells_in(document, folder, record and record.get(TERRAIN), layer, walls)
    level = wrap(cells.bits, cells.width, marks=marks_in(document, reading.origin, folder, names, reading.is_ours))
    made = level if record is None else unless_edited(level, record)
    provenance = made._provenance._replace(document=Source(document, level, reading, folder, syntax is as_xml))
    return cut(wrap(level.bits, level.width, provenance, level._marks), window)


def _check_grid(document: Document) -> None:
    if not is_map(document):
        keys = document if isinstance(document, dict) else {}
        if "format_version" in keys:
            raise ValueError("is not a Tiled map, but the record of the file beside it; load that one")
        raise ValueError("is not a Tiled map" + ", but a recipe file, for `fastgen run`" * ("recipe" in keys))
    if (orientation := document.get("orientation", "orthogonal")) not in ("orthogonal", "isometric"):
        raise ValueError(
            f"has the orientation {brief(orientation)}; only orthogonal and isometric maps are grids of squares"
        )
