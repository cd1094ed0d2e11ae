"""Random masks, each built beside its cells as numpy and scipy work them out from the samples of its noise."""

import operator
import pickle
import random

import numpy as np
import pytest
from scipy import ndimage

from fastgen import EndlessRooms, RoomDungeon, load, save
from fastgen.fields import Chance, Clouds, Floor, Marked, Near, Radius, Room, Wall, X, Y
from fastgen.recipes.as_text import stage_text, stages_from_text
from fastgen.stages import Paint, Scatter

SEED = 7
WIDTH = 150
HEIGHT = 45
EARLIER = Scatter("torch", spacing=9), Paint("moss", Clouds(12) < 0.3)
SIZED = RoomDungeon(WIDTH, HEIGHT).then(*EARLIER)
ENDLESS = EndlessRooms().then(*EARLIER)


class Builder:
    """A field comes with its numbers, and a mask with the cells where it surely holds and where it may hold."""

    def __init__(self, level, number, is_sized):
        self.level = level
        self.random = random.Random(number)
        self.is_sized = is_sized

    def field(self, depth):
        choose = self.random.choice
        if not depth or self.random.random() < 0.25:
            return self.plain_field()
        field, values = self.field(depth - 1)
        number = choose([-3, -0.5, 0.25, 2])
        match choose(["both", "both", "number", "divided", "one", "clip"]):
            case "both":
                other, others = self.field(depth - 1)
                apply = choose([operator.add, operator.sub, operator.mul])
                return apply(field, other), apply(values, others)
            case "number":
                apply = choose([operator.add, operator.sub, operator.mul])
                return apply(number, field), apply(number, values)
            case "divided":
                return field / number, values / number
            case "one":
                apply = choose([abs, operator.neg])
                return apply(field), apply(values)
        return field.clip(0.2, 0.7), values.clip(0.2, 0.7)

    def plain_field(self):
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        match self.random.choice(["clouds"] * 3 + ["x", "y"] + ["radius"] * self.is_sized):
            case "x":
                return X / WIDTH, x / WIDTH
            case "y":
                return 0.02 * Y, 0.02 * y
            case "radius":
                return Radius, np.hypot(2 * x / (WIDTH - 1) - 1, 2 * y / (HEIGHT - 1) - 1)
        clouds = Clouds(self.random.choice([3, 8, 12.5, 40, 100]), octaves=self.random.randint(1, 4))
        return clouds, clouds.sample(0, 0, WIDTH, HEIGHT, seed=SEED)

    def mask(self, depth):
        if not depth:
            return self.plain_mask()
        mask, sure, possible = self.mask(depth - 1)
        match self.random.choice(["joined", "joined", "inverted", "near", "same"]):
            case "joined":
                other, other_sure, other_possible = self.mask(depth - 1)
                join = self.random.choice([operator.and_, operator.or_])
                return join(mask, other), join(sure, other_sure), join(possible, other_possible)
            case "inverted":
                return ~mask, ~possible, ~sure
            case "near":
                reach = self.random.choice([0, 1, 2, 5, 70])
                spread = (ndimage.maximum_filter(each, 2 * reach + 1, mode="constant") for each in (sure, possible))
                return Near(mask, reach), *spread
        return mask, sure, possible

    def plain_mask(self):
        level = self.level
        if self.random.random() < 0.3:
            rooms = np.zeros(level.shape, bool)
            for x, y, width, height in level.rooms:
                rooms[y : y + height, x : x + width] = True
            torches = np.zeros(level.shape, bool)
            torches[level.places["torch"][:, 1], level.places["torch"][:, 0]] = True
            marked = [(Marked("torch"), torches), (Marked("moss"), level.layers["moss"])]
            mask, cells = self.random.choice([(Wall, level.walls), (Floor, level.floor), (Room, rooms), *marked])
            return mask, cells, cells
        field, values = self.field(2)
        if self.random.random() < 0.15:
            return Chance(self.random.choice([0.3, field])), np.zeros(level.shape, bool), np.ones(level.shape, bool)
        other, others = self.field(1) if self.random.random() < 0.5 else [round(np.median(values).item(), 2)] * 2
        compare = self.random.choice([operator.lt, operator.le, operator.gt, operator.ge])
        is_close = abs(values - others) < 1e-5  # These numbers have more digits than the noise has.
        return compare(field, other), compare(values, others) & ~is_close, compare(values, others) | is_close


def check_windows(recipe, whole, left, top, draw):
    x = draw.randrange(WIDTH)
    y = draw.randrange(HEIGHT)
    part = recipe.window(left + x, top + y, draw.randint(1, WIDTH - x), draw.randint(1, HEIGHT - y), seed=SEED)
    assert np.array_equal(part.layers["new"], whole[y : y + part.height, x : x + part.width]), recipe


def check(number, level, folder, monkeypatch):
    is_sized = number % 2
    builder = Builder(level, number, is_sized)
    mask, sure, possible = builder.mask(2)
    stage = Paint("new", mask)
    recipe = SIZED.then(stage)
    made = recipe.generate(SEED, threads=1)
    cells = made.layers["new"]
    assert (sure <= cells).all(), mask
    assert (cells <= possible).all(), mask

    assert stages_from_text([stage_text(stage)]) == [stage] == [pickle.loads(pickle.dumps(stage))]
    save(folder / "a.npz", made)
    assert load(folder / "a.npz").recipe == recipe

    if is_sized:
        check_windows(recipe, cells, 0, 0, builder.random)
    else:
        left = builder.random.choice([-(2**52), 2**52 - WIDTH])
        top = builder.random.choice([-(2**52), 2**52 - HEIGHT])
        far = ENDLESS.then(stage)
        check_windows(far, far.window(left, top, WIDTH, HEIGHT, seed=SEED).layers["new"], left, top, builder.random)

    assert np.array_equal(recipe.batch([1, SEED], threads=1).layers["new"][1], cells), mask
    with monkeypatch.context() as patch:
        patch.setattr("fastgen.pipeline.pieces.THREAD_CELLS", 100)
        patch.setattr("fastgen.fields.lattice._TILE_SIDE", 24)
        assert np.array_equal(recipe.batch([1, SEED], threads=2).layers["new"][1], cells), mask


@pytest.mark.parametrize("first", [0, 50, 100])
def test_a_mask_has_the_same_right_cells_however_it_is_made(first, tmp_path, monkeypatch):
    level = SIZED.generate(SEED)
    for number in range(first, first + 50):
        check(number, level, tmp_path, monkeypatch)
