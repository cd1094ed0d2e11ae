"""The gids of the walls, where the user has named no tiles."""

import re

import numpy as np

from fastgen.formats.tiled.tile_layers import TileLayers

_WALL_WORDS = {"wall", "walls", "collides", "solid"}
_MAY_BE_FLOOR = re.compile("(?<![a-z])(floor|ground)", re.IGNORECASE)


def filled_cells(tiles: TileLayers, number: int) -> list[int]:
    """Tiles of type floor are left out, unless they are all that fills part of a layer, as platforms do."""
    used = tiles.used(number)
    walls = [gid for gid in used if tiles.sets.of(gid).is_missing or tiles.sets.type_of(gid).lower() != "floor"]
    return used if not walls and _lies_in_void(tiles, [number], used) else walls


def evident_walls(tiles: TileLayers, numbers: list[int], used: list[int]) -> list[int]:
    """Those of the map's only reading. `used` are the gids on these layers."""
    if _is_sketch(tiles, numbers, used):
        return used
    words = {gid: {label.lower() for label in tiles.sets.labels(gid)} for gid in used}
    walls = [gid for gid in used if words[gid] & _WALL_WORDS]
    floors = [gid for gid in used if "floor" in words[gid] and gid not in walls]
    others = sorted({*used} - {*walls, *floors})
    if floors and others:  # floor has a type here, so it is not just whatever is left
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
    """One tile and empty cells, and nothing to suggest that this tile is what one walks on."""
    if len(numbers) > 1 or len(used) != 1 or tiles.gids(numbers[0]).all():
        return False
    kind = "" if tiles.sets.of(used[0]).is_missing else tiles.sets.type_of(used[0])
    return not _MAY_BE_FLOOR.search(f"{tiles.paths[numbers[0]]} {kind}")


def _lies_in_void(tiles: TileLayers, numbers: list[int], floors: list[int]) -> bool:
    """In a map that fastgen drew, an erased cell is floor."""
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
