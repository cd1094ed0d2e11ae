"""The sized examples of docs/vaults.md give levels that can be played, by a flood fill that is not fastgen's."""

import re

import numba
import numpy as np
import pytest

from fastgen.recipes.as_text import stages_from_text
from tests.support import ROOT

PAGE = (ROOT / "docs/vaults.md").read_text("utf-8")


def examples():
    """The page's recipes by name. Running it saves its pictures."""
    names = {}
    for code in re.findall(r"(?s)```python\n(.*?)```", PAGE):
        exec(code, names)
    command = names["RoomDungeon"](80, 50).then(*stages_from_text(re.findall("--then '(.*)'", PAGE)))
    return {"dungeon": names["dungeon"], "island": names["island"], "command": command}


@numba.njit
def is_playable(floor, start, places):
    """Whether each place has a cell of its own, which can be reached from the start."""
    height, width = floor.shape
    unclaimed = np.zeros_like(floor)  # These cells have been reached, and hold no place yet.
    unclaimed[start[1], start[0]] = True
    waiting = [start]
    while waiting:
        here_x, here_y = waiting.pop()
        for x, y in ((here_x + 1, here_y), (here_x - 1, here_y), (here_x, here_y + 1), (here_x, here_y - 1)):
            if 0 <= x < width and 0 <= y < height and floor[y, x] and not unclaimed[y, x]:
                unclaimed[y, x] = True
                waiting.append((x, y))
    unclaimed[start[1], start[0]] = False
    for x, y in places:
        if not unclaimed[y, x]:
            return False
        unclaimed[y, x] = False
    return True


def unplayable(recipe, seeds, count):
    """The seeds whose levels are broken, or lack some of their `count` places."""
    broken = []
    for level in recipe.batch(seeds):
        places = np.concatenate([cells for name, cells in level.places.items() if name != "start"])
        if len(level.rooms):
            x, y = level.rooms[0, :2].tolist()
        else:
            ((x, y),) = level.places["start"].tolist()
        if len(places) != count or not is_playable(level.floor, (x, y), places):
            broken.append(level.seed)
    return broken


@pytest.mark.usefixtures("in_scratch_folder")
@pytest.mark.parametrize(("name", "count"), [("dungeon", 8), ("island", 3), ("command", 4)])
def test_every_place_can_be_reached_and_has_a_cell_of_its_own(name, count):
    assert unplayable(examples()[name], [81892, *range(300)], count) == []
