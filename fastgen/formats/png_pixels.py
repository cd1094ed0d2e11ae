"""The walls in a PNG of any kind, by how dark its pixels are. Pillow loads on first use."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import brief
from fastgen.core.packing import Cells
from fastgen.formats.png_chunks import GREY, GREY_ALPHA, RGB, RGB_ALPHA, Header, read_chunks

Greys = NDArray[Any]  # 0 is black and 255 is white; 16-bit pictures have fractions

_MID_GREY = 128
_NEAR_WHITE = 240
_LUMA = np.array([19595, 38470, 7471]) / 2**16  # as Pillow weighs red, green and blue

# Pillow opens most 16-bit pictures with only the high byte of each sample. So their pixels are decoded anew, in a mode
# and with raw modes that between them give each byte as it is stored.
_DEEP_MODES = {
    GREY: ("I;16", ["I;16"]),
    GREY_ALPHA: ("RGBA", ["RGBA"]),
    RGB: ("RGB", ["RGB;16B", "RGB;16L"]),
    RGB_ALPHA: ("RGBA", ["RGBA;16B", "RGBA;16L"]),
}


def check_threshold(threshold: Any) -> None:
    if isinstance(threshold, bool) or not isinstance(threshold, int | float | np.integer | np.floating):
        raise TypeError(f"threshold={brief(threshold)}: should be a number")
    if not 0 < threshold <= 255:
        raise ValueError(f"threshold={brief(threshold)}: should be a grey above 0 (black), and at most 255 (white)")


def read_greys(path: Path, header: Header, transparency: bytes) -> tuple[Greys, str | None]:
    """How light each pixel looks, and fastgen's record if there is one. `transparency` is the chunk tRNS."""
    from PIL.PngImagePlugin import PngImageFile

    # The key is the colour that counts as transparent. Pillow's own is no use: it stays at the file's depth, while the
    # pixels are brought to 8 bits.
    key = np.frombuffer(transparency, ">u2") if transparency and header.colour_type in (GREY, RGB) else None
    with PngImageFile(path) as image:  # `Image.open` would refuse large pictures that fit in memory.
        greys = _deep_greys(path, header, key) if header.depth == 16 else _greys(image, header, key)
        return greys, image.text.get("fastgen")


def _greys(image: Any, header: Header, key: NDArray[np.uint16] | None) -> Greys:
    from PIL import Image

    if key is not None and header.colour_type == GREY:
        image = image.convert("L")
        image.info["transparency"] = int(key[0]) * 255 // (2**header.depth - 1)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        backdrop = _backdrop(np.asarray(image.convert("L")), np.asarray(image.getchannel("A")) > 0)
        image = Image.alpha_composite(Image.new("RGBA", image.size, (backdrop,) * 3), image)
    greys = np.asarray(image.convert("L"))
    if greys.min() == greys.max() and not image.convert("RGB").getcolors(1):
        raise ValueError("its colours are equally dark, so none stands out as wall; paint the walls darker")
    return greys


def _deep_greys(path: Path, header: Header, key: NDArray[np.uint16] | None) -> Greys:
    samples = _deep_samples(path, header)
    greys = (samples[..., :3] @ _LUMA if header.colour_type in (RGB, RGB_ALPHA) else samples[..., 0]) / 256
    if header.colour_type in (GREY_ALPHA, RGB_ALPHA):
        alpha = samples[..., -1] / 65535
    elif key is not None:
        alpha = (samples != key).any(axis=-1)
    else:
        return greys
    return greys * alpha + _backdrop(greys, alpha > 0) * 257 / 256 * (1 - alpha)


def _deep_samples(path: Path, header: Header) -> NDArray[np.uint16]:
    """The channels of each pixel of a 16-bit picture."""
    from PIL import Image

    with path.open("rb") as file:
        compressed = b"".join(data for kind, data in read_chunks(file) if kind == b"IDAT")
    mode, raw_modes = _DEEP_MODES[header.colour_type]
    size = header.width, header.height
    parts = [np.asarray(Image.frombytes(mode, size, compressed, "zip", raw, header.interlaced)) for raw in raw_modes]
    return np.stack(parts, axis=-1).reshape(header.height, header.width, -1).view(">u2")


def _backdrop(greys: Greys, visible: Cells) -> int:
    """The grey that shows through transparent pixels. It is white, unless the drawing would not show on that."""
    is_white = visible.any() and not (visible & (greys < _NEAR_WHITE)).any()
    return 0 if is_white else 255


def evident_threshold(greys: Greys) -> float:
    """The grey below which pixels are walls, if the picture has only one reading."""
    darkest = float(greys.min())
    lightest = float(greys.max())
    if darkest == lightest:
        return _MID_GREY
    if not ((darkest < greys) & (greys < lightest)).any():
        return lightest
    if not darkest < _MID_GREY <= lightest:
        doubt = f"its greys, from {darkest:.4g} to {lightest:.4g}, are all {'dark' if darkest < _MID_GREY else 'light'}"
    elif (third := _third_tone(greys, darkest, lightest)) is not None:
        doubt = f"grey {third:.4g}, between {darkest:.4g} and {lightest:.4g}, could be wall or floor"
    else:
        return _MID_GREY
    raise ValueError(f"is ambiguous: {doubt}; give threshold=N (--threshold N) to take greys below N as wall")


def _third_tone(greys: Greys, darkest: float, lightest: float) -> float | None:
    """A grey that is far from both ends and is more than a soft edge, if there is one.

    It is the only other grey, or it lies in flat patches, or such greys cover most of the picture.
    """
    margin = (lightest - darkest) / 6
    middling = (darkest + margin < greys) & (greys < lightest - margin)
    tones = greys[middling]
    if not len(tones):
        return None
    if tones.min() == tones.max() or len(tones) > 0.6 * greys.size:
        return float(np.median(tones))
    inner = greys[1:-1, 1:-1]
    flat = middling[1:-1, 1:-1] & (inner == greys[:-2, 1:-1]) & (inner == greys[2:, 1:-1])
    flat &= (inner == greys[1:-1, :-2]) & (inner == greys[1:-1, 2:])
    return float(np.median(inner[flat])) if np.count_nonzero(flat) > 0.01 * greys.size else None
