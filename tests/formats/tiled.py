"""Running Tiled's own programs."""

import base64
import json
import os
import re
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image


def run(*arguments):
    environment = (
        os.environ | dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], os.getcwd()) | {"QT_QPA_PLATFORM": "offscreen"}
    )
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def drawing(name, *options):
    run("tmxrasterizer", "--no-smoothing", *options, name, "drawn.png")
    return np.asarray(Image.open("drawn.png").convert("RGB"))


def gids_in(name):
    """Of the first layer of a `.tmx` in CSV, zlib or plain base64."""
    layer = ElementTree.parse(name).find("layer")
    text = layer.find("data").text
    inflate = zlib.decompress if layer.find("data").get("compression") else bytes
    gids = json.loads(f"[{text}]") if "," in text else np.frombuffer(inflate(base64.b64decode(text)), "<u4")
    return np.array(gids).reshape(-1, int(layer.get("width")))


def rewrite(name, old, new):
    text, count = re.subn(old, new, Path(name).read_text("utf-8"), count=1, flags=re.DOTALL)
    assert count
    Path(name).write_text(text, "utf-8")


def as_tiled_sees(name):
    """With every path relative to the working folder."""
    run("tiled", "--export-map", "json", name, "seen.tmj")
    return json.loads(Path("seen.tmj").read_text("utf-8"))
