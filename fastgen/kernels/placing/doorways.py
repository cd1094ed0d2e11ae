"""The doors and links that a map's cells show.

An opening is a stretch of floor along the outside of a room's side, with floor inside it too. A wave spreads from all
the openings at once, over the floor that lies in no room. Where the waves of two rooms meet, those rooms are linked.
An opening is a door if such a meeting can be reached from it, so a bulge in a wall is none.
"""

from typing import NamedTuple

import numpy as np

from fastgen.core.geometry import CARDINAL, Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Ints, Table, copy_row, with_room
from fastgen.kernels.bitwise import count_floor, fill, fill_cell, is_set
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.regions.union_find import counting, join, root

_ROOM = 4  # An opening's row has its rectangle, and then the index of its room in this column.


class _Wave(NamedTuple):
    closed: Bits  # The wave cannot enter these cells, which are wall or lie in a room.
    seen: Bits  # These are the closed cells, and those that the wave has reached.
    owners: Ints  # A reached cell holds its opening. After `_paint_rooms`, a cell of a room holds `~room`.
    queue: Ints  # Each row is the x and y of a cell that the wave has reached.


@kernel
def find_ways(maps: Bits, width: int, rooms: Table, starts: Table, found: Table) -> tuple[Table, Table]:
    """The doors and the links of all maps, with repeats. `found` gets the index of each map's first door and link."""
    doors = np.empty((0, 4), np.int64)
    links = np.empty((0, 2), np.int64)
    owners = np.empty((maps.shape[1], width), np.int32)
    for index in range(len(maps)):
        own_rooms = rooms[starts[index] : starts[index + 1]]
        openings = _openings(maps[index], width, own_rooms)
        meetings = _meetings(maps[index], owners, own_rooms, openings)
        doors = with_room(doors, found[0, index] + len(openings))
        links = with_room(links, found[1, index] + len(meetings))
        door_count, link_count = _list_ways(doors[found[0, index] :], links[found[1, index] :], openings, meetings)
        found[0, index + 1] = found[0, index] + door_count
        found[1, index + 1] = found[1, index] + link_count
    return doors[: found[0, -1]], links[: found[1, -1]]


@inlined
def _part_in_map(rooms: Table, room: int, width: int, height: int) -> Rectangle:
    """A room's left, top, right and bottom. A window's rooms may stick out of it."""
    x, y = rooms[room, 0], rooms[room, 1]
    return max(x, 0), max(y, 0), min(x + rooms[room, 2], width), min(y + rooms[room, 3], height)


@allocating
def _openings(walls: Bits, width: int, rooms: Table) -> Table:
    """A row for each opening: its rectangle and its room."""
    openings = np.empty((4 * len(rooms), _ROOM + 1), np.int64)
    count = 0
    for room in range(len(rooms)):
        left, top, right, bottom = _part_in_map(rooms, room, width, len(walls))
        if left >= right or top >= bottom:
            continue
        half_way_round = right - left + bottom - top
        openings = with_room(openings, count + half_way_round + 2)  # At most every other cell starts one.
        first = count
        for side in range(4):
            dx, dy = CARDINAL[side]
            x = right if dx > 0 else left + dx
            y = bottom if dy > 0 else top + dy
            if 0 <= x < width and 0 <= y < len(walls):
                count = _list_side(openings, count, walls, (x, y, dx, dy), bottom - top if dx else right - left)
        for opening in range(first, count):
            openings[opening, _ROOM] = room
    return openings[:count]


@inlined
def _list_side(openings: Table, count: int, walls: Bits, side: tuple[int, int, int, int], length: int) -> int:
    """Add the openings along one side of a room, and return the new `count`.

    `side` is the first cell outside that side, and the step that leads out of the room there.
    """
    x, y, dx, dy = side
    was_open = False
    for _ in range(length):
        is_open = not (is_set(walls, x, y) or is_set(walls, x - dx, y - dy))
        if is_open and was_open:
            openings[count - 1, 3 if dx else 2] += 1
        elif is_open:
            copy_row(openings[count, :4], (x, y, 1, 1))
            count += 1
        was_open = is_open
        x += abs(dy)
        y += abs(dx)
    return count


@allocating
def _meetings(walls: Bits, owners: Ints, rooms: Table, openings: Table) -> Ints:
    """Rows of an opening and what it meets: another opening, or `~room` where two rooms touch."""
    closed = walls.copy()
    for room in range(len(rooms)):
        left, top, right, bottom = _part_in_map(rooms, room, owners.shape[1], len(walls))
        fill(closed, left, top, right - left, bottom - top)
    floor = count_floor(closed, owners.shape[1])
    opening_cells = 0
    for opening in range(len(openings)):
        opening_cells += openings[opening, 2] * openings[opening, 3]
    # The queue and the meetings are as long as they could ever need to be. Memory is taken only as they fill.
    wave = _Wave(closed, closed.copy(), owners, np.empty((floor, 2), np.int32))
    meetings = np.empty((2 * floor + opening_cells, 2), np.int32)
    queued, met = _start(wave, meetings, rooms, openings)
    return meetings[: met + _spread(wave, meetings[met:], queued)]


@helper
def _start(wave: _Wave, meetings: Ints, rooms: Table, openings: Table) -> tuple[int, int]:
    """Queue the cells of the openings. Returns how many there are, and the number of meetings right there."""
    queued = met = 0
    are_rooms_painted = False
    for opening in range(len(openings)):
        for y in range(openings[opening, 1], openings[opening, 1] + openings[opening, 3]):
            for x in range(openings[opening, 0], openings[opening, 0] + openings[opening, 2]):
                if not is_set(wave.seen, x, y):
                    queued = _reach(wave, queued, x, y, np.int32(opening))
                    continue
                # Another opening has this cell already, or it lies in a room that touches this one.
                if is_set(wave.closed, x, y) and not are_rooms_painted:
                    _paint_rooms(wave.owners, rooms)  # Rooms seldom touch, so most maps are spared this.
                    are_rooms_painted = True
                meetings[met, 0], meetings[met, 1] = opening, wave.owners[y, x]
                met += 1
    return queued, met


@helper
def _spread(wave: _Wave, meetings: Ints, queued: int) -> int:
    """Spread the wave as far as it goes, and return the number of meetings."""
    height, width = wave.owners.shape
    done = met = 0
    while done < queued:
        from_x, from_y = wave.queue[done, 0], wave.queue[done, 1]
        own = wave.owners[np.uint64(from_y), np.uint64(from_x)]
        for dx, dy in CARDINAL:
            x, y = from_x + dx, from_y + dy
            if not (0 <= x < width and 0 <= y < height) or is_set(wave.closed, x, y):
                continue
            if not is_set(wave.seen, x, y):
                queued = _reach(wave, queued, x, y, own)
            elif wave.owners[np.uint64(y), np.uint64(x)] > own:  # The other cell sees this meeting too.
                meetings[met, 0], meetings[met, 1] = own, wave.owners[y, x]
                met += 1
        done += 1
    return met


@inlined
def _reach(wave: _Wave, queued: int, x: int, y: int, opening: np.int32) -> int:
    fill_cell(wave.seen, x, y)
    wave.owners[np.uint64(y), np.uint64(x)] = opening
    wave.queue[np.uint64(queued), 0], wave.queue[np.uint64(queued), 1] = x, y
    return queued + 1


@helper
def _paint_rooms(owners: Ints, rooms: Table) -> None:
    for room in range(len(rooms)):
        left, top, right, bottom = _part_in_map(rooms, room, owners.shape[1], len(owners))
        for y in range(top, bottom):
            for x in range(left, right):
                owners[y, x] = ~room


@allocating
def _list_ways(doors: Table, links: Table, openings: Table, meetings: Ints) -> tuple[int, int]:
    """List each meeting of two different rooms, and the openings from which one can be reached. Count both."""
    linking = len(openings)  # This extra node is joined to every opening that meets another room.
    parents = counting(linking + 1)
    door_count = link_count = 0
    for meeting in range(len(meetings)):
        own, other = meetings[meeting, 0], meetings[meeting, 1]
        if other >= 0:
            join(parents, own, other)
        first, second = openings[own, _ROOM], openings[other, _ROOM] if other >= 0 else ~other
        if first != second:
            join(parents, own, linking)
            copy_row(links[link_count], (min(first, second), max(first, second)))
            link_count += 1
    for opening in range(len(openings)):
        if root(parents, opening) == root(parents, linking):
            copy_row(doors[door_count], openings[opening])
            door_count += 1
    return door_count, link_count
