"""Which of a map's tiles are walls: those that the user names, or else those of its only reading."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.maps import Map, wrap
from fastgen.formats.reading import Walls
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Document, Origin, object_units
from fastgen.formats.tiled.drawing import FLOOR_TILE
from fastgen.formats.tiled.evident_walls import evident_walls, filled_cells
from fastgen.formats.tiled.terrain import Terrain
from fastgen.formats.tiled.terrain_sets import chosen, terrain_sets
from fastgen.formats.tiled.tile_layers import TileLayers, distinct, listed
from fastgen.formats.tiled.wall_tiles import WallTiles
from fastgen.formats.tiled.walls_option import named_by_user


class Reading(NamedTuple):
    """How a document's tiles became cells."""

    layers: list[int]  # among its tile layers; the first takes new walls
    bounds: Area  # in tiles
    origin: Origin
    look: WallTiles | Terrain

    @property
    def is_ours(self) -> bool:
        """Whether fastgen drew the map."""
        return isinstance(self.look, Terrain) or bool(self.look.our_first)


def cells_in(
    document: Document, folder: Path, terrain: Document | None, layer: str | None, walls: Walls | None
) -> tuple[Map, Reading]:
    """`terrain` has the options that fastgen drew this map with, if it used someone's tileset."""
    tiles = TileLayers(document, folder)
    numbers = tiles.named(layer) if layer is not None else tiles.all() if walls is not None else tiles.likely()
    look: WallTiles | Terrain
    if walls is None and terrain and len(numbers) == 1 and (layer is None or numbers == tiles.likely()):
        level, look = _by_terrain(tiles, numbers[0], terrain)
    elif walls is None and len(numbers) == 1 and (ours := _untouched(tiles, numbers[0])):
        level, look = ours
    else:
        used = sorted({gid for number in numbers for gid in tiles.used(number)})
        if walls is not None:
            picked = named_by_user(tiles, used, walls)
        else:
            picked = evident_walls(tiles, numbers, used) if layer is None else filled_cells(tiles, numbers[0])
        level, numbers, look = _by_tiles(tiles, numbers, picked)
    _, x, y = tiles.layers[numbers[0]]
    half = 0.5 * (isinstance(look, Terrain) and look.is_corner_set)
    if tiles.bounds.x or tiles.bounds.y or half:
        width, height = object_units(document)
        x, y = x + (tiles.bounds.x + half) * width, y + (tiles.bounds.y + half) * height
    return level, Reading(numbers, tiles.bounds, (x, y), look)


def _untouched(tiles: TileLayers, number: int) -> tuple[Map, WallTiles] | None:
    """A layer of nothing but fastgen's own tiles, unflipped, takes one comparison."""
    gids = tiles.gids(number)
    if not 0 < (least := int(gids.min())) <= (most := int(gids.max())) <= WITHOUT_FLIPS:
        return None
    tileset = tiles.sets.of(least)
    if tileset is not tiles.sets.of(most) or most > (floor := tileset.first + FLOOR_TILE) or not tileset.is_ours:
        return None
    return Map(gids < floor), WallTiles([*range(tileset.first, floor)], tileset.first)


def _by_terrain(tiles: TileLayers, number: int, names: Document) -> tuple[Map, Terrain]:
    drawn_with = [*dict.fromkeys(map(tiles.sets.of, tiles.used(number)))] or tiles.sets.all
    if not (tileset := next((each for each in drawn_with if terrain_sets(each.contents)), None)):
        raise tiles.unclear("was drawn with a terrain set, which is gone")
    try:
        choice = chosen(tileset.contents, names.get("wall"), names.get("floor"))
    except ValueError:
        raise tiles.unclear(f"was drawn with {listed([*names.values()])}, which its tileset no longer has") from None
    terrain, gids = Terrain(tileset.contents, choice, tileset.first), tiles.gids(number)
    if terrain.is_corner_set:
        gids = gids[:-1, :-1]
    verdicts = {gid: terrain.is_wall(gid) for gid in distinct(gids)}
    for gid in [gid for gid, verdict in verdicts.items() if verdict is None]:
        if (kind := tiles.sets.type_of(tile := gid & WITHOUT_FLIPS).lower()) not in ("wall", "floor"):
            raise ValueError(
                f"{tiles.place_of(number, tile)}, which has no terrain; give it the type 'wall' or 'floor'"
            )
        verdicts[gid] = kind == "wall"
    return Map(np.isin(gids, [gid for gid, is_wall in verdicts.items() if is_wall])), terrain


def _by_tiles(tiles: TileLayers, numbers: list[int], picked: list[int]) -> tuple[Map, list[int], WallTiles]:
    """A cell is wall if any of these layers has one of these tiles there."""
    if 0 in picked and len(numbers := [*filter(tiles.used, numbers)] or numbers[:1]) > 1:
        raise ValueError(f"walls=-1 needs layer= (--layer), to say whose empty cells: {listed(tiles.paths)}")
    levels = {number: WallTiles(picked).walls(tiles.gids(number)) for number in numbers}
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
    return wrap(bits, tiles.bounds.width), numbers, WallTiles(picked, first)
