"""A dungeon with so many objects that they go round the parser."""

import json
from pathlib import Path
from random import Random

import pytest

from fastgen import RoomDungeon, load, save
from fastgen.formats.tiled import bulk
from fastgen.formats.tiled.runs import Run, one_by_one
from fastgen.formats.tiled.syntaxes import syntax_of_map
from fastgen.stages import Scatter
from tests.formats.marked import listed
from tests.formats.tiled import as_tiled_sees, rewrite
from tests.support import mistake, needs_program

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LEVEL = RoomDungeon(600, 500).then(Scatter("x7", spacing=60)).generate(7)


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
    rewrite("a.tmx", r'(<object id="200" type="room") x="\d+"', r'\1 x="-32"')
    rewrite("a.tmx", '<object id="300"', '<object id="300" name="hall"')
    rewrite("a.tmx", 'name="places"', 'name="places" offsety="16"')
    level, seen = load("a.tmx"), as_tiled_sees("a.tmx")
    assert (listed(level), level.rooms[197, :2].tolist()) == (listed(load("seen.tmj")), [-2, LEVEL.rooms[197, 1] + 1])
    assert "cannot keep" in mistake("convert", "a.tmx", "b.tmx", "--window", "0,0,9x9")
    save("b.tmj", level)
    assert json.loads(Path("b.tmj").read_text())["layers"][1]["objects"] == seen["layers"][1]["objects"]


def test_long_base64_may_have_escapes():
    save("a.tmj", LEVEL)
    rewrite("a.tmj", '("data":"[^A]*)A', r"\1\\u0041")
    assert load("a.tmj") == LEVEL


def test_objects_in_a_comment_are_no_objects():
    save("a.tmx", LEVEL)
    rewrite("a.tmx", r'(<object id="\d+" type="door".*)(<object [^>]*type="door"[^>]*>)', r"<!-- \1 -->\2")
    save("b.tmx", level := load("a.tmx"))
    assert (len(level.rooms), len(level.doors)) == (len(LEVEL.rooms), 1)
    assert Path("b.tmx").read_text().count('type="door"') == len(LEVEL.doors)


@pytest.mark.parametrize("name", ["a.tmx", "a.tmj"])
def test_any_edit_reads_as_the_library_alone_reads_it(name, monkeypatch):
    def outcome(parse, *arguments):
        try:
            document = parse(*arguments)
            for layer in document["layers"]:
                layer["objects"] = one_by_one(layer.get("objects", []))
        except (ValueError, SyntaxError, KeyError):
            return None
        return json.dumps(document, sort_keys=True, default=lambda unknown: (unknown.position, str(unknown)))

    monkeypatch.setattr(bulk, "_FEW_BYTES", 2**11)
    save(name, RoomDungeon(90, 60).generate(7))
    data, syntax, random = Path(name).read_bytes(), syntax_of_map(Path(name)), Random(0)
    assert any(isinstance(each, Run) for each in bulk.parsed(data, syntax)["layers"][1]["objects"])
    for _ in range(200):
        at = random.randrange(len(data))
        edited = (
            data[:at] + random.choice([b"", b"-", b"0", b".5", b" ", b"x", b'"']) + data[at + random.randrange(2) :]
        )
        assert outcome(bulk.parsed, edited, syntax) == outcome(syntax.parse, edited)


def test_a_comment_stays_beside_its_object():
    save("a.tmx", LEVEL)
    rewrite("a.tmx", '<object id="300"', r"<!-- boss -->\g<0>")
    save("b.tmx", load("a.tmx"))
    assert Path("b.tmx").read_text().split("<!-- boss -->")[1].lstrip().startswith('<object id="300"')


def test_our_tileset_in_a_comment_is_no_tileset():
    save("a.tmx", level := RoomDungeon(30, 20).generate(7))
    rewrite("a.tmx", "<tileset.*</tileset>", r'<!-- \g<0> --><tileset firstgid="1" source="fastgen.tsx"/>')
    save("b.tmx", load("a.tmx"))
    assert (load("b.tmx"), Path("b.tmx").read_text().count("collides")) == (level, 47)
