"""Pictures and legends as people type them, and the ways in which they travel."""

import shlex

import pytest

from fastgen import Cave, Sketch
from fastgen.formats import recipe_file
from fastgen.recipes.as_code import command_line
from fastgen.recipes.request import Request
from fastgen.stages import Vaults
from fastgen.viewer.settings import Settings
from tests.support import cli


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("\n    #####\n    #.$.#\n    ##.##\n    ", "#####/#.$.#/##.##"),
        ("#####\n        #.$.#\n        ##.##", "#####/#.$.#/##.##"),
        ("\ufeff#####  \r\n#.$.#\r\n##.##\r\n\r\n", "#####/#.$.#/##.##"),
        ("\n\t#####\n\t#.$.#\n\t##.##", "#####/#.$.#/##.##"),
        (" ##### / #.$.# / ##.##/\n", "#####/#.$.#/##.##"),
        ("#####\n# $ #\n## ##", "#####/#.$.#/##.##"),
        ("#####\n#\xa0$\xa0#\n## ##", "#####/#.$.#/##.##"),
        ("  #\n #.#\n#...#", "??#/?#.#/#...#"),
        ("###########\n    #.#\n    #.#", "###########/????#.#/????#.#"),
        ("### ###\n#.###.#\n#.....#", "###?###/#.###.#/#.....#"),
        ("?????/?#.#?/?????", "#.#"),
        ("#.#\n###\n\n\n  #$\n  ##", "#.#/###//#$/##"),
        (["#.#/###", "#$\n##"], "#.#/###//#$/##"),
        (["#####", "#$..#", "##.##"], "#####/#$..#/##.##"),
        (("  #\n", " #.#\n", "", "#$"), "?#/#.#//#$"),
        (["###", "#/#", "#.#"], "###\n#/#\n#.#"),
        (["#.\n\n.#"], "#./?/.#"),
        ("###\r\n#/#", "###\n#/#"),
    ],
)
def test_a_picture_reads_as_it_looks(typed, meant):
    assert Vaults(typed).pictures == meant
    assert Vaults(meant) == Vaults(typed)


def test_any_symbol_may_be_a_wall_or_a_place():
    vault = Vaults("█%███\n█/π$█\n██+██", walls="█%", legend={"/": "loot", "$": "loot", "+": "door"}, turn=False)
    level = Sketch("/".join(["#######"] * 4 + ["#.....#", "#######"])).then(vault).generate(7)
    assert str(level).split()[1:4] == ["#######", "##...##", "###.###"]
    assert {name: cells.tolist() for name, cells in level.places.items()} == {
        "loot": [[2, 2], [4, 2]],
        "door": [[3, 3]],
    }


@pytest.mark.parametrize(
    "vault",
    [
        Vaults(["#####/#$.$#/##.##", "?##/#r./?##"], legend={"$": "gold", "r": "rat"}, spacing=20),
        Vaults("%%%%%\n%/\"\\%\n%=,:%\n%%'%%", walls="%", legend={",": "a", "=": "b", ":": "c", "/": "d"}, count=2),
        Vaults("█████/█,a=█/██.██", walls="█", sealed=True, where="Floor", turn=False, name="shrine"),
    ],
)
def test_files_commands_and_the_viewer_hold_it(vault, tmp_path):
    recipe = Cave(60, 40).then(vault)
    request = Request.checked(recipe, 7)
    (path := tmp_path / "a.toml").write_text(recipe_file.to_toml(request), "utf-8")
    assert recipe_file.read(path)[0] == recipe
    assert Settings.of(request).recipe() == recipe
    assert cli(*shlex.split(command_line(request))[1:]).stdout == f"{request.make()}\n"
    assert hash(eval(repr(vault).replace("=Floor", "='Floor'"))) == hash(vault)


def test_a_recipe_file_may_have_a_list_and_a_table(tmp_path):
    stage = "stage = 'Vaults'\npictures = ['''\n  ###\n  #$.\n  ''', '#.#']\nlegend = {'$' = 'gold'}"
    (path := tmp_path / "a.toml").write_text(f"recipe = 'Cave'\nwidth = 60\nheight = 40\n[[stages]]\n{stage}")
    assert recipe_file.read(path)[0] == Cave(60, 40).then(Vaults("###/#$.//#.#", legend="$:gold"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pictures": " \n"}, "at least one cell"),
        ({"pictures": ["#/#", "??"]}, "at least one cell"),
        ({"pictures": []}, "at least one cell"),
        ({"pictures": [[1, 0]]}, "should be text"),
        ({"pictures": "#" * 201}, "at most 200 cells a side, not 201"),
        ({"pictures": "#\x1b#"}, "only visible symbols"),
        ({"pictures": "XXXXX/X$..X/XX.XX"}, "no wall of '#': give walls='X'"),
        ({"pictures": ["#.#/###", "███/█.█"]}, "give walls='█'"),
        ({"legend": {"$": "gold", "r": "rat"}}, "'r', which is in no picture"),
        ({"legend": "$:gold $:rat"}, r"names '\$' twice"),
        ({"count": 2, "spacing": 30}, "give one of the two"),
        ({"walls": "#?"}, "other than"),
        ({"legend": {"#": "gold"}}, "which is wall"),
        ({"legend": {"gold": "$"}}, "one visible symbol"),
        ({"legend": {"$": "gold bar"}}, "letters, digits"),
        ({"legend": "$=gold"}, r"such as '\$:gold"),
        ({"legend": ["$"]}, "should be a dict"),
        ({"name": "wall"}, "another name"),
    ],
)
def test_a_mistake_is_named(fields, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Vaults(**{"pictures": "#$#"} | fields)
