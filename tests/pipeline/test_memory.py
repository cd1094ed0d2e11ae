"""A job that cannot fit in memory is refused, and with advice that works."""

import numpy as np
import pytest

from fastgen import Cave, EndlessCave, EndlessRooms, RoomDungeon, generate_to
from fastgen.fields import Distance, X
from fastgen.pipeline import Stage
from fastgen.stages import Connect, Paint, Pick, Scatter, Stamp, Vaults, Widen, Zoom

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

LAYERS = [Paint(f"layer{number}", number < X) for number in range(8)]
STAMP = Stamp("#", at=(5, 5))


class Started(Exception):
    pass


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr("fastgen.core.checks._memory", lambda: 2**25)


@pytest.fixture
def no_work(monkeypatch):
    """The first step of any job raises `Started`."""

    def run_step(*_):
        raise Started

    monkeypatch.setattr("fastgen.pipeline.plan.run_step", run_step)


@pytest.mark.usefixtures("small_machine", "no_work")
@pytest.mark.parametrize(
    "job",
    [
        lambda: Cave(8000, 8000).then(*LAYERS).generate(),
        lambda: Cave(12000, 12000).then(Vaults("#.#", spacing=50)).generate(),
        lambda: Cave(8000, 8000).then(Scatter("torch", spacing=3)).generate(),
        lambda: Cave(64, 64).then(Scatter("torch", spacing=3)).batch(range(16000)),
        lambda: Cave(64, 64).then(Pick("start"), *LAYERS).batch(range(16000)),
        lambda: EndlessCave().then(*LAYERS).window(0, 0, 8000, 8000, seed=1),
        lambda: RoomDungeon(8000, 8000).generate(),
    ],
)
def test_layers_places_and_rooms_count_before_any_work(job):
    with pytest.raises(MemoryError, match="generate_to"):
        job()


@pytest.mark.usefixtures("small_machine", "no_work")
@pytest.mark.parametrize(
    "job",
    [
        lambda: Cave(8000, 8000).then(*[Paint("water", X > 1)] * 8).generate(),
        lambda: Cave(8000, 8000).then(*[Paint("wall", X > 1)] * 8).generate(),
        lambda: Cave(8000, 8000).then(Scatter("torch", spacing=1, where=X < 1)).generate(),
        lambda: EndlessRooms().then(Zoom(), Zoom()).window(0, 0, 8000, 8000, seed=1),
        lambda: Cave(64, 64).batch(range(2**17), out=np.empty((2**17, 64, 1), np.uint64)),
        lambda: generate_to("a.zarr", Cave(8000, 8000).then(*LAYERS)),
    ],
)
def test_a_job_that_fits_starts(job):
    with pytest.raises(Started):
        job()


@pytest.mark.usefixtures("small_machine", "no_work")
@pytest.mark.parametrize("name", ["a.zarr", "a.npy"])
@pytest.mark.parametrize(
    "stages",
    [
        [Pick("start", best=X)],
        [Paint("near", Distance(X < 1) < 9)],
        [Scatter("torch", spacing=9, where=Distance(X < 1) + X > 9)],
        [Vaults("#.#", where=~(Distance(X < 1) < 9))],
        [Pick("start", where=Distance(X < 1) > 9)],
        [Pick("start"), Connect()],
        [STAMP, Connect()],
        [STAMP, Widen(2)],
        [Pick("start"), *LAYERS],
    ],
    ids=repr,
)
def test_a_map_that_cannot_stream_is_not_told_to(name, stages):
    with pytest.raises(MemoryError) as refusal:
        generate_to(name, Cave(8000, 8000).then(*stages))
    assert "generate_to" not in str(refusal.value)


@pytest.mark.usefixtures("no_work")
def test_the_limit_on_cells_holds_before_any_work(monkeypatch):
    monkeypatch.setattr("fastgen.core.checks._memory", lambda: 2**50)
    with pytest.raises(ValueError, match="takes at most 2,147,483,647 cells"):
        Cave(60000, 60000).then(Pick("start", best=X)).generate()


class Everywhere(Stage):
    def apply(self, patch, wanted, context):
        return context.patch(places={"dust": ~patch.walls(wanted)})


@pytest.mark.usefixtures("small_machine")
@pytest.mark.parametrize("stage", [Everywhere(), Scatter("dust", spacing=1, where=X > 0)], ids=repr)
def test_places_that_nobody_could_foresee_stop_the_job(stage):
    with pytest.raises(MemoryError, match="generate_to"):
        Cave(1500, 1500).then(stage).generate(1, threads=2)
    with pytest.raises(MemoryError, match="generate_to"):
        Cave(64, 64).then(stage).batch(range(600), threads=2)
