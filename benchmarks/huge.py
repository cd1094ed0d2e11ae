"""Windows, and streaming to disk."""

import tempfile
from functools import partial
from pathlib import Path

import numcodecs

from benchmarks.case import Process, Race, command
from fastgen import Cave, EndlessCave, generate_to, load
from fastgen.geometry import Area
from fastgen.threads import run_all

CORNER = (4000, 4000, 200, 200)


def to_store(side, threads):
    with tempfile.TemporaryDirectory() as folder:
        generate_to(Path(folder, "a.zarr"), Cave(side, side), seed=7, threads=threads)
        return load(Path(folder, "a.zarr"), window=CORNER)


def generate_and_compress(side, threads):
    cave, zstd = Cave(side, side), numcodecs.Zstd(level=1)
    chunks = list(Area(0, 0, side, side).tiles(4096, 4096))
    run_all(lambda chunk: len(zstd.encode(cave.window(*chunk, seed=7, threads=1).bits)), chunks, threads)


def store_race(side, threads, short):
    return Race(
        f"cave {side}x{side} to Zarr, {('one thread', 'two threads')[threads - 1]}",
        partial(to_store, side, threads),
        {"generating and compressing alone": partial(generate_and_compress, side, threads)},
        lambda made: made == Cave(side, side).window(*CORNER, seed=7, backend="scipy"),
        1 / 1.5,
        short=short,
    )


def window_race(connect):
    far = partial(EndlessCave(connect=connect).window, 2**40, -(2**40), 1024, 1024, seed=7, threads=1)
    return Race(
        f"{'connected ' * connect}window 1024x1024 at 2^40",
        far,
        {"a whole cave of that size": partial(Cave(1024, 1024, connect=connect).generate, 7, threads=1)},
        lambda made: made == far(backend="scipy"),
    )


WORLD = "cave 100000x100000 --seed 7 -o a.zarr"

CASES = [
    window_race(False),
    window_race(True),
    store_race(16384, 1, short=True),
    store_race(100_000, 2, short=False),
    Process("cave 100000x100000 to Zarr", command(WORLD), most_megabytes=1000),
    Process("connected cave 100000x100000 to Zarr", command(f"{WORLD} --connect"), most_megabytes=1000, short=False),
    Process("cave 100000x100000 to PNG", command(WORLD.replace("zarr", "png")), short=False),
    *(
        Process(
            f"a million caves 64x64 to {suffix}",
            command(f"cave 64x64 --seeds 0:1000000 -o a{suffix}"),
            most_megabytes=500,
            short=suffix == ".zarr",
        )
        for suffix in (".npy", ".zarr")
    ),
]
