"""A tileset's terrain sets, which of their terrains are wall and floor, and which of those is the figure.

In an edge or mixed set, one terrain is the figure, such as a fence, a road or a blob of rock. Its tiles join their
neighbours of that terrain. The other is the ground, which is plain, and shows round the figure.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.autotile import SIDES, TILE_MASKS
from fastgen.core.checks import brief
from fastgen.formats.tiled.as_xml import unknown_elements
from fastgen.formats.tiled.document import Document, new_terrain, tile_size
from fastgen.formats.tiled.paths import located
from fastgen.formats.tiled.tilesets import tiles_in

# The directions in which each type of set has terrains, as bits from north clockwise.
DIRECTIONS = {"corner": 255 ^ SIDES, "edge": SIDES, "mixed": 255}

_THUMBNAIL = 9  # pixels a side
_MIDDLES_OF_EDGES = ([0, 4, 8, 4], [4, 8, 4, 0])  # rows and columns in a thumbnail, from north clockwise


class Choice(NamedTuple):
    """How a map is drawn with a terrain set. Terrains count from 1, and 0 is whatever the other terrain leaves."""

    terrain_set: Document
    wall: int
    floor: int
    type: str  # among DIRECTIONS
    figure: str = "wall"  # or "floor"

    def as_record(self) -> dict[str, str]:
        terrains = _terrains(self.terrain_set)
        chosen = {"wall": self.wall, "floor": self.floor}
        names = {role: f"{self.terrain_set['name']}/{terrains[each - 1]}" for role, each in chosen.items() if each}
        return names | {"type": self.type, "figure": self.figure}

    def terrains_by_tile(self) -> dict[int, list[int]]:
        """Each tile's terrain in eight directions. Values left over from a former type count as 0, as in Tiled."""
        is_used = [DIRECTIONS[self.type] >> direction & 1 for direction in range(8)]
        found = {
            tile["tileid"]: [terrain * counts for terrain, counts in zip(tile["wangid"], is_used, strict=True)]
            for tile in self.terrain_set["wangtiles"]
        }
        return {tile: terrains for tile, terrains in found.items() if any(terrains)}

    def mask(self, terrains: list[int], terrain: int) -> int:
        """The directions in which a tile with these `terrains` has `terrain`, as bits."""
        return sum((each == terrain) << bit for bit, each in enumerate(terrains)) & DIRECTIONS[self.type]


def terrain_sets(tileset: Document) -> list[Document]:
    """A tileset's terrain sets. The `terraintypes` of Tiled before 1.5 are given as a corner set."""
    old = tileset.get("terrains") or [
        each.attrib for kinds in unknown_elements(tileset, "terraintypes") for each in kinds
    ]
    if not old:
        return tileset.get("wangsets", [])
    tiles = []
    for tile in tileset.get("tiles", []):
        if corners := tile.get("terrain"):
            listed = [each or -1 for each in corners.split(",")] if isinstance(corners, str) else corners
            nw, ne, sw, se = (int(each) + 1 for each in listed)
            tiles.append({"tileid": tile["id"], "wangid": [0, ne, 0, se, 0, sw, 0, nw]})
    colours = [new_terrain(each["name"]) for each in old]
    return [{"name": "Terrains", "type": "corner", "tile": -1, "colors": colours, "wangtiles": tiles}]


def chosen(tileset: Document, wall: str | None, floor: str | None) -> Choice:
    """The terrains that these options name. For the figure, see `with_figure`."""
    if not (sets := [each for each in terrain_sets(tileset) if each.get("colors")]):
        raise ValueError("has no terrain set; add one in Tiled, or save it again in Tiled 1.5 or later")
    choices = [choice for each in sets if (choice := _in_set(each, wall, floor, is_only=len(sets) == 1))]
    if len(choices) == 1:
        return choices[0]
    listing = "; ".join(f"{brief(each['name'])} has {', '.join(map(brief, _terrains(each)))}" for each in sets)
    asked = " and ".join(f"{role}={brief(name)}" for role, name in (("wall", wall), ("floor", floor)) if name)
    trouble = f"{asked} should pick two terrains of one set" if asked else "does not say which terrain is wall"
    raise ValueError(f"{trouble}: {listing}; name them with wall= and floor= (--wall, --floor), as NAME or SET/NAME")


def _in_set(terrain_set: Document, wall: str | None, floor: str | None, is_only: bool) -> Choice | None:
    """The choice that these options make within one set, or None if they make none there."""
    walls = _number(terrain_set, wall)
    floors = _number(terrain_set, floor)
    if (wall and not walls) or (floor and not floors) or (walls and walls == floors):
        return None
    others = [each + 1 for each in range(len(terrain_set["colors"])) if each + 1 not in (walls, floors)]
    walls = walls or _called(terrain_set, others, "wall")
    floors = floors or _called(terrain_set, others, "floor")
    others = [each for each in others if each not in (walls, floors)]
    if not (walls or floors):
        return Choice(terrain_set, 1, 0, _type_of(terrain_set)) if is_only and others == [1] else None
    if not (walls and floors) and len(others) > 1:
        return None
    return Choice(terrain_set, walls or sum(others), floors or sum(others), _type_of(terrain_set))


def _type_of(terrain_set: Document) -> str:
    """A set's type. One that is called mixed may still have only corners, or only edges."""
    if terrain_set.get("type") in ("corner", "edge"):
        return terrain_set["type"]
    tiles = [tile["wangid"] for tile in terrain_set["wangtiles"]]
    if not any(any(terrains[::2]) for terrains in tiles):
        return "corner"
    return "mixed" if any(any(terrains[1::2]) for terrains in tiles) else "edge"


def _terrains(terrain_set: Document) -> list[str]:
    return [each.get("name", "") for each in terrain_set["colors"]]


def _number(terrain_set: Document, name: str | None) -> int:
    numbered = [*enumerate(_terrains(terrain_set), 1)] if name else []
    exact = [number for number, each in numbered if name in (each, f"{terrain_set['name']}/{each}")]
    return next(iter(exact or [number for number, each in numbered if each.lower() == str(name).lower()]), 0)


def _called(terrain_set: Document, among: list[int], role: str) -> int:
    return next((each for each in among if _terrains(terrain_set)[each - 1].lower() in (role, f"{role}s")), 0)


def with_figure(choice: Choice, preferred: str = "wall") -> Choice:
    """Decide which terrain is the figure.

    In a mixed set, it is the one that has more of the 47 shapes. Other sets look the same either way.
    """
    tiles = choice.terrains_by_tile().values()
    of_wall, of_floor = (
        len({choice.mask(terrains, terrain) for terrains in tiles} & {*TILE_MASKS.tolist()})
        for terrain in (choice.wall, choice.floor)
    )
    if choice.type == "mixed" and of_wall != of_floor:
        return choice._replace(figure="wall" if of_wall > of_floor else "floor")
    if not (choice.wall and choice.floor):
        return choice._replace(figure="wall" if choice.wall else "floor")
    return choice._replace(figure=preferred if choice.type == "edge" else "wall")


def pictured_figure(choice: Choice, tileset: Document, folder: Path) -> str | None:
    """The figure of an edge set, if its picture shows that clearly.

    A road through grass and a hedge across a yard can have the very same terrains. But in a tile that has both
    terrains, the figure runs through the middle, so the middle has the colour of the figure's edges.
    """
    is_wall = {tile: np.equal(terrains[::2], choice.wall) for tile, terrains in choice.terrains_by_tile().items()}
    is_wall = {tile: edges for tile, edges in is_wall.items() if 0 < edges.sum() < 4}
    if choice.type != "edge" or not is_wall:
        return None
    try:
        thumbnails = _thumbnails([*is_wall], tileset, folder)
    except (OSError, LookupError):  # Tiled reads some pictures that Pillow does not, such as SVG.
        return None
    middle = thumbnails[:, _THUMBNAIL // 2, _THUMBNAIL // 2].mean(axis=0)
    edges = thumbnails[:, *_MIDDLES_OF_EDGES]
    walls = np.array([*is_wall.values()])
    to_wall, to_floor = (np.linalg.norm(edges[each].mean(axis=0) - middle) for each in (walls, ~walls))
    return "wall" if 2 * to_wall < to_floor else "floor" if 2 * to_floor < to_wall else None


def _thumbnails(tiles: list[int], tileset: Document, folder: Path) -> NDArray[np.uint8]:
    """Small pictures of these tiles, as `[tile, y, x, channel]`."""
    from PIL import Image

    def picture_of(holder: Document) -> Image.Image:
        with Image.open(located(folder, holder["image"])) as picture:
            return picture.convert("RGBA")

    if "image" in tileset:
        sheet = picture_of(tileset)
        size = np.array(tile_size(tileset))
        places = [divmod(tile, tileset["columns"] or 1)[::-1] for tile in tiles]
        corners = tileset.get("margin", 0) + places * (size + tileset.get("spacing", 0))
        boxes = np.hstack([corners, corners + size]).tolist()  # Pillow refuses numpy's integers here.
        pictures = [sheet.crop(tuple(box)) for box in boxes]
    else:
        described = tiles_in(tileset)
        pictures = [picture_of(described[tile]) for tile in tiles]
    return np.array([picture.resize((_THUMBNAIL, _THUMBNAIL), Image.Resampling.BOX) for picture in pictures])
