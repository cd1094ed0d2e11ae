"""A tile layer's gids, in any of Tiled's encodings, and in one piece or in the chunks of an infinite map."""

import binascii
import importlib
import sys
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from fastgen.core.checks import MAX_SIDE, brief, fits_in_memory, whole
from fastgen.core.geometry import Area
from fastgen.formats.reading import DEFLATE_RATIO, inflated
from fastgen.formats.tiled.document import Document, Gids, TileElements, tile_layers

_MOST_EXPANSION = {"": 1, "zlib": DEFLATE_RATIO, "gzip": DEFLATE_RATIO, "zstd": 2**15}
_WINDOW_BITS = {"zlib": zlib_ng.MAX_WBITS, "gzip": zlib_ng.MAX_WBITS + 16}
_CHUNK_SIDE = 16
_ANY_BOUNDS = 2**24  # An infinite map may span this many cells, however few tiles it has.
_MOST_SPARSE = 256  # Beyond that, it may span this many for each cell of its chunks.


def bounds_of(document: Document) -> Area:
    """The area of a map's tiles.

    For an infinite map, it is the smallest rectangle that holds those of all its layers.
    """
    if not document.get("infinite"):
        for layer, *_ in tile_layers(document):
            if "chunks" in layer and layer.get("width"):
                raise ValueError(f"its layer {layer.get('name')!r} has no data")
        return Area(0, 0, *(whole(side, document[side], 1, MAX_SIDE) for side in ("width", "height")))
    corners = []
    held = 0
    for layer, *_ in tile_layers(document):
        for chunk in layer.get("chunks", []):
            gids = _decoded(layer | chunk, chunk)
            ys, xs = gids.nonzero()
            held += gids.size
            corners += [(chunk["x"] + int(end(xs)), chunk["y"] + int(end(ys))) for end in (np.min, np.max) if len(xs)]
    if not corners:
        raise ValueError("is an infinite map without any tiles")
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*corners, strict=True))
    width, height = right + 1 - left, bottom + 1 - top
    if width * height > max(_ANY_BOUNDS, _MOST_SPARSE * held):
        raise ValueError(
            f"is an infinite map whose few tiles reach from ({left}, {top}) to ({right}, {bottom}); erase the strays"
        )
    return Area(left, top, width, height)


def gids_in(layer: Document, bounds: Area) -> Gids:
    if "chunks" not in layer:
        return _decoded(layer, bounds._asdict())
    fits_in_memory(12 * bounds.width * bounds.height, "reading it")
    gids = np.zeros((bounds.height, bounds.width), np.uint32)
    for chunk in layer["chunks"]:
        copy_shared(_decoded(layer | chunk, chunk), _area(chunk), gids, bounds)
    return gids


def put_gids(layer: Document, bounds: Area, gids: Gids) -> None:
    if "chunks" not in layer:
        layer |= encoded(gids, layer)
        return
    like = layer | (layer["chunks"] or [{"data": []}])[0]
    left_over = gids.copy()  # the tiles that no chunk has room for
    for chunk in layer["chunks"]:
        copy_shared(np.zeros((chunk["height"], chunk["width"]), np.uint32), _area(chunk), left_over, bounds)
    width, height = (like[side] if layer["chunks"] else _CHUNK_SIDE for side in ("width", "height"))
    ys, xs = left_over.nonzero()
    for row, column in np.unique([(ys + bounds.y) // height, (xs + bounds.x) // width], axis=1).T.tolist():
        layer["chunks"].append({"x": column * width, "y": row * height, "width": width, "height": height})
    for chunk in layer["chunks"]:
        part = np.zeros((chunk["height"], chunk["width"]), np.uint32)
        copy_shared(gids, bounds, part, _area(chunk))
        chunk["data"] = encoded(part, like)["data"]


def state_extent(layer: Document) -> None:
    """Make a layer say how far its chunks reach, as JSON does and XML does not. Phaser relies on it."""
    extent = reduce(Area.joined, [*map(_area, layer["chunks"])] or [Area(0, 0, 0, 0)])
    layer["startx"], layer["starty"], layer["width"], layer["height"] = extent


def decompress(layer: Document) -> None:
    plain = {"encoding": "base64", "compression": ""}
    for piece in layer.get("chunks", [layer]):
        piece["data"] = encoded(_decoded(layer | piece, piece), plain)["data"]
    layer |= plain


def _area(chunk: Document) -> Area:
    return Area(*(chunk[key] for key in Area._fields))


def copy_shared(source: NDArray[Any], source_area: Area, target: NDArray[Any], target_area: Area) -> None:
    """Copy the cells where the two areas overlap."""
    if min((shared := source_area.within(target_area))[2:]) > 0:
        target[shared.relative_to(target_area).slices()] = source[shared.relative_to(source_area).slices()]


def _decoded(layer: Document, sized: Document) -> Gids:
    """The gids in `layer["data"]`. `sized` is the map or chunk that says how many there should be."""
    width, height = (whole(side, sized[side], 1, MAX_SIDE) for side in ("width", "height"))
    if "data" not in layer:
        raise ValueError(f"its layer {layer.get('name')!r} has no data")
    count = width * height
    if (compression := layer.get("compression", "")) not in _MOST_EXPANSION:
        raise ValueError(f"its layer has the unknown compression {brief(compression)}")
    if count > len(layer["data"]) * _MOST_EXPANSION[compression]:
        raise ValueError(f"its header claims {width}x{height} cells, more than its layer can hold")
    fits_in_memory(12 * count, "reading it")
    if layer.get("encoding") == "base64":
        data = binascii.a2b_base64(layer["data"])
        if compression:
            data = b"".join(inflated(_decompressor(compression), [data], 4 * count))
        gids = np.frombuffer(data, "<u4")
    else:
        gids = np.asarray(layer["data"], np.uint32)
    if gids.shape != (count,):
        raise ValueError(f"its header claims {width}x{height} cells, and its layer holds {gids.size:,}")
    return gids.reshape(height, width)


def encoded(gids: Gids, like: Document, as_bytes: bool = False) -> Document:
    """The fields that hold `gids` in the encoding of the layer `like`. Base64 is text, unless `as_bytes`."""
    fields = {key: like[key] for key in ("encoding", "compression") if key in like}
    gids = gids.ravel()
    if like.get("encoding") != "base64":
        return fields | {"data": TileElements(gids.tolist()) if isinstance(like["data"], TileElements) else gids}
    data = _compressed(gids.astype("<u4", copy=False).data, like.get("compression", ""))
    letters = binascii.b2a_base64(data, newline=False)
    return fields | {"data": letters if as_bytes else letters.decode()}


def _compressed(data: memoryview, compression: str) -> bytes | memoryview:
    if compression == "zstd":
        return _zstd().compress(data)
    return zlib_ng.compress(data, 2, _WINDOW_BITS[compression]) if compression else data


def _decompressor(compression: str) -> Any:
    return _zstd().ZstdDecompressor() if compression == "zstd" else zlib_ng.decompressobj(_WINDOW_BITS[compression])


def _zstd() -> Any:
    return importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
