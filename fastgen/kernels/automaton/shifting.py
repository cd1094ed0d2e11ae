"""The numpy engine's sum: it adds shifted slices of the cells."""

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
        across = np.zeros(len(line) - frame, dtype)
        for start, weight in enumerate(row):
            if weight:
                cells = line[start : start + len(across)]
                across += cells if weight == 1 else weight * cells
        for down, other in enumerate(rows):
            if other == row:
                inner += across[down * width :][: len(inner)]
    return sums.reshape(framed.shape)[:, :-frame, :-frame]
