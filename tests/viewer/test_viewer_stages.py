"""The list of stages and the overlays, in a real browser."""

import shlex

import numpy as np

from fastgen import Cave, RoomDungeon, endpoints, load, metrics
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import STAGES
from fastgen.stages import Connect, Scatter, Smooth, Stamp, Zoom
from tests.browser import settle
from tests.support import cli, needs_program
from tests.viewer.looking import (
    SMALL,
    colours,
    copied,
    downloaded,
    enter,
    field,
    marked_fields,
    pixels,
    press,
    shows,
    visit,
)

pytestmark = needs_program("chromium")


def add(page, kind):
    field(page, "Stage to add").select_option(kind)
    press(page, "Add stage")
    return page.locator("#stages").get_by_role("group").last


def test_a_pipeline_built_on_the_page_equals_its_command_its_python_and_its_file(page, address, tmp_path):
    visit(page, address, **SMALL, fill=0.5)
    enter(add(page, "Connect"), "passage", 2)
    add(page, "Widen")
    smoothing = add(page, "Smooth")
    field(smoothing, "steps slider").fill("2")
    enter(smoothing, "rule", "B678/S345678")
    field(smoothing, "update").select_option("by-row")
    stamp = add(page, "Stamp")
    field(stamp, "picture").fill("#?#\n...")
    enter(stamp, "at", "3, 4")
    enter(add(page, "Scatter"), "name", "bat")
    add(page, "Zoom")
    press(page, "Remove 2. Widen")
    press(page, "Move down 1. Connect")
    page.get_by_role("button", name="Move up 5. Zoom").press("Enter")
    page.keyboard.press("Enter")  # focus has followed the stage
    settle(page)
    page.reload()

    first = Smooth(2, rule="B678/S345678", update="by-row"), Connect(passage=2), Zoom()
    recipe = Cave(90, 50, fill=0.5).then(*first, Stamp("#?#/...", at=(3, 4)), Scatter("bat", spacing=9))
    field(page, "bat").uncheck()
    assert shows(page, level := recipe.generate(7))
    exec(copied(page, "python"), names := {})
    cli(*shlex.split(copied(page, "command"))[1:], "-o", tmp_path / "command.npz")
    (tmp_path / "a.toml").write_text(copied(page, "recipe"))
    cli("run", tmp_path / "a.toml", "-o", tmp_path / "file.npz")
    for made in (
        names["level"],
        *map(load, [tmp_path / "command.npz", tmp_path / "file.npz", downloaded(page, ".npz", tmp_path)]),
    ):
        assert (made, made.recipe, made.places["bat"].tolist()) == (level, recipe, level.places["bat"].tolist())


def test_every_stage_starts_well_with_its_own_controls(page, address):
    visit(page, address, **SMALL)
    for name, kind in STAGES.items():
        labels = add(page, name).locator(".field label").all_text_contents()
        assert sorted(labels) == sorted(each.replace("_", " ") for each in parameters(kind))
    settle(page)
    assert page.inner_text("#code").count("--then") == len(STAGES)


def test_picking_a_stage_shows_the_map_as_it_stands_there(page, address):
    visit(page, address, **SMALL, stages="Zoom,Smooth")
    field(page, "Show the map after Cave").press("Space")
    assert shows(page, Cave(90, 50).generate(7))
    page.keyboard.press("ArrowDown")
    assert shows(page, Cave(90, 50).then(Zoom()).generate(7))
    assert page.inner_text("#code") == "fastgen cave 90x50 --then zoom --seed 7"
    assert "After 1. Zoom" in page.inner_text("#partial")
    enter(page.get_by_role("group", name="2. Smooth"), "steps", 1)  # which would otherwise change nothing on show
    assert shows(page, Cave(90, 50).then(Zoom(), Smooth(1)).generate(7))


def test_a_stage_is_blamed_for_its_own_mistakes(page, address):
    visit(page, address, **SMALL, stages="Smooth,Smooth,Stamp", **{"2.steps": "x"})
    assert marked_fields(page) == ["2.steps"]
    enter(page.get_by_role("group", name="2. Smooth"), "steps", 1)
    enter(page, "at", "89,0")
    assert marked_fields(page) == ["3.at"]
    visit(page, address, recipe="EndlessCave", stages="Connect,Stamp")
    assert "needs a map with a size" in page.get_by_role("group", name="2. Stamp").inner_text()


def test_regions_and_the_way(page, address):
    level = Cave(90, 50, fill=0.5).generate(7)
    visit(page, address, **SMALL, fill=0.5)
    page.select_option("#colour", "regions")
    assert len(np.unique(colours(page, level.shape)[level.floor], axis=0)) == metrics(level)["regions"] > 1
    page.select_option("#colour", "distance")
    page.check("#way")
    drawn = colours(page, level.shape)
    assert [drawn[point.yx].tolist() for point in endpoints(level)] == swatches(page.locator("#ends"))
    assert page.inner_text("#shades").split() == ["near", "far", "no", "way"]


def test_rooms_doors_and_places_have_the_colours_of_their_legend(page, address):
    level = RoomDungeon(90, 50).then(Scatter("rooms", spacing=9, clearance=1), Scatter("b", spacing=30)).generate(7)
    fields = {"1.name": "rooms", "1.clearance": 1, "2.name": "b", "2.spacing": 30}
    visit(page, address, **SMALL | {"recipe": "RoomDungeon"}, stages="Scatter,Scatter", **fields)
    assert page.locator("#marks label").all_inner_texts() == ["rooms", "doors", "rooms", "b"]
    room, door, first, second = swatches(page.locator("#marks"))

    def cells_of(colour):
        return {(x, y) for y, x in np.argwhere((colours(page, level.shape) == colour).all(axis=2)).tolist()}

    assert cells_of(second) == {*map(tuple, level.places["b"].tolist())}
    field(page, "b").uncheck()
    assert not cells_of(second)
    assert cells_of(first) == {*map(tuple, level.places["rooms"].tolist())}
    assert cells_of(door) == {*map(tuple, level.doors[:, :2].tolist())}
    drawn = pixels(page)
    (top, left), (bottom, _) = np.argwhere(drawn[..., 3])[[0, -1]]
    corners = (left, top) + level.rooms[:, :2] * ((bottom + 1 - top) // 50)
    assert (drawn[corners[:, 1], corners[:, 0], :3] == room).all()
    assert not page.is_visible("#crowded")
    for _ in range(3):
        page.keyboard.press("-")
    settle(page)
    assert page.inner_text("#crowded") == "Zoom in to see rooms, doors, rooms"


def swatches(legend):
    return legend.locator(".swatch").evaluate_all("all => all.map(each => each.style.color.match(/\\d+/g).map(Number))")
