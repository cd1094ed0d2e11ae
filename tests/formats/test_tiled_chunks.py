"""Chunks of a larger world fit together."""

from pathlib import Path

import numpy as np
import pytest
import pytmx
from PIL import Image

from fastgen import Cave, EndlessCave, EndlessRooms, Map, autotile, cull, generate_to, load, save
from tests.formats.test_tiled_tilesets import SIDE, tileset
from tests.formats.tiled import drawing, gids_in, rewrite
from tests.support import cli, needs_engines, needs_program, read_by_engine

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

WORLD = EndlessCave().world(7)
WINDOW = (-20, 2**40, 40, 30)


def gids_for(world, window):
    return np.where(world.window(*window).walls, world.autotile(*window, index=True), 47) + 1


@pytest.mark.parametrize(
    ("recipe", "window"),
    [(EndlessCave(), WINDOW), (EndlessRooms(), WINDOW), (Cave(60, 40), (0, 10, 30, 30))],
    ids=["cave", "rooms", "at the edge of a finite map"],
)
def test_a_chunk_has_its_worlds_tiles_and_no_start_or_exit(recipe, window):
    save("a.tmx", recipe.world(7).window(*window))
    generate_to("b.tmx", recipe, seed=7, window=window)
    save("c.npz", load("a.tmx"))
    cli("convert", "c.npz", "c.tmx")
    for name in ("a.tmx", "b.tmx", "c.tmx"):
        assert np.array_equal(gids_in(name), gids_for(recipe.world(7), window))
        assert {each.type for each in pytmx.TiledMap(name).objects} <= {"room", "door"}


def test_a_window_that_is_the_whole_map_has_a_start_and_an_exit():
    save("a.tmx", Cave(40, 30).window(0, 0, 40, 30, seed=7))
    assert [each.type for each in pytmx.TiledMap("a.tmx").objects] == ["start", "exit"]


@needs_engines
def test_phaser_gets_those_tiles_also_for_a_window_of_a_chunk():
    save("a.tmx", WORLD.window(*WINDOW))
    save("a.tmj", load("a.tmx", window=(5, 0, 20, 10)))
    assert read_by_engine("phaser.js", "a.tmj")["layers"] == [gids_for(WORLD, (-15, 2**40, 20, 10)).tolist()]


@pytest.mark.parametrize("work", ["", '<objectgroup name="mine"/>'])
def test_a_changed_chunk_still_fits_its_neighbours(work):
    save("a.tmx", chunk := WORLD.window(*WINDOW))
    rewrite("a.tmx", "</map>", f"{work}</map>")
    for least in (40, 200):  # The second time, the file has no recipe.
        save("a.tmx", level := cull(load("a.tmx"), min_wall=least, min_floor=least))
    walls = WORLD.window(-21, 2**40 - 1, 42, 32).walls.copy()
    walls[1:-1, 1:-1] = level.walls
    assert level != chunk
    assert np.array_equal(gids_in("a.tmx"), np.where(walls, autotile(walls, index=True), 47)[1:-1, 1:-1] + 1)
    assert not list(pytmx.TiledMap("a.tmx").objects)


@needs_program("tmxrasterizer")
@pytest.mark.parametrize("kind", ["corner", "mixed"])
def test_in_a_users_tiles_it_looks_like_its_part_of_a_larger_chunk(kind):
    options = {"tileset": tileset(kind, copies=2), "wall": "Rock"}
    save("large.tmx", WORLD.window(-10, -10, 24, 20), **options)
    save("small.tmx", small := WORLD.window(-7, -6, 12, 9), **options)
    height, width = gids_in("small.tmx").shape
    assert np.array_equal(gids_in("small.tmx"), gids_in("large.tmx")[4 : 4 + height, 3 : 3 + width])
    part = drawing("large.tmx")[4 * SIDE :, 3 * SIDE :]
    assert np.array_equal(drawing("small.tmx")[: 9 * SIDE, : 12 * SIDE], part[: 9 * SIDE, : 12 * SIDE])
    assert load("small.tmx") == small


def test_its_cells_alone_are_a_whole_map():
    save("a.tmx", Map(WORLD.window(*WINDOW)))
    assert 'type="start"' in Path("a.tmx").read_text()


def test_a_chunk_that_gains_a_place_is_still_a_chunk():
    chunk = WORLD.window(*WINDOW)
    y, x = np.argwhere(chunk.floor)[0]
    level = chunk.replace(places={"key": [(x, y)]}).replace(layers={"moss": chunk.floor})
    save("a.tmx", level.replace(layers={"moss": None}))
    assert np.array_equal(gids_in("a.tmx"), gids_for(WORLD, WINDOW))
    assert [each.name for each in pytmx.TiledMap("a.tmx").objects] == ["key"]
    assert level.recipe is load("a.tmx").recipe is None


def test_a_chunk_that_is_changed_before_it_is_saved_fits_its_neighbours():
    save("a.tmx", level := cull(WORLD.window(*WINDOW), min_wall=200, min_floor=200))
    walls = WORLD.window(-21, 2**40 - 1, 42, 32).walls.copy()
    assert not np.array_equal(walls[1:-1, 1:-1], level.walls)
    walls[1:-1, 1:-1] = level.walls
    assert np.array_equal(gids_in("a.tmx"), np.where(walls, autotile(walls, index=True), 47)[1:-1, 1:-1] + 1)
    assert not list(pytmx.TiledMap("a.tmx").objects)


def test_a_picture_of_an_edited_chunk_has_no_start_or_exit():
    chunk = WORLD.window(*WINDOW)
    save("a.tmx", edited := chunk.replace(walls=chunk))
    pictures = []
    for level in (chunk, edited, load("a.tmx"), Map(chunk)):
        save("a.png", level, marks=True, scale=2)
        with Image.open("a.png") as picture:
            pictures.append(picture.convert("RGB").tobytes())
    assert pictures[0] == pictures[1] == pictures[2] != pictures[3]
