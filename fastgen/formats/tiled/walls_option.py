"""The tiles that the option `walls` names."""

import warnings
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from fastgen.core.checks import bad_type, brief
from fastgen.formats.reading import Walls
from fastgen.formats.tiled.tile_layers import TileLayers, all_of, listed
from fastgen.formats.tiled.tilesets import Tileset


def named_by_user(tiles: TileLayers, used: list[int], walls: Walls) -> list[int]:
    """Their gids, with 0 for empty cells.

    Each item is a type, a property, an id, or `tileset:id`, whose tileset also holds for the ids after it.
    """

    @cache
    def labels() -> set[str]:
        needed = {*map(tiles.sets.of, used)}
        return {
            label for each in tiles.sets.all if each in needed or not each.is_missing for label in all_of(each.labels)
        }

    picked, among = [], tiles.sets.all
    for item in _items(walls, lambda text: text in labels()):
        name, _, number = item.rpartition(":")
        if item == "-1":  # as in Tiled's CSV export
            picked.append(0)
        elif number.strip().isdecimal():
            among = [each for each in tiles.sets.all if each.name == name] if name else among
            picked.append(_gid(tiles, used, among, int(number), item))
        elif meant := {item} & labels() or {label for label in labels() if label.lower() == item.lower()}:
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
    """Tiled shows a tile's id within its tileset."""
    able = [each for each in among if tiles.sets.of(each.first + number) is each and each.may_have(number)]
    found = [each for each in able if each.first + number in used]
    if len(found) > 1:
        names = [each.name for each in found]
        raise ValueError(f"walls={item}: is in use from {listed(names)}; say which, as in '{names[0]}:{item}'")
    if not able:
        raise ValueError(f"walls={item}: is in none of its tilesets, {listed([each.name for each in tiles.sets.all])}")
    return (found or able)[0].first + number
