import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from scipy import ndimage

from fastgen import Cave, Map, distances, endpoints, generate_to, load, save
from fastgen.formats.png_chunks import SIGNATURE, write_chunk
from tests.support import grids, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = Cave(70, 31, fill=0.52).generate(5)
WALLS = LEVEL.walls


def pixels(name):
    with Image.open(name) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def in_colours(wall, floor, dtype=np.uint8):
    return Image.fromarray(np.array([floor, wall], dtype)[WALLS.astype(int)])


def raw_png(width, height, scanlines, interlaced=0):
    (file := io.BytesIO()).write(SIGNATURE)
    write_chunk(file, b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced))
    write_chunk(file, b"IDAT", zlib.compress(scanlines))
    write_chunk(file, b"IEND", b"")
    Path("a.png").write_bytes(file.getvalue())


@given(grids(), st.integers(1, 9))
def test_scale_is_drawn_and_undone(grid, scale):
    save("a.png", grid, scale=scale)
    assert np.array_equal(pixels("a.png")[..., 0] == 0, grid.repeat(scale, 0).repeat(scale, 1))
    assert load("a.png") == Map(grid)


def test_a_picture_past_pillows_limit_comes_back():
    save("a.png", level := Cave(5000, 4100).generate(1), scale=3)
    assert load("a.png") == level
    assert np.array_equal(load("a.png", window=(4001, 2000, 99, 2000)).walls, level.walls[2000:4000, 4001:4100])


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (Image.fromarray(~WALLS), {}),
        (in_colours(100, 160), {}),
        (in_colours((90, 40, 10), (230, 220, 90)), {}),
        (in_colours((90, 40, 10), (230, 220, 90)).quantize(), {}),
        (in_colours((0, 0, 0, 255), (0, 0, 0, 0)), {}),
        (in_colours((0, 255), (0, 30)), {}),
        (in_colours(0, 9), {"transparency": 9}),
        (in_colours(20_000, 50_000, np.uint16), {}),
        (in_colours(20_000, 7, np.uint16), {"transparency": 7}),
    ],
    ids=lambda each: getattr(each, "mode", ""),
)
def test_dark_is_wall(image, options):
    image.save("a.png", **options)
    assert load("a.png") == LEVEL


def test_an_interlaced_picture():
    raw_png(2, 2, bytes([0, 0, 0, 255, 0, 255, 255]), interlaced=1)
    assert load("a.png").walls.tolist() == [[True, False], [False, False]]


def test_an_edited_picture_keeps_its_scale_but_not_its_recipe():
    save("a.png", LEVEL, scale=4)
    with Image.open("a.png") as image:
        assert json.loads(image.info["fastgen"])["seeds"] == ["5"]
        (text := PngImagePlugin.PngInfo()).add_itxt("fastgen", image.info["fastgen"])
        image.paste(1, (0, 0, 4, 4))
        image.save("b.png", pnginfo=text)
    back = load("b.png")
    assert (np.argwhere(back.walls != WALLS).tolist(), back.recipe) == ([[0, 0]], None)


@pytest.mark.parametrize(
    ("size", "scanlines", "message"),
    [
        ((2**30, 2**30), b"\0", "claims 1073741824x1073741824 pixels"),
        ((4, 4), bytes(10**7), "inflates past the 20 bytes"),
        ((4, 4), bytes(15), "cut short, after 15 of 20 bytes"),
        ((0, 4), b"", "header is damaged"),
    ],
    ids=["absurd", "bomb", "short", "empty"],
)
def test_a_lying_header_is_refused(size, scanlines, message):
    raw_png(*size, scanlines)
    with pytest.raises(ValueError, match=message):
        load("a.png")


def test_a_truncated_file_names_the_place():
    save("a.png", LEVEL)
    Path("a.png").write_bytes(Path("a.png").read_bytes()[:-30])
    with pytest.raises(ValueError, match=r"a.png: is cut short, in the chunk at byte \d+"):
        load("a.png")


def test_each_region_has_a_colour():
    save("a.png", LEVEL, colour="regions")
    labels, count = ndimage.label(LEVEL.floor)
    colours = pixels("a.png") @ [65536, 256, 1]
    assert len(set(zip(labels.flat, colours.flat, strict=True))) == len(set(colours.flat)) == count + 1 > 3


def test_distance_darkens_the_floor_and_marks_show_the_ends():
    save("a.png", LEVEL, colour="distance", marks=True, scale=3)
    (start, end), picture = endpoints(LEVEL), pixels("a.png")[1::3, 1::3]
    assert (picture[start.yx].argmax(), picture[end.yx].argmax()) == (1, 0)  # green and red
    lengths = distances(LEVEL, start)
    between = (lengths > 0) & (lengths < lengths[end.yx])
    assert np.corrcoef(lengths[between], picture[between].sum(axis=1))[0, 1] < -0.9


def test_a_contact_sheet_holds_every_map():
    save("a.png", batch := Cave(30, 20).batch(range(7)))
    sheet = pixels("a.png")[..., 0]
    frames = ndimage.find_objects(ndimage.label((sheet == 0) | (sheet == 255))[0])
    assert [Map(sheet[frame] == 0) for frame in frames] == list(batch)


@pytest.mark.parametrize(
    ("maps", "options"),
    [(LEVEL, {"marks": True}), (noise(5, 5, 1), {"colour": "distance"}), (LEVEL.recipe.batch([1]), {})],
)
def test_pictures_for_people_are_not_misread(maps, options):
    save("a.png", maps, **options)
    with pytest.raises(ValueError, match="drawn for people"):
        load("a.png")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"scale": 0}, "scale=0"), ({"colour": "red"}, "'regions'"), ({"color": "regions"}, "did you mean 'colour'")],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        save("a.png", LEVEL, **options)


def test_bands_compressed_on_several_threads_make_one_picture():
    generate_to("a.png", cave := Cave(3001, 5003), seed=7, threads=3)
    with Image.open("a.png") as image:
        assert np.array_equal(image, cave.generate(7).floor)
    assert load("a.png") == cave.generate(7)
