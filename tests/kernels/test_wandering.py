import numpy as np
import pytest

from fastgen import WalkDungeon
from fastgen.core.random_streams import draw, first_state
from fastgen.directions import CARDINAL
from fastgen.kernels.hashing import LAYOUT, stage_key


def plain_walks(width, height, walks, length, seed):
    """A step at a time, on bools."""
    floor = np.zeros((height, width), np.bool_)
    with np.errstate(over="ignore"):
        state = first_state(int(stage_key(seed, LAYOUT)))
    for _ in range(walks):
        x, y = width // 2, height // 2
        floor[y, x] = True
        for step in range(length):
            if step % 16 == 0:
                picks, state = draw(state)
            dx, dy = CARDINAL[picks >> 2 * (step % 16) & 3]
            x, y = min(max(x + dx, 1), width - 2), min(max(y + dy, 1), height - 2)
            floor[y, x] = True
    return floor


@pytest.mark.parametrize("size", [(3, 3), (19, 200), (20, 20), (64, 64), (65, 63), (128, 41), (150, 129), (500, 400)])
@pytest.mark.parametrize(("walks", "length"), [(3, 50), (40, 7), (9, 403), (2, 15_001)])
def test_walks_dig_the_same_on_and_off_the_canvas(size, walks, length):
    made = WalkDungeon(*size, walks=walks, length=length, restart=False).batch([3, 4])
    assert np.array_equal(made.floor, [plain_walks(*size, walks, length, seed) for seed in (3, 4)])
