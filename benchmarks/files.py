"""Saving and loading each format, beside the usual few lines of library calls."""

import base64
import json
import tempfile
import zlib
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import zarr
from PIL import Image

from benchmarks.case import Race
from fastgen import Cave, Map, autotile, load, save

SIDE = 4096
FOLDER = tempfile.TemporaryDirectory()


@cache
def level():
    return Cave(SIDE, SIDE).generate(7)


def save_text(path, header=b""):
    rows = np.where(level().walls, np.uint8(35), np.uint8(46))
    path.write_bytes(header + b"\n".join(row.tobytes() for row in rows))


def load_text(path):
    return np.frombuffer(b"".join(path.read_bytes().split()[-SIDE:]), np.uint8).reshape(SIDE, SIDE) != 46


def save_layer(path):
    gids = np.where(level().walls, autotile(level(), index=True) + 1, 48).astype("<u4")
    path.write_bytes(base64.b64encode(zlib.compress(gids)))


def load_layer(text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<u4").reshape(SIDE, SIDE) < 48


# The peer's name, its writer, and its reader of our file.
PEERS = {
    ".png": (
        "Pillow",
        lambda path: Image.fromarray(level().floor).save(path),
        lambda path: np.asarray(Image.open(path)),
    ),
    ".txt": ("numpy", save_text, load_text),
    ".map": ("numpy", save_text, load_text),
    ".npy": ("numpy", lambda path: np.save(path, level().walls), np.load),
    ".npz": ("numpy", lambda path: np.savez(path, np.packbits(level().walls)), lambda path: np.load(path)["bits"]),
    ".tmx": ("zlib", save_layer, lambda path: load_layer(ElementTree.parse(path).find("layer/data").text)),
    ".tmj": ("zlib", save_layer, lambda path: load_layer(json.loads(path.read_bytes())["layers"][0]["data"])),
    ".zarr": (
        "zarr, bools",
        lambda path: zarr.create_array(path, data=level().walls, overwrite=True),
        lambda path: zarr.open_array(path)[:],
    ),
}


def saved(suffix):
    fresh = Map(level())  # with nothing unpacked yet
    save(path := Path(FOLDER.name, f"ours{suffix}"), fresh, **({"overwrite": True} if suffix == ".zarr" else {}))
    return path


def races(suffix, peer, write, read):
    path = cache(partial(saved, suffix))
    yield Race(
        f"save {SIDE}x{SIDE} as {suffix}",
        partial(saved, suffix),
        {peer: partial(write, Path(FOLDER.name, f"peer{suffix}"))},
        lambda made: load(made) == level(),
        2 if suffix == ".png" else None,
        short=suffix in (".png", ".npz"),
    )
    yield Race(
        f"load {SIDE}x{SIDE} from {suffix}",
        lambda: load(path()),
        {peer.removesuffix(", bools"): lambda: read(path())},
        lambda made: made == level(),
        short=suffix in (".png", ".npz"),
    )


CASES = [race for suffix, peer in PEERS.items() for race in races(suffix, *peer)]
