"""Which of a map's tiles are walls: those that the user names, or else those that the map leaves no doubt about."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np

from fastgen.core.checks import bad_type, brief
from fastgen.core.packing import Cells
from fastgen.formats.reading import Walls
from fastgen.formats.tiled.document import CELLS_LAYER, WITHOUT_FLIPS, Document, Gids, cell_layers
from fastgen.formats.tiled.layer_data import bounds_of, gids_in
from fastgen.formats.tiled.tilesets import Tileset, Tilesets

_WALL_WORDS = {"wall", "walls", "collides", "solid"}
_MAY_BE_FLOOR = re.compile("(?<![a-z])(floor|ground)", re.IGNORECASE)
_MOST_LISTED = 12


class TileLayers:
    """The tile layers that may hold walls. They go by their numbers, and are decoded when first needed."""

    def __init__(self, document: Document, folder: Path) -> None:
        self.layers = cell_layers(document)
        self.bounds = bounds_of(document)
        self.sets = Tilesets(document, folder)
        if not self.layers:
            raise ValueError("has no tile layer for its cells")
        self.all = [*range(len(self.layers))]
        self.paths = [each.path for each in self.layers]
        self.gids = cache(lambda number: gids_in(self.layers[number].layer, self.bounds))
        self.used = cache(lambda number: sorted({gid & WITHOUT_FLIPS for gid in distinct(self.gids(number))} - {0}))

    def likely(self) -> list[int]:
        """The layers to read by default: fastgen's own or the only one, or else all that have tiles."""
        named = [number for number in self.all if self.layers[number].layer.get("name") == CELLS_LAYER]
        if len(named) == 1 or len(self.layers) == 1:
            return named or [0]
        return [number for number in self.all if self.used(number)] or [0]

    def named(self, name: str) -> list[int]:
        if not isinstance(name, str):
            raise bad_type("layer", name, "should be the name of a tile layer")
        for spellings in (self.paths, [each.layer.get("name", "") for each in self.layers]):
            for fold in (str, str.lower):
                if len(found := [n for n, each in enumerate(spellings) if fold(each) == fold(name)]) == 1:
                    return found
        if self.paths.count(name) > 1:
            raise ValueError(f"layer={brief(name)}: several tile layers have that name; rename one in Tiled")
        raise ValueError(f"layer={brief(name)}: should name one of its tile layers, {listed(self.paths)}")

    def holds(self, number: int, gids: list[int]) -> Cells:
        return np.isin(self.gids(number) & np.uint32(WITHOUT_FLIPS), gids)

    def ids(self, gids: list[int]) -> str:
        return "the ids " + listed(sorted({gid - self.sets.of(gid).first for gid in gids}))

    def place_of(self, number: int, gid: int) -> str:
        y, x = divmod(int(self.holds(number, [gid]).argmax()), self.bounds.width)
        tileset = self.sets.of(gid)
        return f"cell ({x + self.bounds.x}, {y + self.bounds.y}) holds tile {gid - tileset.first} of {tileset.name!r}"

    def unclear(self, trouble: str) -> ValueError:
        """An error that says what the map has, and how to name its walls."""
        labels = sorted(self.sets.every_label())
        lost = [each.entry["source"] for each in self.sets.all if each.is_missing]
        labels_text = f"{listed(labels)}, without the missing {listed(lost)}" if lost else listed(labels)
        return ValueError(
            f"{trouble}; its tile layers are {listed(self.paths)}, and its tile types and properties are "
            f"{labels_text}. Give layer=NAME (--layer) "
            "for a layer's filled cells, or walls= (--walls) with a type, a property, tile ids or -1 for empty cells"
        )


def distinct(gids: Gids) -> list[int]:
    flat = gids.ravel()
    return np.unique(flat[np.append(True, flat[1:] != flat[:-1])]).tolist()


def listed(names: list[str] | list[int]) -> str:
    shown = ", ".join(map(repr, names[:_MOST_LISTED])) or "none"
    return f"{shown}, ..." if len(names) > _MOST_LISTED else shown


def named_by_user(tiles: TileLayers, used: list[int], walls: Walls) -> list[int]:
    """The gids that the option `walls` names, with 0 for empty cells.

    Each item is a type, a property, an id, or `tileset:id`, whose tileset also holds for the ids after it.
    """
    picked = []
    among = tiles.sets.all
    for item in _items(walls, lambda text: text in tiles.sets.every_label(used)):
        name, _, number = item.rpartition(":")
        if item == "-1":  # as in Tiled's CSV export
            picked.append(0)
        elif number.strip().isdecimal():
            among = tiles.sets.named(name) if name else among
            picked.append(_gid(tiles, used, among, int(number), item))
        elif alike := {label for label in tiles.sets.every_label(used) if label.lower() == item.lower()}:
            meant = {item} if item in alike else alike
            picked += [gid for gid in used if meant & tiles.sets.labels(gid)]
        else:
            raise tiles.unclear(f"walls={brief(item)}: is no tile's id, type or true property")
    if len(used) > 1 and 0 not in picked and {*picked}.isdisjoint(used):
        warnings.warn(f"walls={brief(walls)}: is nowhere on the map, which has {tiles.ids(used)}", stacklevel=1)
    return picked


def _items(walls: Walls, is_label: Callable[[str], bool]) -> list[str]:
    if isinstance(walls, str):
        is_one = "," not in walls or (any(map(str.isalpha, walls)) and ":" not in walls and is_label(walls))
        items: list[str | int] = [walls] if is_one else [each for each in walls.split(",") if each.strip()]
    else:
        items = [*walls] if isinstance(walls, Iterable) else [walls]
    if not items or any(isinstance(each, bool) or not isinstance(each, str | int | np.integer) for each in items):
        raise bad_type("walls", walls, "should be tile ids, or the name of a tile type or a bool property")
    return [str(each).strip() for each in items]


def _gid(tiles: TileLayers, used: list[int], among: list[Tileset], number: int, item: str) -> int:
    """The gid for a tile id that the user gave. Tiled shows ids within a tileset, so it must be clear which that is."""
    able = [each for each in among if tiles.sets.of(each.first + number) is each and each.may_have(number)]
    found = [each for each in able if each.first + number in used]
    if len(found) > 1:
        names = [each.name for each in found]
        raise ValueError(f"walls={item}: is in use from {listed(names)}; say which, as in '{names[0]}:{item}'")
    if not able:
        raise ValueError(f"walls={item}: is in none of its tilesets, {listed([each.name for each in tiles.sets.all])}")
    return (found or able)[0].first + number


def filled_cells(tiles: TileLayers, number: int) -> list[int]:
    """The gids on a layer that the user named as the walls.

    Tiles of the type "floor" are left out, unless the layer has only those and empty cells, as platforms do.
    """
    used = tiles.used(number)
    walls = [gid for gid in used if tiles.sets.of(gid).is_missing or tiles.sets.type_of(gid).lower() != "floor"]
    return used if not walls and _lies_in_void(tiles, [number], used) else walls


def evident_walls(tiles: TileLayers, numbers: list[int], used: list[int]) -> list[int]:
    """The gids of the walls, if the map has only one reading. `used` are the gids on these layers."""
    if _is_sketch(tiles, numbers, used):
        return used
    words = {gid: {label.lower() for label in tiles.sets.labels(gid)} for gid in used}
    walls = [gid for gid in used if words[gid] & _WALL_WORDS]
    floors = [gid for gid in used if "floor" in words[gid] and gid not in walls]
    others = sorted({*used} - {*walls, *floors})
    if floors and others:  # Floor has a type here, so it is not just whatever is left.
        number = next(number for number in numbers if others[0] in tiles.used(number))
        raise tiles.unclear(f"{tiles.place_of(number, others[0])}, whose type is neither 'wall' nor 'floor'")
    if floors and not walls and _lies_in_void(tiles, numbers, floors):
        raise tiles.unclear("has only floor and empty cells, which may be its walls")
    if floors and _covers(tiles, numbers, floors, walls):
        raise tiles.unclear("has floor that is drawn over walls")
    has_walls_or_is_ground = (not {*walls}.isdisjoint(tiles.used(each)) or tiles.gids(each).all() for each in numbers)
    if others and (not walls or any(words[gid] for gid in others) or not all(has_walls_or_is_ground)):
        raise tiles.unclear(f"does not say which tiles are walls, among {tiles.ids(used)}")
    return walls


def _is_sketch(tiles: TileLayers, numbers: list[int], used: list[int]) -> bool:
    """Whether the map is one tile and empty cells, with nothing to suggest that this tile is floor."""
    if len(numbers) > 1 or len(used) != 1 or tiles.gids(numbers[0]).all():
        return False
    kind = "" if tiles.sets.of(used[0]).is_missing else tiles.sets.type_of(used[0])
    return not _MAY_BE_FLOOR.search(f"{tiles.paths[numbers[0]]} {kind}")


def _lies_in_void(tiles: TileLayers, numbers: list[int], floors: list[int]) -> bool:
    """Whether there are empty cells that may be walls. In a map that fastgen drew, an erased cell is floor."""
    is_filled = np.logical_or.reduce([tiles.gids(number) != 0 for number in numbers])
    return not is_filled.all() and not any(tiles.sets.of(gid).is_ours for gid in floors)


def _covers(tiles: TileLayers, numbers: list[int], floors: list[int], walls: list[int]) -> bool:
    """Whether any cell's topmost tile is floor, with a wall below it."""
    if len(numbers) == 1:
        return False
    has_wall = is_covered = np.zeros(tiles.gids(numbers[0]).shape, np.bool_)
    for number in numbers:
        is_wall = tiles.holds(number, walls)
        is_covered = (is_covered | has_wall & tiles.holds(number, floors)) & ~is_wall
        has_wall = has_wall | is_wall
    return bool(is_covered.any())
