"""Finding the gaps that take long to walk round, and digging through them.

A gap is a straight stretch of wall with floor at both ends. It belongs to the fixed block that holds its first cell,
and a block tries its gaps shortest first. Blocks take four turns, by whether their column and their row are odd. Those
of one turn are too far apart to affect each other, and see all that earlier turns have dug.
"""

from typing import Any, NamedTuple

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, dig_cell, first_one, has_floor, is_set, span
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.hashing import SHORTCUTS, stage_key
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.placing.boards import cells_from
from fastgen.kernels.placing.short_walks import walk_length
from fastgen.kernels.regions.tunnels import Cell, Site, dig_tunnel
from fastgen.kernels.stopping import stop_if_failed, stoppable_kernel

_ALONG_X, _ALONG_Y = range(2)


class Work(NamedTuple):
    """What is the same for every map of a batch."""

    held: Rectangle  # The planes hold this part of the world.
    inside: Rectangle  # This is the world without its outermost ring.
    blocks: Rectangle  # The blocks that fill this part of the world are run.
    block_side: int
    detour: int
    reach: int
    girth: int
    sway: int  # A tunnel may stray this far to each side. If it is 0, tunnels are straight.
    pitch: int  # The posts of a maze are this far apart. Elsewhere it is 0.
    floor: Bits  # The rest is working memory. This plane has the floor as it was before any digging.
    diggable: Bits  # For each axis, a plane has the cells that a tunnel along it may take.
    gaps: Bits  # For each length and axis, a block's plane has the first cells of the gaps that are still to try.
    boards: Bits


class _Gap(NamedTuple):
    axis: int
    line: int  # This is its row if it lies along x, or else its column.
    before: int  # These two say where the floor at its ends lies on that line.
    after: int


@stoppable_kernel
def dig_shortcuts(maps: Bits, rooms: Bits, locked: Bits, keys: Keys, fields: Any) -> None:
    """Dig in place, and use up `rooms` and `locked`. The `Work` comes as a plain tuple, for speed."""
    work = Work(*fields)
    left, top, across, down = work.blocks
    side = work.block_side
    blocks_between_checks = 2**25 // (work.detour**2 * side) + 1
    done = 0
    for index in range(len(maps)):
        _survey(work, maps[index], rooms[index], locked[index])
        key = stage_key(keys[index], SHORTCUTS)
        for turn in range(4):
            for y in range(top + (top // side + turn // 2) % 2 * side, top + down, 2 * side):
                for x in range(left + (left // side + turn) % 2 * side, left + across, 2 * side):
                    _run_block(work, maps[index], key, (x - work.held[0], y - work.held[1]))
                    done += 1
                    if done % blocks_between_checks == 0:
                        stop_if_failed()


@helper
def _survey(work: Work, walls: Bits, rooms: Bits, locked: Bits) -> None:
    """A tunnel keeps a cell clear of locks. It may go straight through a room's wall, but never along it."""
    held, inside = work.held, work.inside
    level, upright = work.diggable[_ALONG_X], work.diggable[_ALONG_Y]  # For now, they hold those walls of the rooms.
    copy_row(level.reshape(-1), rooms.reshape(-1))
    copy_row(upright.reshape(-1), rooms.reshape(-1))
    for plane, along_x, along_y in ((level, 0, 1), (upright, 1, 0), (rooms, 1, 1), (locked, 1, 1)):
        dilate(plane, along_x, along_y, along_x, along_y)
    left, top = inside[0] - held[0], inside[1] - held[1]
    for word in range(walls.shape[1]):
        cells = span(word, 0, held[2])
        cells_inside = cells & span(word, left, left + inside[2])
        for y in range(len(walls)):
            corners = rooms[y, word] & ~level[y, word] & ~upright[y, word]
            free = cells_inside & ~(corners | locked[y, word]) if top <= y < top + inside[3] else NOTHING
            level[y, word] = free & ~level[y, word]
            upright[y, word] = free & ~upright[y, word]
            work.floor[y, word] = cells & ~walls[y, word]


@helper
def _run_block(work: Work, walls: Bits, key: Word, corner: Cell) -> None:
    """Try the gaps of a block, as far as the planes hold it."""
    left, top = max(corner[0], 0), max(corner[1], 0)
    rows = min(corner[1] + work.block_side, len(walls)) - top
    words = min((corner[0] + work.block_side) >> 6, walls.shape[1]) - (left >> 6)
    _find_gaps(work, left, top, rows, words)
    for length in range(1, work.reach + 1):
        for axis in range(2):
            starts = work.gaps[length - 1, axis]
            for word in range(words):
                for row in range(rows):
                    while starts[row, word]:
                        x, y = left + 64 * word + first_one(starts[row, word]), top + row
                        starts[row, word] &= starts[row, word] - ONE
                        first, line = _turned(axis, x, y)
                        _try_gap(work, walls, key, _Gap(axis, line, first - 1, first + length), (left, top))


@helper
def _find_gaps(work: Work, left: int, top: int, rows: int, words: int) -> None:
    floor, gaps = work.floor, work.gaps
    level, upright = work.diggable[_ALONG_X], work.diggable[_ALONG_Y]
    for word in range(words):
        x = left + 64 * word
        for row in range(rows):
            y = top + row
            # A cell stays in one of these while it has floor behind it, and nothing but diggable wall ahead.
            along_x = cells_from(floor, x - 1, y) & ~floor[y, x >> 6]
            along_y = floor[y - 1, x >> 6] & ~floor[y, x >> 6] if y else NOTHING
            for length in range(1, work.reach + 1):
                along_x &= cells_from(level, x + length - 1, y)
                ended = gaps[length - 1, _ALONG_X, row, word] = along_x & cells_from(floor, x + length, y)
                along_x ^= ended
                ended = NOTHING
                if y + length < len(floor):
                    along_y &= upright[y + length - 1, x >> 6]
                    ended = along_y & floor[y + length, x >> 6]
                gaps[length - 1, _ALONG_Y, row, word] = ended
                along_y ^= ended


@inlined
def _try_gap(work: Work, walls: Bits, key: Word, gap: _Gap, corner: Cell) -> None:
    if not (work.sway or _fits_corridor(work, gap)):
        return
    start, end = _turned(gap.axis, gap.before, gap.line), _turned(gap.axis, gap.after, gap.line)
    walk = walk_length(walls, work.held[2], start, end, work.detour, work.boards)
    if walk > work.detour:
        _dig(work, walls, key, gap)
    else:
        for side in (-1, 1):
            _drop_gaps_beside(work, gap, side, work.detour - walk, corner)


@inlined
def _fits_corridor(work: Work, gap: _Gap) -> bool:
    """Whether a straight tunnel has its full width from end to end. In a maze, it must lie between two posts."""
    _, first_line = _turned(gap.axis, work.held[0], work.held[1])
    if work.pitch and (first_line + gap.line) % work.pitch != 1:
        return False
    for line in range(gap.line + 1, gap.line + work.girth):
        if not (_is_floor(work, gap.axis, gap.before, line) and _is_floor(work, gap.axis, gap.after, line)):
            return False
    return work.girth == 1 or _is_diggable(work, gap.axis, _bed(gap, 0, work.girth))


@helper
def _dig(work: Work, walls: Bits, key: Word, gap: _Gap) -> None:
    """Dig within a rectangle round the gap. A wandering tunnel gets the widest one that it may take."""
    bed = _bed(gap, 0, work.girth)
    if work.sway:
        lines_before, lines_after = _free_lines(work, gap, -1), _free_lines(work, gap, 1)
        bed = _bed(gap, lines_before, lines_before + 1 + lines_after)
    left, top, _, _ = work.held
    x, y = _turned(gap.axis, gap.before, gap.line)
    to_x, to_y = _turned(gap.axis, gap.after, gap.line)
    site = Site(work.held, (left + bed[0], top + bed[1], bed[2], bed[3]), work.girth, key)
    dig_tunnel(walls, site, (left + x, top + y), (left + to_x, top + to_y))


@helper
def _free_lines(work: Work, gap: _Gap, side: int) -> int:
    """How many lines on one side of a gap a wandering tunnel may take."""
    most = work.sway + work.girth // 2
    for lines in range(most):
        if not _is_diggable(work, gap.axis, _bed(gap, -side * (lines + 1), 1)):
            return lines
    return most


@inlined
def _drop_gaps_beside(work: Work, gap: _Gap, side: int, spare_steps: int, corner: Cell) -> None:
    """Follow both faces of the wall to one side. The gaps within `spare_steps` of this one need no search."""
    axis, line, before, after = gap
    while True:
        next_before = _next_face(work, axis, before, line, side, 1)
        next_after = _next_face(work, axis, after, line, side, -1)
        spare_steps -= 2 + abs(next_before - before) + abs(next_after - after)
        line, before, after = line + side, next_before, next_after
        length = after - before - 1
        if spare_steps < 0 or not 1 <= length <= work.reach:
            return
        x, y = _turned(axis, before + 1, line)
        if 0 <= x - corner[0] < work.block_side and 0 <= y - corner[1] < work.block_side:
            dig_cell(work.gaps[length - 1, axis], x - corner[0], y - corner[1])


@inlined
def _next_face(work: Work, axis: int, at: int, line: int, side: int, inward: int) -> int:
    """Walk from the floor `at` one face of a wall to that face on the next line. With no way, it gives a far place."""
    if _is_floor(work, axis, at, line + side):
        for _ in range(work.reach):
            if not _is_floor(work, axis, at + inward, line + side):
                break
            at += inward
        return at
    for back in range(1, work.reach):
        if not _is_floor(work, axis, at - back * inward, line):
            break
        if _is_floor(work, axis, at - back * inward, line + side):
            return at - back * inward
    return at - work.detour * inward


@inlined
def _turned(axis: int, along: int, across: int) -> Cell:
    """The x and y for two numbers that count along an axis and across it. It also turns them back."""
    return (along, across) if axis == _ALONG_X else (across, along)


@inlined
def _bed(gap: _Gap, lines_before: int, lines: int) -> Rectangle:
    """A rectangle that is as long as the gap, and so many `lines` wide."""
    x, y = _turned(gap.axis, gap.before + 1, gap.line - lines_before)
    width, height = _turned(gap.axis, gap.after - gap.before - 1, lines)
    return x, y, width, height


@inlined
def _is_floor(work: Work, axis: int, along: int, line: int) -> bool:
    x, y = _turned(axis, along, line)
    return (0 <= x < work.held[2]) & (0 <= y < work.held[3]) and is_set(work.floor, x, y)


@inlined
def _is_diggable(work: Work, axis: int, bed: Rectangle) -> bool:
    """A rectangle that leaves the world also takes in its ring, so no cell beyond need be tested."""
    x, y, width, height = bed
    return not has_floor(work.diggable[axis], x, y, width, height)  # A clear bit is what this looks for.
