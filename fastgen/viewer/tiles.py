"""The pixels of the map."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import one_of, whole
from fastgen.core.geometry import Area
from fastgen.formats import pictures
from fastgen.maps import from_patch, patch_of
from fastgen.maps.patch import Patch
from fastgen.maps.provenance import Provenance
from fastgen.viewer.limits import check_size, is_huge
from fastgen.viewer.query import Query
from fastgen.viewer.rough import Likeness, likeness
from fastgen.viewer.scene import Scene


def tile(query: Query) -> bytes:
    """A place in the palette for every `step`th cell of `area`, row by row. Then come any sentences on what they lack.

    Without a `colour`, the layers whose indices are listed in `layers` are drawn.
    """
    scene = query.scene()
    area = query.area("area")
    step = whole("step", query.numbers("step", "1")[0], 1, 2**40)
    shown = query.numbers("layers", "-1")
    # A hidden layer keeps its place in the list, so that the others keep their colours.
    names = [name if index in shown else "" for index, name in enumerate(scene.layers)]
    places, caveat = _sampled(scene, area, step, names)
    if colour := query.values.get("colour"):
        _colour_focus(places, area, step, scene, query.focus(scene), colour)
    return places.tobytes() + caveat.encode()


@lru_cache(maxsize=2)
def painted(scene: Scene, focus: Area, colour: str) -> NDArray[np.uint8]:
    one_of("colour", colour, pictures.COLOURINGS)
    return pictures.paint(scene.cells(focus), colour)


def _sampled(scene: Scene, area: Area, step: int, layers: list[str]) -> tuple[NDArray[np.uint8], str]:
    if is_huge(area) and scene.has_likeness:
        assert scene.request
        scene.check_holds(area)
        check_size(area.shrunk(step))
        rough = likeness(scene.request, area, step)
        return _with_layers(rough.patch, scene, layers), _caveat(rough)
    return _with_layers(patch_of(scene.cells(area)), scene, layers)[::step, ::step], ""


def _caveat(rough: Likeness) -> str:
    """It has a line for each thing that is lacking, so that the page can merge those of several tiles."""
    lines = [f"Not shown: {', '.join(dict.fromkeys(rough.left_out))}."] if rough.left_out else []
    if rough.is_blurred:
        lines.append("Fine shapes are blurred.")
    return "\n".join(lines)


def _with_layers(part: Patch, scene: Scene, layers: list[str]) -> NDArray[np.uint8]:
    """A part of a map may have lost the recipe, which tells the set pieces from other layers."""
    made = Provenance(scene.request and scene.request.recipe)
    return pictures.paint(from_patch(part, made), "layers", layers)


def _colour_focus(places: NDArray[np.uint8], area: Area, step: int, scene: Scene, focus: Area, colour: str) -> None:
    """Paint over those of a tile's `places` that lie within `focus`."""
    shared = area.within(focus)
    if not shared.width * shared.height:
        return
    skip_x = (area.x - shared.x) % step
    skip_y = (area.y - shared.y) % step
    seen = painted(scene, focus, colour)[shared.relative_to(focus).slices()][skip_y::step, skip_x::step]
    x = (shared.x + skip_x - area.x) // step
    y = (shared.y + skip_y - area.y) // step
    places[y : y + seen.shape[0], x : x + seen.shape[1]] = seen
