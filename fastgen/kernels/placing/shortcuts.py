"""Finding the gaps that take long to walk round, and digging through them.

A gap is a straight stretch of wall with floor at both ends. Where tunnels wander, it may also slant: it is then two
lines wide, with floor before one line and after the other. A *line* is a row for a gap along x, and else a column.

    straight  .###.     slanted  .####
                                 ####.

A gap belongs to the fixed block that holds its first cell, and a block tries its gaps shortest first. Blocks take four
turns, by whether their column and their row are odd. Those of one turn are too far apart to affect each other, and see
all that earlier turns have dug.
"""

from typing import Any, NamedTuple

from fastgen.core.geometry import Rectangle
from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import copy_row
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import NOTHING, Cell, cells_from, dig_cell, first_one, has_floor, is_set, span
from fastgen.kernels.fields.planes import dilate
from fastgen.kernels.hashing import SHORTCUTS, stage_key
from fastgen.kernels.jit import helper, inlined
from fastgen.kernels.placing.short_walks import walk_length
from fastgen.kernels.regions.tunnels import Site, dig_tunnel
from fastgen.kernels.stopping import stop_if_failed, stoppable_kernel

# These are the kinds of gap. The first two are also the axes, and a kind's lowest bit is its axis.
_ALONG_X, _ALONG_Y, _SLANTED_X, _SLANTED_Y = range(4)
KINDS = 4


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
    shift: int  # A tunnel may move this far from its gap, towards the middle of an even wall.
    pitch: int  # The posts of a maze are this far apart. Elsewhere it is 0.
    # The rest is working memory, with a plane for each kind of gap.
    ends: Bits  # A gap may end at these cells. For the straight kinds, they are the floor before any digging.
    diggable: Bits  # A gap may run through these.
    gaps: Bits  # For each length, these are the first cells of the block's untried gaps. It starts out clear.
    boards: Bits


class _Gap(NamedTuple):
    axis: int
    line: int  # This is its row if it lies along x, or else its column.
    before: int  # These two say where the floor at its ends lies on that line.
    after: int
    drift: int  # The floor after it lies this many lines further on.


@stoppable_kernel
def dig_shortcuts(maps: Bits, rooms: Bits, locked: Bits, keys: Keys, fields: Any) -> None:
    """Dig in place, and overwrite `rooms` and `locked`. The `Work` comes as a plain tuple, for speed."""
    work = Work(*fields)
    left, top, across, down = work.blocks
    side = work.block_side
    # A block's time grows with the area of a search, so this looks for Ctrl-C at about even times.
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
    """Fill in `work.ends` and `work.diggable`.

    A tunnel keeps a cell clear of locks. It may go straight through a room's wall, but never along it.
    """
    held, inside = work.held, work.inside
    level, upright = work.diggable[_ALONG_X], work.diggable[_ALONG_Y]  # First they hold the rooms' walls.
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
            work.ends[_ALONG_X, y, word] = work.ends[_ALONG_Y, y, word] = cells & ~walls[y, word]
    # A slanted gap covers its own line and the next. It may end at floor on either, and both must be diggable.
    floor = work.ends[_ALONG_X]
    for y in range(len(walls)):
        below = min(y + 1, len(walls) - 1)
        for word in range(walls.shape[1]):
            work.ends[_SLANTED_X, y, word] = floor[y, word] | floor[below, word]
            work.ends[_SLANTED_Y, y, word] = floor[y, word] | cells_from(floor, 64 * word + 1, y)
            work.diggable[_SLANTED_X, y, word] = level[y, word] & level[below, word]
            work.diggable[_SLANTED_Y, y, word] = upright[y, word] & cells_from(upright, 64 * word + 1, y)


@helper
def _run_block(work: Work, walls: Bits, key: Word, corner: Cell) -> None:
    """Try the gaps of a block, as far as the planes hold it."""
    left, top = corner
    rows = min(work.block_side, len(walls) - top)
    words = min(work.block_side >> 6, walls.shape[1] - (left >> 6))
    kinds = KINDS if work.sway else 2
    for kind in range(kinds):
        _find_gaps(work, kind, corner, rows, words)
    for length in range(1, work.reach + 1):
        for kind in range(kinds):
            axis = kind & 1
            starts = work.gaps[length - 1, kind]
            for word in range(words):
                for row in range(rows):
                    while starts[row, word]:
                        first, line = _turned(axis, left + 64 * word + first_one(starts[row, word]), top + row)
                        starts[row, word] &= starts[row, word] - ONE
                        gap = _Gap(axis, line, first - 1, first + length, 0)
                        if kind == axis:
                            _try_straight(work, walls, key, gap, corner)
                        else:
                            _try_slanted(work, walls, key, gap)


@inlined
def _find_gaps(work: Work, kind: int, corner: Cell, rows: int, words: int) -> None:
    """List a block's gaps of one kind in `work.gaps`, by following 64 cells at a time into the wall."""
    ends, diggable = work.ends[kind], work.diggable[kind]
    dx, dy = _turned(kind & 1, 1, 0)
    for word in range(words):
        x = corner[0] + 64 * word
        for y in range(max(corner[1], dy), corner[1] + rows):
            # A cell stays here while it has floor behind it, and nothing but diggable wall ahead.
            unended = cells_from(ends, x - dx, y - dy) & ~ends[y, x >> 6] & diggable[y, x >> 6]
            for length in range(1, work.reach + 1):
                to_x, to_y = x + length * dx, y + length * dy
                if not unended or to_y == len(ends):
                    break
                ended = unended & cells_from(ends, to_x, to_y)
                work.gaps[length - 1, kind, y - corner[1], word] = ended
                unended &= ~ended & cells_from(diggable, to_x, to_y)


@inlined
def _try_straight(work: Work, walls: Bits, key: Word, gap: _Gap, corner: Cell) -> None:
    if not _suits_look(work, gap):
        return
    walk = _walk_round(work, walls, gap)
    if walk <= work.detour:
        for side in (-1, 1):
            _drop_gaps_beside(work, gap, side, work.detour - walk, corner)
        return
    middle = _middle_of_wall(work, walls, gap)
    if middle.line != gap.line and _suits_look(work, middle):
        _dig_if_far(work, walls, key, middle)
        _dig_if_far(work, walls, key, gap)  # The middle one may be too far off to shorten this walk enough.
    else:
        _dig(work, walls, key, gap)


@inlined
def _try_slanted(work: Work, walls: Bits, key: Word, gap: _Gap) -> None:
    """It comes as the first of its two lines. If either has floor at both ends, that straight gap stands for it."""
    axis, line, before, after, _ = gap
    if not (_has_ends(work, gap, line) or _has_ends(work, gap, line + 1)):
        start_line, drift = (line, 1) if _is_floor(work, axis, before, line) else (line + 1, -1)
        _dig_if_far(work, walls, key, _Gap(axis, start_line, before, after, drift))


@inlined
def _suits_look(work: Work, gap: _Gap) -> bool:
    """A straight tunnel needs its full width from end to end. In a maze, it must lie between two posts."""
    if work.sway:
        return True
    _, first_line = _turned(gap.axis, work.held[0], work.held[1])
    if work.pitch and (first_line + gap.line) % work.pitch != 1:
        return False
    for line in range(gap.line + 1, gap.line + work.girth):
        if not _has_ends(work, gap, line):
            return False
    return work.girth == 1 or _is_diggable(work, gap.axis, _bed(gap, 0, work.girth))


@helper
def _middle_of_wall(work: Work, walls: Bits, gap: _Gap) -> _Gap:
    """The middle one of the equal gaps that lie side by side from this one on. The first may be at a room's corner."""
    lines = 1
    while lines <= 2 * work.shift and _has_ends(work, gap, gap.line + lines):
        x, y, width, height = bed = _bed(gap, -lines, 1)
        if has_floor(walls, x, y, width, height) or not _is_diggable(work, gap.axis, bed):
            break
        lines += 1
    return _Gap(gap.axis, gap.line + max(lines - work.girth, 0) // 2, gap.before, gap.after, 0)


@helper
def _dig_if_far(work: Work, walls: Bits, key: Word, gap: _Gap) -> None:
    if _walk_round(work, walls, gap) > work.detour:
        _dig(work, walls, key, gap)


@inlined
def _walk_round(work: Work, walls: Bits, gap: _Gap) -> int:
    start, end = _ends_of(gap)
    return walk_length(walls, work.held[2], start, end, work.detour, work.boards)


@helper
def _dig(work: Work, walls: Bits, key: Word, gap: _Gap) -> None:
    """Dig within a rectangle round the gap. A wandering tunnel gets the widest one that it may take."""
    bed = _bed(gap, 0, work.girth)
    if work.sway:
        lines_before, lines_after = _free_lines(work, gap, -1), _free_lines(work, gap, 1)
        bed = _bed(gap, lines_before, lines_before + 1 + lines_after)
    left, top, _, _ = work.held
    (x, y), (to_x, to_y) = _ends_of(gap)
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
    """Drop the gaps to one side of this one, whose walk round is `spare_steps` shorter than the detour.

    A neighbour's ends can be joined by following both faces of the wall to this gap, and then taking its walk. As long
    as the spare steps pay for that, the neighbour is no shortcut either, and needs no search.
    """
    axis, line, before, after, _ = gap
    while True:
        next_before = _next_face(work, axis, before, line, side, 1)
        next_after = _next_face(work, axis, after, line, side, -1)
        spare_steps -= 2 + abs(next_before - before) + abs(next_after - after)
        if spare_steps < 0:
            return
        _drop(work, _SLANTED_X + axis, min(line, line + side), before, next_after, corner)
        _drop(work, _SLANTED_X + axis, min(line, line + side), next_before, after, corner)
        line, before, after = line + side, next_before, next_after
        if not 1 < after - before <= work.reach + 1:
            return
        _drop(work, axis, line, before, after, corner)


@inlined
def _drop(work: Work, kind: int, line: int, before: int, after: int, corner: Cell) -> None:
    """Take a gap off the block's list, if it is there."""
    x, y = _turned(kind & 1, before + 1, line)
    x, y, length, side = x - corner[0], y - corner[1], after - before - 1, work.block_side
    if (1 <= length <= work.reach) & (0 <= x < side) & (0 <= y < side):
        dig_cell(work.gaps[length - 1, kind], x, y)


@inlined
def _next_face(work: Work, axis: int, at: int, line: int, side: int, inward: int) -> int:
    """From the floor `at` one face of a wall, find where the floor meets that face on the next line.

    `inward` is the step into the wall. If no short way leads there, the result is too far off for any spare steps.
    """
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
def _ends_of(gap: _Gap) -> tuple[Cell, Cell]:
    return _turned(gap.axis, gap.before, gap.line), _turned(gap.axis, gap.after, gap.line + gap.drift)


@inlined
def _has_ends(work: Work, gap: _Gap, line: int) -> bool:
    """Whether some `line` has floor level with both ends of a gap."""
    return _is_floor(work, gap.axis, gap.before, line) and _is_floor(work, gap.axis, gap.after, line)


@inlined
def _bed(gap: _Gap, lines_before: int, lines: int) -> Rectangle:
    """A rectangle that is as long as the gap, and so many `lines` wide."""
    x, y = _turned(gap.axis, gap.before + 1, gap.line - lines_before)
    width, height = _turned(gap.axis, gap.after - gap.before - 1, lines)
    return x, y, width, height


@inlined
def _is_floor(work: Work, axis: int, along: int, line: int) -> bool:
    x, y = _turned(axis, along, line)
    return (0 <= x < work.held[2]) & (0 <= y < work.held[3]) and is_set(work.ends[axis], x, y)


@inlined
def _is_diggable(work: Work, axis: int, bed: Rectangle) -> bool:
    """A rectangle that leaves the world also takes in its ring, so no cell beyond need be tested."""
    x, y, width, height = bed
    return not has_floor(work.diggable[axis], x, y, width, height)  # A clear bit is what this looks for.
