"""What a writer is given: a map or a batch that may arrive in parts."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits
from fastgen.maps import Batch, Map, from_patch, patch_of, provenance_of
from fastgen.maps.packed import marks_as_read
from fastgen.maps.patch import Assembly, Patch
from fastgen.maps.provenance import Provenance

CELLS_AT_ONCE = 2**22
CELLS_IN_CACHE = 2**19  # This is for work so light that it would otherwise wait for memory.


class Outgoing(NamedTuple):
    shape: tuple[int, ...]  # It is (height, width), or (maps, height, width) for a batch.
    provenance: Provenance
    parts: Iterable[Map | Batch]  # These are bands of a map, or slices of a batch, in the order of their rows.
    threads: int = 1  # The writer may use so many.

    @staticmethod
    def of(whole: Map | Batch) -> "Outgoing":
        return Outgoing(whole.shape, provenance_of(whole), [whole])

    @property
    def is_batch(self) -> bool:
        return len(self.shape) == 3

    @property
    def width(self) -> int:
        return self.shape[-1]

    @property
    def height(self) -> int:
        return self.shape[-2]

    def whole(self) -> Map | Batch:
        """All the parts as one, for a format that cannot stream."""
        fits_in_memory(math.prod(self.shape) // 4, "writing a format that cannot stream")
        whole = Assembly(math.prod(self.shape[:-2]), Area(0, 0, self.width, self.height))
        for first, part in self.patches(2, "holding these rooms and places for a format that cannot stream"):
            whole.add(part, first)
        return from_patch(whole.finished(), self.provenance, self.is_batch)

    def patches(self, copies: int, purpose: str, *, as_read: bool = False) -> Iterator[tuple[int, Patch]]:
        """Yield the index of each part's first map, and the part as a patch that lies where it does in the whole.

        Memory must hold so many `copies` of all the marks, or else an error names the `purpose`. With `as_read`, the
        marks are those that a caller would read. But a band cannot show where its corridors lead, so its doors and
        links are never worked out.
        """
        rows = mark_bytes = 0
        for part in self.parts:
            first, top = divmod(rows, self.height)
            patch = patch_of(part, as_read=as_read)
            if as_read and part.height == self.height:
                patch = patch._replace(marks=marks_as_read(part))
            mark_bytes += sum(each.values.nbytes for each in patch.marks.kinds.values())
            fits_in_memory(copies * mark_bytes, purpose)
            yield first, patch.moved_to(0, top)
            rows += len(patch.bits) * part.height

    def whole_map(self) -> Map:
        return cast(Map, self.whole())

    def rows(self, growth: int = 1) -> Iterator[Bits]:
        """All the rows in order, in groups that are small enough to unpack and then enlarge `growth` times."""
        for part in self.parts:
            yield from self.rows_in(part.bits, growth)

    def rows_in(self, plane: Bits, growth: int = 1) -> Iterator[Bits]:
        """As `rows`, for the walls or a layer of one part."""
        count = max(CELLS_AT_ONCE // (self.width * growth), 1)
        rows = plane.reshape(-1, plane.shape[-1])
        return (rows[start : start + count] for start in range(0, len(rows), count))

    def rows_in_cache(self) -> Iterator[Bits]:
        return self.rows(CELLS_AT_ONCE // CELLS_IN_CACHE)

    def rows_of_each(self) -> Iterator[Iterator[Bits]]:
        """As `rows`, for one map at a time. Use up each map's rows before taking the next."""
        bands = (each for part in self.parts for each in (part if isinstance(part, Batch) else [part]))

        def of_next_map() -> Iterator[Map]:
            rows = 0
            while rows < self.height:
                yield (band := next(bands))
                rows += band.height

        return (self._replace(parts=of_next_map()).rows() for _ in range(math.prod(self.shape[:-2])))
