"""Which of a map's tiles are walls: those that the user names, or else those of its only reading."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastgen.core.checks import bad_type, brief
from fastgen.core.geometry import Area
from fastgen.core.maps import Map, wrap
from fastgen.formats.tiled.chunks import bounds_of, gids_in
from fastgen.formats.tiled.document import CELLS_LAYER, WITHOUT_FLIPS, Document, Gids, Origin, object_units, tile_layers
from fastgen.formats.tiled.drawing import FLOOR_TILE
from fastgen.formats.tiled.picked import Picked
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.terrain_sets import chosen, terrain_sets
from fastgen.formats.tiled.tilesets import Tileset, Tilesets

Walls = str | int | Iterable[str | int]

_WALL_WORDS = {"wall", "walls", "collides", "solid"}
_MOST_LISTED = 12


class Reading(NamedTuple):
    """How a document's tiles became cells."""

    layers: list[int]  # among its tile layers; the first takes new walls
    bounds: Area  # in tiles
    origin: Origin
    look: Picked | Terrain


def cells_in(
    document: Document, folder: Path, terrain: Document | None, layer: str | None, walls: Walls | None
) -> tuple[Map, Reading]:
    """`terrain` has the options that fastgen drew this map with, if it used someone's tileset."""
    tiles = _Tiles(document, folder)
    numbers = tiles.named(layer) if layer is not None else tiles.all() if walls is not None else tiles.likely()
    look: Picked | Terrain
    if walls is None and terrain and len(numbers) == 1 and (layer is None or numbers == tiles.likely()):
        level, look = _by_terrain(tiles, numbers[0], terrain)
    elif walls is None and len(numbers) == 1 and (ours := _untouched(tiles, numbers[0])):
        level, look = ours
    else:
        used = sorted({gid for number in numbers for gid in tiles.used(number)})
        if walls is not None:
            picked = _named_by_user(tiles, used, walls)
        else:
            picked = _only_reading(tiles, numbers, used) if layer is None else [*filter(tiles.is_no_floor, used)]
        level, numbers, look = _by_tiles(tiles, numbers, picked)
    _, x, y = tiles.layers[numbers[0]]
    half = 0.5 * (isinstance(look, Terrain) and look.is_corner_set)
    if tiles.bounds.x or tiles.bounds.y or half:
        width, height = object_units(document)
        x, y = x + (tiles.bounds.x + half) * width, y + (tiles.bounds.y + half) * height
    return level, Reading(numbers, tiles.bounds, (x, y), look)


class _Tiles:
    """A document's tile layers, which go by their numbers, and are decoded when first needed."""

    def __init__(self, document: Document, folder: Path) -> None:
        self.layers, self.bounds, self.sets = tile_layers(document), bounds_of(document), Tilesets(document, folder)
        if not self.layers:
            raise ValueError("has no tile layer")
        self.paths = [*_paths(document)]
        self.gids = cache(lambda number: gids_in(self.layers[number].layer, self.bounds))
        self.used = cache(lambda number: sorted({gid & WITHOUT_FLIPS for gid in _distinct(self.gids(number))} - {0}))

    def all(self) -> list[int]:
        return [*range(len(self.layers))]

    def likely(self) -> list[int]:
        named = [number for number in self.all() if self.layers[number].layer.get("name") == CELLS_LAYER]
        if len(named) == 1 or len(self.layers) == 1:
            return named or [0]
        return [number for number in self.all() if self.used(number)] or [0]

    def named(self, name: str) -> list[int]:
        if not isinstance(name, str):
            raise bad_type("layer", name, "should be the name of a tile layer")
        for spellings in (self.paths, [each.layer.get("name", "") for each in self.layers]):
            for fold in (str, str.lower):
                if len(found := [n for n, each in enumerate(spellings) if fold(each) == fold(name)]) == 1:
                    return found
        raise ValueError(f"layer={brief(name)}: should name one of its tile layers, {_listed(self.paths)}")

    def is_no_floor(self, gid: int) -> bool:
        return self.sets.of(gid).is_missing or self.sets.type_of(gid).lower() != "floor"

    def place_of(self, number: int, gid: int) -> str:
        y, x = divmod(int((self.gids(number) & np.uint32(WITHOUT_FLIPS) == gid).argmax()), self.bounds.width)
        tileset = self.sets.of(gid)
        return f"cell ({x + self.bounds.x}, {y + self.bounds.y}) holds tile {gid - tileset.first} of {tileset.name!r}"

    def unclear(self, trouble: str) -> ValueError:
        labels = sorted({label for each in self.sets.all if not each.is_missing for label in _all_of(each.labels)})
        lost = [each.entry["source"] for each in self.sets.all if each.is_missing]
        return ValueError(
            f"{trouble}; its tile layers are {_listed(self.paths)}, and its tile types and properties are "
            f"{_listed(labels)}{f', without the missing {_listed(lost)}' * bool(lost)}. Give layer=NAME (--layer) "
            "for a layer's filled cells, or walls= (--walls) with tile ids, a type or a property"
        )


def _paths(group: Document, above: str = "") -> Iterable[str]:
    for layer in group.get("layers", []):
        if layer["type"] == "tilelayer":
            yield above + layer.get("name", "")
        yield from _paths(layer, f"{above}{layer.get('name', '')}/")


def _all_of(labels: dict[int, set[str]]) -> set[str]:
    return set().union(*labels.values())


def _distinct(gids: Gids) -> list[int]:
    flat = gids.ravel()
    return np.unique(flat[np.append(True, flat[1:] != flat[:-1])]).tolist()


def _listed(names: list[str]) -> str:
    return ", ".join([*map(repr, names[:_MOST_LISTED]), *["..."] * (len(names) > _MOST_LISTED)]) or "none"


def _untouched(tiles: _Tiles, number: int) -> tuple[Map, Picked] | None:
    """A layer of nothing but fastgen's own tiles, unflipped, takes one comparison."""
    gids = tiles.gids(number)
    if not 0 < (least := int(gids.min())) <= (most := int(gids.max())) <= WITHOUT_FLIPS:
        return None
    tileset = tiles.sets.of(least)
    if tileset is not tiles.sets.of(most) or most > (floor := tileset.first + FLOOR_TILE) or not tileset.is_ours:
        return None
    return Map(gids < floor), Picked([*range(tileset.first, floor)], tileset.first)


def _by_terrain(tiles: _Tiles, number: int, names: Document) -> tuple[Map, Terrain]:
    drawn_with = [*dict.fromkeys(map(tiles.sets.of, tiles.used(number)))] or tiles.sets.all
    if not (tileset := next((each for each in drawn_with if terrain_sets(each.contents)), None)):
        raise tiles.unclear("was drawn with a terrain set, which is gone")
    try:
        choice = chosen(tileset.contents, names.get("wall"), names.get("floor"))
    except ValueError:
        raise tiles.unclear(f"was drawn with {_listed([*names.values()])}, which its tileset no longer has") from None
    terrain, gids = Terrain(tileset.contents, choice, tileset.first), tiles.gids(number)
    if terrain.is_corner_set:
        gids = gids[:-1, :-1]
    verdicts = {gid: terrain.is_wall(gid) for gid in _distinct(gids)}
    for gid in [gid for gid, verdict in verdicts.items() if verdict is None]:
        if (kind := tiles.sets.type_of(tile := gid & WITHOUT_FLIPS).lower()) not in ("wall", "floor"):
            raise ValueError(
                f"{tiles.place_of(number, tile)}, which has no terrain; give it the type 'wall' or 'floor'"
            )
        verdicts[gid] = kind == "wall"
    return Map(np.isin(gids, [gid for gid, is_wall in verdicts.items() if is_wall])), terrain


def _by_tiles(tiles: _Tiles, numbers: list[int], picked: list[int]) -> tuple[Map, list[int], Picked]:
    """A cell is wall if any of these layers has one of these tiles there."""
    levels = {number: Picked(picked).walls(tiles.gids(number)) for number in numbers}
    counts = {number: int(np.bitwise_count(level.bits).sum()) for number, level in levels.items()}
    numbers = sorted(filter(counts.get, numbers), key=lambda number: -counts[number]) or numbers[:1]
    if len({tiles.layers[number][1:] for number in numbers}) > 1:
        raise tiles.unclear("has walls on layers that are shifted against each other")
    ours = next((each for each in map(tiles.sets.of, tiles.used(numbers[0])) if each.is_ours), None)
    is_as_typed = ours and all(
        (gid in picked) == (gid < ours.first + FLOOR_TILE)
        for gid in tiles.used(numbers[0])
        if 0 <= gid - ours.first <= FLOOR_TILE
    )
    first = ours.first if ours and is_as_typed and len(numbers) == 1 else None
    bits = np.bitwise_or.reduce([levels[number].bits for number in numbers])
    return wrap(bits, tiles.bounds.width), numbers, Picked(picked, first)


def _only_reading(tiles: _Tiles, numbers: list[int], used: list[int]) -> list[int]:
    is_sketch = len(numbers) == len(used) == 1 and not tiles.gids(numbers[0]).all()
    if is_sketch:
        return [*filter(tiles.is_no_floor, used)]
    words = {gid: {label.lower() for label in tiles.sets.labels(gid)} for gid in used}
    walls = [gid for gid in used if words[gid] & _WALL_WORDS]
    if not (others := [gid for gid in used if gid not in walls and "floor" not in words[gid]]):
        return walls
    if len(walls) + len(others) < len(used):  # floor has a type here, so it is not just whatever is left
        number = next(number for number in numbers if others[0] in tiles.used(number))
        raise tiles.unclear(f"{tiles.place_of(number, others[0])}, whose type is neither 'wall' nor 'floor'")
    has_walls_or_is_ground = (not {*walls}.isdisjoint(tiles.used(each)) or tiles.gids(each).all() for each in numbers)
    if not walls or any(words[gid] for gid in others) or not all(has_walls_or_is_ground):
        raise tiles.unclear("does not say which tiles are walls")
    return walls


def _named_by_user(tiles: _Tiles, used: list[int], walls: Walls) -> list[int]:
    """Each item is a type, a property, an id, or `tileset:id`, whose tileset also holds for the ids after it."""

    @cache
    def labels() -> set[str]:
        needed = {*map(tiles.sets.of, used)}
        return {
            label for each in tiles.sets.all if each in needed or not each.is_missing for label in _all_of(each.labels)
        }

    picked, among = [], tiles.sets.all
    for item in _items(walls, lambda text: text in labels()):
        name, _, number = item.rpartition(":")
        if number.strip().isdecimal():
            among = [each for each in tiles.sets.all if each.name == name] if name else among
            picked.append(_gid(tiles, used, among, int(number), item))
        elif meant := {item} & labels() or {label for label in labels() if label.lower() == item.lower()}:
            picked += [gid for gid in used if meant & tiles.sets.labels(gid)]
        else:
            raise tiles.unclear(f"walls={brief(item)}: is no tile's id, type or true property")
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


def _gid(tiles: _Tiles, used: list[int], among: list[Tileset], number: int, item: str) -> int:
    """Tiled shows a tile's id within its tileset."""
    able = [each for each in among if tiles.sets.of(each.first + number) is each and each.may_have(number)]
    found = [each for each in able if each.first + number in used]
    if len(found) > 1:
        names = [each.name for each in found]
        raise ValueError(f"walls={item}: is in use from {_listed(names)}; say which, as in '{names[0]}:{item}'")
    if not able:
        raise ValueError(f"walls={item}: is in none of its tilesets, {_listed([each.name for each in tiles.sets.all])}")
    return (found or able)[0].first + number
