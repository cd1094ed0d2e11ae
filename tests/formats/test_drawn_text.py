"""Maps that people draw, and the option `walls`."""

from pathlib import Path

import pytest

from fastgen import load
from tests.formats.test_text_formats import HEADER, loaded
from tests.support import cli, drawn

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

CELLAR = ["  ####  ", "###@ +  ", "        ", "#~  ####"]
CELLAR_CELLS = drawn("..####.. ###..#.. ........ ##..####")


@pytest.mark.parametrize("indent", ["", "    ", "\t", "\xa0\xa0"])
@pytest.mark.parametrize("trim", [str, str.rstrip, "{}  \t".format], ids=["kept", "stripped", "stray"])
@pytest.mark.parametrize(("start", "newline", "end"), [("", "\n", ""), ("\ufeff\r\n", "\r\n", "\r\n  \r\n")])
def test_what_editors_do_makes_no_difference(indent, trim, start, newline, end):
    text = start + newline.join(trim(indent + row) for row in CELLAR) + end
    assert loaded("a.txt", text, walls="#+~") == CELLAR_CELLS


@pytest.mark.parametrize(
    ("text", "walls", "cells"),
    [
        ("┌─┐\n│·\n└ ┘", "┌─┐│└┘", "### #.. #.#"),
        ("█░█\n░░█", "█", "#.# ..#"),
        ("🧱⬜\ufe0f\n⬜🧱", "🧱", "#. .#"),
        ("e\u0301e\nee\u0301", "é", "#. .#"),
        ("Xx\nxX", ["X"], "#. .#"),
        ("#,,#\n#;.#", "#", "#..# #..#"),
        ("#.#\n\n..#", "#", "#.# ..#"),
        ("###\n\n#", "#", "### ... #.."),
        ("# #\n# #", "#", "#.# #.#"),
        ("# # #\n# # #", "#", "#.#.# #.#.#"),
        ("#.#\n# #", " ", "... .#."),
        ("11 11\n1   1", "1", "##.## #...#"),
        ("# . T\n. @ #", "#T", "#.# ..#"),
        ("112\n101", "1", "##. #.#"),
        (" 1\n# #", "#", "... #.#"),
        ("[][]\n[  ]", "[]", "#### #..#"),
        ("1,0,2\n0,3,1", "12", "#.# ..#"),
        ("12  0  7\n 1  2 12", "12,7", "#.# ..#"),
        ("1.0 0.0 2.0\n0.0 0.0 1.0", [1, 2], "#.# ..#"),
    ],
)
def test_drawings(text, walls, cells):
    assert loaded("a.txt", text, walls=walls) == drawn(cells)


@pytest.mark.parametrize(
    ("text", "walls", "message"),
    [
        ("#+#\n#@~", None, r"holds '#' '\+' '@' '~'; name the walls, as in walls='#' \(--walls '#'\)"),
        ("###\n#\n###", None, "line 2 has 1 cells.* walls='#'"),
        ("#\t#\n###", "#", "line 1 holds a tab"),
        ("\t# #\n    ###", "#", "line 1 holds a tab"),
        ("#\u200b#\n###", "#", r"line 1 holds '\\u200b'"),
        ("####\n#.#\n####", "#", "line 2 has 3 cells, and line 1 has 4"),
        ("🧱🧱🧱\n🧱  🧱", "🧱", "line 2 has 4 cells"),
        ("Level 1\n####\n#  #", "#", "line 1: 'Level 1' looks like a title"),
        ("####\n#  #\n\n. floor", "#", "line 4: '. floor' looks like a title or a legend"),
        ("4 2\n####\n#  #", "#", "line 1: '4 2' looks like a title"),
        ("4 2\n1111\n1001", "1", "line 1: '4 2' looks like a title"),
        ("; 1\n\n####\n#@ #", "#", "line 1: '; 1' looks like a title"),
        ("```\n####\n#@ #\n```", "#", "line 1: '```' looks like a title"),
        ('level = [\n  "####",\n  "#@ #",\n]', "#", "its rows are in quotes"),
        ("[[1 1 1]\n [1 0 1]]", "1", "its rows are in brackets"),
        ("1 1 1\n1 0 1\n1 1", "1", "line 3 has 2 cells"),
        ("1.0 0.0 1.0\n1.0 nan 1.0", "1", "'nan' is a missing value"),
        ("###\n\n# #\n\n###", "#", "every other line is empty"),
        ("###\n#@#\n###\n\n" * 2, "#", "line 5: another map begins"),
        ("#.#", "", "should name at least one symbol"),
        ("#.#", ["#+"], "should be single symbols"),
        ("#.#", [None], "should be a string"),
        ("#\0.\0", "#", "save the file as UTF-8"),
    ],
)
def test_what_is_unclear_is_refused(text, walls, message):
    with pytest.raises(ValueError, match=f"^a.txt: .*{message}"):
        loaded("a.txt", text, walls=walls)


@pytest.mark.parametrize(
    "title", ["B1F", "1-1", "L2", "B", "3", "#12", "A - B", "洞窟", "Dungeon", "Level 1", "Floor#2"]
)
@pytest.mark.parametrize("floor", " .")
@pytest.mark.parametrize("page", ["{title}\n{map}", "{title}\r\n\r\n{map}", "{map}\n{title}"])
def test_a_title_of_any_width_is_refused(title, floor, page):
    drawing = "#######\n#B F  #\n#  @  #\n#######".replace(" ", floor)
    with pytest.raises(ValueError, match="looks like a title"):
        loaded("a.txt", page.format(title=title, map=drawing), walls="#")


@pytest.mark.parametrize(
    ("rows", "walls"),
    [
        (["##a##", "#   #", "##bc#"], "#"),
        (["..k@.", "#####", "....."], "#"),
        (["ggwgg", "#####", "#   #"], "#"),
        (["00200", "11111", "00000", "00000"], "1"),
        (["@   k", "  T  ", "#####"], "#"),
        (["TTWTT", "#####", "#   #"], "#TW"),
    ],
)
def test_letters_along_the_edge_are_cells(rows, walls):
    level = loaded("a.txt", "\n".join(rows), walls=walls)
    assert level.walls.tolist() == [[symbol in walls for symbol in row] for row in rows]


def test_another_encoding_is_named():
    Path("a.txt").write_bytes("###\n█ █".encode("cp437"))
    with pytest.raises(ValueError, match="line 2 is not UTF-8"):
        load("a.txt", walls="█")


def test_walls_that_match_nothing_give_a_warning():
    with pytest.warns(UserWarning, match="walls names '#', but the map holds '.' 'X'"):
        assert loaded("a.txt", "X.\n.X", walls="#") == drawn(".. ..")


def test_movingai_takes_walls():
    assert loaded("a.map", HEADER + "@WT\nx.@", walls="@T") == drawn("#.# ..#")


def test_the_commands_take_walls():
    Path("a.txt").write_text("\n".join(CELLAR))
    assert "--walls '#'" in cli("info", "a.txt").stderr
    assert "8x4" in cli("info", "a.txt", "--walls", "#+~").stdout
    cli("convert", "a.txt", "a.csv", "--walls", "#+~")
    assert load("a.csv") == CELLAR_CELLS
