"""`Map.layers` as tile layers."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
import pytmx

from fastgen import Map, RoomDungeon, load, save
from fastgen.formats.pictures import layer_colours
from tests.formats.test_tiled_tilesets import SIDE, tileset
from tests.formats.tiled import as_tiled_sees, drawing, gids_in, rewrite, run
from tests.support import drawn, held, mistake, needs_engines, needs_program, read_by_engine

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

DUNGEON = RoomDungeon(30, 20).generate(7)
NAMES = ["lava", "cells", "places", "동굴"]
MASKS = dict(zip(NAMES, np.random.default_rng(0).random((4, 20, 30)) < 0.2, strict=True))
FLOOR = np.argwhere(DUNGEON.floor)[:, ::-1].tolist()
PLACES = {"key": FLOOR[7:9], "exit": FLOOR[:1], "start": FLOOR[-1:]}
LEVEL = DUNGEON.replace(places=PLACES, layers=MASKS | {"empty": np.zeros((20, 30), bool)})
SMALL = drawn("#### #..# ####")
MARKED = '<properties><property name="fastgen_layer" type="bool" value="true"/></properties>'


def assert_shows(name, level, side=16, border=0):
    middles = drawing(name, "--hide-layer", "places")[border + side // 2 :: side, border + side // 2 :: side]
    middles = middles[: level.height, : level.width]
    covered = np.zeros(level.shape, bool)
    for layer, colour in reversed(layer_colours(level.layers).items()):
        assert np.array_equal((middles == colour).all(axis=2), level.layers[layer] & ~covered)
        covered |= level.layers[layer]


def with_layer(attributes, gids="0,0,0,0, 0,48,3,0, 0,0,0,1", level=SMALL):
    save("a.tmx", level)
    data = f'<data encoding="csv">{gids}</data>'
    rewrite("a.tmx", "</map>", f'<layer id="9" {attributes} width="4" height="3">{MARKED}{data}</layer></map>')
    return "a.tmx"


def cells_of(level, name):
    return np.argwhere(level.layers[name])[:, ::-1].tolist()


@needs_program("tiled")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_a_level_comes_back_equal_and_shows_its_layers(name):
    save(name, LEVEL)
    assert_shows(name, LEVEL)
    again = f"b{name}"
    run("tiled", "--export-map", "tmx" if name == "a.tmx" else "json", name, again)
    for each in (name, again):
        assert held(load(each)) == held(LEVEL)
        assert [*load(each).layers, *load(each).places] == [*LEVEL.layers, *LEVEL.places]
        save("c.tmx", load(each, window=(3, 2, 9, 8)))  # It would be refused if the file seemed to hold other work.
        assert np.array_equal(load("c.tmx").layers["lava"], MASKS["lava"][2:10, 3:12])


@needs_program("tiled")
@pytest.mark.parametrize(("kind", "name"), [("corner", "a.tmx"), ("mixed", "a.tmj")])
def test_they_lie_on_the_cells_of_a_users_tileset(kind, name):
    save(name, LEVEL, tileset=tileset(kind), wall="Rock")
    assert_shows(name, LEVEL, SIDE, border=SIDE // 2 * (kind == "corner"))
    as_tiled_sees(name)
    assert held(load(name)) == held(load("seen.tmj")) == held(LEVEL)
    save("part.tmx", load(name, window=(0, 0, 9, 9)))
    rewrite("seen.tmj", "{", '{"author": "me", ')
    save("b.tmj", changed := load("seen.tmj").replace(layers={"lava": ~MASKS["lava"], "ice": MASKS["cells"]}))
    assert held(load("b.tmj")) == held(changed)


def test_python_readers_open_them():
    save("a.tmx", LEVEL)
    tiled = pytmx.TiledMap("a.tmx")
    assert np.array_equal(np.array(tiled.get_layer_by_name("lava").data) != 0, MASKS["lava"])
    assert np.all(tiled.get_layer_by_name("cells").data)
    assert np.array_equal(np.array(pytiled_parser.parse_map(Path("a.tmx")).layers[1].data) != 0, MASKS["lava"])


@needs_engines
def test_phaser_opens_them():
    save("a.tmx", LEVEL)
    save("a.tmj", load("a.tmx"))
    found = read_by_engine("phaser.js", "a.tmj")
    assert np.array_equal(np.array(found["layers"][1:]) > 0, [*LEVEL.layers.values()])
    assert found["collides"] == LEVEL.walls.tolist()


@pytest.mark.parametrize("options", [{}, {"walls": "wall"}, {"walls": [*range(47)]}])
def test_a_designers_layer_is_read_and_its_tiles_are_never_walls(options):
    rewrite(with_layer('name="deep water"'), 'name="cells"', 'name="ground"')
    level = load("a.tmx", **options)
    assert (level, cells_of(level, "deep_water")) == (SMALL, [[1, 1], [2, 1], [3, 2]])


def test_a_shifted_layer_is_read_where_it_is_shown():
    level = load(with_layer('name="ice" offsetx="16" offsety="-16"'))
    assert cells_of(level, "ice") == [[2, 0], [3, 0]]
    save("b.tmx", level.replace(layers={"ice": SMALL.floor}))
    assert cells_of(load("b.tmx"), "ice") == [[1, 1], [2, 1]]
    with pytest.raises(ValueError, match="the layer 'ice' is shifted off some of its cells"):
        save("b.tmx", level.replace(layers={"ice": SMALL.walls}))


@pytest.mark.parametrize(("name", "message"), [("ice", "several layers .* called 'ice'"), ("wall", "its layer 'wall'")])
def test_a_name_that_cannot_be_a_layers_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        load(with_layer(f'name="{name}"', level=SMALL.replace(layers={"ice": SMALL.floor})))


def test_the_tiles_that_a_designer_painted_are_read_and_stay():
    save("a.tmj", Map(DUNGEON, layers={"lava": MASKS["lava"]}))
    document = json.loads(Path("a.tmj").read_text())
    gids = 49 * MASKS["lava"]
    gids[0, :2] = 7, 0
    document["layers"][1] |= {"encoding": "csv", "data": gids.ravel().tolist()}
    Path("a.tmj").write_text(json.dumps(document))
    level = load("a.tmj")
    assert np.array_equal(level.layers["lava"], gids != 0)
    assert "cannot keep the tile chosen for cell (0, 0)" in mistake("convert", "a.tmj", "b.tmj", "--window", "0,0,9x9")
    gids[1] = 49
    save("a.tmj", level.replace(layers={"lava": gids != 0}))
    assert json.loads(Path("a.tmj").read_text())["layers"][1]["data"] == gids.ravel().tolist()


def test_a_layer_that_the_recipe_did_not_make_drops_the_recipe():
    save("a.tmx", DUNGEON)
    rewrite("a.tmx", "</map>", f'<layer name="x">{MARKED}<data encoding="csv">{"0," * 600}</data></layer></map>')
    assert load("a.tmx").recipe is None


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("name", ["out/b.tmx", "out/b.tmj"])
def test_a_designers_map_gains_loses_and_reorders_layers(name):
    Path("out").mkdir()
    save("a.tmx", DUNGEON)
    rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    save("a.tmx", load("a.tmx").replace(layers={"lava": MASKS["lava"], "ice": MASKS["cells"], "ore": DUNGEON.walls}))
    level = load("a.tmx").replace(layers={"lava": None, "ore": None}).replace(layers={"lava": MASKS["places"]})
    save(name, level)
    assert (held(load(name)), [*load(name).layers]) == (held(level), ["ice", "lava"])
    assert_shows(name, level)
    assert "mine" in Path(name).read_text()
    assert "fastgen-colours-16x16.png" in os.listdir("out")


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
def test_an_infinite_map_of_other_tiles_gains_a_layer(orientation):
    Path("a.tmx").write_text(
        f"""<map orientation="{orientation}" width="9" height="9" tilewidth="32" tileheight="16" infinite="1">
        <tileset firstgid="1" source="gone.tsx"/><layer name="rock" width="9" height="9"><data encoding="csv">
        <chunk x="-4" y="2" width="4" height="2">0,5,5,5,0,5,0,5</chunk></data></layer></map>"""
    )
    level = load("a.tmx").replace(layers={"moss": [[1, 0, 0], [0, 1, 0]]})
    for name in ("b.tmx", "b.tmj"):
        save(name, level)
        assert held(load(name)) == held(level)
    assert [each["firstgid"] for each in json.loads(Path("b.tmj").read_text())["tilesets"]] == [1, 6]


def test_a_tileset_that_has_grown_never_draws_cells_with_the_tile_of_the_layers():
    level = Map(np.zeros((20, 30), bool), layers={"lava": np.zeros((20, 30), bool)})
    save("a.tmx", level, tileset=tileset("corner"), wall="Rock")
    first = gids_in("a.tmx").max() + 1
    rewrite("a.tmx", r'firstgid="\d+"(?= name="fastgen-colours")', f'firstgid="{first}"')
    save("b.tmx", changed := load("a.tmx").replace(walls=DUNGEON.walls))
    assert held(load("b.tmx")) == held(changed)
    rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    with pytest.raises(ValueError, match="its tileset has gained tiles"):
        save("a.tmx", load("a.tmx").replace(walls=DUNGEON.walls))
