"""From a slider's move to the next frame of the viewer, in Chromium."""

import atexit
import itertools
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache

from benchmarks.case import Race
from fastgen import Cave, metrics
from tests.browser import chromium, serving, settle

FILLS = itertools.cycle([0.46, 0.47, 0.48])

# The map is one tile, so the frame after its pixels arrive is the repainted one.
MOVE_SLIDER = """fill => new Promise(resolve => {
  const pen = OffscreenCanvasRenderingContext2D.prototype, put = pen.putImageData;
  pen.putImageData = function (...args) {
    (pen.putImageData = put).apply(this, args);
    requestAnimationFrame(() => setTimeout(resolve, 0, fill));
  };
  const slider = document.querySelector("[aria-label='fill slider']");
  slider.value = fill;
  slider.dispatchEvent(new Event("input"));
})"""


@cache
def page():
    atexit.register((running := ExitStack()).close)
    address, browser = running.enter_context(serving()), running.enter_context(chromium())
    opened = browser.new_page(viewport={"width": 1440, "height": 1120})
    opened.goto(f"{address}?recipe=Cave&width=1024&height=1024&seed=7")
    settle(opened)
    return opened


def is_shown(fill):
    settle(page())
    return int(page().inner_text("#digest"), 16) == metrics(Cave(1024, 1024, fill=fill).generate(7))["digest"]


def by_command():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "fastgen", "cave", "1024x1024", "--seed", "7", "-o", "a.png"], cwd=folder)


REPAINT = Race(
    "viewer: slider to repainted cave 1024x1024",
    lambda: page().evaluate(MOVE_SLIDER, next(FILLS)),
    {"running the command again": by_command},
    is_shown,
)
CASES = [REPAINT] if shutil.which("chromium") else []
