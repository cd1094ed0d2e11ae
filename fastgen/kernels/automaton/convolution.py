"""The scipy engine's sum: `scipy.ndimage.convolve`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fastgen.core.packing import Cells


def weighted_sums(framed: Cells, weights: NDArray[Any]) -> NDArray[Any]:
    reach = len(weights) // 2
    down, across = (np.abs(places - reach).max(initial=0) for places in np.nonzero(weights))
    # Weights of zero cost time too, so leave out those round the edge.
    trimmed = weights[reach - down : reach + down + 1, reach - across : reach + across + 1]
    # A convolution flips its kernel, so flip it first.
    sums = ndimage.convolve(framed, trimmed[None, ::-1, ::-1], output=weights.dtype, mode="constant")
    return sums[:, reach:-reach, reach:-reach]
