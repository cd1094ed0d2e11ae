"""`.zarr`: a Zarr 3 array in checksummed chunks, which many workers can write and a later run can finish."""

import itertools
import json
import math
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fastgen.checks import fits_in_memory, switch
from fastgen.extras import import_extra
from fastgen.formats.atomic import DRAFT, replacing
from fastgen.formats.metadata import checksum, describe, narrowed, provenance_from, verified
from fastgen.formats.reading import window_of
from fastgen.formats.stream import Stream
from fastgen.geometry import Area, ceil_div
from fastgen.maps import Batch, Map, Provenance, wrap
from fastgen.packing import crop, from_bytes, pack, to_bytes, unpack
from fastgen.recipes.base import GENERATOR_VERSION

CHUNK_SIDE = 4096

Corner = tuple[int, ...]

_ZSTD = {"level": 1, "checksum": True}
_BLOSC = {"cname": "zstd", "clevel": 1}


class Store(NamedTuple):
    path: Path
    shape: tuple[int, ...]  # in cells
    packed: bool

    @staticmethod
    def begin(path: Path, shape: tuple[int, ...], record: dict[str, Any], packed: bool, overwrite: bool) -> "Store":
        """A store for the job that `record` describes: the one at `path` if that is the same job, else a new one."""
        store, zarr = Store(path.absolute(), shape, switch("packed", packed)), import_extra("zarr", "zarr")
        record = record | {"generator_version": GENERATOR_VERSION, "shape": list(shape), "packed": store.packed}
        record = json.loads(json.dumps(record))
        record["record_crc32"] = _record_checksum(record)
        stored = stored_record(path)
        if stored is not None and not switch("overwrite", overwrite):
            if differing := [key for key in record if record[key] != stored.get(key)]:
                raise ValueError(
                    f"{path}: holds another job (its {differing[0]} differs); "
                    "replace it with overwrite=True or --overwrite"
                )
            return store
        if stored is not None:  # chunks first, so that a kill in between cannot mix two worlds
            if (path / "c").exists():
                shutil.rmtree(path / "c")
            (path / "zarr.json").unlink()
        elif path.exists() and (path.is_file() or any(not each.match("zarr.*.partial") for each in path.iterdir())):
            raise ValueError(f"{path}: exists and is not a fastgen store, so it is left alone")
        codecs = zarr.codecs
        compressor = codecs.ZstdCodec(**_ZSTD) if packed else codecs.BloscCodec(**_BLOSC, shuffle="bitshuffle")
        zarr.create_array(
            store.path,
            shape=store._in_elements(shape),
            chunks=store._in_elements(store.chunk),
            dtype=np.uint8 if packed else np.bool_,
            compressors=[compressor, codecs.Crc32cCodec()],
            attributes={"fastgen": record, "complete": False},
        )
        return store

    @property
    def chunk(self) -> tuple[int, ...]:
        return chunk_shape(self.shape)

    def write(self, corner: Corner, maps: Map | Batch) -> None:
        """Fill whole chunks, from `corner` on."""
        for start in self._chunks(corner, maps.shape):
            y, x = start[-2] - corner[-2], start[-1] - corner[-1]
            area = Area(x, y, self.chunk[-1], self.chunk[-2]).within(Area(0, 0, maps.width, maps.height))
            bits = maps.bits[start[0] - corner[0] :][: self.chunk[0]] if isinstance(maps, Batch) else maps.bits
            bits = bits[..., y : area.bottom, x // 64 : ceil_div(area.right, 64)]
            self._write_chunk(start, to_bytes(bits, area.width) if self.packed else unpack(bits, area.width))

    def _write_chunk(self, start: Corner, cells: Any) -> None:
        """Encoded here, since zarr's own event loop would halve the speed of a job on two threads."""
        codecs, full = import_extra("numcodecs", "zarr"), self._in_elements(self.chunk)
        if cells.shape != full:
            cells = np.pad(cells, [(0, missing) for missing in np.subtract(full, cells.shape)])
        compressor = codecs.Zstd(**_ZSTD) if self.packed else codecs.Blosc(**_BLOSC, shuffle=codecs.Blosc.BITSHUFFLE)
        data = codecs.CRC32C(location="end").encode(compressor.encode(np.ascontiguousarray(cells)))
        self._file(start).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._file(start)) as file:
            file.write(data)

    def has(self, corner: Corner, shape: tuple[int, ...]) -> bool:
        """Whether these cells are written and sound. A power cut can leave a chunk named but not whole."""
        checked = import_extra("numcodecs", "zarr").CRC32C(location="end")
        try:
            for start in self._chunks(corner, shape):
                checked.decode(self._file(start).read_bytes())
        except (FileNotFoundError, ValueError, RuntimeError):
            return False
        return True

    def read(self, corner: Corner, shape: tuple[int, ...]) -> Any:
        self._require(corner, shape)
        try:
            return self._array("r")[self._index(corner, shape)]
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"a chunk is damaged ({str(error).split('.')[0]}); run its job again to mend it") from None

    @property
    def is_complete(self) -> bool:
        return self._array("r").attrs.get("complete") is True

    def finish(self) -> None:
        try:
            self._require((0,) * len(self.shape), self.shape)
        except ValueError:
            raise ValueError(
                f"{self.path}: chunks are missing; every worker should see this folder at this path"
            ) from None
        for abandoned in self.path.glob(f"c/**/{DRAFT.format('*')}"):
            abandoned.unlink(missing_ok=True)
        self._array("r+").attrs["complete"] = True

    def _require(self, corner: Corner, shape: tuple[int, ...]) -> None:
        """Zarr itself reads a missing chunk as floor."""
        for start in self._chunks(corner, shape):
            if not (file := self._file(start)).is_file() or not file.stat().st_size:
                raise ValueError(f"chunk {file.relative_to(self.path)} is missing; run its job again to mend it")

    def _chunks(self, corner: Corner, shape: tuple[int, ...]) -> Iterator[Corner]:
        axes = zip(corner, shape, self.chunk, strict=True)
        return itertools.product(*(range(start - start % step, start + size, step) for start, size, step in axes))

    def _file(self, start: Corner) -> Path:
        return self.path.joinpath("c", *(str(at // step) for at, step in zip(start, self.chunk, strict=True)))

    def _index(self, corner: Corner, shape: tuple[int, ...]) -> tuple[slice, ...]:
        ends = tuple(start + size for start, size in zip(corner, shape, strict=True))
        return tuple(map(slice, self._in_elements(corner), self._in_elements(ends)))

    def _in_elements(self, cells: tuple[int, ...]) -> tuple[int, ...]:
        return (*cells[:-1], ceil_div(cells[-1], 8)) if self.packed else cells

    def _array(self, mode: str) -> Any:
        array = import_extra("zarr", "zarr").open_array(self.path, mode=mode)
        if (array.shape, array.chunks) != (self._in_elements(self.shape), self._in_elements(self.chunk)):
            raise ValueError("zarr.json is damaged: its shape is not the map's")
        return array


def chunk_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """About 4096x4096 cells, also for thin maps and for batches of small ones."""
    height, width = shape[-2:]
    across = min(width, CHUNK_SIDE * max(CHUNK_SIDE // max(height, 64), 1))
    down = min(height, CHUNK_SIDE * max(CHUNK_SIDE // max(across, 64), 1))
    count = min(CHUNK_SIDE**2 // (max(across, 64) * down), shape[0])
    return (max(count, 1), down, across)[-len(shape) :]


def stored_record(path: Path) -> dict[str, Any] | None:
    """What fastgen recorded in the store at `path`, if there is one."""
    try:
        return dict(json.loads((path / "zarr.json").read_bytes())["attributes"]["fastgen"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None


def write(path: Path, stream: Stream, *, packed: bool = True, overwrite: bool = False) -> None:
    maps = stream.whole()
    record = describe(stream.provenance)
    if not maps.recipe:  # only the cells can tell whether it is the same job
        record["crc32"] = checksum(maps.bits)
    if not (switch("overwrite", overwrite) and stored_record(path)):
        _write_whole(Store.begin(path, maps.shape, record, packed, overwrite), maps)
        return
    # Unlike a job, these cells may exist nowhere else, so the old store stays until the new one is whole.
    with tempfile.TemporaryDirectory(prefix=".fastgen-", dir=path) as folder:
        draft = Path(folder, "new")
        _write_whole(Store.begin(draft, maps.shape, record, packed, False), maps)
        moves = [(path / name, Path(folder, name)) for name in ("zarr.json", "c")]
        for source, target in moves + [(draft / name, path / name) for name in ("c", "zarr.json")]:
            if source.exists():
                source.rename(target)


def _write_whole(store: Store, maps: Map | Batch) -> None:
    store.write((0,) * len(maps.shape), maps)
    store.finish()


def inspect(path: Path) -> tuple[Store, Provenance]:
    """A finished store and what made it, without reading its cells."""
    if (record := stored_record(path)) is None:
        raise ValueError("is not a fastgen store, or its zarr.json is damaged")
    if verified(record).get("record_crc32") != _record_checksum(record):
        raise ValueError("zarr.json is damaged: its checksum does not match")
    store = Store(path.absolute(), tuple(record["shape"]), record["packed"])
    if not store.is_complete:
        raise ValueError("is unfinished; run its job again to resume it")
    return store, provenance_from(record, store.shape)


def read(path: Path, window: Area | None) -> Map | Batch:
    store, provenance = inspect(path)
    area = window_of(store.shape, window)
    held = area.word_aligned()
    shape = (*store.shape[:-2], held.height, held.width)
    fits_in_memory(math.prod(shape) // (2 if store.packed else 1), "reading it with no smaller window")
    cells = store.read((0, held.y, held.x)[-len(shape) :], shape)
    bits = from_bytes(cells) if store.packed else pack(cells)
    return wrap(crop(bits, area.relative_to(held)), area.width, narrowed(provenance, window, shape))


def _record_checksum(record: dict[str, Any]) -> int:
    fields = {key: value for key, value in record.items() if key != "record_crc32"}
    return zlib.crc32(json.dumps(fields, sort_keys=True).encode())
