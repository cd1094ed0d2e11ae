"""`python -m docs.pictures` redraws docs/images. It needs Tiled and Chromium."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw

from fastgen import Cave, CorridorDungeon, Maze, RoomDungeon, Sketch, Terrain, WalkDungeon, save, smooth
from fastgen.analysis.autotile import TILE_MASKS
from fastgen.stages import Zoom
from tests.browser import chromium, serving, settle
from tests.examples import examples

IMAGES = Path(__file__).parent / "images"
GALLERY = {
    "cave": Cave,
    "connected": partial(Cave, fill=0.55, min_floor=20, connect=True),
    "walk": WalkDungeon,
    "corridors": CorridorDungeon,
    "rooms": RoomDungeon,
    "maze": Maze,
    "terrain": Terrain,
    "walked-rooms": partial(RoomDungeon, shape="walk"),
}


SKETCH = """
    ####################
    #....#######.....###
    #.....#####.......##
    #..........#..##...#
    ##....###.....##...#
    #####.######......##
    #####.########.#####
    ###.....######.#####
    ##.......####....###
    ##..##............##
    ###......####....###
    ####################
"""


def strip(recipes, name):
    picture = Image.new("1", (410 * len(recipes) - 10, 250), 1)
    for place, recipe in enumerate(recipes):
        scale, floor = min(400 // recipe.width, 16), recipe.generate(7).floor
        picture.paste(Image.fromarray(floor.repeat(scale, 0).repeat(scale, 1)), (410 * place, 0))
    picture.save(IMAGES / f"{name}.png")


def gallery():
    for name, kind in GALLERY.items():
        strip([kind(400 // scale, 250 // scale) for scale in (10, 5, 1)], f"gallery-{name}")


def caves():
    wide = Cave(1280, 400, fill=0.5, zoom=2, connect=True, passage=2).generate(7)
    save(IMAGES / "cave.png", wide, colour="distance")
    strip([Cave(400, 250, fill=0.5, zoom=zoom, connect=True) for zoom in (1, 2, 3)], "gallery-zoomed")
    sketch = Sketch(SKETCH)
    strip([RoomDungeon(50, 30).then(Zoom(3)), sketch, sketch.then(Zoom(4))], "zoom")
    noise = Cave(128, 72, steps=0).generate(7)
    for update in ("sequential", "synchronous"):
        save(IMAGES / f"{update}.png", smooth(noise, update=update), scale=3)


def from_example(page, saved, name):
    """Run the page's own example that saves a picture as `saved`, and keep that picture."""
    example = next(code for _, code in examples(IMAGES.parent / page) if f'"{saved}"' in code)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", example], cwd=folder, check=True)
        Image.open(Path(folder, saved)).save(IMAGES / name, optimize=True)


def level():
    from_example("levels.md", "level.png", "level.png")
    from_example("levels.md", "floor.png", "level-floor.png")


def worlds():
    for name in ("halls", "mine", "island", "roads", "biomes"):
        from_example("worlds.md", f"{name}.png", f"world-{name}.png")


def vaults():
    for name in ("dungeon", "huts", "shrines"):
        from_example("vaults.md", f"{name}.png", f"vaults-{name}.png")


def masks():
    """Each tile's number and mask, over its nine cells."""
    pen = ImageDraw.Draw(picture := Image.new("RGB", (12 * 72, 4 * 92), "white"))
    around = [(1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)]
    for tile, mask in enumerate(TILE_MASKS.tolist()):
        left, top = 72 * (tile % 12) + 9, 92 * (tile // 12) + 28
        pen.text((left + 27, top - 6), f"{tile}: {mask}", "black", anchor="ms", font_size=14)
        colours = {(1, 1): "#21202c"}
        for bit, place in enumerate(around):
            matters = bit % 2 == 0 or mask >> (bit - 1) & mask >> (bit + 1) % 8 & 1
            colours[place] = "#6b6885" if mask >> bit & 1 else "#decba4" if matters else "white"
        for (x, y), colour in colours.items():
            pen.rectangle((left + 18 * x, top + 18 * y, left + 18 * x + 16, top + 18 * y + 16), colour)
    picture.quantize(32).save(IMAGES / "masks.png")


def tiled():
    with tempfile.TemporaryDirectory() as folder:
        save(path := Path(folder, "a.tmx"), Cave(56, 22, fill=0.46, connect=True).generate(3))
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(["tmxrasterizer", "--no-smoothing", path, IMAGES / "tiled.png"], env=offscreen, check=True)


def shapes():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for style in ("marching", "square"):
            save(Path(folder, f"{style}.svg"), Cave(50, 28, connect=True).generate(7), style=style, scale=12)
        (both := Path(folder, "both.html")).write_text('<img src="marching.svg"> <img src="square.svg">')
        page = browser.new_page(viewport={"width": 1222, "height": 352})
        page.goto(both.as_uri())
        page.screenshot(path=IMAGES / "outlines.png")


def viewer():
    with serving() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{address}?format=.tmx")
        page.select_option("#example", "A mine from the side")
        settle(page)
        page.screenshot(path=IMAGES / "viewer.png")


if __name__ == "__main__":
    for draw in (gallery, caves, level, worlds, vaults, masks, tiled, shapes, viewer):
        draw()
