"""`.csv`, as programs and spreadsheets save it."""

import csv

import numpy as np
import pytest

from fastgen import Map, load, save
from tests.formats.test_text_formats import loaded
from tests.support import drawn, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_numpy_reads_ours():
    save("a.csv", grid := noise(70, 9))
    assert np.array_equal(np.loadtxt("a.csv", int, delimiter=","), grid)


@pytest.mark.parametrize("delimiter", ",;\t |")
def test_we_read_numpy_and_the_csv_module(delimiter):
    np.savetxt("a.csv", grid := noise(70, 9), delimiter=delimiter)
    with open("b.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(grid.tolist())
    assert load("a.csv") == load("b.csv") == Map(grid)


@pytest.mark.parametrize(
    "text",
    [
        "1,0,1,\n0,0,1,\n",
        "1,0,1,\n0,0,1",
        "\ufeff1;0;1\r\n0;0;1",
        "1,0;0,0;1,00\n0,0;-0,0;1\n",
        '"1,0","0,0",1\n0,0,1',
        "sep=;\r\n1;0;1\r\n0;0;1\r\n",
        ",,,,\n,1,0,1,\n,,,,\n,0,0,1,\n",
        "1,0,1\r\r\n0,0,1\r\r\n",
        " 1, 0, 1\t\n 0, 0, 1\t\n",
        "TRUE,FALSE,TRUE\nFALSE,FALSE,TRUE",
    ],
)
def test_as_spreadsheets_save_it(text):
    assert loaded("a.csv", text) == drawn("#.# ..#")


@pytest.mark.parametrize(
    ("text", "walls"),
    [
        ("12,-1,0\n1,2,12\n", "0,12"),
        ("12,-1,0\n1,2,12\n", [0, 12]),
        ("-2147483645,-1,1073741827\n-1,-1,3", "3"),  # flipped in Tiled
        ("#,.,+\n.,@,#", "#+"),
        ("x,,x\n,,x", "x"),
        ("1,,1\n,2,1", "1"),
        ("wall,grass,rock\ngrass,grass,wall", "wall, rock"),
        ("0,1,0\n1,1,0", 0),
        ("3,4,5\n4,4,5", "3 5"),
        ("1,0,nan\n0,0,1", "1,nan"),
        ("Wall,Grass,rock\nGrass,Grass,WALL", "wall,rock"),
        ("Wa,wa,Wa\nwa,wa,Wa", "Wa"),
    ],
)
def test_other_values_with_walls(text, walls):
    assert loaded("a.csv", text, walls=walls) == drawn("#.# ..#")


def test_an_empty_row_is_floor_where_empty_cells_are():
    assert loaded("a.csv", "x,,x,\n,,,\n\nx,x,,\n,,,", walls="x") == drawn("#.# ... ##.")


@pytest.mark.parametrize("walls", [None, "1"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,0,1\n0,0,1", "line 1 looks like a header"),
        ("My map,,\n1,0,1\n0,0,1", "line 1 looks like a header or a title"),
        (",0,1,2\n0,1,0,1\n1,0,0,1", "line 1 looks like a header"),
        ("y,1,2,3\n1,1,0,1\n2,0,0,1", "line 1 looks like a header"),
        (",0,1\n0,1,0\n1,0,0", "line 1, column 1: a cell is empty"),
        ("0,1,0\n1,0,0\n2,1,1", "column 1 seems to number"),
        ("1,,0\n1,0,0", "line 1, column 2: a cell is empty"),
        ("1,0,1\n1,0,\n", "line 2 has 2 cells, and line 1 has 3"),
        ("1\n1,0\n1", "line 2 has 2 cells"),
        ('1,"0\n1,0"', "a quote is left open"),
        (",,\n", "is empty"),
        ("1,0,1\n0,NaN,1", "line 2, column 2: 'NaN' is a missing value"),
        ("1;0;1\n0;1;#DIV/0!", "line 2, column 3: '#DIV/0!' is a missing value"),
        ("1,0,1\n0,#N/A,1", "line 2, column 2: '#N/A' is a missing value"),
        ("[[1,0,1],\n [0,0,1]]", "its rows are in brackets"),
    ],
)
def test_what_could_be_misread_is_refused(text, message, walls):
    with pytest.raises(ValueError, match=f"^a.csv: {message}"):
        loaded("a.csv", text, walls=walls)


@pytest.mark.parametrize(
    ("text", "message"),
    [("0,-1\n14,3", "line 1, column 2 .* holds '0' '3' '-1' '14'; .*--walls"), ("1,0.5", "column 2 .* '0.5'")],
)
def test_other_values_are_listed(text, message):
    with pytest.raises(ValueError, match=message):
        loaded("a.csv", text)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2,3,4,5,6\n3,3,9,8,7,3,3\n3,0,1,2,4,5,3", "line 1 looks like a header"),
        ("0,1,2,3,4,5,6\n3,3,19,8,7,3,3\n3,0,1,2,4,5,3", "line 1 looks like a header"),
        ("1;2;3\n3;7;8\n3;9;4", "line 1 looks like a header"),
        (",0,1,2\n0,3,7,8\n1,3,9,4", "line 1 looks like a header"),
        ("   0  1  2\n0  3  7  8\n1  3  9  4", "line 1 looks like a header"),
        ("20,21,22,23,24,25,26,27\n3,3,9,8,7,3,3,3", "line 1 looks like a header"),
        ("0,3,3,7\n1,8,9,3\n2,3,4,5", "column 1 seems to number"),
    ],
)
def test_labels_are_refused_among_many_tile_ids(name, text, message):
    with pytest.raises(ValueError, match=f"^{name}: {message}"):
        loaded(name, text, walls="3")


@pytest.mark.parametrize("walls", ["3-5", "[3,5]", "#"])
def test_a_map_of_numbers_takes_only_numbers(walls):
    with pytest.raises(ValueError, match="should be numbers"):
        loaded("a.csv", "3,4,5\n4,4,5", walls=walls)
