"""A whole store: reading it, and telling whether it still holds what its job wrote."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import crop, held_cells
from fastgen.formats.metadata import checksum, narrowed, provenance_from, verified, warn_of_edit
from fastgen.formats.reading import blaming, window_of
from fastgen.formats.store.chunks import Chunks, Corner
from fastgen.formats.store.mark_tables import MarkTables
from fastgen.formats.store.record import attributes_at, contents_in, is_group, record_checksum
from fastgen.maps import Batch, Map, from_patch
from fastgen.maps.provenance import Provenance
from fastgen.recipes.request import Request

# This has each chunk's checksum in eight hex digits, in reading order, for the walls, each layer and the marks.
STAMPS = "chunk_crc32c"

PART_CELLS = 2**29


class Finished:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.attributes = attributes_at(path)
        if not self.attributes:
            raise ValueError("is not a fastgen store, or its zarr.json is damaged")
        if (record := verified(self.attributes["fastgen"])).get("record_crc32") != record_checksum(record):
            raise ValueError("zarr.json is damaged: its checksum does not match")
        if self.attributes.get("complete") is not True:
            raise ValueError("is unfinished; run its job again to resume it")
        self.shape = tuple(record["shape"])
        self.whole = window_of(self.shape, None)
        self.chunks = Chunks(path.absolute(), self.shape, record["packed"], in_group=is_group(record))
        self.contents = contents_in(record, self.chunks)

    def read(self, window: Area | None) -> Map | Batch:
        area = window_of(self.shape, window)
        cells = math.prod(self.shape[:-2]) * area.height * area.word_aligned().width
        size = cells // (2 if self.chunks.packed else 1) + len(self.contents.layers) * cells // 8
        fits_in_memory(size, "reading it with no smaller window")
        patch = self.contents.read(area)
        if self._has_stale_ways(area):
            patch = patch.without_ways()
        return from_patch(patch, narrowed(self.provenance_of(area), window, self.shape), len(self.shape) == 3)

    def parts(self, with_marks: bool) -> Iterator[Map | Batch]:
        """Read the store in parts of bounded size: slices of a batch, or bands of a map.

        They are whole chunks if that fits. Without marks, they still have the names of the places.
        """
        height, width = self.shape[-2:]
        count = self.chunks.size[0] if len(self.shape) == 3 else 1
        rows = max(PART_CELLS // len(self.contents.arrays) // held_cells(width, 1), 1)
        rows = height if rows >= height else rows - rows % self.chunks.size[-2] or rows
        with blaming(self.path):
            has_stale_ways = self._has_stale_ways(self.whole)
            for first in range(0, math.prod(self.shape[:-2]), count):
                for band in self.whole.tiles(width, rows):
                    patch = self.contents.read(band, slice(first, first + count), with_marks)
                    yield from_patch(patch.without_ways() if has_stale_ways else patch, is_batch=len(self.shape) == 3)

    def provenance_of(self, area: Area) -> Provenance:
        """What made the cells of `area`. After an edit there, it is nothing, and a warning says so."""
        if self._recorded.recipe and self.is_edited(area):
            warn_of_edit(self.path)
            return Provenance()
        return self._recorded

    @cached_property
    def _recorded(self) -> Provenance:
        return provenance_from(self.attributes["fastgen"], self.shape)

    def is_edited(self, area: Area) -> bool:
        """Whether another program has changed the chunks that hold `area`. Damage is no edit."""
        starts = self.chunks.starts_of(area)
        if any(array.may_be_emptied(start) for array in self.contents.arrays for start in starts):
            return True
        if STAMPS in self.attributes:
            stamped = enumerate(self.contents.stamped)
            return any(self._has_another_stamp(each, index, start) for index, each in stamped for start in starts)
        return all(map(self.chunks.has, starts)) and self._has_other_cells(area)

    def is_sound(self) -> bool:
        is_declared = all(array.is_declared() for array in self.contents.arrays)
        return is_declared and all(each.has(start) for each in self.contents.stamped for start in self.chunks.starts())

    def _has_stale_ways(self, area: Area) -> bool:
        """Whether another program has changed the walls in the chunks of `area`, which outdates doors and links."""
        starts = self.chunks.starts_of(area)
        may_tell = self.contents.has_marks and STAMPS in self.attributes
        return may_tell and any(self._has_another_stamp(self.chunks, 0, start) for start in starts)

    def _has_another_stamp(self, chunks: Chunks | MarkTables, index: int, start: Corner) -> bool:
        """Whether a chunk is sound, but is not the one that the job wrote. `index` counts along `stamped`."""
        counts = tuple(map(ceil_div, self.shape, self.chunks.size))
        within_array = int(np.ravel_multi_index(tuple(np.floor_divide(start, self.chunks.size)), counts))
        place = 8 * (index * math.prod(counts) + within_array)
        try:
            differs = chunks.stamp(start) != self.attributes[STAMPS][place : place + 8]
        except (FileNotFoundError, ValueError):
            return False
        return differs and chunks.has(start)

    def _has_other_cells(self, area: Area) -> bool:
        """Check a store from version 0.1, which has no stamps, by making its cells again.

        If they cannot be made again, the store is trusted.
        """
        if self._recorded.other_version:
            return False
        if not (request := Request.behind(self._recorded, self.shape)):
            return checksum(self.chunks.read(area)) != self.attributes["fastgen"].get("crc32")
        for corner, part in request.parts(self.chunks.size):
            held = Area(corner[-1], corner[-2], part.area.width, part.area.height)
            if (shared := held.within(area)).width and shared.height:
                stored = self.chunks.read(shared, slice(corner[0], corner[0] + len(part.seeds)))
                if not np.array_equal(stored, crop(part.make().bits, shared.relative_to(held))):
                    return True
        return False
