"""What a writer is given: a map or a batch that may arrive in parts."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import numpy as np

from fastgen.core.checks import fits_in_memory
from fastgen.core.maps import Batch, Map, wrap
from fastgen.core.marks import Marks, joined, merged
from fastgen.core.packing import Bits, word_count
from fastgen.core.provenance import Provenance

CELLS_AT_ONCE = 2**22
CELLS_IN_CACHE = 2**19  # for work so light that it would otherwise wait for memory


class Outgoing(NamedTuple):
    shape: tuple[int, ...]  # (height, width), after the count for a batch
    provenance: Provenance
    parts: Iterable[Map | Batch]  # bands of a map, or slices of a batch, in the order of their rows
    threads: int = 1  # that the writer may use

    @staticmethod
    def of(whole: Map | Batch) -> "Outgoing":
        return Outgoing(whole.shape, whole._provenance, [whole])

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
        parts = list(self.parts)
        words = np.concatenate([np.empty(0, np.uint64), *(part.bits.ravel() for part in parts)])
        bits = words.reshape(*self.shape[:-1], word_count(self.width))
        return wrap(bits, self.width, self.provenance, self.marks_from([(part._marks, part.height) for part in parts]))

    def marks_from(self, parts: list[tuple[Marks, int]]) -> Marks:
        """Those of the whole, from each part's marks and height."""
        maps, bands, top = [], [], 0
        for marks, height in parts:
            bands.append(marks.moved(0, top) if top else marks)
            if not (top := (top + height) % self.height):
                maps.append(merged(bands))
                bands = []
        return joined(maps)

    def whole_map(self) -> Map:
        return cast(Map, self.whole())

    def rows(self, growth: int = 1) -> Iterator[Bits]:
        """All rows in order, few enough at a time to unpack, and grow by `growth`."""
        count = max(CELLS_AT_ONCE // (self.width * growth), 1)
        for part in self.parts:
            rows = part.bits.reshape(-1, part.bits.shape[-1])
            for start in range(0, len(rows), count):
                yield rows[start : start + count]

    def rows_in_cache(self) -> Iterator[Bits]:
        return self.rows(CELLS_AT_ONCE // CELLS_IN_CACHE)

    def rows_of_each(self) -> Iterator[Iterator[Bits]]:
        """`rows`, a map at a time. Use up each map's before taking the next."""
        bands = (each for part in self.parts for each in (part if isinstance(part, Batch) else [part]))

        def of_next_map() -> Iterator[Map]:
            rows = 0
            while rows < self.height:
                yield (band := next(bands))
                rows += band.height

        return (self._replace(parts=of_next_map()).rows() for _ in range(math.prod(self.shape[:-2])))
