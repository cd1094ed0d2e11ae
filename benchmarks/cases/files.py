"""Saving and loading each format, beside a few lines of library calls at their fastest settings."""

import base64
import json
import zlib
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import tensorstore
import zarr
from PIL import Image
from zlib_ng import zlib_ng

import fastgen
from benchmarks.case import Race, race

SIDE = 4096
WIDTH, HEIGHT = 80, 50  # of a small map
FLOOR_GID = 48
DEFLATERS = {"zlib": zlib, "zlib-ng": zlib_ng}


def pillow_save(path, level):
    Image.fromarray(level.floor).save(path, compress_level=1, compress_type=zlib.Z_HUFFMAN_ONLY)


def opencv_save(path, level):
    cv2.imwrite(path, level.floor.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])


def save_text(path, level):
    rows = np.full((level.height, level.width + 1), ord("\n"), np.uint8)
    cells = np.multiply(level.floor.view(np.uint8), ord(".") - ord("#"), out=rows[:, :-1])
    cells += ord("#")
    path.write_bytes(rows)


def load_text(path, width=SIDE, height=SIDE):
    return np.fromfile(path, np.uint8)[-height * (width + 1) :].reshape(height, -1)[:, :-1] != ord(".")


def save_csv(path, level):
    rows = np.add(level.walls, np.frombuffer(b"0,", "<u2")).view(np.uint8)
    rows[:, -1] = ord("\n")
    path.write_bytes(rows)


def load_csv(path, height=SIDE):
    return (np.fromfile(path, "<u2").astype(np.uint8) == ord("1")).reshape(height, -1)


def gids(level):
    return np.maximum(fastgen.autotile(level, index=True) + 1, level.floor * np.uint8(FLOOR_GID)).astype("<u4")


def save_tmx(library, path, level):
    path.write_bytes(base64.b64encode(library.compress(gids(level), 1)))


def layer_walls(text, compression, library=zlib):
    data = base64.b64decode(text)
    data = library.decompress(data, bufsize=4 * SIDE**2) if compression else data
    return np.frombuffer(data, "<u4").reshape(SIDE, SIDE) < FLOOR_GID


def load_tmx(library, path):
    data = ElementTree.parse(path).find("layer/data")
    return layer_walls(data.text, data.get("compression"), library)


def load_tmj(path):
    layer = json.loads(path.read_bytes())["layers"][0]
    return layer_walls(layer["data"], layer.get("compression"))


def uncompress_tmj(path):
    """Version 0.1 wrote its layer compressed. The gate must time both sides on the same kind of file."""
    document = json.loads(path.read_bytes())
    if (layer := document["layers"][0]).pop("compression", None):
        layer["data"] = base64.b64encode(zlib.decompress(base64.b64decode(layer["data"]))).decode()
        path.write_text(json.dumps(document))


def save_zarr(path, level):
    packed = np.packbits(level.walls, axis=1)
    zarr.create_array(
        path, data=packed, chunks=packed.shape, compressors=zarr.codecs.ZstdCodec(level=1), overwrite=True
    )


def load_tensorstore(path):
    return tensorstore.open({"driver": "zarr3", "kvstore": path.absolute().as_uri() + "/"}).result().read().result()


WRITERS = {
    ".png": {"Pillow": pillow_save, "OpenCV": opencv_save},
    ".txt": {"numpy": save_text},
    ".map": {"numpy": save_text},
    ".csv": {"numpy": save_csv},
    ".npy": {"numpy": lambda path, level: np.save(path, level.walls)},
    ".npz": {"numpy": lambda path, level: np.savez(path, np.packbits(level.walls))},
    ".tmx": {who: partial(save_tmx, library) for who, library in DEFLATERS.items()},
    ".tmj": {"base64": lambda path, level: path.write_bytes(base64.b64encode(gids(level)))},
    ".zarr": {"zarr": save_zarr},
}
READERS = {
    ".png": {
        "Pillow": lambda path: np.asarray(Image.open(path)),
        "OpenCV": lambda path: cv2.imread(path, cv2.IMREAD_GRAYSCALE),
    },
    ".txt": {"numpy": load_text},
    ".map": {"numpy": load_text},
    ".csv": {"numpy": load_csv},
    ".npy": {"numpy": np.load},
    ".npz": {"numpy": lambda path: np.load(path)["bits"]},
    ".tmx": {who: partial(load_tmx, library) for who, library in DEFLATERS.items()},
    ".tmj": {"json": load_tmj},
    ".zarr": {"zarr": lambda path: zarr.open_array(path)[:], "tensorstore": load_tensorstore},
}
SMALL_READERS = {suffix: peers for suffix, peers in READERS.items() if suffix not in (".tmx", ".tmj")} | {
    ".txt": {"numpy": partial(load_text, width=WIDTH, height=HEIGHT)},
    ".map": {"numpy": partial(load_text, width=WIDTH, height=HEIGHT)},
    ".csv": {"numpy": partial(load_csv, height=HEIGHT)},
}


def saved(level, suffix):
    fresh = fastgen.Map(level)  # with nothing unpacked yet
    fastgen.save(path := Path(f"ours{suffix}"), fresh, **({"overwrite": True} if suffix == ".zarr" else {}))
    return path


@race(f"save {SIDE}x{SIDE} as {{}}", *zip(WRITERS))
def saving(suffix, width=SIDE, height=SIDE):
    level = fastgen.Cave(width, height).generate(7)
    peers = {who: partial(write, Path(f"{who}{suffix}"), level) for who, write in WRITERS[suffix].items()}
    return Race(partial(saved, level, suffix), peers, lambda path: fastgen.load(path) == level)


@race(f"load {SIDE}x{SIDE} from {{}}", *zip(READERS))
def loading(suffix, width=SIDE, height=SIDE, readers=READERS):
    path = saved(level := fastgen.Cave(width, height).generate(7), suffix)
    if suffix == ".tmj":
        uncompress_tmj(path)
    peers = {who: partial(read, path) for who, read in readers[suffix].items()}
    return Race(partial(fastgen.load, path), peers, lambda made: made == level)


@race(f"save {WIDTH}x{HEIGHT} as {{}}", *zip(SMALL_READERS))
def saving_small(suffix):
    return saving(suffix, WIDTH, HEIGHT)


@race(f"load {WIDTH}x{HEIGHT} from {{}}", *zip(SMALL_READERS))
def loading_small(suffix):
    return loading(suffix, WIDTH, HEIGHT, SMALL_READERS)


@race(f"save {SIDE}x{SIDE} as a new {{}}", (".txt",), (".npy",))
def saving_anew(suffix):
    """The races above replace a file, which ext4 writes out first."""
    replacing = saving(suffix)

    def anew(who, job):
        Path(f"{who}{suffix}").unlink(missing_ok=True)
        return job()

    peers = {who: partial(anew, who, job) for who, job in replacing.peers.items()}
    return Race(partial(anew, "ours", replacing.ours), peers, replacing.correct)
