"""The seed promise: these recipes and seeds give these maps in every version. Add lines; never change one."""

import hashlib
import json
from pathlib import Path

import pytest

from fastgen.recipes.fields import from_dict

CATALOGUE = [json.loads(line) for line in (Path(__file__).parent / "data/catalogue.jsonl").read_text().splitlines()]


def digest(entry):
    recipe, seed = from_dict(entry["fields"]), entry["seed"]
    level = recipe.window(*entry["window"], seed=seed) if "window" in entry else recipe.generate(seed)
    return hashlib.sha256(level.walls.tobytes() + level.rooms.astype("<i8").tobytes()).hexdigest()[:32]


@pytest.mark.parametrize("entry", CATALOGUE, ids=lambda entry: entry["fields"]["recipe"])
def test_the_map_is_unchanged(entry):
    assert digest(entry) == entry["sha256"]
