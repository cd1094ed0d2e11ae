"""Tiled to Tiled keeps all that it does not change."""

import base64
import json
import pickle
import re
import shutil
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import pytmx
from PIL import Image

from fastgen import Cave, Map, RoomDungeon, Sketch, autotile, connect, cull, endpoints, load, save
from fastgen.stages import Connect
from tests.formats.tiled import as_tiled_sees, drawing, rewrite, run
from tests.support import ROOT, cli, drawn, mistake, needs_engines, needs_program, read_by_engine, regions

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

CAVE = Cave(40, 30, fill=0.5).generate(3)


@pytest.fixture
def designed(in_scratch_folder):
    Path("game/art").mkdir(parents=True)
    Path("out/deep").mkdir(parents=True)
    save("game/level.tmx", CAVE)  # for the picture of the tiles
    Image.new("RGB", (32, 32), "red").save("game/art/props.png")
    Path("game/art/props.tsx").write_text(
        '<tileset name="props" tilewidth="16" tileheight="16" tilecount="4" columns="2">'
        '<image source="props.png" width="32" height="32"/></tileset>'
    )
    Path("game/art/chest.tx").write_text(
        '<template><object type="chest" width="9" height="9" rotation="45"/></template>'
    )
    return shutil.copy(ROOT / "tests/data/designed.tmx", "game/level.tmx")


def without_what_changes(seen):
    """Gives the gids of the cells too."""
    seen["properties"] = [each for each in seen["properties"] if each["name"] != "fastgen"]
    cells, props = seen["layers"][1]["layers"][0], seen["layers"][2]
    for layer in (cells, props):
        data = base64.b64decode(layer["data"])
        layer["data"] = zlib.decompress(data) if layer.pop("compression", "") else data
    seen["tilesets"][1]["image"] = Path(seen["tilesets"][1]["image"]).read_bytes()
    return seen, np.frombuffer(cells.pop("data"), "<u4").reshape(5, 9)


@needs_program("tiled")
@pytest.mark.parametrize("source", ["game/level.tmx", "game/level.tmj"])
@pytest.mark.parametrize("target", ["game/level.tmx", "game/level.tmj", "out/deep/b.tmx", "out/deep/b.tmj"])
def test_tiled_sees_only_the_tunnel_change(designed, source, target):
    run("tiled", "--export-map", "json", designed, "game/level.tmj")
    (before, old), cells = without_what_changes(as_tiled_sees(source)), load(source)
    assert cli("convert", source, target, "--connect").exit_code == 0
    (after, new), back = without_what_changes(as_tiled_sees(target)), load(target)
    assert after == before
    assert (regions(cells), regions(back), back.rooms.tolist()) == (2, 1, [[1, 1, 3, 3]])
    assert np.argwhere(back.walls != cells.walls).tolist() == [[1, 4]]
    old = old.copy()
    old[:3, 4] = 5 + autotile(back, index=True)[0, 4], 52, 5 + autotile(back, index=True)[2, 4]
    assert np.array_equal(new, old)


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("target", ["out/b.tmx", "out/b.tmj"])
def test_it_looks_the_same_in_a_folder_with_other_tiles(designed, target):
    Image.new("RGB", (256, 192)).save("out/fastgen-tiles.png")
    save(target, load(designed))
    assert np.array_equal(drawing(target), drawing(designed))


def test_a_map_carries_its_file_through_pickling_and_many_saves(designed):
    level = pickle.loads(pickle.dumps(connect(load(designed))))
    shutil.move(designed, "gone.tmx")
    for name in ("out/a.tmx", "out/deep/b.tmj", "out/c.tmx"):
        save(name, level)
    assert Path("out/a.tmx").read_bytes() == Path("out/c.tmx").read_bytes()
    assert 'value="../game/sound/cave.ogg"' in Path("out/c.tmx").read_text("utf-8")
    assert json.loads(Path("out/deep/b.tmj").read_text())["layers"][2]["compression"] == ""


@pytest.mark.parametrize("encoding", ["", "csv", "base64", "gzip", "zstd"])
@needs_program("tiled")
def test_the_encoding_stays(encoding):
    save("a.tmx", CAVE)
    head = {"": "<data>", "csv": '<data encoding="csv">', "base64": '<data encoding="base64">'}.get(
        encoding, f'<data encoding="base64" compression="{encoding}">'
    )
    # Tiled writes every layer as the last one that it read, which here has no cells to encode.
    rewrite("a.tmx", "</map>", f'<layer name="spare" width="0" height="0">{head}</data></layer></map>')
    run("tiled", "--export-map", "tmx", "a.tmx", "b.tmx")
    save("b.tmx", connect(load("b.tmx")))
    assert re.search("<data.*?>", Path("b.tmx").read_text())[0] == head
    run("tiled", "--export-map", "json", "b.tmx", "c.tmj")
    assert load("c.tmj") == connect(CAVE) != CAVE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<map ", "<!-- my licence -->\n<map "),
        ("<layer ", "<!-- mind the gap -->\n <layer "),
        ("</map>", '<lights ambient="3" /></map>'),
        ("<data ", '<data checked="yes" '),
        ("</properties>", "<!-- more --></properties>"),
    ],
)
def test_unknown_xml_stays_in_xml_and_is_refused_as_json(old, new):
    save("a.tmx", CAVE)
    rewrite("a.tmx", old, new)
    save("a.tmx", connect(load("a.tmx")))
    assert re.search("<!--.*-->|<lights.*/>|checked=.yes", new)[0] in Path("a.tmx").read_text()
    assert "JSON has no place for the map's XML '<" in mistake("convert", "a.tmx", "b.tmj")
    assert not Path("b.tmj").exists()


def test_unknown_json_stays_in_json_and_is_refused_as_xml():
    save("a.tmj", CAVE)
    rewrite("a.tmj", "{", '{"author": "me", ')
    cli("convert", "a.tmj", "a.tmx")
    assert pytmx.TiledMap("a.tmx").author == "me"
    rewrite("a.tmj", "{", '{"links": [{"source": "a", "target": null}], ')
    cli("convert", "a.tmj", "out/{seed}.tmj", "--connect")
    assert json.loads(Path("out/3.tmj").read_text())["links"] == [{"source": "a", "target": None}]
    assert "XML has no place for the map's 'links'" in mistake("convert", "a.tmj", "a.tmx")


def test_a_file_in_a_class_moves_from_xml_and_is_refused_from_json(designed):
    rewrite(designed, 'type="int" value="7"', 'type="file" value="art/props.png"')
    save("out/a.tmx", load(designed))
    assert 'type="file" value="../game/art/props.png"' in Path("out/a.tmx").read_text("utf-8")
    save("game/a.tmj", load(designed))
    assert "property 'loot' holds 'art/props.png'" in mistake("convert", "game/a.tmj", "out/a.tmj")


LIST = """<property name="loot" type="list">
<item value="gold"/><item type="int" value="3"/><item type="bool" value="true"/><item type="file" value="{up}bell.ogg"/>
<item type="list"><item type="float" value="0.5"/></item><item type="list"/>
<item type="class" propertytype="Bag"><properties>
<property name="sounds" type="list"><item type="file" value="{up}clink.ogg"/></property>
</properties></item></property>"""


def list_as_json(up):
    return [
        {"type": "string", "value": "gold"},
        {"type": "int", "value": 3},
        {"type": "bool", "value": True},
        {"type": "file", "value": f"{up}bell.ogg"},
        {"type": "list", "value": [{"type": "float", "value": 0.5}]},
        {"type": "list", "value": []},
        {"type": "class", "propertytype": "Bag", "value": {"sounds": [{"type": "file", "value": f"{up}clink.ogg"}]}},
    ]


def test_list_properties_keep_their_items_and_their_files():
    Path("one/two").mkdir(parents=True)
    save("a.tmx", CAVE)
    rewrite("a.tmx", "</properties>", LIST.format(up="") + "</properties>")
    save("one/b.tmj", load("a.tmx"))
    assert json.loads(Path("one/b.tmj").read_text())["properties"][-1]["value"] == list_as_json("../")
    save("one/two/c.tmx", load("one/b.tmj"))
    written = ElementTree.tostring(ElementTree.parse("one/two/c.tmx").find("properties")[-1])
    expected = LIST.format(up="../../")
    assert ElementTree.canonicalize(written, strip_text=True) == ElementTree.canonicalize(expected, strip_text=True)


@needs_engines
def test_phaser_gets_the_items_of_a_list_in_a_users_tileset():
    save("a.tmx", CAVE)
    text = re.search("<tileset.*</tileset>", Path("a.tmx").read_text(), re.DOTALL)[0]
    Path("mine.tsx").write_text(text.replace("</properties>", LIST.format(up="") + "</properties>", 1))
    save("a.tmj", CAVE, tileset="mine.tsx")
    assert read_by_engine("phaser.js", "a.tmj")["tileProperties"]["0"]["loot"] == list_as_json("")


def test_the_record_stays_true():
    save("a.tmx", CAVE)
    rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    save("a.tmx", load("a.tmx"))
    assert (load("a.tmx").recipe, pytmx.TiledMap("a.tmx").properties["seed"]) == (CAVE.recipe, "3")
    save("a.tmx", connect(load("a.tmx")))
    tiled = pytmx.TiledMap("a.tmx")
    assert (load("a.tmx").recipe, list(tiled.properties), "mine" in tiled.layernames) == (None, ["fastgen"], True)


def ends(name):
    return [(int(each.x // 16), int(each.y // 16)) for each in pytmx.TiledMap(name).objects]


def test_the_start_and_exit_follow_the_cells_of_an_untouched_map():
    save("a.tmx", CAVE)
    cli("convert", "a.tmx", "a.tmx", "--connect")
    assert ends("a.tmx") == [*map(tuple, endpoints(connect(CAVE)))] != [*map(tuple, endpoints(CAVE))]


def test_in_a_designed_map_they_move_only_when_walled_in():
    save("a.tmx", drawn("####### #.....# ####### #..#..# #..#..#"))
    rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    before = ends("a.tmx")
    save("b.tmx", cull(load("a.tmx"), min_floor=5))
    assert ends("b.tmx") == before
    cli("convert", "a.tmx", "b.tmx", "--steps", 1, "--rule", "B78/S012345678")
    after = load("b.tmx")
    assert all(after.walls[y, x] for x, y in before)
    assert ends("b.tmx") == [*map(tuple, endpoints(after))]


@pytest.mark.parametrize(
    ("old", "new", "work"),
    [
        ("</map>", '<objectgroup name="mine"/></map>', "the layer 'mine'"),
        (r'(name="start".*? x=")', r"\g<1>1", "the x of the object 'start'"),
        ("</properties>", '<property name="music" value="a"/></properties>', "the property 'music'"),
    ],
)
def test_a_window_that_would_drop_work_is_refused(old, new, work):
    save("a.tmx", RoomDungeon(40, 30).generate(1))
    rewrite("a.tmx", old, new)
    before = Path("a.tmx").read_bytes()
    refused = cli("convert", "a.tmx", "b.tmx", "--window", "1,1,9x9", "--connect")
    assert refused.exit_code == 2
    assert f"another size cannot keep {work};" in refused.stderr.splitlines()[-1]
    assert Path("a.tmx").read_bytes() == before
    save("b.tmx", part := Map(load("a.tmx", window=(1, 1, 9, 9))))
    assert load("b.tmx") == part


@needs_program("tiled")
@pytest.mark.parametrize(("kind", "name"), [("tmx", "b.tmx"), ("json", "b.tmj")])
def test_a_window_of_an_untouched_map_is_saved(kind, name):
    save("a.tmx", CAVE)
    run("tiled", "--export-map", kind, "a.tmx", name)
    save("c.tmx", load(name, window=(1, 2, 9, 8)))
    assert (load("c.tmx"), load("c.tmx").origin) == (Map(CAVE.walls[2:10, 1:10]), (1, 2))


@pytest.mark.parametrize("name", ["saved.tmx", "saved.tmj"])
def test_a_map_of_format_version_1_counts_as_untouched(name):
    save("a.tmx", part := load(ROOT / "tests/data/version-1" / name, window=(1, 2, 9, 8)))
    assert load("a.tmx") == part


def test_stages_keep_the_layers_too(designed):
    save("game/b.tmx", Sketch(load(designed)).then(Connect()).generate())
    cli("convert", designed, "game/c.tmx", "--then", "connect")
    counts = [Path(name).read_text("utf-8").count("<object ") for name in (designed, "game/b.tmx", "game/c.tmx")]
    assert counts[0] == counts[1] == counts[2] > 0
