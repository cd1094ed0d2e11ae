"""Finding one's way on huge maps, in a real browser."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from fastgen import Cave, EndlessCave, EndlessRooms, RoomDungeon, load, save
from fastgen.fields import Clouds, Floor, Near, Room, Wall
from fastgen.formats.pictures import paint, palette
from fastgen.recipes.request import Request
from fastgen.stages import Connect, Overlay, Paint, Scatter, Smooth, Vaults
from fastgen.viewer.settings import Settings
from tests.browser import serving, settle
from tests.support import needs_program
from tests.viewer.looking import (
    SMALL,
    colours,
    downloaded,
    drag,
    enter,
    field,
    marked_fields,
    measures,
    pixels,
    press,
    shows_window,
    state_of,
    step_through_history,
    visit,
    walls_in,
)

pytestmark = needs_program("chromium")


def connected(*area):
    return EndlessCave(connect=True).window(*area, seed=7)


def test_flying_over_an_endless_cave(page, address):
    visit(page, address, recipe="EndlessCave", connect="true", seed=7, view=f"{2**40},{-(2**40)},4")
    assert shows_window(page, connected)
    drag(page, -300, 120)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("+")
    assert state_of(page) | {"view": f"{2**40 + 99},{-(2**40) - 30},8", "seed": "7"} == state_of(page)
    assert field(page, "Centre x, y").input_value() == f"{2**40 + 99}, {-(2**40) - 30}"
    assert shows_window(page, connected)
    enter(page, "Centre x, y", "-5000 70")
    assert state_of(page)["view"] == "-4999.5,70.5,8"
    assert shows_window(page, connected)
    bar = page.locator("#scale").evaluate("bar => bar.style.getPropertyValue('--length')")
    assert (page.inner_text("#scale"), bar) == ("10 cells", "80px")
    page.mouse.wheel(0, 200)
    page.wait_for_url(lambda url: not url.endswith(",8"))
    page.reload()
    assert shows_window(page, connected)


def test_the_regions_of_a_view_are_said_to_be_cut(page, address, tmp_path):
    visit(page, address, recipe="EndlessCave", connect="true", fill=0.5, seed=7)
    level = load(downloaded(page, ".npz", tmp_path))
    assert measures(page, level)
    labels, count = ndimage.label(level.floor)
    labels[1:-1, 1:-1] = 0
    assert len(np.unique(labels)) - 1 == count > 1  # connected, so each one reaches the edge
    assert f"{level.width}x{level.height} cells in view. Their edge cuts {count} of" in page.inner_text("#scope")
    assert "--window {},{},{}x{}".format(*level.origin, level.width, level.height) in page.inner_text("#code")
    visit(page, address, **SMALL)
    assert not page.is_visible("#scope")


@pytest.mark.parametrize(("centre", "side"), [(3000, 2048), (500, 1524)])
def test_figures_for_less_than_the_view_are_said_to_be_in_the_frame(page, address, centre, side):
    """Near a corner, the map's edges cut the frame short on both axes."""
    visit(page, address, recipe="Cave", width=6000, height=6000, seed=7, view=f"{centre},{centre},0.1")
    assert f"{side}x{side} cells in the frame" in page.inner_text("#scope")


def test_tiles_out_of_view_are_dropped(page, address):
    visit(page, address, recipe="EndlessCave", seed=7, view="512,512,4")
    enter(page, "Centre x, y", "9000, 512")
    settle(page)
    with page.expect_request(re.compile("tile.*area=0%2C0%2C1024%2C1024")):
        step_through_history(page, -1)


def test_a_zoomed_cave_is_seen_whole_and_its_overview_leads_anywhere(page, address):
    cave, small = Cave(90 * 2**12, 50 * 2**12, zoom=12), Cave(90, 50).generate(7)
    visit(page, address, recipe="Cave", width=cave.width, height=cave.height, zoom=12, seed=7)
    assert page.is_visible("#rough")
    assert (walls_in(colours(page, small.shape)) == small.walls).mean() > 0.9
    page.keyboard.press("+")
    settle(page)
    overview = page.locator("#overview canvas")
    size = overview.bounding_box()
    overview.click(position={"x": size["width"] / 4, "y": size["height"] / 2})
    x, y, _ = map(float, state_of(page)["view"].split(","))
    assert np.allclose((x / cave.width, y / cave.height), (1 / 4, 1 / 2), atol=0.02)
    row, column = np.argwhere(small.walls[:, :-1] != small.walls[:, 1:])[99] * 2**12
    strip = cave.window(column, row + 2**11, 2**13, 1, seed=7).walls[0]
    edge = column + np.flatnonzero(np.diff(strip))[0]
    visit(page, address, **state_of(page) | {"view": f"{edge},{row + 2**11},4"})
    assert not page.is_visible("#rough")
    assert shows_window(page, lambda *area: cave.window(*area, seed=7))


def test_the_view_keeps_its_place_however_much_a_stage_enlarges_the_map(page, address):
    visit(page, address, recipe="EndlessCave", seed=7, stages="Zoom", **{"1.times": 2}, view="1000,-200,8")
    assert field(page, "Centre x, y").input_value() == "4000, -800"
    enter(page, "times", 4)
    settle(page)
    assert field(page, "Centre x, y").input_value() == "16000, -3200"
    field(page, "Show the map after EndlessCave").check()
    settle(page)
    assert field(page, "Centre x, y").input_value() == "1000, -200"


def test_fit_stays_on_the_spot_in_an_endless_world_and_back_undoes_it(page, address):
    visit(page, address, recipe="EndlessCave", seed=7, view="5000,-7000,16")
    press(page, "Fit")
    assert state_of(page)["view"] == "5000,-7000,3"
    step_through_history(page, -1)
    assert state_of(page)["view"] == "5000,-7000,16"


def test_a_huge_cave_shows_whole_and_its_overview_marks_the_view(page, address):
    visit(page, address, recipe="Cave", width=100_000, height=100_000, seed=7, view="25000,75000,8")
    x, y = page.locator("#overview canvas").evaluate(
        """canvas => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const first = data.findIndex((red, index) => index % 4 === 0 && red === 255) / 4;
          return [first % canvas.width / canvas.width, first / canvas.width / canvas.height];
        }"""
    )
    assert np.allclose((x, y), (0.25, 0.75), atol=0.04)
    press(page, "Fit")
    drawn = colours(page, (100, 100)).reshape(-1, 3)
    assert not page.is_visible("#overview")  # It would show no more than the view does.
    share = (236 - np.median(drawn[:, 0].reshape(100, 100).mean(axis=0))) / (236 - 44)
    assert abs(share - Cave(900, 900).generate(7).walls.mean()) < 0.05


def test_a_position_is_read_whole_on_a_tablet_and_typed_as_people_write_it(page, address):
    page.set_viewport_size({"width": 768, "height": 900})
    visit(page, address, recipe="EndlessCave", seed=7, view="51234,67890,8")
    position = field(page, "Centre x, y")
    assert position.evaluate("box => box.scrollWidth <= box.clientWidth")
    enter(page, "Centre x, y", "50,000")
    assert "both x and y" in position.evaluate("box => box.validationMessage")
    position.fill("")
    position.press_sequentially("1, 2")
    position.press("Escape")
    assert (state_of(page)["view"], position.input_value()) == ("51234,67890,8", "51234, 67890")
    for text, view in [("50,000, -7,000", "50000.5,-6999.5,8"), ("(100,200)", "100.5,200.5,8")]:
        enter(page, "Centre x, y", text)
        assert state_of(page)["view"] == view


def test_a_held_pointer_on_the_overview_stays_on_its_spot(page, address):
    visit(page, address, recipe="EndlessCave", zoom=4, seed=7, view="0,0,1")
    page.locator("#overview canvas").hover(position={"x": 150, "y": 80})
    page.mouse.down()
    first = state_of(page)["view"]
    page.locator("#overview canvas").hover(position={"x": 150, "y": 80})
    assert state_of(page)["view"] == first != "0,0,1"
    page.mouse.up()


def visit_recipe(page, address, recipe, **state):
    first, *stages = Settings.of(Request(recipe, (7,))).parts
    fields = {f"{at}.{name}": text for at, stage in enumerate(stages, 1) for name, text in stage.fields.items()}
    kinds = {"stages": ",".join(stage.kind for stage in stages)} if stages else {}
    visit(page, address, recipe=first.kind, seed=7, **first.fields, **kinds, **fields, **state)


def middle_of_canvas(page, side):
    drawn = pixels(page)
    top, left = (np.array(drawn.shape[:2]) - side) // 2
    return drawn[top : top + side, left : left + side, :3]


def in_colour(level):
    return palette(tuple(level.layers))[paint(level, "layers")]


def block_means(image, count):
    side = len(image) // count
    return image.reshape(count, side, count, side, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("zoom", [0.25, 0.1])
def test_places_among_vaults_are_not_too_much_work(page, address, zoom):
    recipe = EndlessCave().then(Vaults("###/#.#/#.#", spacing=40), Scatter("bat", spacing=6))
    visit_recipe(page, address, recipe, view=f"0,0,{zoom}")
    assert not page.inner_text("#problem")
    assert page.is_visible("#digest")


def test_a_refusal_of_the_figures_leaves_the_picture_and_blames_nothing(page, tmp_path):
    recipe = Cave(50_000, 50_000).then(Vaults("###/#.#/#.#", spacing=40), Smooth(steps=260))
    save(tmp_path / "part.npz", recipe.window(0, 0, 64, 64, seed=7))
    with serving(tmp_path / "part.npz") as address:
        visit(page, address)
        press(page, "Tune this map")
        tuned = state_of(page)
        page.set_viewport_size({"width": 1600, "height": 1400})
        visit(page, address, **tuned | {"view": "1024,1024,0.6"})
        assert not marked_fields(page)
        assert "No figures: too much work" in page.inner_text("#scope")
        assert not page.inner_text("#problem")
        assert middle_of_canvas(page, 100).std(axis=(0, 1)).min() > 20  # Both wall and floor are drawn.


@pytest.mark.parametrize(
    "recipe",
    [
        RoomDungeon(100_000, 100_000).then(Paint("carpet", Room)),
        Cave(100_000, 100_000).then(Paint("moss", Floor & Near(Wall, 1))),
        Cave(100_000, 100_000, fill=0.55, min_floor=400).then(Paint("moss", Floor)),
    ],
    ids=["rooms", "near", "culled"],
)
def test_a_likeness_has_the_true_colour_all_over(page, address, recipe):
    visit_recipe(page, address, recipe)
    true = in_colour(recipe.window(5000, 5000, 1024, 1024, seed=7)).mean(axis=(0, 1))
    assert abs(block_means(middle_of_canvas(page, 384), 12) - true).max() < 15
    assert "blurred" in page.inner_text("#rough")


def test_a_likeness_has_the_biomes_where_they_lie_and_names_what_it_lacks(page, address):
    grottoes = EndlessCave(fill=0.42, steps=9).then(Paint("moss", Floor))
    ruins = EndlessRooms().then(Paint("paving", Floor))
    climate = Clouds(300)
    biomes = EndlessCave(fill=0.52).then(Overlay(grottoes, climate > 0.7), Overlay(ruins, climate < 0.3), Connect())
    visit_recipe(page, address, biomes, view="0,0,0.4")
    overview = Image.open(io.BytesIO(page.locator("#overview canvas").screenshot())).convert("RGB")
    corner = np.asarray(overview.resize((32, 32), Image.Resampling.BOX))[:8, :8]  # It shows 8192 cells a side.
    true = block_means(in_colour(biomes.window(-4096, -4096, 2048, 2048, seed=7)), 8)
    assert abs(corner - true).mean() < true.std(axis=(0, 1)).mean() / 3
    assert "Not shown: Connect." in page.inner_text("#overview")


def test_a_layer_that_is_too_fine_for_a_likeness_is_named(page, address):
    visit_recipe(page, address, Cave(2**16, 2**16, zoom=8).then(Paint("sand", Near(Wall, 1))))
    assert "Not shown: the sand that Paint draws." in page.inner_text("#rough")


@pytest.mark.parametrize("width", [1366, 2560])
def test_the_endless_example_has_an_overview_in_a_wide_window(page, address, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, address, **SMALL)
    field(page, "Example").select_option("Halls and warrens")
    settle(page)
    assert page.is_visible("#overview")
