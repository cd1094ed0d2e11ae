"""Regions, connection, dungeons and distances."""

from functools import cache, partial

import cc3d
import cv2
import numpy as np
import tcod.path
from scipy import ndimage

from benchmarks.case import Race
from benchmarks.caves import byte_loop, peer_cave
from fastgen import (
    Cave,
    CorridorDungeon,
    RoomDungeon,
    WalkDungeon,
    connect,
    cull,
    distances,
    endpoints,
    floor_regions,
)

SIDE, TENFOLD = 4096, 12953


@cache
def cave(side=SIDE, fill=0.45):
    return Cave(side, side, fill=fill).generate(7)


@cache
def floor():
    return cave().floor.copy()  # cc3d wants it writable


@cache
def start():
    return endpoints(cave())[0]


def one_region(made):
    return cv2.connectedComponents(made.floor.view(np.uint8), connectivity=4)[0] == 2


def opencv_cull():
    _, labels, stats, _ = cv2.connectedComponentsWithStats(floor().view(np.uint8), connectivity=4)
    return (stats[:, cv2.CC_STAT_AREA] >= 50)[labels] & floor()


def scipy_cull():
    labels, _ = ndimage.label(floor())
    return (np.bincount(labels.ravel()) >= 50)[labels] & floor()


def tcod_distances():
    found = tcod.path.maxarray((SIDE, SIDE), np.int32)
    found[start().yx] = 0
    return tcod.path.dijkstra2d(found, floor().view(np.uint8), 1, 0, out=found)


CULLERS = {
    "cc3d": lambda: cc3d.dust(floor(), 50, connectivity=4),
    "OpenCV": opencv_cull,
    "scipy": scipy_cull,
}
LABELLERS = {
    "cc3d": lambda: cc3d.connected_components(floor(), connectivity=4),
    "OpenCV": lambda: cv2.connectedComponents(floor().view(np.uint8), connectivity=4),
    "scipy": lambda: ndimage.label(floor()),
}
DUNGEONS = {
    "WalkDungeon": WalkDungeon,
    "CorridorDungeon": CorridorDungeon,
    "RoomDungeon": RoomDungeon,
    "RoomDungeon of walks": partial(RoomDungeon, shape="walk"),
}


def generate(kind, side):
    return kind(side, side).generate(7, threads=1)


def tenfold(name, job, correct=one_region):
    peers = {"ten of 4096x4096": partial(job, SIDE)}
    return Race(f"{name}, ten times the area", partial(job, TENFOLD), peers, correct, 10 / 13, scale=10, short=False)


def all_cores(name, recipe):
    return Race(
        f"batch of 5,000 {name} 64x64, two threads",
        partial(recipe.batch, range(5000), threads=2),
        {"one thread": partial(recipe.batch, range(5000), threads=1)},
        lambda made: one_region(made[4999]),
    )


CASES = [
    Race(
        "cull 4096x4096, min_floor=50",
        lambda: cull(cave(), min_floor=50, threads=1),
        CULLERS,
        lambda made: np.array_equal(made.floor, scipy_cull()),
        7,
    ),
    Race(
        "floor_regions 4096x4096",
        lambda: floor_regions(cave()),
        LABELLERS,
        lambda made: np.array_equal(made[0], LABELLERS["scipy"]()[0]),
        2,
    ),
    Race(
        "connected cave 4096x4096, beside culling alone",
        partial(generate, partial(Cave, connect=True), SIDE),
        CULLERS,
        one_region,
        1,
    ),
    Race(
        "connected cave 4096x4096 at fill 0.6, beside culling alone",
        partial(generate, partial(Cave, fill=0.6, connect=True), SIDE),
        CULLERS,
        one_region,
        short=False,
    ),
    Race(
        "distances 4096x4096",
        lambda: distances(cave(), start()),
        {"tcod": tcod_distances},
        lambda made: np.array_equal(np.minimum(made, 2**31 - 1), tcod_distances()),
        8,
    ),
    *(
        Race(
            f"{name} 4096x4096",
            partial(generate, kind, SIDE),
            {"byte-loop cave": partial(peer_cave, byte_loop, SIDE, SIDE)},
            one_region,
            1 / 3,
        )
        for name, kind in DUNGEONS.items()
    ),
    all_cores("connected caves", Cave(64, 64, connect=True)),
    all_cores("RoomDungeons", RoomDungeon(64, 64)),
    *(tenfold(name, partial(generate, kind)) for name, kind in DUNGEONS.items()),
    *(
        tenfold(f"connected cave at fill {fill}", partial(generate, partial(Cave, fill=fill, connect=True)))
        for fill in (0.45, 0.6)
    ),
    tenfold("connect(grid) at fill 0.6", lambda side: connect(cave(side, 0.6))),
    tenfold(
        "cull at fill 0.6",
        lambda side: cull(cave(side, 0.6), min_floor=50, threads=1),
        lambda made: np.bincount(floor_regions(made)[0].ravel()).min() >= 50,
    ),
    tenfold(
        "floor_regions",
        lambda side: floor_regions(cave(side)),
        lambda made: made[1] == ndimage.label(cave(TENFOLD).floor)[1],
    ),
    tenfold(
        "distances",
        lambda side: distances(cave(side), np.argwhere(cave(side).floor[:20, :20].T)[-1]),
        lambda made: np.isfinite(made).mean() > 0.7,
    ),
]
