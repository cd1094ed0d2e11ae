"""`skip_rows`, which says where the cells of a text begin, so that nothing need be guessed."""

import re

import numpy as np
import pytest

from fastgen import Map, load
from tests.formats.test_text_formats import loaded
from tests.support import noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.mark.parametrize(
    ("name", "text", "walls", "expected"),
    [
        ("a.csv", "0,1,2\n8,9,10\n16,17,18", "1,9", ".#.\n.#.\n..."),
        ("a.txt", "0,1,2\n8,9,10\n16,17,18", "1,9", ".#.\n.#.\n..."),
        ("a.csv", "1,7,7\n2,7,9\n3,9,7", "7", ".##\n.#.\n..#"),
        ("a.txt", "1 2 3\n7 7 9\n9 7 7", "7", "...\n##.\n.##"),
        ("a.txt", "@..abc$\n#.....#\n###.###", "#", ".......\n#.....#\n###.###"),
        ("a.txt", "###.###\n#.....#\n@..abc$", "#", "###.###\n#.....#\n......."),
        ("a.txt", '"#."\n".#"', "#", ".#..\n..#."),
    ],
)
def test_cells_that_look_like_something_else_load_as_the_error_says(name, text, walls, expected):
    with pytest.raises(ValueError, match=r"skip_rows=0 \(--skip-rows 0\)"):
        loaded(name, text, walls=walls)
    assert str(loaded(name, text, walls=walls, skip_rows=0)) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text", "walls"),
    [
        ("a.csv", "a,b,c\n1,0,1\n0,0,1\n", None),
        ("a.csv", "\ufeffsep=;\n\n0;1;2\n7;3;7\n3;3;7\n", "7"),
        ("a.txt", "\nLevel 1\n\n# #\n  #\n", "#"),
    ],
)
def test_a_title_is_left_out_as_the_error_says(name, text, walls, ending):
    text = text.replace("\n", ending)
    with pytest.raises(ValueError, match="leave it out with skip_rows") as refusal:
        loaded(name, text, walls=walls)
    advised = int(re.search(r"skip_rows=(\d+)", str(refusal.value))[1])
    assert str(loaded(name, text, walls=walls, skip_rows=advised)) == "#.#\n..#"


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("skip_rows", [2, 5])
def test_rows_are_counted_as_numpy_counts_them(name, skip_rows):
    np.savetxt(name, noise(70, 9), "%d", ",", header="A cave\n", comments="")
    assert load(name, skip_rows=skip_rows) == Map(np.loadtxt(name, bool, delimiter=",", skiprows=skip_rows))


def test_line_endings_may_be_mixed():
    assert str(loaded("a.txt", "Title\r##\n#.\n..\n", skip_rows=1)) == "##\n#.\n.."


def test_a_movingai_map_needs_no_guess():
    text = "type octile\nheight 3\nwidth 7\nmap\n@..abc$\n#.....#\n###.###\n"
    assert str(loaded("a.map", text, walls="#")) == ".......\n#.....#\n###.###"


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    ("skip_rows", "message"),
    [
        (-1, "skip_rows=-1: should be at least 0"),
        (True, "skip_rows=True: should be a whole number"),
        (3, "skip_rows=3: leaves no rows"),
        (2**62, "leaves no rows"),
        (1, "line 3"),
    ],
)
def test_errors_name_the_option_or_the_line_of_the_file(name, skip_rows, message):
    with pytest.raises((ValueError, TypeError), match=message):
        loaded(name, "Title\n1,0,1\n1,0\n", skip_rows=skip_rows)
