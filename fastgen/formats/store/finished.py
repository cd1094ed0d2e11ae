"""A whole store, and whether it still holds what its job wrote."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import crop
from fastgen.formats.metadata import checksum, provenance_from, verified
from fastgen.formats.store.chunks import Chunks, Corner
from fastgen.formats.store.contents import Contents
from fastgen.formats.store.mark_tables import MarkTables
from fastgen.formats.store.record import attributes_at, contents_in, is_group, record_checksum
from fastgen.maps.provenance import Provenance
from fastgen.recipes.request import Request

# This has each chunk's checksum in eight hex digits, in reading order, for the walls, each layer and the marks.
STAMPS = "chunk_crc32c"


@dataclass(frozen=True)
class Finished:
    contents: Contents
    attributes: dict[str, Any]

    @staticmethod
    def at(path: Path) -> "Finished":
        if not (attributes := attributes_at(path)):
            raise ValueError("is not a fastgen store, or its zarr.json is damaged")
        if (record := verified(attributes["fastgen"])).get("record_crc32") != record_checksum(record):
            raise ValueError("zarr.json is damaged: its checksum does not match")
        if attributes.get("complete") is not True:
            raise ValueError("is unfinished; run its job again to resume it")
        walls = Chunks(path.absolute(), tuple(record["shape"]), record["packed"], in_group=is_group(record))
        return Finished(contents_in(record, walls), attributes)

    @property
    def chunks(self) -> Chunks:
        return self.contents.walls

    @property
    def shape(self) -> tuple[int, ...]:
        return self.chunks.shape

    @cached_property
    def provenance(self) -> Provenance:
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

    def has_other_walls(self, area: Area) -> bool:
        """Whether another program has changed the walls in the chunks of `area`, as far as the stamps show."""
        starts = self.chunks.starts_of(area)
        return STAMPS in self.attributes and any(self._has_another_stamp(self.chunks, 0, start) for start in starts)

    def is_sound(self) -> bool:
        is_declared = all(array.is_declared() for array in self.contents.arrays)
        return is_declared and all(each.has(start) for each in self.contents.stamped for start in self.chunks.starts())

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
        if self.provenance.other_version:
            return False
        if not (request := Request.behind(self.provenance, self.shape)):
            return checksum(self.chunks.read(area)) != self.attributes["fastgen"].get("crc32")
        for corner, part in request.parts(self.chunks.size):
            held = Area(corner[-1], corner[-2], part.area.width, part.area.height)
            if (shared := held.within(area)).width and shared.height:
                stored = self.chunks.read(shared, slice(corner[0], corner[0] + len(part.seeds)))
                if not np.array_equal(stored, crop(part.make().bits, shared.relative_to(held))):
                    return True
        return False
