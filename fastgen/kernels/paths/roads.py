"""Painting the cheapest ways between places, or from places to a mask."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.kernels.arrays import Table, copy_row
from fastgen.kernels.bitwise import fill_cell, has_cell, is_in, take
from fastgen.kernels.jit import helper
from fastgen.kernels.paths import networks
from fastgen.kernels.paths.cheapest import Prices, Trails, cheapest, cost_of
from fastgen.kernels.paths.nearest import CELL, DIAGONAL, REGION, X, Y, add_place, list_places, search_from
from fastgen.kernels.paths.networks import ENTERED, FIRST, LEFT, SECOND
from fastgen.kernels.paths.queues import queue_neighbours
from fastgen.kernels.paths.search import load_costs
from fastgen.kernels.paths.space import Numbers, Space, add_goal, add_source, forget, prepare
from fastgen.kernels.paths.strips import DOWN, beside, place_of
from fastgen.kernels.stopping import stoppable_kernel


@stoppable_kernel
def lay(
    out: Bits,
    maps: Bits,
    width: int,
    costs: Numbers,
    starts: Bits,
    ends: Bits,
    reach: int,
    block: Rectangle,
    plain_spaces: Any,
    notes: NDArray[np.uint32],
    tables: tuple[Table, Table, Table],
) -> int:
    """Paint each map's ways on `out`. Returns the first map whose costs will not do, or -1.

    Args:
        starts: The places.
        ends: Where their ways lead. If it is empty, they lead to each other.
        reach: How far apart a way's two ends may be, or 0 for no limit.
        block: With a reach, only the ways whose midpoint is in this `(x, y, width, height)` are painted.
        plain_spaces: Two spaces that share all but their lengths.
        notes: Four arrays as long as those lengths.
        tables: Room for any map's places, for its ends, and for a link to each place.
    """
    all_places, all_ends, links = tables
    outward, inward = Space(*plain_spaces[0]), Space(*plain_spaces[1])
    leaving, arriving = Trails(notes[0], notes[1], False, False), Trails(notes[2], notes[3], True, False)
    for index in range(len(maps)):
        prepare(outward, maps[index], width)
        prices = load_costs(outward, costs, index, DIAGONAL)
        if not prices.least:
            return index
        places = all_places[: list_places(all_places, outward, starts[index])]
        tree = links[: len(places)]
        if len(ends):
            own_ends = all_ends[: list_places(all_ends, inward, ends[index])]
            _lead(out[index], inward, arriving, prices, places, own_ends, reach, block)
        elif reach:
            _note_regions(outward, leaving.origins, places)
            tree = tree[: networks.tree_within(tree, places, reach)]
            _join_near(out[index], outward, leaving, prices, places, tree, block)
        elif len(places) > 1:
            search_from(outward, leaving, prices, places)
            search_from(inward, arriving, prices, places)
            for link in tree[: networks.tree_across_borders(tree, outward, inward, leaving, arriving)]:
                _paint_trail(out[index], outward, leaving, link[LEFT])
                _paint_trail(out[index], outward, arriving, link[ENTERED])
                _paint_corner(out[index], outward, link[LEFT], link[ENTERED])
    return -1


@helper
def _lead(
    out: Bits, space: Space, trails: Trails, prices: Prices, places: Table, ends: Table, reach: int, block: Rectangle
) -> None:
    """Paint the way from each place to the nearest of the `ends`, all from one search."""
    if not len(places):
        return
    search_from(space, trails, prices, ends)
    for place in places:
        if has_cell(space.unseen, place[CELL]):
            continue
        end = ends[trails.origins[place[CELL]]]
        is_near = (end[X] - place[X]) ** 2 + (end[Y] - place[Y]) ** 2 <= reach * reach
        if not reach or (is_near and is_in((place[X], place[Y]), block)):
            _paint_trail(out, space, trails, place[CELL])


@helper
def _join_near(
    out: Bits, space: Space, trails: Trails, prices: Prices, places: Table, tree: Table, block: Rectangle
) -> None:
    """Paint the block's part of the shortest tree of straight links.

    A link of the whole world's tree is in the tree of any area that holds it, so the blocks together leave no gap.
    """
    for link in tree:
        first, second = places[link[FIRST]], places[link[SECOND]]
        if is_in((first[X] + second[X] >> 1, first[Y] + second[Y] >> 1), block):
            add_goal(space, second[CELL])
            count = add_place(space, trails, np.int64(0), places, link[FIRST])  # type: ignore[arg-type]
            cheapest(space, count, prices, math.inf, trails)
            _paint_trail(out, space, trails, second[CELL])
            take(space.goals, second[CELL])
            forget(space, first[CELL])


@helper
def _note_regions(space: Space, regions: NDArray[np.uint32], places: Table) -> None:
    """Give the same `REGION` to places that have a way between them."""
    for index in range(len(places)):
        count = add_source(space, np.int64(0), places[index, CELL])  # type: ignore[arg-type]
        head = 0
        while head < count:
            regions[np.uint64(space.queue[head])] = index
            count = queue_neighbours(space.queue, count, space.queue[head], space.unseen, space.height)
            head += 1
        places[index, REGION] = regions[places[index, CELL]]
    copy_row(space.unseen, space.floor)


@helper
def _paint_trail(out: Bits, space: Space, trails: Trails, cell: int) -> None:
    """Paint the way between a cell and its source. Each cell becomes its own parent, so no stretch is walked twice."""
    while True:
        fill_cell(out, *place_of(cell, space.height))
        parent = int(np.int64(trails.parents[cell]))
        if parent == cell:
            return
        trails.parents[cell] = cell
        _paint_corner(out, space, cell, parent)
        cell = parent


@helper
def _paint_corner(out: Bits, space: Space, cell: int, near: int) -> None:
    """If the step is diagonal, paint the cheaper cell beside it, unless one of the two is painted already."""
    x, y = place_of(cell, space.height)
    near_x, near_y = place_of(near, space.height)
    if x != near_x and y != near_y and not (has_cell(out[y], near_x) or has_cell(out[near_y], x)):
        level, upright = beside(cell, near_x - x, space.height), cell + DOWN * (near_y - y)
        corner = (near_x, y) if cost_of(space, level) <= cost_of(space, upright) else (x, near_y)
        fill_cell(out, *corner)
