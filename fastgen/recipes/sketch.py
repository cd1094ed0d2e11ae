"""A user's own map, as a recipe."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from fastgen.core.drawings import symbols_in
from fastgen.core.geometry import Area
from fastgen.core.maps import Map, as_map, marks_of
from fastgen.core.provenance import Provenance
from fastgen.core.ragged import Ragged
from fastgen.core.seeds import Seed
from fastgen.pipeline.fields import drawing
from fastgen.pipeline.patch import Patch
from fastgen.pipeline.stage import Context, Source
from fastgen.recipes.recipe import Recipe

MOST_SAVED_CELLS = 2**18  # of a sketch that is saved, as text, with the maps made from it

_EXAMPLE = "############/#....####..#/#..........#/#....####..#/############"


def _as_level(grid: Any) -> Map:
    return Map(symbols_in("grid", grid, "#.") == b"#") if isinstance(grid, str) else as_map(grid)


def _as_text(level: Map) -> str:
    return str(level).replace("\n", "/")


Drawn = Annotated[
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
    has_windows = True

    grid: Drawn

    @property
    def width(self) -> int:
        return self.grid.width

    @property
    def height(self) -> int:
        return self.grid.height

    @property
    def extent(self) -> Area:
        return Area(0, 0, self.width, self.height)

    @property
    def source(self) -> Source:
        return self

    @property
    def is_plain_data(self) -> bool:  # type: ignore[override]
        return self.width * self.height <= MOST_SAVED_CELLS and not marks_of(self.grid)

    def make(self, wanted: Area, context: Context) -> Patch:
        bits, count = Patch(self.grid.bits[None], self.extent).cut(wanted).bits, len(context.seeds)
        marks = marks_of(self.grid).touching(wanted).each(lambda kind: Ragged.joined([kind] * count))
        return Patch(bits.repeat(count, 0), wanted, marks._replace(is_sorted=False, is_checked=False))

    def provenance(self, seeds: Sequence[Seed], origin: tuple[int, int] | None = None) -> Provenance:
        return Provenance(self, seeds, origin, None if origin else self.grid._provenance.document)

    def check_backend(self, backend: str) -> None:
        pass

    def most_cells(self, backend: str) -> int:
        return 2**25

    def cost(self) -> int:
        return 1

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sketch):
            return False
        return self.grid == other.grid and marks_of(self.grid)[:4] == marks_of(other.grid)[:4]

    def __repr__(self) -> str:
        return f"Sketch({_as_text(self.grid) if self.is_plain_data else self.grid!r})"
