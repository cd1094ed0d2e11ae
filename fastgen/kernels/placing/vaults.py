"""Finding sites for vaults, and drawing them there."""

import math

import numpy as np

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import ONE, ONES, Word, low_bits, select
from fastgen.kernels.bitwise import has_floor, span
from fastgen.kernels.hashing import VAULTS, hash_at, stage_key
from fastgen.kernels.jit import allocating, helper, inlined, kernel
from fastgen.kernels.placing.approaches import DIGGABLE, DUG, KEPT, OLD_FLOOR, ROOMS, WAVES, Look, dig_approaches
from fastgen.kernels.placing.boards import NOTHING, clear, overlaps
from fastgen.kernels.placing.stencils import BOARDS, DRAWN, ENTRANCES, FLOOR, OWNED

# These are the walls, where vaults may lie, the rooms, the locks and places, and the cells of the new vaults.
Planes = tuple[Bits, Bits, Bits, Bits, Bits]
# This has the stencils' boards and shapes, the number of turns of each picture, and the margin of a frame.
Pictures = tuple[Bits, Table, int, int]
# This has the area that is held, all that is inside the ring, how tunnels look, and the pitch of a maze's lattice or 0.
Ground = tuple[Rectangle, Rectangle, Look, int]
# This has the side of a block, of the square in it where a vault's middle may lie, and of the part of that square which
# is searched. Last comes how far a frame reaches from its middle.
Grid = tuple[int, int, int, int]

# A search is choosy at first. It then takes only a site that cuts no way, and whose entrances are close to the floor.
# In a maze, it takes only one that keeps to the lattice.
_CHOOSY_TRIALS = 24
_SHORT_APPROACH = 5
_TRIALS_IN_A_BLOCK = 24
_TRIALS_IN_A_MAP = 2**16

# These are the outcomes at a site. The last is found too quickly to count as a trial.
_DRAWN, _REFUSED, _FAR_FROM_FLOOR = range(3)


@kernel
def place_vaults(
    sites: Table,
    planes: Planes,
    keys: Keys,
    pictures: Pictures,
    ground: Ground,
    count: int,
    grid: Grid,
    wanted: Rectangle,
) -> int:
    """Draw `count` vaults on each map, or if that is 0, one in each block of the `grid` that can reach `wanted`.

    Each gets a row of `sites`: its map, its stencil, and the x and y of its corner. Returns how many there are.
    It stops at the first map that has too few.
    """
    _, shapes, _, margin = pictures
    most_words = longest_way = 0
    for stencil in range(len(shapes)):
        width, height, _, words = shapes[stencil]
        most_words = max(most_words, words)
        longest_way = max(longest_way, width + height + 2 * margin)
    scratch = np.empty((WAVES + longest_way, most_words), np.uint64)
    walls, allowed, rooms, kept, drawn = planes
    total = 0
    for index in range(len(keys)):
        own = walls[index], allowed[index], rooms[index], kept[index], drawn[index]
        key = stage_key(keys[index], VAULTS)
        if count:
            found = _place_some(sites[total : total + count], own, pictures, ground, key, scratch)
        else:
            found = _place_on_grid(sites[total:], own, pictures, ground, key, scratch, grid, wanted)
        for site in range(total, total + found):
            sites[site, 0] = index
        total += found
        if found < count:
            break
    return total


@allocating
def _place_some(sites: Table, planes: Planes, pictures: Pictures, ground: Ground, key: Word, scratch: Bits) -> int:
    """Draw a vault for each row of `sites`, and count them. A picture that finds no site gives way to the others."""
    _, shapes, turns, _ = pictures
    choices = np.arange(len(shapes) // turns)
    remaining = len(choices)
    found = 0
    while found < len(sites) and remaining:
        key = hash_at(key, found)
        choice = _below(key, remaining)
        if _search(sites[found], planes, pictures, ground, key, scratch, choices[choice], ground[1], _TRIALS_IN_A_MAP):
            found += 1
        else:
            remaining -= 1
            choices[choice] = choices[remaining]
    return found


@helper
def _place_on_grid(
    sites: Table,
    planes: Planes,
    pictures: Pictures,
    ground: Ground,
    key: Word,
    scratch: Bits,
    grid: Grid,
    wanted: Rectangle,
) -> int:
    """The frames of two blocks never meet, so each block is decided alone. Rows are staggered, to hide the grid."""
    _, shapes, turns, _ = pictures
    pitch, play, side, reach = grid
    left = wanted[0] - reach - side
    top = wanted[1] - reach - side
    right = wanted[0] + wanted[2] + reach
    bottom = wanted[1] + wanted[3] + reach
    found = 0
    first_y = _below(key, pitch)
    for row in range((top - first_y) // pitch, (bottom - first_y) // pitch + 1):
        row_key = hash_at(key, row)
        first_x = _below(row_key, pitch)
        for column in range((left - first_x) // pitch, (right - first_x) // pitch + 1):
            block_key = hash_at(row_key, column)
            x = first_x + column * pitch + _below(hash_at(block_key, -1), play - side + 1)
            y = first_y + row * pitch + _below(hash_at(block_key, -2), play - side + 1)
            if left < x < right and top < y < bottom:
                picture = _below(block_key, len(shapes) // turns)
                middles = x, y, side, side
                found += _search(
                    sites[found], planes, pictures, ground, block_key, scratch, picture, middles, _TRIALS_IN_A_BLOCK
                )
    return found


@helper
def _search(
    site: Table,
    planes: Planes,
    pictures: Pictures,
    ground: Ground,
    key: Word,
    scratch: Bits,
    picture: int,
    middles: Rectangle,
    most_trials: int,
) -> bool:
    """Draw a picture at the first site that will do. Each turn and middle comes up once, in a scattered order."""
    _, shapes, turns, _ = pictures
    left, top, across, down = middles
    lattice = ground[3]
    total = across * down * turns
    # Leaps by the golden ratio spread out well, and with no common factor they visit every index.
    leap = int(0.6180339887 * total)
    while math.gcd(leap, total) != 1:
        leap += 1
    for attempt in range(2):
        is_choosy = attempt == 0
        trials = _CHOOSY_TRIALS if is_choosy else most_trials
        index = _below(hash_at(key, attempt), total)
        for _ in range(total):
            index = (index + leap) % total
            cell, turn = divmod(index, turns)
            stencil = picture * turns + turn
            width, height = shapes[stencil, 0], shapes[stencil, 1]
            box = left + cell % across - width // 2, top + cell // across - height // 2, width, height
            is_off_lattice = lattice and (box[0] % lattice or box[1] % lattice)
            if (is_choosy and is_off_lattice) or not _is_clear(planes, ground, box):
                continue
            outcome = _try_site(planes, pictures, ground, key, scratch, stencil, box, is_choosy)
            if outcome == _DRAWN:
                site[1], site[2], site[3] = stencil, box[0], box[1]
                return True
            trials -= outcome == _REFUSED
            if not trials:
                break
        if trials == _CHOOSY_TRIALS and not lattice:  # No site came as far as a trial, and none would next time.
            break
    return False


@helper
def _try_site(
    planes: Planes,
    pictures: Pictures,
    ground: Ground,
    key: Word,
    scratch: Bits,
    index: int,
    box: Rectangle,
    is_choosy: bool,
) -> int:
    """Draw stencil `index` in `box` if its tunnels can be dug, and return the outcome."""
    walls, _, rooms, kept, drawn = planes
    boards, shapes, _, margin = pictures
    held, _, look, lattice = ground
    _, _, start, words = shapes[index]
    stencil = boards[start : start + BOARDS * words].reshape(BOARDS, words)
    work = scratch.reshape(-1)[: len(scratch) * words].reshape(len(scratch), words)
    frame = box[0] - margin - held[0], box[1] - margin - held[1], box[2] + 2 * margin, box[3] + 2 * margin
    stride = words // (frame[3] + 2)
    if overlaps(stencil[ENTRANCES], stencil[FLOOR]) and not _has_floor_in(walls, held, frame):
        return _FAR_FROM_FLOOR
    _cover(work[DUG], frame, stride, (0, 0, held[2], held[3]))  # For now, this has the cells that exist.
    _load(work[OLD_FLOOR], walls, frame, stride)
    _load(work[ROOMS], rooms, frame, stride)
    _load(work[KEPT], kept, frame, stride)
    for word in range(words):
        work[OLD_FLOOR, word] = ~work[OLD_FLOOR, word] & work[DUG, word]
    _mark_diggable(work[DIGGABLE], frame, stride, ground)
    if lattice and is_choosy:
        _spare_posts(work[DIGGABLE], frame, stride, held, lattice)

    any_length = len(work)
    longest_detour = 0 if is_choosy and not lattice else any_length  # In a maze, every site cuts some way.
    longest_approach = _SHORT_APPROACH if is_choosy else any_length
    if not dig_approaches(work, stencil, (stride, look, key), longest_detour, longest_approach):
        return _REFUSED
    _store(walls, work[DUG], frame, stride, NOTHING)
    _store(walls, stencil[DRAWN], frame, stride, ONES)
    _store(walls, stencil[FLOOR], frame, stride, NOTHING)
    _store(kept, stencil[OWNED], frame, stride, ONES)
    _store(drawn, stencil[OWNED], frame, stride, ONES)
    return _DRAWN


@helper
def _is_clear(planes: Planes, ground: Ground, box: Rectangle) -> bool:
    """Whether a box lies where it may, with a gap of one cell between it and any room or kept cell."""
    _, allowed, rooms, kept, _ = planes
    held, (left, top, across, down), _, _ = ground
    x, y, width, height = box
    if x < left or y < top or x + width > left + across or y + height > top + down:
        return False
    x -= held[0]
    y -= held[1]
    for word in range((x - 1) >> 6, ((x + width) >> 6) + 1):
        cells = span(word, x - 1, x + width + 1)
        for row in range(y - 1, y + height + 1):
            if (rooms[row, word] | kept[row, word]) & cells:
                return False
    return not has_floor(allowed, x, y, width, height)  # A clear bit is what this looks for.


@inlined
def _has_floor_in(walls: Bits, held: Rectangle, frame: Rectangle) -> bool:
    left, top, width, height = frame
    return has_floor(walls, left, top, min(width, held[2] - left), height)  # The spare bits would pass for floor.


@helper
def _mark_diggable(board: Bits, frame: Rectangle, stride: int, ground: Ground) -> None:
    """Make `board` the whole frame but for the map's ring and the frame's own edge, which keeps two frames apart."""
    held, inside, _, _ = ground
    left = max(inside[0] - held[0], frame[0] + 1)
    top = max(inside[1] - held[1], frame[1] + 1)
    right = min(inside[0] + inside[2] - held[0], frame[0] + frame[2] - 1)
    bottom = min(inside[1] + inside[3] - held[1], frame[1] + frame[3] - 1)
    _cover(board, frame, stride, (left, top, right - left, bottom - top))


@helper
def _spare_posts(board: Bits, frame: Rectangle, stride: int, held: Rectangle, lattice: int) -> None:
    """Clear the cells where a maze's walls cross."""
    for y in range(-(frame[1] + held[1]) % lattice, frame[3], lattice):
        for x in range(-(frame[0] + held[0]) % lattice, frame[2], lattice):
            board[(y + 1) * stride + (x >> 6)] &= ~(ONE << np.uint64(x & 63))


@helper
def _cover(board: Bits, frame: Rectangle, stride: int, area: Rectangle) -> None:
    """Make `board` the cells of the frame that lie in `area`."""
    left, top, width, height = frame
    clear(board)
    for word in range(stride):
        cells = span(word, area[0] - left, min(area[0] + area[2] - left, width))
        for row in range(max(area[1] - top, 0), min(area[1] + area[3] - top, height)):
            board[(row + 1) * stride + word] = cells


@helper
def _load(board: Bits, plane: Bits, frame: Rectangle, stride: int) -> None:
    """Make `board` the frame's part of a plane."""
    left, top, width, height = frame
    shift = np.uint64(left & 63)
    clear(board)
    for word in range(stride):
        first = (left >> 6) + word
        cells = low_bits(width - 64 * word)
        for y in range(max(top, 0), min(top + height, len(plane))):
            low = plane[y, first] >> shift if 0 <= first < plane.shape[1] else NOTHING
            high = plane[y, first + 1] << ONE << (np.uint64(63) - shift) if 0 <= first + 1 < plane.shape[1] else NOTHING
            board[(y - top + 1) * stride + word] = (low | high) & cells


@helper
def _store(plane: Bits, board: Bits, frame: Rectangle, stride: int, value: Word) -> None:
    """Give the board's cells this `value` in the plane, which holds them all."""
    left, top, _, height = frame
    shift = np.uint64(left & 63)
    for word in range(stride):
        first = (left >> 6) + word
        for row in range(height):
            cells = board[(row + 1) * stride + word]
            low = cells << shift
            if low:
                plane[top + row, first] = select(low, value, plane[top + row, first])
            high = cells >> ONE >> (np.uint64(63) - shift)
            if high:
                plane[top + row, first + 1] = select(high, value, plane[top + row, first + 1])


@inlined
def _below(random: Word, count: int) -> int:
    return int(np.int64(random >> ONE)) % count
