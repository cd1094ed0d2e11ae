"""One area of some maps, with all that it holds. Cutting, slicing and joining are written here, once for all kinds."""

import itertools
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, allocate, crop, paste, unpack
from fastgen.maps.marks import DOORS, LINKS, NO_MARKS, Marks, Rows, joined, merged, names_in


class Plane(Enum):
    """The planes that are not layers. They last only while a plan runs."""

    LOCKS = "locks"  # It is set where no later stage may change a cell.
    PICKS = "picks"  # It is set under the places that a map must not lose.


LOCKS, PICKS = Plane

Planes = Mapping[Any, Bits]  # Each key is a Plane or the name of a layer.

NO_PLANES: Planes = {}


class Limit(NamedTuple):
    """How far a user's stage may read. Beyond that, what a patch holds would depend on how the job was cut up."""

    kind: str  # This is the name of the stage's class.
    declared: Area
    world: Area  # Only cells within this count.

    def check(self, area: Area) -> None:
        area = area.within(self.world)
        if area.width and area.height and area.within(self.declared) != area:
            declared = self.declared
            beyond = max(
                declared.x - area.x, declared.y - area.y, area.right - declared.right, area.bottom - declared.bottom
            )
            raise ValueError(
                f"{self.kind} reads beyond its halo: make the halo larger by {beyond}, or declare needs_whole = True"
            )


class Patch(NamedTuple):
    """The packed cells of one area, for each map in a slice of a batch. It is what one stage hands to the next.

    A stage's result needs only the marks and planes that the stage changes. The plan carries the others along.

    Args:
        bits: The walls, `(maps, height, words)`, as `Batch.bits`. They may be read-only.
        area: Where they lie in the world. For a stage, its `x` is a multiple of 64.
        marks: Rooms and places, in the world's coordinates.
        planes: Further bits by name, each shaped like `bits`: the layers and the locks.
        limit: What `walls` and `layer` may be asked for.

    >>> Patch(np.array([[[0b01]]], np.uint64), Area(0, 0, 2, 1)).walls(Area(0, 0, 3, 1)).tolist()
    [[[True, False, True]]]
    """

    bits: Bits
    area: Area
    marks: Marks = NO_MARKS
    planes: Planes = NO_PLANES
    limit: Limit | None = None

    def walls(self, area: Area) -> Cells:
        """New bools, `[map, y, x]`, for an `area` within the stage's halo. Beyond the map they are wall."""
        self.check_readable(area)
        return self._cells(self.bits, area, beyond=True)

    def layer(self, name: str, area: Area) -> Cells:
        """New bools, `[map, y, x]`, of the layer `name` in such an `area`. They are false where it has no cells."""
        self.check_readable(area)
        if name not in self.planes:
            return np.zeros((len(self.bits), area.height, area.width), np.bool_)
        return self._cells(self.planes[name], area, beyond=False)

    def check_readable(self, area: Area) -> None:
        if self.limit:
            self.limit.check(area)

    @property
    def layers(self) -> dict[str, Bits]:
        return {name: plane for name, plane in self.planes.items() if isinstance(name, str)}

    @property
    def locked(self) -> Bits | None:
        return self.planes.get(LOCKS)

    @property
    def any_locked(self) -> Bits:
        """`locked` for a kernel, which takes one type: without locks, it has no rows."""
        return self.planes[LOCKS] if LOCKS in self.planes else np.empty((len(self.bits), 0, 0), np.uint64)

    def editable(self) -> "Patch":
        """A patch whose walls may be changed in place."""
        return self if self.bits.flags.writeable else self._replace(bits=self.bits.copy())

    def cut(self, area: Area) -> "Patch":
        """The cells of just `area`, which lies within the patch. The marks all stay."""
        if area == self.area:
            return self
        if area.within(self.area) != area:
            raise ValueError(f"a stage gave the area {tuple(self.area)}, which does not cover {tuple(area)}")
        place = area.relative_to(self.area)
        planes = {name: crop(plane, place) for name, plane in self.planes.items()}
        return Patch(crop(self.bits, place), area, self.marks, planes)

    def cropped(self, plane: Bits, area: Area) -> Bits:
        """Just `area` of its walls or of one plane, without cutting the others. The result may be `plane` itself."""
        return Patch(plane, self.area).cut(area).bits

    def window(self, area: Area) -> "Patch":
        """The cells of just `area`, with just the marks that touch it."""
        part = self.cut(area)
        return part._replace(marks=self.marks.touching(area)) if self.marks else part

    def moved_to(self, x: int, y: int) -> "Patch":
        """The same cells and marks, with their corner at `(x, y)`."""
        left, top, width, height = self.area
        marks = self.marks and self.marks.moved(x - left, y - top)
        return Patch(self.bits, Area(x, y, width, height), marks, self.planes)

    def of(self, maps: slice | Rows) -> "Patch":
        """Just some of the maps."""
        planes = self.planes and {name: np.ascontiguousarray(plane[maps]) for name, plane in self.planes.items()}
        return Patch(np.ascontiguousarray(self.bits[maps]), self.area, self.marks.of(maps), planes)

    def with_walls(self, bits: Bits) -> "Patch":
        """A patch with other walls, from which its doors and links will be worked out."""
        return self.without_ways()._replace(bits=bits)

    def without_ways(self) -> "Patch":
        """A patch whose doors and links will be worked out from its cells."""
        return self._replace(marks=self.marks.without(DOORS, LINKS)) if self.marks else self

    def _cells(self, plane: Bits, area: Area, beyond: bool) -> Cells:
        shared = area.within(self.area)
        if shared == area:
            return unpack(crop(plane, area.relative_to(self.area)), area.width)
        cells = np.full((len(plane), area.height, area.width), beyond)
        if shared.width and shared.height:
            cells[:, *shared.relative_to(area).slices()] = self._cells(plane, shared, beyond)
        return cells


class _Part(NamedTuple):
    """What an `Assembly` remembers of a part, once its cells are pasted."""

    first: int  # This is the index of its first map.
    top: int
    left: int
    maps: int
    marks: Marks
    plane_names: tuple[Plane | str, ...]


class Assembly:
    """A patch that is put together from parts, which may come in any order and from any thread.

    A part is some area of some of the maps, and starts on a word of the whole. It may lack any plane or kind of mark.

    Args:
        maps: How many there are.
        area: What the parts cover between them.
        bits: Where the walls go. A part whose walls were made in place there is not copied.
    """

    def __init__(self, maps: int, area: Area, bits: Bits | None = None) -> None:
        self.area = area
        self.bits = allocate(maps, area) if bits is None else bits
        self._planes: dict[Plane | str, Bits] = {}
        self._parts: list[_Part] = []

    def add(self, part: Patch, first: int = 0) -> None:
        """Take a `part`, whose first map has the index `first`."""
        maps = slice(first, first + len(part.bits))
        place = part.area.relative_to(self.area)
        paste(self.bits[maps], place, part.bits)
        for name, plane in part.planes.items():
            if name not in self._planes:
                self._planes.setdefault(name, np.zeros(self.bits.shape, np.uint64))  # Another thread may be first.
            paste(self._planes[name][maps], place, plane)
        self._parts.append(_Part(first, place.y, place.x, len(part.bits), part.marks, tuple(part.planes)))

    def finished(self) -> Patch:
        if not self._planes and not any(part.marks for part in self._parts):
            return Patch(self.bits, self.area)
        parts = sorted(self._parts, key=lambda part: (part.first, part.top, part.left))
        marks = assembled_marks((part.first, part.maps, part.marks) for part in parts)
        planes = {name: self._planes[name] for name in names_in(part.plane_names for part in parts)}
        return Patch(self.bits, self.area, marks, planes)


def assembled_marks(parts: Iterable[tuple[int, int, Marks]]) -> Marks:
    """The marks of a whole, from each part's first map, number of maps and marks, in the order of the maps."""
    groups = itertools.groupby(parts, lambda part: part[:2])
    return joined([(merged([marks for *_, marks in pieces]), maps) for (_, maps), pieces in groups])


def stacked(slices: Iterable[Patch], maps: int, area: Area) -> Patch:
    """One patch of so many `maps`, from `slices` that each cover `area`."""
    whole = Assembly(maps, area)
    first = 0
    for part in slices:
        whole.add(part, first)
        first += len(part.bits)
    return whole.finished()
