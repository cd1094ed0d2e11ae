"""Random numbers that depend on a key and a place alone, so that any part of a map can be made first."""

from typing import Any

import numpy as np

from fastgen.core.random_streams import GOLDEN, mix
from fastgen.kernels.bit_logic import ONE, Word

# Each stage draws from a key of its own. These numbers fix every user's maps.
NOISE_ROWS, NOISE_COLUMNS, CHAMBERS, TUNNELS, LAYOUT, ROOMS = range(1, 7)
PAIRS, TURNS, ZOOM_ROWS, ZOOM_COLUMNS, MAZE, SCATTER, STAMP, WIDEN, FILLS = range(8, 17)
FIELDS = 17
TRIES = 18
PICK = 30
VAULTS = 40
OVERLAY = 51
SHORTCUTS = 52


def hash_at(key: Word, index: Any) -> Word:
    """The random word that `key` gives to this `index`."""
    return mix(key + np.uint64(index) * GOLDEN)


def stage_key(key: Any, stage: int) -> Word:
    """Mix a stage's constant into a map's key, so that two stages never share numbers."""
    return hash_at(mix(np.uint64(key)), stage)


def number_below(random: Word, count: int) -> int:
    """The number from 0 up to `count` that a random word stands for."""
    return int(np.int64(random >> ONE)) % count
