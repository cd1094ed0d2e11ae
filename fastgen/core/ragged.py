"""Many arrays of different lengths, held as two."""

import math
import operator
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from fastgen.core.packing import read_only


class Ragged(Sequence[NDArray[Any]]):
    """A read-only sequence of arrays: item i is `values[starts[i]:starts[i + 1]]`.

    `values` may be a Ragged too, and then so is each item.

    >>> [each.tolist() for each in Ragged(np.arange(5), np.array([0, 2, 2, 5]))]
    [[0, 1], [], [2, 3, 4]]
    """

    __slots__ = ("starts", "values")

    def __init__(self, values: Any, starts: NDArray[np.int64]) -> None:
        self.values: Any = values if type(values) is Ragged else read_only(values)
        self.starts = read_only(starts)

    @staticmethod
    def counted(values: Any, counts: Sequence[int] | NDArray[np.int64]) -> "Ragged":
        """Cut `values` into items with these `counts` of rows."""
        starts = np.zeros(len(counts) + 1, np.int64)
        starts[1:] = counts
        return Ragged(values, np.add.accumulate(starts))

    @staticmethod
    def joined(parts: Sequence["Ragged"]) -> "Ragged":
        """All the items of the first part, then those of the next, and so on."""
        if len(parts) == 1:
            return parts[0]
        counts = np.concatenate([np.diff(part.starts) for part in parts])
        values = [part.values for part in parts]
        is_nested = isinstance(values[0], Ragged)
        return Ragged.counted(Ragged.joined(values) if is_nested else np.concatenate(values), counts)

    @staticmethod
    def merged(parts: Sequence["Ragged"]) -> "Ragged":
        """Item i is all the parts' items i, end to end."""
        values = np.concatenate([part.values for part in parts])
        starts = np.sum([part.starts for part in parts], axis=0)
        if len(starts) > 2:
            values = values[np.argsort(np.concatenate([part.owners() for part in parts]), kind="stable")]
        return Ragged(values, starts)

    def owners(self) -> NDArray[np.int64]:
        """The item that each row of `values` belongs to."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    def sorted(self) -> "Ragged":
        """Sort each item's rows into reading order, and drop repeats. The first two columns are x and y."""
        x, y, *rest = self.values.T
        keys = row_keys([self.owners(), y, x, *rest[::-1]])
        order = keys.argsort()
        is_new = np.diff(keys[order], prepend=-1) != 0
        return Ragged(self.values.take(order, axis=0), self.starts).where(is_new)

    def where(self, kept: NDArray[np.bool_]) -> "Ragged":
        """Keep only those rows of `values` for which `kept` is true."""
        if len(rows := kept.nonzero()[0]) == len(kept):
            return self
        return Ragged(self.values.take(rows, axis=0), rows.searchsorted(self.starts))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, index: int) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Ragged": ...
    def __getitem__(self, index: int | slice | NDArray[Any]) -> "NDArray[Any] | Ragged":
        if not isinstance(index, np.ndarray | list):
            if not isinstance(index, slice) and not -len(self) <= index < len(self):
                raise IndexError(f"index {index} is outside {len(self)} arrays")
            chosen = range(len(self))[index]
            if isinstance(chosen, int):
                return self.values[self.starts[chosen] : self.starts[chosen + 1]]
            if chosen.step == 1 and chosen:
                starts = self.starts[chosen.start : chosen.stop + 1]
                return Ragged(self.values[starts[0] : starts[-1]], starts - starts[0])
        firsts = self.starts[:-1][index]
        counts = np.diff(self.starts)[index]
        rows = np.arange(counts.sum()) + (firsts - (np.cumsum(counts) - counts)).repeat(counts)
        values = self.values[rows] if isinstance(self.values, Ragged) else self.values.take(rows, 0)
        return Ragged.counted(values, counts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ragged):
            return NotImplemented
        if (is_nested := isinstance(self.values, Ragged)) != isinstance(other.values, Ragged):
            return False
        same = operator.eq if is_nested else np.array_equal
        return np.array_equal(self.starts, other.starts) and same(self.values, other.values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ragged, (self.values, self.starts)

    def __repr__(self) -> str:
        return f"<Ragged of {len(self)} arrays, {len(self.values)} rows in all>"


def row_keys(columns: Sequence[NDArray[np.int64]]) -> NDArray[np.int64]:
    """A number for each row, which only equal rows share. They sort as the rows do, and several times faster."""
    columns = [column - column.min(initial=0) for column in columns]
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(sizes) < 2**63:
        return np.ravel_multi_index(columns, sizes)
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()
