"""Dungeons of rooms in a binary space partition."""

from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fastgen import kernels
from fastgen.core.checks import MAX_SIDE, bad_value, check_sides
from fastgen.core.geometry import Area
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import DOORS, LINKS, ROOMS, Marks
from fastgen.maps.patch import Patch
from fastgen.pipeline.context import Context
from fastgen.pipeline.parameters import Share, count
from fastgen.pipeline.stage import Additions, Corridors, Demands, Source
from fastgen.recipes.recipe import EndlessGenerator, Generator, Recipe


class _AnyRooms(Recipe, Source):
    has_windows = True
    additions = Additions(rooms=True)

    _: KW_ONLY
    min_room: Annotated[int, count("Shortest side of a room.", 1, MAX_SIDE, usual=30)] = 5
    max_room: Annotated[int | None, count("Longest side of a room.", 1, MAX_SIDE, usual=60)] = None
    margin: Annotated[int, count("Wall kept around each room.", 0, MAX_SIDE, usual=8)] = 1
    shape: Annotated[Literal["rectangle", "walk"], Field(description="Boxes, or natural chambers.")] = "rectangle"
    loops: Annotated[Share, Field(description="Share of the other facing rooms that get a corridor too.")] = 0.1
    room_share: Annotated[Share, Field(description="Share of pieces that get a room; the rest stay rock.")] = 0.75
    corridor: Annotated[int, count("Width of the corridors and doors.", 1, MAX_SIDE, usual=5)] = 1

    @property
    def straight_ways(self) -> Corridors:
        return Corridors(self.corridor)

    def check(self, world: Area) -> None:
        if self.max_room is not None and self.max_room < self.min_room:
            raise bad_value("max_room", self.max_room, f"should be at least min_room={self.min_room}")
        if self.corridor > self.min_room:
            raise bad_value(
                "corridor", self.corridor, f"should be at most min_room={self.min_room}, so that a door fits"
            )
        shortest = self.min_room + 2 * max(self.margin, 1)
        check_sides(world, shortest, f"for min_room={self.min_room} with margin={self.margin}")

    def make(self, wanted: Area, context: Context) -> Patch:
        bits = context.blank()
        space = context.world.grown(0 if self.margin else -1)  # A margin serves as the ring of wall too.
        pitch = self._pitch
        most = len(bits) * (wanted.width + 3 * pitch) * (wanted.height + 3 * pitch) // pitch**2
        # A piece lists a room and up to four corridors. The tables take memory only as far as they are filled.
        tables = np.empty((most, 4), np.int64), np.empty((8 * most, 4), np.int64), np.empty((4 * most, 4), np.int64)
        starts = np.zeros((3, len(bits) + 1), np.int64)
        kernels.dungeons.rooms.room_dungeons(bits, (*wanted,), (*space,), context.keys, self._style, tables, starts)
        for table, total in zip(tables, starts[:, -1].tolist(), strict=True):
            table.resize((total, 4), refcheck=False)
        rooms, doors, links = map(Ragged, tables, starts)
        if not self.margin:  # A corridor may then open into any room that it passes, so only the cells tell the ways.
            return Patch(bits, wanted, Marks.in_any_order({ROOMS: rooms}))
        return Patch(bits, wanted, Marks.in_any_order({ROOMS: rooms, DOORS: doors, LINKS: links}))

    def demands(self, backend: str) -> Demands:
        pitch = self._pitch
        mark_bytes = 256 / (pitch * (self.longest_room + 2 * self.margin + self.corridor))
        most_cells = 2**18 * min(pitch, 8) ** 2
        cost = 32 + 2048 // pitch**2
        return super().demands(backend)._replace(cost=cost, most_cells=most_cells, mark_bytes=mark_bytes)

    @cached_property
    def _style(self) -> tuple[int, int, int, int, int, int, int]:
        """The fields of the kernel's `RoomStyle`, as a plain tuple."""
        rock = round(2**16 * (1 - self.room_share))
        loops = round(2**16 * self.loops)
        return self.min_room, self.longest_room, self.margin, self.corridor, int(self.shape == "walk"), rock, loops

    @property
    def automatic(self) -> dict[str, int]:
        return {"max_room": self.longest_room}

    @property
    def longest_room(self) -> int:
        return self.max_room or 2 * self.min_room + 4

    @property
    def _pitch(self) -> int:
        """The least distance from one piece to the next."""
        return self.min_room + 2 * self.margin + self.corridor


class RoomDungeon(Generator, _AnyRooms):
    """Rooms of many sizes, joined by corridors that meet them only at doors.

    >>> level = RoomDungeon(80, 50, min_room=4, max_room=9).generate(seed=7)
    >>> level.rooms[:, 2:].max().item(), len(level.doors) == 2 * len(level.links)
    (9, True)
    """

    command = "rooms"
    version = 2


class EndlessRooms(EndlessGenerator, _AnyRooms):
    """A room dungeon without edges. Any window of it can be made, and all of them fit together.

    >>> len(EndlessRooms().window(-100, 2**40, 80, 50, seed=7).rooms) > 9
    True
    """

    command = "rooms endless"
