"""Layers are kept, drawn or warned of, wherever in a map they lie."""

import json
import os
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorstore
import zarr
from PIL import Image

from fastgen import Batch, Cave, Map, RoomDungeon, Sketch, generate_to, load, save
from fastgen.fields import Floor
from fastgen.formats.metadata import describe
from fastgen.formats.pictures import FLOOR_BESIDE_LAYERS, WALL_BESIDE_LAYERS, layer_colours
from fastgen.formats.store.chunks import Chunks
from fastgen.formats.store.record import job_name, job_record
from fastgen.pipeline import Stage
from fastgen.recipes.request import Request
from fastgen.stages import Paint, Vaults
from tests.support import cli, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder", "small_parts")


class Flooded(Stage):
    """Only the pieces that hold the pond have water, which lies under the moss."""

    changes_cells = False

    def apply(self, patch, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        pond = (abs(x - 150) < 9) & (abs(y - 150) < 9)
        layers = {"water": pond} if pond.any() else {}
        return context.patch(layers=layers | {"moss": context.random(wanted) < 0.3})


class Pond(Stage):
    """Most chunks have no layer at all."""

    changes_cells = False

    def apply(self, patch, wanted, context):
        y, x = np.mgrid[wanted.slices()]
        pond = (x == 150) & (y == 150)
        return context.patch(layers={"water": pond}) if pond.any() else patch


class Elsewhere(ThreadPoolExecutor):
    """Its workers do not see the job's folder."""

    def submit(self, run, task, backend, threads, witness, attempt):
        return super().submit(run, task, backend, threads, Path("nowhere"), attempt)


CAVE = Cave(301, 280).then(Flooded())
SPARSE = Cave(301, 280).then(Pond())
ROOMS = RoomDungeon(40, 30).then(Flooded())
WATER = Path("a.zarr/fastgen_layers/water")


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("fastgen.formats.store.chunks.CHUNK_SIDE", 128)
    monkeypatch.setattr("fastgen.formats.store.finished.PART_CELLS", 50_000)
    monkeypatch.setattr("fastgen.jobs.to_disk._WIDEST_BAND_CELLS", 20_000)
    for limit in ("CELLS_AT_ONCE", "CELLS_IN_CACHE"):
        monkeypatch.setattr(f"fastgen.formats.outgoing.{limit}", 5000)
    for module in ("recipes.request", "jobs.to_disk"):
        monkeypatch.setattr(f"fastgen.{module}.PART_CELLS", 20_000)


def cells(maps):
    return maps.shape, maps.bits.tobytes(), [(name, layer.tobytes()) for name, layer in maps.layers.items()]


def drawn_by_hand(**layers):
    return Map(noise(70, 9), layers={name: np.roll(noise(70, 9), shift) for name, shift in layers.items()})


def written_chunks(monkeypatch, stop_after=None):
    """The layer and the corner of each chunk, as it is written."""
    written = []

    def write(self, start, chunk, write=Chunks._write_chunk):
        if len(written) == stop_after:
            raise KeyboardInterrupt
        written.append((self.layer, start))
        write(self, start, chunk)

    monkeypatch.setattr(Chunks, "_write_chunk", write)
    return written


def interrupt(recipe, monkeypatch, stop_after):
    with monkeypatch.context() as stopping:
        written = written_chunks(stopping, stop_after)
        with pytest.raises(KeyboardInterrupt):
            generate_to("a.zarr", recipe, seed=7, threads=1, job="same")
    return written


@pytest.mark.parametrize("name", ["a.npz", "a.zarr"])
@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor, Elsewhere])
@pytest.mark.parametrize("recipe", [CAVE, SPARSE], ids=["everywhere", "in one chunk"])
def test_layers_stream_into_a_file(name, executor, recipe):
    generate_to(name, recipe, seed=7, threads=2, executor=executor and executor(2))
    level = recipe.generate(7)
    assert cells(load(name)) == cells(level)
    assert np.array_equal(load(name, window=(101, 99, 70, 60)).layers["water"], level.layers["water"][99:159, 101:171])


@pytest.mark.parametrize("name", ["a.npz", "a.zarr"])
@pytest.mark.parametrize(("recipe", "count"), [(SPARSE, 2), (ROOMS, 30), (ROOMS, 0)], ids=["large", "small", "none"])
def test_a_batch_keeps_its_layers(name, recipe, count):
    generate_to(name, recipe, seeds=range(count))
    assert (load(name).shape, *map(cells, load(name))) == (
        (count, recipe.height, recipe.width),
        *map(cells, recipe.batch(range(count))),
    )


@pytest.mark.parametrize("name", ["a.npz", "a.zarr"])
def test_any_names_come_back_in_their_order(name):
    names = ["water", "Water", "WATER", "con", "c", "bits", "é", "É", "𠀀" * 64]
    level = drawn_by_hand(**{layer: shift for shift, layer in enumerate(names)})
    save(name, level)
    assert cells(load(name)) == cells(level)
    if name == "a.zarr":
        folders = [folder.name for folder in WATER.parent.iterdir() if folder.is_dir()]
        assert len({folder.upper() for folder in folders if folder.isascii()} - {"CON"}) == len(names)


def test_numpy_reads_a_layer_and_an_edit_of_it_is_noticed():
    generate_to("a.npz", CAVE, seed=7)
    with np.load("a.npz") as saved:
        arrays = dict(saved)
    moss = np.unpackbits(arrays["layer_moss"].view(np.uint8), axis=-1, count=301, bitorder="little")
    assert np.array_equal(moss, CAVE.generate(7).layers["moss"])
    np.savez("a.npz", **arrays | {"layer_moss": arrays["bits"]})
    with pytest.warns(UserWarning, match="was edited"):
        assert load("a.npz").seed is None
    del arrays["layer_moss"]
    np.savez("a.npz", **arrays)
    with pytest.raises(ValueError, match="has no array 'layer_moss'"):
        load("a.npz")


@pytest.mark.parametrize("packed", [True, False])
def test_other_programs_open_each_layer(packed):
    generate_to("a.zarr", CAVE, seed=7, packed=packed)
    level = CAVE.generate(7)
    assert cells(load("a.zarr")) == cells(level)
    assert sorted(os.listdir(WATER.parent)) == ["moss", "water", "zarr.json"]
    for name, layer in level.layers.items():
        expected = np.packbits(layer, axis=1, bitorder="little") if packed else layer
        folder = WATER.with_name(name).absolute()
        assert np.array_equal(zarr.open_array(folder)[:], expected)
        spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(folder)}}
        assert np.array_equal(tensorstore.open(spec).result().read().result(), expected)


@pytest.mark.parametrize("stop_after", [4, 5, 6, 12])
def test_a_job_resumes_wherever_it_stopped(stop_after, monkeypatch):
    before = interrupt(SPARSE, monkeypatch, stop_after)
    after = written_chunks(monkeypatch)
    generate_to("a.zarr", SPARSE, threads=1, job="same")
    assert cells(load("a.zarr")) == cells(SPARSE.generate(7))
    assert (None, (0, 0)) in set(before) - set(after)


@pytest.mark.parametrize("files", [".names/*", "water/c/*/*"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"")], ids=["lost", "emptied"])
def test_a_power_cut_costs_a_draft_no_layer(files, harm, monkeypatch):
    interrupt(SPARSE, monkeypatch, 8)
    (file,) = Path().glob(f"a.zarr.draft/*/fastgen_layers/{files}")
    harm(file)
    generate_to("a.zarr", SPARSE, job="same")
    assert cells(load("a.zarr")) == cells(SPARSE.generate(7))


@pytest.mark.parametrize("part", ["c/1/1", "c/0/2", "zarr.json", "."])
def test_a_damaged_layer_is_an_error_until_the_job_is_run_again(part, monkeypatch):
    generate_to("a.zarr", CAVE, seed=7, job="same")
    shutil.rmtree(WATER) if part == "." else (WATER / part).write_bytes(b"damaged")
    with pytest.raises(ValueError, match="run its job again"):
        load("a.zarr")
    written = written_chunks(monkeypatch)
    generate_to("a.zarr", CAVE, job="same")
    assert cells(load("a.zarr")) == cells(CAVE.generate(7))
    assert len({start for _, start in written}) == {"zarr.json": 0, ".": 9}.get(part, 1)


def test_a_draft_without_layers_has_the_name_that_version_0_2_gave_it():
    request = Request.checked(Cave(9000, 9000), 7, None, None)
    assert job_name(job_record(describe(request.provenance), request.shape, True)) == "6824df336ed1efbb"


def test_an_edited_layer_is_noticed_and_kept():
    level = drawn_by_hand(moss=1, water=2)
    save("a.zarr", level)
    zarr.open_array(WATER)[:] = 0
    with pytest.raises(ValueError, match="may have been edited"):
        save("a.zarr", level)
    assert not load("a.zarr").layers["water"].any()


@pytest.mark.parametrize("layers", [{}, {"water": 1}, {"water": 1, "lava": 2}, {"moss": 2, "water": 1}])
def test_a_map_with_other_layers_is_another_job(layers):
    for _ in range(2):
        save("a.zarr", drawn_by_hand(water=1, moss=2))
    other = drawn_by_hand(**layers)
    with pytest.raises(ValueError, match="holds another job"):
        save("a.zarr", other)
    save("a.zarr", other, overwrite=True)
    assert cells(load("a.zarr")) == cells(other)
    assert sorted(folder.name for folder in WATER.parent.glob("*") if folder.is_dir()) == sorted(layers)


@pytest.mark.parametrize("name", ["a.npz", "a.zarr"])
def test_the_commands_keep_layers_and_list_them(name, monkeypatch):
    monkeypatch.setattr("fastgen.cli.info._MOST_MEASURED", 25_000)
    generate_to(name, CAVE, seed=7)
    level = CAVE.generate(7)
    for target in (name, "b.npz", "b.zarr"):
        result = cli("convert", name, target, "--overwrite")
        assert (result.exit_code, cells(load(target))) == (0, cells(level))
    shares = {layer: mask.mean() for layer, mask in level.layers.items()}
    assert json.loads(cli("info", name, "--json").stdout)["layers"] == pytest.approx(shares)
    assert "water, on 0.343% of the cells" in cli("info", name).stdout


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor, Elsewhere])
@pytest.mark.parametrize(
    ("name", "recipe", "names"),
    [("a.npy", CAVE, "water, moss"), ("{seed}.txt", SPARSE, "water"), ("{seed}.png", ROOMS, "moss")],
    ids=["one file", "large files", "small files"],
)
def test_a_job_warns_once_of_layers_that_it_leaves_out(name, recipe, names, executor):
    with pytest.warns(UserWarning, match=f'left out: {names};.*colour="layers"') as caught:
        generate_to(name, recipe, seeds=range(3), executor=executor and executor(2))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("target", ["a.npy", "{seed}.txt"])
def test_the_command_warns_in_its_own_words(target):
    save("a.npz", ROOMS.batch(range(3)))
    said = cli("convert", "a.npz", target).stderr
    assert (said.count("left out: moss"), said.count("--colour layers")) == (1, 1)


def expected_pixels(level):
    pixels = np.where(level.walls[..., None], WALL_BESIDE_LAYERS, FLOOR_BESIDE_LAYERS)
    for name, colour in layer_colours(level.layers).items():
        pixels[level.layers[name]] = colour
    return pixels


def picture(maps, **options):
    with warnings.catch_warnings(action="error"):
        save("a.png", maps, colour="layers", **options)
    return np.array(Image.open("a.png").convert("RGB"))


def test_a_picture_has_the_later_layer_on_top():
    level = drawn_by_hand(gold=1, mine=2, water=3)
    assert np.array_equal(picture(level, scale=2)[::2, ::2], expected_pixels(level))
    assert np.array_equal(picture(Batch([level, Map(level)]))[2:11, 2:72], expected_pixels(level))


def test_marks_leave_the_layers_in_the_walls_and_show_every_start_and_exit():
    places = {"start": [(1, 0), (2, 0)], "exit": [(3, 0), (4, 0)]}
    level = Map([[1, 0, 0, 0, 0]], places=places, layers={"gold": [[1, 1, 1, 1, 1]]})
    green = [0, 166, 81]
    red = [229, 32, 46]
    assert picture(level, marks=True)[0].tolist() == [[*layer_colours(["gold"])["gold"]], green, green, red, red]


@pytest.mark.parametrize("shrink", [3, 100])
def test_an_overview_has_the_mean_colour_of_each_square(shrink):
    level = CAVE.generate(7)
    pixels = expected_pixels(level)
    expected = [
        [pixels[y : y + shrink, x : x + shrink].mean(axis=(0, 1)) for x in range(0, 301, shrink)]
        for y in range(0, 280, shrink)
    ]
    assert np.allclose(picture(level, shrink=shrink), expected, rtol=0, atol=0.501)
    generate_to("made.png", CAVE, seed=7, colour="layers", shrink=shrink)
    generate_to("a.zarr", CAVE, seed=7)
    cli("convert", "a.zarr", "converted.png", "--colour", "layers", "--shrink", shrink)
    for name in ("made.png", "converted.png"):
        assert np.array_equal(Image.open(name), Image.open("a.png"))


def test_known_names_get_their_colours_and_all_colours_differ():
    colours = layer_colours(["Water", "water", "LAVA", "trees", *map(str, range(180))])
    assert [np.argmax(colours[name]) for name in ("LAVA", "trees", "Water")] == [0, 1, 2]
    assert len({*colours.values(), WALL_BESIDE_LAYERS, FLOOR_BESIDE_LAYERS}) == 186


@pytest.mark.parametrize("shrink", [1, 2])
def test_a_vaults_walls_show_through_its_layer(shrink):
    walls = np.array([[True, True, False, False]] * 2)
    save("a.png", Map(walls, layers={"vault": np.ones((2, 4), bool)}), colour="layers", shrink=shrink)
    pixels = np.asarray(Image.open("a.png").convert("RGB"))[0, [0, -1]].tolist()
    assert pixels == [list(WALL_BESIDE_LAYERS), list(layer_colours(["vault"])["vault"])]


@pytest.mark.parametrize("name", ["vault", "ruin"])
@pytest.mark.parametrize("shrink", [1, 2])
def test_no_layer_covers_a_vaults_walls(name, shrink):
    vault = Vaults("######/######/######/###..#", name=name)
    level = Sketch(np.zeros((12, 12), bool)).then(Paint("grass", Floor), vault).generate(seed=1)
    save("a.png", level, colour="layers", shrink=shrink)
    is_wall = level.walls.reshape(-1, shrink, 12 // shrink, shrink).all(axis=(1, 3))
    assert np.unique(np.asarray(Image.open("a.png").convert("RGB"))[is_wall], axis=0).tolist() == [
        [*WALL_BESIDE_LAYERS]
    ]
