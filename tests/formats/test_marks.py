"""Rooms, doors, links and places in files."""

import json
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
import pytmx
from PIL import Image

from fastgen import EndlessRooms, Sketch, endpoints, generate_to, load, save
from tests.formats.marked import Offices, Put, listed
from tests.formats.tiled import as_tiled_sees, run
from tests.support import cli, drawn, needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

NAMES = ("start", "room", "door", "none", "", "<b>&\"'동굴", " a\r\n\tb ", "\0", '"\\u0000"', "\ud800", "007", "cells")
OFFICES = Offices(47, 30, names=NAMES)
LEVEL = OFFICES.generate(0)
FILES = ["a.npz", "a.tmx", "a.tmj"]


def with_objects(objects, level=LEVEL, layer=""):
    save("a.tmx", level)
    text = Path("a.tmx").read_text("utf-8").replace("</map>", f"<objectgroup {layer}>{objects}</objectgroup></map>")
    Path("a.tmx").write_text(text, "utf-8")
    return "a.tmx"


@pytest.mark.parametrize("name", FILES)
def test_marks_come_back(name):
    save(name, LEVEL)
    back = load(name)
    assert listed(back) == listed(LEVEL)
    assert [*map(len, (back.rooms, back.doors, back.links, back.places["none"], back.places["\0"]))] == [
        20,
        31,
        31,
        0,
        20,
    ]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("window", [(5, 3, 20, 14), (9, 7, 1, 1), (0, 0, 47, 30)])
def test_a_window_of_a_file_has_the_marks_that_touch_it(name, window):
    save(name, LEVEL)
    part, (x, y, width, height) = load(name, window=window), window
    touching = [
        [left - x, top - y, *size]
        for left, top, *size in LEVEL.doors.tolist()
        if x - size[0] < left < x + width and y - size[1] < top < y + height
    ]
    assert part.doors.tolist() == touching
    save(f"b{name}", part)
    assert listed(load(f"b{name}")) == listed(part) == listed(OFFICES.window(*window, seed=0))


@pytest.mark.parametrize("name", FILES)
def test_a_map_streams_in_bands(name, monkeypatch):
    monkeypatch.setattr("fastgen.jobs.to_disk.PART_CELLS", 1)
    generate_to(name, tall := Offices(30, 300, names=NAMES[:4]), seed=1)
    assert listed(load(name)) == listed(tall.generate(1))


@pytest.mark.parametrize("name", FILES)
def test_a_far_window_of_a_dungeon_streams_in_bands(name, monkeypatch):
    monkeypatch.setattr("fastgen.jobs.to_disk.PART_CELLS", 1)
    generate_to(name, rooms := EndlessRooms(corridor=3, loops=0.5), seed=1, window=(window := (-77, 2**40, 90, 400)))
    assert listed(load(name)) == listed(rooms.window(*window, seed=1))
    assert listed(load(name, window=(7, 50, 60, 70))) == listed(rooms.window(-70, 2**40 + 50, 60, 70, seed=1))
    assert len(load(name).links) > 50


@pytest.mark.parametrize("limits", [[], ["jobs.to_disk"], ["jobs.to_disk", "recipes.request"]])
def test_a_batch_streams_whole_in_slices_and_in_bands(limits, monkeypatch):
    for module in limits:
        monkeypatch.setattr(f"fastgen.{module}.PART_CELLS", 1)
    generate_to("a.npz", tall := Offices(30, 150, names=NAMES[:4]), seeds=range(4))
    assert [*map(listed, load("a.npz"))] == [listed(tall.generate(seed)) for seed in range(4)]
    part = load("a.npz", window=(4, 60, 20, 20))[2]
    assert listed(part) == listed(tall.window(4, 60, 20, 20, seed=2))


def test_plain_numpy_reads_them():
    save("a.npz", batch := OFFICES.batch(range(3)))
    with np.load("a.npz") as arrays:
        item = json.loads(arrays["metadata"].item())["place_names"].index("door") * 3 + 1
        found = [
            arrays[f"{kind}s"][slice(*arrays[f"{kind}_starts"][at : at + 2])].tolist()
            for kind, at in (("door", 1), ("link", 1), ("place", item))
        ]
    assert found == [each.tolist() for each in (batch[1].doors, batch[1].links, batch[1].places["door"])]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("doors", lambda rows: rows.astype(float), "doors and door_starts should be int64"),
        ("doors", lambda rows: rows[:, :3], r"\(x, y, width, height\) rows"),
        ("doors", lambda rows: -rows, "doors has a row whose place or size is out of range"),
        ("rooms", lambda rows: rows + 2**62, "out of range"),
        ("door_starts", lambda starts: starts + 1, "door_starts"),
        ("door_starts", lambda starts: starts[:0], "door_starts"),
        ("links", lambda rows: rows + 1, "indices of each map's own rooms"),
        ("links", lambda rows: rows - 1, "indices of each map's own rooms"),
        ("place_starts", lambda starts: starts[::-1], "place_starts"),
        ("metadata", lambda text: text.item().replace('"room", ', ""), "place_starts"),
        ("metadata", lambda text: text.item().replace('"room"', '"door"'), "different strings"),
    ],
)
def test_unsound_arrays_are_refused(name, change, message):
    save("a.npz", LEVEL)
    arrays = dict(np.load("a.npz"))
    np.savez("b.npz", **arrays | {name: change(arrays[name])})
    with pytest.raises(ValueError, match=message):
        load("b.npz")


def test_too_many_marks_for_memory_are_refused(monkeypatch):
    monkeypatch.setattr("fastgen.core.checks._memory", lambda: 1000)
    with pytest.raises(MemoryError, match="listing these rooms"):
        save("a.npz", LEVEL)
    assert not list(Path().iterdir())


@needs_program("tiled")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_tiled_sees_them_and_saves_them_again(name):
    save(name, LEVEL)
    objects = as_tiled_sees(name)["layers"][1]["objects"]
    rooms = [each for each in objects if each["type"] == "room"]
    ids = [room["id"] for room in rooms]
    properties = [(i, each) for i, room in enumerate(rooms) for each in room["properties"]]
    links = [[i, ids.index(each["value"])] for i, each in properties if each["name"].startswith("link")]
    assert links == LEVEL.links.tolist()
    run("tiled", "--export-map", "tmx", name, "b.tmx")
    for again in ("b.tmx", "seen.tmj"):
        assert listed(load(again)) == listed(LEVEL)
        save("c.tmx", load(again, window=(1, 1, 9, 9)))  # which is refused if the file seems to hold a designer's work


def test_pytmx_reads_them():
    save("a.tmx", level := Offices(47, 30).generate(0))
    tiled = pytmx.TiledMap("a.tmx")
    doors, desks = ([each for each in tiled.objects if each.type == kind] for kind in ("door", "place"))
    assert [[each.x, each.y, each.width, each.height] for each in doors] == (16 * level.doors).tolist()
    assert [(each.name, each.x // 16, each.y // 16) for each in desks] == [("desk", *at) for at in level.places["desk"]]
    below = tiled.get_object_by_id(int(tiled.get_object_by_id(3).properties["link2"]))
    assert (below.type, below.x, below.y) == ("room", 16, 16 * 8)


@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_pytiled_parser_reads_them(name):
    save(name, LEVEL)
    objects = pytiled_parser.parse_map(Path(name)).layers[1].tiled_objects
    found = [[*each.coordinates] for each in objects if (each.class_, each.name) == ("start", "start")]
    assert found == (16 * LEVEL.places["start"] + 8).tolist()
    assert len({each.id for each in objects}) == len(objects) == 1 + 20 + 31 + 20 * (len(NAMES) - 1)


@pytest.mark.parametrize(
    "door",
    [
        'x="20" y="20"><point/>',
        'x="16" y="16" width="16" height="16"><ellipse/>',
        'x="16" y="16"><polyline points="0,0 9,9"/>',
        'x="16" y="16" width="16" height="16" rotation="30">',
        'x="16" y="16" width="16" height="2">',
        'x="0" y="0" width="16" height="16">',
        'x="1e300" y="-5" width="16" height="16">',
        'x="left" rotation="some">',
        'template="gone.tx">',
        'gid="9999" template="gone.tx">',
    ],
)
def test_a_designers_odd_door_is_no_opening_and_stays_in_the_file(door):
    level = load(with_objects(f'<object id="900" name="mine" type="door" {door}</object>'))
    assert listed(level) == listed(LEVEL)
    save("b.tmx", level)
    assert 'name="mine"' in Path("b.tmx").read_text("utf-8")


def test_a_designers_own_doors_places_and_links():
    Path("gate.tx").write_text('<template><object type="door" width="32" height="16"/></template>')
    link = '<property name="{}" type="object" value="{}"/>'.format
    objects = f"""<object id="5" template="gate.tx" x="16" y="0"/>
        <object id="6" class="place" name="boss" gid="48" x="48" y="16" width="16" height="16"/>
        <object id="7" type="room" width="16" height="16"/>
        <object id="8" type="room" x="32" width="16" height="16">
        <properties>{link("link1", 7)}{link("link2", 5)}{link("link3", 0)}{link("twin", 7)}</properties></object>"""
    assert listed(load(with_objects(objects, drawn("###### #....# ######"), 'offsety="16"'))) == {
        "rooms": [[0, 1, 1, 1], [2, 1, 1, 1]],
        "doors": [[1, 1, 2, 1]],
        "links": [[1, 0]],
        "places": [("boss", [[3, 1]])],
    }


@needs_program("tiled")
@pytest.mark.parametrize("name", ["b.tmx", "b.tmj"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ('name="places"', 'name="mine"'), ('name="cells"', 'name="cells" offsetx="32"')],
    ids=["the same layer", "a new layer", "shifted cells"],
)
def test_a_designers_map_gains_new_places_and_loses_nothing(name, old, new):
    path = Path(with_objects('<object id="900" type="place" name="desk" x="8" y="8"/>', Offices(47, 30).generate(0)))
    path.write_text(path.read_text().replace(old, new))
    before = as_tiled_sees(path)
    level = Sketch(load(path)).then(Put("desk", ((2, 2),)), Put("\0", ((3, 2), (4, 2))), Put("none", ())).generate(0)
    save(name, level)
    save(name, load(name))
    back, after = load(name), as_tiled_sees(name)
    assert {name: sorted(cells) for name, cells in listed(back)["places"]} == {
        name: sorted(cells) for name, cells in listed(level)["places"]
    }
    was, now = ([each for layer in seen["layers"] for each in layer.get("objects", [])] for seen in (before, after))
    assert [each for each in now if each["id"] <= 900] == was
    assert (sorted(each["id"] for each in now)[len(was) :], after["nextobjectid"]) == ([901, 902, 903], 904)
    assert len({layer["id"] for layer in after["layers"]}) == 3 + bool(old)


def test_a_picture_shows_each_kind_in_a_colour_of_its_own():
    save("a.npz", Offices(47, 30, names=("desk", "lamp")).generate(0))
    cli("convert", "a.npz", "a.png", "--marks", "--scale", 3, "--window", "0,3,40x20")
    level = load("a.npz", window=(0, 3, 40, 20))
    kinds = level.walls.astype(int)
    for kind, cells in enumerate(level.places.values(), 2):
        kinds[cells[:, 1], cells[:, 0]] = kind
    for x, y, width, height in level.doors:
        kinds[max(y, 0) : y + height, x : x + width] = 4
    for kind, end in enumerate(endpoints(level), 5):
        kinds[end.yx] = kind
    colours = np.asarray(Image.open("a.png").convert("RGB"))[1::3, 1::3] @ [65536, 256, 1]
    assert len(set(zip(kinds.flat, colours.flat, strict=True))) == len(set(colours.flat)) == 7
