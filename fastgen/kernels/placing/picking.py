"""Choosing a given number of cells in each map. A bit of `free` is set for each cell that may be chosen."""

import math

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Bits
from fastgen.core.seeds import Keys
from fastgen.kernels.arrays import Table
from fastgen.kernels.bit_logic import ONE, Word
from fastgen.kernels.bitwise import count_ones, first_one, ones_in
from fastgen.kernels.hashing import PICK, hash_at, stage_key
from fastgen.kernels.jit import helper, inlined, kernel

Scores = NDArray[np.floating]


@kernel
def take_best(chosen: Bits, free: Bits, scores: Scores, count: int) -> None:
    """Choose the cells that beat the `count`-th best score, and leave free only those that equal it.

    A cell whose score is not finite is neither chosen nor left free.
    """
    heap = np.empty(count, scores.dtype)
    for index in range(len(free)):
        needed = _lowest_of_the_best(heap, free[index], scores[index])
        for y in range(free.shape[1]):
            for word in range(free.shape[2]):
                better = equal = np.uint64(0)
                for bit in ones_in(free[index, y, word]):
                    score = scores[index, y, np.uint64(64 * word + bit)]
                    better |= np.uint64(score > needed) << np.uint64(bit)
                    equal |= np.uint64(score == needed) << np.uint64(bit)
                chosen[index, y, word] = better
                free[index, y, word] = equal


@kernel
def draw(chosen: Bits, free: Bits, count: int, keys: Keys, name: int) -> None:
    """Add free cells until each map has `count` or runs out. By Floyd's method, every set of them is as likely."""
    before = np.empty(free.shape[1] * free.shape[2], np.int64)  # This counts the free cells before each word.
    for index in range(len(free)):
        cells = free[index].reshape(-1)
        taken = chosen[index].reshape(-1)
        total = 0
        missing = count
        for word in range(len(cells)):
            before[word] = total
            total += count_ones(cells[word])
            missing -= count_ones(taken[word])
        key = hash_at(stage_key(keys[index], PICK), name)
        for last in range(max(total - missing, 0), total):
            word, bit = _nth_cell(cells, before, np.int64(hash_at(key, last) % np.uint64(last + 1)))  # type: ignore[arg-type]
            if taken[word] & bit:
                word, bit = _nth_cell(cells, before, last)
            taken[word] |= bit


@helper
def _lowest_of_the_best(heap: Scores, free: Bits, scores: Scores) -> float:
    """The lowest of the `len(heap)` best finite scores, or minus infinity if there are fewer.

    A cell stays free only if its score is finite, and was among the best so far when it was met.
    """
    for i in range(len(heap)):
        heap[i] = -math.inf
    for y in range(len(free)):
        for word in range(free.shape[1]):
            hopeful = np.uint64(0)
            for bit in ones_in(free[y, word]):
                score = scores[y, np.uint64(64 * word + bit)]
                if score >= heap[0] and math.isfinite(score):
                    hopeful |= ONE << np.uint64(bit)
                    _replace_lowest(heap, score)
            free[y, word] = hopeful
    return heap[0]


@inlined
def _replace_lowest(heap: Scores, score: float) -> None:
    parent = 0
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if score <= heap[child]:
            break
        heap[parent] = heap[child]
        parent = child
    heap[parent] = score


@helper
def _nth_cell(cells: Bits, before: Table, number: int) -> tuple[int, Word]:
    """Find the set bit that has `number` others before it. Returns its word's index, and a word with only that bit."""
    word = int(np.searchsorted(before, number, side="right")) - 1
    rest = cells[word]
    for _ in range(number - before[word]):
        rest &= rest - ONE
    return word, ONE << np.uint64(first_one(rest))
