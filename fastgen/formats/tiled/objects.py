"""A map's start, exit and marks, as the objects that fastgen writes."""

import json
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fastgen.core.geometry import Point
from fastgen.core.maps import Map
from fastgen.formats.tiled.as_xml import NOT_XML
from fastgen.formats.tiled.runs import Rows, Run

_Group = tuple[str, str, Rows]  # a type, a name and pixels


def objects_of(level: Map, ends: Mapping[str, Point], units: Sequence[int]) -> list[Run]:
    groups = [(kind, kind, _centres([[*end]], units)) for kind, end in ends.items()]
    groups += [("room", "", level.rooms * np.tile(units, 2)), ("door", "", level.doors * np.tile(units, 2))]
    runs, links = _numbered(groups + _places(level.places, units), 1), level.links
    links = links[np.lexsort(links.T[::-1])] + np.array([0, 1 + len(ends)])
    return [Run("room", "", run.rows, links) if run.kind == "room" else run for run in runs]


def place_objects(places: Mapping[str, ArrayLike], units: Sequence[int], first_id: int) -> list[Run]:
    return _numbered(_places(places, units), first_id)


def shown_names(names: Collection[str]) -> dict[str, str]:
    """A name that XML cannot hold is shown as a JSON string, and never as another of the names."""
    shown = {}
    for name in names:
        text = name
        while NOT_XML.search(text) or (text != name and text in names):
            text = json.dumps(text)
        shown[name] = text
    return shown


def _places(places: Mapping[str, ArrayLike], units: Sequence[int]) -> list[_Group]:
    shown = shown_names(places)
    return [("place", shown[name], _centres(cells, units)) for name, cells in places.items()]


def _centres(cells: ArrayLike, units: Sequence[int]) -> Rows:
    return np.array(cells, np.int64).reshape(-1, 2) * units + np.floor_divide(units, 2)


def _numbered(groups: list[_Group], next_id: int) -> list[Run]:
    runs = []
    for kind, name, pixels in groups:
        if len(pixels):
            runs.append(Run(kind, name, np.column_stack([next_id + np.arange(len(pixels)), pixels])))
            next_id += len(pixels)
    return runs
