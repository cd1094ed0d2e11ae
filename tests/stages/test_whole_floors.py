"""A floor with ruins, loops, lava, gates and monsters can be played, as scipy's labelling finds."""

import numpy as np
import pytest
from scipy import ndimage

from fastgen import Cave, RoomDungeon
from fastgen.fields import Clouds, Distance
from fastgen.stages import Connect, Gate, Obstacle, Overlay, Pick, Scatter, Shortcuts


def floors(gates):
    return Cave(80, 45, fill=0.54, min_floor=12).then(
        Overlay(RoomDungeon(80, 45), where=Clouds(40) < 0.5),
        Connect(),
        Shortcuts(),
        Obstacle("lava", Clouds(12) < 0.15, crossing="bridge"),
        Pick("start"),
        Pick("exit", best=Distance("start")),
        *(Gate(f"gate{number}", key=f"key{number}") for number in range(gates)),
        Scatter("monster", spacing=6, where=Distance("start") > 12),
    )


def check(level, gates):
    places = {name: (cells[:, 1], cells[:, 0]) for name, cells in level.places.items()}
    everything = np.concatenate(list(level.places.values()))
    assert len(np.unique(everything, axis=0)) == len(everything)
    assert ndimage.label(level.floor)[1] == 1
    assert all(level.floor[cells].all() for cells in places.values())
    assert not (level.layers["lava"] & level.floor).any()

    shut = set(range(gates))
    while shut:
        floor = level.floor.copy()
        for number in shut:
            floor[places[f"gate{number}"]] = False
        labels = ndimage.label(floor)[0]
        reached = labels == labels[places["start"]]
        assert not reached[places["exit"]].any()
        found = {number for number in shut if reached[places[f"key{number}"]].all()}
        assert found
        shut -= found


@pytest.mark.parametrize("gates", [1, 3])
def test_each_gate_opens_in_turn_and_bars_the_exit_until_then(gates):
    for level in floors(gates).batch(range(300)):
        check(level, gates)


def test_an_end_that_would_come_after_the_gate_is_refused():
    with pytest.raises(ValueError, match=r"Pick\('exit'\) adds a start or an exit, which could undo Gate"):
        RoomDungeon(80, 45).then(Gate(), Pick("exit"))
