"""The marks of a store: for each chunk, a Zarr array with a row for every mark that touches it.

A room that crosses a seam is in the tables on both sides, so a window needs only the tables of its own chunks.
"""

import itertools
import json
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastgen.core.checks import fits_in_memory
from fastgen.core.extras import import_extra
from fastgen.core.geometry import Area
from fastgen.core.ragged import Ragged
from fastgen.formats.store.chunks import Chunks, Corner, checksum_in, is_sound, write_within
from fastgen.maps import Batch, Map, patch_of
from fastgen.maps.marks import LINKS, Kind, Marks, Rows, names_in, no_rows, touch

MARKS_FOLDER = "fastgen_marks"

# In memory a table is transposed, so that each of these columns lies together. That is also how it compresses best.
_KIND, _MAP, _INDEX, _X, _Y, _WIDTH, _HEIGHT = range(7)
_COLUMNS = ["kind", "map", "index", "x", "y", "width", "height"]
_NO_ROWS = np.empty((len(_COLUMNS), 0), np.int64)
_NO_INDEX = -1  # A mark from a window has no place in a list of the whole map's.

_PLACES = "places/"
_BLOSC = {"cname": "zstd", "clevel": 1}


class MarkTable(NamedTuple):
    kinds: list[Kind | str]  # The column `kind` counts along these.
    columns: Rows

    def where(self, kept: NDArray[np.bool_]) -> "MarkTable":
        return self if kept.all() else self._replace(columns=self.columns.compress(kept, axis=1))

    def of(self, maps: range) -> "MarkTable":
        return self.where((self.columns[_MAP] >= maps.start) & (self.columns[_MAP] < maps.stop))

    def touching(self, area: Area) -> "MarkTable":
        """The rows that `Marks.touching` would keep."""
        is_kept = touch(self.columns[_X:].T, area)
        if LINKS in self.kinds:
            is_link = self.columns[_KIND] == self.kinds.index(LINKS)
            longest_side = int(self.columns[_WIDTH:].max(initial=0, where=~is_link))
            is_kept = np.where(is_link, touch(self.columns[_X:_WIDTH].T, area.grown(longest_side)), is_kept)
        return self.where(is_kept)


class _Declared(NamedTuple):
    """What a table's `zarr.json` says."""

    kinds: list[Kind | str]
    rows: int


class MarkTables(NamedTuple):
    """All the tables of a store. They are written, checked and stamped as the chunks of a layer are."""

    walls: Chunks

    def is_begun(self, start: Corner) -> bool:
        return self._folder(start).exists()

    def write(self, corner: Corner, maps: Map | Batch) -> None:
        """Write the tables of whole chunks, from `corner` on."""
        table = _table_of(maps, corner, is_whole=maps.shape[-2:] == self.walls.shape[-2:])
        for start, own in self._shared_out(table, list(self.walls.starts(corner, maps.shape))):
            self._write_table(start, own)

    def write_blank(self, start: Corner) -> None:
        self._write_table(start, MarkTable([], _NO_ROWS))

    def has(self, start: Corner) -> bool:
        """Whether a chunk's table is written and sound."""
        try:
            return not self._declared(start).rows or is_sound(self.file(start))
        except ValueError:
            return False

    def stamp(self, start: Corner) -> str:
        """A checksum that changes with the table's rows and with the names of its kinds."""
        kinds, rows = self._declared(start)
        summary = [list(map(_label, kinds)), rows, checksum_in(self.file(start)) if rows else ""]
        return f"{zlib.crc32(json.dumps(summary).encode()):08x}"

    def read(self, area: Area, maps: slice) -> Marks:
        """The marks of these maps that touch `area`, counted from the map's corner."""
        starts = self.walls.starts_of(area, maps)
        # Joining and sorting them takes several copies.
        size = 3 * 8 * len(_COLUMNS) * sum(self._declared(start).rows for start in starts)
        fits_in_memory(size, "reading its rooms and places with no smaller window")
        is_whole = (area.height, area.width) == self.walls.shape[-2:]
        numbers = self._numbers(maps)
        tables = []
        for start in starts:
            table = self._read_table(start).of(numbers)
            tables.append(table if is_whole else table.touching(area))
        return _marks_in(tables, numbers)

    def names_alone(self, area: Area, maps: slice) -> Marks:
        """The names of the places in the chunks of `area`, each without cells. No table is decoded."""
        kinds = names_in(self._declared(start).kinds for start in self.walls.starts_of(area, maps))
        return Marks({name: no_rows(name, len(self._numbers(maps))) for name in kinds if isinstance(name, str)})

    def file(self, start: Corner) -> Path:
        return self._folder(start) / "c/0/0"

    def _folder(self, start: Corner) -> Path:
        return self.walls.store / MARKS_FOLDER / "-".join(self.walls.key(start).split("/")[1:])

    def _numbers(self, maps: slice) -> range:
        return range(math.prod(self.walls.shape[:-2]))[maps]

    def _shared_out(self, table: MarkTable, starts: list[Corner]) -> Iterator[tuple[Corner, MarkTable]]:
        """Give each chunk its rows. They are narrowed to a band first, so that few chunks look at each."""
        if len(starts) == 1:
            yield starts[0], table
            return
        count, height, width = (1, *self.walls.size)[-3:]
        for band_start, in_band in itertools.groupby(starts, lambda start: start[:-1]):
            first, top = (0, *band_start)[-2:]
            band = table.of(range(first, first + count)).touching(Area(0, top, self.walls.shape[-1], height))
            for start in in_band:
                yield start, band.touching(Area(start[-1], top, width, height))

    def _write_table(self, start: Corner, table: MarkTable) -> None:
        codecs = import_extra("numcodecs", "zarr")
        if rows := table.columns.shape[1]:
            data = codecs.Blosc(**_BLOSC, shuffle=codecs.Blosc.SHUFFLE).encode(table.columns)
            write_within(self.walls.store, self.file(start), codecs.CRC32C(location="end").encode(data))
        attributes = {"columns": _COLUMNS, "kinds": list(map(_label, table.kinds))}
        declaration = json.dumps(_layout(rows) | {"attributes": attributes})
        write_within(self.walls.store, self._folder(start) / "zarr.json", declaration.encode())

    def _read_table(self, start: Corner) -> MarkTable:
        kinds, rows = self._declared(start)
        if not rows:
            return MarkTable(kinds, _NO_ROWS)
        try:
            self.file(start).stat()  # Zarr itself would read a missing chunk as the fill value.
            table = import_extra("zarr", "zarr").open_array(self._folder(start), mode="r")[:]
            return MarkTable(kinds, np.ascontiguousarray(table.T))
        except (FileNotFoundError, ValueError, RuntimeError):
            raise self._damaged(start) from None

    def _declared(self, start: Corner) -> _Declared:
        try:
            stored = json.loads((self._folder(start) / "zarr.json").read_bytes())
            rows, _ = stored["shape"]
            return _Declared(list(map(_kind, stored["attributes"]["kinds"])), rows)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise self._damaged(start) from None

    def _damaged(self, start: Corner) -> ValueError:
        folder = self._folder(start).relative_to(self.walls.store)
        return ValueError(f"the table {folder} is missing or damaged; run its job again to mend it")


def _table_of(maps: Map | Batch, corner: Corner, is_whole: bool) -> MarkTable:
    """The marks of `maps`, which lie at `corner` of the store. The order in which they were made does not show."""
    first, top, left = (0, *corner)[-3:]
    shift = np.array([[left], [top]])
    marks = patch_of(maps, as_read=True).marks
    kinds = {kind: marks.tidy(kind) for kind in marks.kinds}
    columns = np.empty((len(_COLUMNS), sum(len(rows.values) for rows in kinds.values())), np.int64)
    filled = 0
    for number, (kind, rows) in enumerate(kinds.items()):
        own = columns[:, filled : filled + len(rows.values)]
        filled += len(rows.values)
        owners = rows.owners()
        own[_KIND] = number
        own[_MAP] = first + owners
        own[_INDEX] = np.arange(len(owners)) - rows.starts[owners] if is_whole else _NO_INDEX
        own[_X:_WIDTH] = rows.values.T[:2] + shift
        if isinstance(kind, str):
            own[_WIDTH:] = 1
        else:
            own[_WIDTH:] = rows.values.T[2:] + shift if kind is LINKS else rows.values.T[2:]
    return MarkTable(list(kinds), columns)


def _marks_in(tables: list[MarkTable], maps: range) -> Marks:
    """Join the tables of some chunks. A kind whose rows have indices gets its order back."""
    kinds: dict[Kind | str, Ragged] = {}
    unsorted = set[Kind | str]()
    for kind in names_in(table.kinds for table in tables):
        own = [table.where(table.columns[_KIND] == table.kinds.index(kind)) for table in tables if kind in table.kinds]
        columns = np.concatenate([table.columns for table in own], axis=1)
        if kind is not LINKS and columns[_WIDTH:].min(initial=0) < 0:
            raise ValueError(f"a table has {_label(kind)} with a negative width or height")
        owners = columns[_MAP] - maps.start
        indices = columns[_INDEX]
        if (indices == _NO_INDEX).any():
            order = owners.argsort(kind="stable")
            unsorted.add(kind)
        else:
            _, order = np.unique(owners * (indices.max(initial=0) + 1) + indices, return_index=True)
        values = columns[_X:_WIDTH] if isinstance(kind, str) else columns[_X:]
        kinds[kind] = Ragged.counted(values.T.take(order, axis=0), np.bincount(owners[order], minlength=len(maps)))
    return Marks(kinds, frozenset(unsorted))


def _label(kind: Kind | str) -> str:
    return _PLACES + kind if isinstance(kind, str) else kind.value


def _kind(label: str) -> Kind | str:
    return label.removeprefix(_PLACES) if label.startswith(_PLACES) else Kind(label)


def _layout(rows: int) -> dict[str, Any]:
    """A table's `zarr.json`, without its attributes. Asking zarr for it would take longer than writing the table."""
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": [rows, len(_COLUMNS)],
        "data_type": "int64",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [max(rows, 1), len(_COLUMNS)]}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        "fill_value": -1,
        "codecs": [
            {"name": "transpose", "configuration": {"order": [1, 0]}},
            {"name": "bytes", "configuration": {"endian": "little"}},
            {"name": "blosc", "configuration": _BLOSC | {"shuffle": "shuffle", "typesize": 8, "blocksize": 0}},
            {"name": "crc32c"},
        ],
    }
