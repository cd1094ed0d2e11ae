"""Fields, masks, layers and the examples, in a real browser."""

from pathlib import Path

import numpy as np

from fastgen import Cave
from fastgen.fields import Clouds, Floor, Marked, Wall, Y
from fastgen.formats.pictures import layer_colours, paint, palette
from fastgen.recipes.recipe import Recipe
from fastgen.stages import Paint, Vaults
from fastgen.viewer.examples import SEED, examples
from tests.browser import settle
from tests.examples import examples as blocks_in
from tests.support import needs_program
from tests.viewer.looking import (
    SMALL,
    add,
    colours,
    enter,
    field,
    marked_fields,
    measures,
    swatches,
    taken_away,
    visit,
)

pytestmark = needs_program("chromium")

DOCS = Path(__file__).parents[2] / "docs"


def test_layers_have_the_colours_of_their_legend_and_each_can_be_hidden(page, address):
    level = Cave(90, 50).then(Paint("water", Y > 20), Paint("gold", Wall & (Y > 30))).generate(7)
    fields = {"1.where": "Y > 20", "2.name": "gold", "2.where": "Wall & (Y > 30)"}
    visit(page, address, **SMALL, stages="Paint,Paint", **fields)
    assert page.locator("#layers label").all_inner_texts() == ["water", "gold"]
    water, gold = swatches(page.locator("#layers"))
    assert {"water": tuple(water), "gold": tuple(gold)} == layer_colours(level.layers)
    assert np.array_equal(colours(page, level.shape), palette(("water", "gold"))[paint(level, "layers")])
    field(page, "water").uncheck()
    settle(page)
    page.reload()
    drawn = colours(page, level.shape)
    assert not (drawn == water).all(axis=2).any()
    assert np.array_equal((drawn == gold).all(axis=2), level.layers["gold"])


def test_a_mistake_in_a_field_or_a_mask_is_marked_in_its_text(page, address):
    visit(page, address, **SMALL, stages="Paint")
    mistakes = [
        ("0.fill", "0.4 + 0.2 * Cluods(60)", "Cluods"),
        ("1.where", "Marked('𠀀') & Flor", "Flor"),
        ("1.where", "Wall & <b id=x>", "<"),
    ]
    for control, text, wrong in mistakes:
        box = page.locator(f"[id='field-{control}']")
        good = box.input_value()
        box.fill(text)
        assert marked_fields(page) == [control]
        assert page.locator("mark").all_text_contents() == [wrong]
        box.fill(good)
    settle(page)
    assert page.locator("mark, #x").count() == 0


def test_a_world_built_on_the_page_equals_its_command_its_python_and_its_file(page, address, tmp_path):
    visit(page, address, **SMALL)
    enter(page, "fill", "0.35 + 0.2 * Clouds(30, octaves=2)")
    enter(add(page, "Paint"), "where", "Floor & (Y > 35)")
    vaults = add(page, "Vaults")
    field(vaults, "pictures").fill("#####\n#$./#\n##.##")
    for name, text in {"count": 2, "where": "~Marked('water')", "legend": "$:gold"}.items():
        enter(vaults, name, text)
    recipe = Cave(90, 50, fill=0.35 + 0.2 * Clouds(30, octaves=2)).then(
        Paint("water", Floor & (Y > 35)),
        Vaults("#####\n#$./#\n##.##", count=2, where=~Marked("water"), legend={"$": "gold"}),
    )
    assert measures(page, level := recipe.generate(7))
    for made in taken_away(page, tmp_path):
        assert (made, made.recipe) == (level, recipe)
        assert np.array_equal(paint(made, "layers"), paint(level, "layers"))
        assert (list(made.layers), made.places["gold"].tolist()) == (["water", "vault"], level.places["gold"].tolist())


def test_the_examples_are_the_recipes_of_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    worlds = [code for _, code in blocks_in(DOCS / "worlds.md") if ".png" in code]
    _, level = blocks_in(DOCS / "levels.md")[0]
    floor = next(code for _, code in blocks_in(DOCS.parent / "README.md") if "Gate(" in code)
    described = []
    for code in [*worlds, level, floor]:
        exec(code, names := {})
        described += [value for value in names.values() if isinstance(value, Recipe)]
    assert [name for name, recipe in examples().items() if recipe not in described] == []


def test_each_example_opens_as_its_own_recipe(page, address):
    visit(page, address, **SMALL, language="python")
    for name, recipe in examples().items():
        field(page, "Example").select_option(name)
        settle(page)
        exec(page.inner_text("#code"), names := {})
        assert (names["level"].recipe, names["level"].seed) == (recipe, SEED)
        assert field(page, "Example").input_value() == name
