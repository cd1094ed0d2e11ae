"""Saved files, and a server that stops, in a real browser."""

import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from fastgen import Cave, EndlessCave, Map, RoomDungeon, generate_to, load, save
from fastgen.stages import Connect, Pick, Stamp
from tests.browser import serving, settle
from tests.support import cli, needs_program
from tests.viewer.looking import (
    SMALL,
    choose,
    colours,
    copied,
    downloaded,
    enter,
    field,
    marked_fields,
    pixels,
    press,
    shows,
    shows_window,
    state_of,
    swatches,
    visit,
)

pytestmark = needs_program("chromium")


def back_again(page):
    page.wait_for_selector("#problem", state="hidden")


def test_a_batch_keeps_its_page_and_each_map_can_be_tuned(page, tmp_path):
    save(tmp_path / "a.npz", batch := RoomDungeon(80, 50, loops=0.5).then(Connect()).batch(range(3)))
    with serving(tmp_path / "a.npz") as address:
        visit(page, address)
        field(page, "map slider").fill("2")
        assert shows(page, batch[2])
        while field(page, "Generator").input_value() != "RoomDungeon":
            field(page, "Generator").press("ArrowDown")
        assert shows(page, batch[2])
        choose(page, "a.npz")
        assert (field(page, "map").input_value(), shows(page, batch[2])) == ("2", True)
        enter(page, "map", 3)
        assert marked_fields(page) == ["map"]
        enter(page, "map", 1)
        settle(page)
        press(page, "Tune this map")
        assert shows(page, batch[1])
        assert page.inner_text("#code") == "fastgen rooms 80x50 --loops 0.5 --then connect --seed 1"


def test_a_window_is_tuned_where_it_lies(page, tmp_path):
    save(tmp_path / "a.png", level := EndlessCave().window(5000, -7000, 300, 200, seed=7))
    with serving(tmp_path / "a.png") as address:
        visit(page, address)
        assert shows(page, level)
        press(page, "Tune this map")
        assert state_of(page)["view"].startswith("5150,-6900,")
        assert shows_window(page, lambda *area: EndlessCave().window(*area, seed=7))


def test_places_that_a_designer_added_are_not_dropped_in_silence(page, tmp_path):
    save(path := tmp_path / "a.tmx", level := Cave(90, 50).then(Pick("start")).generate(7))
    assert "by hand" not in cli("info", path).stdout
    chest = '<object id="99" type="place" name="chest" x="328" y="168"><point/></object>'
    path.write_text(re.sub("(?=<object )", chest, path.read_text(), count=1))
    warning = "added or moved by hand, such as chest."
    assert warning in cli("info", path).stdout
    with serving(path) as address:
        visit(page, address)
        assert page.inner_text("#about").endswith(f"{warning} Tuning leaves those out.")
        assert all(warning in copied(page, language) for language in ("command", "recipe", "python"))
        assert "chest" in load(downloaded(page, ".npz", tmp_path)).places
        press(page, "Tune this map")
        python = copied(page, "python")
        assert warning not in python
        exec(python, names := {})
        assert names["level"] == level


def test_the_page_outlives_its_server(page, tmp_path):
    generate_to(tmp_path / "a.zarr", cave := Cave(9000, 5000), seed=7)
    (tmp_path / "b.txt").write_text("XXXX\nX..X\nX.XX\n")

    with serving(tmp_path / "a.zarr") as address:
        visit(page, address, view="4096,4096,4")
    port = urlsplit(address).port
    enter(page, "Centre x, y", "1024, 2048")
    settle(page)
    assert "The server has stopped" in page.inner_text("#problem")
    assert page.inner_text("#problem").endswith(f"fastgen view {tmp_path / 'a.zarr'} --port {port} --no-browser")
    assert not any([page.is_visible("#digest"), page.is_enabled("#download")])

    with serving(tmp_path / "a.zarr", "--port", port):
        back_again(page)
        assert shows_window(page, lambda *area: cave.window(*area, seed=7))
        assert pixels(page)[..., 3].all()
    page.wait_for_selector("#problem")

    with serving(tmp_path / "b.txt", "--walls", "X", "--port", port):
        back_again(page)
        assert shows(page, level := Map([[1, 1, 1, 1], [1, 0, 0, 1], [1, 0, 1, 1]]))
        assert load(downloaded(page, ".npz", tmp_path)) == level
        assert "no recipe" in page.inner_text("#about")
        assert not page.is_visible("#tune")


def test_a_store_that_is_written_anew_is_never_mixed_with_the_old_one(page, tmp_path):
    generate_to(store := tmp_path / "a.zarr", cave := Cave(9000, 5000), seed=7)
    with serving(store) as address:
        visit(page, address, view="4500,2500,4")
        shutil.rmtree(store)
        generate_to(store, cave, seed=8)
        enter(page, "Centre x, y", "1024, 2048")
        settle(page)
        assert "a.zarr has changed" in page.inner_text("#problem")
        assert f"fastgen view {store} --port {urlsplit(address).port} " in page.inner_text("#problem")
        assert not any([page.inner_text("#code"), page.is_enabled("#download")])
    with serving(store, "--port", urlsplit(address).port):
        back_again(page)
        assert shows_window(page, lambda *area: cave.window(*area, seed=8))


def test_a_server_that_does_not_answer_is_reported_until_it_does(page, address):
    visit(page, address, **SMALL)
    held = []
    page.route("**/api/pulse", lambda route: held.append(route))
    assert "not answering" in page.wait_for_selector("#silence").inner_text()
    held[0].continue_()
    page.unroute("**/api/pulse")
    page.wait_for_selector("#silence", state="hidden")


def test_a_damaged_store_is_not_described_with_the_recipe_of_an_earlier_file(page, tmp_path):
    generate_to(tmp_path / "a.zarr", Cave(5000, 5000).then(Stamp("#")), seed=7)
    generate_to(damaged := tmp_path / "b.zarr", Cave(90, 50), seed=8)
    for chunk in damaged.rglob("*"):
        if chunk.is_file() and chunk.suffix != ".json":
            chunk.write_bytes(b"damaged")
    with serving(tmp_path / "a.zarr") as address:
        visit(page, address, view="99,99,8")
        assert page.inner_text("#about").endswith("with seed 7. It is too large to tune here.")
        assert not page.is_visible("#tune")
    with serving(damaged, "--port", urlsplit(address).port):
        page.wait_for_selector("#problem:has-text('b.zarr')")
        assert page.inner_text("#about") == "A saved map of 90x50 cells."


def test_a_start_and_an_exit_show_even_with_no_way_between_them(page, tmp_path):
    save(tmp_path / "a.npz", Map([[0, 1, 0]], places={"start": [(0, 0)], "exit": [(2, 0)]}))
    with serving(tmp_path / "a.npz") as address:
        visit(page, address, way="true", hide="places.start,places.exit")
        assert page.inner_text("#path_length") == "no way"
        assert colours(page, (1, 3))[0, ::2].tolist() == swatches(page.locator("#ends"))


def test_a_map_from_an_older_recipe_says_why_it_cannot_be_tuned(page):
    with serving(path := Path(__file__).parents[1] / "data/version-1/saved.npz") as address:
        visit(page, address, hide="rooms,doors")
        assert shows(page, load(path))
        assert "gives other maps in this version" in page.inner_text("#about")
        assert not any([page.is_visible("#tune"), page.inner_text("#code")])


def test_an_edit_made_out_of_contact_is_shown_and_downloaded_afterwards(page, address, tmp_path):
    visit(page, address, **SMALL)
    page.route("**/api/**", lambda route: route.abort())
    enter(page, "seed", 8)
    settle(page)
    assert not page.is_enabled("#download")
    page.unroute("**/api/**")
    back_again(page)
    assert shows(page, level := Cave(90, 50).generate(8))
    assert load(downloaded(page, ".npz", tmp_path)) == level
