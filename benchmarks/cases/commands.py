"""What a user waits for: whole commands beside whole scripts, imports included, and the viewer."""

import itertools
from contextlib import ExitStack
from functools import partial

import fastgen
from benchmarks.case import Peer, Race, Size, command, race, run_python
from benchmarks.peers import OPENCV

SCRIPT = Peer("OpenCV script", OPENCV.needs)
ONE_CAVE = "`fastgen cave {size} -o a{suffix}`"

# The scripts do without numba, which takes longer to load.
CAVE_IN_OPENCV = """
import cv2, numpy as np
cv2.setNumThreads(1)
def cave(width, height, seed):
    grid = (np.random.PCG64(seed).random_raw(width * height // 4).view(np.uint16) < 29491).view(np.uint8)
    grid = grid.reshape(height, width)
    for _ in range(5):
        grid[0] = grid[-1] = grid[:, 0] = grid[:, -1] = 1
        grid = cv2.medianBlur(grid, 3)
    return grid
"""
SAVING = {
    ".txt": "np.savetxt('peer.txt', cave({}, {}, 7), '%d', '')",
    ".png": "cv2.imwrite('peer.png', 1 - cave({}, {}, 7), [cv2.IMWRITE_PNG_BILEVEL, 1])",
}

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


@race(ONE_CAVE, SCRIPT, parallel=True, size=[Size(120, 40), Size(3000, 2000), Size(12000, 9000)], suffix=".png")
@race(ONE_CAVE, SCRIPT, parallel=True, size=Size(120, 40), suffix=".txt", quick=True)
def one_cave(size, suffix):
    return Race(
        partial(run_python, command(f"cave {size} --seed 7 --threads 1 -o a{suffix}")),
        [partial(run_python, CAVE_IN_OPENCV + SAVING[suffix].format(*size))],
        lambda _: fastgen.load(f"a{suffix}") == fastgen.Cave(*size).generate(7),
    )


@race("`fastgen cave 64x64 --seeds 0:10000 -o a.npy`", SCRIPT, parallel=True)
def many_caves():
    return Race(
        partial(run_python, command("cave 64x64 --seeds 0:10000 --threads 1 -o a.npy")),
        [partial(run_python, CAVE_IN_OPENCV + "np.save('peer.npy', [cave(64, 64, seed) for seed in range(10000)])")],
        lambda _: fastgen.load("a.npy") == fastgen.Cave(64, 64).batch(range(10_000)),
    )


@race(
    "the viewer, from a slider to a repainted cave 1024x1024",
    "running the command again",
    needs=["chromium", "playwright", "starlette", "uvicorn"],
    parallel=True,
)
def repaint():
    from tests.browser import chromium, serving, settle

    with ExitStack() as starting:
        address = starting.enter_context(serving())
        page = starting.enter_context(chromium()).new_page(viewport={"width": 1440, "height": 1120})
        page.goto(f"{address}?recipe=Cave&width=1024&height=1024&seed=7")
        settle(page)
        running = starting.pop_all()

    def is_shown(fill):
        settle(page)
        level = fastgen.Cave(1024, 1024, fill=fill).generate(7)
        return int(page.inner_text("#digest"), 16) == fastgen.metrics(level)["digest"]

    fills = itertools.cycle([0.46, 0.47, 0.48])
    peer = partial(run_python, command("cave 1024x1024 --seed 7 -o a.png"))
    return Race(lambda: page.evaluate(MOVE_SLIDER, next(fills)), [peer], is_shown, close=running.close)
