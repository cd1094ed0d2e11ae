"""The field `Distance`, judged by scipy."""

import operator
from math import inf

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, EndlessCave, Maze, RoomDungeon, Sketch, Terrain
from fastgen.analysis.paths import steps_from
from fastgen.fields import Chance, Clouds, Distance, Marked, Near, Wall, X
from fastgen.stages import Paint, Pick, Scatter, Smooth, Zoom
from tests.analysis.test_costs import by_scipy

pytestmark = pytest.mark.filterwarnings("error")

# The start is on the left. After the wall comes floor that cannot be reached.
HALL = Sketch("....#..").then(Pick("start", where=X < 1), Pick("exit", where=(X > 2) & (X < 4)))
START = Distance("start")
EXIT = Distance("exit")


def steps(floor, sources):
    found = np.where(sources, 0, np.inf)
    reached = sources
    while (front := ndimage.binary_dilation(reached) & floor & ~reached).any():
        found[front] = found[reached].max() + 1
        reached = reached | front
    return found


def cells_of(level, name):
    cells = np.zeros(level.shape, bool)
    cells[level.places[name][:, 1], level.places[name][:, 0]] = True
    return cells


def painted(recipe, mask):
    return "".join("#" if cell else "." for cell in recipe.then(Paint("a", mask)).generate(7).layers["a"][0])


@pytest.mark.parametrize("recipe", [Cave(60, 40), Cave(131, 40, fill=0.5), RoomDungeon(80, 50), Maze(21, 21)], ids=repr)
@pytest.mark.parametrize("count", [1, 4])
def test_it_counts_the_steps_from_places(recipe, count):
    limits = [0, 1, 7, 8, 30, 10**6]
    rings = [Paint(f"within-{limit}", limit >= START) for limit in limits]
    for level in recipe.then(Pick("start", count=count), *rings).batch(range(3)):
        expected = steps(level.floor, cells_of(level, "start"))
        for limit in limits:
            assert np.array_equal(level.layers[f"within-{limit}"], expected <= limit)


def test_it_starts_from_layers_and_masks_even_in_walls():
    ore = Wall & Chance(0.01)
    stages = Paint("ore", ore), Paint("a", Distance("ore") < 5), Paint("b", Near(Distance(ore) < 5, 2))
    level = Cave(150, 70).then(*stages).generate(7)
    expected = steps(level.floor, level.layers["ore"]) < 5
    assert np.array_equal(level.layers["a"], expected)
    assert np.array_equal(level.layers["b"], ndimage.binary_dilation(expected, np.ones((5, 5))))


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
def test_a_search_that_stops_at_a_number_agrees_with_a_full_one(compare):
    for number in (-1, -0.5, 0, 0.5, 1, 6.5, 70, 2**64):
        both = Paint("a", compare(START, number)), Paint("b", compare(START + 0, number))
        layers = Cave(131, 40).then(Pick("start", count=2), *both).batch(range(2)).layers
        assert np.array_equal(layers["a"], layers["b"])


def test_arithmetic_on_steps_keeps_the_digits_of_float64():
    level = Cave(80, 50).then(Pick("start"), Paint("a", START + 1e-9 > 20)).generate(7)
    expected = steps(level.floor, cells_of(level, "start"))
    assert np.array_equal(level.layers["a"], np.isfinite(expected) & (expected >= 20))


def test_stages_share_one_search(monkeypatch):
    searched = []

    def counted(sources, *others):
        searched.append(len(sources))
        return steps_from(sources, *others)

    monkeypatch.setattr("fastgen.fields.distance.steps_from", counted)
    stages = Pick("start"), Pick("exit", best=START), Paint("a", Wall), Paint("b", Chance(START / 99) & (START > 9))
    RoomDungeon(80, 50).then(*stages).batch(range(100))
    assert sum(searched) == 100


@pytest.mark.parametrize(
    "change", [Smooth(2), Zoom(2), Paint("wall", X > 60), Pick("start"), Paint("mud", X > 30)], ids=repr
)
@pytest.mark.parametrize("mud_cost", [0, 4])
def test_a_shared_search_is_done_again_after_a_change(change, mud_cost):
    way = Distance("start", cost=1 + mud_cost * Marked("mud")) if mud_cost else START
    earlier = Pick("start", where=X < 50), Paint("mud", X < 9), Paint("a", way + 0 > 20)
    for level in Cave(80, 50, steps=2).then(*earlier, change, Paint("b", way > 20)).batch(range(40)):
        expected = by_scipy(level.walls, 1 + mud_cost * level.layers["mud"], level.places["start"])
        assert np.array_equal(level.layers["b"], np.isfinite(expected) & (expected > 20))


def test_it_stays_exact_beside_broad_noise():
    level = Cave(200, 90).then(Pick("start"), Paint("a", START + 0 * Clouds(400) < 20)).generate(7)
    assert np.array_equal(level.layers["a"], steps(level.floor, cells_of(level, "start")) < 20)


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        (START > 1, "..##..."),
        (START >= 1, ".###..."),
        (START + 0 >= 1, ".###..."),
        (-START < 0, ".###..."),
        (X < START + 1, "####..."),
        (START <= EXIT, "##....."),
        (~(START <= 1), "..#####"),
        (START < 2**60, "####..."),
        (-START >= -1, "##....."),
        (START.clip(0, 2) >= 2, "..#####"),
        (0 * START + 1 > 0, "#######"),
        ((X - 5) * START >= 0, "#....#."),
        (abs(START - EXIT) <= 1, ".##...."),
        (abs(START - EXIT) > 1, "#..#..."),
        (Chance(START), ".###..."),
        (Chance(1 - START), "#......"),
        (Chance(1 + 0 * START), "#######"),
        (Distance(X < 0) >= 0, "......."),
    ],
    ids=repr,
)
def test_no_comparison_holds_where_a_field_is_infinite(mask, expected):
    assert painted(HALL, mask) == expected


def test_a_name_that_no_stage_gave_is_refused():
    with pytest.raises(ValueError, match=r"^Paint, seed 7: Distance\('strat'\) finds no .*: did you mean 'start'\?$"):
        painted(HALL, Distance("strat") > 1)
    with pytest.raises(ValueError, match=r"put a stage such as Pick\('start'\) before it$"):
        painted(Sketch("..."), START > 1)


def test_a_name_that_got_no_cells_is_infinitely_far():
    assert painted(HALL.then(Scatter("rat", spacing=2, where=X < 0)), ~(Distance("rat") >= 0)) == "#######"


def test_it_needs_a_whole_map():
    with pytest.raises(ValueError, match="needs a map with a size"):
        EndlessCave().then(Paint("a", Distance(Wall) > 1))
    with pytest.raises(ValueError, match="has no windows"):
        Cave(99, 99).then(Paint("a", Distance(Wall) > 1)).window(0, 0, 9, 9, seed=7)
    with pytest.raises(ValueError, match="reads a map, and there is none yet"):
        Terrain(9, 9, walls=Distance(X < 1) > 1)


@pytest.mark.parametrize("mask", [START > 12, Distance(Wall & (X < 3)) > 1], ids=repr)
def test_its_text_makes_it_again(mask):
    assert Paint("a", repr(mask)).where == mask


def test_a_field_is_no_source():
    with pytest.raises(TypeError, match=r"^source=X: should be a mask"):
        Distance(X)


@pytest.mark.parametrize("threads", [1, 3])
def test_it_adds_up_a_field_of_costs(threads):
    muddy = "Distance('start', cost=1 + 4 * Marked('mud'))"
    stages = Paint("mud", Clouds(9) < 0.4), Pick("start"), Paint("a", f"{muddy} < 40")
    rough = Paint("b", Distance("start", cost=0.5 + X / 16) <= 40)
    assert repr(stages[-1].where) == f"{muddy} < 40"
    for level in Cave(70, 40).then(*stages, rough).batch(range(5), threads=threads):
        start = level.places["start"]
        assert np.array_equal(level.layers["a"], by_scipy(level.walls, 1 + 4 * level.layers["mud"], start) < 40)
        assert np.array_equal(level.layers["b"], by_scipy(level.walls, 0.5 + np.indices((40, 70))[1] / 16, start) <= 40)


def test_an_infinite_cost_closes_a_cell():
    way = Distance("start", cost=1 + inf * Marked("deep"))
    assert Paint("a", "Distance('start', cost=1 + inf * Marked('deep')) > 9").where == (way > 9)
    assert repr(way) == "Distance('start', cost=1 + inf * Marked('deep'))"
    for level in Cave(70, 40).then(Pick("start"), Paint("deep", Chance(0.2)), Paint("a", way > 9)).batch(range(5)):
        expected = steps(level.floor & ~level.layers["deep"], cells_of(level, "start"))
        assert np.array_equal(level.layers["a"], np.isfinite(expected) & (expected > 9))


def test_infinity_is_nothing_to_compare_with():
    with pytest.raises(ValueError, match="operand=inf"):
        _ = inf > START


def test_only_the_floor_needs_costs_above_zero():
    assert painted(Sketch("#...."), Distance(Wall, cost=X) < 4) == "###.."
    with pytest.raises(ValueError, match=r"seed 7: cost is 0 at \(0, 0\): should be above 0"):
        painted(HALL, Distance("exit", cost=X) < 4)
    with pytest.raises(ValueError, match="cost=0: should be above 0"):
        Distance("start", cost=0)
