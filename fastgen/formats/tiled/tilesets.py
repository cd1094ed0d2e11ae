"""A map's tilesets, inside it or in files of their own, and what they say of each tile."""

import codecs
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from pathlib import Path

from fastgen.core.checks import whole
from fastgen.formats.reading import blaming
from fastgen.formats.tiled import as_json, as_xml
from fastgen.formats.tiled.document import NAME, WITHOUT_FLIPS, Document, is_true, type_of
from fastgen.formats.tiled.our_tiles import OUR_TYPES
from fastgen.formats.tiled.paths import located

_HAS_SHAPES = "collision"  # the label of a tile that was given shapes in Tiled's collision editor


def opened(path: Path, purpose: str) -> Document:
    """Read a template or a tileset. `purpose` says in an error why it is needed."""
    if not path.is_file():
        raise ValueError(f"needs the missing file {str(path)!r} {purpose}")
    data = path.read_bytes()
    with blaming(path):
        return parsed_once(data)


@lru_cache(8)
def parsed_once(data: bytes) -> Document:
    """Parse a template or a tileset. Many maps share one, so the result must not be changed."""
    is_json = data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")  # These files have many suffixes.
    return as_json.parse(data) if is_json else as_xml.parse(data)


def tiles_in(tileset: Document) -> dict[int, Document]:
    """The tiles of which a tileset says anything, by their ids."""
    return {tile["id"]: tile for tile in tileset.get("tiles", [])}


def tile_ids(tileset: Document) -> Collection[int]:
    """All of a tileset's ids. The tiles of one picture count from 0, but a collection of images may skip any."""
    with_images = {tile["id"] for tile in tileset.get("tiles", []) if "image" in tile}
    return with_images or range(tileset.get("tilecount", WITHOUT_FLIPS))


class Tileset:
    """One of a map's tilesets. Its file is opened only if its tiles are asked about."""

    def __init__(self, entry: Document, folder: Path) -> None:
        self.entry = entry
        self.first = whole("firstgid", entry.get("firstgid"), 1, WITHOUT_FLIPS)
        self._path = located(folder, entry["source"]) if "source" in entry else None
        self.is_missing = bool(self._path and not self._path.is_file())
        self.stem = Path(entry.get("source", "")).stem

    @cached_property
    def contents(self) -> Document:
        if self.is_missing and self.stem == NAME:
            return {}
        return opened(self._path, "to tell walls from floor") if self._path else self.entry

    @property
    def name(self) -> str:
        """The name that Tiled shows, or else that of its file."""
        return self.stem if self.is_missing else self.contents.get("name") or self.stem

    @cached_property
    def types(self) -> dict[int, str]:
        given = {number: type_of(tile) for number, tile in tiles_in(self.contents).items() if type_of(tile)}
        return OUR_TYPES | given if NAME in (self.name, self.stem) else given

    @cached_property
    def labels(self) -> dict[int, set[str]]:
        """Each tile's type, its properties that are true, and whether it has collision shapes."""
        found = {number: {kind} for number, kind in self.types.items()}
        for number, tile in tiles_in(self.contents).items():
            true = [each["name"] for each in tile.get("properties", []) if is_true(each.get("value"))]
            found.setdefault(number, set()).update(true)
            if tile.get("objectgroup", {}).get("objects"):
                found[number].add(_HAS_SHAPES)
        return found

    def may_have(self, number: int) -> bool:
        return self.is_missing or number in tiles_in(self.contents) or number in tile_ids(self.contents)

    @property
    def is_ours(self) -> bool:
        """Whether it starts with fastgen's tiles, whatever its name, and whatever tiles follow those."""
        return (self.name == NAME or not self.is_missing) and OUR_TYPES.items() <= self.types.items()


class Tilesets:
    def __init__(self, document: Document, folder: Path) -> None:
        self.all = sorted((Tileset(entry, folder) for entry in document["tilesets"]), key=lambda each: each.first)
        self.of = cache(self._of)

    def _of(self, gid: int) -> Tileset:
        for each in reversed(self.all):
            if each.first <= gid:
                return each
        raise ValueError(f"holds tile {gid}, which is in none of its tilesets")

    def named(self, name: str) -> list[Tileset]:
        """The tilesets of that name, or else those whose files have it."""
        return [each for each in self.all if each.name == name] or [each for each in self.all if each.stem == name]

    def labels(self, gid: int) -> set[str]:
        tileset = self.of(gid)
        return tileset.labels.get(gid - tileset.first, set())

    def every_label(self, used: Collection[int] = ()) -> set[str]:
        """The labels in all the tilesets. One whose file is missing is passed over, unless it has a `used` gid."""
        needed = {*map(self.of, used)}
        known = [each for each in self.all if each in needed or not each.is_missing]
        return {label for each in known for labels in each.labels.values() for label in labels}

    def type_of(self, gid: int) -> str:
        tileset = self.of(gid)
        return tileset.types.get(gid - tileset.first, "")
