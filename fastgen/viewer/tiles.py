"""The pixels of the map."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import one_of, whole
from fastgen.core.geometry import Area
from fastgen.formats import pictures
from fastgen.maps import from_patch, patch_of
from fastgen.maps.provenance import Provenance
from fastgen.viewer.limits import check_size, is_huge
from fastgen.viewer.query import Query
from fastgen.viewer.rough import likeness
from fastgen.viewer.sampling import Likeness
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
    if is_huge(area) and scene.has_likeness:
        drawn, stride = _likeness_of(scene, area, step), 1
    else:
        drawn, stride = Likeness(patch_of(scene.cells(area))), step
    # A part of a map may have lost the recipe, which tells the set pieces from other layers.
    level = from_patch(drawn.patch, Provenance(scene.request and scene.request.recipe))
    places = pictures.paint(level, "layers", names)[::stride, ::stride]
    if colour := query.values.get("colour"):
        _colour_focus(places, area, step, scene, query.focus(scene), colour)
    return places.tobytes() + _caveat(drawn).encode()


@lru_cache(maxsize=2)
def painted(scene: Scene, focus: Area, colour: str) -> NDArray[np.uint8]:
    one_of("colour", colour, pictures.COLOURINGS)
    return pictures.paint(scene.cells(focus), colour)


def _likeness_of(scene: Scene, area: Area, step: int) -> Likeness:
    assert scene.request
    scene.check_holds(area)
    check_size(area.shrunk(step))
    return likeness(scene.request, area, step)


def _caveat(rough: Likeness) -> str:
    """It has a line for each thing that is lacking, so that the page can merge those of several tiles."""
    lines = [f"Not shown: {', '.join(dict.fromkeys(rough.left_out))}."] if rough.left_out else []
    if rough.is_blurred:
        lines.append("Fine shapes are blurred.")
    return "\n".join(lines)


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
