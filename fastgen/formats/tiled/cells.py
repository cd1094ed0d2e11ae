"""How a map's tiles become cells, and how they are drawn again where those cells change."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import one_of
from fastgen.core.geometry import Area
from fastgen.formats.reading import Walls
from fastgen.formats.tiled.document import WITHOUT_FLIPS, Document, Gids, Origin, on_screen
from fastgen.formats.tiled.our_tiles import FLOOR_TILE, our_tiles
from fastgen.formats.tiled.record import TERRAIN
from fastgen.formats.tiled.surroundings import Surroundings
from fastgen.formats.tiled.terrain import TerrainTiles
from fastgen.formats.tiled.terrain_sets import DIRECTIONS, Choice, chosen, terrain_sets, with_figure
from fastgen.formats.tiled.tilesets import Tileset
from fastgen.formats.tiled.wall_tiles import TileLayers, distinct, evident_walls, filled_cells, listed, named_by_user
from fastgen.maps import Map, wrap


class WallTiles(NamedTuple):
    """Walls that are a choice of tiles. New cells are drawn in the manner of those that are there."""

    wall_tiles: list[int]  # gids without flips
    our_first: int | None = None  # the first gid of fastgen's tileset, if the cells are drawn with that

    def walls(self, gids: Gids) -> Map:
        return Map(np.isin(gids & np.uint32(WITHOUT_FLIPS), self.wall_tiles))

    def redrawn(self, gids: Gids, before: Map, after: Map, surroundings: Surroundings) -> Gids:
        """The gids for the cells `after`.

        A wall whose outline changes is redrawn too, unless the designer has given it a special tile.
        """
        old, new = (our_tiles(level, surroundings) for level in (before, after))
        is_changed = before.walls != after.walls
        if self.our_first:
            is_ours = (gids & np.uint32(WITHOUT_FLIPS)) - np.uint32(self.our_first) < FLOOR_TILE
            return np.where(is_changed | (old != new) & is_ours, new + np.uint32(self.our_first), gids)
        usual = self._usual(gids, old, needs_wall=bool(after.bits.any()))
        return np.where(is_changed | (old != new) & (gids == usual[old]), usual[new], gids)

    def _usual(self, gids: Gids, shapes: NDArray[np.uint8], needs_wall: bool) -> Gids:
        """The commonest gid for each outline of a wall, and then for floor."""
        if needs_wall and not self.wall_tiles:
            raise ValueError("its layer has no wall, so nothing says which tile a new one should get")
        walls = gids[shapes != FLOOR_TILE]
        any_wall = commonest(walls, next(iter(self.wall_tiles), 0))
        kinds = shapes[shapes != FLOOR_TILE]
        usual = [commonest(walls[kinds == shape], any_wall) for shape in range(FLOOR_TILE)]
        return np.array([*usual, commonest(gids[shapes == FLOOR_TILE], 0)], np.uint32)


def commonest(gids: Gids, otherwise: int) -> int:
    values, counts = np.unique(gids, return_counts=True)
    return int(values[counts.argmax()]) if len(values) else otherwise


class Reading(NamedTuple):
    """How a document's tiles became cells."""

    layers: list[int]  # These are indices into its `cell_layers`. New walls go on the first.
    bounds: Area  # in tiles
    origin: Origin
    look: WallTiles | TerrainTiles

    @property
    def is_ours(self) -> bool:
        """Whether fastgen drew the map."""
        return isinstance(self.look, TerrainTiles) or bool(self.look.our_first)


def cells_in(
    document: Document, folder: Path, record: Document, layer: str | None, walls: Walls | None
) -> tuple[Map, Reading]:
    """Find a document's cells, and say how they were read. `record` is empty for a map that fastgen did not make."""
    tiles = TileLayers(document, folder)
    numbers = tiles.named(layer) if layer is not None else tiles.all if walls is not None else tiles.likely()
    look: WallTiles | TerrainTiles
    if walls is None and record.get(TERRAIN) and len(numbers) == 1 and (layer is None or numbers == tiles.likely()):
        level, look = _by_terrain(tiles, numbers[0], record)
    elif walls is None and len(numbers) == 1 and (ours := _untouched(tiles, numbers[0])):
        level, look = ours
    else:
        used = sorted({gid for number in numbers for gid in tiles.used(number)})
        if walls is not None:
            picked = named_by_user(tiles, used, walls)
        else:
            picked = evident_walls(tiles, numbers, used) if layer is None else filled_cells(tiles, numbers[0])
        level, numbers, look = _by_tiles(tiles, numbers, picked)
    _, x, y, _ = tiles.layers[numbers[0]]
    # The tiles of a corner set lie on the cells' corners.
    half = 0.5 if isinstance(look, TerrainTiles) and look.is_corner_set else 0.0
    if tiles.bounds.x or tiles.bounds.y or half:
        across, down = on_screen(document, tiles.bounds.x + half, tiles.bounds.y + half)
        x, y = x + across, y + down
    return level, Reading(numbers, tiles.bounds, Origin(x, y), look)


def _untouched(tiles: TileLayers, number: int) -> tuple[Map, WallTiles] | None:
    """Read a layer by one comparison, if it holds nothing but fastgen's own tiles, unflipped. Any other gives None."""
    gids = tiles.gids(number)
    if not 0 < (least := int(gids.min())) <= (most := int(gids.max())) <= WITHOUT_FLIPS:
        return None
    tileset = tiles.sets.of(least)
    if tileset is not tiles.sets.of(most) or most > (floor := tileset.first + FLOOR_TILE) or not tileset.is_ours:
        return None
    return Map(gids < floor), WallTiles([*range(tileset.first, floor)], tileset.first)


def _by_terrain(tiles: TileLayers, number: int, record: Document) -> tuple[Map, TerrainTiles]:
    """The cells of a layer that fastgen drew with someone's terrain set."""
    drawn_with = [*dict.fromkeys(map(tiles.sets.of, tiles.used(number)))] or tiles.sets.all
    if not (tileset := next((each for each in drawn_with if terrain_sets(each.contents)), None)):
        raise tiles.unclear("was drawn with a terrain set, which is gone")
    terrain = TerrainTiles(tileset.contents, _recorded_choice(tiles, tileset, record), tileset.first)
    gids = tiles.gids(number)[:-1, :-1] if terrain.is_corner_set else tiles.gids(number)
    verdicts = {gid: terrain.is_wall(gid) for gid in distinct(gids)}
    for gid in [gid for gid, verdict in verdicts.items() if verdict is None]:
        tile = gid & WITHOUT_FLIPS
        kind = tiles.sets.type_of(tile).lower()
        if (
            "type" not in record[TERRAIN]
            and tiles.sets.of(tile) is tileset
            and not tileset.may_have(tile - tileset.first)
        ):
            kind = terrain.choice.figure  # Version 0.2 could give a lone figure an id that its tileset skips.
        if kind not in ("wall", "floor"):
            raise ValueError(
                f"{tiles.place_of(number, tile)}, which has no terrain; give it the type 'wall' or 'floor'"
            )
        verdicts[gid] = kind == "wall"
    return Map(np.isin(gids, [gid for gid, is_wall in verdicts.items() if is_wall])), terrain


def _recorded_choice(tiles: TileLayers, tileset: Tileset, record: Document) -> Choice:
    recorded = record[TERRAIN]
    try:
        choice = chosen(tileset.contents, recorded.get("wall"), recorded.get("floor"))
    except ValueError:
        names = [recorded[role] for role in ("wall", "floor") if role in recorded]
        raise tiles.unclear(f"was drawn with {listed(names)}, which its tileset no longer has") from None
    if "type" in recorded:
        one_of("type", recorded["type"], tuple(DIRECTIONS))
        one_of("figure", recorded["figure"], ("wall", "floor"))
        return choice._replace(type=recorded["type"], figure=recorded["figure"])
    # Version 0.2 recorded only the terrains, and drew a corner set with left-over edges as a mixed one.
    if choice.type == "corner" and record.get("shape") == [tiles.bounds.height, tiles.bounds.width]:
        has_edges = any(any(tile["wangid"][::2]) for tile in choice.terrain_set["wangtiles"])
        choice = choice._replace(type="mixed" if has_edges else "corner")
    return with_figure(choice)


def _by_tiles(tiles: TileLayers, numbers: list[int], picked: list[int]) -> tuple[Map, list[int], WallTiles]:
    """Read the cells from a choice of tiles. A cell is wall if any of these layers has a `picked` tile there."""
    if 0 in picked and len(numbers := [*filter(tiles.used, numbers)] or numbers[:1]) > 1:
        raise ValueError(f"walls=-1 needs layer= (--layer), to say whose empty cells: {listed(tiles.paths)}")
    levels = {number: WallTiles(picked).walls(tiles.gids(number)) for number in numbers}
    counts = {number: int(np.bitwise_count(level.bits).sum()) for number, level in levels.items()}
    numbers = sorted(filter(counts.get, numbers), key=lambda number: -counts[number]) or numbers[:1]
    if len({(tiles.layers[number].x, tiles.layers[number].y) for number in numbers}) > 1:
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
