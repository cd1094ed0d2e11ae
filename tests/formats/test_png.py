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

from fastgen import Cave, Map, RoomDungeon, distances, endpoints, generate_to, load, save
from fastgen.formats.png_chunks import SIGNATURE, read_chunks, write_chunk
from fastgen.stages import Gate
from tests.support import ROOT, grids, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = Cave(70, 31, fill=0.52).generate(5)
WALLS = LEVEL.walls


def pixels(name):
    with Image.open(name) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def in_colours(wall, floor, dtype=np.uint8):
    return Image.fromarray(np.array([floor, wall], dtype)[WALLS.astype(int)])


def write_png(chunks):
    (file := io.BytesIO()).write(SIGNATURE)
    for kind, data in [*chunks.items(), (b"IEND", b"")]:
        write_chunk(file, kind, data)
    Path("a.png").write_bytes(file.getvalue())


def raw_png(width, height, scanlines, interlaced=0, depth=8, colour_type=0, key=()):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    transparency = {b"tRNS": np.array(key, ">u2").tobytes()} if key else {}
    write_png({b"IHDR": header, **transparency, b"IDAT": zlib.compress(scanlines)})


def optimise(path, filtered, flip=None):
    """As optipng does: keep every chunk, clear the spare bits, and perhaps store each row less the one above."""
    with open(path, "rb") as file, Image.open(path) as image:
        chunks, floor = dict(list(read_chunks(file))[:-1]), np.array(image)
    if flip:
        floor[flip] ^= True
    rows = np.packbits(floor, axis=1)
    rows = np.diff(rows, axis=0, prepend=np.uint8(0)) if filtered else rows
    write_png(chunks | {b"IDAT": zlib.compress(np.insert(rows, 0, 2 * filtered, axis=1).tobytes())})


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
        (in_colours(0, 1), {}),
        (in_colours(0, 1, np.uint16), {}),
        (in_colours(20, 100), {}),
        (in_colours(200, 255), {}),
        (in_colours((200, 0, 0), (0, 160, 0)).quantize(), {}),
        (in_colours((0, 0, 0, 0), (255, 255, 255, 255)), {}),
        (in_colours((255, 0), (250, 255)), {}),
        (in_colours((0, 255, 0, 255), (0, 0, 0, 0)), {}),
    ],
    ids=lambda each: getattr(each, "mode", ""),
)
def test_dark_is_wall(image, options):
    image.save("a.png", **options)
    assert load("a.png") == LEVEL


@pytest.mark.parametrize(
    ("depth", "colour_type", "wall", "floor", "key"),
    [
        (1, 0, [0], [1], [1]),
        (2, 0, [2], [1], [1]),
        (4, 0, [5], [3], [3]),
        (16, 2, [0, 0, 0], [0, 0, 1], [0, 0, 1]),
        (16, 2, [9000, 9000, 9000], [2000, 3000, 4000], [2000, 3000, 4000]),
        (16, 2, [0, 0, 0], [65535, 65535, 65535], [0, 0, 0]),
        (16, 2, [255, 255, 255], [256, 256, 256], ()),
        (16, 4, [9000, 65535], [0, 0], ()),
        (16, 4, [0, 65535], [1, 65535], ()),
        (16, 6, [0, 0, 0, 65535], [0, 1, 0, 65535], ()),
        (16, 6, [0, 0, 0, 0], [65535, 65535, 65535, 65535], ()),
    ],
)
def test_depths_that_pillow_rescales(depth, colour_type, wall, floor, key):
    bits = np.array([floor, wall])[WALLS.astype(int), :, None] >> np.arange(depth)[::-1] & 1
    scanlines = np.insert(np.packbits(bits.reshape(LEVEL.height, -1), axis=1), 0, 0, axis=1).tobytes()
    raw_png(LEVEL.width, LEVEL.height, scanlines, depth=depth, colour_type=colour_type, key=key)
    assert load("a.png") == LEVEL


def test_an_interlaced_picture_keeps_the_low_bytes_of_its_samples():
    samples = np.array([[0, 1, 0], [0, 0, 0]], ">u2")[WALLS.astype(int)]
    passes = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)
    scanlines = b"".join(b"\0" + row.tobytes() for x, y, across, down in passes for row in samples[y::down, x::across])
    raw_png(LEVEL.width, LEVEL.height, scanlines, interlaced=1, depth=16, colour_type=2)
    assert load("a.png") == LEVEL


@pytest.mark.parametrize(("colour", "is_wall"), [("black", True), ("#7f7f7f", True), ("white", False), (0, False)])
def test_one_colour(colour, is_wall):
    Image.new("RGBA", (3, 2), colour).save("a.png")
    assert load("a.png") == Map(np.full((2, 3), is_wall))


@pytest.mark.parametrize("size", [(53, 23), (105, 46), (280, 124), (1400, 620)])
@pytest.mark.parametrize("resample", [Image.Resampling.BILINEAR, Image.Resampling.LANCZOS])
@pytest.mark.parametrize("grain", [0, 12])
def test_a_drawing_with_soft_edges_splits_at_mid_grey(size, resample, grain):
    greys = np.asarray(in_colours(20, 240).resize(size, resample))
    greys = (greys + np.random.default_rng(0).integers(-grain, grain + 1, greys.shape)).clip(0, 255)
    Image.fromarray(greys.astype(np.uint8)).save("a.png")
    assert np.array_equal(load("a.png"), greys < 128)


OCCUPANCY = np.where(np.arange(70) < 20, 205, np.where(WALLS, 0, 254))


@pytest.mark.parametrize(
    ("greys", "message"),
    [
        (OCCUPANCY, "grey 205, between 0 and 254"),
        (np.array([[0, 205, 254]]), "grey 205"),
        (ndimage.uniform_filter(OCCUPANCY, 2), "could be wall or floor"),
        (np.arange(256)[None], "could be wall or floor"),
        (OCCUPANCY // 3, "from 0 to 84, are all dark"),
        (OCCUPANCY // 3 + 150, "are all light"),
    ],
)
def test_an_ambiguous_picture_needs_a_threshold(greys, message):
    Image.fromarray(greys.astype(np.uint8)).save("a.png")
    Image.fromarray(greys.astype(np.uint16) * 257).save("deep.png")
    with pytest.raises(ValueError, match=f"^a.png: is ambiguous: .*{message}.*threshold="):
        load("a.png")
    for threshold in (50, 205, 206):
        assert load("a.png", threshold=threshold) == load("deep.png", threshold=threshold) == Map(greys < threshold)


def test_equally_dark_colours_are_refused():
    in_colours((255, 0, 0), (76, 76, 76)).save("a.png")
    with pytest.raises(ValueError, match="equally dark"):
        load("a.png")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"threshold": value}, "threshold=.*should be") for value in (0, 256, float("nan"), "9", True)),
        ({"treshold": 9}, "did you mean 'threshold'"),
    ],
)
def test_bad_load_options(options, message):
    save("a.png", LEVEL)
    with pytest.raises((ValueError, TypeError), match=message):
        load("a.png", **options)


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("filtered", [False, True])
def test_an_optimised_picture_keeps_its_recipe_unless_a_cell_changed(scale, filtered):
    save("b.png", LEVEL, scale=scale)
    optimise("b.png", filtered)
    back, part = load("a.png"), load("a.png", window=(3, 4, 9, 9))
    assert (back, back.recipe, back.seed, part.origin) == (LEVEL, LEVEL.recipe, 5, (3, 4))
    optimise("b.png", filtered, flip=np.s_[:scale, :scale])
    back = load("a.png")
    assert (np.argwhere(back.walls != WALLS).tolist(), back.recipe) == ([[0, 0]], None)


def test_an_optimised_picture_with_no_checksum_keeps_its_cells():
    optimise(old := ROOT / "tests/data/version-1/saved.png", filtered=True)
    assert (load("a.png"), load("a.png").recipe) == (load(old), None)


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


def test_a_gate_shows_above_its_door():
    level = RoomDungeon(80, 45).then(Gate()).generate(7)
    save("a.png", level, marks=True, scale=2)
    picture = pixels("a.png")[::2, ::2]
    gate = level.places["gate"][0].tolist()
    doors = level.doors[:, :2].tolist()
    assert gate in doors
    assert [[x, y] for x, y in doors if picture[y, x].tolist() == picture[gate[1], gate[0]].tolist()] == [gate]


def test_sixteen_kinds_of_place_have_their_own_colours_and_hide_no_start():
    others = {f"kind{x}": [(x, 0)] for x in range(3, 19)}
    places = {"start": [(0, 0), (1, 0)], "exit": [(2, 0)], "rat": [(1, 0)]}
    save("a.png", Map(np.zeros((1, 20), bool), places=places), marks=True)
    assert pixels("a.png")[0, 1].tolist() == pixels("a.png")[0, 0].tolist()
    save("a.png", Map(np.zeros((1, 20), bool), places={"start": [(0, 0)], "exit": [(2, 0)]} | others), marks=True)
    assert len(np.unique(pixels("a.png")[0, :19], axis=0)) == 19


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
