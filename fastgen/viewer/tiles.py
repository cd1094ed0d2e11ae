"""The pixels of the map."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import one_of, whole
from fastgen.core.geometry import Area
from fastgen.core.packing import unpack
from fastgen.formats import pictures
from fastgen.viewer.limits import is_huge
from fastgen.viewer.query import Query
from fastgen.viewer.rough import likeness
from fastgen.viewer.scene import Scene


def tile(query: Query) -> bytes:
    """A place in the palette for every `step`th cell of `area`, row by row."""
    scene, area, step = query.scene(), query.area("area"), whole("step", query.numbers("step", "1")[0], 1, 2**30)
    places = _sampled(scene, area, step).astype(np.uint8)
    colour = query.values.get("colour")
    if colour and (shared := area.within(focus := query.focus(scene))).width * shared.height:
        skip_x, skip_y = (area.x - shared.x) % step, (area.y - shared.y) % step
        seen = painted(scene, focus, colour)[shared.relative_to(focus).slices()][skip_y::step, skip_x::step]
        x, y = (shared.x + skip_x - area.x) // step, (shared.y + skip_y - area.y) // step
        places[y : y + seen.shape[0], x : x + seen.shape[1]] = seen
    return places.tobytes()


@lru_cache(maxsize=2)
def painted(scene: Scene, focus: Area, colour: str) -> NDArray[np.uint8]:
    one_of("colour", colour, pictures.COLOURINGS)
    return pictures.paint(scene.cells(focus), colour)


def _sampled(scene: Scene, area: Area, step: int) -> NDArray[np.bool_]:
    if is_huge(area) and scene.request:
        scene.check_holds(area)
        return likeness(scene.request, area, step)
    return unpack(np.ascontiguousarray(scene.cells(area).bits[::step]), area.width)[:, ::step]
