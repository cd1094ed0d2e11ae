"""The start and exit that fastgen chooses keep off places and set pieces, wherever they are shown."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from fastgen import Batch, Cave, EndlessCave, Map, RoomDungeon, endpoints, load, metrics, save
from fastgen.formats import pictures
from fastgen.stages import Pick, Scatter, Vaults

TREASURY = "#######/#$.#.$#/#..g..#/#.....#/###+###"
LEGEND = {"$": "gold", "g": "guard", "+": "gate"}


def dungeon(name):
    return RoomDungeon(80, 50).then(Vaults(TREASURY, count=2, legend=LEGEND, name=name))


def steps_from(level, cell):
    steps = np.full(level.shape, -1)
    front = np.zeros(level.shape, bool)
    front[cell[1], cell[0]] = True
    while front.any():
        steps[front] = steps.max() + 1
        front = ndimage.binary_dilation(front) & level.floor & (steps < 0)
    return steps


def free_cells(level):
    free = level.floor.copy()
    for layer in level.layers.values():
        free &= ~layer
    for x, y in (cells.T for cells in level.places.values()):
        free[y, x] = False
    return free


def written_ends(path):
    document = json.loads(path.read_text())
    objects = {each["type"]: each for layer in document["layers"] for each in layer.get("objects", [])}
    return [[objects[kind][axis] // document["tilewidth"] for axis in "xy"] for kind in ("start", "exit")]


def drawn_ends(maps, path):
    save(path, maps, colour="layers", marks=True)
    pixels = np.asarray(Image.open(path))
    return [np.argwhere(pixels == colour)[:, ::-1].tolist() for colour in (pictures.START, pictures.EXIT)]


@pytest.mark.parametrize(
    "recipe",
    [
        dungeon("vault"),
        dungeon("crypt"),
        dungeon("crypt").then(Pick("start")),
        Cave(70, 30).then(Scatter("rat", spacing=2)),
    ],
)
def test_the_exit_is_the_farthest_free_cell_from_a_free_start(recipe):
    batch = recipe.batch(range(40))
    lengths = metrics(batch)["path_length"]
    for level, start, end, length in zip(batch, *endpoints(batch, threads=2), lengths, strict=True):
        free = free_cells(level)
        steps = steps_from(level, start)
        assert "start" in level.places or free[start[1], start[0]]
        assert free[end[1], end[0]]
        assert length == steps[end[1], end[0]] == steps[free].max()
        assert [[*point] for point in endpoints(level)] == [start.tolist(), end.tolist()]
        assert [*endpoints(level, start=start)[1]] == end.tolist()


@pytest.mark.parametrize("name", ["vault", "crypt"])
def test_files_and_pictures_have_the_same_ends(name, tmp_path):
    level = next(each for each in dungeon(name).batch(range(40)) if endpoints(each) != endpoints(each.walls))
    ends = endpoints(level)
    for suffix in ("npz", "tmx", "tmj", "zarr"):
        save(tmp_path / f"a.{suffix}", level)
        assert endpoints(load(tmp_path / f"a.{suffix}")) == ends
    assert written_ends(tmp_path / "a.tmj") == [[*end] for end in ends]
    assert drawn_ends(level, tmp_path / "a.png") == [[[*end]] for end in ends]


@pytest.mark.parametrize(
    ("vault", "places", "expected"),
    [
        ([1, 0, 0, 0, 1], {}, {1, 3}),
        ([0, 0, 0, 0, 0], {"exit": [(0, 0)], "gold": [(4, 0)]}, {0, 3}),
        ([1, 1, 1, 1, 1], {"gold": [(4, 0)]}, {0, 3}),
        ([0, 0, 0, 0, 0], {"gold": [(x, 0) for x in range(5)]}, {0, 4}),
    ],
)
def test_a_corridor_with_no_recipe_gets_the_freest_ends_that_it_has(vault, places, expected):
    level = Map(np.zeros((1, 5), bool), layers={"vault": np.array([vault], bool)}, places=places)
    assert {end.x for end in endpoints(level)} == expected


def test_a_solid_map_among_maps_with_places_has_no_ends():
    batch = Batch([Map([[0, 0, 0]], places={"gold": [(0, 0)]}), Map([[1, 1, 1]])])
    assert metrics(batch)["path_length"].tolist() == [1, 0]
    with pytest.raises(ValueError, match="map 1 has no floor"):
        endpoints(batch)


def test_a_window_shows_only_ends_that_are_places(tmp_path):
    assert drawn_ends(EndlessCave().window(0, 0, 60, 40, seed=1), tmp_path / "a.png") == [[], []]
    level = EndlessCave().then(Scatter("exit", spacing=20)).window(-9, 9, 60, 40, seed=1)
    assert drawn_ends(level, tmp_path / "a.png") == [[], level.places["exit"].tolist()]
    whole = Cave(60, 40).window(0, 0, 60, 40, seed=1)
    assert drawn_ends(whole, tmp_path / "a.png") == [[[*end]] for end in endpoints(whole)]


@pytest.mark.parametrize("claim", ["places", "layers"])
def test_a_designers_file_moves_a_chosen_end_whose_cell_is_claimed(claim, tmp_path):
    path = tmp_path / "a.tmj"
    save(path, Map(np.zeros((1, 5), bool)))
    document = json.loads(path.read_text())
    document["layers"][0]["opacity"] = 0.5
    path.write_text(json.dumps(document))
    claims = {"places": {"gold": [(0, 0)]}, "layers": {"vault": np.array([[1, 0, 0, 0, 0]], bool)}}
    save(path, load(path).replace(**{claim: claims[claim]}))
    assert json.loads(path.read_text())["layers"][0]["opacity"] == 0.5
    assert written_ends(path) == [[4, 0], [1, 0]]
