"""Doors and links: how a map's rooms open onto each other."""

from typing import NamedTuple

import numpy as np

from fastgen import kernels
from fastgen.core.checks import check_whole_map
from fastgen.core.packing import Bits, read_only
from fastgen.core.ragged import Ragged, row_keys
from fastgen.maps.marks import DOORS, LINKS, ROOMS, Kind, Marks, Rows


class Ways(NamedTuple):
    doors: Ragged  # Each row is a rectangle.
    links: Ragged  # Each row has the indices of two of its map's rooms.


def ways_shown_by(bits: Bits, width: int, rooms: Ragged) -> Ways:
    """The doors and links that these cells have, whatever they once were."""
    if not len(rooms.values):
        return Ways(rooms, Ragged(rooms.values[:, :2], rooms.starts))
    check_whole_map(width, bits.shape[1], 8, "finding doors and links")
    door_starts, link_starts = starts = np.zeros((2, len(bits) + 1), np.int64)
    rectangles = read_only(np.ascontiguousarray(rooms.values))
    doors, links = kernels.placing.doorways.find_ways(read_only(bits), width, rectangles, rooms.starts, starts)
    # Rooms that are one cell apart share a door, and two rooms may meet in many places. Sorting drops the repeats.
    by_first_room = Ragged(links[:, ::-1], link_starts).sorted()
    links = np.ascontiguousarray(by_first_room.values[:, ::-1])
    return Ways(Ragged(doors, door_starts).sorted(), Ragged(links, by_first_room.starts))


def listed(rooms: Ragged, doors: Ragged | None, links: Ragged | None) -> Marks:
    """Marks that keep the order in which they are given, as from a file. `links` are pairs of indices."""
    kinds: dict[Kind | str, Ragged] = {ROOMS: rooms}
    if doors is not None:
        kinds[DOORS] = doors
    if links is not None:
        corners = rooms.values[links.values + rooms.starts[links.owners(), None], :2]
        kinds[LINKS] = Ragged(corners.reshape(-1, 4), links.starts)
    return Marks(kinds)


def link_indices(rooms: Ragged, links: Ragged) -> Ragged:
    """Each link whose rooms are both here, as their two indices among its map's rooms."""
    owners = links.owners()
    corners = np.concatenate([rooms.values[:, :2], links.values.reshape(-1, 2)])
    keys = row_keys([np.concatenate([rooms.owners(), owners.repeat(2)]), corners[:, 1], corners[:, 0]])
    room_keys, end_keys = np.split(keys, [len(rooms.values)])
    pairs = _first_indices(room_keys, end_keys).reshape(-1, 2)
    return Ragged(pairs - rooms.starts[owners, None], links.starts).where(pairs[:, 0] | pairs[:, 1] >= 0)


def _first_indices(keys: Rows, wanted: Rows) -> Rows:
    """Where each of `wanted` first comes in `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = keys.argsort(kind="stable")
    nearest = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[nearest] == wanted, nearest, -1)
