"""The list of stages and the overlays, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from fastgen import Cave, Map, RoomDungeon, endpoints, metrics, save
from fastgen.fields import Clouds, Distance
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import STAGES
from fastgen.stages import Connect, Cull, Gate, Obstacle, Overlay, Pick, Roads, Scatter, Shortcuts, Smooth, Stamp, Zoom
from tests.browser import serving, settle
from tests.support import needs_program
from tests.viewer.looking import (
    SMALL,
    add,
    colours,
    downloaded,
    enter,
    field,
    marked_fields,
    measures,
    pixels,
    press,
    shows,
    state_of,
    step_through_history,
    swatches,
    taken_away,
    visit,
)

pytestmark = needs_program("chromium")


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
    for made in taken_away(page, tmp_path):
        assert (made, made.recipe, made.places["bat"].tolist()) == (level, recipe, level.places["bat"].tolist())


def test_a_floor_built_on_the_page_equals_its_command_its_python_and_its_file(page, address, tmp_path):
    visit(page, address, **SMALL, fill=0.54, min_floor=12)
    for kind, texts in [
        ("Overlay", {"recipe": "RoomDungeon(90, 50, loops=0.2)", "where": "Clouds(40) < 0.5"}),
        ("Connect", {}),
        ("Shortcuts", {"detour": 60, "reach": 4}),
        ("Obstacle", {"name": "chasm", "where": "Clouds(10) < 0.2", "crossing": "bridge"}),
        ("Pick", {"name": "start"}),
        ("Pick", {"name": "exit", "best": "Distance('start')"}),
        ("Gate", {"name": "portcullis", "key": "lever"}),
        ("Scatter", {"name": "camp", "spacing": 25}),
        ("Roads", {"places": "camp", "cost": "1 + 6 * Clouds(14)", "name": "path"}),
    ]:
        card = add(page, kind)
        for name, text in texts.items():
            enter(card, name, text)

    recipe = Cave(90, 50, fill=0.54, min_floor=12).then(
        Overlay(RoomDungeon(90, 50, loops=0.2), where=Clouds(40) < 0.5),
        Connect(),
        Shortcuts(60, reach=4),
        Obstacle("chasm", Clouds(10) < 0.2, crossing="bridge"),
        Pick("start"),
        Pick("exit", best=Distance("start")),
        Gate("portcullis", key="lever"),
        Scatter("camp", spacing=25),
        Roads("camp", cost=1 + 6 * Clouds(14), name="path"),
    )

    def furnishings(level):
        return {name: cells.tolist() for name, cells in {**level.places, **level.layers}.items()}

    level = recipe.generate(7)
    assert all(np.any(cells) for cells in furnishings(level).values())
    assert measures(page, level)
    for made in taken_away(page, tmp_path):
        assert (made, made.recipe, furnishings(made)) == (level, recipe, furnishings(level))


def test_a_new_stage_comes_into_sight_and_its_automatic_values_are_current(page, address):
    visit(page, address, **SMALL, stages="Smooth")
    vaults = add(page, "Vaults")
    expect(vaults).to_be_in_viewport(ratio=1)
    settle(page)
    assert field(vaults, "count").get_attribute("placeholder") == "auto 1"
    enter(vaults, "spacing", 30)
    settle(page)
    assert field(vaults, "count").get_attribute("placeholder") == "auto"


def test_every_stage_starts_well_with_its_own_controls(page, address):
    visit(page, address, **SMALL)
    last = ["Stamp", "Vaults", "Roads", "Gate"]  # Locks would hinder Widen, and no cell may change after a gate.
    for name in [*(each for each in STAGES if each not in last), *last]:
        labels = add(page, name).locator(".field label").all_text_contents()
        assert sorted(labels) == sorted(each.replace("_", " ") for each in parameters(STAGES[name]))
    settle(page)
    assert not page.inner_text("#problem")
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


def test_a_mistake_in_a_later_stage_does_not_hide_the_picked_one(page, address):
    visit(page, address, **SMALL, stages="Zoom,Smooth", **{"2.steps": "x"})
    field(page, "Show the map after 1. Zoom").check()
    assert shows(page, Cave(90, 50).then(Zoom()).generate(7))
    field(page, "Show the map after 2. Smooth").check()
    assert marked_fields(page) == ["2.steps"]


def test_a_stage_is_blamed_for_its_own_mistakes(page, address):
    visit(page, address, **SMALL, stages="Smooth,Smooth,Stamp", **{"2.steps": "x"})
    assert marked_fields(page) == ["2.steps"]
    enter(page.get_by_role("group", name="2. Smooth"), "steps", 1)
    enter(page, "at", "89,0")
    assert marked_fields(page) == ["3.at"]
    visit(page, address, recipe="EndlessCave", stages="Connect,Stamp")
    assert "has no windows" in page.get_by_role("group", name="2. Stamp").inner_text()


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


def test_each_kind_of_place_has_its_own_colour_and_none_hides_the_start(page, tmp_path):
    places = {"start": [(50, 50)]} | {f"kind{index}": [(51, 50 + index)] for index in range(12)}
    save(tmp_path / "a.npz", Map(np.zeros((100, 100), bool), places=places))
    with serving(tmp_path / "a.npz") as address:
        visit(page, address, view="50.5,50.5,2")  # The discs overlap at this zoom.
        legend = dict(
            zip(page.locator("#marks label").all_inner_texts(), swatches(page.locator("#marks")), strict=True)
        )
        assert len(np.unique([*legend.values()], axis=0)) == len(places)
        drawn = pixels(page)
        assert drawn[len(drawn) // 2, drawn.shape[1] // 2, :3].tolist() == legend["start"]


@pytest.mark.parametrize(
    ("stages", "fields"),
    [
        ("Stamp,Stamp", {"1.at": "5,5", "2.at": "6,6"}),
        ("Stamp,Connect", {"1.at": "0,0", "1.picture": ".#/##"}),
    ],
)
def test_a_mistake_that_shows_only_as_the_map_is_made_marks_its_stage(page, address, stages, fields):
    visit(page, address, **SMALL, stages=stages, **fields)
    message = page.get_by_role("group", name="2. ").locator(".message:visible").inner_text()
    assert message == page.inner_text("#problem")


def test_a_message_keeps_its_field_and_comes_into_sight_after_a_reload_or_back(page, address):
    visit(page, address, **SMALL, stages="Smooth,Smooth,Smooth,Stamp", **{"4.at": "100,20"})
    assert marked_fields(page) == ["4.at"]
    expect(page.locator(".message:visible")).to_be_in_viewport(ratio=1)
    enter(page, "width", 91)
    assert marked_fields(page) == ["4.at"]
    expect(field(page, "width")).to_be_in_viewport()
    press(page, "Show where")
    expect(page.locator(".message:visible")).to_be_in_viewport(ratio=1)
    enter(page, "width", 200)
    assert marked_fields(page) == []
    step_through_history(page, -1)
    assert marked_fields(page) == ["4.at"]
    visit(page, address, **SMALL | {"recipe": "RoomDungeon"}, min_room=8, max_room=5)
    assert marked_fields(page) == ["0.max_room"]


def test_a_double_click_edits_the_list_once(page, address):
    visit(page, address, recipe="Maze", width=21, height=21, seed=7, stages="Zoom,Smooth")
    page.get_by_role("button", name="Remove 1. Zoom").dblclick()
    assert state_of(page)["stages"] == "Smooth"
    page.get_by_role("button", name="Add stage").dblclick()
    assert state_of(page)["stages"] == "Smooth,Connect"


def test_a_new_cull_changes_the_map_and_a_drawing_grows_with_its_rows(page, address):
    visit(page, address, **SMALL)
    add(page, "Cull")
    assert shows(page, level := Cave(90, 50).then(Cull(min_floor=30, min_wall=30)).generate(7))
    assert level != Cave(90, 50).generate(7)
    picture = field(add(page, "Stamp"), "picture")
    picture.fill("#.#\n" * 15)
    assert picture.evaluate("box => box.scrollHeight <= box.clientHeight")


def test_downloads_are_named_for_their_stage_and_say_what_they_leave_out(page, address, tmp_path):
    visit(page, address, **SMALL, stages="Scatter")
    assert page.inner_text("#keeps").endswith("For this map's marks, choose .npz .tmx .tmj .json .zarr")
    assert downloaded(page, ".npz", tmp_path).name == "cave-7-after-1-scatter.npz"
    assert page.inner_text("#keeps") == ".npz keeps marks and layers too."
    field(page, "Show the map after Cave").check()
    assert downloaded(page, ".npz", tmp_path).name == "cave-7.npz"
