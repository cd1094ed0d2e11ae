"""Autotiling beside a careful numba loop, and a large dungeon's objects in Tiled's formats."""

import json
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numba
import numpy as np
from zlib_ng import zlib_ng

import fastgen
from benchmarks.case import Race, race
from benchmarks.cases.files import SIDE, layer_walls


@numba.njit
def loop(walls, table):
    """A byte a cell, in rows that LLVM vectorises."""
    height, width = walls.shape
    framed, out = np.ones((height + 2, width + 2), np.uint8), np.empty((height, width), np.uint8)
    for y in range(height):
        inside, cells = framed[y + 1, 1:], walls[y]
        for x in range(width):
            inside[x] = cells[x]
    for y in range(height):
        row, north, level, south = out[y], framed[y], framed[y + 1], framed[y + 2]
        for x in range(width):
            row[x] = (
                north[x + 1] | north[x + 2] << 1 | level[x + 2] << 2 | south[x + 2] << 3
                | south[x + 1] << 4 | south[x] << 5 | level[x] << 6 | north[x] << 7
            )  # fmt: skip
        if len(table):
            for x in range(width):
                row[x] = table[row[x]]
    return out


@race("autotile {0}x{0}, {1}", (64, "masks"), (SIDE, "masks"), (SIDE, "47 tiles"))
def autotiling(side, kind):
    level, index = fastgen.Cave(side, side).generate(7), kind != "masks"
    table = np.zeros(256 * index, np.uint8)
    if index:
        table[fastgen.autotile(level)] = fastgen.autotile(level, index=True)
    peer = partial(loop, level.walls.view(np.uint8), table)
    return Race(partial(fastgen.autotile, level, index=index), {"numba": peer}, lambda made: (made == peer()).all())


def rooms_in(objects):
    return np.array([[int(each[key]) for key in ("x", "y", "width", "height")] for each in objects]) // 16


def load_tmx(path):
    root = ElementTree.parse(path)
    rooms = rooms_in(each.attrib for each in root.iter("object") if each.get("type") == "room")
    return layer_walls(root.find("layer/data").text, "zlib", zlib_ng), rooms


def load_tmj(path):
    cells, places = json.loads(path.read_bytes())["layers"]
    rooms = rooms_in(each for each in places["objects"] if each["type"] == "room")
    return layer_walls(cells["data"], cells.get("compression")), rooms


@race(f"load rooms {SIDE}x{SIDE} from {{}}", (".tmx", "ElementTree", load_tmx), (".tmj", "json", load_tmj))
def loading(suffix, who, read):
    fastgen.save(path := Path(f"rooms{suffix}"), level := fastgen.RoomDungeon(SIDE, SIDE).generate(7))
    return Race(
        partial(fastgen.load, path),
        {who: partial(read, path)},
        lambda made: made == level and np.array_equal(made.rooms, level.rooms),
    )
