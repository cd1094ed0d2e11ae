"""`.txt`, and MovingAI maps and scenarios."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, load, sample_pairs, save
from tests.analysis.test_measures import movingai_length
from tests.support import MOVINGAI, cli, drawn, needs_movingai, noise, posix_only

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

HEADER = "type octile\nheight 2\nwidth 3\nmap\n"


def loaded(name, text, **options):
    Path(name).write_bytes(text.encode())
    return load(name, **options)


@pytest.mark.parametrize(
    "text",
    [
        "#.#\n..#",
        "\ufeff#.#\r\n..#\r\n\r\n",
        "\n #.# \n\n ..#\n",
        "101\r001",
        "1,0,1\n0,0,1\n,,\n",
        "1, 0, 1,\n0, 0, 1,",
        "1 0 1\n0 0 1",
        "1\t0\t1\n0\t0\t1",
        "1;0;1\n0;0;1",
        "1.000e+00 0.000e+00 1.000e+00\n0.0 0.0 1.0",
        "# . #\n. . #",
        "\t#.#  \n\t..#",
        "1,0,1\n  0,0,1",
    ],
)
def test_text_as_people_save_it(text):
    assert loaded("a.txt", text) == drawn("#.# ..#")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "@.@\n..@",
        "\ufeffType Octile\r\nwidth  3\r\nheight 2\r\n\r\nMAP\r\nTGW\r\nS.o\r\n\r\n",
        HEADER + "TEW\nSGO\n",
    ],
)
def test_movingai_as_people_save_it(text):
    assert loaded("a.map", text) == drawn("#.# ..#")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", " \n", "is empty"),
        ("a.txt", "###\n\n##\n", "line 3 has 2 cells, and line 1 has 3"),
        ("a.txt", "###\n #é#\n", "line 2, column 3: 'é' is neither"),
        ("a.txt", "1,0\n2,1", "line 2, column 1: '2'"),
        ("a.txt", "1.5 0.0", "line 1, column 2: '.'"),
        ("a.txt", "10,1\n10,1", "line 1, column 2: '0' touches"),
        ("a.txt", "####\n#  #\n####", "holds ' ' '#'; name the walls, as in walls='#'"),
        ("a.txt", "1,,0\n1,,0", "line 1, column 3: a cell is empty"),
        ("a.txt", ",1,0\n1,0,", "line 1, column 1: a cell is empty"),
        ("a.txt", "1\t\t0\n1\t0\t", "line 1, column 3: a cell is empty"),
        ("a.txt", "###\n#.#\n###\n\n" * 2, "line 5: another map begins"),
        ("a.txt", " ### \n #.#\n ###\n\n" * 2, "line 5: another map begins"),
        ("a.txt", "#.#\n  #.#", "line 2 is indented differently from line 1"),
        ("a.txt", " 101\n\n\t101", "line 3 is indented differently from line 1"),
        ("a.txt", "  # .\n# .", "line 2 is indented"),
        ("a.txt", "1\t0\t\n\t1\t0", "line 2 is indented"),
        ("a.map", HEADER + "@.@\n", "claims 3x2 cells, and lines 5 to 5 hold 3x1"),
        ("a.map", HEADER + "@.@\n.x.", "line 6, column 2: 'x'"),
        ("a.map", HEADER.replace("2", "9" * 15) + "@.@", "claims 3x999999999999999"),
        ("a.map", HEADER.replace("width", "wide"), "line 3: 'wide 3'"),
        ("a.map", "type octile\nheight 2", "ends at line 2"),
    ],
)
def test_mistakes_name_the_place(name, text, message):
    with pytest.raises(ValueError, match=f"^{name}: .*{message}"):
        loaded(name, text)


@posix_only
def test_text_comes_through_a_pipe():
    os.mkfifo("a.txt")
    threading.Thread(target=Path("a.txt").write_text, args=["#.#\n..#\n"], daemon=True).start()
    assert load("a.txt") == drawn("#.# ..#")


@needs_movingai
@pytest.mark.parametrize("name", ["Boston_0_256.map", "random-32-32-10.map"])
def test_published_maps(name):
    rows = (MOVINGAI / name).read_text().split()[7:]
    assert load(MOVINGAI / name).floor.tolist() == [[cell == "." for cell in row] for row in rows]


def test_scenarios_have_true_lengths():
    save("a.map", noise(23, 14, 0.4), scenarios=25)
    cells = Path("a.map").read_text().splitlines()[4:]
    version, *rows = (line.split("\t") for line in Path("a.map.scen").read_text().splitlines())
    assert (version, len(rows)) == (["version 1"], 25)
    for bucket, *described, x, y, to_x, to_y, length in rows:
        true = movingai_length(cells, (int(x), int(y)), (int(to_x), int(to_y)))
        assert 0 < true < np.inf
        assert (int(bucket), described, length) == (true // 4, ["a.map", "23", "14"], f"{true:.8f}")


def test_scenarios_have_a_seed_of_their_own():
    def problems(*options):
        cli("cave", "40x30", "--seed", 7, "-o", "a.map", "--scenarios", 9, *options)
        assert load("a.map") == Cave(40, 30).generate(7)
        return Path("a.map.scen").read_text()

    assert problems() == problems("--scenario-seed", 0) != problems("--scenario-seed", "-1")


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("size", ["40x30", "41x30"])
def test_scenarios_of_another_map_are_set_aside(size):
    kept = {}
    for name in ("a.map.scen.old1", "a.map.scen.old2"):
        cli("cave", "40x30", "--seed", 7, "-o", "a.map", "--scenarios", 9)
        kept[name] = files()["a.map.scen"]
        assert f"is now {name}" in cli("cave", size, "--seed", 8, "-o", "a.map").stderr
    assert files() == kept | {"a.map": files()["a.map"]}


def test_someone_elses_scenarios_stay_while_they_hold_and_are_never_lost():
    Path("a.map").write_bytes(b"type octile\r\nheight 3\r\nwidth 5\r\nmap\r\n@@@@@\r\n..@..\r\n@@@@@")
    Path("a.map.scen").write_bytes(problems := b"version 1.0\r\n0 a.map 5 3 0 1 1 1 1.00\r\n")
    cli("convert", "a.map", "a.map", "--overwrite")
    assert files()["a.map.scen"] == problems
    cli("convert", "a.map", "a.map", "--connect", "--overwrite")
    assert files() == {"a.map": files()["a.map"], "a.map.scen.old1": problems}


@pytest.mark.filterwarnings("ignore:.*made for another map")
def test_scenarios_whose_map_is_gone_are_set_aside():
    save("a.map", noise(9, 9), scenarios=3)
    Path("a.map").unlink()
    save("a.map", noise(9, 9, seed=1))
    assert files().keys() == {"a.map", "a.map.scen.old1"}


def test_scenarios_need_floor():
    with pytest.raises(ValueError, match="gave 0 of 1 pairs"):
        save("a.map", drawn(".# #."), scenarios=1)
    assert not list(Path().iterdir())


def test_the_first_rows_of_a_scenario_file_are_a_multi_agent_problem():
    """Such solvers give an agent to each of the first k rows, and need distinct starts and goals that it can reach."""
    save("a.map", level := Cave(40, 30, fill=0.52).generate(7), scenarios=80, scenario_seed=3)
    rows = np.loadtxt("a.map.scen", skiprows=1, usecols=(4, 5, 6, 7, 8))
    ends, labels = rows[:, :4].astype(int), ndimage.label(level.floor)[0]
    for count in range(1, 81):
        starts, goals = ends[:count, :2], ends[:count, 2:]
        assert len(np.unique(starts, axis=0)) == len(np.unique(goals, axis=0)) == count
        assert all(labels[y, x] == labels[to_y, to_x] != 0 for x, y, to_x, to_y in ends[:count])
    assert np.array_equal(ends, np.hstack(sample_pairs(level, 80, seed=3)))
    assert (np.diff(rows[:, 4]) < 0).any()
