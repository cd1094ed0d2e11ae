"""Loading names each of a designer's objects that the map leaves out."""

import warnings

import numpy as np
import pytest

from fastgen import Map, RoomDungeon, load, save
from tests.formats.tiled import rewrite

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def with_objects(objects):
    save("a.tmx", Map([[1, 1, 1, 1], [1, 0, 0, 1], [1, 1, 1, 1]]))
    rewrite("a.tmx", "</map>", f'<objectgroup name="mine">{objects}</objectgroup></map>')
    return "a.tmx"


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ('type="place" x="1" y="1"', r"the place 'gate' at \(0, 0\), which is not on floor"),
        ('type="place" x="-1" y="1"', r"the place 'gate' at \(-1, 0\)"),
        ('type="door" x="0" y="0" width="16" height="16"', r"the door 'gate' at \(0, 0\), which is not on floor"),
        ('type="door" x="16" y="16"', "the door 'gate', whose shape"),
        ('type="door" x="16" y="16" width="16" height="16" rotation="30"', "the door 'gate', whose shape"),
        ('type="place" template="lost.tx"', "the place 'gate', whose shape"),
    ],
)
def test_a_warning_names_what_is_left_out(attributes, message):
    with pytest.warns(UserWarning, match=f"a.tmx: the loaded map leaves out {message}"):
        level = load(with_objects(f'<object id="9" name="gate" {attributes}/>'))
    assert not len(level.doors)
    assert not len(level.places.get("gate", ()))


def test_one_warning_counts_the_rest():
    with pytest.warns(UserWarning, match="; and 2 more$") as caught:
        load(with_objects('<object name="gem" type="place" x="1" y="1"/>' * 12))
    assert len(caught) == 1


def test_fastgens_own_doors_and_ends_go_without_a_warning():
    save("a.tmx", dungeon := RoomDungeon(40, 30).generate(1))
    solid = ",".join(["1"] * dungeon.walls.size)
    rewrite("a.tmx", r"<data[^>]*>[^<]*</data>", f'<data encoding="csv">{solid}</data>')
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        level = load("a.tmx")
    assert np.all(level.walls)
    assert len(level.doors) == 0 < len(dungeon.doors)
