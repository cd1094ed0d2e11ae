"""A tileset's terrain sets, and which of their terrains are wall and floor."""

from typing import NamedTuple

from fastgen.core.checks import brief
from fastgen.formats.tiled.as_xml import unknown_elements
from fastgen.formats.tiled.document import Document, new_terrain


class Choice(NamedTuple):
    """Terrains count from 1. A 0 is whatever the other terrain leaves."""

    terrain_set: Document
    wall: int
    floor: int

    def names(self) -> dict[str, str]:
        """The options that make this choice."""
        terrains = _terrains(self.terrain_set)
        chosen = {"wall": self.wall, "floor": self.floor}
        return {role: f"{self.terrain_set['name']}/{terrains[each - 1]}" for role, each in chosen.items() if each}


def terrain_sets(tileset: Document) -> list[Document]:
    """Also the `terraintypes` of Tiled before 1.5, as a corner set."""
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
    walls, floors = _number(terrain_set, wall), _number(terrain_set, floor)
    if (wall and not walls) or (floor and not floors) or (walls and walls == floors):
        return None
    others = [each + 1 for each in range(len(terrain_set["colors"])) if each + 1 not in (walls, floors)]
    walls = walls or _called(terrain_set, others, "wall")
    floors = floors or _called(terrain_set, others, "floor")
    others = [each for each in others if each not in (walls, floors)]
    if not (walls or floors):
        return Choice(terrain_set, 1, 0) if is_only and others == [1] else None
    if not (walls and floors) and len(others) > 1:
        return None
    return Choice(terrain_set, walls or sum(others), floors or sum(others))


def _terrains(terrain_set: Document) -> list[str]:
    return [each.get("name", "") for each in terrain_set["colors"]]


def _number(terrain_set: Document, name: str | None) -> int:
    numbered = [*enumerate(_terrains(terrain_set), 1)] if name else []
    exact = [number for number, each in numbered if name in (each, f"{terrain_set['name']}/{each}")]
    return next(iter(exact or [number for number, each in numbered if each.lower() == str(name).lower()]), 0)


def _called(terrain_set: Document, among: list[int], role: str) -> int:
    return next((each for each in among if _terrains(terrain_set)[each - 1].lower() in (role, f"{role}s")), 0)
