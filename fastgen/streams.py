"""Random numbers."""

from typing import Any

GOLDEN = 0x9E3779B97F4A7C15
_WORD = 0xFFFFFFFFFFFFFFFF


def mix(value: Any) -> Any:
    """SplitMix64's scrambler.

    It takes Python ints, uint64 arrays and numba's uint64 alike: the masks wrap the first, and every
    constant has its top bit set, so numba types it as uint64.
    """
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB & _WORD
    return value ^ value >> 31
