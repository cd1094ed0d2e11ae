"""The text form of fields and masks."""

import random

import pytest

import fastgen
from fastgen import Cave, Terrain
from fastgen.fields import Chance, Clouds, Near, Wall, X, Y
from fastgen.fields.text import read, span_of
from fastgen.recipes.as_code import python_line
from fastgen.recipes.as_text import stage_text, stages_from_text
from fastgen.recipes.request import Request
from fastgen.stages import Paint, Vaults
from fastgen.viewer.settings import Part, Settings
from tests.support import cli, mistake


@pytest.mark.parametrize(
    "text",
    [
        "0.4 + 0.22 * Clouds(400)",
        "Y > 60 + 50 * Clouds(150, octaves=4, salt=2)",
        "(Wall | Room) & ~Near(Marked('vault') | ~(Radius <= 1), 2)",
        "X - (Y - -1) / 3",
        "-(X * Y).clip(-0.5, 1e+19) * abs(-X)",
        "Chance(0.2) & (Floor & Chance(X / 100, salt=1))",
    ],
)
def test_an_expression_is_shown_as_it_was_written(text):
    assert repr(read("where", text)) == text


def test_text_may_have_line_breaks_and_sums_of_numbers():
    assert read("where", "\n  Wall &\r\n\t(Y - 2**40 < 1 / 4)\n") == Wall & (Y - 2**40 < 0.25)


@pytest.mark.parametrize(
    ("text", "wrong", "message"),
    [
        ("  0.4 + Cloud(3)", "Cloud", "at character 9, 'Cloud' is unknown: did you mean 'Clouds'?"),
        ("Marked('é') & wall", "wall", "did you mean 'Wall'?"),
        ("1 + Clouds(9, octave=2)", "Clouds(9, octave=2)", "did you mean 'octaves'?"),
        ("1 + Clouds(9, salt=1, salt=2)", "Clouds(9, salt=1, salt=2)", "each keyword once"),
        ("1 + Clouds", "Clouds", "needs its arguments"),
        ("Wall() | Floor", "Wall()", "takes no arguments"),
        ("Wall & (X < 3", "(", "never closed"),
        ("Marked('é') & $", "$", "invalid syntax"),
        ("X + ", "", "invalid syntax"),
        ("~(Wall and Floor)", "Wall and Floor", "write &, | and ~"),
        ("1 < X < 2", "1 < X < 2", "brackets of its own"),
        ("X == 2", "X == 2", "compare with"),
        ("X + 1 / 0", "1 / 0", "division by zero"),
        ("X # and more\n + 1", "#", "no meaning"),
        ("9**9**9**9", "9**9**9", "range"),
        ("'a b' * 10", "'a b'", "only numbers"),
        ("Wall & Near('water', 1)", "'water'", "write Marked('water')"),
        ("Near(reach=1, mask='Deep-water')", "'Deep-water'", "write Marked('Deep-water')"),
        ("Near(water, 1)", "water", "write Marked('water')"),
        ("Wall & 'water'", "'water'", "write Marked('water')"),
        ("Floor & Near('Wall & Z', 1)", "'Wall & Z'", "'Z' is unknown"),
        ("Marked(deep-water)", "deep-water", "a name needs quotes: write 'deep-water'"),
        ("Distance(start) < 9", "start", "a name needs quotes: write 'start'"),
        ("Distance(wall) < 9", "wall", "did you mean 'Wall'?"),
        ("X.sample(0, 0, 9, 9, seed=7)", "X.sample", "only numbers"),
        ("print('a')", "print", "'print' is unknown"),
    ],
)
def test_a_mistake_is_pointed_at(text, wrong, message):
    with pytest.raises(ValueError, match=r"^where=") as caught:
        Paint("a", text)
    assert message in str(caught.value)
    assert text[slice(*span_of(caught.value))] == wrong


@pytest.mark.parametrize(
    "text", ["X+" * 10**6, "-" * 3000 + "X", "X+" * 1500 + "X", "(" * 900 + "X" + ")" * 900], ids=len
)
def test_text_that_is_too_long_or_deep_is_refused(text):
    with pytest.raises(ValueError, match=r"4,000 characters|64 operations|too many nested"):
        read("fill", text)


def test_the_deepest_expression_can_be_read_again():
    deepest = sum([X] * 62, -2 + X)
    assert read("fill", repr(deepest)) == deepest
    with pytest.raises(ValueError, match="deep"):
        deepest + 1


def test_a_stage_as_text_keeps_the_keywords_within_its_brackets():
    stage = Paint("gold", Near(Clouds(8, octaves=2) <= 0.1, 1) & Chance(0.5, salt=3))
    where = "where=Near(Clouds(8,octaves=2)<=0.1,reach=1) & Chance(0.5, salt=3)"
    assert stages_from_text([f"paint:gold,{where}", f"paint:{where},name=gold"]) == [stage, stage]


def test_a_stage_as_text_keeps_any_symbols():
    rng = random.Random(7)
    pieces = [*"#.,=\"'\\/():a", ",ab=", ",count=", '",']
    for _ in range(500):
        *rows, walls = ("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3))
        stage = Vaults("\n".join([*rows, "#.#"]), count=2, walls=walls + "#")
        assert stages_from_text([stage_text(stage)]) == [stage]


def test_the_python_line_names_the_module_only_outside_quotes():
    recipe = Terrain(9, 9, walls=X < 3).then(Paint("X", "Wall"), Paint("Wall", "Marked('X')"))
    assert eval(python_line(Request.checked(recipe, 7)), {"fastgen": fastgen}).recipe == recipe


def test_the_command_takes_a_field_and_points_at_a_mistake():
    level = Cave(40, 20, fill=-0.01 * Y + 0.6).generate(7)
    assert cli("cave", "40x20", "--fill", "-0.01 * Y + 0.6", "--seed", 7).stdout == f"{level}\n"
    assert "at character 7, 'Z' is unknown" in mistake("cave", "9x9", "--fill", "0.4 + Z")


def test_a_recipe_file_gives_the_line_and_the_character(tmp_path):
    lines = ['recipe = "Terrain"', "width = 9", "height = 9", "[[stages]]", 'stage = "Paint"', 'name = "a"']
    (file := tmp_path / "a.toml").write_text("\n".join([*lines, 'where = "X < Z"']))
    assert "line 7: where='X < Z': at character 5" in mistake("run", file)


def test_the_viewer_holds_fields_as_text_and_learns_the_place_of_a_mistake():
    recipe = Cave(40, 20, fill=0.4 + 0.1 * Clouds(9)).then(Paint("a", Wall & (X < 3)))
    settings = Settings.of(Request.checked(recipe, 7))
    assert settings.recipe() == recipe
    settings.parts[1] = Part(kind="Paint", fields={"name": "a", "where": "X < Z"})
    with pytest.raises(ValueError, match="unknown") as caught:
        settings.checked(lambda _: None)
    assert (caught.value.place[0], span_of(caught.value)) == ("1.where", (4, 5))
