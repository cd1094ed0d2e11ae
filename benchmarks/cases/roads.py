"""Roads between towns. The peer gets its caves and towns from fastgen, and that time counts for both."""

from functools import partial

import numpy as np
from scipy import ndimage

import fastgen
from benchmarks.case import Race, race
from benchmarks.peers.roads import road_trees


@race("`Roads` between towns, 500 caves 80x45", "numba heap", width=80, height=45, count=500, spacing=15)
@race(
    "`Roads` between towns, a cave 2048x2048", "numba heap", width=2048, height=2048, count=1, spacing=45, gated=False
)
def roads(width, height, count, spacing):
    cost = 1 + 6 * fastgen.fields.Clouds(14)
    land = fastgen.Cave(width, height, connect=True).then(fastgen.stages.Scatter("town", spacing=spacing))
    recipe = land.then(fastgen.stages.Roads("town", cost=cost))
    # Sampling one seed at a time would be unfair to the peer, so it has its costs for nothing.
    costs = np.stack([cost.sample(0, 0, width, height, seed=seed) for seed in range(count)])
    costs *= land.batch(range(count)).floor

    def peer():
        towns = land.batch(range(count), threads=1).places["town"]
        return road_trees(costs, towns.values, towns.starts)

    def joins_all_towns(made):
        level = made[-1]
        x, y = level.places["town"].T
        return ndimage.label(level.layers["road"])[1] == 1 and level.layers["road"][y, x].all()

    return Race(partial(recipe.batch, range(count), threads=1), [peer], joins_all_towns)
