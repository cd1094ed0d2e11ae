"""What lies round a chunk of a larger world, which decides the tiles at its edge."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import wholes
from fastgen.core.packing import Cells
from fastgen.formats.tiled.document import Document
from fastgen.maps import Map, provenance_of
from fastgen.recipes.request import Request


class Surroundings(NamedTuple):
    corner: tuple[int, int]  # where the map lies in its world
    rim: bytes  # a bit for each cell that touches the map, in reading order; 1 is wall

    @staticmethod
    def from_recipe(level: Map) -> "Surroundings | None":
        """The surroundings of a window, if its recipe can make them and it is not its whole world."""
        request = Request.behind(provenance_of(level).unedited, level.shape)
        if not (request and request.window and request.has_windows):
            return None
        framed = request.window.grown(1)
        seen = framed.within(request.recipe.plan.bounds)
        if seen == request.window:
            return None
        walls = np.ones((framed.height, framed.width), np.bool_)
        walls[seen.relative_to(framed).slices()] = request._replace(window=seen).make().walls
        return Surroundings((request.window.x, request.window.y), np.packbits(walls[_is_rim(level)]).tobytes())

    @staticmethod
    def from_record(record: Document, level: Map) -> "Surroundings":
        x, y = wholes("corner", record["corner"], "(x, y)")
        rim = bytes.fromhex(record["rim"])
        if len(rim) != -(-_rim_length(level) // 8):
            raise ValueError("its fastgen record has surroundings of another size")
        return Surroundings((x, y), rim)

    def as_record(self) -> Document | None:
        """The surroundings as plain data. A chunk's file keeps them, since a change to its cells drops its recipe."""
        return {"corner": [*self.corner], "rim": self.rim.hex()} if self.is_chunk else None

    @property
    def is_chunk(self) -> bool:
        return bool(self.rim)

    def applied(self, autotile: Callable[[Map], NDArray[np.uint8]], level: Map) -> NDArray[np.uint8]:
        """What `autotile` gives for `level` if it sees these surroundings, and not wall all round."""
        if not self.is_chunk:
            return autotile(level)
        framed = np.pad(level.walls, 1)
        framed[_is_rim(level)] = np.unpackbits(np.frombuffer(self.rim, np.uint8), count=_rim_length(level))
        return autotile(Map(framed))[1:-1, 1:-1]


ALONE = Surroundings((0, 0), b"")  # those of a map that is its whole world


def _is_rim(level: Map) -> Cells:
    return np.pad(np.zeros(level.shape, np.bool_), 1, constant_values=True)


def _rim_length(level: Map) -> int:
    return 2 * (level.width + level.height) + 4
