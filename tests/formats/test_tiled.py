"""Tiled maps, against Tiled itself and two other readers."""

import base64
import gzip
import json
import os
import re
import zlib
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
import pytmx
from numcodecs import Zstd
from PIL import Image

from fastgen import RoomDungeon, autotile, endpoints, load, save
from tests.formats.tiled import drawing, run
from tests.support import needs_engines, needs_program, read_by_engine

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = RoomDungeon(47, 22, shape="walk").generate('<b>&"동굴')
TILES = np.where(LEVEL.walls, autotile(LEVEL, index=True), 47)
ZLIB = {"compression": "zlib", "data": base64.b64encode(zlib.compress((TILES + 1).astype("<u4"))).decode()}
SHEET = "fastgen-tiles.png"


def edited(change, layer=()):
    save("a.tmj", LEVEL)
    document = json.loads(Path("a.tmj").read_text())
    document["layers"][0].update(layer)
    Path("a.tmj").write_text(json.dumps(document | change))
    return "a.tmj"


def tiled_with(sheet):
    side = len(sheet) // 6
    tiles = sheet.reshape(6, side, 8, side, 3).swapaxes(1, 2).reshape(48, side, side, 3)
    assert len({tile.tobytes() for tile in tiles}) == 48
    return tiles[TILES].swapaxes(1, 2).reshape(22 * side, 47 * side, 3)


def plain(gids):
    return {"encoding": "csv", "compression": "", "data": np.ravel(gids).tolist()}


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_tiled_draws_the_expected_pixels(name):
    save(name, LEVEL)
    assert np.array_equal(drawing(name, "--hide-layer", "places"), tiled_with(np.asarray(Image.open(SHEET))))


@needs_program("tiled")
@pytest.mark.parametrize("encoding", ["xml", "csv", "base64", "zlib", "gzip", "zstd"])
def test_it_loads_after_tiled_saved_it_again(encoding):
    save("a.tmx", LEVEL)
    raw = (TILES + 1).astype("<u4").tobytes()
    data = {
        "xml": "<data>" + "".join(f'<tile gid="{tile + 1}"/>' for tile in TILES.flat),
        "csv": '<data encoding="csv">' + ",".join(map(str, (TILES + 1).flat)),
        "base64": '<data encoding="base64">' + base64.b64encode(raw).decode(),
    }
    for name, compress in (("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", Zstd().encode)):
        data[name] = f'<data encoding="base64" compression="{name}">{base64.b64encode(compress(raw)).decode()}'
    Path("a.tmx").write_text(re.sub("<data.*(?=</data>)", data[encoding], Path("a.tmx").read_text("utf-8")), "utf-8")
    for kind, name in (("tmx", "b.tmx"), ("json", "b.tmj")):
        run("tiled", "--export-map", kind, "a.tmx", name)  # Tiled keeps the encoding that it read
        back = load(name)
        assert (back, back.recipe, back.seed) == (LEVEL, LEVEL.recipe, LEVEL.seed)
        assert back.rooms.tolist() == LEVEL.rooms.tolist()
    assert data[encoding].split(">")[0] in Path("b.tmx").read_text("utf-8")


def test_pytmx_reads_it():
    save("a.tmx", LEVEL)
    tiled = pytmx.TiledMap("a.tmx")
    kinds = [[tiled.get_tile_properties(x, y, 0)["type"] for x in range(47)] for y in range(22)]
    assert np.array_equal(np.array(kinds) == "wall", LEVEL.walls)
    places = [tiled.get_object_by_name(name) for name in ("start", "exit")]
    assert [(place.x // 16, place.y // 16) for place in places] == list(map(tuple, endpoints(LEVEL)))
    assert tiled.properties["seed"] == LEVEL.seed


@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_pytiled_parser_reads_it(name):
    save(name, LEVEL)
    cells, places = pytiled_parser.parse_map(Path(name)).layers
    assert cells.data == (TILES + 1).tolist()
    assert [[*room.coordinates, *room.size] for room in places.tiled_objects if room.class_ == "room"] == (
        16 * LEVEL.rooms
    ).tolist()


def test_flipped_and_erased_tiles():
    gids = (TILES + 1).astype(np.int64) | 0xA0000000
    gids[0, 0] = 0
    back = load(edited({}, plain(gids)))
    assert (np.argwhere(back.walls != LEVEL.walls).tolist(), back.recipe) == ([[0, 0]], None)


def repaint(width, height):
    Image.fromarray(pixels := np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)).save(SHEET)
    return pixels


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
@pytest.mark.parametrize("side", [5, 32])
@pytest.mark.parametrize("again", [False, True], ids=["new", "saved again"])
def test_a_repainted_tileset_stays_and_sets_the_tile_size(name, side, again):
    save(name, LEVEL)
    sheet = repaint(8 * side, 6 * side)
    save(name, load(name) if again else LEVEL)
    assert np.array_equal(drawing(name, "--hide-layer", "places"), tiled_with(sheet))
    start, *others = pytiled_parser.parse_map(Path(name)).layers[1].tiled_objects
    rooms = [each for each in others if each.class_ == "room"]
    assert (start.coordinates.x // side, start.coordinates.y // side) == tuple(endpoints(LEVEL)[0])
    assert [[*room.coordinates, *room.size] for room in rooms] == (side * LEVEL.rooms).tolist()


@pytest.mark.parametrize("size", [(130, 96), (128, 192), (4, 3), None])
def test_a_picture_that_is_no_sheet_is_refused(size):
    repaint(*size) if size else Path(SHEET).write_text("mine")
    with pytest.raises(ValueError, match=r"fastgen-tiles\.png (has .* not 8x6 square tiles|cannot be read)"):
        save("a.tmx", LEVEL)
    assert os.listdir() == [SHEET]


@needs_engines
@pytest.mark.parametrize("converted", [False, True])
def test_phaser_reads_it(converted):
    save("a.tmx", LEVEL)
    save("a.tmj", load("a.tmx") if converted else LEVEL)
    found = read_by_engine("phaser.js", "a.tmj")
    assert found["layers"] == [(TILES + 1).tolist()]
    assert found["collides"] == LEVEL.walls.tolist()
    kinds = ["start", "exit"] + ["room"] * len(LEVEL.rooms) + ["door"] * len(LEVEL.doors)
    assert [each["type"] for each in found["objects"]] == kinds


@pytest.mark.parametrize(
    ("change", "layer", "message"),
    [
        ({"infinite": True}, {}, "infinite map without any tiles"),
        ({"tilesets": [{"name": "mine", "firstgid": 1}]}, {}, "does not say which tiles are walls"),
        ({"width": 10**9, "height": 10**9}, {}, "claims 1000000000x1000000000 cells"),
        ({"height": 21}, ZLIB, "inflates past"),
        ({"height": 23}, ZLIB, "cut short"),
        ({"height": 23}, {}, "claims 47x23 cells, and its layer holds 1,034"),
        ({"orientation": "hexagonal"}, {}, "orientation 'hexagonal'"),
        ({"orientation": "staggered"}, {}, "orientation 'staggered'"),
        ({}, plain(TILES + 2), r"cell \(\d+, \d+\) holds tile 48 of 'fastgen'"),
        ({}, {"compression": "lzma"}, "unknown compression"),
    ],
)
def test_what_cannot_be_read(change, layer, message):
    with pytest.raises(ValueError, match=message):
        load(edited(change, layer))
