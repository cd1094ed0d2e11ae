"""What is measured on the map, or on the part of a huge one that is in view."""

import itertools
from typing import Any

import numpy as np

from fastgen.analysis.metrics import endpoints, has_floor, metrics
from fastgen.analysis.paths import shortest_path
from fastgen.analysis.regions import floor_regions
from fastgen.core.geometry import Area
from fastgen.formats.pictures import UNREACHED, WALL
from fastgen.maps import Map
from fastgen.maps.marks import Rows
from fastgen.viewer.limits import TooMuchWorkError
from fastgen.viewer.query import Query
from fastgen.viewer.scene import Scene
from fastgen.viewer.tiles import painted


def survey(query: Query) -> dict[str, Any]:
    scene = query.scene()
    try:
        level = scene.cells(focus := query.focus(scene))
    except TooMuchWorkError as error:  # The picture is made in smaller parts, and may still be shown.
        return {"refusal": str(error), "ends": None, "shades": None}
    figures = metrics(level)
    ends = endpoints(level) if query.values.get("way") == "true" and has_floor(level) else None
    return {
        "metrics": figures | {"digest": f"{figures['digest']:016x}"},
        "cutRegions": None if focus == scene.world else _cut_regions(level, focus, scene.world),
        "ends": ends and [[*point] for point in ends],
        "way": _corners_of_way(shortest_path(level, *ends)) if ends else [],
        "shades": _shades(scene, focus) if query.values.get("colour") == "distance" else None,
    }


def _cut_regions(level: Map, focus: Area, world: Area) -> int:
    """How many regions touch a side beyond which the map goes on."""
    labels = floor_regions(level)[0]
    sides = labels[0], labels[-1], labels[:, 0], labels[:, -1]
    goes_on = focus.y > world.y, focus.bottom < world.bottom, focus.x > world.x, focus.right < world.right
    return len({label for side in itertools.compress(sides, goes_on) for label in side.tolist()} - {0})


def _corners_of_way(way: Rows) -> list[list[int]]:
    if not len(way):  # A map's own start and exit may lie in different regions.
        return []
    turns = np.flatnonzero(np.diff(way, 2, axis=0).any(axis=1)) + 1
    return way[[0, *turns, -1]].tolist()


def _shades(scene: Scene, focus: Area) -> dict[str, Any]:
    """The places in the palette that stand for distances here, nearest first; and the one for no way, if it is used."""
    is_used = np.zeros(256, np.bool_)
    is_used[painted(scene, focus, "distance")] = True
    used = np.flatnonzero(is_used).tolist()
    return {
        "reached": [place for place in used if place not in (WALL, UNREACHED)],
        "unreached": UNREACHED if UNREACHED in used else None,
    }
