import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Batch, Cave, EndlessCave, Map, Ragged, RoomDungeon, Sketch, generate_to, load, save
from fastgen.pipeline import Patch, Stage
from fastgen.recipes import Generator
from fastgen.stages import Connect, Cull, Local, Smooth
from tests.pipeline.test_every_step import Rubble, opened
from tests.support import cli, mistake, noise, regions

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.mark.parametrize(("side", "least"), [(32, 50), (12, 0), (1500, 30)])
def test_a_cave_is_its_spelled_out_pipeline(side, least):
    spelled = Cave(side, side, fill=0.55, steps=0).then(Smooth(5), Cull(min_floor=least), Connect(blocks=True))
    assert spelled.batch(range(4)) == Cave(side, side, fill=0.55, min_floor=least, connect=True).batch(range(4))


def test_then_flattens():
    cave = Cave(9, 9)
    assert cave.then(Smooth(1)).then(Connect()) == cave.then(Smooth(1), Connect()) != cave.then(Connect(), Smooth(1))
    assert cave.then() is cave


def test_each_recipe_of_a_users_class_has_its_own_state():
    class Tiled(Generator):
        def __init__(self, width, height, tile):
            vars(self)["tile"] = np.array([tile], bool)
            super().__init__(width, height)

        def make(self, wanted, context):
            return context.patch(np.tile(self.tile, (wanted.height, wanted.width // 2)))

    assert [str(Tiled(4, 1, tile).generate()) for tile in ([1, 0], [0, 1])] == ["#.#.", ".#.#"]


def test_large_pipelines_agree_across_their_pieces():
    recipe = Cave(3300, 3100, fill=0.5).then(Connect(), Local(opened, reach=2), Cull(min_floor=99), Connect(passage=2))
    whole = recipe.generate(7, threads=1)
    assert (recipe.generate(7, threads=4), regions(whole)) == (whole, 1)
    assert np.array_equal(recipe.window(1500, 1400, 700, 300, seed=7).walls, whole.walls[1400:1700, 1500:2200])


def test_a_stages_random_numbers_follow_its_kind_and_turn_and_not_its_place():
    empty = Sketch(np.zeros((300, 300), bool))
    once = empty.then(Rubble()).generate(7)
    assert empty.then(Cull(), Rubble()).generate(7) == once != empty.then(Rubble()).generate(8)
    assert once.walls.mean() == pytest.approx(0.1, abs=0.005)
    assert empty.then(Rubble(), Rubble()).generate(7).walls.mean() == pytest.approx(0.19, abs=0.005)


def test_connect_reaches_a_walled_in_corner():
    assert regions(Sketch(".###./#####/##.##/#####/.###.").then(Connect()).generate()) == 1


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda walls: walls[1:], ValueError, r"returned shape \(10, 11\): should return .* \(11, 11\)"),
        (lambda walls: walls * 1.0, TypeError, "returned an array of float64: should return bools"),
        (lambda walls: None, TypeError, r"Local\(<lambda>, reach=1\) returned None"),
    ],
)
def test_a_local_that_returns_the_wrong_thing(function, error, message):
    with pytest.raises(error, match=message):
        Cave(9, 9).then(Local(function, reach=1)).generate()


class Shrinking(Stage):
    def apply(self, patch, wanted, context):
        return Patch(patch.bits[:, 1:], patch.area._replace(height=wanted.height - 1))


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: Cave(9, 9).then(Smooth), "should be a stage, such as"),
        (lambda: Cave(9, 9).then(opened), r"Local\(function"),
        (lambda: Local(opened), "Local needs a value for reach"),
        (lambda: Local(3, reach=1), "function=3: should be callable"),
        (lambda: Smooth(step=2), "did you mean 'steps'"),
        (lambda: Cull(5), "give 5 its keyword"),
        (lambda: Rubble("a"), "share='a': should be a valid number"),
        (lambda: Cave(2, 9).then(Connect()), "2x9 is too small to connect"),
        (lambda: EndlessCave().then(Smooth(update="sequential")), r"Smooth\(update='sequential'\) has no windows"),
        (lambda: EndlessCave().then(Connect()).generate(), "EndlessCave has no size"),
        (lambda: RoomDungeon(30, 30).then(Smooth()).generate(backend="scipy"), "cannot make RoomDungeon"),
        (lambda: Cave(9, 9).then(Shrinking()).generate(), "does not cover"),
        (lambda: Sketch("##\n#"), "not of 1 and 2 cells"),
        (lambda: Sketch("# #"), "should hold only # and ., not ' '"),
        (lambda: Sketch(""), "rows of one length"),
    ],
)
def test_mistakes(job, message):
    with pytest.raises((ValueError, TypeError), match=message):
        job()


def test_a_sketch_reads_text_as_people_type_it_and_copies_an_array():
    assert Sketch("\ufeff\r\n    ##.\r\n\r\n    .#. \r\n") == Sketch("##./.#.") == Sketch([[1, 1, 0], [0, 1, 0]])
    recipe = Sketch(grid := np.zeros((2, 2), bool))
    grid[:] = True
    assert not recipe.generate().walls.any()


def test_a_large_sketch_is_saved_without_its_recipe():
    save("a.npz", level := Sketch(noise(1000, 1000)).then(Smooth()).generate(7))
    assert (load("a.npz"), load("a.npz").recipe, len(repr(level)) < 99) == (level, None, True)


def test_a_sketchs_rooms_pass_through_stages_windows_and_bands(monkeypatch):
    level = RoomDungeon(300, 400).generate(7)
    recipe = Sketch(level).then(Smooth(1))
    assert recipe.batch(range(3)).rooms == Ragged.joined([RoomDungeon(300, 400).batch([7]).rooms] * 3)
    x, y, width, height = level.rooms[50]
    assert recipe.window(x + 1, y + 2, 2, 2, seed=0).rooms.tolist() == [[-1, -2, width, height]]
    monkeypatch.setattr("fastgen.jobs.to_disk.PART_CELLS", 5000)
    generate_to("a.npz", recipe)
    assert sorted(load("a.npz").rooms.tolist()) == sorted(level.rooms.tolist())


def test_a_store_of_a_users_function_is_finished_only_by_that_function(monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    calls, most = [], 4

    def flaky(walls):
        calls.append(1)
        if len(calls) > most:
            raise KeyboardInterrupt
        return opened(walls)

    recipe = Cave(384, 384).then(Local(flaky, reach=2))
    with pytest.raises(KeyboardInterrupt):
        generate_to("a.zarr", recipe, seed=7, threads=1, job="flaky")
    with pytest.raises(ValueError, match="another job"):
        generate_to("a.zarr", Cave(384, 384).then(Local(ndimage.binary_closing, reach=2)), seed=7)
    calls, most = [], 99
    with ThreadPoolExecutor(2) as pool:
        generate_to("a.zarr", recipe, seed=7, executor=pool, job="flaky")
    assert len(calls) == 1 + 6  # One call tells the job from others, and three of the nine chunks are kept.
    assert load("a.zarr") == recipe.generate(7)


def test_a_record_that_names_code_loads_without_its_recipe():
    save("a.npy", level := Cave(9, 9).then(Connect()).generate(7))
    record = json.loads(Path("a.npy.json").read_text())
    record["recipe"]["stages"] = [{"stage": "Local", "function": "numpy.invert", "reach": 0}]
    Path("a.npy.json").write_text(json.dumps(record))
    assert (load("a.npy"), load("a.npy").recipe) == (level, None)


def test_then_on_the_command_line():
    wanted = Cave(40, 20).then(Smooth(2, rule="B3/S23"), Cull(min_floor=5), Connect())
    then = ["--then", "Smooth: 2, rule=b3/s23", "--then", "cull:min-floor=5", "--then", "connect"]
    cli("cave", "40x20", "--seed", 7, *then, "-o", "a.npz")
    assert load("a.npz").recipe == wanted
    assert "Cave, then Smooth, then Cull, then Connect" in cli("info", "a.npz").stdout
    save("plain.npz", Cave(40, 20).batch(range(5, 9)))
    cli("convert", "plain.npz", "b.npz", *then)
    assert load("b.npz") == wanted.batch(range(5, 9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smoth", "did you mean 'Smooth'"),
        ("local:reach=1", "stage='local': use one of"),
        ("smooth:step=2", "did you mean 'steps'"),
        ("smooth:steps=x", "steps='x': should be a valid integer"),
        ("smooth:1,steps=2", "gives steps twice"),
        ("", "use one of"),
    ],
)
def test_a_wrong_then(text, message):
    assert message in mistake("cave", "9x9", "--then", text)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ('[[stages]]\nstage = "smooth"\nsteps = 1\n[[stages]]\nstage = "Smooth"\nsteps = -1', "line 10: steps=-1"),
        ('[[stages]]\nstage = "Cull"\n[[stages]]\nstage = "Conect"', "line 8: stage='Conect': did you mean 'Connect'"),
        ("[[stages]]\nsteps = 1", "stage=None: use one of"),
        ('stages = "connect"', "line 5: stages='connect': should be a list of tables"),
    ],
)
def test_a_wrong_stage_in_a_recipe_file(stages, message):
    Path("a.toml").write_text(f'recipe = "Cave"\nwidth = 9\nheight = 9\nsteps = 2\n{stages}')
    assert message in mistake("run", "a.toml")


def test_a_batch_lists_its_rooms():
    batch = RoomDungeon(40, 30).batch(range(5))
    assert [each.tolist() for each in batch.rooms[::-2]] == [batch[index].rooms.tolist() for index in (4, 2, 0)]
    assert [each.shape for each in Batch([Map([[1]])]).rooms] == [(0, 4)]


def test_a_sketch_with_marks_is_not_its_cells_alone():
    level = RoomDungeon(40, 30).generate(1)
    assert Sketch(level.walls) != Sketch(level) == Sketch(RoomDungeon(40, 30).generate(1))
    save("a.npz", Sketch(level).generate(2))
    assert (load("a.npz").recipe, load("a.npz").rooms.tolist(), len({Sketch(level)})) == (None, level.rooms.tolist(), 1)
    assert "No such option" in mistake("convert", "a.npz", "b.png", "--zoom", 2)
