"""Objects that differ only in their numbers, held as arrays. A large dungeon has hundreds of thousands."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastgen.formats.tiled.document import LINK, Document

Rows = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Run:
    """It stands for them in a layer's list of objects."""

    kind: str
    name: str
    rows: Rows  # id, x and y; for rectangles, also width and height
    links: Rows = field(default_factory=lambda: np.empty((0, 2), np.int64))  # a row, in order, and the id it refers to

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and all(map(np.array_equal, vars(self).values(), vars(other).values()))

    @property
    def link_counts(self) -> Rows:
        return np.bincount(self.links[:, 0], minlength=len(self.rows))

    def numbers(self) -> list[int]:
        """In the order in which `one` takes them, object after object."""
        return np.insert(self.rows.ravel(), (self.links[:, 0] + 1) * self.rows.shape[1], self.links[:, 1]).tolist()

    def one(self, numbers: Iterator[int], link_count: int) -> Document:
        """Tiled draws a link as an arrow, which follows the rooms when they are moved."""
        item: Document = {"id": next(numbers), "rotation": 0, "visible": True, "name": self.name, "type": self.kind}
        item["x"], item["y"] = next(numbers), next(numbers)
        if self.rows.shape[1] == 3:
            return item | {"width": 0, "height": 0, "point": True}
        item["width"], item["height"] = next(numbers), next(numbers)
        if link_count:
            names = sorted(f"{LINK}{number + 1}" for number in range(link_count))  # as Tiled saves them
            item["properties"] = [{"name": name, "type": "object", "value": next(numbers)} for name in names]
        return item

    def __iter__(self) -> Iterator[Document]:
        return map(self.one, itertools.repeat(iter(self.numbers())), self.link_counts.tolist())


def one_by_one(objects: Iterable[Any]) -> list[Document]:
    return [each for item in objects for each in (item if isinstance(item, Run) else [item])]
