"""What every source and every stage must pass. One that is exported joins by itself."""

import pickle
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import fastgen
from fastgen import Cave, EndlessCave, RoomDungeon, Sketch, fields, generate_to, load, save, stages, to_dask
from fastgen.formats import recipe_file
from fastgen.pipeline import Patch, Stage
from fastgen.pipeline.declaration import parameters, positional
from fastgen.recipes import Generator
from fastgen.recipes.as_code import command_line, python_line
from fastgen.recipes.as_data import RECIPES, is_portable
from fastgen.recipes.request import Request
from fastgen.stages import Connect, Cull, Local, Smooth
from tests.support import cli, held, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def opened(walls):
    return ndimage.binary_opening(walls, np.ones((2, 2)))


class Rubble(Stage):
    share: float = 0.1

    def apply(self, patch, wanted, context):
        return context.patch(patch.walls(wanted) | (context.random(wanted) < self.share))


class Spring(Stage):
    """It adds a place and a layer, but only in the one piece that holds its cell."""

    x: int = 150
    y: int = 101

    def apply(self, patch, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        here = (x == self.x) & (y == self.y)
        if not here.any():
            return patch
        return context.patch(patch.walls(wanted) & ~here, places={"spring": here}, layers={"water": here})


class Moss(Stage):
    changes_cells = False

    def apply(self, patch, wanted, context):
        return context.patch(layers={"moss": context.random(wanted) < 0.3})


class Stripes(Generator):
    has_windows = True

    def make(self, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        return context.patch((x + y) % 7 < 2)


def example_of(kind):
    """A required field gives its example in its schema."""
    size = {"width": 203, "height": 150}
    needed = [name for name, schema in parameters(kind).items() if "default" not in schema]
    return kind(**{name: parameters(kind)[name].get("examples", [size.get(name)])[0] for name in needed})


STAGES = [example_of(getattr(stages, name)) for name in stages.__all__ if name not in ("Local", "Roads")]
STAGES += [
    Local(opened, reach=2),
    Rubble(),
    Spring(),
    stages.Stamp("#.#/...", at=(63, 70), name="altar"),
    Cull(min_floor=40, min_wall=9),
    Connect(passage=3, blocks=True),
]
STAGES += [Smooth(2, rule="B3/S23", border="wall"), Smooth(update="sequential")]
STAGES += [Smooth(2, rule=fastgen.Rule(range(8, 16), range(7, 16), np.ones((3, 5))))]
STAGES += [stages.Paint("wall", fields.Near(fields.Room, 2) & fields.Chance(0.3))]

SOURCES = [
    *map(example_of, RECIPES.values()),
    Stripes(203, 150),
    Cave(203, 150, fill=(0.4, 0.6)),
    EndlessCave(fill=(0.4, 0.6), zoom=1),
    Cave(203, 150, fill=0.3 + 0.2 * fields.Radius, zoom=1),
    EndlessCave(fill=0.4 + 0.2 * fields.Clouds(50), connect=True),
    Sketch(noise(203, 150)),
    EndlessCave().then(Moss(), stages.Zoom()),
]
ON_MARKS = [RoomDungeon(203, 150).then(Moss(), Spring(), stage) for stage in STAGES]
ON_MARKS += [RoomDungeon(203, 150).then(Spring(), stages.Paint("wall", fields.Near(fields.Marked("spring"), 2)))]
ON_CAVES = [Cave(203, 150, steps=2, fill=0.5).then(stage) for stage in STAGES]
# Roads need places, which a plain map lacks.
TOWNS = stages.Scatter("town", spacing=20)
ON_CAVES += [Cave(203, 150).then(TOWNS, stages.Roads("town", cost=1 + 6 * fields.Clouds(14)))]
ON_CAVES += [EndlessCave().then(TOWNS, stages.Roads("town", reach=40))]
ON_MARKS += [RoomDungeon(203, 150).then(Moss(), TOWNS, stages.Roads("town", to=fields.Y < 30, reach=64))]
ONCE_EACH = SOURCES + ON_CAVES
CASES = ONCE_EACH + ON_MARKS + [RoomDungeon(203, 150).then(stage) for stage in STAGES]
CASES += [EndlessCave().then(stage) for stage in STAGES if Cave(203, 150).then(stage).plan.has_windows]
SIZED = [recipe for recipe in CASES if recipe.width]
# Files and Dask see only what a recipe makes, and whether it has windows. So these stand for all the others.
KINDS_OF_CONTENT = {
    "walls": Cave(203, 150),
    "a far window": EndlessCave(),
    "walls without windows": Cave(203, 150).then(Connect()),
    "rooms, doors and links": RoomDungeon(203, 150),
    "rooms whose cells have changed": RoomDungeon(203, 150).then(Rubble()),
    "a layer and a place in one piece": Cave(203, 150).then(Moss(), Spring()),
    "an enlarged layer": EndlessCave().then(Moss(), stages.Zoom()),
    "locks": Cave(203, 150).then(stages.Stamp("#.#/...", at=(63, 70), name="altar")),
    "all marks": RoomDungeon(203, 150).then(Moss(), Spring(), stages.Scatter("torch", spacing=5)),
    "a sketch": Sketch(noise(203, 150)),
}
each_kind_of_content = pytest.mark.parametrize("recipe", KINDS_OF_CONTENT.values(), ids=KINDS_OF_CONTENT)
FAR = (-(2**40) - 77, 2**40 - 9, 203, 150)


def each(recipes):
    return pytest.mark.parametrize("recipe", recipes, ids=lambda recipe: repr(recipe)[:70])


def request_for(recipe, seed=7):
    return Request.checked(recipe, seed, None, None if recipe.width else FAR)


def same(ours, theirs):
    return held(ours) == held(theirs)


@each(CASES)
def test_a_window_is_that_part_of_the_whole(recipe):
    if not recipe.plan.has_windows:
        with pytest.raises(ValueError, match=r"^[A-Z]\w+(\(.*\))? has no windows"):
            recipe.window(0, 0, 5, 5, seed=7)
        return
    whole = request_for(recipe).make()
    (left, top), (height, width) = whole.origin, whole.shape
    for x, y, across, down in [(0, 0, 1, 1), (width // 3, height // 2, width // 2, 2), (width - 3, 1, 3, height - 1)]:
        part = recipe.window(left + x, top + y, across, down, seed=7)
        assert np.array_equal(part.walls, whole.walls[y : y + down, x : x + across])
        for name, cells in whole.places.items():
            inside = cells[((cells >= (x, y)) & (cells < (x + across, y + down))).all(axis=1)]
            assert np.array_equal(part.places.get(name, inside[:0]), inside - (x, y))
        for name, cells in whole.layers.items():
            assert (part.layers.get(name, False) == cells[y : y + down, x : x + across]).all()


@each(SIZED)
def test_a_batch_is_its_single_maps(recipe):
    seeds, out = [7, "b", -1], np.empty((3, recipe.height, recipe.width), bool)
    batch = recipe.batch(seeds, out=out)
    assert all(same(made, recipe.generate(seed)) for made, seed in zip(batch, seeds, strict=True))
    assert np.array_equal(out, batch.walls)
    assert len(recipe.batch([])) == 0


@each(CASES)
def test_threads_and_pieces_change_nothing(recipe, monkeypatch):
    alone = request_for(recipe).make(threads=1)
    for module in ("plan", "pieces"):
        monkeypatch.setattr(f"fastgen.pipeline.{module}.THREAD_CELLS", 100)
    monkeypatch.setattr("fastgen.pipeline.plan._Leg.side_for", lambda *_: 40)
    assert same(request_for(recipe).make(threads=7), alone)
    if recipe.width:
        assert same(recipe.batch([1, 2, 7], threads=7)[2], alone)


@each(ONCE_EACH)
def test_pickle_and_repr_make_it_again(recipe):
    names = {name: getattr(package, name) for package in (fastgen, stages, fields) for name in dir(package)} | globals()
    for twin in (pickle.loads(pickle.dumps(recipe)), eval(repr(recipe), names)):
        assert (twin, hash(twin)) == (recipe, hash(recipe))
        assert same(request_for(twin).make(), request_for(recipe).make())
    with pytest.raises(AttributeError):
        recipe.width = 5


@each(ONCE_EACH)
def test_a_file_holds_it(recipe):
    check_file(recipe, "a.npz")


@each_kind_of_content
@pytest.mark.parametrize("name", ["a.npz", "a.png", "a.zarr"])
@pytest.mark.filterwarnings("ignore:.*left out")
def test_each_format_holds_it(recipe, name):
    check_file(recipe, name)


def check_file(recipe, name):
    request = request_for(recipe)
    generate_to(name, recipe, seed=7, window=request.window)
    save(f"saved-{name}", level := request.make())
    for found in (load(name), load(f"saved-{name}")):
        kept = ["walls"] if name == "a.png" else held(level)
        assert [held(found)[kind] for kind in kept] == [held(level)[kind] for kind in kept]
        assert (found.recipe, found.seed) == (recipe if is_portable(recipe) else None, 7)


@each_kind_of_content
def test_dask_gives_the_same(recipe):
    request = request_for(recipe)
    assert np.array_equal(to_dask(recipe, seed=7, window=request.window).compute(), request.make().walls)


@each([recipe for recipe in ONCE_EACH if is_portable(recipe)])
def test_its_command_python_line_and_recipe_file_make_it_again(recipe):
    request = request_for(recipe)
    Path("a.toml").write_text(recipe_file.to_toml(request), "utf-8")
    assert recipe_file.read(Path("a.toml"))[0] == recipe
    assert eval(python_line(request)).recipe == recipe
    for words in (shlex.split(command_line(request))[1:], ["run", "a.toml"]):
        assert cli(*words).stdout == f"{request.make()}\n"


@each([RoomDungeon(203, 150).then(stage) for stage in STAGES if not isinstance(stage, stages.Overlay)])
def test_a_new_kind_of_plane_rides_through_it(recipe):
    """Here its name is neither a layer's nor that of the locks. An `Overlay` is meant to cover every plane."""
    kind, seen = object(), []

    class Adding(Stage):
        def apply(self, patch, wanted, context):
            return Patch(patch.bits, patch.area, planes={kind: context.patch(pattern(wanted, 1)).bits})

    class Reading(Stage):
        changes_cells = False

        def apply(self, patch, wanted, context):
            cells = Patch(patch.planes[kind], patch.area).walls(wanted)
            seen.append((cells == pattern(wanted, context.world.width // 203)).all())
            return patch

    def pattern(area, scale):
        y, x = np.mgrid[area.slices()] // scale
        return (x + 3 * y) % 5 == 0

    source, stage = recipe.parts
    assert source.then(Adding(), stage, Reading()).generate(7) == recipe.generate(7)
    assert seen == [True]


def test_a_recipes_size_or_grid_is_all_that_it_takes_by_position():
    assert {tuple(positional(kind)) for kind in RECIPES.values()} == {("width", "height"), ("grid",), ()}
