"""Saving and loading a store as any other format is, in one call."""

import zlib
from pathlib import Path

from fastgen.core.geometry import Area
from fastgen.formats.metadata import checksum, describe
from fastgen.formats.outgoing import Outgoing
from fastgen.formats.store.draft import drafting
from fastgen.formats.store.finished import Finished
from fastgen.maps import Batch, Map, patch_of
from fastgen.maps.packed import contents_digest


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
    return Finished(path).read(window)
