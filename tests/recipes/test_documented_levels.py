"""The levels of docs/levels.md can be played: a flood fill reaches each place, and no two share a cell."""

import numba
import numpy as np
import pytest

from fastgen import RoomDungeon
from fastgen.fields import Distance, Room
from fastgen.stages import Pick
from tests.examples import examples
from tests.support import ROOT


def documented_recipes():
    """Each example's `recipe`, and the variants that the page gives in its text and as a command."""
    blocks = [code for _, code in examples(ROOT / "docs/levels.md") if "\nrecipe = " in code]
    setups = [code.partition("\nlevel = ")[0].partition("\nfor ")[0] for code in blocks]
    cave = setups[0].replace("RoomDungeon(80, 50, loops=0.3)", "Cave(80, 50, fill=0.52, min_floor=12, connect=True)")
    for code in (*setups, cave.replace("Room & ", "")):
        exec(code, names := {})
        yield names["recipe"]
    yield RoomDungeon(80, 50).then(Pick("start", where=Room), Pick("exit", best=Distance("start")))


@numba.njit
def flooded(floor, starts):
    reached = np.zeros_like(floor)
    _, height, width = floor.shape
    for index in range(len(floor)):
        waiting = [(starts[index, 0], starts[index, 1])]
        reached[index, starts[index, 1], starts[index, 0]] = True
        while waiting:
            left, top = waiting.pop()
            for x, y in ((left - 1, top), (left + 1, top), (left, top - 1), (left, top + 1)):
                if 0 <= x < width and 0 <= y < height and floor[index, y, x] and not reached[index, y, x]:
                    reached[index, y, x] = True
                    waiting.append((x, y))
    return reached


def check_places(levels):
    reached = flooded(levels.floor, levels.places["start"].values)
    for name, places in levels.places.items():
        cells = places.owners(), *places.values.T[::-1]
        assert reached[cells].all(), f"a {name} is out of reach, or on another place"
        reached[cells] = False
        if name != "gold" and "vault" in levels.layers:
            assert not levels.layers["vault"][cells].any()


@pytest.mark.parametrize("recipe", list(documented_recipes()))
def test_each_place_can_be_reached_and_has_its_own_cell(recipe):
    check_places(recipe.batch(range(1000)))
