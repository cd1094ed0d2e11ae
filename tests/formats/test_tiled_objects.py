"""A dungeon's objects, and a designer's among them."""

import json
from pathlib import Path

import pytest
import pytmx

from fastgen import Cave, RoomDungeon, load, save, smooth
from fastgen.stages import Scatter
from tests.formats.marked import listed
from tests.formats.tiled import as_tiled_sees, rewrite
from tests.support import cli, drawn, mistake, needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = RoomDungeon(200, 150).then(Scatter("x7", spacing=20)).generate(7)


@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_it_comes_back_whole_and_counts_as_untouched(name):
    save(name, LEVEL)
    assert listed(load(name)) == listed(LEVEL)
    save(f"b{name}", load(name))
    assert Path(name).read_bytes() == Path(f"b{name}").read_bytes()
    save(f"b{name}", load(name, window=(0, 0, 9, 9)))


@needs_program("tiled")
def test_a_designers_changes_among_them_are_read_and_kept():
    save("a.tmx", LEVEL)
    rewrite("a.tmx", r'(<object id="50" type="room") x="\d+"', r'\1 x="-32"')
    rewrite("a.tmx", '<object id="300"', '<object id="300" name="hall"')
    rewrite("a.tmx", 'name="places"', 'name="places" offsety="16"')
    level, seen = load("a.tmx"), as_tiled_sees("a.tmx")
    assert (listed(level), level.rooms[47, :2].tolist()) == (listed(load("seen.tmj")), [-2, LEVEL.rooms[47, 1] + 1])
    refused = cli("convert", "a.tmx", "b.tmx", "--window", "0,0,9x9")
    warning, error = refused.stderr.splitlines()
    assert refused.exit_code == 2
    assert "leaves out the place" in warning
    assert "cannot keep" in error
    save("b.tmj", level)
    assert json.loads(Path("b.tmj").read_text())["layers"][1]["objects"] == seen["layers"][1]["objects"]


def test_objects_in_a_comment_are_no_objects():
    save("a.tmx", LEVEL)
    rewrite("a.tmx", r'(<object id="\d+" type="door".*)(<object [^>]*type="door"[^>]*>)', r"<!-- \1 -->\2")
    save("b.tmx", level := load("a.tmx"))
    assert (len(level.rooms), len(level.doors)) == (len(LEVEL.rooms), 1)
    assert Path("b.tmx").read_text().count('type="door"') == len(LEVEL.doors)


def test_a_comment_stays_beside_its_object():
    save("a.tmx", LEVEL)
    rewrite("a.tmx", '<object id="300"', r"<!-- boss -->\g<0>")
    save("b.tmx", load("a.tmx"))
    assert Path("b.tmx").read_text().split("<!-- boss -->")[1].lstrip().startswith('<object id="300"')


def objects_in(name):
    return [(each.type, each.name, each.x, each.y) for each in pytmx.TiledMap(name).objects]


def add_as_tiled_does(attributes, shape):
    """With the next id, at the end of fastgen's own layer, where it looks just like one of fastgen's."""
    number = int(pytmx.TiledMap("a.tmx").nextobjectid)
    rewrite("a.tmx", r'nextobjectid="\d+"', f'nextobjectid="{number + 1}"')
    rewrite("a.tmx", "</objectgroup>", f'<object id="{number}" {attributes}>{shape}</object></objectgroup>')


@pytest.mark.parametrize("is_older", [False, True], ids=["", "without a checksum"])
@pytest.mark.parametrize(
    ("attributes", "shape"),
    [
        ('type="place" name="chest" x="24" y="24"', "<point/>"),
        ('type="door" x="16" y="16" width="16" height="16"', ""),
    ],
    ids=["place", "door"],
)
def test_a_designers_mark_stays_when_its_cell_becomes_wall(attributes, shape, is_older):
    save("a.tmx", drawn("########## #.##....## ###......# ###......# ####....## ##########"))
    if is_older:
        rewrite("a.tmx", r"(, &quot;marks_crc32&quot;: \d+|(?=}\"))", "")
    add_as_tiled_does(attributes, shape)
    added = objects_in("a.tmx")[-1]
    for options in ([], ["--steps", 2], ["--connect"]):
        assert cli("convert", "a.tmx", "a.tmx", *options).exit_code == 0
        assert added in objects_in("a.tmx")
    assert load("a.tmx").walls[1, 1]


def test_a_place_that_a_designer_moved_by_whole_cells_is_their_work():
    save("a.tmx", level := Cave(40, 30).then(Scatter("gem", spacing=9)).generate(7))
    x, y = next(cell for cell in level.places["gem"].tolist() if level.floor[cell[1], cell[0] + 1])
    rewrite(
        "a.tmx", f'type="place" x="{16 * x + 8}" y="{16 * y + 8}"', f'type="place" x="{16 * x + 24}" y="{16 * y + 8}"'
    )
    assert "cannot keep the changes to its" in mistake("convert", "a.tmx", "b.tmx", "--window", "0,0,2x2")


def test_fastgens_own_doors_go_when_they_are_walled_in():
    save("a.tmx", LEVEL)
    save("a.tmx", level := smooth(load("a.tmx"), 2))
    assert [each[0] for each in objects_in("a.tmx")].count("door") == len(level.doors) < len(LEVEL.doors)
