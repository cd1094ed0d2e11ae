"""A user's own map, as a recipe."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator

from fastgen.core.drawings import symbols_in
from fastgen.core.geometry import Area
from fastgen.core.seeds import Seed
from fastgen.maps import Map, as_map, patch_of, provenance_of
from fastgen.maps.marks import ROOMS, Marks
from fastgen.maps.packed import contents_digest
from fastgen.maps.patch import Patch
from fastgen.maps.provenance import Provenance
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import drawing
from fastgen.pipeline.stage import Demands, Source
from fastgen.recipes.recipe import Recipe

# A sketch of up to this many cells is saved, as text, with the maps that are made from it.
MOST_SAVED_CELLS = 2**18

_EXAMPLE = "############/#....####..#/#..........#/#....####..#/############"


def _as_level(grid: Any) -> Map:
    return Map(symbols_in("grid", grid, "#.") == b"#") if isinstance(grid, str) else as_map(grid)


def _as_text(level: Map) -> str:
    return str(level).replace("\n", "/")


SketchedGrid = Annotated[
    Any,
    PlainValidator(_as_level),
    PlainSerializer(_as_text),
    drawing(_EXAMPLE),
    Field(description="A grid, or text of # and . with a line break or a slash after each row."),
]


class Sketch(Recipe, Source):
    """Your own map, whatever the seed: the way to run stages on it.

    >>> print(Sketch("####/#..#").generate())
    ####
    #..#
    """

    command = "sketch"
    has_any_names = True
    has_windows = True

    grid: SketchedGrid

    @property
    def width(self) -> int:
        return self.grid.width

    @property
    def height(self) -> int:
        return self.grid.height

    @property
    def is_plain_data(self) -> bool:  # type: ignore[override]
        held = patch_of(self.grid)
        return self.width * self.height <= MOST_SAVED_CELLS and not (held.marks or held.planes)

    @property
    def longest_room(self) -> int:
        rooms = patch_of(self.grid).marks.kinds.get(ROOMS)
        return int(rooms.values[:, 2:].max(initial=0)) if rooms else 0

    def make(self, wanted: Area, context: Context) -> Patch:
        copies = patch_of(self.grid, as_read=True).window(wanted).of(np.zeros(len(context.seeds), np.int64))
        return copies._replace(marks=Marks.in_any_order(copies.marks.kinds))

    def provenance(self, seeds: Sequence[Seed], origin: tuple[int, int] | None = None) -> Provenance:
        return Provenance(self, seeds, origin, None if origin else provenance_of(self.grid).document)

    def demands(self, backend: str) -> Demands:
        return Demands(cost=1, most_cells=2**25)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sketch) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def _digest(self) -> str:
        return contents_digest(self.grid)

    def __repr__(self) -> str:
        return f"Sketch({_as_text(self.grid) if self.is_plain_data else self.grid!r})"
