"""A tile layer's gids, in and out of each of Tiled's encodings."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pybase64
from zlib_ng import zlib_ng

from fastgen.core.checks import MAX_SIDE, brief, fits_in_memory, whole
from fastgen.formats.reading import DEFLATE_RATIO, inflated
from fastgen.formats.tiled.document import Document, Gids, TileElements

_MOST_EXPANSION = {"": 1, "zlib": DEFLATE_RATIO, "gzip": DEFLATE_RATIO, "zstd": 2**15}
_WINDOW_BITS = {"zlib": zlib_ng.MAX_WBITS, "gzip": zlib_ng.MAX_WBITS + 16}
_AT_ONCE = 3 * 2**14  # gids that stay in the cache, and whose base64 needs no padding


def gids_of(layer: Document, sized: Document) -> Gids:
    """`sized` is the map or layer that says how many there should be."""
    width, height = (whole(side, sized[side], 1, MAX_SIDE) for side in ("width", "height"))
    if "data" not in layer:
        raise ValueError(f"its layer {layer.get('name')!r} has no data")
    data, count, compression = layer["data"], width * height, layer.get("compression", "")
    if compression not in _MOST_EXPANSION:
        raise ValueError(f"its layer has the unknown compression {brief(compression)}")
    if count > len(data) * _MOST_EXPANSION[compression]:
        raise ValueError(f"its header claims {width}x{height} cells, more than its layer can hold")
    fits_in_memory(12 * count, "reading it")
    if layer.get("encoding") == "base64":
        data = pybase64.b64decode(data)
        gids = _inflated(data, compression, count) if compression else np.frombuffer(data, "<u4")
    else:
        gids = np.asarray(data, np.uint32)
    if gids.shape != (count,):
        raise ValueError(f"its header claims {width}x{height} cells, and its layer holds {gids.size:,}")
    return gids.reshape(height, width)


def _inflated(data: bytes, compression: str, count: int) -> Gids:
    """As a byte each if they fit, which spares most of the memory and so of the time."""
    pieces = (data[start : start + _AT_ONCE] for start in range(0, len(data), _AT_ONCE))
    parts = (
        np.frombuffer(each, "<u4") for each in _in_steps(inflated(_decompressor(compression), pieces, 4 * count), 4)
    )
    return np.concatenate([part.astype(np.uint8) if part.max(initial=0) < 256 else part for part in parts])


def _in_steps(pieces: Iterable[bytes], step: int) -> Iterator[memoryview]:
    """The same bytes, in pieces whose sizes are multiples of `step`, but for the last."""
    rest = b""
    for piece in pieces:
        piece = rest + piece
        yield memoryview(piece)[: (end := len(piece) - len(piece) % step)]
        rest = piece[end:]
    yield memoryview(rest)


def encoded(gids: Gids, like: Document) -> Document:
    """The fields that hold `gids` in the encoding of the layer `like`."""
    fields = encoded_lazily(gids, like)
    return fields | {"data": b"".join(fields["data"]).decode()} if like.get("encoding") == "base64" else fields


def encoded_lazily(gids: Gids, like: Document) -> Document:
    """The same, with base64 as an iterator of pieces."""
    gids, fields = gids.ravel(), {key: like[key] for key in ("encoding", "compression") if key in like}
    if like.get("encoding") != "base64":
        return fields | {"data": TileElements(gids.tolist()) if isinstance(like["data"], TileElements) else gids}
    parts = (gids[start : start + _AT_ONCE].astype("<u4").data for start in range(0, len(gids), _AT_ONCE))
    if like.get("compression"):
        return fields | {"data": map(pybase64.b64encode, _in_steps(_compressed(parts, like["compression"]), 3))}
    return fields | {"data": map(pybase64.b64encode, parts)}


def _compressed(parts: Iterable[memoryview], compression: str) -> Iterator[bytes]:
    compressor = _compressor(compression)
    yield from map(compressor.compress, parts)
    yield compressor.flush()


def _compressor(compression: str) -> Any:
    return (
        _zstd().ZstdCompressor() if compression == "zstd" else zlib_ng.compressobj(2, wbits=_WINDOW_BITS[compression])
    )


def _decompressor(compression: str) -> Any:
    return _zstd().ZstdDecompressor() if compression == "zstd" else zlib_ng.decompressobj(_WINDOW_BITS[compression])


def _zstd() -> Any:
    return importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
