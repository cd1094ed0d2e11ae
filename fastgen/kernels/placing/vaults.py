"""Finding sites for vaults, and drawing them there.

A site is a turn of a picture and the *box* that it would cover. Most are refused by quick tests of the planes. The rest
get a *trial*, in which `approaches` tries to dig the tunnels that the vault would need. Boxes count from the corner of
the planes, and so does `Siting.inside`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import ONES, Word
from fastgen.kernels.bitwise import NOTHING, clip, dig_cell, fill, has_floor, paint, span
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.hashing import VAULTS, hash_at, number_below, stage_key
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.placing import stencils
from fastgen.kernels.placing.approaches import DIGGABLE, DUG, KEPT, OLD_FLOOR, ROOMS, Digging, dig_approaches
from fastgen.kernels.placing.stencils import DRAWN, FLOOR, HEIGHT, OWNED, WIDTH, VaultBlocks
from fastgen.kernels.stopping import stop_if_failed, stoppable_kernel

# A search first takes only a site that cuts no way and whose entrances are near the floor, or in a maze one on the
# lattice. After this many failed trials it starts again, and takes any site that can be dug.
_CHOOSY_TRIALS = 24
_SHORT_APPROACH = 5
_TRIALS_IN_A_BLOCK = 24
_TRIALS_IN_A_MAP = 2**16

# `_fits_anywhere` tests about this many sites in the time that a search takes for one.
_SITES_IN_A_BULK_TEST = 512

# A search looks for Ctrl-C once in this many sites, and once in this many trials. They are primes, so that a check is
# as likely at each turn of a picture.
_SITES_BETWEEN_CHECKS = 65_521
_TRIALS_BETWEEN_CHECKS = 509
_MAPS_BETWEEN_CHECKS = 32  # Maps that fail are slow, and another thread may have found the recipe hopeless by now.


class Ground(NamedTuple):
    """The planes of one map, or of a batch."""

    walls: Bits
    allowed: Bits  # A vault's box may lie on these cells.
    rooms: Bits
    kept: Bits  # These are the locked cells and the places.
    drawn: Bits  # These are the cells of the new vaults.


class Siting(NamedTuple):
    """What is the same for every map of a batch."""

    boards: Bits  # These two are the `Stencils`.
    shapes: Table
    turns: int
    margin: int
    held: Rectangle  # The planes hold this part of the world.
    inside: Rectangle  # This is the world without its outermost ring.
    girth: int
    wanders: bool
    lattice: int  # The posts of a maze are this far apart. Elsewhere it is 0.
    work: Bits  # The rest is working memory: the boards of `approaches`, a plane, and a list of the pictures.
    blocked: Bits
    choices: Table


@stoppable_kernel
def place_vaults(sites: Table, planes: Any, keys: Keys, fields: Any, count: int, blocks: Any, wanted: Rectangle) -> int:
    """Draw `count` vaults on each map, or if that is 0, one in each block that can reach `wanted`.

    Each gets a row of `sites`: its map, its stencil, and the x and y of its corner. Returns how many there are. A
    map may get too few. The `Ground`, `Siting` and `VaultBlocks` come as plain tuples, for speed.
    """
    walls, allowed, rooms, kept, drawn = planes
    siting = Siting(*fields)
    total = 0
    for index in range(len(keys)):
        ground = Ground(walls[index], allowed[index], rooms[index], kept[index], drawn[index])
        key = stage_key(keys[index], VAULTS)
        if count:
            found = _place_some(sites[total : total + count], ground, siting, key)
        else:
            found = _place_in_blocks(sites[total:], ground, siting, key, VaultBlocks(*blocks), wanted)
        for site in range(total, total + found):
            sites[site, 0] = index
        total += found
        if found < count and index % _MAPS_BETWEEN_CHECKS == 0:
            stop_if_failed()
    return total


@helper
def _place_some(sites: Table, ground: Ground, siting: Siting, key: Word) -> int:
    """Draw a vault for each row of `sites`, and count them. A picture that finds no site gives way to the others."""
    choices = siting.choices
    remaining = len(siting.shapes) // siting.turns
    for picture in range(remaining):
        choices[picture] = picture
    found = 0
    while found < len(sites) and remaining:
        key = hash_at(key, found)
        choice = number_below(key, remaining)
        if _search(sites[found], ground, siting, key, choices[choice], siting.inside, _TRIALS_IN_A_MAP):
            found += 1
        else:
            remaining -= 1
            choices[choice] = choices[remaining]
    return found


@helper
def _place_in_blocks(
    sites: Table, ground: Ground, siting: Siting, key: Word, blocks: VaultBlocks, wanted: Rectangle
) -> int:
    """Draw a vault in each block that has a site and can reach `wanted`, and count them.

    The frames of two blocks never meet, so each is decided alone. Each row of blocks is shifted, to hide the grid.
    """
    pitch, side = blocks.block_side, blocks.searched_side
    left = wanted[0] - blocks.reach - side
    top = wanted[1] - blocks.reach - side
    right = wanted[0] + wanted[2] + blocks.reach
    bottom = wanted[1] + wanted[3] + blocks.reach
    found = 0
    first_y = number_below(key, pitch)
    for row in range((top - first_y) // pitch, (bottom - first_y) // pitch + 1):
        row_key = hash_at(key, row)
        first_x = number_below(row_key, pitch)
        for column in range((left - first_x) // pitch, (right - first_x) // pitch + 1):
            block_key = hash_at(row_key, column)
            x = first_x + column * pitch + number_below(hash_at(block_key, -1), blocks.site_side - side + 1)
            y = first_y + row * pitch + number_below(hash_at(block_key, -2), blocks.site_side - side + 1)
            if left < x < right and top < y < bottom:
                picture = number_below(block_key, len(siting.shapes) // siting.turns)
                middles = x - siting.held[0], y - siting.held[1], side, side
                found += _search(sites[found], ground, siting, block_key, picture, middles, _TRIALS_IN_A_BLOCK)
    return found


@helper
def _search(
    site: Table, ground: Ground, siting: Siting, key: Word, picture: int, middles: Rectangle, most_trials: int
) -> bool:
    """Draw a picture at the first site that will do. Each turn and middle comes up once, in a scattered order."""
    left, top, across, down = middles
    turns, lattice, held = siting.turns, siting.lattice, siting.held
    total = across * down * turns
    # Leaps by the golden ratio spread out well, and with no common factor they visit every index.
    leap = int(0.6180339887 * total)
    while math.gcd(leap, total) != 1:
        leap += 1
    for attempt in range(2):
        is_choosy = attempt == 0
        trials = _CHOOSY_TRIALS if is_choosy else most_trials
        index = number_below(hash_at(key, attempt), total)
        for visited in range(total):
            # Once fruitless sites have taken as long as the bulk test would, that test says whether to go on.
            is_in_doubt = is_choosy and trials == _CHOOSY_TRIALS and visited == 32 + total // _SITES_IN_A_BULK_TEST
            if is_in_doubt and not _fits_anywhere(ground, siting, picture, middles):
                return False
            index += leap if index + leap < total else leap - total
            if index % _SITES_BETWEEN_CHECKS == _SITES_BETWEEN_CHECKS - 1:
                stop_if_failed()
            cell, turn = divmod(index, turns)
            stencil = picture * turns + turn
            width, height = siting.shapes[stencil, WIDTH], siting.shapes[stencil, HEIGHT]
            box = left + cell % across - width // 2, top + cell // across - height // 2, width, height
            is_off_lattice = lattice and ((held[0] + box[0]) % lattice or (held[1] + box[1]) % lattice)
            if (is_choosy and is_off_lattice) or not _is_clear(ground, siting, box):
                continue
            if _is_far_from_floor(ground, siting, stencil, box):
                continue
            if hash_at(key, index) % np.uint64(_TRIALS_BETWEEN_CHECKS) == 0:
                stop_if_failed()
            if _try_site(ground, siting, key, stencil, box, is_choosy):
                site[1], site[2], site[3] = stencil, held[0] + box[0], held[1] + box[1]
                return True
            trials -= 1
            if not trials:
                break
        if trials == _CHOOSY_TRIALS and not lattice:  # No site came as far as a trial, and none would next time.
            break
    return False


@helper
def _try_site(ground: Ground, siting: Siting, key: Word, index: int, box: Rectangle, is_choosy: bool) -> bool:
    """Draw stencil `index` in `box` if its tunnels can be dug, and return whether they can."""
    lattice = siting.lattice
    start, words = siting.shapes[index, stencils.START], siting.shapes[index, stencils.WORDS]
    stencil = siting.boards[start : start + stencils.BOARDS * words].reshape(-1, words)
    work = siting.work.reshape(-1)[: len(siting.work) * words].reshape(-1, words)
    frame = x, y, _, height = _frame(siting, box)
    stride = words // (height + 2)
    _load(work.reshape(-1, height + 2, stride), ground, siting, frame, lattice if is_choosy else 0)

    any_length = len(work)
    longest_detour = 0 if is_choosy and not lattice else any_length  # In a maze, every site cuts some way.
    longest_approach = _SHORT_APPROACH if is_choosy else any_length
    digging = Digging(stride, siting.girth, siting.wanders, key)
    if not dig_approaches(work, stencil, digging, longest_detour, longest_approach):
        return False
    paint(ground.walls, work[DUG].reshape(-1, stride), x, y - 1, NOTHING)
    picture = stencil.reshape(-1, height + 2, stride)
    top, bottom = 1 + siting.margin, 1 + siting.margin + box[3]  # The picture lies in these rows of its boards.
    paint(ground.walls, picture[DRAWN, top:bottom], x, box[1], ONES)
    paint(ground.walls, picture[FLOOR, top:bottom], x, box[1], NOTHING)
    paint(ground.kept, picture[OWNED, top:bottom], x, box[1], ONES)
    paint(ground.drawn, picture[OWNED, top:bottom], x, box[1], ONES)
    return True


@helper
def _load(work: Bits, ground: Ground, siting: Siting, frame: Rectangle, lattice: int) -> None:
    """Fill in the boards that `dig_approaches` reads. Here each is cut into its rows, the spare ones too."""
    x, y, width, height = frame
    work[:DUG].fill(0)
    floor, diggable = work[OLD_FLOOR, 1:-1], work[DIGGABLE, 1:-1]
    fill(floor, -x, -y, min(siting.held[2], x + width), siting.held[3])  # There is no floor beyond the planes.
    paint(floor, ground.walls, -x, -y, NOTHING)
    paint(work[ROOMS, 1:-1], ground.rooms, -x, -y, ONES)
    paint(work[KEPT, 1:-1], ground.kept, -x, -y, ONES)
    # The frame's own edge is never dug, which keeps two frames apart. Nor is the map's ring, or a post of the lattice.
    fill(diggable, 1, 1, width - 2, height - 2)
    left, top, across, down = siting.inside
    clip(diggable, left - x, top - y, across, down)
    if lattice:
        for post_y in range(-(siting.held[1] + y) % lattice, height, lattice):
            for post_x in range(-(siting.held[0] + x) % lattice, width, lattice):
                dig_cell(diggable, post_x, post_y)


@inlined
def _frame(siting: Siting, box: Rectangle) -> Rectangle:
    x, y, width, height = box
    return x - siting.margin, y - siting.margin, width + 2 * siting.margin, height + 2 * siting.margin


@inlined
def _is_clear(ground: Ground, siting: Siting, box: Rectangle) -> bool:
    """Whether a box lies where it may, with a gap of one cell between it and any room or kept cell."""
    left, top, across, down = siting.inside
    x, y, width, height = box
    if x < left or y < top or x + width > left + across or y + height > top + down:
        return False
    for word in range((x - 1) >> 6, ((x + width) >> 6) + 1):
        cells = span(word, x - 1, x + width + 1)
        for row in range(y - 1, y + height + 1):
            if (ground.rooms[row, word] | ground.kept[row, word]) & cells:
                return False
    return not has_floor(ground.allowed, x, y, width, height)  # A clear bit is what this looks for.


@helper
def _fits_anywhere(ground: Ground, siting: Siting, picture: int, middles: Rectangle) -> bool:
    """Whether `_is_clear` holds for any of the `middles`, upright or on its side. It tests a word of sites at once."""
    inside = siting.inside
    for stencil in range(picture * siting.turns, picture * siting.turns + min(siting.turns, 2)):
        width, height = siting.shapes[stencil, WIDTH], siting.shapes[stencil, HEIGHT]
        # These bound the top left corners of the boxes.
        left = max(middles[0] - width // 2, inside[0])
        top = max(middles[1] - height // 2, inside[1])
        right = min(middles[0] + middles[2] - width // 2, inside[0] + inside[2] - width + 1)
        bottom = min(middles[1] + middles[3] - height // 2, inside[1] + inside[3] - height + 1)
        if left >= right or top >= bottom:
            continue
        first = (left - 1) >> 6
        rows, words = bottom + height - top + 1, ((right + width - 1) >> 6) + 1 - first
        blocked = siting.blocked[: rows * words].reshape(rows, words)
        for y in range(rows):
            for word in range(words):
                blocked[y, word] = ground.rooms[top - 1 + y, first + word] | ground.kept[top - 1 + y, first + word]
        dilate(blocked, 1, 1, 1, 1)
        for y in range(rows):
            for word in range(words):
                blocked[y, word] |= ~ground.allowed[top - 1 + y, first + word]
        dilate(blocked, width - 1, height - 1, 0, 0)
        if has_floor(blocked, left - 64 * first, 1, right - left, bottom - top):
            return True
    return False


@inlined
def _is_far_from_floor(ground: Ground, siting: Siting, index: int, box: Rectangle) -> bool:
    """Whether stencil `index` has an entrance, and its frame has no floor for a tunnel to lead to."""
    left, top, width, height = _frame(siting, box)
    width = min(width, siting.held[2] - left)  # The spare bits would pass for floor.
    return siting.shapes[index, stencils.HAS_ENTRANCE] and not has_floor(ground.walls, left, top, width, height)
