"""What the page says of a mistake, and the command for an awkward picture, in a real browser."""

import pytest

from fastgen import Cave
from fastgen.stages import Vaults
from tests.support import needs_program
from tests.viewer.looking import SMALL, marked_fields, taken_away, visit

pytestmark = needs_program("chromium")


@pytest.mark.parametrize(
    ("text", "wrong", "advice"),
    [
        ("Floor & Near('water', 1)", "'water'", "write Marked('water')"),
        ("Near(Marked(water), 1)", "water", "a name needs quotes: write 'water'"),
    ],
)
def test_the_name_of_a_layer_is_marked_with_the_way_to_write_it(page, address, text, wrong, advice):
    visit(page, address, **SMALL, stages="Paint", **{"1.where": text})
    assert marked_fields(page) == ["1.where"]
    assert page.inner_text(".expression mark") == wrong
    assert page.inner_text("#problem").endswith(advice)


@pytest.mark.parametrize(
    ("stage", "fields", "message"),
    [
        ("Vaults", {"1.pictures": " "}, "Vaults needs a value for pictures"),
        ("Pick", {"1.where": "Room"}, "Pick, seed 7: found no free cell for 'start': widen where"),
    ],
)
def test_a_stage_that_cannot_run_says_why_plainly(page, address, stage, fields, message):
    visit(page, address, **SMALL, stages=stage, **fields)
    assert message in page.inner_text("#problem")


def test_a_picture_with_a_row_like_a_key_is_copied_whole(page, address, tmp_path):
    picture = "#######/#,ab=.#/###.###"
    visit(page, address, **SMALL, stages="Vaults", **{"1.pictures": picture})
    assert taken_away(page, tmp_path) == [Cave(90, 50).then(Vaults(picture)).generate(7)] * 4
