"""Marks: rows of integers that say where a map's rooms and places are."""

import graphlib
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, walls_at
from fastgen.core.ragged import Ragged

Rows = NDArray[np.int64]
Name = TypeVar("Name")


class Kind(Enum):
    """The marks that are not places. These are not text, so no place's name can be taken for one."""

    ROOMS = "rooms"  # Each row is x, y, width and height.
    DOORS = "doors"  # These are rectangles too.
    LINKS = "links"  # Each row has the top left corners of two rooms, so it holds in any window.
    SET_PIECES = "set pieces"  # Their rectangles are listed only in a recipe that a step runs, and only for that step.

    __hash__ = object.__hash__  # Enum's own is written in Python, and every small call looks up several kinds.


ROOMS, DOORS, LINKS, SET_PIECES = Kind

# Places with these names are the map's start and exit, wherever those are saved, drawn or measured.
START = "start"
EXIT = "exit"


class Marks(NamedTuple):
    """The rows of each kind of mark, for each map. A kind that is text names places, whose rows are x and y.

    Doors and links are listed only while the cells are those that a generator or a file gave. After that they are
    worked out from the cells, so they cannot go stale.

    Pieces of a map may list a mark twice, and in any order. Such kinds are `unsorted`, and are put right only when they
    are read, so a job that wants just the cells does not pay for it.
    """

    kinds: Mapping[Any, Ragged]  # Each key is a Kind or a name.
    unsorted: frozenset[Kind | str] = frozenset()

    @staticmethod
    def in_any_order(kinds: Mapping[Kind | str, Ragged]) -> "Marks":
        return Marks(kinds, frozenset(kinds))

    def __bool__(self) -> bool:
        return bool(self.kinds)

    @property
    def places(self) -> dict[str, Ragged]:
        return {name: cells for name, cells in self.kinds.items() if isinstance(name, str)}

    def tidy(self, kind: Kind | str) -> Ragged:
        """The rows of one kind, with each listed once."""
        return self.kinds[kind].sorted() if kind in self.unsorted else self.kinds[kind]

    def each(self, change: Callable[[Kind | str, Ragged], Ragged]) -> "Marks":
        if not self.kinds:
            return self
        return Marks({kind: change(kind, rows) for kind, rows in self.kinds.items()}, self.unsorted)

    def each_place(self, change: Callable[[Ragged], Ragged]) -> "Marks":
        return self.each(lambda kind, rows: change(rows) if isinstance(kind, str) else rows)

    def of(self, maps: slice | Rows) -> "Marks":
        """Those of just these maps."""
        return self.each(lambda _, rows: rows[maps])

    def updated(self, newer: "Marks") -> "Marks":
        """Each kind that `newer` has takes the place of this one's."""
        return Marks({**self.kinds, **newer.kinds}, self.unsorted.difference(newer.kinds) | newer.unsorted)

    def without(self, *kinds: Kind | str) -> "Marks":
        return Marks({kind: rows for kind, rows in self.kinds.items() if kind not in kinds}, self.unsorted)

    def with_rows(self, kind: Kind | str, rows: Ragged) -> "Marks":
        """These marks, with more `rows` of that kind."""
        rows = Ragged.merged([self.kinds[kind], rows]) if kind in self.kinds else rows
        return self.updated(Marks.in_any_order({kind: rows}))

    def moved(self, dx: int, dy: int) -> "Marks":
        def move(kind: Kind | str, rows: Ragged) -> Ragged:
            shift = (dx, dy, dx, dy) if kind is LINKS else (dx, dy, 0, 0)
            return Ragged(rows.values + shift[: rows.values.shape[1]], rows.starts)

        return self.each(move) if dx or dy else self

    def touching(self, area: Area) -> "Marks":
        """Those that share a cell with `area`, and at least every link whose first room does."""

        def keep(kind: Kind | str, rows: Ragged) -> Ragged:
            if kind is not LINKS:
                return rows.where(touch(rows.values, area))
            longest_side = int(self.kinds[ROOMS].values[:, 2:].max(initial=0))
            return rows.where(touch(rows.values[:, :2], area.grown(longest_side)))

        return self.each(keep)


NO_MARKS = Marks({})


def no_rows(kind: Kind | str, maps: int) -> Ragged:
    return Ragged(np.empty((0, 2 if isinstance(kind, str) else 4), np.int64), np.zeros(maps + 1, np.int64))


def touch(rows: Rows, area: Area) -> NDArray[np.bool_]:
    """Whether each rectangle or cell shares a cell with `area`."""
    x, y = rows[:, 0], rows[:, 1]
    width, height = (rows[:, 2], rows[:, 3]) if rows.shape[1] == 4 else (1, 1)
    return (x < area.right) & (x + width > area.x) & (y < area.bottom) & (y + height > area.y)


def on_floor(places: Ragged, bits: Bits, area: Area) -> Ragged:
    """The places that are floor cells of `bits`, which hold `area`."""
    places = places.where(touch(places.values, area))
    x, y = places.values.T
    return places.where(~walls_at(bits, places.owners(), x - area.x, y - area.y))


def merged(pieces: Sequence[Marks]) -> Marks:
    """The marks of some maps, from those of their pieces. Any piece may lack any kind."""
    if len(pieces) == 1:
        return pieces[0]
    kinds = names_in(piece.kinds for piece in pieces)
    return Marks.in_any_order(
        {kind: Ragged.merged([piece.kinds[kind] for piece in pieces if kind in piece.kinds]) for kind in kinds}
    )


def joined(slices: Sequence[tuple[Marks, int]]) -> Marks:
    """The marks of a batch, from each slice's marks and its number of maps. Any slice may lack any kind."""

    def join(kind: Kind | str) -> Ragged:
        return Ragged.joined([marks.kinds.get(kind) or no_rows(kind, maps) for marks, maps in slices])

    kinds = names_in(marks.kinds for marks, _ in slices)
    unsorted = frozenset[Any]().union(*(marks.unsorted for marks, _ in slices))
    return Marks({kind: join(kind) for kind in kinds}, unsorted)


def names_in(parts: Iterable[Iterable[Name]]) -> list[Name]:
    """Every name that any part has, in an order that agrees with each part's own if there is such an order."""
    orders = dict.fromkeys(map(tuple, parts))
    names = list(dict.fromkeys(itertools.chain(*orders)))
    earlier: dict[Name, list[Name]] = {name: [] for name in names}
    for order in orders:
        for first, second in itertools.pairwise(order):
            earlier[second].append(first)
    try:
        return list(graphlib.TopologicalSorter(earlier).static_order())
    except graphlib.CycleError:
        return names
