"""`Map.layers` as tile layers. Here they are called masks, to tell them from Tiled's other layers.

A mask is set wherever its layer has a tile. fastgen draws each with one of the `colour_tiles`.
"""

import re
from pathlib import Path

import numpy as np

from fastgen.analysis.set_pieces import VAULT_LAYER
from fastgen.core.geometry import Area
from fastgen.core.packing import Bits, Cells, pack
from fastgen.formats.tiled.cells import Reading, commonest
from fastgen.formats.tiled.colour_tiles import COLOUR_TILESET, colour_tiles, colour_tileset
from fastgen.formats.tiled.document import (
    CELLS_LAYER,
    MASK_PROPERTY,
    PLACES_LAYER,
    SHOWN,
    WITHOUT_FLIPS,
    Document,
    Placed,
    along_grid,
    cell_layers,
    is_mask,
    label,
    new_layer_id,
    object_units,
    on_screen,
    placed_layers,
    placed_objects,
    remove_from_layers,
    tile_layers,
)
from fastgen.formats.tiled.layer_data import copy_shared, encoded, gids_in, put_gids
from fastgen.formats.tiled.tilesets import Tilesets, tiles_in
from fastgen.maps import Map
from fastgen.maps.given import layer_name

_SUFFIX = " layer"  # It keeps a mask's name apart from those of fastgen's other two layers.


def masks_in(document: Document, reading: Reading, cells: Map) -> dict[str, Bits]:
    """Each mask as a plane of the map, from the bottom up."""
    planes = {}
    for name, placed in _by_name(document).items():
        is_filled = gids_in(placed.layer, reading.bounds) != 0
        mask = np.zeros(cells.shape, np.bool_)
        copy_shared(is_filled, _cells_under(placed, document, reading), mask, Area(0, 0, cells.width, cells.height))
        planes[name] = pack(mask)[None]
    return planes


def _by_name(document: Document) -> dict[str, Placed]:
    masks: dict[str, Placed] = {}
    for placed in tile_layers(document):
        if is_mask(placed.layer):
            name = _name_of(placed.layer)
            if masks.setdefault(name, placed) is not placed:
                raise ValueError(f"several layers with the property {MASK_PROPERTY} are called {name!r}; rename one")
    return masks


def _name_of(layer: Document) -> str:
    shown = layer.get("name", "")
    if shown in (CELLS_LAYER + _SUFFIX, PLACES_LAYER + _SUFFIX):
        return shown.removesuffix(_SUFFIX)
    try:
        return layer_name(re.sub(r"[^\w-]+", "_", shown))  # Tiled itself makes names such as "Copy of lava".
    except ValueError as error:
        raise ValueError(f"its layer {label(layer)} has the property {MASK_PROPERTY}, but {error}") from None


def _cells_under(placed: Placed, document: Document, reading: Reading) -> Area:
    """The map's cells on which a layer's tiles lie, to the nearest cell."""
    left, top = _offset_on_cells(document, reading)
    shift = along_grid(document, placed.x - left, placed.y - top)
    width, height = object_units(document)
    return reading.bounds._replace(x=round(shift.real / width), y=round(shift.imag / height))


def _offset_on_cells(document: Document, reading: Reading) -> tuple[float, float]:
    """The offset of a layer whose tiles lie exactly on the cells."""
    across, down = on_screen(document, reading.bounds.x, reading.bounds.y)
    return reading.origin.x - across, reading.origin.y - down


def empty_mask(document: Document, name: str, number: int) -> Document:
    """A mask's layer, with that id and without its data."""
    return {
        "type": "tilelayer",
        "id": number,
        "name": name + _SUFFIX if name in (CELLS_LAYER, PLACES_LAYER) else name,
        "width": document["width"],
        "height": document["height"],
        **SHOWN,
        "opacity": 0.5 if name == VAULT_LAYER else 1,
        "properties": [{"name": MASK_PROPERTY, "type": "bool", "value": True}],
    }


def tile_count(tileset: Document) -> int:
    """How many gids a tileset takes up. A collection of images may skip some."""
    return max(tileset.get("tilecount", 1), max(tiles_in(tileset), default=0) + 1)


def put_masks(document: Document, reading: Reading, level: Map, folder: Path) -> None:
    """Give a designer's document, which lies in `folder`, just the masks of `level`."""
    masks = _by_name(document)
    remove_from_layers(document, "layers", [each.layer for name, each in masks.items() if name not in level.layers])
    for name in level.layers:
        if name not in masks:
            _add(document, reading, empty_mask(document, name, new_layer_id(document)))
    _put_in_order(document, list(level.layers))
    tiles = colour_tiles(level.layers)
    for name, placed in _by_name(document).items():
        _repaint(document, reading, placed, level.layers[name], tiles[name], folder)


def _add(document: Document, reading: Reading, layer: Document) -> None:
    """Add a mask's layer just above the cells and the other masks, in the encoding of the cells."""
    cells = [cell_layers(document)[number].layer for number in reading.layers]
    if any(offset := _offset_on_cells(document, reading)):
        layer["offsetx"], layer["offsety"] = offset
    if document.get("infinite"):
        layer |= {key: cells[0][key] for key in ("encoding", "compression") if key in cells[0]} | {"chunks": []}
    else:
        layer |= encoded(np.zeros((reading.bounds.height, reading.bounds.width), np.uint32), cells[0])
    below = {id(each) for each in cells} | {id(each.layer) for each in _by_name(document).values()}
    last = max(
        index
        for index, top in enumerate(document["layers"])
        if any(id(each.layer) in below for each in placed_layers({"layers": [top]}))
    )
    document["layers"].insert(last + 1, layer)


def _put_in_order(document: Document, names: list[str]) -> None:
    """Sort the masks as in `names`. They trade places among themselves, so all other layers stay where they are."""
    masks = _by_name(document)
    in_order = [dict(masks[name].layer) for name in names]
    for placed, contents in zip(masks.values(), in_order, strict=True):
        placed.layer.clear()
        placed.layer.update(contents)


def _repaint(document: Document, reading: Reading, placed: Placed, mask: Cells, tile: int, folder: Path) -> None:
    """Make a layer show `mask`.

    A cell that stays set keeps its tile. A new one gets the layer's commonest, or else `tile` of the colour tiles.
    """
    gids = gids_in(placed.layer, reading.bounds)
    whole = Area(0, 0, *mask.shape[::-1])
    under = _cells_under(placed, document, reading)
    if mask[under.within(whole).slices()].sum() < mask.sum():
        raise ValueError(f"the layer {label(placed.layer)} is shifted off some of its cells; reset its offset in Tiled")
    was_filled = gids != 0
    is_filled = was_filled.copy()
    copy_shared(mask, whole, is_filled, under)
    repainted = gids * is_filled
    if (is_new := is_filled & ~was_filled).any():
        repainted[is_new] = commonest(gids[was_filled], 0) or first_colour_gid(document, reading, folder) + tile
    if (is_filled != was_filled).any():
        put_gids(placed.layer, reading.bounds, repainted)


def first_colour_gid(document: Document, reading: Reading, folder: Path) -> int:
    """The gid of the first of the colour tiles. Their tileset is added if the document lacks it."""
    for each in document["tilesets"]:
        if each.get("name") == COLOUR_TILESET:
            return each["firstgid"]
    # A tileset's file may be missing, or may not state its size, so the gids that are in use count too.
    first = max(gids_in_use(document, reading)) + 1
    for last in Tilesets(document, folder).all[-1:]:
        first = max(first, last.first + (1 if last.is_missing else tile_count(last.contents)))
    document["tilesets"].append(colour_tileset(document, first))
    return first


def gids_in_use(document: Document, reading: Reading) -> set[int]:
    """The gids in all layers and objects, without their flips."""
    used = {each.get("gid", 0) for each, _ in placed_objects(document, reading.origin)}
    for placed in tile_layers(document):
        used.update(np.unique(gids_in(placed.layer, reading.bounds)).tolist())
    return {gid & WITHOUT_FLIPS for gid in used}
