"""What maps have beside their cells: rooms, doors, links and places."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, crop, walls_at
from fastgen.core.ragged import Ragged

Rows = NDArray[np.int64]


class Marks(NamedTuple):
    """Each kind has int64 rows for each map.

    Parts of a map may list a mark twice, and in any order. That is put right only when the marks are read, so that a
    job which wants just the cells does not pay for it.
    """

    rooms: Ragged | None = None  # x, y, width, height
    doors: Ragged | None = None  # the same
    links: Ragged | None = None  # the top left corners of two rooms, which need not be among `rooms`
    places: Mapping[str, Ragged] = MappingProxyType({})  # x, y
    is_sorted: bool = False
    is_checked: bool = False  # against the cells

    def __bool__(self) -> bool:
        return bool(self.rooms or self.doors or self.places)

    def __reduce__(self) -> tuple[Any, ...]:
        return Marks, (*self._replace(places=dict(self.places)),)

    def each(self, change: Callable[[Ragged], Ragged]) -> "Marks":
        if not self:
            return self
        rooms, doors, links = (kind and change(kind) for kind in self[:3])
        return Marks(rooms, doors, links, {name: change(each) for name, each in self.places.items()}, *self[4:])

    def of(self, maps: slice | Rows) -> "Marks":
        return self.each(lambda kind: kind[maps])

    def with_places(self, name: str, cells: Ragged) -> "Marks":
        cells = Ragged.merged([self.places[name], cells]) if name in self.places else cells
        return self._replace(places={**self.places, name: cells}, is_sorted=False)

    def moved(self, dx: int, dy: int) -> "Marks":
        shift = np.array([dx, dy, 0, 0])
        moved = self._replace(links=None).each(lambda kind: _plus(kind, shift[: kind.values.shape[1]]))
        return moved._replace(links=self.links and _plus(self.links, shift[[0, 1, 0, 1]]))

    def touching(self, area: Area) -> "Marks":
        """With every link whose first room is among them."""
        kept = self._replace(links=None).each(lambda kind: kind.where(_touch(kind.values, area)))
        if not (self.links and kept.rooms):
            return kept
        near = area.grown(int(kept.rooms.values[:, 2:].max(initial=0)))
        return kept._replace(links=self.links.where(_touch(self.links.values[:, :2], near)))

    def seen_through(self, window: Area) -> "Marks":
        """Those that touch `window`, in its own coordinates."""
        return self.touching(window).moved(-window.x, -window.y) if self else self

    def tidied(self, bits: Bits, width: int) -> "Marks":
        """In reading order, and without the doors and places that these cells have walled up."""

        def tidy(kind: Ragged, needs_floor: bool) -> Ragged:
            kind = kind if self.is_sorted else kind.sorted()
            return _on_floor(kind, bits, width) if needs_floor and not self.is_checked else kind

        rooms, doors, links = (kind and _Later(kind, partial(tidy, kind, kind is self.doors)) for kind in self[:3])
        return Marks(rooms, doors, links, {name: tidy(each, True) for name, each in self.places.items()}, True, True)

    def link_indices(self) -> Ragged | None:
        """Each link whose rooms are both here, as their two places in the map's rooms."""
        if not (self.links and self.rooms):
            return None
        rooms, links, owners = self.rooms, self.links, self.links.owners()
        corners = np.concatenate([rooms.values[:, :2], links.values.reshape(-1, 2)])
        keys = _keys([np.concatenate([rooms.owners(), owners.repeat(2)]), corners[:, 1], corners[:, 0]])
        pairs = _first_indices(keys[: len(rooms.values)], keys[len(rooms.values) :]).reshape(-1, 2)
        return Ragged(pairs - rooms.starts[owners, None], links.starts).where(pairs[:, 0] | pairs[:, 1] >= 0)


NO_MARKS = Marks()


class _Later(Ragged):
    """One kind, tidied when it is first read, so that a reader of the rooms does not pay for the doors."""

    __slots__ = ("_count", "_make")

    def __init__(self, untidy: Ragged, make: Callable[[], Ragged]) -> None:
        self._count, self._make = len(untidy), make

    def __len__(self) -> int:
        return self._count

    def __getattr__(self, name: str) -> Any:
        if name not in Ragged.__slots__:
            raise AttributeError(name)
        made = self._make()
        self.values, self.starts, self._make = made.values, made.starts, lambda: made  # which frees the untidy rows
        return getattr(made, name)


def as_given(rooms: Ragged | None, doors: Ragged | None, links: Ragged | None, places: Mapping[str, Ragged]) -> Marks:
    """Marks from a file, which keep their order. Here `links` are pairs of indices, as `link_indices` gives."""
    corners = None
    if links and rooms:
        corners = Ragged(
            rooms.values[links.values + rooms.starts[links.owners(), None], :2].reshape(-1, 4), links.starts
        )
    return Marks(rooms, doors, corners, places, True, True)


def joined(slices: Sequence[Marks]) -> Marks:
    """Those of a batch, from those of its slices."""
    return _combined(slices, Ragged.joined)


def concatenated(batches: Sequence[tuple[Marks, int]]) -> Marks:
    """The same for tidy batches of these lengths, which may have different kinds."""
    names = dict.fromkeys(name for marks, _ in batches for name in marks.places)
    has = [any(marks[kind] for marks, _ in batches) for kind in range(3)]

    def padded(marks: Marks, count: int) -> Marks:
        none = Ragged(np.empty((0, 4), np.int64), np.zeros(count + 1, np.int64))
        rooms, doors, links = (
            own or (none if is_wanted else None) for own, is_wanted in zip(marks[:3], has, strict=True)
        )
        places = {name: marks.places.get(name) or Ragged(none.values[:, :2], none.starts) for name in names}
        return Marks(rooms, doors, links, places, True, True)

    return joined([padded(*each) for each in batches])


def merged(parts: Sequence[Marks]) -> Marks:
    """Those of whole maps, from those of their parts, all in one system of coordinates."""
    return _combined(parts, Ragged.merged)._replace(is_sorted=False) if len(parts) > 1 else parts[0]


def _combined(parts: Sequence[Marks], combine: Callable[[list[Ragged]], Ragged]) -> Marks:
    if not (parts := [part for part in parts if part]):
        return NO_MARKS
    kinds = [[each for each in kind if each] for kind in zip(*(part[:3] for part in parts), strict=True)]
    rooms, doors, links = (combine(kind) if kind else None for kind in kinds)
    places = {name: combine([part.places[name] for part in parts]) for name in parts[0].places}
    return Marks(
        rooms, doors, links, places, all(part.is_sorted for part in parts), all(part.is_checked for part in parts)
    )


def _plus(kind: Ragged, shift: Rows) -> Ragged:
    return Ragged(kind.values + shift, kind.starts)


def _keys(columns: list[Rows]) -> Rows:
    """A number for each row, which only equal rows share."""
    columns = [column - column.min(initial=0) for column in columns]
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(sizes) < 2**63:
        return np.ravel_multi_index(columns, sizes)
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()


def _first_indices(keys: Rows, wanted: Rows) -> Rows:
    """Where each of `wanted` first comes in `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = keys.argsort(kind="stable")
    nearest = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[nearest] == wanted, nearest, -1)


def _bounds(rows: Rows) -> tuple[Any, Any, Any, Any]:
    x, y, width, height = rows.T if rows.shape[1] == 4 else (*rows.T, 1, 1)
    return x, y, x + width, y + height


def _touch(rows: Rows, area: Area) -> NDArray[np.bool_]:
    x, y, right, bottom = _bounds(rows)
    return (x < area.right) & (right > area.x) & (y < area.bottom) & (bottom > area.y)


def _on_floor(kind: Ragged, bits: Bits, width: int) -> Ragged:
    maps, whole = bits.reshape(-1, *bits.shape[-2:]), Area(0, 0, width, bits.shape[-2])
    kind = kind.where(_touch(kind.values, whole))
    (x, y, right, bottom), owners = _bounds(kind.values), kind.owners()
    x, y = (x + right >> 1).clip(0, width - 1), (y + bottom >> 1).clip(0, whole.height - 1)
    is_floor = ~walls_at(maps, owners, x, y)
    if kind.values.shape[1] == 4:  # a door whose middle is wall may still be open, perhaps beyond a window's edge
        for row in np.flatnonzero(~is_floor & (kind.values[:, 2] * kind.values[:, 3] > 1)):
            door = Area(*kind.values[row].tolist())
            is_floor[row] = (
                door.within(whole) != door
                or np.bitwise_count(crop(maps[owners[row]], door)).sum() < door.width * door.height
            )
    return kind.where(is_floor)
