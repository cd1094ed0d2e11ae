"""Set pieces: a typed picture, drawn on the map and locked."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema

from fastgen import kernels
from fastgen.core.checks import bad_value, too_small, wholes
from fastgen.core.drawings import AS_IT_IS, pictures_in, read_pictures
from fastgen.core.geometry import ENDLESS, Area
from fastgen.core.packing import Bits, read_only
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import ROOMS, SET_PIECES, no_rows
from fastgen.maps.patch import LOCKS, Patch
from fastgen.pipeline.chain import Chain
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import PlaceName, drawing
from fastgen.pipeline.stage import Additions, Demands, Stage

_SYMBOLS = "#.?"


def _one_spelling(given: object) -> str:
    """Rows and columns that draw nothing are kept, since `at` counts them."""
    pictures = read_pictures("picture", given)
    if len(pictures) != 1 or not any(rows := pictures[0]):
        raise bad_value("picture", given, "should be one picture, with no empty row in it")
    if strangers := set("".join(rows)) - set(_SYMBOLS):
        raise bad_value("picture", given, f"should hold only # (wall), . (floor) and ?, not {min(strangers)!r}")
    width = max(map(len, rows))
    return "/".join(row.ljust(width, AS_IT_IS) for row in rows)


def _as_corner(given: Any) -> tuple[int, ...] | None:
    if given is None:
        return None
    if isinstance(given, str):
        if not (found := re.fullmatch(r"[\s(\[]*(-?\d{1,18})\s*,\s*(-?\d{1,18})[\s)\]]*", given)):
            raise bad_value("at", given, "should be x,y, such as 3,4")
        given = int(found[1]), int(found[2])
    return wholes("at", given, "(x, y)")


Picture = Annotated[
    str | Sequence[str],
    PlainValidator(_one_spelling),
    drawing("#####/#...#/##.##"),
    Field(description="Text of # (wall), . (floor) and ? (as it is), with a line break or a slash after each row."),
]
TopLeft = Annotated[
    tuple[int, int] | None,
    PlainValidator(_as_corner),
    PlainSerializer(lambda at: at and f"{at[0]},{at[1]}"),
    WithJsonSchema({"type": "string"}),
    Field(description="The x,y of its top left corner. Without it, the seed chooses."),
]


class Stamp(Stage):
    """Draw a picture, and lock its cells against all later stages.

    A place that the seed chooses is inside the outermost ring and clear of earlier locked cells. Where there is space,
    it is also clear of rooms, their walls and their doors, and has a gap of one cell all round. Choosing it takes the
    whole map, so only a stamp with `at` has windows.

    >>> print(fastgen.Sketch("#....../#....../#......").then(Stamp("###/#.?", at=(2, 1))).generate())
    #......
    #.###..
    #.#....
    """

    picture: Picture
    _: KW_ONLY
    at: TopLeft = None
    name: Annotated[PlaceName | None, Field(description="Lists its floor cells in the map's places.")] = None

    @property
    def needs_whole(self) -> bool | str:
        reason = "the seed chooses its place in the whole map; give it at=(x, y), or use Vaults with spacing"
        return self.at is None and reason

    @property
    def additions(self) -> Additions:
        return Additions(places=(self.name,) if self.name else (), locks=True)

    @property
    def longest_room(self) -> int:
        return max(self._size)

    def added_to(self, earlier: Chain) -> Chain:
        avoids_rooms = self.at is None and any(slot.additions.rooms for slot in earlier.slots)
        return earlier.then(self, version=2 if avoids_rooms else 1)

    def check(self, world: Area) -> None:
        width, height = self._size
        if self.at is None:
            if width > world.width - 2 or height > world.height - 2:
                raise too_small(world, f"for a {width}x{height} stamp inside its outermost ring")
        elif (area := Area(*self.at, width, height)).within(world) != area:
            limit = "±2**53" if world == ENDLESS else f"the {world.width}x{world.height} map"
            raise bad_value("at", self.at, f"puts a {width}x{height} stamp beyond {limit}")

    def apply(self, patch: Patch, wanted: Area, context: Context) -> Patch:
        bits = patch.editable().bits
        locked = np.zeros(bits.shape, np.uint64) if patch.locked is None else patch.locked.copy()
        corners = self._corners(patch, locked, context)
        clashes = np.full(len(bits), -1, np.int64)
        kernels.placing.stamping.draw(bits, locked, (*patch.area,), corners, self._cells, clashes)
        context.fail(clashes >= 0, lambda index: self._clash(corners[index] + self._cells[clashes[index], :2]))
        marks = patch.marks
        if self.name is not None:
            floor = self._cells[self._cells[:, 2] == 0, :2]
            places = Ragged((corners[:, None] + floor).reshape(-1, 2), np.arange(len(bits) + 1) * len(floor))
            marks = marks.with_rows(self.name, places)
        if context.job.outer:
            boxes = np.hstack([corners, np.full_like(corners, self._size)])
            marks = marks.with_rows(SET_PIECES, Ragged(boxes, np.arange(len(bits) + 1)))
        return Patch(bits, patch.area, marks, {LOCKS: locked})

    def demands(self, backend: str) -> Demands:
        return Demands(cost=1, most_cells=2**25)

    def _corners(self, patch: Patch, locked: Bits, context: Context) -> NDArray[np.int64]:
        corners = np.full((len(locked), 2), self.at or 0, np.int64)
        if self.at is None:
            rooms = patch.marks.kinds.get(ROOMS) or no_rows(ROOMS, len(locked))
            listed = read_only(np.ascontiguousarray(rooms.values)), rooms.starts
            kernels.placing.stamping.choose_corners(
                corners, ~locked, *listed, context.world.width, self._size, context.keys
            )
            width, height = self._size
            problem = f"earlier locked cells leave no room for a {width}x{height} stamp"
            context.fail(failed := corners[:, 0] < 0, f"{problem}: let large stamps come first, or enlarge the map")
            corners[failed] = 0  # Even a map that has failed must have its places within it.
        return corners

    def _clash(self, cell: NDArray[np.int64]) -> str:
        x, y = cell
        return f"the stamp at {self.at} would change the locked cell ({x}, {y}): move it, or let it come first"

    @cached_property
    def _symbols(self) -> NDArray[np.str_]:
        return pictures_in(str(self.picture))[0]

    @property
    def _size(self) -> tuple[int, int]:
        height, width = self._symbols.shape
        return width, height

    @cached_property
    def _cells(self) -> NDArray[np.int64]:
        """Those that it draws, as rows `(x, y, is wall)`."""
        y, x = np.nonzero(self._symbols != AS_IT_IS)
        return np.ascontiguousarray(np.column_stack([x, y, self._symbols[y, x] == "#"]), np.int64)
