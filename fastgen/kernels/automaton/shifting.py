"""The numpy engine's sum: it adds shifted slices of the cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import Cells


def weighted_sums(framed: Cells, weights: NDArray[Any]) -> NDArray[Any]:
    """The sums for `ArrayEngine`. The maps are read as one long line, and sums that span two rows are cut off."""
    dtype = np.int8 if np.abs(weights).sum() < 2**7 else weights.dtype
    line = framed.view(np.int8).astype(dtype, copy=False).ravel()
    frame = len(weights) - 1
    width = framed.shape[2]
    rows = [tuple(row) for row in weights.tolist()]
    sums = np.zeros_like(line)
    inner = sums[: len(line) - frame * width - frame]
    for row in filter(any, set(rows)):  # Equal rows of weights share their sums.
        across = _along(line, row)
        for down, other in enumerate(rows):
            if other == row:
                inner += across[down * width :][: len(inner)]
    return sums.reshape(framed.shape)[:, :-frame, :-frame]


def _along(line: NDArray[Any], weights: Sequence[int]) -> NDArray[Any]:
    """The weighted sum of each run of cells. At least one weight is not 0."""
    length = len(line) - len(weights) + 1
    slices = ((weight, line[start : start + length]) for start, weight in enumerate(weights) if weight)
    terms = (cells if weight == 1 else weight * cells for weight, cells in slices)
    sums: NDArray[Any] = next(terms) + next(terms, 0)  # This makes a new array, which can then be added to in place.
    for term in terms:
        sums += term
    return sums
