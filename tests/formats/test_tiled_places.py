"""The user's own start, exit and places, and what `replace` does to a designer's objects."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import pytmx

from fastgen import Map, RoomDungeon, Sketch, endpoints, load, save
from fastgen.stages import Connect
from tests.formats.marked import listed
from tests.formats.tiled import as_tiled_sees, rewrite
from tests.support import ROOT, drawn, needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

ROOMS = [(1, 1, 2, 3), (4, 1, 2, 3), (7, 1, 2, 3)]
HOUSE = Map(drawn("########## #.....#..# #..#..#..# #..#.....# ##########"), rooms=ROOMS)
REBUILT = drawn("########## #..#..#..# #..#..#..# #.....#..# ##########").walls
MINE = """<objectgroup name="mine">
<object id="90" type="place" name="key" x="21" y="37">
<properties><property name="gold" value="1"/></properties></object>
<object id="91" type="place" name="key" x="8" y="8"/><object id="92" type="place" name="rat" x="56" y="24"/>
<object id="93" type="door" x="64" y="32" width="16" height="16"/><object id="94" type="chest" x="5" y="5"/>
<object id="95" type="room" x="-80" y="0" width="16" height="16"/>
</objectgroup></map>"""


def objects_in(name, *kinds):
    objects = pytmx.TiledMap(name).objects
    return {each.id: (each.type, each.name, each.x, each.y) for each in objects if each.type in kinds or not kinds}


def ends_in(name):
    return [(kind, x // 16, y // 16) for kind, _, x, y in objects_in(name, "start", "exit").values()]


def ways_in(name):
    """The doors' cells and the links' ids, as another reader finds them."""
    objects = [*pytmx.TiledMap(name).objects]
    links = [(each.id, int(to)) for each in objects for key, to in each.properties.items() if key.startswith("link")]
    return sorted((x // 16, y // 16) for *_, x, y in objects_in(name, "door").values()), sorted(links)


def designed(level=HOUSE):
    save("a.tmx", level)
    rewrite("a.tmx", "</map>", MINE)
    return "a.tmx"


def test_a_named_start_is_the_start_object_and_a_chosen_exit_is_no_place():
    save("a.tmx", level := HOUSE.replace(places={"start": [(8, 1)]}))
    assert sorted(ends_in("a.tmx")) == [("exit", *endpoints(level)[1]), ("start", 8, 1)]
    assert listed(load("a.tmx")) == listed(level)


@pytest.mark.parametrize("version", [None, 1, 2])
def test_a_start_becomes_a_place_once_a_designer_moves_it(version):
    if version:
        shutil.copy(ROOT / f"tests/data/version-{version}/saved.tmx", "a.tmx")
    else:
        save("a.tmx", HOUSE)
    before = load("a.tmx")
    x, y = (before.rooms[1, :2] + 1).tolist()
    rewrite("a.tmx", r'(type="start") x="\d+" y="\d+"', rf'\1 x="{16 * x + 3}" y="{16 * y}"')
    for _ in range(2):
        level = load("a.tmx")
        assert ({*level.places} - {*before.places}, level.places["start"].tolist()) == ({"start"}, [[x, y]])
        save("a.tmx", level)


def test_chosen_ends_stay_no_places_when_a_designers_cells_change():
    walls = HOUSE.walls.copy()
    walls[endpoints(HOUSE)[0].yx] = True
    save("a.tmx", load(designed()).replace(walls=walls))
    assert [*load("a.tmx").places] == ["key", "rat"]
    assert ends_in("a.tmx") == [("start", *endpoints(walls)[0]), ("exit", *endpoints(HOUSE)[1])]


def test_named_places_are_added_moved_and_removed_and_all_else_stays():
    before = objects_in(designed())
    level = load("a.tmx").replace(places={"key": [(2, 3), (5, 1)], "rat": None, "start": [(4, 2)]})
    save("a.tmx", level)
    del before[92]
    moved = {1: ("start", "start", 72, 40), 90: ("place", "key", 37, 53), 96: ("place", "key", 88, 24)}
    assert objects_in("a.tmx") == before | moved
    assert pytmx.TiledMap("a.tmx").get_object_by_id(90).properties == {"gold": "1"}
    places = {name: sorted(cells) for name, cells in listed(load("a.tmx"))["places"]}
    assert places == {"key": [[2, 3], [5, 1]], "start": [[4, 2]]}


def test_a_stage_keeps_every_object():
    before = objects_in(designed())
    save("a.tmx", Sketch(load("a.tmx")).then(Connect()).generate())
    assert objects_in("a.tmx") == before


def test_rooms_are_moved_and_removed_with_their_ways():
    rewrite(designed(), '<object id="4"', '<object id="4" name="hall"')
    level = load("a.tmx")
    save("b.tmx", level.replace(rooms=[ROOMS[0], ROOMS[2]]))
    assert ([*objects_in("b.tmx", "room")], ways_in("b.tmx")) == ([3, 5, 95], ([(3, 1), (4, 2), (6, 3)], [(3, 5)]))
    rewrite("a.tmx", '<object id="95".*?>', "")
    save("b.tmx", load("a.tmx").replace(rooms=[ROOMS[0], (5, 1, 1, 3), ROOMS[2]]))
    assert objects_in("b.tmx")[4] == ("room", "hall", 80, 16)
    assert load("b.tmx").rooms[1].tolist() == [5, 1, 1, 3]


def test_fastgens_ways_follow_the_cells_and_a_designers_stay():
    link = '<property name="link7" type="object" value="3"/>'
    rewrite(designed(), r'(<object id="5".*?)(?=</properties>)', rf"\1{link}")
    save("a.tmx", load("a.tmx").replace(walls=REBUILT))
    assert ways_in("a.tmx") == ([(3, 3), (4, 2)], [(3, 4), (5, 3)])
    assert 92 in objects_in("a.tmx")  # The rat is only walled up.
    save("a.tmx", load("a.tmx").replace(walls=HOUSE.walls))
    assert ways_in("a.tmx") == ([(3, 1), (4, 2), (6, 3)], [(3, 4), (4, 5), (5, 3)])
    assert load("a.tmx").places["rat"].tolist() == [[3, 1]]


@pytest.mark.parametrize("change", [r'\1 name="gate" x="48"', r'\1 x="144"'], ids=["named", "moved"])
def test_a_door_that_a_designer_changed_is_theirs(change):
    rewrite(designed(), r'(<object id="6" type="door") x="48"', change)
    door = objects_in("a.tmx")[6]
    save("a.tmx", load("a.tmx").replace(walls=REBUILT))
    assert objects_in("a.tmx")[6] == door


def test_ways_follow_cells_that_were_painted_in_tiled():
    save("painted.tmx", REBUILT)
    data = Path("painted.tmx").read_text().split("<data")[1].split("</data>")[0]
    rewrite(designed(), "<data.*(?=</data>)", f"<data{data}")
    level = load("a.tmx")
    assert (level.doors.tolist(), level.links.tolist()) == ([[4, 2, 1, 1], [3, 3, 1, 1]], [[0, 1]])
    save("a.tmx", level)
    assert ways_in("a.tmx") == ([(3, 3), (4, 2)], [(3, 4)])


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_designers_map_has_no_stale_ways(version):
    shutil.copy(ROOT / f"tests/data/version-{version}/saved.tmx", "a.tmx")
    rewrite("a.tmx", "</map>", '<objectgroup name="mine"/></map>')
    level = load("a.tmx")
    walls = level.walls.copy()
    x, y, width, height = level.doors[0]
    walls[y : y + height, x : x + width] = True
    save("a.tmx", closed := level.replace(walls=walls))
    back = load("a.tmx")
    assert sorted(back.doors.tolist()) == sorted(closed.doors.tolist())
    assert sorted(np.sort(back.links).tolist()) == sorted(closed.links.tolist()) != sorted(level.links.tolist())


@needs_program("tiled")
@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_places_can_have_their_names_as_classes(name):
    dungeon = RoomDungeon(30, 20).generate(7)
    level = dungeon.replace(places=dict.fromkeys(["key", "door", "start"], dungeon.rooms[:2, :2]))
    save(name, level, place_classes=True)
    save(name, load(name))
    objects = as_tiled_sees(name)["layers"][1]["objects"]
    kinds = {each["name"]: each["type"] for each in objects if each["name"]}
    assert kinds == {"key": "key", "door": "place", "start": "start", "exit": "exit"}
    assert listed(load(name)) == listed(load("seen.tmj")) == listed(level)


def test_a_designers_places_take_and_lose_their_classes():
    level = load(designed())
    for place_classes, kind in ((True, "rat"), (None, "rat"), (False, "place")):
        save("a.tmx", load("a.tmx"), place_classes=place_classes)
        assert (objects_in("a.tmx")[92][0], listed(load("a.tmx"))) == (kind, listed(level))
