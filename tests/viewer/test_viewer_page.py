"""Tuning a recipe in a real browser."""

import shlex

import numpy as np
import pytest

from fastgen import Cave, CorridorDungeon, RoomDungeon, Sketch, UnityCave, WalkDungeon, load, save
from fastgen.formats.table import FORMATS
from fastgen.pipeline.declaration import parameters
from fastgen.recipes.as_data import RECIPES
from tests.browser import serving, settle
from tests.support import cli, needs_program
from tests.viewer.looking import (
    SMALL,
    choose,
    click_for_a_new_seed,
    copied,
    downloaded,
    drag,
    enter,
    field,
    marked_fields,
    outwait_a_click,
    shows,
    shows_window,
    state_of,
    step_through_history,
    visit,
)

pytestmark = needs_program("chromium")

CAVE = Cave(90, 50).generate(7)


def test_sliders_and_a_reload(page, address):
    visit(page, address, **SMALL)
    assert shows(page, CAVE)
    field(page, "fill slider").fill("0.52")
    field(page, "steps slider").fill("0")
    assert shows(page, Cave(90, 50, fill=0.52, steps=0).generate(7))
    field(page, "steps slider").press("ArrowRight")
    page.select_option("#language", "python")
    page.select_option("#format", ".tmx")
    settle(page)
    page.reload()
    assert shows(page, Cave(90, 50, fill=0.52, steps=1).generate(7))
    shown = [field(page, name).input_value() for name in ("fill", "Kind of code", "Format")]
    assert shown == ["0.52", "python", ".tmx"]


def test_the_margin_and_a_slight_drag_keep_the_seed(page, address):
    visit(page, address, **SMALL)
    page.click("#map", position={"x": 4, "y": 4})
    outwait_a_click(page)
    drag(page, 3, 0)
    outwait_a_click(page)
    assert state_of(page)["seed"] == "7"


def test_a_click_that_leaves_a_box_keeps_the_seed(page, address):
    visit(page, address, **SMALL)
    field(page, "fill").fill("0.5")
    settle(page)
    page.click("#map")
    outwait_a_click(page)
    assert state_of(page)["seed"] == "7"
    click_for_a_new_seed(page)


def test_a_double_click_zooms_and_keeps_the_seed(page, address):
    visit(page, address, **SMALL, view="45,25,4")
    page.dblclick("#map")
    outwait_a_click(page)
    assert (state_of(page)["seed"], state_of(page)["view"].split(",")[2]) == ("7", "8")


def test_a_held_key_on_a_slider_is_one_step(page, address):
    visit(page, address, **SMALL)
    field(page, "fill slider").evaluate(  # in one go, so that a busy machine puts no pause between them
        """slider => {
          slider.focus();
          for (let i = 0; i < 9; i++) {
            slider.stepUp();
            for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type));
          }
        }"""
    )
    assert state_of(page)["fill"] == "0.54"
    step_through_history(page, -1)
    assert shows(page, CAVE)


def test_back_and_forward_step_through_seeds_generators_and_settled_edits(page, address):
    visit(page, address, **SMALL)
    click_for_a_new_seed(page)
    seed = state_of(page)["seed"]
    slider = field(page, "fill slider").bounding_box()
    page.mouse.move(left := slider["x"] + 0.45 * slider["width"], middle := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    page.mouse.move(left + 12, middle, steps=4)
    page.mouse.up()
    fill = float(state_of(page)["fill"])
    page.keyboard.press("+")  # a move is no step
    page.keyboard.press("0")
    choose(page, "WalkDungeon")
    made = [
        CAVE,
        Cave(90, 50).generate(seed),
        Cave(90, 50, fill=fill).generate(seed),
        WalkDungeon(90, 50).generate(seed),
    ]
    assert len(set(made)) == 4
    for level in made[-2::-1]:
        step_through_history(page, -1)
        assert shows(page, level)
    assert field(page, "seed").input_value() == "7"
    step_through_history(page, 3)
    assert shows(page, made[-1])


def test_each_generator_has_its_controls_and_keeps_its_settings(page, address):
    visit(page, address, **SMALL, fill=0.5, steps=2, stages="Connect")
    tuned = state_of(page)
    for name, kind in [*RECIPES.items()][1:]:
        choose(page, name)
        labels = page.locator("#fields label").all_text_contents()
        assert sorted(labels) == sorted(each.replace("_", " ") for each in ("seed", *parameters(kind)))
        if "width" in parameters(kind):  # shared fields carry over, and `steps` is not a walk's
            assert shows(page, kind(90, 50, **{"fill": 0.5} if "fill" in parameters(kind) else {}).generate(7))
    enter(page, "width", 33)
    enter(page, "seed", 8)
    settle(page)
    page.reload()
    settle(page)
    choose(page, "Cave")
    assert state_of(page) == tuned
    choose(page, name)
    assert shows(page, kind(33, 50).generate(8))


def test_a_new_generator_leaves_behind_a_value_that_does_not_suit_it(page, address):
    visit(page, address, **SMALL, fill=0.475, min_floor=9)
    choose(page, "UnityCave")
    assert shows(page, UnityCave(90, 50, min_floor=9).generate(7))
    enter(page, "fill", 0.475)
    assert marked_fields(page) == ["0.fill"]
    step_through_history(page, -2)
    assert field(page, "fill").input_value() == "0.475"
    assert field(page, "Generator").input_value() == "Cave"


def test_a_generator_that_was_passed_in_haste_still_leaves_such_a_value_behind(page, address):
    for come_back in (lambda: choose(page, "UnityCave"), lambda: step_through_history(page, -1)):
        page.goto(f"{address}icon.svg")
        visit(page, address, **SMALL, fill=0.475)
        field(page, "Generator").evaluate(  # Both go at once, before the server can answer.
            "list => ['UnityCave', 'Maze'].forEach(kind => { list.value = kind; list.onchange(); })"
        )
        settle(page)
        come_back()
        assert shows(page, UnityCave(90, 50).generate(7))


def test_back_restores_the_settings_that_an_example_replaced(page, address):
    visit(page, address, **SMALL, fill=0.5)
    choose(page, "WalkDungeon")
    field(page, "Example").select_option("A mine from the side")
    step_through_history(page, -1)
    choose(page, "Cave")
    assert shows(page, Cave(90, 50, fill=0.5).generate(7))


def test_a_double_click_works_any_button_once(page, tmp_path):
    save(tmp_path / "a.npz", CAVE)
    with serving(tmp_path / "a.npz") as address:
        visit(page, address)
        page.dblclick("#tune")
        assert state_of(page)["seed"] == "7"
        page.get_by_role("button", name="New seed").dblclick(delay=100)
        assert state_of(page)["seed"] != "7"
        step_through_history(page, -1)
        assert shows(page, CAVE)
        asked = []
        page.route("**/api/download?*", lambda route: (asked.append(route), route.continue_()))
        with page.expect_download():
            page.dblclick("#download", delay=200)
        outwait_a_click(page)
        assert len(asked) == 1
        visit(page, address, **SMALL, view="45,25,4")
        page.dblclick("#zoom-in")  # Only the zoom buttons count each click.
        assert state_of(page)["view"] == "45,25,16"


def test_a_position_is_never_guessed_and_names_a_cell_of_the_map(page, address):
    visit(page, address, **SMALL, view="45,25,40")
    position = field(page, "Centre x, y")
    enter(page, "Centre x, y", "50,500")
    assert "a space between" in position.evaluate("box => box.validationMessage")
    assert state_of(page)["view"] == "45,25,40"
    enter(page, "Centre x, y", "500, 500")
    settle(page)
    assert position.input_value() == "89, 49"


def test_the_code_has_room_on_a_tablet(page, address):
    page.set_viewport_size({"width": 768, "height": 900})
    visit(page, address, **SMALL)
    assert page.locator("#code").bounding_box()["width"] > 380


def test_back_undoes_a_click_on_the_overview(page, address):
    visit(page, address, **SMALL, view="45,25,40")
    page.click("#overview canvas", position={"x": 9, "y": 9})
    assert state_of(page)["view"] != "45,25,40"
    step_through_history(page, -1)
    assert state_of(page)["view"] == "45,25,40"


def test_back_keeps_later_choices_of_overlay_and_format(page, address):
    visit(page, address, **SMALL)
    enter(page, "seed", 8)
    page.select_option("#colour", "regions")
    page.select_option("#format", ".tmx")
    step_through_history(page, -1)
    assert [state_of(page)[name] for name in ("seed", "colour", "format")] == ["7", "regions", ".tmx"]


def test_typing_a_size_leaves_the_view(page, address):
    visit(page, address, recipe="Cave", width=900, height=500, seed=7, view="700,300,6")
    for text in ("", "1", "10", "1000"):
        field(page, "width").fill(text)
        settle(page)
    assert state_of(page)["view"] == "700,300,6"
    assert shows_window(page, lambda *area: Cave(1000, 500).window(*area, seed=7))


def test_an_error_fades_the_map_and_hides_what_is_known_of_it(page, address):
    visit(page, address, **SMALL)
    mistakes = [
        ("fill", "45", "did you mean 0.45?"),
        ("fill", "1.5", "should be less than or equal to 1\n"),
        ("rule", "{}", "should have the keys born, survive"),
        ("rule", "<i>", "rule='<i>'"),
        ("width", "", "needs a value for width"),
    ]
    for name, text, message in mistakes:
        good = field(page, name).input_value()
        enter(page, name, text)
        assert marked_fields(page) == [f"0.{name}"]
        assert message in page.inner_text(".message:visible") + "\n"
        assert "out of date" in page.inner_text("#problem")
        assert page.evaluate("+getComputedStyle(document.getElementById('map')).opacity") < 0.5
        assert not any([page.is_visible("#digest"), page.inner_text("#code"), page.is_enabled("#download")])
        field(page, name).fill(good)
    assert shows(page, CAVE)
    assert page.locator("[role=alert]:visible, .message:visible").count() == 0


def test_a_message_lands_on_the_field_that_was_touched(page, address):
    visit(page, address, **SMALL | {"recipe": "RoomDungeon", "min_room": 200})
    assert marked_fields(page) == ["0.min_room"]
    enter(page, "min room", 20)
    enter(page, "height", 12)
    assert marked_fields(page) == ["0.height"]
    page.reload()
    assert marked_fields(page) == ["0.height"]
    enter(page, "min room", 30)
    assert marked_fields(page) == ["0.min_room"]
    choose(page, "Maze")
    enter(page, "width", 5000)
    enter(page, "height", 4000)
    assert marked_fields(page) == ["0.height"]


@pytest.mark.parametrize(
    ("kind", "name", "amount"), [(CorridorDungeon, "corridors", 10**9), (WalkDungeon, "walks", 10**7)]
)
def test_heavy_work_is_refused(page, address, kind, name, amount):
    visit(page, address, **SMALL | {"recipe": kind.__name__})
    enter(page, name, amount)
    assert marked_fields(page) == [f"0.{name}"]
    assert "too much work for the viewer" in page.inner_text("#problem")
    enter(page, name, 10)
    assert shows(page, kind(90, 50, **{name: 10}).generate(7))


def test_a_slow_map_offers_no_download_and_holds_up_no_correction(page, address):
    visit(page, address, **SMALL)
    held = []
    page.route(lambda url: "never" in url and "/api/" in url, lambda route: held.append(route))
    with page.expect_request(lambda sent: "never" in sent.url):
        enter(page, "seed", "never")
    assert page.is_disabled("#download")
    enter(page, "seed", 8)
    assert shows(page, Cave(90, 50).generate(8))
    for route in held:
        route.abort()


def test_automatic_and_idle_fields(page, address):
    visit(page, address, **SMALL | {"recipe": "rooms", "min_room": 4, "max_room": 7})
    enter(page, "max room", "Auto")
    assert shows(page, level := RoomDungeon(90, 50, min_room=4).generate(7))
    assert RoomDungeon(90, 50, min_room=4, max_room=12).generate(7) == level
    assert field(page, "max room slider").input_value() == "12"
    assert field(page, "max room").get_attribute("placeholder") == "auto 12"
    choose(page, "Cave")
    assert field(page, "passage").is_disabled()
    field(page, "connect").check()
    assert field(page, "passage slider").is_enabled()


def test_a_short_or_wrong_address(page, address):
    visit(page, address, recipe="cave", seed=7, view="x", colour="x", format="x", upto=9)
    assert shows(page, Cave(240, 160).generate(7))
    assert field(page, "fill").input_value() == "0.45"
    visit(page, address, recipe="caev")
    assert "did you mean 'Cave'?" in page.inner_text("#problem")
    visit(page, address, recipe="cave", stages="constructor")
    assert "stage='constructor': use one of" in page.inner_text("#problem")


def test_a_drawing_is_typed_in_rows(page, address):
    visit(page, address, recipe="Sketch")
    field(page, "grid").fill("####\n#..#\n")
    assert shows(page, Sketch("####/#..#").generate())


def test_downloads(page, address, tmp_path):
    """A browser drops a burst of downloads, so the other formats are asked of the server."""
    visit(page, address, **SMALL | {"recipe": "RoomDungeon", "seed": "../동굴"})
    level = RoomDungeon(90, 50).generate("../동굴")
    assert sorted(page.locator("#format option").all_inner_texts()) == sorted(FORMATS)
    for suffix in (".png", ".npy"):
        back = load(downloaded(page, suffix, tmp_path))
        assert (back, back.recipe, back.seed) == (level, level.recipe, level.seed)


def test_a_seed_stays_text(page, address):
    visit(page, address, **SMALL)
    enter(page, "seed", seed := "<b id=x>'\" $(a) &,%2C")
    settle(page)
    page.reload()
    assert shows(page, level := Cave(90, 50).generate(seed))
    assert page.locator("#x").count() == 0
    assert cli(*shlex.split(copied(page, "command"))[1:]).stdout == f"{level}\n"


def test_arrows_pan_after_the_mouse_has_used_a_control(page, address):
    visit(page, address, recipe="EndlessCave", seed=7, view="0,0,8")
    field(page, "steps slider").click()
    steps = state_of(page)["steps"]
    page.keyboard.press("ArrowRight")
    field(page, "connect").press("Space")
    page.keyboard.press("ArrowDown")
    field(page, "seed").press("Escape")
    page.keyboard.press("ArrowDown")
    assert (state_of(page)["view"], state_of(page)["steps"]) == ("12,24,8", steps)


def test_a_phone_needs_no_sideways_scrolling_and_every_control_has_a_label(page, address):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, address, **SMALL, stages="Smooth,Stamp,Scatter", view="45,25,9", way="true")
    widths = page.locator("html, #metrics, #legend").evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)")
    assert np.max(widths) == 0
    unnamed = "all => all.filter(e => !(e.ariaLabel || e.labels?.length || e.matches('button:not(:empty)'))).length"
    assert page.locator("input, select, textarea, button, canvas, [tabindex]").evaluate_all(unnamed) == 0
