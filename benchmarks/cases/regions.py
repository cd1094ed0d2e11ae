"""Connecting, culling and labelling regions, and the stages that make a level playable."""

from functools import partial

import numpy as np
from scipy import ndimage

import fastgen
from benchmarks.case import Peer, Race, Size, race
from benchmarks.checks import is_spread, joins, lets_through, one_region
from benchmarks.peers import CC3D, OPENCV
from benchmarks.peers.caves import caverns
from benchmarks.peers.regions import (
    byte_darts,
    cc3d_cull,
    cc3d_labels,
    opencv_cull,
    opencv_labels,
    scipy_cull,
    widen_by_hand,
)

LEAST = 50  # A peer culls the regions of fewer cells than this.
CAVERNS = Peer("OpenCV, not connected", OPENCV.needs)
WIDENER = Peer("OpenCV round `connect`", OPENCV.needs)


def cullers(floor, least):
    floor = floor.copy()  # cc3d wants it writable.
    return [partial(cull, floor, least) for cull in (cc3d_cull, opencv_cull)]


@race("connected cave 4096x4096, min_floor=20", CC3D, OPENCV, side=4096, min_floor=20, fill=[0.45, 0.5, 0.55])
@race("connected cave 1024x1024", CC3D, OPENCV, side=1024, fill=[0.45, 0.5, 0.55, 0.6], quick=True)
@race("connected cave 4096x4096", CC3D, OPENCV, side=4096, fill=[0.45, 0.46, 0.48, 0.5, 0.52, 0.55, 0.6], quick=True)
def connected(side, fill, min_floor=0):
    """No library digs tunnels, so the peers only drop the small regions of the same cave, which they get ready-made."""
    floor = fastgen.Cave(side, side, fill=fill).generate(7).floor
    cave = fastgen.Cave(side, side, fill=fill, min_floor=min_floor, connect=True)
    return Race(
        partial(cave.generate, 7, threads=1),
        cullers(floor, min_floor or LEAST),
        lambda made: joins(scipy_cull(floor, min_floor) if min_floor else floor, made),
    )


@race("2,000 connected caves 64x64", CC3D, OPENCV, fill=[0.45, 0.5, 0.55], quick=True)
def connected_batch(fill):
    """Each cave has a ring of wall, so the peers cull them all at once, as one tall picture."""
    floors = fastgen.Cave(64, 64, fill=fill).batch(range(2000)).floor
    return Race(
        partial(fastgen.Cave(64, 64, fill=fill, connect=True).batch, range(2000), threads=1),
        cullers(floors.reshape(-1, 64), LEAST),
        lambda made: all(map(joins, floors[::20], made[::20])),
    )


@race("`connect` on a given cave 2048x2048", CC3D, OPENCV, side=2048, fill=[0.45, 0.5, 0.55, 0.6])
@race("`connect` on a given cave 4096x4096", CC3D, OPENCV, side=4096, fill=[0.45, 0.5, 0.55, 0.6])
@race("`connect` on a given cave 4096x4096, passage=2", CC3D, OPENCV, side=4096, passage=2, fill=[0.45, 0.6])
def connecting(side, fill, passage=1):
    return connecting_map(fastgen.Cave(side, side, fill=fill).generate(7), passage)


@race("`connect` on a given cave 2048x2048 at fill 0.57", CC3D, OPENCV, zoom=[1, 2, 3])
def connecting_zoomed(zoom):
    return connecting_map(fastgen.Cave(2048, 2048, fill=0.57, zoom=zoom).generate(7))


@race("`connect` on given islands 2048x2048", CC3D, OPENCV, clouds=[16, 40], sea=[0.65, 0.8, 0.92])
def connecting_islands(clouds, sea):
    return connecting_map(fastgen.Terrain(2048, 2048, walls=fastgen.fields.Clouds(clouds) < sea).generate(7))


def connecting_map(level, passage=1):
    ours = partial(fastgen.connect, level, passage=passage, threads=1)
    return Race(ours, cullers(level.floor, LEAST), partial(joins, level.floor))


@race(
    "`connect` round the vaults of a cave 2000x2000", "before the vaults", fill=[0.45, 0.55, 0.6], spacing=[25, 50, 400]
)
@race(
    "`connect` round the vaults of a cave 2000x2000 at zoom {zoom}", "before the vaults", fill=0.57, spacing=50, zoom=2
)
def round_vaults(fill, spacing, zoom=0):
    vaults = fastgen.stages.Vaults("#########/#.......#/#.#.#.#.#/#.......#/####.####", spacing=spacing, name="vault")
    cave = fastgen.Cave(2000, 2000, fill=fill, zoom=zoom)
    level = cave.then(vaults).generate(7)
    ours = partial(fastgen.connect, level, locked=fastgen.Map(level.layers["vault"]), threads=1)
    return Race(ours, [partial(fastgen.connect, cave.generate(7), threads=1)], partial(joins, level.floor))


@race("the README's zoomed cave {size}", CAVERNS, size=Size(1280, 400), zoom=2, fill=0.5, passage=2, quick=True)
@race("connected cave {size} at fill {fill}", CAVERNS, size=Size(4096, 4096), fill=0.5, zoom=[1, 2, 3])
def zoomed(size, zoom, **options):
    cave = fastgen.Cave(*size, zoom=zoom, connect=True, **options)
    return Race(partial(cave.generate, 7, threads=1), [partial(caverns, *size, zoom)], one_region)


@race("`cull` 4096x4096", CC3D, OPENCV, fill=[0.45, 0.6])
def culling(fill):
    level = fastgen.Cave(4096, 4096, fill=fill).generate(7)
    return Race(
        partial(fastgen.cull, level, min_floor=LEAST, threads=1),
        cullers(level.floor, LEAST),
        lambda made: np.array_equal(made.floor, scipy_cull(level.floor, LEAST)),
    )


@race("`floor_regions` 4096x4096", CC3D, OPENCV, fill=[0.45, 0.6])
def labelling(fill):
    level = fastgen.Cave(4096, 4096, fill=fill).generate(7)
    floor = level.floor.copy()
    return Race(
        partial(fastgen.floor_regions, level),
        [partial(cc3d_labels, floor), partial(opencv_labels, floor)],
        lambda made: np.array_equal(made[0], ndimage.label(floor)[0]),
    )


@race("cave 2048x2048, then `Widen`", WIDENER, side=2048, fill=0.45, width=[2, 3, 5, 8, 13, 16])
@race("dense cave 2048x2048, then `Widen`", WIDENER, side=2048, fill=0.55, width=[2, 5, 8])
@race("cave 3000x3000, then `Widen` in blocks", WIDENER, side=3000, fill=0.45, width=[2, 5, 10, 16])
def widened(side, fill, width):
    cave = fastgen.Cave(side, side, fill=fill)
    ours = partial(cave.then(fastgen.stages.Widen(width)).generate, 7, threads=1)
    return Race(ours, [partial(widen_by_hand, cave, np.ones((width, width), np.uint8))], partial(lets_through, width))


@race("`Scatter` on a given cave 3001x2003", "numba darts", spacing=[3, 9, 40])
def scattered(spacing):
    level = fastgen.Cave(3001, 2003).generate(7)
    recipe = fastgen.Sketch(level).then(fastgen.stages.Scatter("torch", spacing=spacing))
    peer = partial(byte_darts, level.floor, spacing)
    return Race(partial(recipe.generate, 7, threads=1), [peer], partial(is_spread, spacing))
