"""Saving and loading each format."""

import itertools
import re
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import fastgen
from benchmarks.case import Peer, Race, race
from benchmarks.checks import enclosed, top_area
from benchmarks.peers import OPENCV, files
from benchmarks.peers.files import SIDE

TENSORSTORE = Peer("tensorstore", ("tensorstore",))
WRITERS = {
    ".png": {"Pillow": files.pillow_save, OPENCV: files.opencv_save},
    ".txt": {"numpy": files.save_text},
    ".csv": {"numpy": files.save_csv},
    ".npy": {"numpy": files.save_npy},
    ".npz": {"numpy": files.save_npz},
    ".tmx": {"zlib-ng": files.save_tmx},
    ".tmj": {"base64": files.save_tmj},
    ".zarr": {"zarr": files.save_zarr},
}
READERS = {
    ".png": {"Pillow": files.pillow_load, OPENCV: files.opencv_load},
    ".txt": {"numpy": files.load_text},
    ".csv": {"numpy": files.load_csv},
    ".npy": {"numpy": np.load},
    ".npz": {"numpy": files.load_npz},
    ".tmx": {"ElementTree": files.load_tmx},
    ".tmj": {"json": files.load_tmj},
    ".zarr": {"zarr": files.load_zarr, TENSORSTORE: files.load_tensorstore},
}


def saved(level, suffix):
    path = Path(f"ours{suffix}")
    options = {"overwrite": True} if suffix == ".zarr" else {}
    fastgen.save(path, fastgen.Map(level), **options)  # A new Map has nothing unpacked yet.
    return path


def saving(suffix):
    level = fastgen.Cave(SIDE, SIDE).generate(7)
    peers = [partial(write, Path(f"peer{suffix}"), level) for write in WRITERS[suffix].values()]
    return Race(partial(saved, level, suffix), peers, lambda path: fastgen.load(path) == level)


def loading(suffix):
    path = saved(level := fastgen.Cave(SIDE, SIDE).generate(7), suffix)
    peers = [partial(read, path) for read in READERS[suffix].values()]
    return Race(partial(fastgen.load, path), peers, lambda made: made == level)


for suffix in WRITERS:
    options = {"needs": ["zarr"] if suffix == ".zarr" else [], "quick": suffix in (".png", ".npz")}
    race("save a cave as `{suffix}`", *WRITERS[suffix], suffix=suffix, **options)(saving)
    race("load a cave from `{suffix}`", *READERS[suffix], suffix=suffix, **options)(loading)


@race("load a room dungeon from `{suffix}`", *READERS[".tmj"], suffix=".tmj")
@race("load a room dungeon from `{suffix}`", *READERS[".tmx"], suffix=".tmx")
def loading_rooms(suffix):
    fastgen.save(path := Path(f"rooms{suffix}"), level := fastgen.RoomDungeon(SIDE, SIDE).generate(7))
    return Race(
        partial(fastgen.load, path),
        [partial(read, path) for read in READERS[suffix].values()],
        lambda made: made == level and np.array_equal(made.rooms, level.rooms),
    )


@race("room dungeon 8192x8192 to `.zarr`", "generating, sorting and compressing alone", needs=["zarr"])
def storing_rooms():
    import numcodecs

    recipe = fastgen.RoomDungeon(8192, 8192)
    seam = 4000, 4000, 200, 200

    def generate_and_compress():
        for x, y in itertools.product((0, 4096), repeat=2):
            part = recipe.window(x, y, 4096, 4096, seed=7, threads=1)
            numcodecs.Zstd(level=1).encode(part.bits)
            for rows in (part.rooms, part.doors, part.links):
                numcodecs.Blosc("zstd", clevel=1).encode(rows)

    def has_the_marks(_):
        stored, made = fastgen.load("rooms.zarr", window=seam), recipe.window(*seam, seed=7)
        return stored == made and np.array_equal(stored.rooms, made.rooms) and np.array_equal(stored.links, made.links)

    ours = partial(fastgen.generate_to, "rooms.zarr", recipe, seed=7, threads=1, overwrite=True)
    return Race(ours, [generate_and_compress], has_the_marks)


def area_of_drawing(path):
    """The area inside the path `floor`, whose rings are straight lines, given as steps or as points."""
    area = 0
    for command, numbers in re.findall("([Mm])([^Zz]+)", ElementTree.parse(path).find("*[@id='floor']").get("d")):
        pairs = np.array(re.findall(r"-?[\d.]+", numbers), float).reshape(-1, 2)
        points = pairs.cumsum(axis=0) if command == "m" else pairs
        area += enclosed(points, np.array([0, len(points)]))
    return area


@race("save a cave 2048x2048 as `.svg`", Peer("OpenCV and `str`", OPENCV.needs))
def saving_a_drawing():
    level = fastgen.Cave(2048, 2048).generate(7)
    peer = partial(files.save_svg, Path("peer.svg"), level)
    return Race(partial(saved, level, ".svg"), [peer], lambda path: area_of_drawing(path) == level.floor.sum())


@race("save a cave 2048x2048 as `.glb`", "numba boxes and trimesh", needs=["trimesh"])
def saving_a_mesh():
    import trimesh

    level = fastgen.Cave(2048, 2048).generate(7)

    def covers_the_walls(path):
        [mesh] = trimesh.load(path, process=False).geometry.values()
        return top_area(np.asarray(mesh.vertices), np.asarray(mesh.faces)) == level.walls.sum()

    return Race(partial(saved, level, ".glb"), [partial(files.save_glb, Path("peer.glb"), level)], covers_the_walls)
