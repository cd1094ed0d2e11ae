"""Outlines and meshes, and their files."""

from pathlib import Path

import cv2
import numba
import numpy as np

import fastgen
from benchmarks.case import Race, race

KINDS = {"cave": lambda *size: fastgen.Cave(*size), "dungeon": lambda *size: fastgen.RoomDungeon(*size)}


def contours(floor):
    return cv2.findContours(floor.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]


def enclosed(rings):
    following = np.arange(1, len(rings.values) + 1)
    following[rings.starts[1:] - 1] = rings.starts[:-1]
    (x, y), (next_x, next_y) = rings.values.T, rings.values[following].T
    return (x * next_y - y * next_x).sum() / 2


@numba.njit(inline="always")
def quad(vertices, triangles, count, a, b, c, d):
    first = 4 * count
    for corner, (x, y, z) in enumerate((a, b, c, d)):
        vertices[first + corner, 0], vertices[first + corner, 1], vertices[first + corner, 2] = x, y, z
    for place, corner in enumerate((0, 1, 2, 0, 2, 3)):
        triangles[6 * count + place] = first + corner
    return count + 1


@numba.njit(cache=True)
def box_each_run(walls):
    """A top and four sides for each run of wall. No vertex is shared, and buried faces stay."""
    runs = 0
    for row in walls:
        runs += row[0]
        for x in range(len(row) - 1):
            runs += row[x + 1] > row[x]
    vertices, triangles, count = np.empty((20 * runs, 3), np.float32), np.empty(30 * runs, np.int32), 0
    for north, row in enumerate(walls):
        east, south = 0, north + 1
        while east < len(row):
            west = east
            while east < len(row) and row[east] == row[west]:
                east += 1
            if row[west]:
                corners = (west, north), (west, south), (east, south), (east, north)
                top = (west, 1, north), (west, 1, south), (east, 1, south), (east, 1, north)
                count = quad(vertices, triangles, count, top[0], top[1], top[2], top[3])
                for side in range(4):
                    (x, z), (to_x, to_z) = corners[side], corners[side - 3]
                    count = quad(vertices, triangles, count, (x, 1, z), (x, 0, z), (to_x, 0, to_z), (to_x, 1, to_z))
    return vertices, triangles.reshape(-1, 3)


def top_area(vertices, triangles):
    a, b, c = vertices[triangles[(vertices[:, 1][triangles] > 0).all(axis=1)]].swapaxes(0, 1)
    return np.cross(b - a, c - a)[:, 1].sum(dtype=float) / 2


@race(
    "{} outlines of a {} {}x{}",
    ("marching", "cave", 4096, 4096),
    ("square", "cave", 4096, 4096),
    ("square", "dungeon", 3000, 2000),
    ("marching", "cave", 80, 50),
)
def tracing(style, kind, width, height):
    level = KINDS[kind](width, height).generate(7)
    return Race(
        lambda: fastgen.outlines(level, style=style),
        {"OpenCV": lambda: contours(level.floor)},
        lambda rings: abs(enclosed(rings) / level.floor.sum() - 1) <= (0.02 if style == "marching" else 0),
    )


@race("outlines of 5,000 caves 64x64")
def tracing_a_batch():
    batch = fastgen.Cave(64, 64).batch(range(5000))
    return Race(
        lambda: fastgen.outlines(batch, style="square", threads=1),
        {"OpenCV": lambda: [contours(floor) for floor in batch.floor]},
        lambda rings: enclosed(rings.values) == batch.floor.sum(),
    )


@race("mesh of a {} {}x{}", ("cave", 4096, 4096), ("dungeon", 3000, 2000), ("cave", 80, 50))
def meshing(kind, width, height):
    level = KINDS[kind](width, height).generate(7)
    return Race(
        lambda: fastgen.mesh(level),
        {"numba boxes": lambda: box_each_run(level.walls)},
        lambda made: top_area(*made) == level.walls.sum(),
    )


@race("{}, ten times the area", ("outlines",), ("mesh",))
def growth(name):
    job, small, large = getattr(fastgen, name), *(fastgen.Cave(side, side).generate(7) for side in (2048, 6476))
    return Race(lambda: job(large), {"ten of 2048x2048": lambda: job(small)}, len, 1 / 1.3, scale=10)


@race("save 2048x2048 as {}", (".svg",), (".glb",))
def saving(suffix):
    import trimesh

    level, path = fastgen.Cave(2048, 2048).generate(7), Path(f"peer{suffix}")

    def as_svg():
        rings = "".join(f"M{str(ring.ravel().tolist())[1:-1]}z" for ring in contours(level.floor))
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><path d="{rings}"/></svg>')

    def as_glb():
        trimesh.Trimesh(*box_each_run(level.walls), process=False).export(path)

    return Race(
        lambda: fastgen.save(f"ours{suffix}", level),
        {"OpenCV and str": as_svg} if suffix == ".svg" else {"numba boxes and trimesh": as_glb},
        lambda _: Path(f"ours{suffix}").stat().st_size > 10**6,
    )
