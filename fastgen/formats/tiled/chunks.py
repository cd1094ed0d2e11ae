"""A rectangle of a layer's tiles, whether the layer is one piece or the chunks of an infinite map."""

import numpy as np

from fastgen.core.checks import MAX_SIDE, fits_in_memory, whole
from fastgen.core.geometry import Area
from fastgen.formats.tiled.document import Document, Gids, tile_layers
from fastgen.formats.tiled.layer_data import encoded, gids_of

_CHUNK_SIDE = 16
_ANY_BOUNDS, _MOST_SPARSE = 2**24, 256  # larger bounds may have only so many cells for each that the file holds


def bounds_of(document: Document) -> Area:
    """For an infinite map, the least rectangle that has the tiles of all its layers."""
    if not document.get("infinite"):
        for layer, _, _ in tile_layers(document):
            if "chunks" in layer and layer.get("width"):
                raise ValueError(f"its layer {layer.get('name')!r} has no data")
        return Area(0, 0, *(whole(side, document[side], 1, MAX_SIDE) for side in ("width", "height")))
    corners, held = [], 0
    for layer, _, _ in tile_layers(document):
        for chunk in layer.get("chunks", []):
            ys, xs = (gids := gids_of(layer | chunk, chunk)).nonzero()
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
        return gids_of(layer, bounds._asdict())
    fits_in_memory(12 * bounds.width * bounds.height, "reading it")
    gids = np.zeros((bounds.height, bounds.width), np.uint32)
    for chunk in layer["chunks"]:
        _copy(gids_of(layer | chunk, chunk), _area(chunk), gids, bounds)
    return gids


def put_gids(layer: Document, bounds: Area, gids: Gids) -> None:
    if "chunks" not in layer:
        layer |= encoded(gids, layer)
        return
    like, left_over = layer | (layer["chunks"] or [{"data": []}])[0], gids.copy()
    for chunk in layer["chunks"]:
        _copy(np.zeros((chunk["height"], chunk["width"]), np.uint32), _area(chunk), left_over, bounds)
    width, height = (like[side] if layer["chunks"] else _CHUNK_SIDE for side in ("width", "height"))
    ys, xs = left_over.nonzero()
    for row, column in np.unique([(ys + bounds.y) // height, (xs + bounds.x) // width], axis=1).T.tolist():
        layer["chunks"].append({"x": column * width, "y": row * height, "width": width, "height": height})
    for chunk in layer["chunks"]:
        _copy(gids, bounds, part := np.zeros((chunk["height"], chunk["width"]), np.uint32), _area(chunk))
        chunk["data"] = encoded(part, like)["data"]
    if "startx" in layer and (areas := [*map(_area, layer["chunks"])]):  # JSON says how far the chunks reach
        x, y = min(each.x for each in areas), min(each.y for each in areas)
        right, bottom = max(each.right for each in areas), max(each.bottom for each in areas)
        layer |= {"startx": x, "starty": y, "width": right - x, "height": bottom - y}


def decompress(layer: Document) -> None:
    plain = {"encoding": "base64", "compression": ""}
    for piece in layer.get("chunks", [layer]):
        piece["data"] = encoded(gids_of(layer | piece, piece), plain)["data"]
    layer |= plain


def _area(chunk: Document) -> Area:
    return Area(*(chunk[key] for key in Area._fields))


def _copy(source: Gids, source_area: Area, target: Gids, target_area: Area) -> None:
    """Where the two overlap."""
    if min((shared := source_area.within(target_area))[2:]) > 0:
        target[shared.relative_to(target_area).slices()] = source[shared.relative_to(source_area).slices()]
