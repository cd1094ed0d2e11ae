"""What a user's own stage or generator can do with public names."""

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, EndlessCave, Point, RoomDungeon, Sketch
from fastgen.fields import Clouds, Distance, Field, Mask, Wall, X
from fastgen.pipeline import Stage
from fastgen.recipes import EndlessGenerator, Generator
from fastgen.stages import Connect, Smooth, Zoom
from tests.support import held

FIELD = Sketch(np.zeros((200, 200), bool))


class Puddles(Stage):
    changes_cells = False

    def apply(self, patch, wanted, context):
        wet = context.random(wanted) < 0.5
        frogs = context.random(wanted, salt=1) < 0.5
        return context.patch(places={"frog": frogs & ~patch.layer("water", wanted)}, layers={"water": wet})


class Halls(EndlessGenerator):
    def make(self, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        corners = [
            (x, y)
            for x in range(wanted.x // 8 * 8, wanted.right, 8)
            for y in range(wanted.y // 8 * 8, wanted.bottom, 8)
        ]
        is_floor = (x % 8 < 5) & (y % 8 < 5) | (y % 8 == 2)
        return context.patch(~is_floor, rooms=[(x, y, 5, 5) for x, y in corners])


def test_each_salt_draws_unrelated_numbers():
    level = FIELD.then(Puddles()).generate(7)
    x, y = level.places["frog"].T
    assert len(x) / 200**2 == pytest.approx(0.5, abs=0.02)
    assert level.layers["water"][y, x].mean() == pytest.approx(0.5, abs=0.02)


def test_a_second_stage_sees_a_layer_and_adds_to_it():
    once, twice = FIELD.then(Puddles()).generate(7), FIELD.then(Puddles(), Puddles()).generate(7)
    assert (twice.layers["water"] >= once.layers["water"]).all()
    assert twice.layers["water"].mean() == pytest.approx(0.75, abs=0.02)
    assert len(twice.places["frog"]) / 200**2 == pytest.approx(0.625, abs=0.02)


def test_a_stage_that_changes_no_cell_leaves_a_dungeon_its_own_links():
    dungeon = RoomDungeon(200, 150, loops=1)
    assert np.array_equal(dungeon.then(Puddles()).generate(7).links, dungeon.generate(7).links)


def test_an_endless_generator_has_rooms_doors_and_stages():
    level = Halls().window(2**40, -(2**40), 13, 5, seed=7)
    assert (level.rooms.tolist(), level.links.tolist()) == ([[0, 0, 5, 5], [8, 0, 5, 5]], [[0, 1]])
    assert level.doors.tolist() == [[5, 2, 1, 1], [7, 2, 1, 1]]
    zoomed = Halls().then(Puddles(), Zoom())
    assert held(zoomed.world(7).window(1000, -30, 50, 60)) == held(zoomed.window(1000, -30, 50, 60, seed=7))


def test_a_stage_may_clip_its_needs_to_the_world_or_ask_for_all_of_it():
    class Clipped(Stage):
        def needs(self, wanted, world):
            return wanted.grown(1).within(world)

        def apply(self, patch, wanted, context):
            sizes.append(wanted.width * wanted.height)
            patch.walls(wanted.grown(1))
            return patch

    sizes, cave = [], Cave(5000, 3000)
    whole = cave.generate(7)
    assert cave.then(Clipped()).generate(7, threads=1) == whole
    assert max(sizes) <= 2**22
    assert np.array_equal(cave.then(Mirror()).generate(7).walls, whole.walls[:, ::-1])
    with pytest.raises(ValueError, match="has no windows"):
        EndlessCave().then(Mirror())


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"layers": {"lava": np.zeros((2, 2), bool)}}, r"Wrong gave bool of shape \(2, 2\) for the layer 'lava'"),
        ({"layers": {"a/b": np.zeros((9, 9), bool)}}, "name='a/b'"),
        ({"rooms": [[], []]}, "has 2 lists: should have one for each of 1 seeds"),
        ({"places": {"key": [(1, 2, 3)]}}, r"places\['key'\].*a list of \(x, y\)"),
    ],
)
def test_a_wrong_result_is_named(result, message):
    class Wrong(Stage):
        def apply(self, patch, wanted, context):
            return context.patch(**result)

    with pytest.raises((ValueError, TypeError), match=message):
        Cave(9, 9).then(Wrong()).generate(7)


class Mirror(Stage):
    needs_whole = True

    def apply(self, patch, wanted, context):
        return context.patch(patch.walls(wanted)[..., ::-1])


class FlipInPlace(Stage):
    def needs(self, wanted, world):
        return wanted.grown(5000)

    def apply(self, patch, wanted, context):
        patch = patch.editable()
        np.invert(patch.bits, out=patch.bits)
        return patch


def test_pieces_that_each_see_the_whole_map_do_not_see_each_others_changes():
    recipe = Sketch(np.zeros((2048, 2048), bool)).then(Mirror(), FlipInPlace())
    assert recipe.generate(7, threads=2).walls.all()


@pytest.mark.parametrize("name", ["halo", "enlargement", "needs_whole", "changes_cells", "check", "demands"])
def test_a_field_under_a_name_of_the_protocol_is_refused(name):
    with pytest.raises(TypeError, match=f"Glow has a field called {name}, .* rename"):
        type("Glow", (Stage,), {"__annotations__": {name: int}, name: 3})


def test_a_generators_field_is_refused_by_the_same_rule():
    with pytest.raises(TypeError, match="has a field called has_windows"):

        class Wrong(Generator):
            has_windows: bool = True


def test_any_other_field_is_just_a_field():
    class Doors(Stage):
        locks: int = 3
        version: int = 4
        cost: int = 5

    recipe = EndlessCave().then(Doors(), Connect())
    assert recipe.window(0, 0, 99, 99, seed=7) == EndlessCave(connect=True).window(0, 0, 99, 99, seed=7)
    assert recipe.versions == EndlessCave().versions


@pytest.mark.parametrize(("name", "value"), [("halo", 0.5), ("halo", -1), ("enlargement", 0)])
def test_a_halo_or_an_enlargement_must_be_a_whole_number(name, value):
    with pytest.raises(TypeError, match=f"Glow.{name} is {value}"):
        FIELD.then(type("Glow", (Stage,), {name: value})())


def test_a_stage_that_gives_a_bare_array_is_told_what_to_give():
    class Bare(Stage):
        def apply(self, patch, wanted, context):
            assert len(repr(context)) < 9999
            return patch.walls(wanted)

    with pytest.raises(TypeError, match=r"Bare gave .* context\.patch"):
        Cave(9, 9).then(*[Smooth()] * 20, Bare()).generate(7)


@pytest.mark.parametrize("recipe", [Cave(9, 9), Cave(3000, 2000), RoomDungeon(40, 30)], ids=repr)
@pytest.mark.parametrize(
    "read",
    [
        lambda patch, area, context: patch.walls(area),
        lambda patch, area, context: patch.editable().layer("water", area),
        lambda patch, area, context: Wall.cells(context, area),
        lambda patch, area, context: X.values(context, area),
    ],
)
def test_reading_beyond_the_halo_raises_on_a_map_of_any_size(recipe, read):
    class Peek(Stage):
        reach: int
        halo = 1

        def apply(self, patch, wanted, context):
            assert read(patch, wanted.grown(self.reach), context).shape[1] == wanted.height + 2
            return patch

    assert recipe.then(Peek(1)).generate(7) == recipe.generate(7)
    with pytest.raises(ValueError, match="Peek reads beyond its halo: make the halo larger by 2"):
        recipe.then(Peek(3)).generate(7)


class Drip(Stage):
    """Water lies below each cell of `where`, if `depth` is high enough there."""

    where: Mask
    depth: Field

    halo = 1

    def apply(self, patch, wanted, context):
        below = self.where.cells(context, wanted._replace(y=wanted.y - 1))
        return context.patch(layers={"water": below & (self.depth.values(context, wanted) > 0.5)})


def test_a_stage_with_a_mask_and_a_field_is_right_in_windows():
    recipe = Cave(300, 200).then(Drip("Near(Wall, 70) & ~Near(Wall, 2)", Clouds(20)))
    level = recipe.generate(7)
    near, nearest = (ndimage.maximum_filter(level.walls, 2 * reach + 1, mode="constant") for reach in (70, 2))
    below = np.pad(near & ~nearest, [(1, 0), (0, 0)])[:-1]
    assert np.array_equal(level.layers["water"], below & (Clouds(20).sample(0, 0, 300, 200, seed=7) > 0.5))
    part = recipe.window(130, 90, 40, 30, seed=7)
    assert np.array_equal(part.layers["water"], level.layers["water"][90:120, 130:170])


def test_the_plan_heeds_masks_in_a_list_and_refuses_one_that_it_cannot_see():
    class Listed(Stage):
        masks: list[Mask]

    class Hidden(Stage):
        def apply(self, patch, wanted, context):
            return context.patch((Distance(X < 1) > 3).cells(context, wanted))

    with pytest.raises(ValueError, match="needs a map with a size"):
        EndlessCave().then(Listed([Wall, Distance(X < 1) > 3]))
    with pytest.raises(ValueError, match=r"Hidden reads Distance.*needs_whole"):
        FIELD.then(Hidden()).generate(7)


@pytest.mark.parametrize("factor", [1, 2])
def test_a_stage_takes_cells_out_of_a_layer(factor):
    class Drain(Stage):
        where: Mask
        enlargement = factor

        def apply(self, patch, wanted, context):
            dry = self.where.cells(context, wanted.shrunk(factor)).repeat(factor, 1).repeat(factor, 2)
            return context.patch(np.zeros_like(dry), erased={"water": dry, "lava": dry})

    before = FIELD.then(Puddles()).generate(7).layers["water"].repeat(factor, 0).repeat(factor, 1)
    after = FIELD.then(Puddles(), Drain(X < 50)).generate(7).layers
    assert list(after) == ["water"]
    assert not after["water"][:, : 50 * factor].any()
    assert np.array_equal(after["water"][:, 50 * factor :], before[:, 50 * factor :])


def test_each_map_of_a_batch_gets_its_own_rooms_and_places():
    class Cells(Generator):
        def make(self, wanted, context):
            rooms = [[(2 * room, seed, 1, 1) for room in range(seed)] for seed in context.seeds]
            keys = [[Point(seed, 0)] for seed in context.seeds]
            return context.patch(np.zeros((9, 9), bool), rooms=rooms, places={"key": keys, "door": [(8, 8)]})

    for seed, level in enumerate(Cells(9, 9).batch(range(4))):
        assert level.rooms.tolist() == [[2 * room, seed, 1, 1] for room in range(seed)]
        assert (level.places["key"].tolist(), level.places["door"].tolist()) == ([[seed, 0]], [[8, 8]])
        assert held(level) == held(Cells(9, 9).generate(seed))


def test_a_subclass_of_smooth_has_its_apply_run_straight_after_the_noise():
    class Inverse(Smooth):
        def apply(self, patch, wanted, context):
            return context.patch(~super().apply(patch, wanted, context).walls(wanted))

    assert np.array_equal(Cave(90, 60, steps=0).then(Inverse(5)).generate(7).walls, Cave(90, 60).generate(7).floor)


@pytest.mark.parametrize("base", [Zoom, Connect])
def test_an_apply_that_could_never_run_is_refused(base):
    class Extended(base):
        def apply(self, patch, wanted, context):
            return patch

    with pytest.raises(TypeError, match=r"Extended\.apply would never run"):
        FIELD.then(Extended())


def test_a_stage_that_enlarges_the_map_adds_to_a_layer():
    class Flood(Stage):
        enlargement = 2

        def apply(self, patch, wanted, context):
            y, _ = np.mgrid[wanted.slices()]
            return context.patch(y < 0, layers={"water": y == 0})

    before = FIELD.then(Puddles()).generate(7).layers["water"].repeat(2, 0).repeat(2, 1)
    after = FIELD.then(Puddles(), Flood()).generate(7).layers["water"]
    assert after[0].all()
    assert np.array_equal(after[1:], before[1:])
