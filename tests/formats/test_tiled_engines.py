"""What game engines make of a Tiled map, also of an older one that is saved again."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pytmx
from PIL import Image

from fastgen import Cave, Map, RoomDungeon, load, save
from fastgen.formats.pictures import layer_colours
from tests.browser import chromium
from tests.formats.tiled import drawing, rewrite
from tests.support import ENGINES, ROOT, held, needs_engines, needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

DUNGEON = RoomDungeon(30, 20).generate(7)
NAMES = ["lava", "Trees", "traps", "vault"]
LAYERED = DUNGEON.replace(layers=dict(zip(NAMES, np.random.default_rng(0).random((4, 20, 30)) < 0.2, strict=True)))
DESIGNERS_LAYER = '<objectgroup name="mine"><object id="90" type="door" width="16" height="16"/></objectgroup></map>'


def sample(version, is_designers=False):
    shutil.copy(ROOT / f"tests/data/version-{version}/saved.tmx", "old.tmx")
    if is_designers:
        rewrite("old.tmx", "</map>", DESIGNERS_LAYER)
    return "old.tmx"


def drawn_by_phaser(browser, name):
    level = json.loads(Path(name).read_text())
    page = browser.new_page()
    page.goto((ENGINES / "phaser.html").as_uri())
    pictures = {each["name"]: list(Path(each["image"]).read_bytes()) for each in level["tilesets"]}
    page.evaluate("([level, pictures]) => draw(level, pictures)", [level, pictures])
    return np.asarray(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"))


@needs_engines
@needs_program("chromium")
@needs_program("tmxrasterizer")
def test_phaser_draws_the_pixels_that_tiled_draws():
    save("new.tmj", LAYERED)
    save("old.tmj", load(sample(3)))
    save("designers.tmj", load(sample(3, is_designers=True)).replace(layers={"ice": np.eye(30, 40, dtype=bool)}))
    with chromium() as browser:
        for name in ("new.tmj", "old.tmj", "designers.tmj"):
            pixels = drawn_by_phaser(browser, name)
            by_tiled = drawing(name, "--hide-layer", "places", "--hide-layer", "mine")
            assert abs(pixels.astype(int) - by_tiled).max() <= 2  # They round the vault's transparency differently.
            layers = load(name).layers
            is_alone = np.sum([*layers.values()], axis=0) == 1
            for layer, colour in layer_colours(layers).items():
                shown = pixels[8::16, 8::16][layers[layer] & is_alone]
                assert layer == "vault" or np.unique(shown, axis=0).tolist() == [[*colour]]


@needs_program("tmxrasterizer")
def test_maps_with_other_layers_share_a_folder():
    for name in ("lava", "water"):
        save(f"{name}.tmx", Map(DUNGEON.walls, layers={name: DUNGEON.walls}))
    for name in ("lava", "water"):
        assert tuple(drawing(f"{name}.tmx")[8, 8]) == layer_colours([name])[name]


def test_a_map_may_have_more_layers_than_there_are_colours():
    save("a.tmx", level := Map(DUNGEON.walls, layers={f"n{number}": DUNGEON.floor for number in range(150)}))
    assert held(load("a.tmx")) == held(level)
    assert max(pytmx.TiledMap("a.tmx").tiledgidmap.values()) <= 48 + 128


def obstacles(name):
    """The ids of the objects that YATI or SuperTiled2Unity would make solid, or skip, by their sources."""
    found = []
    for each in pytmx.TiledMap(name).objects:
        in_godot = each.properties.get("godot_node_type", each.type).lower()
        is_passable = in_godot == "area" and each.properties.get("unity:IsTrigger") is True
        if in_godot == "instance" or (each.width and not is_passable):
            found.append(each.id)
    return found


def test_rooms_and_doors_are_not_solid():
    save("a.tmx", DUNGEON)
    assert len(DUNGEON.doors)
    assert obstacles("a.tmx") == []
    rewrite("a.tmx", "</map>", DESIGNERS_LAYER)
    save("a.tmx", load("a.tmx").replace(rooms=[*DUNGEON.rooms, (1, 1, 2, 2)]))
    assert obstacles("a.tmx") == [90]


@pytest.mark.parametrize("is_designers", [False, True])
def test_a_place_called_instance_keeps_its_class_and_is_not_skipped(is_designers):
    save("a.tmx", level := DUNGEON.replace(places=dict.fromkeys(["instance", "Instance"], DUNGEON.rooms[:1, :2])))
    if is_designers:
        rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    save("a.tmx", load("a.tmx"), place_classes=True)
    assert obstacles("a.tmx") == []
    assert pytmx.TiledMap("a.tmx").get_object_by_name("instance").type == "instance"
    assert held(load("a.tmx")) == held(level)


def test_a_door_that_a_designer_made_solid_is_theirs_and_stays_solid():
    save("a.tmx", DUNGEON)
    rewrite("a.tmx", r'(type="door".*?)value="area"', r'\1value="staticbody"')
    (door,) = obstacles("a.tmx")
    save("a.tmx", load("a.tmx").replace(walls=np.ones(DUNGEON.shape, bool)))
    assert obstacles("a.tmx") == [door]


@pytest.mark.parametrize("is_designers", [False, True])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_map_is_brought_up_to_date_when_it_is_saved(version, is_designers):
    level = load(sample(version, is_designers))
    for _ in range(2):  # Saving leaves the loaded map as it was.
        save("a.tmx", level)
        assert obstacles("a.tmx") == [90] * is_designers
        assert held(load("a.tmx")) == held(level)
        assert "tintcolor" not in Path("a.tmx").read_text()
        assert "fastgen-layers" not in Path("a.tmx").read_text()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_older_map_still_counts_as_untouched(version):
    save("a.tmx", part := load(sample(version), window=(1, 2, 9, 8)))
    assert load("a.tmx") == part


@pytest.mark.parametrize(
    ("old", "new", "colour"),
    [
        ("#3d8fd9", "#123456", "white"),
        ("(?<=height=.16. />)", '<tile id="0" type="wet"/>', "white"),
        ("", "", "grey"),
    ],
    ids=["tinted", "typed", "repainted"],
)
def test_a_designers_changes_to_the_white_tile_stay(old, new, colour):
    rewrite(sample(3), old, new)
    Image.new("RGB", (16, 16), colour).save("fastgen-layer-16x16.png")
    save("a.tmx", load("old.tmx"))
    before, after = (pytmx.TiledMap(name) for name in ("old.tmx", "a.tmx"))
    assert after.get_layer_by_name("water").tintcolor == before.get_layer_by_name("water").tintcolor
    assert [each.source for each in after.tilesets] == ["fastgen-tiles.png", "fastgen-layer-16x16.png"]


LOADING_IN_LITTLE_MEMORY = """
import resource, sys, fastgen
fastgen.load("small.tmj")
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + int(sys.argv[1]), resource.getrlimit(resource.RLIMIT_AS)[1]))
print(fastgen.load("large.tmj").width)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_a_tmj_loads_in_a_few_times_its_size():
    save("small.tmj", DUNGEON)
    save("large.tmj", Cave(3000, 3000).generate(7))
    room = 7 * Path("large.tmj").stat().st_size
    assert subprocess.check_output([sys.executable, "-c", LOADING_IN_LITTLE_MEMORY, str(room)]) == b"3000\n"
