"""Pictures for people, in colour. Pillow loads on first use."""

import colorsys
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.analysis.metrics import endpoints, has_floor
from fastgen.analysis.paths import distances
from fastgen.analysis.regions import floor_regions
from fastgen.analysis.set_pieces import set_pieces
from fastgen.core.checks import fits_in_memory
from fastgen.core.geometry import Area, ceil_div
from fastgen.core.packing import Bits, unpack
from fastgen.formats.outgoing import Outgoing
from fastgen.maps import Batch, Map, marks, patch_of, provenance_of
from fastgen.maps.provenance import Provenance

COLOURINGS = ("regions", "distance", "layers")
MAX_SHEET = 10_000  # A contact sheet takes at most this many maps.

# These are indices into the palette.
FLOOR, WALL, GUTTER, START, EXIT, UNREACHED, DOOR = range(7)
_ENDS = {marks.START: START, marks.EXIT: EXIT}
_FIXED_COLOURS = bytes.fromhex("ffffff 000000 8a8f98 00a651 e5202e c9ccd1 c9781c")
_PLACE_COLOURS = bytes.fromhex(
    "1f5bff d01fd0 00b5c8 f2c400 5b21a8 7a4a21 ff8fb3 9be000 0b5d5d 9d8cff 8c0f3c 7a7a00 4dffc3 12237a ffb38a 8fcdff"
)
_REGIONS = range(8, 56)
_PLACES = range(56, 72)
_DISTANCES = range(72, 256)
_LAYERS = _DISTANCES  # No picture shows both.

Colour = tuple[int, int, int]

# Black and white would outshine the layers. This wall passes for rock and for the sea alike.
WALL_BESIDE_LAYERS = (43, 56, 82)
FLOOR_BESIDE_LAYERS = (183, 186, 154)

_KNOWN_LAYERS = {
    "3d8fd9": "water lake river pond",
    "1f4f8f": "sea ocean deep",
    "f2561d": "lava magma fire",
    "a9dcf7": "sky air river",  # A river gets this if other water has taken its own.
    "ffc61a": "gold treasure",
    "c8743c": "ore copper",
    "a9b4c2": "iron silver metal",
    "15151a": "coal oil",
    "f0dc9c": "sand beach desert",
    "2c7545": "forest tree wood",
    "86c45c": "grass meadow",
    "7a9a45": "moss swamp",
    "c4f0f0": "ice",
    "fbfdff": "snow cloud",
    "b58be0": "vault",
    "8c6239": "dirt mud earth soil bridge",
    "84807c": "rock stone mountain",
    "ad7f48": "road path",
    "e04fa8": "crystal gem",
}
_OTHER_LAYERS = "d9455f 1fb5a3 7a4fd0 f59e42 b5d334 8f2d56 f7a8c4 0b7a85"  # These are unlike all of the above.


class PictureOptions(NamedTuple):
    scale: int = 1
    colour: str | None = None
    marks: bool = False


def layer_colours(names: Iterable[str]) -> dict[str, Colour]:
    """A different colour for each layer. A well-known name, such as "water" or "Trees", gets the expected one."""
    unused = dict(_KNOWN_LAYERS)
    further = _further_colours()
    colours = {}
    for name in names:
        word = name.lower().removesuffix("s")
        for code, known in unused.items():
            if word in (each.removesuffix("s") for each in known.split()):
                colours[name] = _colour(code)
                del unused[code]
                break
        else:
            colours[name] = next(further)
    return colours


def every_layer_colour() -> Iterator[Colour]:
    """The endless series of colours for layers. Tiled maps refer to them by number, so keep their order."""
    yield from map(_colour, _KNOWN_LAYERS)
    yield from _further_colours()


def _colour(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code)
    return red, green, blue


def _further_colours() -> Iterator[Colour]:
    yield from map(_colour, _OTHER_LAYERS.split())
    # Steps of the golden ratio keep the hues apart, and the brightness varies for those that come close.
    for step in itertools.count():
        red, green, blue = colorsys.hsv_to_rgb((0.95 + step * 0.618034) % 1, 0.6, (225, 185, 150)[step // 5 % 3])
        yield round(red), round(green), round(blue)


@lru_cache(16)
def palette(layers: tuple[str, ...] | None = None) -> NDArray[np.uint8]:
    """The colour for each index that `paint` gives. For the colouring "layers", it needs their names."""
    colours = np.zeros((256, 3))
    colours.flat[: len(_FIXED_COLOURS)] = list(_FIXED_COLOURS)
    colours[_PLACES] = np.frombuffer(_PLACE_COLOURS, np.uint8).reshape(-1, 3)
    # Steps of the golden ratio keep the hues of neighbouring regions apart.
    hues = (0.12 + np.arange(len(_REGIONS)) * 0.618) % 1
    colours[_REGIONS] = [colorsys.hsv_to_rgb(hue, 0.55 if i else 0.15, 250) for i, hue in enumerate(hues)]
    stops = np.array([[255, 247, 174], [127, 211, 170], [64, 156, 204], [112, 72, 190]])
    steps = np.linspace(0, len(stops) - 1, len(_DISTANCES))
    colours[_DISTANCES] = np.transpose([np.interp(steps, range(len(stops)), channel) for channel in stops.T])
    if layers is not None:
        colours[[WALL, FLOOR]] = WALL_BESIDE_LAYERS, FLOOR_BESIDE_LAYERS
        for place, colour in zip(_layer_places(layers), layer_colours(layers).values(), strict=True):
            colours[place] = colour
    return colours.astype(np.uint8)


def paint(level: Map, colour: str | None, layers: Sequence[str] | None = None) -> NDArray[np.uint8]:
    """Each cell's index into the palette. `layers` are the names that the palette was given, if not just this map's."""
    if colour == "layers":
        return _paint_layers(level, list(level.layers) if layers is None else layers)
    if colour is None or not has_floor(level):
        return level.walls.astype(np.uint8)
    if colour == "regions":
        labels, count = floor_regions(level)
        places = (_REGIONS.start + 1 + np.arange(count + 1) % (len(_REGIONS) - 1)).astype(np.uint8)
        places[0] = WALL
        places[np.bincount(labels.ravel())[1:].argmax() + 1] = _REGIONS.start  # The largest region is pale.
        return places[labels]
    lengths = distances(level, endpoints(level)[0])
    reached = lengths < np.inf
    places = np.where(level.walls, np.uint8(WALL), np.uint8(UNREACHED))
    lengths *= (len(_DISTANCES) - 1) / lengths.max(initial=1, where=reached)
    np.add(lengths, _DISTANCES.start, out=places, where=reached, casting="unsafe")
    return places


def drawn_layers(maps: Map | Batch, provenance: Provenance) -> dict[str, Bits]:
    """The cells that a picture colours for each layer. No layer covers a set piece's walls, so that its shape shows."""
    patch = patch_of(maps)
    if (pieces := set_pieces(patch, provenance)) is None:
        return patch.layers
    shown = ~(pieces & patch.bits)
    return {name: plane & shown for name, plane in patch.layers.items()}


def _paint_layers(level: Map, names: Sequence[str]) -> NDArray[np.uint8]:
    painted = level.walls.astype(np.uint8)
    planes = drawn_layers(level, provenance_of(level))
    for name, place in zip(names, _layer_places(names), strict=True):
        if name in planes:
            # Later layers have higher places. They are unpacked here, since `level.layers` would keep them all.
            np.maximum(painted, unpack(planes[name][0], level.width) * np.uint8(place), out=painted)
    return painted


def _layer_places(names: Sequence[str]) -> range:
    if len(names) > len(_LAYERS):
        raise ValueError(f"a picture shows up to {len(_LAYERS)} layers, not {len(names):,}")
    return _LAYERS[: len(names)]


def write(file: BinaryIO, stream: Outgoing, style: PictureOptions, record: str) -> None:
    """Write a PNG of a map, or of a batch as a contact sheet in reading order."""
    from PIL import Image, PngImagePlugin

    count = stream.shape[0] if stream.is_batch else 1
    if not 0 < count <= MAX_SHEET:
        raise ValueError(
            f"a contact sheet takes 1 to {MAX_SHEET:,} maps, not {count:,}; put {{seed}} in the name for a file a map"
        )
    cells = stream.width * stream.height
    fits_in_memory(20 * cells + 3 * count * cells * style.scale**2, "this picture")
    maps = stream.whole()
    image = Image.fromarray(_sheet(maps, style) if isinstance(maps, Batch) else _picture(maps, style))
    image.putpalette(palette(tuple(maps.layers) if style.colour == "layers" else None).tobytes())
    text = PngImagePlugin.PngInfo()
    text.add_text("fastgen", record)
    image.save(file, "png", pnginfo=text, compress_level=2)


def _picture(level: Map, style: PictureOptions) -> NDArray[np.uint8]:
    """Each pixel's index into the palette."""
    painted = paint(level, style.colour)
    if style.marks:
        _paint_marks(painted, level)
    pixels = painted.repeat(style.scale, axis=1).repeat(style.scale, axis=0) if style.scale > 1 else painted
    if style.marks:
        # A mark spills over its cell, so that it shows on a large map.
        spill = max(max(pixels.shape) // 64 - style.scale, 0) // 2
        whole = Area(0, 0, *pixels.shape[::-1])
        for place, (x, y) in _drawn_ends(level).items():
            pixels[Area(x, y, 1, 1).enlarged(style.scale).grown(spill).within(whole).slices()] = place
    return pixels


def _drawn_ends(level: Map) -> dict[int, Any]:
    """The cells of the start and the exit, by their indices into the palette. None is chosen for a window."""
    if _is_window(level):
        return {place: level.places[name][0] for name, place in _ENDS.items() if len(level.places.get(name, ()))}
    return dict(zip(_ENDS.values(), endpoints(level), strict=True)) if has_floor(level) else {}


def _is_window(level: Map) -> bool:
    made = provenance_of(level).unedited
    if made.origin and made.recipe:
        return bool(Area(*made.origin, level.width, level.height) != made.recipe.plan.bounds)
    return bool(made.document and made.document.surroundings.is_chunk)


def _paint_marks(painted: NDArray[np.uint8], level: Map) -> None:
    """Paint the doors, then the places, and the start and the exit last, so that the rarer mark shows.

    Each name of places has its own colour, until the colours run out.
    """
    for x, y, width, height in level.doors.tolist():
        door = np.s_[max(y, 0) : y + height, max(x, 0) : x + width]
        painted[door][~level.walls[door]] = DOOR  # A door may be partly walled up.
    further = itertools.cycle(_PLACES)
    for name in sorted(level.places, key=_ENDS.__contains__):
        cells = level.places[name]
        painted[cells[:, 1], cells[:, 0]] = _ENDS.get(name) or next(further)


def _sheet(batch: Batch, style: PictureOptions) -> NDArray[np.uint8]:
    gap = max(2 * style.scale, max(batch.width, batch.height) * style.scale // 40)
    across, down = batch.width * style.scale + gap, batch.height * style.scale + gap
    rows = min(max(round(math.sqrt(len(batch) * across / down / 1.5)), 1), len(batch))
    columns = ceil_div(len(batch), rows)
    sheet = np.full((ceil_div(len(batch), columns) * down + gap, columns * across + gap), GUTTER, np.uint8)
    for index, level in enumerate(batch):
        row, column = divmod(index, columns)
        sheet[Area(gap + column * across, gap + row * down, across - gap, down - gap).slices()] = _picture(level, style)
    return sheet
