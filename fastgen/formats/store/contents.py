"""All that a store holds: the walls, an array of the same shape for each layer, and the tables of marks.

No job declares its layers, and any chunk may be the only one that has some layer. So a chunk with layers leaves a note
of their names. Its walls are written last, and until they are there, the chunk is not done. When all are done, the
notes give the store's layers, and each layer gets blank chunks where it has none. A missing chunk then means damage.
Marks are treated alike, but a table's own folder serves as its note.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fastgen.core.geometry import Area
from fastgen.formats.atomic import remove
from fastgen.formats.store.chunks import LAYERS_FOLDER, Chunks, Corner, write_within
from fastgen.formats.store.mark_tables import MARKS_FOLDER, MarkTables
from fastgen.maps import Batch, Map, patch_of
from fastgen.maps.marks import names_in
from fastgen.maps.patch import Patch

NOTES_FOLDER = Path(LAYERS_FOLDER, ".names")


class Contents(NamedTuple):
    walls: Chunks
    layers: tuple[str, ...] = ()  # These are the names that every chunk has. A new draft knows of none.
    has_marks: bool = False  # Then every chunk has a table.

    @property
    def arrays(self) -> list[Chunks]:
        return [self.walls, *self._of(self.layers)]

    @property
    def tables(self) -> MarkTables:
        return MarkTables(self.walls)

    @property
    def stamped(self) -> list[Chunks | MarkTables]:
        """All that has something on disk for each chunk."""
        return [*self.arrays, self.tables] if self.has_marks else [*self.arrays]

    def read(self, area: Area, maps: slice = slice(None), with_marks: bool = True) -> Patch:
        """`area` of the map, or of some or all of the batch. Without marks, it still has the names of the places."""
        is_batch = len(self.walls.shape) == 3
        walls, *layers = (each.read(area, maps) if is_batch else each.read(area)[None] for each in self.arrays)
        patch = Patch(walls, area, planes=dict(zip(self.layers, layers, strict=True)))
        if not self.has_marks:
            return patch
        read_marks = self.tables.read if with_marks else self.tables.names_alone
        return patch._replace(marks=read_marks(area, maps))

    def write(self, corner: Corner, maps: Map | Batch) -> None:
        """Fill whole chunks, from `corner` on."""
        names = list(dict.fromkeys([*self.layers, *maps.layers]))
        starts = list(self.walls.starts(corner, maps.shape))
        for start in starts:
            if names:
                self._write_note(start, names)
            else:
                remove(self._note(start))  # A run that was killed while it wrote blank chunks may have left one.
        if patch_of(maps).marks or any(map(self._needs_table, starts)):
            self.tables.write(corner, maps)
        for array in (*self._of(names), self.walls):
            array.write(corner, maps)

    def has(self, corner: Corner, shape: tuple[int, ...]) -> bool:
        """Whether a draft's chunks for these cells are written and sound, with all their layers and marks."""
        starts = self.walls.starts(corner, shape)
        return all(self.walls.has(at) and self._has_layers(at) and self._has_table(at) for at in starts)

    def completed(self) -> "Contents":
        """Give each chunk every layer, and a table if any has one, once a draft has all its chunks."""
        whole = self._with_all_layers()
        if not (self.walls.store / MARKS_FOLDER).exists():
            return whole
        for start in self.walls.starts():
            if not self.tables.is_begun(start):
                self.tables.write_blank(start)
        return whole._replace(has_marks=True)

    def _with_all_layers(self) -> "Contents":
        if not (self.walls.store / LAYERS_FOLDER).exists():
            return self
        held = {start: self._names_at(start) for start in self.walls.starts()}
        whole = self._replace(layers=tuple(names_in(held.values())))
        for start, names in held.items():
            if lacking := [name for name in whole.layers if name not in names]:
                self._write_note(start, whole.layers)  # If the job is killed now, these chunks will still count.
                for array in self._of(lacking):
                    array.write_blank(start)
        for array in self._of(whole.layers):
            if not array.is_declared():
                array.declare({"layer": array.layer})
        return whole

    def _needs_table(self, start: Corner) -> bool:
        return self.has_marks or self.tables.is_begun(start)

    def _has_table(self, start: Corner) -> bool:
        return not self._needs_table(start) or self.tables.has(start)

    def _has_layers(self, start: Corner) -> bool:
        try:
            arrays = self._of(self._names_at(start))
        except ValueError:  # A power cut can leave a note named but not whole.
            return False
        # A chunk that no note lists shows that the note was lost.
        found = (self.walls.store / LAYERS_FOLDER).glob(f"*/{self.walls.key(start)}")
        is_noted = set(found) <= {array.file(start) for array in arrays}
        return is_noted and all(array.has(start) for array in arrays)

    def _names_at(self, start: Corner) -> Sequence[str]:
        with suppress(FileNotFoundError):
            return json.loads(self._note(start).read_bytes())
        return self.layers

    def _write_note(self, start: Corner, names: Sequence[str]) -> None:
        write_within(self.walls.store, self._note(start), json.dumps(names).encode())

    def _note(self, start: Corner) -> Path:
        return self.walls.store / NOTES_FOLDER / "-".join(map(str, start))

    def _of(self, layers: Iterable[str]) -> list[Chunks]:
        return [self.walls._replace(layer=name) for name in layers]
