"""Whole commands beside whole scripts, imports included. The scripts need no numba, which takes longer to load."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.case import Race, command, process, race

SMOOTHING = """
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
TO_PNG = "cv2.imwrite('peer.png', 1 - cave({}, {}, 7), [cv2.IMWRITE_PNG_BILEVEL, 1])"
JOBS = {
    "cave 120x40 -o a.txt": "np.savetxt('peer.txt', cave(120, 40, 7), '%d', '')",
    "cave 3000x2000 -o a.png": TO_PNG.format(3000, 2000),
    "cave 12000x9000 -o a.png": TO_PNG.format(12000, 9000),
    "cave 60x40 --seeds 0:30000 -o a.npy": "np.save('peer.npy', [cave(60, 40, seed) for seed in range(30000)])",
}


def run(code):
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@race("fastgen {}", *zip(JOBS))
def whole_command(line):
    return Race(
        partial(run, command(f"{line} --threads 1")),
        {"OpenCV script": partial(run, SMOOTHING + JOBS[line])},
        lambda _: Path(line.split()[-1]).stat().st_size > 4000,
        parallel=True,
    )


for job in ("cave 4096x4096 --connect --zoom 3", "rooms 80x50"):
    process(f"first-ever {job} to PNG", command(f"{job} -o a.png"), most_seconds=10, cold=True, gated=False)
