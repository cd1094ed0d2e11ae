"""One array of a store, with the walls or a layer: its chunks on disk, and how they are encoded."""

import hashlib
import itertools
import json
import operator
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastgen.core.extras import import_extra
from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import Bits, crop, from_bytes, pack, to_bytes, unpack, word_count
from fastgen.core.threads import run_all, thread_count
from fastgen.formats.atomic import replacing
from fastgen.maps import Batch, Map, patch_of

CHUNK_SIDE = 4096
WALLS_FOLDER = "walls"
LAYERS_FOLDER = "fastgen_layers"

# This is a packed array's fill value. Zarr drops a chunk that an edit leaves equal to the fill value. No edit leaves
# stripes, so a chunk that is missing from a packed store was lost.
STRIPES = 0b01010101

Corner = tuple[int, ...]

_ZSTD = {"level": 1, "checksum": True}
_BLOSC = {"cname": "zstd", "clevel": 1}

# These names are the same on every system. Windows keeps a few for devices.
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9_-]+")


class Chunks(NamedTuple):
    store: Path
    shape: tuple[int, ...]  # in cells
    packed: bool
    layer: str | None = None
    in_group: bool = False  # Otherwise the store's own folder is the array of walls, as it is in every draft.

    @property
    def path(self) -> Path:
        if self.layer is not None:
            return self.store / LAYERS_FOLDER / folder_name(self.layer)
        return self.store / WALLS_FOLDER if self.in_group else self.store

    @property
    def size(self) -> tuple[int, ...]:
        return chunk_shape(self.shape)

    def declare(self, attributes: dict[str, Any]) -> None:
        """Write `zarr.json`, which makes the folder an array."""
        _declare(self.path, self._layout(), attributes)

    def is_declared(self) -> bool:
        try:
            return "shape" in json.loads((self.path / "zarr.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return False

    def write(self, corner: Corner, maps: Map | Batch) -> None:
        """Fill whole chunks, from `corner` on. They are blank if `maps` lack this layer."""
        patch = patch_of(maps)
        plane = patch.bits if self.layer is None else patch.planes.get(self.layer)
        for start in self.starts(corner, maps.shape):
            if plane is None:
                self.write_blank(start)
                continue
            y, x = start[-2] - corner[-2], start[-1] - corner[-1]
            area = Area(x, y, self.size[-1], self.size[-2]).within(patch.area)
            bits = plane[start[0] - corner[0] :][: self.size[0]] if isinstance(maps, Batch) else plane[0]
            bits = bits[..., y : area.bottom, x // 64 : ceil_div(area.right, 64)]
            self._write_chunk(start, to_bytes(bits, area.width) if self.packed else unpack(bits, area.width))

    def write_blank(self, start: Corner) -> None:
        self._write_chunk(start, np.zeros(self._in_elements(self.size), np.uint8))

    def _write_chunk(self, start: Corner, cells: Any) -> None:
        """Encode a chunk and write it. Going through zarr's own event loop would halve the speed of two threads."""
        codecs = import_extra("numcodecs", "zarr")
        full = self._in_elements(self.size)
        if cells.shape != full:
            cells = np.pad(cells, [(0, missing) for missing in np.subtract(full, cells.shape)])
        compressor = codecs.Zstd(**_ZSTD) if self.packed else codecs.Blosc(**_BLOSC, shuffle=codecs.Blosc.BITSHUFFLE)
        data = codecs.CRC32C(location="end").encode(compressor.encode(np.ascontiguousarray(cells)))
        write_within(self.store, self.file(start), data)

    def has(self, start: Corner) -> bool:
        return is_sound(self.file(start))

    def stamp(self, start: Corner) -> str:
        """A checksum that changes with the chunk's cells."""
        return checksum_in(self.file(start))

    def read(self, area: Area, maps: slice = slice(None)) -> Bits:
        """Read `area` of the map, or of some or all of the batch."""
        if not self.is_declared():
            file = (self.path / "zarr.json").relative_to(self.store)
            raise ValueError(f"{file} is missing or damaged; run its job again to mend it")
        held = area.word_aligned()
        array = None if self.packed and self._is_as_declared() else self.array()
        first, last, _ = maps.indices(self.shape[0])
        corner = (first, held.y, held.x)[-len(self.shape) :]
        ends = (last, held.bottom, held.right)[-len(self.shape) :]
        starts = self.starts_of(held, maps)
        for start in starts:
            self.require(start)
        low, high = self._in_elements(corner), self._in_elements(ends)
        try:
            if array is None:
                bits = self._decoded(starts, low, high)
            else:
                cells = array[tuple(map(slice, low, high))]
                bits = from_bytes(cells) if self.packed else pack(cells)
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"a chunk is damaged ({str(error).split('.')[0]}); run its job again to mend it") from None
        return bits if area == held and area.width % 64 == 0 else crop(bits, area.relative_to(held))

    def _decoded(self, starts: list[Corner], low: Corner, high: Corner) -> Bits:
        """Decode the bytes from `low` to `high`. Zarr's event loop and its copies would double the time."""
        codecs = import_extra("numcodecs", "zarr")
        full = self._in_elements(self.size)
        *rows, length = map(operator.sub, high, low)
        bits = np.zeros((*rows, word_count(8 * length)), np.uint64)
        cells = bits.view(np.uint8)[..., :length]

        def fill(start: Corner) -> None:
            data = codecs.CRC32C(location="end").decode(self.file(start).read_bytes())
            chunk = np.frombuffer(codecs.Zstd().decode(data), np.uint8).reshape(full)
            offsets = list(map(operator.sub, self._in_elements(start), low))
            part = chunk[tuple(slice(max(-at, 0), size - at) for at, size in zip(offsets, cells.shape, strict=True))]
            cells[tuple(slice(max(at, 0), max(at, 0) + n) for at, n in zip(offsets, part.shape, strict=True))] = part

        run_all(fill, starts, thread_count(None))
        return bits

    def _is_as_declared(self) -> bool:
        """Whether the array is laid out as we write it. Another program may have encoded it anew."""
        stored = json.loads((self.path / "zarr.json").read_bytes())
        ours = self._layout()
        return all(stored.get(key) == ours[key] for key in ours.keys() - {"attributes", "fill_value"})

    def require(self, start: Corner) -> None:
        """Refuse a chunk that is missing, which zarr itself would read as the fill value."""
        if (file := self.file(start)).is_file() and file.stat().st_size:
            return
        missing = f"chunk {file.relative_to(self.store)} is missing"
        if not self.may_be_emptied(start):
            raise ValueError(f"{missing}; run its job again to mend it")
        filling = "set" if self.layer else "wall" if self.array().fill_value else "floor"
        raise ValueError(
            f"{missing}: it was lost, or an edit left it all {filling}. "
            "Write such an edit with zarr's write_empty_chunks, or make the store anew with --overwrite"
        )

    def may_be_emptied(self, start: Corner) -> bool:
        """Whether the chunk is missing, and an edit could be the cause."""
        return not self.file(start).exists() and self.is_declared() and self.array().fill_value != STRIPES

    def starts(self, corner: Corner | None = None, shape: tuple[int, ...] | None = None) -> Iterator[Corner]:
        """The corners of the chunks that hold these cells, or all cells, in reading order."""
        axes = zip(corner or (0,) * len(self.shape), shape or self.shape, self.size, strict=True)
        return itertools.product(*(range(start - start % step, start + size, step) for start, size, step in axes))

    def starts_of(self, area: Area, maps: slice = slice(None)) -> list[Corner]:
        """The corners of the chunks that hold `area` of the map, or of some or all of the batch."""
        chosen = range(self.shape[0])[maps]
        axes = len(self.shape)
        return list(self.starts((chosen.start, area.y, area.x)[-axes:], (len(chosen), area.height, area.width)[-axes:]))

    def key(self, start: Corner) -> str:
        """A chunk's path within its array."""
        return "/".join(["c", *(str(at // step) for at, step in zip(start, self.size, strict=True))])

    def file(self, start: Corner) -> Path:
        return self.path / self.key(start)

    def array(self) -> Any:
        array = import_extra("zarr", "zarr").open_array(self.path, mode="r")
        if (array.shape, array.chunks) != (self._in_elements(self.shape), self._in_elements(self.size)):
            raise ValueError("zarr.json is damaged: its shape is not the map's")
        return array

    def _layout(self) -> dict[str, Any]:
        return _layout(self._in_elements(self.shape), self._in_elements(self.size), self.packed)

    def _in_elements(self, cells: tuple[int, ...]) -> tuple[int, ...]:
        """A size or a corner in the array's own elements. In a packed array, those are bytes of eight cells."""
        return (*cells[:-1], ceil_div(cells[-1], 8)) if self.packed else cells


def declare_group(folder: Path, attributes: dict[str, Any]) -> None:
    _declare(folder, {"zarr_format": 3, "node_type": "group"}, attributes)


def _declare(folder: Path, node: dict[str, Any], attributes: dict[str, Any]) -> None:
    with replacing(folder / "zarr.json") as file:
        file.write(json.dumps(node | {"attributes": attributes}, indent=2).encode())


def is_sound(chunk: Path) -> bool:
    """Whether a chunk's file is there and has the right checksum. A power cut can leave one named but not whole."""
    try:
        import_extra("numcodecs", "zarr").CRC32C(location="end").decode(chunk.read_bytes())
    except (FileNotFoundError, ValueError, RuntimeError):
        return False
    return True


def checksum_in(chunk: Path) -> str:
    """The checksum that ends a chunk's file."""
    with chunk.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
        return file.read().hex()


def folder_name(layer: str) -> str:
    """Each layer gets a folder of its own, also where the system ignores letter case or Unicode form."""
    if _PLAIN_NAME.fullmatch(layer):
        return layer
    readable = re.sub(r"[^a-z0-9_-]", "", layer.lower())
    return f"{readable}+{hashlib.sha256(layer.encode()).hexdigest()[:12]}"


def write_within(store: Path, file: Path, data: bytes) -> None:
    """Write a file, and make its folders as far up as the store's own, but never that one.

    If the store's folder has gone, so has the job, and a late task must not bring it back.
    """
    for folder in reversed(file.relative_to(store).parents[:-1]):
        (store / folder).mkdir(exist_ok=True)
    with replacing(file) as opened:
        opened.write(data)


@lru_cache(16)
def _layout(shape: tuple[int, ...], chunks: tuple[int, ...], packed: bool) -> dict[str, Any]:
    """What zarr puts in `zarr.json` for such an array."""
    zarr = import_extra("zarr", "zarr")
    codecs = zarr.codecs
    made = dict[str, Any]()
    compressor = codecs.ZstdCodec(**_ZSTD) if packed else codecs.BloscCodec(**_BLOSC, shuffle="bitshuffle")
    zarr.create_array(
        made,
        shape=shape,
        chunks=chunks,
        dtype=np.uint8 if packed else np.bool_,
        fill_value=STRIPES if packed else True,
        compressors=[compressor, codecs.Crc32cCodec()],
    )
    return json.loads(made["zarr.json"].to_bytes())


def chunk_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of a store's chunks. They hold about 4096x4096 cells, even for thin maps or a batch of small ones."""
    height, width = shape[-2:]
    across = min(width, CHUNK_SIDE * max(CHUNK_SIDE // max(height, 64), 1))
    down = min(height, CHUNK_SIDE * max(CHUNK_SIDE // max(across, 64), 1))
    count = min(CHUNK_SIDE**2 // (max(across, 64) * down), shape[0])
    return (max(count, 1), down, across)[-len(shape) :]
