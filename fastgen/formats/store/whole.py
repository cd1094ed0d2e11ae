"""Saving and loading a store as any other format is, in one call."""

import math
import zlib
from collections.abc import Iterator
from pathlib import Path

from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area
from fastgen.core.packing import held_cells
from fastgen.formats.metadata import checksum, describe, narrowed, warn_of_edit
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.reading import blaming, window_of
from fastgen.formats.store.draft import drafting
from fastgen.formats.store.finished import Finished
from fastgen.maps import Batch, Map, from_patch, patch_of
from fastgen.maps.packed import contents_digest
from fastgen.maps.provenance import Provenance

PART_CELLS = 2**29


def write(path: Path, stream: Outgoing, *, packed: bool = True, overwrite: bool = False) -> None:
    maps = stream.whole()
    record = describe(stream.provenance)
    # Without a recipe that makes just these maps, only their contents can tell whether it is the same job.
    if "recipe" not in record or stream.provenance.other_version or stream.provenance.is_partial:
        record["crc32"] = _checksum_of_contents(maps)
    with drafting(path, maps.shape, record, packed=packed, overwrite=overwrite, resumable=False) as draft:
        if draft:
            draft.write((0,) * len(maps.shape), maps)


def _checksum_of_contents(maps: Map | Batch) -> int:
    crc32 = checksum(maps.bits)
    for name, plane in patch_of(maps).layers.items():
        crc32 = checksum(plane, zlib.crc32(name.encode(), crc32))
    return zlib.crc32(contents_digest(maps).encode(), crc32) if patch_of(maps).marks else crc32


def read(path: Path, window: Area | None) -> Map | Batch:
    store = Finished.at(path)
    shape = store.chunks.shape
    area = window_of(store.chunks.shape, window)
    cells = math.prod(shape[:-2]) * area.height * area.word_aligned().width
    size = cells // (2 if store.chunks.packed else 1) + len(store.contents.layers) * cells // 8
    fits_in_memory(size, "reading it with no smaller window")
    patch = store.contents.read(area)
    if patch.marks and store.has_other_walls(area):
        patch = patch.without_ways()
    return from_patch(patch, narrowed(_provenance(path, store, area), window, shape), len(shape) == 3)


def inspect(path: Path) -> tuple[Finished, Provenance]:
    """A finished store and what made it, without reading its cells."""
    store = Finished.at(path)
    return store, _provenance(path, store, window_of(store.shape, None))


def in_parts(path: Path, store: Finished, with_marks: bool = True) -> Iterator[Map | Batch]:
    """Read a store in parts of bounded size: slices of a batch, or bands of a map.

    They are whole chunks if that fits. Without marks, they still have the names of the places.
    """
    chunks = store.chunks
    height, width = store.shape[-2:]
    count = chunks.size[0] if len(store.shape) == 3 else 1
    rows = max(PART_CELLS // len(store.contents.arrays) // held_cells(width, 1), 1)
    rows = height if rows >= height else rows - rows % chunks.size[-2] or rows
    with blaming(path):
        has_stale_ways = store.contents.has_marks and store.has_other_walls(Area(0, 0, width, height))
        for first in range(0, math.prod(store.shape[:-2]), count):
            for band in Area(0, 0, width, height).tiles(width, rows):
                patch = store.contents.read(band, slice(first, first + count), with_marks)
                yield from_patch(patch.without_ways() if has_stale_ways else patch, is_batch=len(store.shape) == 3)


def _provenance(path: Path, store: Finished, area: Area) -> Provenance:
    if store.provenance.recipe and store.is_edited(area):
        warn_of_edit(path)
        return Provenance()
    return store.provenance
