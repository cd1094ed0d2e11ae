"""Tiled maps, against Tiled itself and two other readers."""

import base64
import gzip
import json
import os
import re
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
import pytmx
from numcodecs import Zstd
from PIL import Image

from fastgen import RoomDungeon, autotile, endpoints, load, save
from tests.support import needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = RoomDungeon(47, 22, shape="walk").generate('<b>&"동굴')
TILES = np.where(LEVEL.walls, autotile(LEVEL, index=True), 47)


def run(*arguments):
    home = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], os.getcwd())
    subprocess.run(arguments, env=os.environ | home | {"QT_QPA_PLATFORM": "offscreen"}, check=True, capture_output=True)


def edited(change, layer=()):
    save("a.tmj", LEVEL)
    document = json.loads(Path("a.tmj").read_text())
    document["layers"][0].update(layer)
    Path("a.tmj").write_text(json.dumps(document | change))
    return "a.tmj"


def plain(gids):
    return {"encoding": "csv", "compression": "", "data": np.ravel(gids).tolist()}


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_tiled_draws_the_expected_pixels(name):
    save(name, LEVEL)
    run("tmxrasterizer", "--no-smoothing", "--hide-layer", "places", name, "drawn.png")
    tiles = np.asarray(Image.open("fastgen-tiles.png")).reshape(6, 16, 8, 16, 3).swapaxes(1, 2).reshape(48, 16, 16, 3)
    assert len({tile.tobytes() for tile in tiles}) == 48
    expected = tiles[TILES].swapaxes(1, 2).reshape(22 * 16, 47 * 16, 3)
    assert np.array_equal(Image.open("drawn.png").convert("RGB"), expected)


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
    assert [[*room.coordinates, *room.size] for room in places.tiled_objects[2:]] == (16 * LEVEL.rooms).tolist()


def test_flipped_and_erased_tiles():
    gids = (TILES + 1).astype(np.int64) | 0xA0000000
    gids[0, 0] = 0
    back = load(edited({}, plain(gids)))
    assert (np.argwhere(back.walls != LEVEL.walls).tolist(), back.recipe) == ([[0, 0]], None)


def test_a_repainted_tileset_stays():
    Path("fastgen-tiles.png").write_text("mine")
    save("a.tmx", LEVEL)
    assert Path("fastgen-tiles.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "layer", "message"),
    [
        ({"infinite": True}, {}, "infinite"),
        ({"tilesets": [{"name": "mine"}]}, {}, "no tileset named 'fastgen'"),
        ({"width": 10**9, "height": 10**9}, {}, "claims 1000000000x1000000000 cells"),
        ({"height": 21}, {}, "inflates past"),
        ({"height": 23}, {}, "cut short"),
        ({}, plain(TILES + 2), r"cell \(\d+, \d+\) holds tile 49"),
        ({}, {"compression": "lzma"}, "unknown compression"),
    ],
)
def test_what_cannot_be_read(change, layer, message):
    with pytest.raises(ValueError, match=message):
        load(edited(change, layer))
