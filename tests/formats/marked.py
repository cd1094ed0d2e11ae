"""Maps with every kind of mark, whose places are known without fastgen."""

import numpy as np

from fastgen.core.geometry import Area
from fastgen.core.ragged import Ragged
from fastgen.maps.marks import Kind, Marks
from fastgen.pipeline import Stage
from fastgen.recipes import Generator


def each_map(rows, columns, context):
    """The same rows, less a few that depend on the seed."""
    items = [np.array(rows, np.int64).reshape(-1, columns)[seed % 3 :] for seed in context.seeds]
    return Ragged.counted(np.concatenate(items), [*map(len, items)])


class Offices(Generator):
    """Rooms of 8x6 in rows and columns. Each has a door two cells wide to the right, and another below."""

    has_windows = True

    names: tuple[str, ...] = ("desk",)

    def make(self, wanted, context):
        walls = np.ones((self.height, self.width), bool)
        corners = [(x, y) for y in range(1, self.height - 6, 7) for x in range(1, self.width - 8, 9)]
        rooms, doors, links, listed = [(x, y, 8, 6) for x, y in corners], [], [], set(corners)
        for x, y in corners:
            for door, other in (((x + 8, y + 1, 1, 2), (x + 9, y)), ((x + 2, y + 6, 2, 1), (x, y + 7))):
                if other in listed:
                    doors.append(door)
                    links.append((x, y, *other))
        for box in rooms + doors:
            walls[Area(*box).slices()] = False
        places = {
            name: each_map([(x + k % 8, y + 3 + k // 8) for x, y in corners if name != "none"], 2, context)
            for k, name in enumerate(self.names)
        }
        listed_kinds = {Kind.ROOMS: rooms, Kind.DOORS: doors, Kind.LINKS: links}
        marks = Marks.in_any_order({kind: each_map(rows, 4, context) for kind, rows in listed_kinds.items()} | places)
        return context.patch(walls[wanted.slices()])._replace(marks=marks.touching(wanted))


class Put(Stage):
    """Adds places."""

    changes_cells = False

    name: str
    cells: tuple[tuple[int, int], ...]

    def apply(self, patch, wanted, context):
        cells = Ragged.counted(np.array(self.cells, np.int64).reshape(-1, 2), [len(self.cells)])
        return patch._replace(marks=patch.marks.with_rows(self.name, cells))


def listed(level):
    places = [(name, cells.tolist()) for name, cells in level.places.items()]
    return {
        "rooms": level.rooms.tolist(),
        "doors": level.doors.tolist(),
        "links": level.links.tolist(),
        "places": places,
    }
