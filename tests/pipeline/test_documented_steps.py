"""The stage and the generator of docs/architecture.md, in batches, windows and threads."""

import re
from pathlib import Path

import numpy as np
import pytest

from fastgen import Cave, metrics
from fastgen.fields import Near, Wall
from fastgen.pipeline.stage import Step
from tests.support import held

PAGE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def declared(name):
    names = {"__name__": __name__}
    exec(next(example for example in EXAMPLES if f"class {name}(" in example), names)
    return names[name]


def test_the_page_lists_the_whole_protocol():
    listed = re.findall(r"^\| `(\w+)", PAGE.partition("### The protocol")[2].partition("\n## ")[0], re.MULTILINE)
    assert set(listed) == {name for name in vars(Step) if not name.startswith("_")}


@pytest.mark.parametrize("threads", [1, 8])
def test_the_generators_batch_is_its_single_maps(threads):
    recipe = declared("Halls")(200, 150)
    batch = recipe.batch(range(80), threads=threads)
    assert (metrics(batch)["regions"] == 1).all()
    assert len({level.rooms.tobytes() for level in batch}) == 80
    for seed in (0, 41, 79):
        assert held(batch[seed]) == held(recipe.generate(seed))
    assert np.array_equal(recipe.world(7).window(30, 20, 50, 40).walls, batch[7].walls[20:60, 30:80])


def test_the_stages_batches_windows_and_threads_agree_with_single_maps():
    recipe = Cave(1600, 1400).then(declared("Stalactites")(Near(~Near(Wall, 2), 4), 0.5))
    whole = recipe.generate(7, threads=1)
    assert whole.layers["limestone"].any()
    assert held(recipe.generate(7, threads=8)) == held(whole) == held(recipe.batch([1, 7])[1])
    part = recipe.window(700, 640, 130, 120, seed=7)
    assert np.array_equal(part.walls, whole.walls[640:760, 700:830])
    assert np.array_equal(part.layers["limestone"], whole.layers["limestone"][640:760, 700:830])
