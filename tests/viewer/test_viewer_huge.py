"""Finding one's way on huge maps, in a real browser."""

import re

import numpy as np
from scipy import ndimage

from fastgen import Cave, EndlessCave, load
from tests.browser import settle
from tests.support import needs_program
from tests.viewer.looking import (
    SMALL,
    colours,
    downloaded,
    drag,
    enter,
    field,
    measures,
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


def test_the_view_keeps_its_place_before_a_zoom(page, address):
    visit(page, address, recipe="EndlessCave", seed=7, stages="Zoom", **{"1.times": 2}, view="4000,-800,2")
    field(page, "Show the map after EndlessCave").check()
    settle(page)
    assert field(page, "Centre x, y").input_value() == "1000, -200"
